//! Refuses the settings that the kernel would, before a model is read or a buffer allocated.

use anyhow::Result;
use trilane::film::Film;
use trilane::{MAX_SIDE, Size};

use super::{DEFAULT_SIZE, Shot, Subject, aspect_of};
use crate::args::ViewArgs;
use crate::report::require;

const LEAST_SHADOW_MAP: u32 = 4;

/// Checks what does not depend on the subject, by aiming the camera at nothing.
pub(crate) fn check_view(args: &ViewArgs) -> Result<()> {
    require!(
        args.look.shadow_map.is_none_or(|side| (LEAST_SHADOW_MAP..=MAX_SIDE).contains(&side)),
        "the shadow map's size must be from {LEAST_SHADOW_MAP} to {MAX_SIDE}"
    );
    let mut args = args.clone();
    // Only the subject can say whether the eye is at its centre.
    args.camera.eye = args.camera.target.and(args.camera.eye);
    let size = args.camera.size.unwrap_or(DEFAULT_SIZE);
    let nothing = Subject::empty();
    let (_, camera) = Shot::new(&nothing, &args, aspect_of(size))?.at(None, 0.0)?;
    Ok(camera.check(size)?)
}

/// Checks a film for a picture of `size`, or with none for outputs that are never blended.
pub(crate) fn check_film(film: Film, size: Option<Size>) -> Result<()> {
    Ok(size.map_or_else(|| film.check(), |size| film.check_size(size))?)
}

/// Checks the scene of `check` or `bench`, whose pictures are all blended.
pub(crate) fn check_trial(args: &ViewArgs) -> Result<()> {
    check_view(args)?;
    let film = Film::default().with_supersample(args.look.supersample.unwrap_or(1));
    check_film(film, args.camera.size.filter(|_| args.file.cameras.is_none()))
}
