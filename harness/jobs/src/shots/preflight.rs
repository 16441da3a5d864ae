//! Refuses the settings that the kernel would, before a model is read or a buffer allocated.

use trilane::MAX_SIDE;
use trilane::lens::CameraModel;

use super::shot::framing_options;
use super::{Shot, Subject, aspect_of};
use crate::error::require;
use crate::message::option;
use crate::{LoadedScene, Result, Side, ViewOptions, Viewpoint};

const LEAST_SHADOW_MAP: u32 = 4;

/// Checks what does not depend on the subject, by aiming the camera at nothing.
///
/// # Errors
///
/// If a setting is out of range, or another would override it.
pub fn check_view(options: &ViewOptions) -> Result<()> {
    require!(
        options.look.shadow_map.is_none_or(|side| (LEAST_SHADOW_MAP..=MAX_SIDE).contains(&side)),
        format!("the shadow map's size must be from {LEAST_SHADOW_MAP} to {MAX_SIDE}")
    );
    check_conflicts(options)?;
    let mut options = options.clone();
    // Only the subject can say whether the eye is at its centre.
    options.viewpoint.eye = options.viewpoint.target.and(options.viewpoint.eye);
    let size = options.viewpoint.pixels();
    let nothing = Subject::of_models(LoadedScene::new([]), &options);
    let (_, camera) = Shot::new(&nothing, &options, aspect_of(size))?.at(None, 0.0)?;
    Ok(camera.check(size)?)
}

/// Refuses an option that another would override.
fn check_conflicts(options: &ViewOptions) -> Result<()> {
    let ViewOptions { viewpoint, cameras, views, time, .. } = options;
    let Viewpoint { eye, target, up, projection, extrinsics, side, .. } = viewpoint;
    let eye = ("eye", eye.is_some());
    let aim = [eye, ("target", target.is_some()), ("up", up.is_some())];
    let (extrinsics, cameras) =
        (("extrinsics", extrinsics.is_some()), ("cameras", cameras.is_some()));
    let motion = [("turntable", time.turntable), ("duration", time.duration.is_some())];
    let lens = [
        ("projection", projection.is_some()),
        ("camera_model", viewpoint.model != CameraModel::Pinhole || viewpoint.skew != 0.0),
    ];
    let views = ("views", views.is_some());
    let is_vertical = matches!(side, Some(Side::Top | Side::Bottom));

    exclude(&[extrinsics, cameras], &aim)?;
    exclude(&[cameras], &[lens[0], lens[1], extrinsics, motion[0], motion[1]])?;
    exclude(&framing_options(options), &[eye, extrinsics, cameras])?;
    exclude(&[views], &[("view", side.is_some()), motion[0], motion[1]])?;
    exclude(&[("view", is_vertical)], &motion[..1])
}

/// Refuses any of these options beside any of those. Each is its name, and whether it is given.
fn exclude(these: &[(&'static str, bool)], those: &[(&'static str, bool)]) -> Result<()> {
    for &(name, is_given) in these {
        for &(other, has_other) in those {
            require!(
                !(is_given && has_other),
                option(name),
                " cannot be used with ",
                option(other)
            );
        }
    }
    Ok(())
}
