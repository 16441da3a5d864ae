//! Finds the vertices that share a position. Files often split a vertex along a texture's seam,
//! where the surface is still smooth.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::lanes::three;
use crate::sort::counting_sort;

/// Few enough that their table stays in a core's own cache.
const VERTICES_PER_BUCKET: usize = 4096;

/// For each vertex, the first one that is at its position.
///
/// One table of a large mesh would wait for memory at every vertex. So the vertices are first
/// sorted into buckets by a hash, which keeps equal positions together and in their order, and one
/// small table serves each bucket in turn.
pub(super) fn first_vertices(positions: &[[f32; 3]]) -> Vec<u32> {
    let buckets = positions.len().div_ceil(VERTICES_PER_BUCKET).next_power_of_two();
    let hasher = RandomState::default();
    let entries = positions.iter().enumerate().map(|(vertex, position)| {
        // The sum makes both zeros one.
        let bits = three!(axis => (position[axis] + 0.0).to_bits());
        (hasher.hash_one(bits) as usize & (buckets - 1), (bits, vertex as u32))
    });
    let (mut starts, mut sorted) = (vec![0; buckets + 1], vec![([0; 3], 0); positions.len()]);
    counting_sort(entries, &mut starts, &mut sorted);

    let mut firsts = Vec::from_iter(0..positions.len() as u32);
    let capacity = positions.len().min(2 * VERTICES_PER_BUCKET);
    let mut seen = HashMap::with_capacity_and_hasher(capacity, RandomState::default());
    for ends in starts.windows(2) {
        seen.clear();
        for &(bits, vertex) in &sorted[ends[0] as usize..ends[1] as usize] {
            let first = *seen.entry(bits).or_insert(vertex);
            if first != vertex {
                firsts[vertex as usize] = first;
            }
        }
    }
    firsts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vertex_finds_the_first_at_its_position() {
        for (count, distinct) in [(0, 1), (7, 3), (5 * VERTICES_PER_BUCKET, 6001), (9000, 1)] {
            let position = |vertex: usize| {
                let zero = if vertex.is_multiple_of(2) { 0.0 } else { -0.0 };
                [1.0, (vertex % distinct) as f32, zero]
            };
            let firsts = first_vertices(&Vec::from_iter((0..count).map(position)));
            assert_eq!(firsts, Vec::from_iter((0..count).map(|it| (it % distinct) as u32)));
        }
    }
}
