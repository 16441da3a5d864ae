//! What the user is told of a render that succeeds.

use std::collections::BTreeSet;
use std::path::Path;

use super::folders::Listing;
use super::job::Outcome;
use super::plan::Plan;
use crate::report::{counted, note};
use crate::stage::Subject;

/// A page that holds more SVG than this loads and plays slowly.
const LARGE_SVG_BYTES: u64 = 20_000_000;
const MOST_EXTENSIONS: usize = 6;

pub(super) fn of_job(plan: &Plan, subject: &Subject, source: &Path, outcome: &Outcome) {
    if outcome.is_blank {
        blank(plan, subject);
    }
    let animations = plan.outputs().filter(|output| {
        let is_svg = output.picture().is_some_and(|picture| picture.backend.name() == "svg");
        is_svg && plan.frames.count() > 1 && !plan.is_apiece(output)
    });
    for path in animations.map(|output| plan.path(output, source, plan.frames.first())) {
        let bytes = path.metadata().map_or(0, |metadata| metadata.len());
        if bytes > LARGE_SVG_BYTES {
            note(format_args!(
                "{}: {} MB of SVG will load and play slowly: --backend canvas makes a page whose \
                 size does not grow with the triangles",
                path.display(),
                bytes / 1_000_000
            ));
        }
    }
}

fn blank(plan: &Plan, subject: &Subject) {
    let what = if plan.frames.is_still() { "the view is empty" } else { "every view is empty" };
    let hint = match plan.args.view.file.cameras {
        Some(_) => "are the model and the cameras in the same world? (see --world and --pose)",
        None => "check the camera against the bounds that `trilane info` prints",
    };
    note(format_args!("{}: {what}: {hint}", subject.source.display()));
}

/// Counts what a folder of `--each` holds beside its models.
pub(super) fn passed_over(folder: &Path, listing: &Listing, is_recursive: bool) {
    let mut parts = Vec::new();
    if !listing.other_files.is_empty() {
        let extensions = listing.other_files.iter().filter_map(|path| path.extension());
        let extensions = BTreeSet::from_iter(extensions.map(|end| format!(".{}", end.display())));
        let files = counted(listing.other_files.len() as u64, "file");
        parts.push(match extensions.len() {
            1..=MOST_EXTENSIONS => {
                format!("{files} of unknown kind ({})", Vec::from_iter(extensions).join(" "))
            }
            _ => format!("{files} of unknown kind"),
        });
    }
    if listing.folders > 0 {
        let why = if is_recursive { "links are not followed" } else { "see --recursive" };
        parts.push(format!("{} ({why})", counted(listing.folders, "folder")));
    }
    if !parts.is_empty() {
        note(format_args!("{}: passed over {}", folder.display(), parts.join(" and ")));
    }
}
