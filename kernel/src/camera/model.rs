//! The camera models of COLMAP, OpenCV and nerfstudio, and their names.

use std::f64::consts::PI;

use super::distortion::{Distortion, Fisheye};
use crate::error::require;
use crate::{Error, Result};

/// How a lens bends rays. All but the pinhole need a perspective camera.
///
/// Each pixel shows the nearest surface along its own ray, which may point sideways or backwards. A
/// pixel that no ray reaches, as past the radius where a polynomial folds over, is empty.
///
/// ```
/// use trilane::lens::{CameraModel, Fisheye};
///
/// let radial = [-0.04, 0.01, 0.0, 0.0, 0.0, 0.0];
/// let model = CameraModel::named("RADIAL_FISHEYE", &[-0.04, 0.01])?;
/// assert_eq!(model, CameraModel::Fisheye(Fisheye { radial, ..Fisheye::default() }));
/// # Ok::<(), trilane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum CameraModel {
    /// Straight lines stay straight.
    #[default]
    Pinhole,
    /// OpenCV's radial and tangential distortion.
    OpenCv(Distortion),
    /// A fisheye, whose rays go on to 180 degrees from the axis.
    Fisheye(Fisheye),
    /// The field-of-view model of Devernay and Faugeras.
    Fov {
        /// Its one coefficient, in radians.
        omega: f64,
    },
    /// Fitzgibbon's division model.
    Division {
        /// The factor of r² in the divisor.
        k: f64,
    },
    /// The enhanced unified camera model of Khomutenko, Garcia and Martinet.
    Eucm {
        /// From 0 to 1.
        alpha: f64,
        /// Positive.
        beta: f64,
    },
    /// A panorama, whose focal lengths are pixels a radian of longitude and of latitude.
    /// [`Intrinsics::panorama`](crate::Intrinsics::panorama) has those of the whole sphere.
    Equirectangular,
}

const FISHEYE624: &[&str] =
    &["k0", "k1", "k2", "k3", "k4", "k5", "p0", "p1", "s0", "s1", "s2", "s3"];

impl CameraModel {
    /// The name of each model that [`CameraModel::named`] knows, and of its coefficients. The first
    /// 18 are COLMAP's, in the order of their ids.
    pub const NAMES: &[(&str, &[&str])] = &[
        ("SIMPLE_PINHOLE", &[]),
        ("PINHOLE", &[]),
        ("SIMPLE_RADIAL", &["k"]),
        ("RADIAL", &["k1", "k2"]),
        ("OPENCV", &["k1", "k2", "p1", "p2"]),
        ("OPENCV_FISHEYE", &["k1", "k2", "k3", "k4"]),
        ("FULL_OPENCV", &["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"]),
        ("FOV", &["omega"]),
        ("SIMPLE_RADIAL_FISHEYE", &["k"]),
        ("RADIAL_FISHEYE", &["k1", "k2"]),
        ("THIN_PRISM_FISHEYE", &["k1", "k2", "p1", "p2", "k3", "k4", "sx1", "sy1"]),
        ("RAD_TAN_THIN_PRISM_FISHEYE", FISHEYE624),
        ("SIMPLE_DIVISION", &["k"]),
        ("DIVISION", &["k"]),
        ("SIMPLE_FISHEYE", &[]),
        ("FISHEYE", &[]),
        ("EUCM", &["alpha", "beta"]),
        ("EQUIRECTANGULAR", &[]),
        ("FISHEYE624", FISHEYE624),
    ];

    /// The model of one of the [`NAMES`](Self::NAMES), in any letter case. Coefficients that are
    /// left off the end are 0, and `OPENCV` also takes OpenCV's own lists of five and eight.
    ///
    /// # Errors
    ///
    /// If there is no such model, or the coefficients are too many or out of range.
    pub fn named(name: &str, coefficients: &[f64]) -> Result<Self> {
        let known = Self::NAMES.iter().find(|known| known.0.eq_ignore_ascii_case(name));
        let &(name, terms) = known.ok_or_else(|| Error::UnknownCameraModel(name.to_owned()))?;
        let most = if name == "OPENCV" { 8 } else { terms.len() };
        if coefficients.iter().skip(most).any(|&k| k != 0.0) {
            let (expected, actual) = (terms.len(), coefficients.len());
            return Err(Error::Length { what: "coefficients", expected, actual });
        }
        let [a, b, c, d, e, f, g, h, i, j, k, l] =
            std::array::from_fn(|at| coefficients.get(at).copied().unwrap_or(0.0));
        let fisheye = |radial, tangential, prism, is_sequential| {
            Self::Fisheye(Fisheye { radial, tangential, prism, is_sequential })
        };
        let model = match name {
            "SIMPLE_PINHOLE" | "PINHOLE" => Self::Pinhole,
            "SIMPLE_RADIAL" | "RADIAL" | "OPENCV" | "FULL_OPENCV" => {
                Distortion { radial: [a, b, e, 0.0], divisor: [f, g, h], tangential: [c, d] }.into()
            }
            "THIN_PRISM_FISHEYE" => {
                fisheye([a, b, e, f, 0.0, 0.0], [c, d], [g, 0.0, h, 0.0], false)
            }
            "RAD_TAN_THIN_PRISM_FISHEYE" | "FISHEYE624" => {
                fisheye([a, b, c, d, e, f], [h, g], [i, j, k, l], true)
            }
            "FOV" => Self::Fov { omega: a },
            "SIMPLE_DIVISION" | "DIVISION" => Self::Division { k: a },
            "EUCM" => Self::Eucm { alpha: a, beta: b },
            "EQUIRECTANGULAR" => Self::Equirectangular,
            _ => fisheye([a, b, c, d, 0.0, 0.0], [0.0; 2], [0.0; 4], false),
        };
        model.check().map(|()| model)
    }

    /// Whether it bends anything.
    pub(super) fn distorts(self) -> bool {
        match self {
            Self::Pinhole => false,
            Self::OpenCv(distortion) => distortion != Distortion::default(),
            Self::Fov { omega: k } | Self::Division { k } => k != 0.0,
            _ => true,
        }
    }

    pub(crate) fn check(self) -> Result<()> {
        let all_finite = |lists: &[&[f64]]| {
            let is_finite = lists.iter().copied().flatten().all(|k| k.is_finite());
            require(is_finite, "the lens distortion", "finite")
        };
        match self {
            Self::Pinhole | Self::Equirectangular => Ok(()),
            Self::OpenCv(it) => all_finite(&[&it.radial, &it.divisor, &it.tangential]),
            Self::Fisheye(it) => all_finite(&[&it.radial, &it.tangential, &it.prism]),
            Self::Division { k } => all_finite(&[&[k]]),
            Self::Fov { omega } => require(omega.abs() < PI, "the lens's omega", "less than pi"),
            Self::Eucm { alpha, beta } => {
                let is_sound = (0.0..=1.0).contains(&alpha) && beta > 0.0 && beta.is_finite();
                require(is_sound, "the lens's alpha and beta", "from 0 to 1, and positive")
            }
        }
    }
}

impl From<Distortion> for CameraModel {
    fn from(distortion: Distortion) -> Self {
        Self::OpenCv(distortion)
    }
}

impl From<Fisheye> for CameraModel {
    fn from(fisheye: Fisheye) -> Self {
        Self::Fisheye(fisheye)
    }
}
