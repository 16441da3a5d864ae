//! The user's own scene and views, as the input of `check` and `bench`.

use anyhow::{Result, ensure};
use trilane_suite::{Motion, View, Workload};

use super::{DEFAULT_SIZE, Frames, Shot, Subject, aspect_of};
use crate::args::{TrialArgs, ViewArgs};
use crate::report::{note, require};

/// Every view is held in memory, and drawn by the scalar reference.
const MOST_VIEWS: u64 = 10_000;

/// `None` if no scene was given, which stands for the built-in ones.
pub(crate) fn workload(
    TrialArgs { scene, view: args, .. }: &TrialArgs,
) -> Result<Option<Workload>> {
    if !scene.is_given() {
        let is_plain = *args == ViewArgs::default();
        require!(
            is_plain,
            "the built-in scenes bring their own views: name a model file or a --demo"
        );
        return Ok(None);
    }
    let frames = Frames::new(args)?;
    require!(
        frames.count() <= MOST_VIEWS,
        "that is more than {MOST_VIEWS} frames: choose some with --frames"
    );
    let subject = Subject::open(scene, &args.look)?;
    let size = args.camera.size.unwrap_or(DEFAULT_SIZE);
    let shot = Shot::new(&subject, args, aspect_of(size))?;

    let (mut views, mut poses) = (Vec::new(), Vec::new());
    for frame in frames.iter() {
        if let Some((view, fault)) = frame.view.and_then(|v| Some((v, v.fault.as_ref()?))) {
            note(format_args!("view {} ({}) is left out: {fault}", frame.number, view.name));
            continue;
        }
        let (moved, camera) = shot.at(frame.view, frame.time)?;
        let film = frame.film.with_supersample(args.look.supersample.unwrap_or(1));
        views.push(View::new(camera, frame.view.map_or(size, |view| view.size)).with_film(film));
        if scene.demo.is_some() && frames.count() > 1 {
            poses.push(moved.objects.iter().map(|object| object.transform).collect());
        }
    }
    ensure!(!views.is_empty(), "none of the chosen views can be drawn");
    let first = shot.at(None, frames.first().time)?.0.into_owned();
    let mut workload = Workload::new(subject.name(), first, views);
    if !poses.is_empty() {
        workload.motion = Motion::Objects(poses);
    }
    Ok(Some(workload))
}
