//! Copies a mesh's positions into its clusters, and fits their boxes.

use glam::Vec3A;

use super::clusters::{Boxes, Group};
use super::extent::Extent;
use super::gather::prefetch_vertices;
use crate::lanes::{LANES, Lanes, Simd, Vector, each, gather_points, three, with_lanes};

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
            let mut first = 0;
            for (index, group) in self.groups.iter_mut().enumerate() {
                let mut group_box = Extent::EMPTY;
                for (lane, cluster) in group.clusters[..group.len].iter().enumerate() {
                    let count = usize::from(cluster.vertices);
                    let later = &self.vertices[first + count..];
                    prefetch_vertices(positions, &later[..count.min(later.len())]);
                    let columns = &mut self.columns[3 * first..];
                    let own = gather(lanes, positions, &self.vertices[first..], count, columns);
                    group.boxes.set(lane, own);
                    (first, group_box) = (first + count, group_box.union(own));
                }
                self.boxes.set(index, group_box);
            }
        });
    }
}

/// Starts `columns` with the x, the y and the z of the first `count` of `vertices`, and returns their
/// box. It may spoil the rest.
#[inline(always)]
fn gather<L: Vector>(
    lanes: L,
    positions: &[[f32; 3]],
    vertices: &[u32],
    count: usize,
    columns: &mut [f32],
) -> Extent {
    let mut ends = each!(far in [f32::INFINITY, f32::NEG_INFINITY] => [lanes.splat(far); 3]);
    // It stays zero only if every vertex is finite.
    let mut zero = lanes.splat(0.0);
    // Spare lanes repeat the first vertex, which changes no box. They spill into the next column, so
    // the last vector comes first.
    let mut padded = [vertices[0]; LANES];
    let rest = count - (count - 1) / L::WIDTH * L::WIDTH;
    padded[..rest].copy_from_slice(&vertices[count - rest..count]);
    let (mut first, mut batch) = (count - rest, &padded[..]);
    loop {
        let indices = &batch[..L::WIDTH];
        let points = gather_points(lanes, positions, |lane| indices[lane] as usize);
        three!(axis => points[axis].store_into(&mut columns[axis * count + first..]));
        ends = [
            three!(axis => points[axis].min(ends[0][axis])),
            three!(axis => points[axis].max(ends[1][axis])),
        ];
        zero = zero + ((points[0] * 0.0 + points[1] * 0.0) + points[2] * 0.0);
        let Some(next) = first.checked_sub(L::WIDTH) else { break };
        (first, batch) = (next, &vertices[next..]);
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
