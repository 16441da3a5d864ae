//! Every frame of one subject, into every output.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use trilane_formats::OutputFile;
use trilane_registry::Pass;

use super::commits::{Commits, commit};
use super::group::OpenGroup;
use super::notes;
use super::plan::Plan;
use super::workers::Workers;
use crate::Result;
use crate::observer::stop_if_cancelled;
use crate::shots::Subject;

/// Renders into the files that were claimed for `source`. Files that
/// belong together, those of a frame or those of the whole run, are all complete before the first
/// is given its name.
pub(super) fn run(
    plan: &Plan,
    subject: &Subject,
    source: &Path,
    workers: &mut Workers,
) -> Result<()> {
    let open = |group| OpenGroup::new(plan, subject, source, group).open_files(workers);
    let groups = plan.groups.iter().map(open).collect::<Result<Vec<_>>>()?;

    // Cameras that cannot be saved fail the run before it starts, and a failed run keeps the old mesh.
    let wanted = plan.saved.iter().filter(|saved| !saved.is_skipped(plan, source));
    let [cameras, mesh] =
        [false, true].map(|is_mesh| wanted.clone().find(|it| it.is_mesh == is_mesh));
    let cameras = cameras.map(|saved| saved.write_cameras(plan, subject, source)).transpose()?;

    notes::unplayed_animations(plan, subject);
    let is_blank = AtomicBool::new(plan.files().next().is_some());
    let render = |pass: &mut Pass, number| {
        stop_if_cancelled(plan.observer)?;
        let (frame, mut finished) = (plan.schedule.get(number), Vec::new());
        for group in groups.iter().filter(|_| frame.is_drawable()) {
            let is_rendered = group.render(frame, pass, &mut finished)?;
            if is_blank.load(Ordering::Relaxed) && !(is_rendered && pass.is_blank()) {
                is_blank.store(false, Ordering::Relaxed);
            }
        }
        if !plan.is_each() {
            plan.observer.advance();
        }
        Ok(finished)
    };
    let files_per_frame = plan.outputs().filter(|output| plan.is_apiece(output)).count();
    let commits = Commits::new(plan.schedule.chosen.start, plan.threads, files_per_frame);
    let task = |pass: &mut Pass, number| match files_per_frame {
        0 => render(pass, number).map(drop),
        _ => commits.add(number, || render(pass, number)),
    };
    workers.for_each(plan.schedule.chosen.clone(), task, || {
        groups.iter().for_each(OpenGroup::abort);
        commits.abort();
    })?;
    commit(groups.into_iter().flat_map(OpenGroup::finish).collect::<Result<_>>()?)?;
    if let Some(mesh) = mesh {
        mesh.save_mesh(plan, subject, source)?;
    }
    cameras.map_or(Ok(()), OutputFile::commit)?;
    if is_blank.into_inner() {
        notes::blank(plan, subject);
    }
    notes::large_svg(plan, source);
    Ok(())
}
