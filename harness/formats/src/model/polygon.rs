//! Triangles for the polygons that a fan would spill over.

use earcut::Earcut;
use trilane::glam::{DVec2, DVec3};

use crate::error::{Result, bail};

/// The most corners of a concave face. Convex faces have no limit.
pub const MAX_CONCAVE_CORNERS: usize = 1 << 16;

/// Scratch space that serves one polygon after another.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    outline: Vec<DVec3>,
    flat: Vec<[f64; 2]>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// Cuts a polygon of n corners into n - 2 triangles that are wound like it, or returns `None`
    /// if the fan from its first corner will do.
    pub(super) fn cut(
        &mut self,
        outline: impl Iterator<Item = DVec3>,
    ) -> Result<Option<&[[u32; 3]]>> {
        self.outline.clear();
        self.outline.extend(outline);
        let first = self.outline[0];
        let fan_normals =
            self.outline[1..].array_windows().map(|&[b, c]| (b - first).cross(c - first));
        let normal: DVec3 = fan_normals.clone().sum();
        // A fan covers a simple polygon exactly when none of its triangles is turned over.
        if !normal.is_finite() || fan_normals.into_iter().all(|fan| fan.dot(normal) >= 0.0) {
            return Ok(None);
        }
        let corners = self.outline.len();
        if corners > MAX_CONCAVE_CORNERS {
            bail!("a concave face has {corners} corners, past the limit of {MAX_CONCAVE_CORNERS}");
        }
        self.flatten(normal);
        self.earcut.earcut_slice(&self.flat, &[], &mut self.indices);
        self.seal_straight_corners();
        self.indices.resize(3 * (corners - 2), 0);
        Ok(Some(self.indices.as_chunks().0))
    }

    /// Drops the normal's largest axis, so that the outline runs anticlockwise like earcut's output.
    fn flatten(&mut self, normal: DVec3) {
        let axis = normal.abs().max_position();
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let (u, v) = if normal[axis] > 0.0 { (u, v) } else { (v, u) };
        self.flat.clear();
        self.flat.extend(self.outline.iter().map(|point| [point[u], point[v]]));
    }

    /// earcut leaves out corners that lie on a straight side, but the next face may use them.
    /// Triangles of no area close the cracks that snapping would open there.
    fn seal_straight_corners(&mut self) {
        let corners = self.flat.len();
        let mut used = vec![false; corners];
        self.indices.iter().for_each(|&corner| used[corner as usize] = true);
        let Some(start) = used.iter().position(|&used| used) else { return };
        let mut anchor = start;
        for corner in (start..corners).chain(0..start) {
            if used[corner] {
                anchor = corner;
                continue;
            }
            let triangle = [anchor, corner, (corner + 1) % corners];
            let [a, b, c] = triangle.map(|i| DVec2::from(self.flat[i]));
            if (b - a).perp_dot(c - a) == 0.0 {
                self.indices.extend(triangle.map(|i| i as u32));
            }
        }
    }
}
