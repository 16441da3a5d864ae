//! Sorts a mesh's triangles into compact sets, by size and then by cutting space in halves.
//!
//! How well this goes decides how much is culled, but never what is drawn.

use std::cmp::Ordering;

use glam::Vec3A;

use super::clusters::{CLUSTER_TRIANGLES, Extent};

/// A set is a group once it is this small. It leaves room for some clusters to be split again.
const GROUP_TRIANGLES: usize = 14 * CLUSTER_TRIANGLES;

/// How many triangles are looked at to learn the size or shape of a set.
const SAMPLES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    center: [f32; 3],
    pub triangle: u32,
}

/// Calls `visit` with each set of triangles that should make a group of clusters.
pub(super) fn for_each_group(
    positions: &[[f32; 3]],
    triangles: &[[u32; 3]],
    visit: &mut impl FnMut(&mut [Entry]),
) {
    let extent = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|vertex| Vec3A::from(positions[vertex as usize]));
        Extent { min: a, max: a }.with(b).with(c)
    };
    let size = |Extent { min, max }: Extent| (max - min).max_element();
    let mut sizes: Vec<f32> = sample(triangles, 8 * SAMPLES).map(extent).map(size).collect();
    sizes.sort_by(f32::total_cmp);
    let Some(&typical) = sizes.get(sizes.len() / 2) else { return };

    // One large triangle among small ones would blow up the box of them all.
    let thresholds = [4.0, 16.0, 64.0].map(|times| times * typical);
    let is_worth_sorting = triangles.len() > CLUSTER_TRIANGLES;
    let mut classes = [Vec::with_capacity(triangles.len()), Vec::new(), Vec::new(), Vec::new()];
    for (triangle, extent) in (0..).zip(triangles.iter().map(extent)) {
        let class = thresholds.iter().filter(|&&least| is_worth_sorting && size(extent) > least);
        let center = extent.min + extent.max;
        let center = if center.is_finite() { center } else { Vec3A::ZERO }.to_array();
        classes[class.count()].push(Entry { center, triangle });
    }
    for class in classes.iter_mut().filter(|class| !class.is_empty()) {
        split(class, visit);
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

fn sample<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    // An odd step is less likely to keep time with a grid.
    items.iter().step_by((items.len() / count) | 1)
}
