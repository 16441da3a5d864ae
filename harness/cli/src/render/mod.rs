//! `trilane render`.
//!
//! The options become a [`Plan`] of frames and outputs. A [`job`] carries it out for one subject,
//! with its frames in parallel; with `--each`, it is the jobs that run in parallel.

mod commits;
mod depths;
mod each;
mod folders;
mod job;
mod notes;
mod outputs;
mod parallel;
mod plan;
mod take;
mod template;
mod video;
mod writer;

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use indicatif::ProgressBar;

use self::plan::Plan;
use crate::args::RenderArgs;
use crate::report::{self, counted, is_closed_pipe};
use crate::stage::Subject;

pub(crate) fn run(args: &RenderArgs) -> Result<()> {
    let plan = Plan::new(args)?;
    if args.each { each::run(&plan) } else { run_together(&plan) }?;
    let faults = plan.faults().inspect(|fault| report::error(&anyhow!("{fault}"))).count();
    ensure!(faults == 0, "{faults} of {} could not be drawn", counted(plan.frames.count(), "view"));
    Ok(())
}

/// Renders the models as one scene, or the demo.
fn run_together(plan: &Plan) -> Result<()> {
    let args = plan.args;
    let mut subject = Subject::open(&args.scene, &args.view.look)?;
    if plan.frames.is_still() {
        subject.pose_for_still();
    }
    let source = Path::new(subject.source.file_name().unwrap_or_default());
    plan.claim(source, &mut plan.claims(subject.files.iter()))?;
    let count = plan.frames.count();
    let things = if plan.frames.are_views() { "views" } else { "frames" };
    let shows_progress = count > 1 && !plan.outputs().any(|output| output.name.is_terminal());
    let progress =
        if shows_progress { report::progress(count, things) } else { ProgressBar::hidden() };
    let outcome = job::run(plan, &subject, source, &mut plan.passes(count)?, &progress);
    let outcome = outcome.map_err(|error| {
        // A reader that leaves early usually needs no message, but here it has cost other files.
        let costs_files = is_closed_pipe(&error) && plan.outputs().count() > 1;
        if costs_files {
            anyhow!("{error:#}, so the other outputs were not finished")
        } else {
            error
        }
    })?;
    notes::of_job(plan, &subject, source, &outcome);
    Ok(())
}
