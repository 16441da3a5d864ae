//! Carries a job out.
//!
//! The options become a [`Plan`] of frames and outputs. [`frames`] renders it for one subject, with
//! the frames in parallel. With many models, it is [`each`] of those that run in parallel.

mod commits;
mod depths;
mod each;
mod folders;
mod frames;
mod group;
mod names;
mod notes;
mod outputs;
mod picture;
mod plan;
mod sampling;
mod saved;
mod template;
mod video;
mod workers;
mod writer;

use std::path::Path;

use trilane::batch::BatchRenderer;
use trilane_registry::Pass;

use self::group::OpenGroup;
pub(crate) use self::names::{is_written, without_extension};
pub(crate) use self::picture::Picture;
use self::plan::Plan;
pub(crate) use self::template::{Template, model_stem};
use self::workers::Workers;
pub(crate) use self::writer::Writer;
use crate::message::message;
use crate::observer::stop_if_cancelled;
use crate::shots::Subject;
use crate::{Error, Input, Job, Observer, Result, Unit, counted};

pub(crate) fn run(job: &Job, observer: &dyn Observer) -> Result<()> {
    let renderer = job.speed.renderer()?;
    let plan = Plan::new(job, observer, renderer.threads())?;
    let mut batch = BatchRenderer::new(renderer);
    let mut workers = Workers::Batch(&mut batch, plan.samples());
    match &job.input {
        Input::Each { models, recursive } => each::run(&plan, models, *recursive, &mut workers),
        _ => run_together(&plan, &mut workers),
    }?;
    let faults =
        plan.schedule.faults().inspect(|fault| observer.failure(&Error::failed(fault))).count();
    let views = counted(plan.schedule.count(), "view");
    match faults {
        0 => Ok(()),
        _ => Err(Error::failed(format_args!("{faults} of {views} could not be drawn"))),
    }
}

/// Renders the models as one scene, or the demo.
fn run_together(plan: &Plan, workers: &mut Workers) -> Result<()> {
    let subject = open_subject(plan)?;
    let source = Path::new(subject.source.file_name().unwrap_or_default());
    plan.claim(source, &mut plan.claims(subject.files.iter()))?;
    let unit = if plan.schedule.are_views() { Unit::Views } else { Unit::Frames };
    plan.observer.start(plan.schedule.count(), unit);
    frames::run(plan, &subject, source, workers).map_err(|error| match error {
        // A reader that leaves early usually does no harm, but here it has cost other files.
        Error::ClosedPipe(cause) if plan.outputs().count() > 1 => {
            Error::Failed(message![cause, ", so the other outputs were not finished"])
        }
        error => error,
    })
}

/// The bytes of the first frame, for a job whose only output is a picture.
pub(crate) fn first_picture(job: &Job, observer: &dyn Observer) -> Result<Vec<u8>> {
    let renderer = job.speed.renderer()?;
    let plan = Plan::new(job, observer, renderer.threads())?;
    let (subject, frame) = (open_subject(&plan)?, plan.schedule.first());
    if let Some(fault) = plan.schedule.faults().next().filter(|_| !frame.is_drawable()) {
        return Err(Error::failed(fault));
    }
    stop_if_cancelled(observer)?;
    let picture = plan.outputs().find_map(|output| output.picture()).expect("the job has one");
    let group = OpenGroup::new(&plan, &subject, &subject.source, &plan.groups[0]);
    let mut output = picture.open(group.request(frame, None), Vec::new())?;
    let mut pass = Pass::new(renderer);
    group.draw(frame, &mut pass, &[output.needs()])?;
    output.draw(&mut pass)?;
    if pass.is_blank() {
        notes::blank(&plan, &subject);
    }
    Ok(output.finish()?)
}

fn open_subject(plan: &Plan) -> Result<Subject> {
    let mut subject = Subject::open_for(
        plan.purpose(),
        Some(plan.threads),
        &plan.job.input,
        &plan.job.view,
        plan.observer,
    )?;
    if plan.schedule.is_still() {
        subject.pose_for_still();
    }
    Ok(subject)
}
