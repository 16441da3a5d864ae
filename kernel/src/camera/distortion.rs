//! Radial and tangential distortion.

/// How a real lens bends straight lines, in OpenCV's model. The default bends nothing.
///
/// A [`Film`](crate::film::Film) applies it.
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

    /// The factor by which the radial terms move a point, given the `square` of its radius.
    pub(crate) fn gain(&self, square: f64) -> f64 {
        let series = |terms: &[f64]| 1.0 + terms.iter().rfold(0.0, |sum, k| (sum + k) * square);
        series(&self.radial) / series(&self.divisor)
    }
}
