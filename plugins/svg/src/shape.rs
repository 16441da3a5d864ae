//! The picture's final form: shaded polygons on the grid, in the order of painting.

use std::ops::Range;

use trilane_api::{DrawList, Drawing, Host, Result, Tolerance};
use trilane_support::{Palette, Quantizer};

use crate::geometry::{GridPoint, Point, Polygon, UNITS_PER_PIXEL, to_grid};
use crate::shading::{Bands, Fill};
use crate::triangle::Triangle;

/// A cut piece has corners in the middle of its neighbours' edges, where rounding would open
/// pinholes: viewers round to 1/64 pixel, which is 4 units. So it is grown by this many. A thin
/// stroke would not do, since Chromium draws that faint rather than thin.
const GROWTH: i32 = 5;
/// The samples that grown pieces take from their neighbours.
const OUTLIERS: f32 = 0.01;

pub(crate) struct Shapes {
    width: u32,
    height: u32,
    quantizer: Quantizer,
    /// A gradient has all the shades that a screen has, so it cannot keep to fewer.
    allows_gradients: bool,
    shapes: Vec<(Fill, Range<usize>)>,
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

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Fill, &[GridPoint])> {
        self.shapes.iter().map(|(fill, corners)| (*fill, &self.corners[corners.clone()]))
    }

    /// Adds a piece of a triangle, or all of it.
    pub(crate) fn add(&mut self, triangle: &Triangle, piece: Option<Polygon>) {
        let bands = Bands::new(triangle, self.quantizer, self.allows_gradients);
        let mut rest = match piece {
            None if bands.count == 1 => return self.push(triangle.corners, bands.fill(0)),
            piece => piece.unwrap_or_else(|| triangle.polygon()),
        };
        for band in 0..bands.count - 1 {
            let darker = |piece| self.push_piece(&piece, bands.fill(band));
            let Some(brighter) = rest.split(&[bands.brighter_than(band)], darker) else { return };
            rest = brighter;
        }
        self.push_piece(&rest, bands.fill(bands.count - 1));
    }

    fn push(&mut self, corners: impl IntoIterator<Item = GridPoint>, fill: Fill) {
        let start = self.corners.len();
        self.corners.extend(corners);
        self.shapes.push((fill, start..self.corners.len()));
    }

    fn push_piece(&mut self, piece: &Polygon, fill: Fill) {
        self.push(grown(piece), fill);
    }

    /// Has the host paint the shapes in order, by giving each a depth nearer than the last.
    pub(crate) fn drawing(&self, host: &mut Host) -> Result<Drawing> {
        let [mut x, mut y, mut depth, mut luma]: [[Vec<f32>; 3]; 4] = Default::default();
        let mut layer = 1f32;
        for (fill, corners) in self.iter() {
            layer = layer.next_down();
            for pair in corners[1..].windows(2) {
                for (k, corner) in [corners[0], pair[0], pair[1]].into_iter().enumerate() {
                    x[k].push(within_guard_band(corner[0], self.width));
                    y[k].push(within_guard_band(corner[1], self.height));
                    depth[k].push(layer);
                    luma[k].push(fill.luma_at(corner, self.quantizer));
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
        luma.iter_mut().for_each(|luma| *luma = luma.clamp(0.0, 1.0));
        let tolerance =
            Tolerance { luma: 2.0 * self.quantizer.error(), depth: 0.0, outliers: OUTLIERS };
        Ok(Drawing { luma, depth: None, tolerance })
    }
}

/// The outline that a square of `GROWTH` each way sweeps as it goes round the piece.
fn grown(piece: &Polygon) -> Vec<GridPoint> {
    let outwards = |(from, to): (Point, Point)| {
        [to[1] - from[1], from[0] - to[0]].map(|way| way.signum() as i32 * GROWTH)
    };
    let mut outline = Vec::new();
    let [mut x, mut y] = piece.edges().last().map(outwards).unwrap_or_default();
    for edge in piece.edges() {
        let corner = to_grid(edge.0);
        outline.push([corner[0] + x, corner[1] + y]);
        while [x, y] != outwards(edge) {
            (x, y) = (-y, x);
            outline.push([corner[0] + x, corner[1] + y]);
        }
    }
    outline
}

/// A coordinate in pixels. Growth may have taken it just outside what a draw list can hold.
fn within_guard_band(coordinate: i32, side: u32) -> f32 {
    let centre = side as f32 / 2.0;
    (coordinate as f32 / UNITS_PER_PIXEL as f32).clamp(centre - 8192.0, centre + 8192.0)
}
