//! Every frame of one subject, into every output.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use indicatif::ProgressBar;
use trilane_formats::OutputFile;
use trilane_registry::Pass;

use super::parallel;
use super::plan::Plan;
use super::take::Take;
use crate::report::note;
use crate::stage::Subject;

/// Renders with a thread for each pass. Files that belong together, those of a frame or those of
/// the whole run, are all complete before the first is given its name.
pub(super) fn run(
    plan: &Plan,
    subject: &Subject,
    passes: &mut [Pass],
    progress: &ProgressBar,
) -> Result<()> {
    plan.claim(&subject.source, &mut plan.claims(subject.files.iter()))?;
    let open = |group| Take::open(plan, subject, group, &mut passes[0]);
    let takes = plan.groups.iter().map(open).collect::<Result<Vec<_>>>()?;

    let is_blank = AtomicBool::new(true);
    let render = |pass: &mut Pass, number| {
        let mut finished = Vec::new();
        for take in &takes {
            take.render(plan.frames.get(number), pass, &mut finished)?;
            if is_blank.load(Ordering::Relaxed) && !pass.is_blank() {
                is_blank.store(false, Ordering::Relaxed);
            }
        }
        progress.inc(1);
        commit(finished)
    };
    parallel::for_each(passes, plan.frames.chosen.clone(), render, || {
        takes.iter().for_each(Take::abort)
    })?;
    commit(takes.into_iter().flat_map(Take::finish).collect::<Result<_>>()?)?;

    if is_blank.into_inner() {
        note_blank(plan, subject);
    }
    Ok(())
}

fn commit(files: Vec<OutputFile>) -> Result<()> {
    Ok(files.into_iter().try_for_each(OutputFile::commit)?)
}

fn note_blank(plan: &Plan, subject: &Subject) {
    let what = if plan.frames.is_still() { "the view is empty" } else { "every view is empty" };
    let hint = match plan.args.view.file.cameras {
        Some(_) => "are the model and the cameras in the same world? (see --world and --pose)",
        None => "check the camera against the bounds that `trilane info` prints",
    };
    note(format_args!("{}: {what}: {hint}", subject.source.display()));
}
