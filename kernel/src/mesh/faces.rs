//! Finds the polygons that a mesh's triangles were cut from.

use super::Mesh;

/// For each triangle: the corners of its face's first triangle, and a fourth from the last one.
/// A face that is a triangle repeats its first corner.
pub(super) fn quads(mesh: &Mesh) -> Vec<[u32; 4]> {
    let triangles = mesh.triangles();
    let Some(faces) = mesh.faces() else {
        return triangles.iter().map(|&[a, b, c]| [a, b, c, a]).collect();
    };
    let mut quads = Vec::with_capacity(triangles.len());
    for run in faces.chunk_by(|a, b| a == b) {
        let (start, end) = (quads.len(), quads.len() + run.len());
        let [a, b, c] = triangles[start];
        let fourth = triangles[end - 1].into_iter().find(|vertex| ![a, b, c].contains(vertex));
        quads.resize(end, [a, b, c, fourth.unwrap_or(a)]);
    }
    quads
}
