//! How lenses bend rays.

use crate::Result;
use crate::error::require;

/// Which ray each pixel sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum CameraModel {
    /// Straight lines stay straight.
    #[default]
    Pinhole,
    /// OpenCV's radial and tangential distortion. It needs a perspective camera.
    ///
    /// Depth is taken along each pixel's own ray. Where the model folds back on itself, so that no
    /// ray reaches a pixel, the pixel is empty.
    OpenCv(Distortion),
}

impl CameraModel {
    /// The distortion, unless it bends nothing.
    pub(crate) fn distortion(self) -> Option<Distortion> {
        match self {
            Self::OpenCv(distortion) if distortion != Distortion::default() => Some(distortion),
            _ => None,
        }
    }
}

impl From<Distortion> for CameraModel {
    fn from(distortion: Distortion) -> Self {
        Self::OpenCv(distortion)
    }
}

/// How a real lens bends straight lines, in OpenCV's model. The default bends nothing.
///
/// Give it to a camera with [`Camera::with_model`](crate::Camera::with_model).
///
/// ```
/// let barrel = trilane::lens::Distortion { radial: [-0.25, 0.0, 0.0, 0.0], ..Default::default() };
/// assert_eq!(barrel.distort([0.5, 0.0]), [0.46875, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Distortion {
    /// The factors of r², r⁴, r⁶ and r⁸: OpenCV's k1, k2 and k3, and nerfstudio's k4.
    pub radial: [f64; 4],
    /// The factors of r², r⁴ and r⁶ in the divisor: OpenCV's k4, k5 and k6.
    pub divisor: [f64; 3],
    /// OpenCV's p1 and p2.
    pub tangential: [f64; 2],
}

impl Distortion {
    /// Where the ray through `(x, y, 1)` lands on the plane z = 1, with y down as in OpenCV.
    pub fn distort(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (square, [p1, p2]) = (x * x + y * y, self.tangential);
        let gain = self.gain(square);
        [
            x * gain + 2.0 * p1 * x * y + p2 * (square + 2.0 * x * x),
            y * gain + 2.0 * p2 * x * y + p1 * (square + 2.0 * y * y),
        ]
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut terms = self.radial.iter().chain(&self.divisor).chain(&self.tangential);
        require(terms.all(|k| k.is_finite()), "the lens distortion", "finite")
    }

    /// The factor by which the radial terms move a point, given the `square` of its radius.
    pub(crate) fn gain(&self, square: f64) -> f64 {
        let series = |terms: &[f64]| 1.0 + terms.iter().rfold(0.0, |sum, k| (sum + k) * square);
        series(&self.radial) / series(&self.divisor)
    }
}
