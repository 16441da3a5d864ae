//! Sorts a mesh's triangles by size, and then along a coarse Z-order curve.
//!
//! Each run of that order is compact and fits the cache, so `partition` can take the runs one by one,
//! on any thread. How well this goes decides how much is culled, but never what is drawn.

use glam::Vec3A;

use super::MeshData;
use super::extent::Extent;
use super::gather::gather_corners;
use super::partition::{CLUSTER_TRIANGLES, GROUP_TRIANGLES, sample};
use crate::lanes::{Floats, LANES, Lanes, Simd, Vector, each, three, with_lanes};
use crate::pool::Pool;
use crate::sort::counting_sort;

/// Triangles that are so many times the typical size are kept apart. One of them among small ones
/// would blow up the box of them all.
const SIZE_CLASSES: [f32; 3] = [4.0, 16.0, 64.0];

/// The most bits of the curve. With the size class they fill a `u16`.
const CURVE_BITS: u32 = 14;

/// The cells of the finest curve along each axis.
const CELLS: f32 = 32.0;

/// How many triangles are looked at to learn the size of the mesh, and the typical one's.
const SAMPLES: usize = 256;

const KEYS_PER_JOB: usize = 1 << 14;

/// What takes a triangle to its key: its size class, above so many `bits` of its place on the curve.
struct Curve {
    bits: u32,
    least_sizes: [f32; SIZE_CLASSES.len()],
    origin: [f32; 3],
    cells_per_unit: f32,
}

/// Returns the indices of all triangles in order, and the length of each run of those.
pub(super) fn sort(simd: Simd, pool: &mut Pool, mesh: &MeshData) -> (Vec<u32>, Vec<usize>) {
    let count = mesh.triangles.len();
    // Clusters will pad it with a vector.
    let mut order = vec![0; count + LANES];
    order.truncate(count);
    if count <= CLUSTER_TRIANGLES {
        order.iter_mut().zip(0..).for_each(|(slot, triangle)| *slot = triangle);
        return (order, Vec::from_iter((count > 0).then_some(count)));
    }
    let (curve, mut keys) = (Curve::new(mesh), vec![0; count]);
    pool.for_each(keys.chunks_mut(KEYS_PER_JOB).enumerate(), |(job, keys)| {
        with_lanes!(simd, lanes => FindKeys: curve.find_keys(lanes.native(), mesh, job * KEYS_PER_JOB, keys));
    });
    let mut starts = vec![0; ((SIZE_CLASSES.len() + 1) << curve.bits) + 1];
    let entries = keys.iter().enumerate().map(|(triangle, &key)| (key.into(), triangle as u32));
    counting_sort(entries, &mut starts, &mut order);

    let mut runs = Vec::new();
    for class in 0..=SIZE_CLASSES.len() {
        find_runs(&starts[class << curve.bits..=(class + 1) << curve.bits], &mut runs);
    }
    (order, runs)
}

/// Halves a stretch of the curve, given where each of its cells starts, until its run of triangles
/// is short or it is one cell.
fn find_runs(starts: &[u32], runs: &mut Vec<usize>) {
    let len = (starts[starts.len() - 1] - starts[0]) as usize;
    if len > GROUP_TRIANGLES && starts.len() > 2 {
        find_runs(&starts[..=starts.len() / 2], runs);
        find_runs(&starts[starts.len() / 2..], runs);
    } else if len > 0 {
        runs.push(len);
    }
}

impl Curve {
    fn new(mesh: &MeshData) -> Self {
        let extents = sample(&mesh.triangles, SAMPLES).map(|corners| {
            let corners = corners.iter().map(|&at| Vec3A::from(mesh.positions[at as usize]));
            corners.fold(Extent::EMPTY, Extent::with)
        });
        let mut sizes = Vec::from_iter(extents.clone().map(Extent::size));
        let middle = sizes.len() / 2;
        let typical = *sizes.select_nth_unstable_by(middle, f32::total_cmp).1;
        let space = extents.map(Extent::center).fold(Extent::EMPTY, Extent::with);
        Self {
            bits: (mesh.triangles.len() / CLUSTER_TRIANGLES).ilog2().min(CURVE_BITS),
            least_sizes: SIZE_CLASSES.map(|times| times * typical),
            origin: space.min.into(),
            cells_per_unit: CELLS / space.size(),
        }
    }

    /// Finds the keys of the triangles from the `first` on.
    #[inline(always)]
    fn find_keys<L: Vector>(&self, lanes: L, mesh: &MeshData, first: usize, keys: &mut [u16]) {
        for (batch, keys) in keys.chunks_mut(L::WIDTH).enumerate() {
            let mut words = [0_u32; LANES];
            let triangles = lanes.indices().when(lanes.first(keys.len()), 0)
                + (first + batch * L::WIDTH) as i32;
            triangles.as_floats().store_first(&mut words);
            let (center, size) = measure(lanes, mesh, &words);

            let [x, y, z] = three!(axis => {
                let cell = (center[axis] - self.origin[axis]) * self.cells_per_unit;
                // Each step moves the upper bits of each field up, until two zeros lie between any two.
                let mut bits = cell.max(0.0).min(CELLS - 1.0).truncate();
                each!(step in [(8, 0x100f), (4, 0x10c3), (2, 0x1249)] => bits = (bits | (bits << step.0)) & step.1);
                bits
            });
            let mut key = ((x << 2) | (y << 1) | z) >> (15 - self.bits as i32);
            for least in self.least_sizes {
                key = key + (size.gt(least).to_ints() & (1 << self.bits));
            }
            key.as_floats().store_first(&mut words);
            keys.iter_mut().zip(words).for_each(|(key, word)| *key = word as u16);
        }
    }
}

/// The middle of the box of each lane's triangle, or 0 where that is not finite, and its longest side.
#[inline(always)]
pub(super) fn measure<L: Vector>(
    lanes: L,
    mesh: &MeshData,
    triangles: &[u32],
) -> ([Floats<L>; 3], Floats<L>) {
    let [a, b, c] = gather_corners(lanes, mesh, triangles);
    let least = three!(axis => a[axis].min(b[axis]).min(c[axis]));
    let [x, y, z] = three!(axis => a[axis].max(b[axis]).max(c[axis]) - least[axis]);
    let center = three!(axis => {
        let center = least[axis] + [x, y, z][axis] * 0.5;
        center.when(center.abs().le(f32::MAX), 0.0)
    });
    (center, x.max(y).max(z))
}
