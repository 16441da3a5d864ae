//! Tells whether a mesh is the whole surface of a convex solid.
//!
//! It goes by geometry alone, so seams and unwelded corners do not matter. Seen from a point inside,
//! the faces of such a mesh cover every direction exactly once.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::Mesh;

/// Each face is tried against about so many corners, spread through the mesh.
const WITNESSES: usize = 32;

/// How far a corner may be in front of a face, as a share of the mesh's size.
const TOLERANCE: f64 = 1e-3;

/// How the faces of a convex solid are wound: 1 if outward, and -1 if inward.
#[derive(Clone)]
pub(crate) enum Winding {
    All(f32),
    Each(Vec<f32>),
}

impl Winding {
    #[inline]
    pub(crate) fn of(&self, triangle: usize) -> f32 {
        match self {
            Self::All(sign) => *sign,
            Self::Each(signs) => signs[triangle],
        }
    }

    pub(super) fn memory_bytes(&self) -> usize {
        if let Self::Each(signs) = self { size_of_val(&signs[..]) } else { 0 }
    }
}

/// `None` unless the mesh is a convex solid.
pub(super) fn winding(mesh: &Mesh) -> Option<Winding> {
    let bounds = mesh.bounds()?;
    let (count, size) = (mesh.triangles().len(), bounds.min.distance(bounds.max));
    let corners = |triangle| mesh.corners(triangle).map(|corner| Vec3::from(corner).as_dvec3());
    let sampled = (0..count).step_by((3 * count / WITNESSES) | 1);
    let witnesses = Vec::from_iter(sampled.flat_map(corners).map(|at| (at - bounds.min) / size));
    let inside = witnesses.iter().sum::<DVec3>() / witnesses.len() as f64;

    let (mut signed, mut total, mut volume, mut signs) = (0.0, 0.0, 0.0, Vec::new());
    for triangle in 0..count {
        let [a, b, c] = corners(triangle).map(|at| (at - bounds.min) / size);
        let angle = solid_angle([a - inside, b - inside, c - inside]);
        let outward = (b - a).cross(c - a) * angle.signum();
        // The second term lets off a sliver, whose normal is mostly rounding.
        let allowed = TOLERANCE * outward.length() + TOLERANCE * TOLERANCE;
        if !witnesses.iter().all(|&witness| outward.dot(witness - a) <= allowed) {
            return None;
        }
        (signed, total) = (signed + angle, total + angle.abs());
        signs.push(angle.signum() as f32);
        volume += outward.dot(a - inside);
    }
    let is_whole = |angle: f64| (angle.abs() - 4.0 * PI).abs() < TOLERANCE * TOLERANCE * 10.0;
    // From a point in its own plane, a flat sheet has any angle at all.
    let is_solid = volume > TOLERANCE * TOLERANCE && is_whole(total);
    // A sliver's own sign is mostly rounding, so it is not used if the others agree.
    is_solid.then(|| {
        if is_whole(signed) { Winding::All(signed.signum() as f32) } else { Winding::Each(signs) }
    })
}

/// The signed solid angle of a triangle from the origin (Van Oosterom and Strackee, 1983).
fn solid_angle(corners: [DVec3; 3]) -> f64 {
    let [a, b, c] = corners.map(DVec3::normalize_or_zero);
    2.0 * libm::atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}
