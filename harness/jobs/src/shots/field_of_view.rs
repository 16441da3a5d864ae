//! How much a camera sees around its axis, whatever its lens and principal point.

use trilane::glam::{DAffine3, DVec2};
use trilane::{Camera, DepthKind, Intrinsics, Size};

use crate::Result;
use crate::error::require;
use crate::message::option;

/// That of 60 degrees. A wider lens would have the camera all but touch the model.
const MOST_SLOPE: f64 = 1.75;
/// The points at which each side of the picture is tried.
const PROBES: u32 = 16;

/// How far to either side, and up and down, a camera surely sees at a distance of 1.
pub(crate) fn clear_slopes(camera: Camera, size: Size) -> Result<DVec2> {
    let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(size);
    let (centre, corner) = (DVec2::new(cx, cy), DVec2::new(size.width.into(), size.height.into()));
    let room = centre.min(corner - centre);
    require!(
        room.min_element() > 0.0,
        "the principal point of ",
        option("intrinsics"),
        " is outside the picture, so a camera that looks at the model cannot see all of it",
    );
    if !camera.distorts() && camera.skew == 0.0 {
        return Ok(room / DVec2::new(fx, fy).abs());
    }
    let mut camera = camera.with_depth_kind(DepthKind::Range);
    camera.view = DAffine3::IDENTITY;
    let projector = camera.projector(size);
    // Where a side has no ray, as outside a fisheye's circle, the last one towards it counts.
    let slopes_towards = |pixel: DVec2| {
        let inwards = (1..=PROBES).rev().map(|step| f64::from(step) / f64::from(PROBES));
        let mut rays =
            inwards.filter_map(|share| projector.unproject(centre.lerp(pixel, share), 1.0));
        let ray = rays.next().filter(|ray| ray.z > 0.0)?;
        Some((ray.truncate() / ray.z).abs())
    };
    let least = |axis: usize| {
        let probes = [0.0, 1.0].into_iter().flat_map(|side| {
            (0..=PROBES).map(move |step| {
                let mut place = DVec2::splat(f64::from(step) / f64::from(PROBES));
                place[axis] = side;
                place * corner
            })
        });
        probes.filter_map(slopes_towards).map(|slopes| slopes[axis]).fold(MOST_SLOPE, f64::min)
    };
    Ok(DVec2::new(least(0), least(1)))
}
