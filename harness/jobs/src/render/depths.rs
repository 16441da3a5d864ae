//! The range of a depth picture, from a first pass over the run.

use std::sync::{Mutex, PoisonError};

use trilane::Outputs;
use trilane_formats::{DepthRange, DepthSurvey};
use trilane_registry::{Needs, Pass};

use super::plan::Plan;
use super::sampling::Sampling;
use super::workers::Workers;
use crate::Result;
use crate::observer::stop_if_cancelled;
use crate::shots::{Shot, Subject, aspect_of};

/// Motion is continuous, so this many moments of a sequence stand for all. Views have no such
/// order, and each is looked at.
const MOST_MOMENTS: u64 = 1024;

/// Looks at the whole run, so that every part of it gets the same range, and at full size, since
/// small and thin things slip between fewer pixels.
pub(super) fn survey(
    plan: &Plan,
    subject: &Subject,
    sampling: Sampling,
    workers: &mut Workers,
) -> Result<Option<DepthRange>> {
    let frames = &plan.schedule;
    let shot = Shot::new(subject, &plan.job.view, aspect_of(plan.size(sampling, frames.first())))?;
    let total = frames.total();
    let count = if frames.is_timeline() { total.min(MOST_MOMENTS) } else { total };
    let all = Mutex::new(DepthSurvey::default());
    let so_far = || all.lock().unwrap_or_else(PoisonError::into_inner);
    let look = |pass: &mut Pass, step: u64| {
        stop_if_cancelled(plan.observer)?;
        let frame = frames.get(step * total / count);
        if !frame.is_drawable() {
            return Ok(());
        }
        let size = plan.size(sampling, frame);
        let needs = [Needs::buffers(size, Outputs::DEPTH)];
        pass.render(|time| shot.at(Some(frame), time), frame.time, &frame.film, &needs)?;
        // A copy, so that threads go through their depths side by side.
        let mut survey = *so_far();
        survey.add(pass.buffers(size).expect("the pass rendered this size").depth());
        let mut all = so_far();
        *all = all.merge(survey);
        Ok(())
    };
    workers.for_each(0..count, look, || {})?;
    Ok(so_far().range())
}
