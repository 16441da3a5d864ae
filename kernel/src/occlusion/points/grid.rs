//! Points sorted so that those under a small triangle are next to each other in memory.
//!
//! The plane is cut into bands that are a few triangles tall, and each band into narrow cells. The
//! points under a rectangle are then one run in each band that it touches.

use std::ops::Range;

use super::rule::Sample;
use crate::lanes::{Floats, Ints, LANES, Mask, Vector, each, round, three};
use crate::pipeline::geometry::transform::range;
use crate::sort::counting_sort;

/// A cell's width and height, in the mean distance between points. On a closed mesh's own vertices,
/// a triangle then meets fewer than two bands, and about eight points in each.
const CELL: [f32; 2] = [0.3, 2.2];

/// A grid is crowded if a point has this many others in its cell, on average.
const CROWD: u64 = 32;

/// So few points are not worth another pass over the scene, however crowded.
const FEW: usize = 1024;

/// Rounding, here or in the rule, moves a point across a strip by less than this share of the sizes
/// of the corners' coordinates.
const ROUNDING: f32 = 1.0 / (1 << 17) as f32;

#[derive(Default)]
pub(super) struct Grid {
    /// The least x and y of the points.
    pub low: [f32; 2],
    /// The greatest.
    pub high: [f32; 2],
    /// From distances to cells.
    scale: [f32; 2],
    /// The cells in a band.
    columns: u32,
    /// The cell of each sample.
    cells: Vec<u32>,
    starts: Vec<u32>,
    /// The sample that each sorted point is.
    order: Vec<u32>,
    /// The sorted points' x, y, nearness and limit. They end in a vector of hidden ones.
    points: [Vec<f32>; 4],
    /// How many of them are hidden.
    hidden: usize,
}

impl Grid {
    /// Sorts `samples`, of which there is at least one.
    pub(super) fn fill(&mut self, samples: &[Sample]) {
        [self.low, self.high] = extent(samples);
        let [width, height] = [0, 1].map(|axis| self.high[axis] - self.low[axis]);
        let count = samples.len() as f32;
        let spacing = (width * height / count).sqrt().max(width.max(height) / count);
        self.scale = CELL.map(|side| if spacing > 1e-30 { 1.0 / (side * spacing) } else { 0.0 });

        let (origin, scale) = (self.low, self.scale);
        let [columns, bands] = cell(origin, scale, self.high).map(|last| last + 1);
        (self.columns, self.hidden) = (columns, 0);
        self.cells.clear();
        self.cells.extend(samples.iter().map(|sample| {
            let [column, band] = cell(origin, scale, [sample.x, sample.y]);
            band * columns + column
        }));

        self.starts.clear();
        self.starts.resize((columns * bands + 1) as usize, 0);
        self.order.resize(samples.len(), 0);
        let entries = self.cells.iter().enumerate().map(|(at, &cell)| (cell as usize, at as u32));
        counting_sort(entries, &mut self.starts, &mut self.order);

        for column in &mut self.points {
            column.resize(samples.len() + LANES, 0.0);
            column[samples.len()..].fill(f32::INFINITY);
        }
        let [xs, ys, qs, limits] = &mut self.points;
        for ((((x, y), q), limit), &at) in
            xs.iter_mut().zip(ys).zip(qs).zip(limits).zip(&self.order)
        {
            let sample = &samples[at as usize];
            (*x, *y, *q, *limit) = (sample.x, sample.y, sample.nearness, sample.limit);
        }
    }

    /// Marks those of its `samples` that have been hidden.
    pub(super) fn report(&self, samples: &mut [Sample]) {
        for (&at, &nearness) in self.order.iter().zip(&self.points[2]) {
            samples[at as usize].nearness = nearness;
        }
    }

    /// Once most of the samples are hidden, sorts the others anew, and returns those. Indoors, the
    /// first few walls hide nearly everything.
    #[inline(always)]
    pub(super) fn drop_hidden<'a>(&mut self, samples: &'a mut [Sample]) -> &'a mut [Sample] {
        let left = samples.len() - self.hidden;
        if left == 0 || 4 * left > samples.len() {
            return samples;
        }
        self.report(samples);
        partition(samples, |sample| !sample.is_hidden());
        self.fill(&samples[..left]);
        &mut samples[..left]
    }

    /// Whether the points lie in clumps, so that each triangle would meet very many.
    #[inline(always)]
    pub(super) fn is_crowded(&self) -> bool {
        let counts = self.starts.iter().zip(&self.starts[1..]).map(|(a, b)| u64::from(b - a));
        let pairs: u64 = counts.map(|count| count * count).sum();
        self.order.len() > FEW && pairs > CROWD * self.order.len() as u64
    }

    /// The cells under triangles, given their x and y, and which of them touch the grid.
    #[inline(always)]
    pub(super) fn cover<L: Vector>(&self, corners: [[Floats<L>; 3]; 2]) -> (Cover<L>, Mask<L>) {
        let [x, y] = each!(axis in [0, 1] => three!(k => (corners[axis][k] - self.low[axis]) * self.scale[axis]));
        let [(columns, is_across), (bands, is_down)] = each!(axis in [0, 1] => {
            let ([low, high], [least, most]) = ([self.low[axis], self.high[axis]], range(corners[axis]));
            let ends = each!(at in [least, most] => (at.max(low).min(high) - low) * self.scale[axis]);
            (ends, most.ge(low) & least.le(high))
        });

        // Any slope gives a strip that holds the triangle, and that of its tallest edge a narrow one.
        let [mut dx, mut dy] = [x[1] - x[0], y[1] - y[0]];
        each!(k in [0, 1] => {
            let is_taller = (y[2] - y[k]).abs().gt(dy.abs());
            [dx, dy] = [(x[2] - x[k]).when(is_taller, dx), (y[2] - y[k]).when(is_taller, dy)];
        });
        let slope = dx / dy;
        let [least, most] = range(three!(k => x[k] - slope * y[k]));
        let [_, size] = range(three!(k => x[k].abs() + (slope * y[k]).abs()));
        let room = slope.abs() * (0.5 + ROUNDING) + size * ROUNDING;
        let cover = Cover {
            band: bands[0].round(),
            last_band: bands[1].round(),
            columns,
            slope,
            strip: [least - room, most + room],
            stride: self.columns as i32,
        };
        (cover, is_across & is_down)
    }

    /// Where each cell starts in the sorted points, and where the last ends.
    #[inline(always)]
    pub(super) fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The runs under one rectangle.
    #[inline(always)]
    pub(super) fn runs(&self, low: [f32; 2], high: [f32; 2]) -> impl Iterator<Item = Range<usize>> {
        let [[left, top], [right, bottom]] = each!(at in [low, high] => {
            let inside = each!(axis in [0, 1] => at[axis].max(self.low[axis]).min(self.high[axis]));
            cell(self.low, self.scale, inside)
        });
        let run = move |band| {
            let start = |column| self.starts[(band * self.columns + column) as usize] as usize;
            start(left)..start(right + 1)
        };
        (top..bottom + 1).map(run)
    }

    #[inline(always)]
    pub(super) fn points(&self) -> Points<'_> {
        let len = self.points[0].len();
        Points(each!(column in [0, 1, 2, 3] => &self.points[column][..len]))
    }

    /// The nearness of a vector of sorted points, from the `first`.
    #[inline(always)]
    pub(super) fn nearness<L: Vector>(&self, lanes: L, first: usize) -> Floats<L> {
        lanes.load_first(&self.points[2][first..])
    }

    /// The x and y of a sorted point.
    pub(super) fn position(&self, point: usize) -> [f32; 2] {
        [self.points[0][point], self.points[1][point]]
    }

    /// Hides some of a vector of sorted points from the `first`, which have that `nearness`.
    #[inline(always)]
    pub(super) fn hide<L: Vector>(&mut self, first: usize, nearness: Floats<L>, which: Mask<L>) {
        let hidden = nearness.lanes.splat(f32::INFINITY);
        hidden.when(which, nearness).store_first(&mut self.points[2][first..]);
        self.hidden += which.bits().count_ones() as usize;
    }
}

/// The sorted points, in slices that the compiler knows to be of one length.
#[derive(Clone, Copy)]
pub(super) struct Points<'a>([&'a [f32]; 4]);

impl Points<'_> {
    /// The x, y, nearness and limit of a vector of them, from the `first`.
    #[inline(always)]
    pub(super) fn load<L: Vector>(self, lanes: L, first: usize) -> [Floats<L>; 4] {
        each!(column in [0, 1, 2, 3] => lanes.load_first(&self.0[column][first..first + L::WIDTH]))
    }
}

/// The column and the band of a place in a grid.
#[inline(always)]
fn cell(origin: [f32; 2], scale: [f32; 2], at: [f32; 2]) -> [u32; 2] {
    each!(axis in [0, 1] => round((at[axis] - origin[axis]) * scale[axis]) as u32)
}

/// The cells under a vector of triangles, band by band. In each they are those that are both in a
/// triangle's box and in a slanted strip around it. Places are measured in cells.
pub(super) struct Cover<L: Vector> {
    band: Ints<L>,
    last_band: Ints<L>,
    /// The left and the right of the box.
    columns: [Floats<L>; 2],
    /// How far the strip moves from one band to the next, and its left and right in band 0.
    slope: Floats<L>,
    strip: [Floats<L>; 2],
    stride: i32,
}

impl<L: Vector> Cover<L> {
    /// The first cell of the next run and the one after its last, and the triangles that have
    /// another run after it.
    #[inline(always)]
    pub(super) fn next_run(&mut self) -> ([Ints<L>; 2], Mask<L>) {
        let (band, [first, last]) = (self.band, self.columns);
        let shift = band.to_floats() * self.slope;
        // A strip that is NaN leaves the whole box.
        let left = (self.strip[0] + shift).max(first).min(last);
        let right = (self.strip[1] + shift).min(last).max(left);
        self.band = band + 1;
        let start = band * self.stride;
        ([start + left.round(), start + right.round() + 1], self.last_band.gt(band))
    }
}

/// Moves the samples on one side of the middle of their longer axis to the front, and counts them.
/// Neither side is empty. Samples that are all at one place cannot be halved.
pub(super) fn halve(samples: &mut [Sample]) -> Option<usize> {
    let [low, high] = extent(samples);
    let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
    let middle = low[axis].midpoint(high[axis]).min(high[axis].next_down());
    (low != high).then(|| partition(samples, |sample| [sample.x, sample.y][axis] <= middle))
}

/// Moves the samples that are `first` to the front, without a branch, and counts them.
fn partition(samples: &mut [Sample], first: impl Fn(&Sample) -> bool) -> usize {
    let mut front = 0;
    for next in 0..samples.len() {
        let is_first = first(&samples[next]);
        samples.swap(front, next);
        front += usize::from(is_first);
    }
    front
}

/// The least x and y, and the greatest.
#[inline(always)]
fn extent(samples: &[Sample]) -> [[f32; 2]; 2] {
    let both = |sample: &Sample| glam::Vec4::new(sample.x, sample.y, -sample.x, -sample.y);
    let least = samples.iter().map(both).fold(glam::Vec4::INFINITY, glam::Vec4::min);
    [[least.x, least.y], [-least.z, -least.w]]
}
