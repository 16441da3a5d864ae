//! The range of a depth picture, from a first pass over the run.

use anyhow::Result;
use trilane::Outputs;
use trilane_formats::{DepthRange, DepthSurvey};
use trilane_registry::{Needs, Pass};

use super::parallel;
use super::plan::{Format, Plan, is_drawable};
use crate::stage::{Shot, Subject, aspect_of};

/// Motion is continuous, so this many moments of a sequence stand for all. Views have no such
/// order, and each is looked at.
const MOST_MOMENTS: u64 = 1024;

/// Looks at the whole run, so that every part of it gets the same range, and at full size, since
/// small and thin things slip between fewer pixels.
pub(super) fn survey(
    plan: &Plan,
    subject: &Subject,
    format: Format,
    passes: &mut [Pass],
) -> Result<Option<DepthRange>> {
    let frames = &plan.frames;
    let shot = Shot::new(subject, &plan.args.view, aspect_of(plan.size(format, frames.first())))?;
    let total = frames.total();
    let count = if frames.are_views() { total } else { total.min(MOST_MOMENTS) };
    let look = |(pass, survey): &mut (&mut Pass, DepthSurvey), step: u64| {
        let frame = frames.get(step * total / count);
        if !is_drawable(&frame) {
            return Ok(());
        }
        let size = plan.size(format, frame);
        let needs = [Needs::buffers(size, Outputs::DEPTH)];
        pass.render(|time| shot.at(frame.view, time), frame.time, &frame.film, &needs)?;
        survey.add(pass.buffers(size).expect("the pass rendered this size").depth());
        Ok(())
    };
    let mut workers = Vec::from_iter(passes.iter_mut().map(|pass| (pass, DepthSurvey::default())));
    parallel::for_each(&mut workers, 0..count, look, || {})?;
    let surveys = workers.into_iter().map(|(_, survey)| survey);
    Ok(surveys.fold(DepthSurvey::default(), DepthSurvey::merge).range())
}
