//! The picture's final form: shaded polygons on the grid, in the order of painting.

use std::cell::LazyCell;
use std::ops::Range;

use smallvec::SmallVec;
use trilane_api::{ColorDrawing, DrawList, Drawing, Host, Result, Tolerance};
use trilane_support::{Palette, Quantizer};

use crate::geometry::{
    Corners, GridPoint, Linear, Point, Polygon, UNITS_PER_PIXEL, clip, to_grid, to_point,
};
use crate::occlusion::Painting;
use crate::seams::Seams;
use crate::shading::{Bands, Fill};
use crate::triangle::Triangle;

/// A cut piece has corners in the middle of its neighbours' edges, where rounding would open
/// pinholes: viewers round to 1/64 pixel, which is 4 units. So it is grown by this many, but not
/// past an edge of its triangle that has no neighbour, which would fatten slivers and outlines. A
/// thin stroke would not do, since Chromium draws that faint rather than thin.
const GROWTH: i32 = 5;
/// The samples that may differ even without growth: where depths all but tie, and where a cut's
/// corner was rounded to the grid.
const OUTLIERS: f32 = 0.005;
/// Growth that takes more samples than this is a fault, whatever the picture.
const MOST_OUTLIERS: f32 = 0.1;

pub(crate) struct Shapes {
    width: u32,
    height: u32,
    quantizer: Quantizer,
    /// A gradient has all the shades that a screen has, so it cannot keep to fewer.
    allows_gradients: bool,
    growth: i32,
    shapes: Vec<(Fill, Range<usize>)>,
    corners: Vec<GridPoint>,
}

impl Shapes {
    pub(crate) fn new(width: u32, height: u32, palette: &Palette) -> Self {
        let (quantizer, allows_gradients) = (palette.quantizer, palette.shades.len() == 256);
        Self {
            width,
            height,
            quantizer,
            allows_gradients,
            growth: GROWTH,
            shapes: Vec::new(),
            corners: Vec::new(),
        }
    }

    /// Replaces the shapes with those of a painting. `colors` has one for each of the list's
    /// triangles, or is empty.
    pub(crate) fn shade(&mut self, painting: &Painting, colors: &[[u8; 4]]) {
        self.shapes.clear();
        self.corners.clear();
        let seams = LazyCell::new(|| Seams::new(painting.triangles()));
        for (triangle, pieces) in painting.iter() {
            if let Some(&color) = colors.get(triangle.rank as usize) {
                let fill = Fill::Color(color);
                match pieces {
                    None => self.push(triangle.corners, fill),
                    Some(pieces) => {
                        let outline = outline(triangle, &seams);
                        pieces.iter().for_each(|piece| self.push_piece(piece, fill, &outline));
                    }
                }
                continue;
            }
            let bands = Bands::new(triangle, self.quantizer, self.allows_gradients);
            if pieces.is_none() && bands.count == 1 {
                self.push(triangle.corners, bands.fill(0));
                continue;
            }
            let outline = outline(triangle, &seams);
            for piece in pieces.unwrap_or(&[triangle.polygon()]) {
                self.add(piece.clone(), &bands, &outline);
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Fill, &[GridPoint])> {
        self.shapes.iter().map(|(fill, corners)| (*fill, &self.corners[corners.clone()]))
    }

    /// Adds a piece of a triangle, band by band.
    fn add(&mut self, mut rest: Polygon, bands: &Bands, outline: &[Linear]) {
        for band in 0..bands.count - 1 {
            let darker = |piece| self.push_piece(&piece, bands.fill(band), outline);
            let Some(brighter) = rest.split(&[bands.brighter_than(band)], darker) else { return };
            rest = brighter;
        }
        self.push_piece(&rest, bands.fill(bands.count - 1), outline);
    }

    fn push(&mut self, corners: impl IntoIterator<Item = GridPoint>, fill: Fill) {
        let start = self.corners.len();
        self.corners.extend(corners);
        self.shapes.push((fill, start..self.corners.len()));
    }

    fn push_piece(&mut self, piece: &Polygon, fill: Fill, outline: &[Linear]) {
        // An overlap of translucent pieces would show twice.
        let is_translucent = matches!(fill, Fill::Color([.., alpha]) if alpha < u8::MAX);
        let mut corners = grown(piece, if is_translucent { 0 } else { self.growth });
        if !outline.is_empty() {
            let points = Corners::from_iter(corners.drain(..).map(to_point));
            let within = outline.iter().fold(points, |points, &edge| clip(&points, edge));
            corners.extend(within.into_iter().map(to_grid));
            corners.dedup();
        }
        if corners.len() >= 3 {
            self.push(corners, fill);
        }
    }

    /// What the shapes show at the centres of pixels.
    ///
    /// A sample within `GROWTH` of a cut may go to either side of it, and a picture can have any
    /// length of cuts, so no fixed share bounds those samples. They are counted instead, by painting
    /// the pieces once more without growth.
    pub(crate) fn drawing(&self, painting: &Painting, host: &mut Host) -> Result<Drawing> {
        let (luma, bare) = (self.rasterize(host)?, self.bare(painting, &[]).rasterize(host)?);
        let error = 2.0 * self.quantizer.error();
        let taken = luma.iter().zip(bare).filter(|&(a, b)| (a - b).abs() > error).count();
        let outliers = OUTLIERS + taken as f32 / luma.len() as f32;
        let tolerance =
            Tolerance { luma: error, depth: 0.0, outliers: outliers.min(MOST_OUTLIERS) };
        Ok(Drawing { luma, depth: None, tolerance })
    }

    /// The same for shapes in `colors`. Samples whose translucent layers are out of order count too.
    pub(crate) fn color_drawing(&self, painting: &Painting, colors: &[[u8; 4]]) -> ColorDrawing {
        let (rgba, bare) = (self.paint(), self.bare(painting, colors).paint());
        let mut astray = Vec::from_iter(rgba.iter().zip(&bare).map(|(a, b)| a != b));
        let mut last = vec![f64::MIN; rgba.len()];
        for glass in painting.triangles().filter(|it| it.is_translucent(colors)) {
            let plane = glass.plane();
            self.for_each_sample(&glass.corners, |pixel, point| {
                astray[pixel] |= plane.at(point) < last[pixel];
                last[pixel] = plane.at(point);
            });
        }
        let taken = astray.iter().filter(|&&is_astray| is_astray).count();
        let outliers = (OUTLIERS + taken as f32 / rgba.len() as f32).min(MOST_OUTLIERS);
        ColorDrawing { rgba, tolerance: Tolerance { outliers, ..Tolerance::default() } }
    }

    /// Lays the shapes' colours over black, in order.
    fn paint(&self) -> Vec<[u8; 4]> {
        let mut shown = vec![[0.0_f32; 3]; self.width as usize * self.height as usize];
        for (fill, corners) in self.iter() {
            let Fill::Color(color) = fill else { continue };
            let [color @ .., alpha] = color.map(f32::from);
            self.for_each_sample(corners, |pixel, _| {
                for (behind, own) in shown[pixel].iter_mut().zip(color) {
                    *behind += (own - *behind) * (alpha / 255.0);
                }
            });
        }
        let bytes = |[r, g, b]: [f32; 3]| [r, g, b, 255.0].map(|it| it.round() as u8);
        shown.into_iter().map(bytes).collect()
    }

    /// Visits the pixels whose centres are in a convex shape, or on its top or left edge.
    fn for_each_sample(&self, corners: &[GridPoint], mut visit: impl FnMut(usize, Point)) {
        let unit = f64::from(UNITS_PER_PIXEL);
        let centre = |pixel: u32| (f64::from(pixel) + 0.5) * unit;
        let within = |ends: &mut dyn Iterator<Item = f64>, side: u32| {
            let (least, most) =
                ends.fold((f64::MAX, f64::MIN), |(a, b), at| (a.min(at), b.max(at)));
            let [first, end] = [least, most].map(|at| ((at / unit - 0.5).ceil() as u32).min(side));
            first..end
        };
        let points = corners.iter().copied().map(to_point);
        for row in within(&mut points.clone().map(|[_, y]| y), self.height) {
            let y = centre(row);
            let edges = points.clone().zip(points.clone().cycle().skip(1));
            let mut crossings = (edges.filter(|(a, b)| (a[1] <= y) != (b[1] <= y)))
                .map(|(a, b)| (a[0] * (b[1] - y) + b[0] * (y - a[1])) / (b[1] - a[1]));
            for column in within(&mut crossings, self.width) {
                visit(row as usize * self.width as usize + column as usize, [centre(column), y]);
            }
        }
    }

    /// A painting's shapes without growth.
    fn bare(&self, painting: &Painting, colors: &[[u8; 4]]) -> Self {
        let mut bare = Self { growth: 0, shapes: Vec::new(), corners: Vec::new(), ..*self };
        bare.shade(painting, colors);
        bare
    }

    /// Has the host paint the shapes in order, by giving each a depth nearer than the last.
    fn rasterize(&self, host: &mut Host) -> Result<Vec<f32>> {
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
        Ok(luma)
    }
}

/// The half-planes of a triangle's edges that have no neighbour.
fn outline(triangle: &Triangle, seams: &Seams) -> SmallVec<[Linear; 3]> {
    let edges = triangle.edges().into_iter().enumerate();
    edges.filter(|&(edge, _)| !seams.has_neighbour(triangle, edge)).map(|(_, side)| side).collect()
}

/// The outline that a square of `growth` each way sweeps as it goes round the piece.
fn grown(piece: &Polygon, growth: i32) -> SmallVec<[GridPoint; 16]> {
    let outwards = |(from, to): (Point, Point)| {
        [to[1] - from[1], from[0] - to[0]].map(|way| way.signum() as i32 * growth)
    };
    let mut outline = SmallVec::new();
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
