//! Refuses the settings that the kernel would, before a model is read or a buffer allocated.

use trilane::MAX_SIDE;

use super::shot::check_conflicts;
use super::{DEFAULT_SIZE, Shot, Subject, aspect_of};
use crate::error::require;
use crate::{LoadedScene, Result, ViewOptions};

const LEAST_SHADOW_MAP: u32 = 4;

/// Checks what does not depend on the subject, by aiming the camera at nothing.
///
/// # Errors
///
/// If a setting is out of range.
pub fn check_view(options: &ViewOptions) -> Result<()> {
    require!(
        options.look.shadow_map.is_none_or(|side| (LEAST_SHADOW_MAP..=MAX_SIDE).contains(&side)),
        format!("the shadow map's size must be from {LEAST_SHADOW_MAP} to {MAX_SIDE}")
    );
    check_conflicts(options)?;
    let mut options = options.clone();
    // Only the subject can say whether the eye is at its centre.
    options.viewpoint.eye = options.viewpoint.target.and(options.viewpoint.eye);
    let size = options.viewpoint.size.unwrap_or(DEFAULT_SIZE);
    let nothing = Subject::of_models(LoadedScene::new([]), &options);
    let (_, camera) = Shot::new(&nothing, &options, aspect_of(size))?.at(None, 0.0)?;
    Ok(camera.check(size)?)
}
