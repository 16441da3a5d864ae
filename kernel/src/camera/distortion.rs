//! Polynomial distortion, and its inverse.
//!
//! A polynomial takes rays to pixels, and Newton's method takes them back. It folds over at some
//! radius, past which lie false solutions. So the search starts on the axis, stays inside the fold,
//! and halves any step that does not bring it closer.

use glam::{DMat2, DVec2};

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
    pub fn distort(&self, point: [f64; 2]) -> [f64; 2] {
        Polynomial::distort(self, point.into()).into()
    }
}

/// How a fisheye departs from the equidistant ideal, in which a ray that leans θ from the axis
/// lands θ from the centre. It covers all the fisheyes of OpenCV, COLMAP and nerfstudio.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fisheye {
    /// The factors of θ², θ⁴ and so on up to θ¹².
    pub radial: [f64; 6],
    /// p1 and p2, in the roles that they have in a [`Distortion`].
    pub tangential: [f64; 2],
    /// The thin prism: the factors of r² and r⁴ that are added to x, and then those for y.
    pub prism: [f64; 4],
    /// Whether the tangential and prism terms are taken where the radial ones have moved a point,
    /// as in Fisheye624, rather than where it was.
    pub is_sequential: bool,
}

pub(super) trait Polynomial {
    /// The factor by which the radial terms move a point, given the `square` of its radius.
    fn gain(&self, square: f64) -> f64;

    fn distort(&self, point: DVec2) -> DVec2;

    /// How far out, up to `widest`, a point that starts further out also lands further out.
    fn fold(&self, widest: f64) -> Fold {
        let mut fold = Fold::default();
        while fold.radius < widest {
            let radius = (fold.radius + (fold.radius + 0.25) / 256.0).min(widest);
            let landing = radius * self.gain(radius * radius);
            if landing <= fold.landing {
                break;
            }
            fold = Fold { radius, landing };
        }
        fold
    }

    /// The point inside the `fold` that lands on `goal`, if there is one.
    fn undistort(&self, goal: DVec2, fold: Fold) -> Option<DVec2> {
        // Most points take three or four. The rest are for halved steps to creep up to the fold.
        const MOST_TRIALS: usize = 48;
        const NUDGE: f64 = 1e-7;
        let size = goal.length_squared();
        // The other terms can carry a point a little past where the radial ones end.
        if size > 2.0 * fold.landing * fold.landing {
            return None;
        }
        let (mut point, mut step, mut miss) = (DVec2::ZERO, goal, size);
        for _ in 0..MOST_TRIALS {
            let next = point + step;
            let landing = self.distort(next);
            let error = goal - landing;
            if !(fold.contains(next) && error.length_squared() <= miss) {
                step *= 0.5;
                continue;
            }
            (point, miss) = (next, error.length_squared());
            if miss <= 1e-18 * size {
                break;
            }
            let [across, down] =
                DVec2::AXES.map(|axis| self.distort(next + axis * NUDGE) - landing);
            step = DMat2::from_cols(across, down).inverse() * error * NUDGE;
        }
        (miss <= 1e-12 * size).then_some(point)
    }
}

/// Where a polynomial folds over.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fold {
    radius: f64,
    /// Where a point at that radius lands.
    landing: f64,
}

impl Fold {
    pub(super) fn contains(self, point: DVec2) -> bool {
        point.length_squared() <= self.radius * self.radius
    }
}

impl Polynomial for Distortion {
    fn gain(&self, square: f64) -> f64 {
        series(&self.radial, square) / series(&self.divisor, square)
    }

    fn distort(&self, point: DVec2) -> DVec2 {
        point * self.gain(point.length_squared()) + decentering(self.tangential, point)
    }
}

impl Polynomial for Fisheye {
    fn gain(&self, square: f64) -> f64 {
        series(&self.radial, square)
    }

    fn distort(&self, point: DVec2) -> DVec2 {
        let moved = point * self.gain(point.length_squared());
        let at = if self.is_sequential { moved } else { point };
        let (square, [a, b, c, d]) = (at.length_squared(), self.prism);
        let prism = DVec2::new(a + b * square, c + d * square) * square;
        moved + decentering(self.tangential, at) + prism
    }
}

/// `1 + terms[0]·x + terms[1]·x² + ...`
fn series(terms: &[f64], x: f64) -> f64 {
    1.0 + terms.iter().rfold(0.0, |sum, k| (sum + k) * x)
}

/// What the tangential terms add to a point.
fn decentering([p1, p2]: [f64; 2], point: DVec2) -> DVec2 {
    let (DVec2 { x, y }, square) = (point, point.length_squared());
    DVec2::new(
        2.0 * p1 * x * y + p2 * (square + 2.0 * x * x),
        2.0 * p2 * x * y + p1 * (square + 2.0 * y * y),
    )
}
