//! The normals of smooth shading, which are made when a frame first needs them.

use glam::DVec3;

use super::Mesh;
use super::winding::Winding;
use crate::Result;
use crate::error::{require, require_length};
use crate::sort::counting_sort;

/// At a vertex of more faces than this, an even sample of them is averaged, so that the work
/// does not grow with the square of their number.
const MAX_NEIGHBOURS: usize = 128;

/// Where a mesh's smooth normals come from.
///
/// Given normals need not be of unit length. One that points behind its triangle is turned round,
/// and one that is zero or not finite is replaced by the triangle's own.
#[derive(Clone, Debug, PartialEq)]
pub enum Normals {
    /// Averaged over the faces that meet at a position, each weighted by its angle there. They
    /// need not be wound alike.
    Computed {
        /// Faces that meet at more than this angle, in radians, keep a sharp edge. The default is
        /// 50 degrees.
        crease_angle: f64,
    },
    /// One for each vertex.
    PerVertex(Vec<[f32; 3]>),
    /// Three for each triangle.
    PerCorner(Vec<[[f32; 3]; 3]>),
}

impl Default for Normals {
    fn default() -> Self {
        Self::Computed { crease_angle: const { 50_f64.to_radians() } }
    }
}

impl Normals {
    pub(super) fn check(&self, vertices: usize, triangles: usize) -> Result<()> {
        match self {
            Self::Computed { crease_angle } => {
                let is_angle = (0.0..=std::f64::consts::PI).contains(crease_angle);
                require(is_angle, "the crease angle", "from 0 to 180 degrees")
            }
            Self::PerVertex(normals) => require_length(normals.len(), vertices, "normals"),
            Self::PerCorner(normals) => require_length(normals.len(), triangles, "normal triples"),
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        match self {
            Self::Computed { .. } => 0,
            Self::PerVertex(normals) => size_of_val(&normals[..]),
            Self::PerCorner(normals) => size_of_val(&normals[..]),
        }
    }
}

pub(super) fn by_corner(mesh: &Mesh) -> Vec<[[f32; 3]; 3]> {
    let flat = |triangle: usize| {
        let [a, b, c] = mesh.corners(triangle).map(widen);
        (b - a).cross(c - a).normalize_or_zero()
    };
    let flat: Vec<DVec3> = (0..mesh.triangles().len()).map(flat).collect();
    let mut normals = match &mesh.data.normals {
        Normals::Computed { crease_angle } => average(mesh, &flat, libm::cos(*crease_angle)),
        Normals::PerVertex(given) => {
            mesh.triangles().iter().map(|corners| corners.map(|at| given[at as usize])).collect()
        }
        Normals::PerCorner(given) => given.clone(),
    };
    for (corners, &flat) in normals.iter_mut().zip(&flat) {
        for normal in corners {
            let unit = widen(*normal).normalize_or(flat);
            *normal = if unit.dot(flat) < 0.0 { -unit } else { unit }.as_vec3().to_array();
        }
    }
    normals
}

fn average(mesh: &Mesh, flat: &[DVec3], least_cosine: f64) -> Vec<[[f32; 3]; 3]> {
    let points = points_of_corners(mesh);
    let (mut starts, mut sorted) = (vec![0; mesh.positions().len()], vec![0; points.len()]);
    let entries = points.iter().enumerate().map(|(corner, &at)| (at as usize, corner as u32));
    counting_sort(entries, &mut starts, &mut sorted);

    let mut normals = vec![[[0.0; 3]; 3]; flat.len()];
    let (mut winding, mut neighbours) = (Winding::default(), Vec::new());
    for fan in sorted.chunk_by(|&a, &b| points[a as usize] == points[b as usize]) {
        let signs = winding.signs(fan, &points);
        let corners = fan.iter().zip(signs).map(|(&corner, &sign)| (corner as usize, sign));
        let sample = corners.clone().step_by(fan.len().div_ceil(MAX_NEIGHBOURS));
        neighbours.clear();
        neighbours.extend(sample.map(|(at, sign)| (flat[at / 3] * sign, angle(mesh, at))));

        for (corner, sign) in corners {
            let own = flat[corner / 3] * sign;
            let smooth = neighbours.iter().filter(|(normal, _)| normal.dot(own) >= least_cosine);
            let sum: DVec3 = smooth.map(|&(normal, angle)| normal * angle).sum();
            normals[corner / 3][corner % 3] = (sum * sign).as_vec3().to_array();
        }
    }
    normals
}

/// For each corner of each triangle, a number that it shares with all that are at its position.
fn points_of_corners(mesh: &Mesh) -> Vec<u32> {
    // Files often split a vertex along a texture's seam, where the surface is still smooth.
    let bits = |position: &[f32; 3]| position.map(|part| (part + 0.0).to_bits());
    let mut vertices: Vec<([u32; 3], u32)> = mesh.positions().iter().map(bits).zip(0..).collect();
    vertices.sort_unstable();
    let mut numbers = vec![0; vertices.len()];
    for same in vertices.chunk_by(|a, b| a.0 == b.0) {
        same.iter().for_each(|&(_, vertex)| numbers[vertex as usize] = same[0].1);
    }
    mesh.triangles().as_flattened().iter().map(|&vertex| numbers[vertex as usize]).collect()
}

/// A triangle's angle at one of the mesh's corners, or 0 if it has none.
fn angle(mesh: &Mesh, corner: usize) -> f64 {
    let corners = mesh.corners(corner / 3).map(widen);
    let [to_next, to_last] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner % 3]);
    let angle = libm::atan2(to_next.cross(to_last).length(), to_next.dot(to_last));
    if angle.is_finite() { angle } else { 0.0 }
}

fn widen(vector: [f32; 3]) -> DVec3 {
    vector.map(f64::from).into()
}
