//! The planes of nearness, and of smooth values, across each triangle.
//!
//! Nearness, 1 / z in perspective, is linear on the screen, and so is any value times it (Heckbert and
//! Moreton, 1991). Each is kept as its value at one corner and its slopes across and down. A pixel's
//! value is computed from those afresh, never by stepping from its neighbour's, so it does not depend
//! on the tile or block that the pixel is in. "Depth" in `docs/raster-rule.md` gives every operation.

use bytemuck::Zeroable;

use super::queue::{Column, Queue};
use crate::lanes::{Floats, Lanes, Mask, Vector, each, three};
use crate::pipeline::geometry::transform::range;
use crate::pipeline::shade::channels::{CHANNELS, Channels};
use crate::rule::{MAX_SLOPE, Rects, SNAP, Screen};

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Gradients {
    /// The farthest corner, from which the planes are measured.
    origin: [Column; 2],
    /// Its base is also its least.
    nearness: Gradient,
    smooth: [Gradient; CHANNELS],
    is_perspective: bool,
}

#[derive(Clone, Copy, Zeroable)]
struct Gradient {
    /// The value at the origin.
    base: Column,
    across: Column,
    down: Column,
    most: Column,
    least: Column,
}

impl Gradients {
    #[inline(always)]
    pub(super) fn set_up<L: Vector>(
        &mut self,
        lanes: L,
        screen: &Screen,
        channels: Channels,
        queue: &Queue,
    ) {
        self.is_perspective = screen.is_perspective();
        for batch in queue.batches(lanes) {
            let [x, y, nearness] = three!(axis => queue.corners(lanes, axis, batch));
            let rotation = Rotation::to_farthest(nearness);
            let [q0, q1, q2] = rotation.apply(nearness);
            let basis = Basis::new(
                screen,
                rotation.apply(x),
                rotation.apply(y),
                queue.area.load(lanes, batch),
            );
            each!(axis in [0, 1] => self.origin[axis].store(batch, basis.origin[axis]));
            self.nearness.set(batch, q0, basis.slopes([q1 - q0, q2 - q0]), q1.max(q2));

            for channel in channels.smooth() {
                let values = rotation
                    .apply(three!(corner => queue.attributes[channel][corner].load(lanes, batch)));
                let mut rise = [values[1] - values[0], values[2] - values[0]];
                if screen.is_perspective() {
                    rise = [rise[0] * q1, rise[1] * q2];
                }
                let [least, most] = range(values);
                self.smooth[channel].set(batch, values[0], basis.slopes(rise), most);
                self.smooth[channel].least.store(batch, least);
            }
        }
    }

    /// The nearness of one triangle, in every lane.
    #[inline(always)]
    pub(super) fn nearness<L: Vector>(&self, lanes: L, triangle: usize) -> Nearness<L> {
        let [x, y, least, across, down, most] =
            each!(k in [0, 1, 2, 3, 4, 5] => lanes.splat(self.columns()[k].float(triangle)));
        Nearness { origin: [x, y], slopes: [across, down], least, most }
    }

    /// The nearness of a batch of triangles, one in each lane.
    #[inline(always)]
    pub(super) fn batch<L: Vector>(&self, lanes: L, batch: usize) -> Nearness<L> {
        let [x, y, least, across, down, most] =
            each!(k in [0, 1, 2, 3, 4, 5] => self.columns()[k].load(lanes, batch));
        Nearness { origin: [x, y], slopes: [across, down], least, most }
    }

    #[inline(always)]
    fn columns(&self) -> [&Column; 6] {
        let Gradient { base, across, down, most, .. } = &self.nearness;
        [&self.origin[0], &self.origin[1], base, across, down, most]
    }

    /// A smooth value at offsets from its triangle's origin, where that has `nearness`. `read` takes
    /// each lane's own triangle from a column.
    #[inline(always)]
    pub(super) fn smooth<L: Vector>(
        &self,
        channel: usize,
        read: impl Fn(&Column) -> Floats<L>,
        [x, y]: [Floats<L>; 2],
        nearness: Floats<L>,
    ) -> Floats<L> {
        let Gradient { base, across, down, most, least } = &self.smooth[channel];
        let mut change = y * read(down) + x * read(across);
        if self.is_perspective {
            change = change / nearness;
        }
        // Adding zero turns -0 into 0.
        (change + read(base)).max(read(least)).min(read(most)) + 0.0
    }
}

/// Planes of nearness.
#[derive(Clone, Copy)]
pub(super) struct Nearness<L: Vector> {
    origin: [Floats<L>; 2],
    pub slopes: [Floats<L>; 2],
    least: Floats<L>,
    most: Floats<L>,
}

impl<L: Vector> Nearness<L> {
    /// Screen positions along one axis, measured from the origin.
    #[inline(always)]
    pub(super) fn offset(self, axis: usize, at: Floats<L>) -> Floats<L> {
        at - self.origin[axis]
    }

    /// The nearness at offsets from the origin.
    #[inline(always)]
    pub(super) fn at(self, [x, y]: [Floats<L>; 2]) -> Floats<L> {
        ((y * self.slopes[1] + self.least) + x * self.slopes[0]).max(self.least).min(self.most)
    }
}

impl<L: Lanes> Nearness<L> {
    /// The greatest nearness in each of 16 boxes. A plane is monotonic along each axis, rounding
    /// included, so that is at one of its corners.
    #[inline(always)]
    pub(super) fn greatest_in(self, boxes: &Rects) -> Floats<L> {
        let lanes = self.least.lanes;
        self.at(each!(axis in [0, 1] => {
            let [low, high] = each!(side in [axis, axis + 2] => lanes.load(&boxes.0[side]));
            self.offset(axis, high.when(self.slopes[axis].gt(0.0), low))
        }))
    }
}

impl Gradient {
    #[inline(always)]
    fn set<L: Vector>(
        &mut self,
        batch: usize,
        base: Floats<L>,
        [across, down]: [Floats<L>; 2],
        most: Floats<L>,
    ) {
        self.base.store(batch, base);
        self.across.store(batch, across);
        self.down.store(batch, down);
        self.most.store(batch, most);
    }
}

/// Brings each triangle's farthest corner to the front. From there, depth is as exact in `f32` as
/// in `f64`.
#[derive(Clone, Copy)]
struct Rotation<L: Vector> {
    /// Unless `twice` is also set.
    once: Mask<L>,
    twice: Mask<L>,
}

impl<L: Vector> Rotation<L> {
    #[inline(always)]
    fn to_farthest([q0, q1, q2]: [Floats<L>; 3]) -> Self {
        Self { once: q1.lt(q0), twice: q2.lt(q0.min(q1)) }
    }

    #[inline(always)]
    fn apply(self, values: [Floats<L>; 3]) -> [Floats<L>; 3] {
        three!(k => {
            values[(k + 2) % 3].when(self.twice, values[(k + 1) % 3].when(self.once, values[k]))
        })
    }
}

/// What all planes across a triangle have in common.
struct Basis<L: Vector> {
    origin: [Floats<L>; 2],
    /// The x and the y of the two edges from the origin.
    x: [Floats<L>; 2],
    y: [Floats<L>; 2],
    per_area: Floats<L>,
}

impl<L: Vector> Basis<L> {
    #[inline(always)]
    fn new(screen: &Screen, x: [Floats<L>; 3], y: [Floats<L>; 3], snapped_area: Floats<L>) -> Self {
        let area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        let is_sliver =
            (area - snapped_area).abs().gt(snapped_area.abs() * screen.sliver_tolerance);
        let (mut x, mut y, mut area) = (x, y, area);
        if is_sliver.any() {
            [x, y] = each!(axis in [x, y] => three!(corner => {
                ((axis[corner] + SNAP) - SNAP).when(is_sliver, axis[corner])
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

    /// The slopes of planes that are higher by `rise` at the other two corners than at the origin.
    #[inline(always)]
    fn slopes(&self, rise: [Floats<L>; 2]) -> [Floats<L>; 2] {
        let across = (rise[0] * self.y[1] - rise[1] * self.y[0]) * self.per_area;
        let down = (rise[1] * self.x[0] - rise[0] * self.x[1]) * self.per_area;
        let is_sound = (across.abs() + down.abs()).lt(MAX_SLOPE);
        each!(slope in [across, down] => slope.when(is_sound, 0.0))
    }
}
