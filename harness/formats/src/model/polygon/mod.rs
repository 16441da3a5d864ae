//! Triangles for the polygons that a fan would spill over.

mod sweep;

use earcut::Earcut;
use trilane::glam::{DVec2, DVec3};

use crate::error::{Result, bail};

/// The most corners of a concave face that crosses itself. Other faces have no limit.
pub const MAX_CONCAVE_CORNERS: usize = 1 << 14;

/// earcut makes plumper triangles than the sweep, but may take time in the square of the corners.
const MOST_CORNERS_FOR_EARCUT: usize = 1 << 10;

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
    /// if the fan from its first corner is as good as any.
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
        self.flatten(normal);
        if corners > MOST_CORNERS_FOR_EARCUT
            && sweep::triangulate(&self.flat, &mut self.indices).is_some()
        {
            return Ok(Some(self.indices.as_chunks().0));
        }
        if corners > MAX_CONCAVE_CORNERS {
            bail!(
                "a face that crosses itself has {corners} corners, past the limit of {MAX_CONCAVE_CORNERS}"
            );
        }
        if is_tangled(&self.flat) {
            return Ok(None);
        }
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
            if turn(triangle.map(|i| self.flat[i].into())) == 0.0 {
                self.indices.extend(triangle.map(|i| i as u32));
            }
        }
    }
}

/// Positive for three points that run anticlockwise, and zero if they are in line.
fn turn([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a)
}

/// Whether a long outline is a scribble. That has no inside, and earcut would take cubic time.
fn is_tangled(outline: &[[f64; 2]]) -> bool {
    /// earcut takes well under a millisecond over any outline this short.
    const SHORT: usize = 128;
    /// Neighbouring sides meet once a corner, and the bridges to holes add at most a few more.
    const MOST_MEETINGS_PER_CORNER: usize = 8;
    if outline.len() <= SHORT {
        return false;
    }
    let next = outline.iter().cycle().skip(1);
    let left_first =
        |(&a, &b): (&[f64; 2], _)| if a <= b { [a, b] } else { [b, a] }.map(DVec2::from);
    let mut sides: Vec<_> = outline.iter().zip(next).map(left_first).collect();
    sides.retain(|[a, b]| a != b);
    sides.sort_unstable_by(|[a, _], [b, _]| a.x.total_cmp(&b.x));
    let mut meetings = 0;
    sides.iter().enumerate().any(|(i, side)| {
        let beside = sides[i + 1..].iter().take_while(|other| other[0].x <= side[1].x);
        meetings += beside.filter(|other| sides_meet(*side, **other)).count();
        meetings > MOST_MEETINGS_PER_CORNER * outline.len()
    })
}

/// For two sides whose ranges of x overlap.
fn sides_meet([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> bool {
    a.y.min(b.y) <= c.y.max(d.y)
        && c.y.min(d.y) <= a.y.max(b.y)
        && turn([a, b, c]) * turn([a, b, d]) <= 0.0
        && turn([c, d, a]) * turn([c, d, b]) <= 0.0
}
