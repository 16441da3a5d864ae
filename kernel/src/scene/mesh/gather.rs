//! Reads a mesh's own arrays into lanes.

use super::MeshData;
use crate::lanes::{Floats, LANES, Vector, gather_points, three};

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
