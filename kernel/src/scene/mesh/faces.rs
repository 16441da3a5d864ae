//! Finds the polygons that a mesh's triangles were cut from.

use glam::Vec3;

use super::Mesh;

/// A triangle stands for its face only if it has this share of the largest one's area. Corners
/// that are in line, or nearly, say nothing of the face's plane.
const LEAST_SHARE: f64 = 0.125;

/// For each triangle: the corners of its face's first triangle that is not a sliver, and a fourth
/// from the last one that has another. A face that is a triangle repeats its first corner.
pub(super) fn quads(mesh: &Mesh) -> Vec<[u32; 4]> {
    let triangles = mesh.triangles();
    let Some(faces) = mesh.faces() else {
        return triangles.iter().map(|&[a, b, c]| [a, b, c, a]).collect();
    };
    let area = |triangle: usize| {
        let [a, b, c] = mesh.corners(triangle).map(|corner| Vec3::from(corner).as_dvec3());
        (b - a).cross(c - a).length()
    };
    let mut quads = Vec::with_capacity(triangles.len());
    for run in faces.chunk_by(|a, b| a == b) {
        let face = quads.len()..quads.len() + run.len();
        let least = LEAST_SHARE * face.clone().map(area).fold(0.0, f64::max);
        let [a, b, c] = triangles[face.clone().find(|&at| area(at) >= least).unwrap_or(face.start)];
        let mut others = triangles[face.clone()].iter().rev().flatten();
        let fourth = others.find(|vertex| ![a, b, c].contains(vertex));
        quads.resize(face.end, [a, b, c, fourth.copied().unwrap_or(a)]);
    }
    quads
}
