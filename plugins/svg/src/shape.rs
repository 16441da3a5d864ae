//! The picture's final form: shaded polygons on the grid, in the order of painting.

use std::ops::Range;

use trilane_api::{DrawList, Drawing, Host, Result, Tolerance};
use trilane_support::{Palette, Quantizer};

use crate::geometry::{GridPoint, Polygon, UNITS_PER_PIXEL, to_grid};
use crate::shading::{Bands, Fill};
use crate::triangle::Triangle;

/// Cuts are rounded to the grid, so a sample right on one may fall to its other side.
const OUTLIERS: f32 = 0.005;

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
        let bands = Bands::new(triangle, self.quantizer, self.allows_gradients);
        let mut rest = match piece {
            None if bands.count == 1 => return self.push(triangle.corners, bands.fill(0), false),
            piece => piece.unwrap_or_else(|| triangle.polygon()),
        };
        for band in 0..bands.count - 1 {
            let darker = |piece| self.push_piece(&piece, bands.fill(band));
            let Some(brighter) = rest.split(&[bands.brighter_than(band)], darker) else { return };
            rest = brighter;
        }
        self.push_piece(&rest, bands.fill(bands.count - 1));
    }

    fn push(&mut self, corners: impl IntoIterator<Item = GridPoint>, fill: Fill, is_cut: bool) {
        let start = self.corners.len();
        self.corners.extend(corners);
        self.shapes.push(Shape { corners: start..self.corners.len(), fill, is_cut });
    }

    fn push_piece(&mut self, piece: &Polygon, fill: Fill) {
        self.push(piece.corners().iter().copied().map(to_grid), fill, true);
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
                    luma[k].push(shape.fill.luma_at(corner, self.quantizer));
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
