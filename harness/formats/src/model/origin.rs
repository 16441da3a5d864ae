//! Where a file's faces are, and the point about which they are narrowed to `f32`.

use trilane::Bounds;
use trilane::glam::DVec3;

use super::surface::Surface;
use crate::error::{Result, bail};

/// Whether a triangle can ever be drawn: its corners are finite, and it has an area.
pub(super) fn is_drawable([a, b, c]: [DVec3; 3]) -> bool {
    a.is_finite() && b.is_finite() && c.is_finite() && (b - a).cross(c - a) != DVec3::ZERO
}

/// The bounds of the drawable triangles, and the number of those that are not finite.
pub(super) fn measure(surface: &Surface) -> (Option<Bounds>, usize) {
    let positions = &surface.positions;
    let (mut min, mut max, mut sum) = (DVec3::INFINITY, DVec3::NEG_INFINITY, DVec3::ZERO);
    for &position in positions {
        (min, max, sum) = (min.min(position), max.max(position), sum + position);
    }
    // One infinite or NaN coordinate makes the sum so.
    if sum.is_finite() && is_tight(Bounds { min, max }, surface) {
        return (Some(Bounds { min, max }), 0);
    }
    let (mut used, mut non_finite) = (vec![false; positions.len()], 0);
    for triangle in surface.triangles() {
        let corners = surface.corners(triangle);
        if is_drawable(corners) {
            triangle.iter().for_each(|&i| used[i as usize] = true);
        } else if !corners.iter().all(|corner| corner.is_finite()) {
            non_finite += 1;
        }
    }
    let points = positions.iter().zip(used).filter(|&(_, used)| used).map(|(&point, _)| point);
    (Bounds::around(points), non_finite)
}

/// Whether drawable triangles touch all six sides of a box, which spares testing the others.
fn is_tight(bounds: Bounds, surface: &Surface) -> bool {
    let sides_at = |point: &DVec3| {
        (point.cmpeq(bounds.min).bitmask() | point.cmpeq(bounds.max).bitmask() << 3) as u8
    };
    let sides: Vec<u8> = surface.positions.iter().map(sides_at).collect();
    let mut untouched = 0b111_111;
    for triangle @ &[a, b, c] in surface.triangles() {
        let touched = sides[a as usize] | sides[b as usize] | sides[c as usize];
        if touched & untouched != 0 && is_drawable(surface.corners(triangle)) {
            untouched &= !touched;
            if untouched == 0 {
                return true;
            }
        }
    }
    false
}

/// The origin for surfaces that have these bounds together.
///
/// It follows the bounds, unless a few faces stretch them far beyond the rest: a marker left at
/// zero, a spike to a vertex that a scanner failed to place, a ground plane out to the horizon. If
/// that would cost most faces their detail, it lies among those faces.
pub(super) fn choose(surfaces: &[&Surface], bounds: Bounds) -> Result<DVec3> {
    /// At this many times its own size from the origin, a part has lost 8 of its 24 bits.
    const FAR: f64 = 256.0;
    let extent = (bounds.max - bounds.min).max_element();
    if extent > f64::from(f32::MAX) / 8.0 {
        bail!("the model is {extent:e} across, which is too large to draw");
    }
    let origin = bounds.local_origin();
    let corners = sample_corners(surfaces);
    if corners.is_empty() {
        return Ok(origin);
    }
    let along = |axis: usize| median(corners.iter().map(|corner| corner[axis]), corners.len() / 2);
    let centre = DVec3::from(std::array::from_fn(along));
    let distance = |point: &DVec3| (*point - centre).abs().max_element();
    let radius = median(corners.iter().map(distance), (corners.len() - 1) / 2);
    let is_rounded = |corner: &DVec3| (corner - origin).as_vec3().as_dvec3() != corner - origin;
    let is_dragged = radius > 0.0
        && distance(&origin) > FAR * 2.0 * radius
        && corners.iter().any(|corner| distance(corner) <= radius && is_rounded(corner));
    let core = Bounds { min: centre - radius, max: centre + radius };
    Ok(if is_dragged { core.local_origin() } else { origin })
}

/// The corners of some hundreds of drawable triangles, from all through the file.
fn sample_corners(surfaces: &[&Surface]) -> Vec<DVec3> {
    const SAMPLES: usize = 256;
    let total: usize = surfaces.iter().map(|surface| surface.triangles().len()).sum();
    // An odd step does not fall in with the halves of quads.
    let (step, mut next, mut corners) = ((total / SAMPLES) | 1, 0, Vec::new());
    for surface in surfaces {
        while let Some(triangle) = surface.triangles().get(next) {
            corners.extend(Some(surface.corners(triangle)).filter(|&corners| is_drawable(corners)));
            next += step;
        }
        next -= surface.triangles().len();
    }
    corners.into_flattened()
}

/// The value of this rank by magnitude. Of two equal halves, the upper median is the one far from
/// zero, which has the more to lose.
fn median(values: impl Iterator<Item = f64>, rank: usize) -> f64 {
    let mut values: Vec<f64> = values.collect();
    *values.select_nth_unstable_by(rank, |a, b| a.abs().total_cmp(&b.abs())).1
}
