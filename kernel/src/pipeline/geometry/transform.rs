//! From a mesh's coordinates to snapped screen positions, 16 vertices or triangles at a time.

use crate::lanes::{Floats, Ints, LANES, Lanes, Mask, each, three};
use crate::rule::{SUBPIXELS, Screen, Uniforms};

/// Sixteen points or directions.
pub(crate) type Vectors<L> = [Floats<L>; 3];

/// In floats of this size the last bit is worth 1/256, so adding it to a coordinate snaps that.
/// The sum of it and anything in the guard band keeps its exponent.
pub(crate) const SNAP: f32 = 49152.0;

#[inline(always)]
pub(crate) fn dot<L: Lanes>(vectors: Vectors<L>, [x, y, z]: [f32; 3]) -> Floats<L> {
    (vectors[0] * x + vectors[1] * y) + vectors[2] * z
}

#[inline(always)]
pub(crate) fn transform_row<L: Lanes>(row: &[f32; 4], points: Vectors<L>) -> Floats<L> {
    dot(points, [row[0], row[1], row[2]]) + row[3]
}

#[inline(always)]
pub(crate) fn transform<L: Lanes>(rows: &[[f32; 4]; 3], points: Vectors<L>) -> Vectors<L> {
    three!(row => transform_row(&rows[row], points))
}

/// Reads the point at each of 16 indices.
#[inline(always)]
pub(crate) fn gather_points<L: Lanes>(
    lanes: L,
    points: &[[f32; 3]],
    index: impl Fn(usize) -> usize,
) -> Vectors<L> {
    let words = points.as_flattened();
    let [x, y, z, _] = lanes.rows_to_columns(
        #[inline(always)]
        |lane| {
            // One load of four words beats three of one, but the last point has no fourth.
            let rest = &words[3 * index(lane)..];
            bytemuck::cast(rest.first_chunk().copied().unwrap_or_else(|| last_point(rest)))
        },
    );
    [x, y, z]
}

#[cold]
fn last_point(words: &[f32]) -> [f32; 4] {
    [words[0], words[1], words[2], 0.0]
}

/// The three corners of each of 16 triangles of a mesh.
#[inline(always)]
pub(crate) fn gather_corners<L: Lanes>(
    lanes: L,
    mesh: &crate::Mesh,
    triangles: &[u32; LANES],
) -> [Vectors<L>; 3] {
    let mut vertices = [[0; 3]; LANES];
    for (vertices, &triangle) in vertices.iter_mut().zip(triangles) {
        *vertices = mesh.triangles()[triangle as usize];
    }
    three!(corner => gather_points(lanes, mesh.positions(), |lane| vertices[lane][corner] as usize))
}

/// [`Screen::invert`] in lanes.
#[inline(always)]
pub(crate) fn invert<L: Lanes>(screen: &Screen, values: Floats<L>) -> Floats<L> {
    let lanes = values.lanes;
    if screen.is_perspective() { lanes.splat(1.0) / values } else { lanes.splat(0.0) - values }
}

/// Sixteen vertices on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Projected<L: Lanes> {
    pub x: Floats<L>,
    pub y: Floats<L>,
    pub depth: Floats<L>,
    pub nearness: Floats<L>,
}

// The bits of `Projected::outcode`.
const TOO_NEAR: i32 = 1;
const TOO_FAR: i32 = 2;
const LEFT: i32 = 4;
const RIGHT: i32 = 8;
const ABOVE: i32 = 16;
const BELOW: i32 = 32;

impl<L: Lanes> Projected<L> {
    #[inline(always)]
    pub(crate) fn new(uniforms: &Uniforms, [u, v, depth]: Vectors<L>) -> Self {
        let nearness = invert(&uniforms.screen, depth);
        let [u, v] =
            if uniforms.screen.is_perspective() { [u * nearness, v * nearness] } else { [u, v] };
        Self { x: u + uniforms.center[0], y: v + uniforms.center[1], depth, nearness }
    }

    /// [`Uniforms::contains`] in lanes.
    #[inline(always)]
    pub(crate) fn is_inside(self, uniforms: &Uniforms) -> Mask<L> {
        let Screen { band_min, band_max, .. } = uniforms.screen;
        (self.depth.ge(uniforms.near) & self.depth.le(uniforms.far))
            & (self.x.ge(band_min[0]) & self.x.le(band_max[0]))
            & (self.y.ge(band_min[1]) & self.y.le(band_max[1]))
    }

    /// A bit for each side of the view that the vertex is surely beyond. A triangle whose corners
    /// share one leaves nothing, however it is clipped.
    #[inline(always)]
    pub(crate) fn outcode(self, uniforms: &Uniforms) -> Ints<L> {
        let lanes = self.x.lanes;
        let ([left, top], [right, bottom]) = uniforms.padded_target();
        let sides = lanes.splat_int(LEFT).when(self.x.lt(left), 0)
            | lanes.splat_int(RIGHT).when(self.x.gt(right), 0)
            | lanes.splat_int(ABOVE).when(self.y.lt(top), 0)
            | lanes.splat_int(BELOW).when(self.y.gt(bottom), 0)
            | lanes.splat_int(TOO_FAR).when(self.depth.gt(uniforms.far), 0);
        lanes.splat_int(TOO_NEAR).when(self.depth.lt(uniforms.near), sides)
    }
}

/// A coordinate in the guard band, in 256ths of a pixel.
#[inline(always)]
pub(crate) fn snap<L: Lanes>(at: Floats<L>) -> Ints<L> {
    (at + SNAP).bits() - SNAP.to_bits() as i32
}

/// The least and the greatest of three.
#[inline(always)]
pub(crate) fn range<L: Lanes>([a, b, c]: [Floats<L>; 3]) -> [Floats<L>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

/// Twice the signed area of snapped triangles, in square pixels: the exact value, rounded once.
#[inline(always)]
pub(crate) fn snapped_area<L: Lanes>(x: [Floats<L>; 3], y: [Floats<L>; 3]) -> Floats<L> {
    /// An area's last bit, and its 25th: the first that a float cannot hold with it.
    const LOW_UNIT: f32 = 1.0 / (SUBPIXELS * SUBPIXELS) as f32;
    const HIGH_UNIT: f32 = LOW_UNIT * (1 << 24) as f32;
    let [x, y] = each!(axis in [x, y] => three!(corner => axis[corner] + SNAP));
    let products = [(x[1] - x[0]) * (y[2] - y[0]), (x[2] - x[0]) * (y[1] - y[0])];
    let estimate = products[0] - products[1];
    if !(products[0].abs() + products[1].abs()).ge(HIGH_UNIT).any() {
        return estimate;
    }
    // Of an area's 46 bits, wrapping integers get the low 24 right. The estimate is off by less
    // than half of the next one, so it gets the rest.
    let [x, y] = each!(axis in [x, y] => three!(corner => axis[corner].bits()));
    let wrapped = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    let low = (wrapped & 0xff_ffff).to_floats() * LOW_UNIT;
    ((estimate - low) * (1.0 / HIGH_UNIT)).round().to_floats() * HIGH_UNIT + low
}

/// -1 or 1, with the sign of each value.
#[inline(always)]
pub(crate) fn sign<L: Lanes>(values: Floats<L>) -> Floats<L> {
    ((values.bits() & i32::MIN) | 1_f32.to_bits() as i32).as_floats()
}

/// The triangles that have an area, and do not show the side that is culled.
#[inline(always)]
pub(crate) fn is_facing<L: Lanes>(area: Floats<L>, culled_sign: Floats<L>) -> Mask<L> {
    area.abs().gt(area * culled_sign)
}
