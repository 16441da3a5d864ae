//! Cuts a triangle down to the near plane, the far plane and the guard band.
//!
//! The cut is by one plane after another (Sutherland and Hodgman, 1974), in `f64`.
//!
//! Two triangles that share an edge must cut it at the very same points, or light leaks between
//! them. So a cut depends on the edge's ends alone: it is measured from the end nearer the plane,
//! and a vertex that needs no clipping in one triangle is inside every plane in all of them.

use glam::DVec3;

use super::{SUBPIXELS, Uniforms};

/// Each of the six planes adds at most one corner.
const MAX_CORNERS: usize = 9;

/// The most triangles that one is cut into.
pub(crate) const MAX_PIECES: usize = MAX_CORNERS - 2;

/// A corner of what is left of a triangle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Corner {
    pub x: f32,
    pub y: f32,
    pub depth: f32,
    /// How much of each of the whole triangle's corners it is.
    pub weights: [f32; 3],
}

/// What is left of a triangle.
#[derive(Default)]
pub(crate) struct Polygon {
    corners: [Corner; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    /// The sign of the snapped area, which says what side is seen.
    pub(crate) fn sign(&self) -> f32 {
        self.fan().map(snapped_area).sum::<i64>().signum() as f32
    }

    /// The triangles to draw. Snapping can flatten or flip a thin one, which is then left out.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = [Corner; 3]> {
        let sign = self.sign() as i64;
        self.fan().filter(move |&piece| snapped_area(piece) * sign > 0)
    }

    fn fan(&self) -> impl Iterator<Item = [Corner; 3]> {
        (2..self.len).map(|last| [self.corners[0], self.corners[last - 1], self.corners[last]])
    }
}

fn snapped_area(corners: [Corner; 3]) -> i64 {
    let snap = |value: f32| (value * SUBPIXELS as f32).round_ties_even() as i64;
    let [(x0, y0), (x1, y1), (x2, y2)] = corners.map(|corner| (snap(corner.x), snap(corner.y)));
    (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
}

#[derive(Clone, Copy, Default)]
struct Point {
    /// u, v and depth.
    at: DVec3,
    weights: DVec3,
    /// The `f32` projection of a vertex that needs no clipping.
    kept: Option<[f32; 2]>,
}

#[derive(Clone, Copy)]
struct Plane {
    /// 0 for screen x, 1 for screen y, 2 for depth.
    axis: usize,
    /// Where the plane is on that axis. For x and y it is measured from the view's centre.
    at: f64,
    /// 1 if what is greater is inside, else -1.
    side: f64,
}

/// Clips a triangle whose corners are (u, v, depth). One that is not finite leaves nothing.
pub(crate) fn clip(uniforms: &Uniforms, triangle: [[f32; 3]; 3]) -> Polygon {
    let mut polygon = Polygon::default();
    if !triangle.as_flattened().iter().all(|value| value.is_finite()) {
        return polygon;
    }
    let mut points = [Point::default(); MAX_CORNERS];
    for (corner, vertex) in triangle.into_iter().enumerate() {
        let projected = uniforms.project(vertex);
        points[corner] = Point {
            at: vertex.map(f64::from).into(),
            weights: DVec3::AXES[corner],
            kept: uniforms.contains(projected, vertex[2]).then_some(projected),
        };
    }
    let cut_all = |len: usize, plane: Plane| cut(uniforms, plane, &mut points, len);
    polygon.len = planes(uniforms).into_iter().fold(3, cut_all);
    for (corner, point) in polygon.corners.iter_mut().zip(&points[..polygon.len]) {
        *corner = project(uniforms, point);
    }
    polygon
}

fn planes(uniforms: &Uniforms) -> [Plane; 6] {
    let band = |axis: usize, edges: [f32; 2], side: f64| Plane {
        axis,
        at: f64::from(edges[axis]) - f64::from(uniforms.center[axis]),
        side,
    };
    [
        Plane { axis: 2, at: uniforms.near.into(), side: 1.0 },
        Plane { axis: 2, at: uniforms.far.into(), side: -1.0 },
        band(0, uniforms.screen.band_min, 1.0),
        band(0, uniforms.screen.band_max, -1.0),
        band(1, uniforms.screen.band_min, 1.0),
        band(1, uniforms.screen.band_max, -1.0),
    ]
}

/// Keeps what is inside `plane` of the first `len` points, and returns how many there now are.
fn cut(uniforms: &Uniforms, plane: Plane, points: &mut [Point; MAX_CORNERS], len: usize) -> usize {
    // The value that a point on the plane has on the plane's axis.
    let on_plane = |at: DVec3| {
        if plane.axis < 2 && uniforms.screen.is_perspective() { plane.at * at.z } else { plane.at }
    };
    let height = |point: &Point| {
        let height = (point.at[plane.axis] - on_plane(point.at)) * plane.side;
        if point.kept.is_some() { height.max(0.0) } else { height }
    };
    if points[..len].iter().all(|point| height(point) >= 0.0) {
        return len;
    }
    let crossing = |inside: &Point, outside: &Point| {
        // From the end that is nearer to the plane, or a very distant one would swallow its digits.
        let (from, to) =
            if height(inside) <= -height(outside) { (inside, outside) } else { (outside, inside) };
        let share = height(from) / (height(from) - height(to));
        let mut at = from.at + (to.at - from.at) * share;
        at[plane.axis] = on_plane(at);
        at.z = at.z.max(uniforms.near.into());
        let weights = from.weights + (to.weights - from.weights) * share;
        Point { at, weights, kept: None }
    };

    let before = *points;
    let after = (0..len).flat_map(|index| {
        let (this, next) = (&before[index], &before[(index + 1) % len]);
        match (height(this) >= 0.0, height(next) >= 0.0) {
            (true, true) => [Some(*this), None],
            (true, false) => [Some(*this), Some(crossing(this, next))],
            (false, true) => [Some(crossing(next, this)), None],
            (false, false) => [None, None],
        }
    });
    points.iter_mut().zip(after.flatten()).map(|(slot, point)| *slot = point).count()
}

fn project(uniforms: &Uniforms, point: &Point) -> Corner {
    let divisor = if uniforms.screen.is_perspective() { point.at.z } else { 1.0 };
    let [x, y] = point.kept.unwrap_or_else(|| {
        [0, 1].map(|axis| {
            let exact = point.at[axis] / divisor + f64::from(uniforms.center[axis]);
            (exact as f32).clamp(uniforms.screen.band_min[axis], uniforms.screen.band_max[axis])
        })
    });
    let depth = (point.at.z as f32).clamp(uniforms.near, uniforms.far);
    Corner { x, y, depth, weights: point.weights.as_vec3().to_array() }
}
