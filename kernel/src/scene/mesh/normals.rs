//! The normals of smooth shading, which are made when a frame first needs them.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DVec3, Vec3};

use super::Mesh;
use super::seams::first_vertices;
use super::winding::FanSigns;
use crate::Result;
use crate::error::{require, require_length};
use crate::lanes::{each, three};
use crate::pool::Pool;
use crate::sort::counting_sort;

/// At a vertex of more faces than this, an even sample of them is averaged, so that the work
/// does not grow with the square of their number.
const MAX_NEIGHBOURS: usize = 128;

/// Far more than rounding can change a cosine by.
const ROUNDING: f64 = 1e-9;

/// Some hundreds of microseconds of work.
pub(super) const TRIANGLES_PER_JOB: usize = 4096;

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

/// Each triangle's three unit normals. The threads of `pool` change nothing but the speed.
pub(super) fn by_corner(mesh: &Mesh, pool: &mut Pool) -> Vec<[[f32; 3]; 3]> {
    let mut normals = match &mesh.data.normals {
        Normals::Computed { crease_angle } => return average(mesh, *crease_angle, pool),
        Normals::PerVertex(given) => {
            mesh.triangles().iter().map(|corners| three!(k => given[corners[k] as usize])).collect()
        }
        Normals::PerCorner(given) => given.clone(),
    };
    let grain = pool.grain(TRIANGLES_PER_JOB);
    pool.for_each(normals.chunks_mut(grain).enumerate(), |(job, normals)| {
        for (triangle, normals) in (job * grain..).zip(normals) {
            let flat = flat_normal(corners(mesh, triangle));
            *normals = three!(k => in_front(widen(normals[k]).normalize_or(flat), flat));
        }
    });
    normals
}

fn average(mesh: &Mesh, crease_angle: f64, pool: &mut Pool) -> Vec<[[f32; 3]; 3]> {
    let points = points_of_corners(mesh);
    let (mut starts, mut sorted) = (vec![0; mesh.positions().len() + 1], vec![0; points.len()]);
    let entries = points.iter().enumerate().map(|(corner, &at)| (at as usize, corner as u32));
    counting_sort(entries, &mut starts, &mut sorted);

    // A point's corners lie anywhere in the mesh, so threads cannot be given slices to write.
    let normals = Vec::from_iter(mesh.triangles().iter().map(|_| <[[AtomicU32; 3]; 3]>::default()));
    let (least_cosine, half_cosine) = (libm::cos(crease_angle), libm::cos(0.5 * crease_angle));
    let grain = pool.grain(TRIANGLES_PER_JOB / 2);
    pool.for_each((0..starts.len() - 1).step_by(grain), |first| {
        let mut fan = Fan { least_cosine, half_cosine, ..Fan::default() };
        for ends in starts[first..].windows(2).take(grain) {
            fan.average(mesh, &sorted[ends[0] as usize..ends[1] as usize], &points, |corner, normal| {
                three!(k => normals[corner / 3][corner % 3][k].store(normal[k].to_bits(), Relaxed));
            });
        }
    });
    // This reuses the memory.
    normals
        .into_iter()
        .map(|it| three!(corner => three!(k => f32::from_bits(it[corner][k].load(Relaxed)))))
        .collect()
}

/// Scratch space for the faces around one point after another.
#[derive(Default)]
struct Fan {
    /// Of the crease angle, and of half of it.
    least_cosine: f64,
    half_cosine: f64,
    winding: FanSigns,
    /// Each face's normal, turned to agree with its neighbours', and its angle at the point.
    faces: Vec<(DVec3, f64)>,
    /// The sine and the cosine of that angle, at any common scale.
    sides: Vec<[f64; 2]>,
}

impl Fan {
    /// Calls `put` with each of the `corners` that meet at one point, and its normal.
    fn average(
        &mut self,
        mesh: &Mesh,
        corners: &[u32],
        points: &[u32],
        put: impl Fn(usize, [f32; 3]),
    ) {
        let signs = self.winding.signs(corners, points);
        self.faces.clear();
        // The angles have a loop of their own: their branches would keep a core from reading ahead.
        self.sides.clear();
        for (&corner, &sign) in corners.iter().zip(signs) {
            let (triangle, own) = (self::corners(mesh, corner as usize / 3), corner as usize % 3);
            let [next, last] = each!(step in [1, 2] => triangle[(own + step) % 3] - triangle[own]);
            self.faces.push((flat_normal(triangle) * sign, 0.0));
            self.sides.push([next.cross(last).length(), next.dot(last)]);
        }
        for ((_, angle), &[sine, cosine]) in self.faces.iter_mut().zip(&self.sides) {
            *angle = Some(libm::atan2(sine, cosine)).filter(|it| it.is_finite()).unwrap_or(0.0);
        }
        let Some(&(first, _)) = self.faces.first() else { return };
        let step = corners.len().div_ceil(MAX_NEIGHBOURS);
        let mean_around = |own: DVec3| {
            let (mut sum, mut next) = (DVec3::ZERO, 0);
            while let Some(&(normal, angle)) = self.faces.get(next) {
                let counts = normal.dot(own) >= self.least_cosine;
                (sum, next) =
                    (sum + normal * select_unpredictable(counts, angle, 0.0), next + step);
            }
            sum.as_vec3().as_dvec3().try_normalize()
        };
        // Faces within half the crease angle of one are within all of it of each other. So the usual
        // fan has one mean, and not one for each face.
        let is_smooth =
            self.faces.iter().all(|face| face.0.dot(first) > self.half_cosine + ROUNDING);
        let shared = is_smooth.then(|| mean_around(first));
        for ((&corner, &sign), &(own, _)) in corners.iter().zip(signs).zip(&self.faces) {
            let mean = shared.unwrap_or_else(|| mean_around(own)).unwrap_or(own);
            put(corner as usize, in_front(mean * sign, own * sign));
        }
    }
}

/// For each corner of each triangle, the first vertex that is at its position.
fn points_of_corners(mesh: &Mesh) -> Vec<u32> {
    let firsts = first_vertices(mesh.positions());
    mesh.triangles().as_flattened().iter().map(|&vertex| firsts[vertex as usize]).collect()
}

#[inline(always)]
fn corners(mesh: &Mesh, triangle: usize) -> [DVec3; 3] {
    let vertices = mesh.triangles()[triangle];
    three!(k => widen(mesh.positions()[vertices[k] as usize]))
}

#[inline(always)]
fn flat_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// A `unit` normal, turned round if it points behind its triangle.
fn in_front(unit: DVec3, flat: DVec3) -> [f32; 3] {
    if unit.dot(flat) < 0.0 { -unit } else { unit }.as_vec3().to_array()
}

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}
