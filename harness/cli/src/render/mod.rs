//! `trilane render`.
//!
//! The options become a [`Plan`] of frames and outputs. A [`job`] carries it out for one subject,
//! with its frames in parallel; with `--each`, it is the jobs that run in parallel.

mod each;
mod job;
mod outputs;
mod parallel;
mod plan;
mod take;
mod template;
mod video;
mod writer;

use anyhow::{Result, anyhow};
use indicatif::ProgressBar;

use self::plan::Plan;
use crate::args::RenderArgs;
use crate::report::{self, is_closed_pipe};
use crate::stage::Subject;

pub(crate) fn run(args: &RenderArgs) -> Result<()> {
    let plan = Plan::new(args)?;
    if args.each {
        return each::run(&plan);
    }
    let subject = Subject::open(&args.scene, &args.view.look)?;
    let count = plan.frames.count();
    let things = if plan.frames.are_views() { "views" } else { "frames" };
    let shows_progress = count > 1 && !plan.outputs().any(|output| output.name.is_terminal());
    let progress =
        if shows_progress { report::progress(count, things) } else { ProgressBar::hidden() };
    job::run(&plan, &subject, &mut plan.passes(count)?, &progress).map_err(|error| {
        // A reader that leaves early usually needs no message, but here it has cost other files.
        let costs_files = is_closed_pipe(&error) && plan.outputs().count() > 1;
        if costs_files {
            anyhow!("{error:#}, so the other outputs were not finished")
        } else {
            error
        }
    })
}
