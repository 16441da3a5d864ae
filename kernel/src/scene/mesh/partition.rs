//! Sorts a mesh's triangles into compact sets.
//!
//! One pass over the whole mesh sorts them by size and along a coarse Z-order curve. Each run of
//! that order then fits the cache, and is cut in halves until it is small enough.
//!
//! How well this goes decides how much is culled, but never what is drawn.

use std::cmp::Ordering;
use std::ops::Range;

use glam::Vec3A;

use super::extent::Extent;
use crate::lanes::LANES;
use crate::sort::counting_sort;

/// Five vectors: as many triangles of a regular mesh as 64 vertices reliably span.
pub(crate) const CLUSTER_TRIANGLES: usize = 80;

/// A set is a group once it is this small. It leaves room for some clusters to be split again.
const GROUP_TRIANGLES: usize = 14 * CLUSTER_TRIANGLES;

/// How many triangles are looked at to learn the size or shape of a set.
const SAMPLES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    center: [f32; 3],
    pub triangle: u32,
}

/// Triangles that are so many times the typical size are kept apart. One of them among small ones
/// would blow up the box of them all.
const SIZE_CLASSES: [f32; 3] = [4.0, 16.0, 64.0];

/// The most bits of the curve. With the size class they fill a `u16`.
const CURVE_BITS: u32 = 14;

/// A mesh's vertices and triangles.
#[derive(Clone, Copy)]
pub(super) struct Triangles<'a> {
    pub positions: &'a [[f32; 3]],
    pub triangles: &'a [[u32; 3]],
}

impl Triangles<'_> {
    /// Calls `visit` with each set of triangles that should make a group of clusters, and returns
    /// all triangles in the order that it left them in.
    pub(super) fn partition(self, mut visit: impl FnMut(&mut [Entry])) -> Vec<u32> {
        let bits =
            (self.triangles.len() / CLUSTER_TRIANGLES).checked_ilog2().unwrap_or(0).min(CURVE_BITS);
        let mut starts = vec![0; ((SIZE_CLASSES.len() + 1) << bits) + 1];
        let mut order = Vec::with_capacity(self.triangles.len() + LANES);
        order.resize(self.triangles.len(), 0);
        let keys = self.keys(bits);
        counting_sort(
            keys.iter().enumerate().map(|(triangle, &key)| (key.into(), triangle as u32)),
            &mut starts,
            &mut order,
        );
        drop(keys);

        let mut entries = Vec::new();
        let mut visit_run = |run: Range<usize>| {
            entries.clear();
            entries.extend(order[run.clone()].iter().map(|&triangle| Entry {
                center: self.extent(&self.triangles[triangle as usize]).center().into(),
                triangle,
            }));
            split(&mut entries, &mut visit);
            order[run].iter_mut().zip(&entries).for_each(|(slot, entry)| *slot = entry.triangle);
        };
        for class in 0..=SIZE_CLASSES.len() {
            for_each_run(&starts[class << bits..=(class + 1) << bits], &mut visit_run);
        }
        order
    }

    /// Each triangle's size class, above `bits` of its place on the curve.
    fn keys(self, bits: u32) -> Vec<u16> {
        if self.triangles.len() <= CLUSTER_TRIANGLES {
            return vec![0; self.triangles.len()];
        }
        let extents = sample(self.triangles, 8 * SAMPLES).map(|corners| self.extent(corners));
        let mut sizes: Vec<f32> = extents.clone().map(Extent::size).collect();
        sizes.sort_by(f32::total_cmp);
        let thresholds = SIZE_CLASSES.map(|times| times * sizes[sizes.len() / 2]);
        let space = extents.map(Extent::center).fold(Extent::EMPTY, Extent::with);

        // Five bits of a coordinate, spread to every third place.
        let spread: [u16; 32] =
            std::array::from_fn(|at| (0..5).map(|bit| (at as u16 >> bit & 1) << (3 * bit)).sum());
        let per_unit = 32.0 / space.size();
        let key = |extent: Extent| {
            let cell = ((extent.center() - space.min) * per_unit).to_array();
            let [x, y, z] = cell.map(|at| spread[usize::from(at as u8).min(31)]);
            let class = thresholds.iter().filter(|&&least| extent.size() > least).count() as u16;
            class << bits | (x << 2 | y << 1 | z) >> (15 - bits)
        };
        self.triangles.iter().map(|corners| key(self.extent(corners))).collect()
    }

    #[inline]
    fn extent(self, corners: &[u32; 3]) -> Extent {
        let [a, b, c] = corners.map(|vertex| Vec3A::from(self.positions[vertex as usize]));
        Extent { min: a, max: a }.with(b).with(c)
    }
}

/// Halves a stretch of the curve, given where each of its cells starts, until its run of triangles
/// is short or it is one cell.
fn for_each_run(starts: &[u32], visit: &mut impl FnMut(Range<usize>)) {
    let run = starts[0] as usize..starts[starts.len() - 1] as usize;
    if run.len() > GROUP_TRIANGLES && starts.len() > 2 {
        for_each_run(&starts[..=starts.len() / 2], visit);
        for_each_run(&starts[starts.len() / 2..], visit);
    } else if !run.is_empty() {
        visit(run);
    }
}

fn split(entries: &mut [Entry], visit: &mut impl FnMut(&mut [Entry])) {
    if entries.len() <= GROUP_TRIANGLES {
        return visit(entries);
    }
    // A cut through the middle of the box takes one pass, and follows the gaps in a model.
    let (axis, middle) = longest_axis(entries);
    let mut lower = 0;
    for index in 0..entries.len() {
        let is_lower = entries[index].center[axis] < middle;
        entries.swap(lower, index);
        lower += usize::from(is_lower);
    }
    let is_balanced = lower.min(entries.len() - lower) > entries.len() / 16;
    let halves = if is_balanced { entries.split_at_mut(lower).into() } else { halve(entries, 1) };
    for half in halves {
        split(half, visit);
    }
}

/// Cuts more than `unit` entries across their longest axis, near the median. The first part gets
/// a multiple of `unit`.
pub(super) fn halve(entries: &mut [Entry], unit: usize) -> [&mut [Entry]; 2] {
    let (axis, _) = longest_axis(entries);
    let lower = entries.len().div_ceil(unit) / 2 * unit;
    entries.select_nth_unstable_by(lower, |a, b| {
        a.center[axis].partial_cmp(&b.center[axis]).unwrap_or(Ordering::Equal)
    });
    entries.split_at_mut(lower).into()
}

/// The axis along which the entries spread most, and the middle of that spread.
fn longest_axis(entries: &[Entry]) -> (usize, f32) {
    let centers = sample(entries, SAMPLES).map(|entry| Vec3A::from(entry.center));
    let Extent { min, max } = centers.fold(Extent::EMPTY, Extent::with);
    let axis = (max - min).max_position();
    (axis, 0.5 * min[axis] + 0.5 * max[axis])
}

fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> + Clone {
    // An odd step is less likely to keep time with a grid.
    items.iter().step_by((items.len() / count) | 1)
}
