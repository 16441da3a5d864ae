//! Reads a mesh's own arrays into lanes.

use super::MeshData;
use crate::lanes::{Floats, LANES, Vector, gather_points, prefetch, three};

/// The three corners of each lane's triangle of a mesh.
#[inline(always)]
pub(crate) fn gather_corners<L: Vector>(
    lanes: L,
    mesh: &MeshData,
    triangles: &[u32],
) -> [[Floats<L>; 3]; 3] {
    let mut vertices = [&[0; 3]; LANES];
    for (vertices, &triangle) in vertices.iter_mut().zip(&triangles[..L::WIDTH]) {
        *vertices = &mesh.triangles[triangle as usize];
    }
    three!(corner => gather_points(lanes, &mesh.positions, |lane| vertices[lane][corner] as usize))
}

/// Starts to bring some `vertices` into the cache, if their mesh is too large to be there.
#[inline(always)]
pub(super) fn prefetch_vertices(positions: &[[f32; 3]], vertices: &[u32]) {
    /// It gained nothing with 180,000 vertices, and gained with 800,000.
    const LEAST_VERTICES: usize = 1 << 18;
    if positions.len() >= LEAST_VERTICES {
        for &vertex in vertices {
            prefetch::<1, _>(positions.as_flattened(), 3 * vertex as usize + 1);
        }
    }
}
