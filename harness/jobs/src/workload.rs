//! A job's scene and views, as the input of the cross-check and the timer.

use trilane::View;
use trilane_suite::{Motion, Workload};

use crate::error::require;
use crate::message::option;
use crate::shots::{Schedule, Shot, Subject, aspect_of, check_view};
use crate::{Error, Input, Observer, Purpose, Result, ViewOptions};

/// Every view is held in memory, and drawn by the scalar reference.
const MOST_VIEWS: u64 = 10_000;

/// The frames that a job would draw, for `trilane_suite` to check or time.
///
/// # Errors
///
/// As [`Job::run`](crate::Job::run), or if there are more than 10,000 frames.
pub fn workload(input: &Input, options: &ViewOptions, observer: &dyn Observer) -> Result<Workload> {
    check_view(options)?;
    let schedule = Schedule::new(options, observer)?;
    require!(
        schedule.count() <= MOST_VIEWS,
        format!("that is more than {MOST_VIEWS} frames: choose some with "),
        option("frames"),
    );
    let size = options.viewpoint.pixels();
    let film = schedule.first().film.with_supersample(options.look.supersample.unwrap_or(1));
    if schedule.are_views() { film.check() } else { film.check_size(size) }?;
    let subject = Subject::open_for(Purpose::EVERY_LAYER, None, input, options, observer)?;
    let shot = Shot::new(&subject, options, aspect_of(size))?;

    let (mut views, mut poses) = (Vec::new(), Vec::new());
    for frame in schedule.iter() {
        if let Some((view, fault)) = frame.view.and_then(|v| Some((v, v.fault.as_ref()?))) {
            let note = format!("view {} ({}) is left out: {fault}", frame.number, view.name);
            observer.note(&note.into());
            continue;
        }
        let (moved, camera) = shot.at(Some(frame), frame.time)?;
        views.push(
            View::new(camera.with_any_depth(), frame.view.map_or(size, |view| view.size))
                .with_film(film),
        );
        if input.is_demo() && schedule.count() > 1 {
            poses.push(moved.objects.iter().map(|object| object.transform).collect());
        }
    }
    if views.is_empty() {
        return Err(Error::failed("none of the chosen views can be drawn"));
    }
    let first = shot.at(None, schedule.first().time)?.0.into_owned();
    let mut workload = Workload::new(subject.name(), first, views);
    if !poses.is_empty() {
        workload.motion = Motion::Objects(poses);
    }
    Ok(workload)
}
