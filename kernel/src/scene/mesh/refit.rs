//! Copies a mesh's positions into its clusters, and fits their boxes.

use std::hint::black_box;

use glam::Vec3A;

use super::clusters::{Boxes, Group};
use super::extent::Extent;
use crate::lanes::{LANES, Lanes, Simd, Table, Vector, each, gather_points, three, with_lanes};

/// The groups whose boxes are one vector, with their own vertices and positions.
pub(super) struct Stretch<'a> {
    pub groups: &'a mut [Group],
    pub boxes: &'a mut Boxes,
    pub vertices: &'a [u32],
    pub columns: &'a mut [f32],
}

impl Stretch<'_> {
    pub(super) fn refit(self, simd: Simd, positions: &[[f32; 3]]) {
        with_lanes!(simd, lanes => Refit: {
            let lanes = lanes.native();
            let (mut first, mut copies) = (0, [[0.0; Table::VERTICES]; 3]);
            for (index, group) in self.groups.iter_mut().enumerate() {
                let mut group_box = Extent::EMPTY;
                for (lane, cluster) in group.clusters[..group.len].iter().enumerate() {
                    let count = usize::from(cluster.vertices);
                    let own = gather(lanes, positions, &self.vertices[first..], count, &mut copies);
                    three!(axis => {
                        self.columns[3 * first + axis * count..][..count].copy_from_slice(&copies[axis][..count]);
                    });
                    group.boxes.set(lane, own);
                    (first, group_box) = (first + count, group_box.union(own));
                }
                self.boxes.set(index, group_box);
            }
        });
    }
}

/// Fills `columns` with the x, y and z of the first `count` of `vertices`, and returns their box.
#[inline(always)]
fn gather<L: Vector>(
    lanes: L,
    positions: &[[f32; 3]],
    vertices: &[u32],
    count: usize,
    columns: &mut [[f32; Table::VERTICES]; 3],
) -> Extent {
    let mut ends = each!(far in [f32::INFINITY, f32::NEG_INFINITY] => [lanes.splat(far); 3]);
    // It stays zero only if every vertex is finite.
    let mut zero = lanes.splat(0.0);
    let mut padded = [0; LANES];
    for first in (0..count).step_by(L::WIDTH) {
        let mut batch = &vertices[first..];
        if batch.len() < L::WIDTH {
            padded[..batch.len()].copy_from_slice(batch);
            batch = &padded;
        }
        // Spare lanes repeat the first vertex, which changes no box.
        let indices =
            lanes.load_first(batch).bits().when(lanes.first(count - first), batch[0] as i32);
        let mut words = [0_u32; LANES];
        indices.as_floats().store_first(&mut words);
        // The compiler would pick each index out of its vector, which is slower than to load it again.
        let words = black_box(&words);
        let points = gather_points(lanes, positions, |lane| words[lane] as usize);
        three!(axis => points[axis].store_first(&mut columns[axis][first..]));
        ends = [
            three!(axis => points[axis].min(ends[0][axis])),
            three!(axis => points[axis].max(ends[1][axis])),
        ];
        zero = zero + ((points[0] * 0.0 + points[1] * 0.0) + points[2] * 0.0);
    }
    if (!zero.is_number()).any() {
        return Extent::INFINITE;
    }
    let mut extent = Extent::EMPTY;
    let row = |row: [i32; 4]| Vec3A::from_vec4(bytemuck::cast::<_, [f32; 4]>(row).into());
    let [[a, b, c], [d, e, f]] = ends;
    lanes.columns_to_rows(
        [a, b, c, c],
        #[inline(always)]
        |_, least| extent.min = extent.min.min(row(least)),
    );
    lanes.columns_to_rows(
        [d, e, f, f],
        #[inline(always)]
        |_, most| extent.max = extent.max.max(row(most)),
    );
    extent
}
