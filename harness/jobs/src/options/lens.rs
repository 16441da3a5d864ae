//! A lens as people give it: by its model's name and a list of coefficients.

use trilane::lens::CameraModel;
use trilane::{Intrinsics, Projection, Size};

use crate::error::require;
use crate::{Error, Result};

const ORTHOPHOTO: &str = "ORTHOPHOTO";

/// One of [`CameraModel::NAMES`] with its coefficients, or nerfstudio's `ORTHOPHOTO`.
///
/// ```
/// use trilane_jobs::NamedLens;
///
/// assert!(NamedLens::new(Some("OPENCV_FISHEYE"), &[-0.04, 0.01, 0.0, 0.0]).is_ok());
/// assert!(NamedLens::new(Some("OPENCV_FISHEYE"), &[-0.04, 0.01]).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedLens {
    /// How it bends rays.
    pub model: CameraModel,
    is_orthophoto: bool,
}

impl NamedLens {
    /// Without a name, the coefficients are OpenCV's: none, four, five or eight.
    ///
    /// # Errors
    ///
    /// If there is no such model, or the coefficients are not its own.
    pub fn new(name: Option<&str>, coefficients: &[f64]) -> Result<Self> {
        let name = name.unwrap_or("OPENCV");
        let is_orthophoto = name.eq_ignore_ascii_case(ORTHOPHOTO);
        let bending = if is_orthophoto { "PINHOLE" } else { name };
        let known = CameraModel::NAMES.iter().find(|known| known.0.eq_ignore_ascii_case(bending));
        if let Some(&(known, terms)) = known {
            let counts = if known == "OPENCV" { &[0, 4, 5, 8][..] } else { &[terms.len()] };
            // OpenCV also gives 12 or 14, of which the last are zero unless they were asked for.
            let (given, most) = (coefficients.len(), counts[counts.len() - 1]);
            let used = coefficients.iter().rposition(|&k| k != 0.0).map_or(0, |last| last + 1);
            require!(
                counts.contains(&given) || (used..given).contains(&most),
                format!(
                    "the distortion has {given} coefficients, but the model {name} takes {}",
                    Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ")
                )
            );
        }
        let model = CameraModel::named(bending, coefficients);
        Ok(Self { model: model.map_err(|error| Error::wrong_call(error, ""))?, is_orthophoto })
    }

    /// The projection of a calibration, which is parallel for an orthophoto.
    pub fn projection(self, intrinsics: Intrinsics) -> Projection {
        let project = if self.is_orthophoto { Projection::Orthophoto } else { Projection::Pinhole };
        project(intrinsics)
    }

    /// The calibration of a lens that needs none to be given: a panorama of the whole sphere.
    pub fn own_intrinsics(self, size: Size) -> Option<Intrinsics> {
        (self.model == CameraModel::Equirectangular).then(|| Intrinsics::panorama(size))
    }
}
