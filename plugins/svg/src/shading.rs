//! Luma by corner, which SVG does not have, as linear gradients.
//!
//! With `q` a point's nearness, `(luma - c) * q` is linear on screen for any `c`. So luma's contours
//! are straight even under perspective, and a triangle can be sliced along them into bands. In the
//! band about `c`, dividing by the triangle's middle `q` instead of the point's own gives a gradient.
//! Its error is at most half the band's range of luma times the relative spread of `q`, so enough
//! bands bring that under half a shade. Most triangles need only one.

use trilane_support::Quantizer;

use crate::geometry::{GridPoint, Linear, range, to_grid, to_point};
use crate::triangle::Triangle;

/// Chromium clamps lengths at 2^25. A gradient that reaches so far is slow enough to draw as steps.
const GRADIENT_REACH: f64 = 3e7;

#[derive(Clone, Copy)]
pub(crate) enum Fill {
    Flat(u16),
    /// From black at the first point to the tint at the second.
    Gradient([GridPoint; 2]),
    /// A triangle's own, with straight alpha.
    Color([u8; 4]),
}

impl Fill {
    /// Its luma. A colour's green stands for that.
    pub(crate) fn luma_at(self, point: GridPoint, quantizer: Quantizer) -> f32 {
        match self {
            Self::Flat(shade) => quantizer.luma(shade),
            Self::Gradient(ends) => luma_between(ends).at(to_point(point)) as f32,
            Self::Color(color) => f32::from(color[1]) / 255.0,
        }
    }
}

/// The luma of a gradient, before it is clamped.
fn luma_between(ends: [GridPoint; 2]) -> Linear {
    let [[x, y], bright] = ends.map(to_point);
    let (a, b) = (bright[0] - x, bright[1] - y);
    let scale = 1.0 / (a * a + b * b);
    Linear { a: a * scale, b: b * scale, c: -(a * x + b * y) * scale }
}

/// A triangle's range of luma, in equal parts from darkest to brightest.
pub(crate) struct Bands<'a> {
    pub(crate) count: u16,
    triangle: &'a Triangle,
    quantizer: Quantizer,
    darkest: f64,
    width: f64,
    /// Whether each band is one flat shade, rather than a gradient.
    are_steps: bool,
}

impl<'a> Bands<'a> {
    pub(crate) fn new(
        triangle: &'a Triangle,
        quantizer: Quantizer,
        allows_gradients: bool,
    ) -> Self {
        let (first, last) = range(triangle.luma.map(|luma| quantizer.shade(luma)));
        let step = f64::from(quantizer.step());
        let (count, darkest) = (last - first + 1, (f64::from(first) - 0.5) * step);
        let steps = Self { count, triangle, quantizer, darkest, width: step, are_steps: true };
        if count == 1 || !allows_gradients {
            return steps;
        }
        let (darkest, brightest) = range(triangle.luma.map(f64::from));
        let (least, most) = range(weights(triangle));
        let spread = (most - least) / (most + least);
        let count = (((brightest - darkest) * spread / step).ceil() as u16).max(1);
        let width = (brightest - darkest) / f64::from(count);
        let gradients = Self { count, darkest, width, are_steps: false, ..steps };
        if (0..count).all(|band| gradients.gradient(band).is_some()) { gradients } else { steps }
    }

    /// The half-plane of the bands after this one.
    pub(crate) fn brighter_than(&self, band: u16) -> Linear {
        self.excess(self.darkest + (f64::from(band) + 1.0) * self.width)
    }

    pub(crate) fn fill(&self, band: u16) -> Fill {
        let gradient = if self.are_steps { None } else { self.gradient(band) };
        gradient.unwrap_or_else(|| Fill::Flat(self.quantizer.shade(self.middle(band) as f32)))
    }

    fn middle(&self, band: u16) -> f64 {
        self.darkest + (f64::from(band) + 0.5) * self.width
    }

    /// Near `luma - contour`, and exactly zero on that contour.
    fn excess(&self, contour: f64) -> Linear {
        let weights = weights(self.triangle);
        let (least, most) = range(weights);
        let scale = 1.0 / least.midpoint(most);
        let excess = |k: usize| (f64::from(self.triangle.luma[k]) - contour) * weights[k] * scale;
        Linear::through(self.triangle.points(), [0, 1, 2].map(excess))
    }

    /// `None` if its ends would be too far off, or rounding them to the grid would cost half a shade.
    fn gradient(&self, band: u16) -> Option<Fill> {
        let (excess, corners) = (self.excess(self.middle(band)), self.triangle.points());
        let (luma, [x, y]) = (Linear { c: excess.c + self.middle(band), ..excess }, corners[0]);
        let [a, b] = [luma.a, luma.b].map(|rise| rise / (luma.a * luma.a + luma.b * luma.b));
        let ends =
            [0.0, 1.0].map(|level| level - luma.at([x, y])).map(|up| [x + a * up, y + b * up]);
        let is_near = ends.as_flattened().iter().all(|at| at.abs() < GRADIENT_REACH);
        let ends = ends.map(to_grid);
        let error = luma_between(ends) - luma;
        let is_true =
            corners.iter().all(|&at| error.at(at).abs() < f64::from(self.quantizer.step()) / 2.0);
        (is_near && is_true).then_some(Fill::Gradient(ends))
    }
}

/// What each corner's luma is multiplied by to make it linear on screen.
fn weights(triangle: &Triangle) -> [f64; 3] {
    if triangle.orthographic { [1.0; 3] } else { triangle.nearness() }
}
