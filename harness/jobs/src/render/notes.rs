//! What the user is told of a render that succeeds.

use std::collections::BTreeSet;
use std::path::Path;

use super::folders::Listing;
use super::plan::Plan;
use crate::message::{message, option};
use crate::shots::Subject;
use crate::{Look, Message, Observer, counted};

/// A page that holds more SVG than this loads and plays slowly.
const LARGE_SVG_BYTES: u64 = 20_000_000;
const MOST_EXTENSIONS: usize = 6;

pub(super) fn large_svg(plan: &Plan, source: &Path) {
    let animations = plan.outputs().filter(|output| {
        let is_svg = output.picture().is_some_and(|picture| picture.claims("svg"));
        is_svg && plan.schedule.count() > 1 && !plan.is_apiece(output)
    });
    for path in animations.map(|output| plan.path(output, source, plan.schedule.first())) {
        let bytes = path.metadata().map_or(0, |metadata| metadata.len());
        if bytes > LARGE_SVG_BYTES {
            let (path, megabytes) = (path.display(), bytes / 1_000_000);
            plan.observer.note(&message![
                format!("{path}: {megabytes} MB of SVG will load and play slowly: "),
                option("backend"),
                " canvas makes a page whose size does not grow with the triangles",
            ]);
        }
    }
}

pub(super) fn blank(plan: &Plan, subject: &Subject) {
    let what = if plan.schedule.is_still() { "the view is empty" } else { "every view is empty" };
    let hint = match (&plan.job.view.cameras, subject.bounds()) {
        (Some(_), _) => message![
            "are the model and the cameras in the same world? (see ",
            option("world"),
            " and ",
            option("pose"),
            ")",
        ],
        (None, Some(bounds)) => {
            let [min, max] = [bounds.min, bounds.max].map(|corner| corner.as_vec3());
            let hint = format!("check the camera against the model's bounds, {min} to {max}");
            match subject.has_one_sided_faces() {
                true => {
                    message![hint, ", or show the backs of faces with ", option("cull"), " none"]
                }
                false => hint.into(),
            }
        }
        (None, None) => "check the camera".into(),
    };
    plan.observer.note(&message![format!("{}: {what}: ", subject.source.display()), hint]);
}

pub(super) fn unplayed_animations(plan: &Plan, subject: &Subject) {
    if subject.has_animations && plan.schedule.count() > 1 && !plan.schedule.are_views() {
        let source = subject.source.display();
        let note =
            format!("{source}: glTF animations are not played: every frame has the saved pose");
        plan.observer.note(&note.into());
    }
}

/// Names the options that have no effect on these outputs.
pub(super) fn idle_options(plan: &Plan) {
    let view = &plan.job.view;
    let Look { shadows, light, ambient, supersample, .. } = view.look;
    let for_pictures = [
        ("shadows", shadows.is_some()),
        ("light", light.is_some()),
        ("ambient", ambient.is_some()),
        ("supersample", supersample.is_some_and(|count| count > 1)),
        ("shutter", view.time.shutter.is_some()),
    ];
    let idle = for_pictures.into_iter().filter(|&(_, given)| given).map(|(name, _)| option(name));
    if let Some(idle) = joined(idle).filter(|_| !plan.outputs().any(|it| it.is_blended())) {
        plan.observer.note(&message!["only a picture (", option("pictures"), ") shows ", idle]);
    }
    if view.time.shutter.is_some() && !view.time.turntable && !plan.job.input.is_demo() {
        plan.observer.note(&message![
            "nothing moves, so ",
            option("shutter"),
            " blurs nothing: ",
            option("turntable"),
            " turns a model",
        ]);
    }
}

/// Counts what a folder holds beside its models.
pub(super) fn passed_over(
    folder: &Path,
    listing: &Listing,
    is_recursive: bool,
    observer: &dyn Observer,
) {
    let mut parts = Vec::new();
    if !listing.other_files.is_empty() {
        let extensions = listing.other_files.iter().filter_map(|path| path.extension());
        let extensions = BTreeSet::from_iter(extensions.map(|end| format!(".{}", end.display())));
        let files = counted(listing.other_files.len() as u64, "file");
        parts.push(
            match extensions.len() {
                1..=MOST_EXTENSIONS => {
                    format!("{files} of unknown kind ({})", Vec::from_iter(extensions).join(" "))
                }
                _ => format!("{files} of unknown kind"),
            }
            .into(),
        );
    }
    if listing.folders > 0 {
        let why = if is_recursive {
            "links are not followed".into()
        } else {
            message!["see ", option("recursive")]
        };
        parts.push(message![counted(listing.folders, "folder"), " (", why, ")"]);
    }
    if let Some(parts) = joined(parts.into_iter()) {
        observer.note(&message![format!("{}: passed over ", folder.display()), parts]);
    }
}

fn joined(parts: impl Iterator<Item = Message>) -> Option<Message> {
    parts.reduce(|earlier, part| message![earlier, " and ", part])
}
