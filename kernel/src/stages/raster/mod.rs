//! Draws batches of 16 triangles into a tile.
//!
//! The planes of all 16 are set up in lanes. Then each triangle takes one of two ways to its
//! blocks, `small` or `large`, and a `brush` tests and paints the pixels of each.
//!
//! An edge is a test on a pixel's whole column and row in the tile: `a·i + b·j > threshold`.
//! The half pixel, the 256ths and the top-left rule are all folded into the threshold.

mod brush;
mod large;
mod small;

use self::brush::{AnyPaint, Brush, FlatLuma, NoPaint};
use super::assemble::pixel_in;
use super::bin::Rect;
use super::paint::{PLANES, Paint, Planes};
use super::tile::Tile;
use super::transform::{range, snap};
use crate::lanes::{Floats, Lanes, Line, Mask, each, enabled, three};
use crate::setup::{MAX_SLOPE, SUBPIXELS, Screen};

/// A triangle whose box touches more blocks than this goes the way of the large.
const SMALL_BLOCKS: i32 = 24;

/// The small way needs the sides of a triangle's box, in 256ths, to fit an `i16`.
const SMALL_SIDE: f32 = 127.0;

pub(super) struct Rasterizer {
    pub screen: Screen,
    /// The planes that are drawn.
    pub planes: Planes,
    /// The paint of the batch to be drawn.
    pub paint: Paint,
    pub tile: Box<Tile>,
    batch: Batch,
    queue: small::Queue,
    cells: large::Cells,
}

/// Sixteen triangles that are set up.
#[derive(Default)]
struct Batch {
    /// The snapped corners, clockwise.
    x: [Line; 3],
    y: [Line; 3],
    /// The first and last pixel of the box in the tile, as pairs of column and row.
    first: Line,
    last: Line,
    /// The farthest corner, from which the planes are measured.
    origin: [Line; 2],
    nearness: Slope,
    /// The greatest nearness. The least is the slope's base.
    nearest: Line,
    smooth: [Gradient; PLANES],
}

/// Sixteen planes.
#[derive(Clone, Copy, Default)]
struct Slope {
    base: Line,
    across: Line,
    down: Line,
}

/// A smooth value on 16 triangles.
#[derive(Clone, Copy, Default)]
struct Gradient {
    /// Its base is the value at the origin, and its slopes are those of the change from there.
    slope: Slope,
    least: Line,
    most: Line,
}

impl Rasterizer {
    pub(super) fn new(screen: Screen) -> Self {
        Self {
            screen,
            planes: Planes::NONE,
            paint: Paint::default(),
            tile: Tile::new(),
            batch: Batch::default(),
            queue: small::Queue::new(),
            cells: large::Cells::new(),
        }
    }

    /// Draws the `live` triangles, given their x, y and nearness by corner and their snapped area.
    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        corners: [[Floats<L>; 3]; 3],
        area: Floats<L>,
        live: u16,
    ) {
        let [x, y, _] = corners;
        let (small, large) = self.set_up_edges(x, y, area, live);
        self.set_up_planes(corners, area);
        match self.planes {
            Planes::NONE => self.draw_with(lanes, NoPaint, small, large),
            Planes::FLAT_LUMA => self.draw_with(lanes, FlatLuma, small, large),
            planes => {
                let brush = AnyPaint { planes, is_perspective: self.screen.is_perspective() };
                self.draw_with(lanes, brush, small, large);
            }
        }
    }

    #[inline(always)]
    fn draw_with<L: Lanes>(&mut self, lanes: L, brush: impl Brush, small: u16, large: u16) {
        let Self { paint, tile, batch, queue, cells, .. } = self;
        if large != 0 {
            enabled!(lanes, cells.draw(lanes, brush, batch, paint, large, tile));
        }
        if small != 0 {
            enabled!(lanes, queue.draw(lanes, brush, batch, paint, small, tile));
        }
    }

    /// Touches the tile under the box around 16 triangles, each of which has a pixel in it.
    #[inline(always)]
    pub(super) fn touch_around<L: Lanes>(&mut self, x: [Floats<L>; 3], y: [Floats<L>; 3]) {
        let ([left, right], [top, bottom]) = (range(x), range(y));
        let [left, top] = each!(edge in [left, top] => edge.least() as u32);
        let [right, bottom] = each!(edge in [right, bottom] => edge.greatest() as u32 + 1);
        self.tile.touch(Rect { left, top, right, bottom }.within(self.tile.rect));
    }

    /// Returns the small and the large among the `live` triangles.
    #[inline(always)]
    fn set_up_edges<L: Lanes>(
        &mut self,
        x: [Floats<L>; 3],
        y: [Floats<L>; 3],
        area: Floats<L>,
        live: u16,
    ) -> (u16, u16) {
        let is_clockwise = area.gt(0.0);
        [self.batch.x, self.batch.y] = each!(axis in [x, y] => {
            let [a, b, c] = three!(corner => snap(axis[corner]));
            [a.store(), b.when(is_clockwise, c).store(), c.when(is_clockwise, b).store()]
        });

        let rect = self.tile.rect;
        let corner = (rect.top << 16 | rect.left) as i32;
        let ([left, right], [top, bottom]) = (range(x), range(y));
        let first = pixel_in(rect, left, top) - corner;
        let last = pixel_in(rect, right, bottom) - (corner + 0x1_0001);
        (self.batch.first, self.batch.last) = (first.store(), last.store());

        let blocks = (((last | 0x3_0003) - first) >> 2 & 0xff_00ff) + 0x1_0001;
        let has_few_blocks = !blocks.pair_dot(blocks >> 16).gt(SMALL_BLOCKS);
        let small = ((right - left).max(bottom - top).lt(SMALL_SIDE) & has_few_blocks).bits();
        (live & small, live & !small)
    }

    #[inline(always)]
    fn set_up_planes<L: Lanes>(&mut self, [x, y, nearness]: [[Floats<L>; 3]; 3], area: Floats<L>) {
        let lanes = area.lanes;
        let rotation = Rotation::to_farthest(nearness);
        let [q0, q1, q2] = rotation.apply(nearness);
        let basis = Basis::new(&self.screen, rotation.apply(x), rotation.apply(y), area);
        self.batch.origin = [basis.origin[0].store(), basis.origin[1].store()];
        self.batch.nearness = basis.slope(q0, [q1 - q0, q2 - q0]);
        self.batch.nearest = q1.max(q2).store();

        for plane in self.planes.smooth() {
            let values = rotation.apply(three!(corner => lanes.load(&self.paint[plane][corner])));
            let mut rise = [values[1] - values[0], values[2] - values[0]];
            if self.screen.is_perspective() {
                rise = [rise[0] * q1, rise[1] * q2];
            }
            let [least, most] = range(values);
            let slope = basis.slope(values[0], rise);
            self.batch.smooth[plane] = Gradient { slope, least: least.store(), most: most.store() };
        }
    }
}

/// Brings each triangle's farthest corner to the front. From there, depth is as exact in `f32` as
/// in `f64`.
#[derive(Clone, Copy)]
struct Rotation<L: Lanes> {
    /// Unless `twice` is also set.
    once: Mask<L>,
    twice: Mask<L>,
}

impl<L: Lanes> Rotation<L> {
    #[inline(always)]
    fn to_farthest([q0, q1, q2]: [Floats<L>; 3]) -> Self {
        Self { once: q1.lt(q0), twice: q2.lt(q0.min(q1)) }
    }

    #[inline(always)]
    fn apply(self, values: [Floats<L>; 3]) -> [Floats<L>; 3] {
        three!(k => values[(k + 2) % 3].when(self.twice, values[(k + 1) % 3].when(self.once, values[k])))
    }
}

/// What all planes across a triangle have in common.
struct Basis<L: Lanes> {
    origin: [Floats<L>; 2],
    /// The x and the y of the two edges from the origin.
    x: [Floats<L>; 2],
    y: [Floats<L>; 2],
    per_area: Floats<L>,
}

impl<L: Lanes> Basis<L> {
    #[inline(always)]
    fn new(
        screen: &Screen,
        mut x: [Floats<L>; 3],
        mut y: [Floats<L>; 3],
        snapped_area: Floats<L>,
    ) -> Self {
        const STEP: f32 = 1.0 / SUBPIXELS as f32;
        let snapped_area = snapped_area * (STEP * STEP);
        let mut area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        let is_sliver =
            (area - snapped_area).abs().gt(snapped_area.abs() * screen.sliver_tolerance);
        if is_sliver.any() {
            [x, y] = each!(axis in [x, y] => three!(corner => {
                (snap(axis[corner]).to_floats() * STEP).when(is_sliver, axis[corner])
            }));
            area = snapped_area.when(is_sliver, area);
        }
        Self {
            origin: [x[0], y[0]],
            x: [x[1] - x[0], x[2] - x[0]],
            y: [y[1] - y[0], y[2] - y[0]],
            per_area: area.lanes.splat(1.0) / area,
        }
    }

    /// The planes that are higher by `rise` at the other two corners than at the origin.
    #[inline(always)]
    fn slope(&self, base: Floats<L>, rise: [Floats<L>; 2]) -> Slope {
        let across = (rise[0] * self.y[1] - rise[1] * self.y[0]) * self.per_area;
        let down = (rise[1] * self.x[0] - rise[0] * self.x[1]) * self.per_area;
        let is_sound = (across.abs() + down.abs()).lt(MAX_SLOPE);
        let [across, down] = each!(slope in [across, down] => slope.when(is_sound, 0.0).store());
        Slope { base: base.store(), across, down }
    }
}

impl Batch {
    /// Screen positions, measured from the origin of one triangle.
    #[inline(always)]
    fn offset<L: Lanes>(&self, lane: usize, axis: usize, at: Floats<L>) -> Floats<L> {
        at - self.origin[axis].float(lane)
    }

    /// One triangle's nearness at offsets from its origin.
    #[inline(always)]
    fn nearness<L: Lanes>(&self, lane: usize, [x, y]: [Floats<L>; 2]) -> Floats<L> {
        let Slope { base, across, down } = &self.nearness;
        let plane = (y * down.float(lane) + base.float(lane)) + x * across.float(lane);
        plane.max(base.float(lane)).min(self.nearest.float(lane))
    }
}
