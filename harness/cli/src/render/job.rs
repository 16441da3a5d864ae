//! Every frame of one subject, into every output.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::ProgressBar;
use trilane_registry::Pass;

use super::commits::{Commits, commit};
use super::parallel;
use super::plan::{Plan, is_drawable};
use super::take::Take;
use crate::stage::Subject;

/// What a job that succeeded found out.
pub(super) struct Outcome {
    /// Whether every frame was rendered, and none showed anything.
    pub is_blank: bool,
}

/// Renders with a thread for each pass, into the files that were claimed for `source`. Files that
/// belong together, those of a frame or those of the whole run, are all complete before the first
/// is given its name.
pub(super) fn run(
    plan: &Plan,
    subject: &Subject,
    source: &Path,
    passes: &mut [Pass],
    progress: &ProgressBar,
) -> Result<Outcome> {
    let open = |group| Take::open(plan, subject, source, group, passes);
    let takes = plan.groups.iter().map(open).collect::<Result<Vec<_>>>()?;

    let is_blank = AtomicBool::new(plan.files().next().is_some());
    let render = |pass: &mut Pass, number| {
        let (frame, mut finished) = (plan.frames.get(number), Vec::new());
        for take in takes.iter().filter(|_| is_drawable(&frame)) {
            let is_rendered = take.render(frame, pass, &mut finished)?;
            if is_blank.load(Ordering::Relaxed) && !(is_rendered && pass.is_blank()) {
                is_blank.store(false, Ordering::Relaxed);
            }
        }
        progress.inc(1);
        Ok(finished)
    };
    let files_per_frame = plan.outputs().filter(|output| plan.is_apiece(output)).count();
    let commits = Commits::new(plan.frames.chosen.start, passes.len(), files_per_frame);
    let task = |pass: &mut Pass, number| match files_per_frame {
        0 => render(pass, number).map(drop),
        _ => commits.add(number, || render(pass, number)),
    };
    parallel::for_each(passes, plan.frames.chosen.clone(), task, || {
        takes.iter().for_each(Take::abort);
        commits.abort();
    })?;
    commit(takes.into_iter().flat_map(Take::finish).collect::<Result<_>>()?)?;
    Ok(Outcome { is_blank: is_blank.into_inner() })
}
