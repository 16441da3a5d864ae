//! The picture's final form: shaded polygons on the grid, in the order of painting.
//!
//! SVG has no shading by corner. But luma that is linear on screen is a linear gradient, and even
//! under perspective its contours are straight. So a smooth triangle gets a gradient where that is
//! right to half a shade, and is otherwise sliced along its contours into flat bands.

use std::ops::Range;

use trilane_api::{DrawList, Drawing, Host, Result, Tolerance};
use trilane_support::{Palette, Quantizer};

use crate::geometry::{GridPoint, Linear, Point, Polygon, UNITS_PER_PIXEL};
use crate::triangle::Triangle;

/// Cuts are rounded to the grid, so a sample right on one may fall to its other side.
const OUTLIERS: f32 = 0.005;

#[derive(Clone, Copy)]
pub(crate) enum Fill {
    Flat(u16),
    /// From black at the first point to the tint at the second.
    Gradient([GridPoint; 2]),
}

pub(crate) struct Shape {
    corners: Range<usize>,
    pub(crate) fill: Fill,
    /// Whether it is less than a whole triangle, and so has corners that its neighbours lack.
    pub(crate) is_cut: bool,
}

pub(crate) struct Shapes {
    width: u32,
    height: u32,
    quantizer: Quantizer,
    /// A gradient has all the shades that a screen has, so it cannot keep to fewer.
    allows_gradients: bool,
    shapes: Vec<Shape>,
    corners: Vec<GridPoint>,
}

impl Shapes {
    pub(crate) fn new(width: u32, height: u32, palette: &Palette) -> Self {
        let (quantizer, allows_gradients) = (palette.quantizer, palette.shades.len() == 256);
        Self { width, height, quantizer, allows_gradients, shapes: Vec::new(), corners: Vec::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.shapes.clear();
        self.corners.clear();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Shape, &[GridPoint])> {
        self.shapes.iter().map(|shape| (shape, &self.corners[shape.corners.clone()]))
    }

    /// Adds a piece of a triangle, or all of it.
    pub(crate) fn add(&mut self, triangle: &Triangle, piece: Option<Polygon>) {
        let [a, b, c] = triangle.luma.map(|luma| self.quantizer.shade(luma));
        let shades = a.min(b).min(c)..a.max(b).max(c);
        let fill = if shades.is_empty() { Some(Fill::Flat(a)) } else { self.gradient(triangle) };
        match (fill, piece) {
            (Some(fill), None) => self.push(triangle.corners, fill, false),
            (Some(fill), Some(piece)) => self.push_piece(&piece, fill),
            (None, piece) => {
                self.push_bands(triangle, piece.unwrap_or_else(|| triangle.polygon()), shades);
            }
        }
    }

    fn push(&mut self, corners: impl IntoIterator<Item = GridPoint>, fill: Fill, is_cut: bool) {
        let start = self.corners.len();
        self.corners.extend(corners);
        self.shapes.push(Shape { corners: start..self.corners.len(), fill, is_cut });
    }

    fn push_piece(&mut self, piece: &Polygon, fill: Fill) {
        self.push(piece.corners().iter().copied().map(to_grid), fill, true);
    }

    /// Slices off each of `shades` in turn. What is left has the shade after them.
    fn push_bands(&mut self, triangle: &Triangle, mut rest: Polygon, shades: Range<u16>) {
        for shade in shades.clone() {
            let contour = self.quantizer.luma(shade) + self.quantizer.step() / 2.0;
            let above =
                [0, 1, 2].map(|k| f64::from(triangle.luma[k] - contour) * weight(triangle, k));
            let brighter = Linear::through(triangle.points(), above);
            match rest.split(&[brighter], |band| self.push_piece(&band, Fill::Flat(shade))) {
                Some(brighter) => rest = brighter,
                None => return,
            }
        }
        self.push_piece(&rest, Fill::Flat(shades.end));
    }

    fn gradient(&self, triangle: &Triangle) -> Option<Fill> {
        if !self.allows_gradients || bend(triangle) > f64::from(self.quantizer.step()) / 2.0 {
            return None;
        }
        let luma = Linear::through(triangle.points(), triangle.luma.map(f64::from));
        let [x, y] = triangle.points()[0];
        let reach = |level: f64| (level - luma.at([x, y])) / (luma.a * luma.a + luma.b * luma.b);
        let ends = [0.0, 1.0].map(|level| [x + luma.a * reach(level), y + luma.b * reach(level)]);
        // Viewers hold coordinates as `f32`, and a far end would cost the gradient its accuracy.
        if ends.as_flattened().iter().any(|coordinate| coordinate.abs() > 1e9) {
            return None;
        }
        let [dark, bright] = ends.map(to_grid);
        (dark != bright).then_some(Fill::Gradient([dark, bright]))
    }

    fn luma_at(&self, fill: Fill, point: GridPoint) -> f32 {
        match fill {
            Fill::Flat(shade) => self.quantizer.luma(shade),
            Fill::Gradient([dark, bright]) => {
                let from_dark =
                    |to: GridPoint| [0, 1].map(|k| f64::from(to[k]) - f64::from(dark[k]));
                let ([x, y], [a, b]) = (from_dark(point), from_dark(bright));
                ((x * a + y * b) / (a * a + b * b)).clamp(0.0, 1.0) as f32
            }
        }
    }

    /// Has the host paint the shapes in order, by giving each a depth nearer than the last.
    pub(crate) fn drawing(&self, host: &mut Host) -> Result<Drawing> {
        let [mut x, mut y, mut depth, mut luma]: [[Vec<f32>; 3]; 4] = Default::default();
        let mut layer = 1f32;
        for (shape, corners) in self.iter() {
            layer = layer.next_down();
            for pair in corners[1..].windows(2) {
                for (k, corner) in [corners[0], pair[0], pair[1]].into_iter().enumerate() {
                    x[k].push(corner[0] as f32 / UNITS_PER_PIXEL as f32);
                    y[k].push(corner[1] as f32 / UNITS_PER_PIXEL as f32);
                    depth[k].push(layer);
                    luma[k].push(self.luma_at(shape.fill, corner));
                }
            }
        }
        let [x, y, depth, luma] = [&x, &y, &depth, &luma].map(|k| k.each_ref().map(Vec::as_slice));
        let (width, height, orthographic, smooth) = (self.width, self.height, true, true);
        let list = DrawList {
            width,
            height,
            orthographic,
            smooth,
            x,
            y,
            depth,
            luma,
            ..DrawList::default()
        };
        let mut luma = vec![0.0; width as usize * height as usize];
        host.rasterize(&list, None, Some(&mut luma))?;
        let tolerance =
            Tolerance { luma: 2.0 * self.quantizer.error(), depth: 0.0, outliers: OUTLIERS };
        Ok(Drawing { luma, depth: None, tolerance })
    }
}

fn to_grid(point: Point) -> GridPoint {
    point.map(|coordinate| coordinate.round() as i32)
}

/// What a corner's luma is multiplied by to make it linear on screen.
fn weight(triangle: &Triangle, corner: usize) -> f64 {
    if triangle.orthographic { 1.0 } else { triangle.nearness(triangle.depth[corner]) }
}

/// A bound on how far perspective takes luma from being linear on screen.
fn bend(triangle: &Triangle) -> f64 {
    let range = |[a, b, c]: [f64; 3]| (a.min(b).min(c), a.max(b).max(c));
    let (darkest, brightest) = range(triangle.luma.map(f64::from));
    let (least, most) = range([0, 1, 2].map(|corner| weight(triangle, corner).sqrt()));
    (brightest - darkest) * (most - least) / (most + least)
}
