//! The files that describe a run, rather than show it: its cameras and its mesh.

use std::path::{self, Component, Path, PathBuf};

use trilane::Size;
use trilane_formats::{Cameras, OutputFile, View, save_ply};

use super::names::is_written;
use super::outputs::Output;
use super::plan::Plan;
use super::template::Template;
use crate::error::require;
use crate::message::option;
use crate::shots::{ScheduledFrame, Shot, Subject, aspect_of};
use crate::{OutputOptions, Result};

pub(super) struct Saved {
    pub name: Template,
    pub is_mesh: bool,
}

impl Saved {
    pub(super) fn all(options: &OutputOptions) -> Result<Vec<Self>> {
        let kinds = [
            (&options.saved_cameras, "save_cameras", "json"),
            (&options.saved_mesh, "save_mesh", "ply"),
        ];
        let mut all = Vec::new();
        for (name, given_as, extension) in kinds {
            let Some(name) = name.as_ref().map(Template::new) else { continue };
            require!(
                name.extension() == extension && !name.has_number(),
                option(given_as),
                format!(" writes one file for all frames, whose name ends in .{extension}"),
            );
            all.push(Self { name, is_mesh: extension == "ply" });
        }
        Ok(all)
    }

    /// Whether it is left as an earlier run wrote it. Only a model's own file can be.
    pub(super) fn is_skipped(&self, plan: &Plan, source: &Path) -> bool {
        plan.job.outputs.resume
            && plan.is_each()
            && is_written(&plan.path_of_subject(&self.name, source))
    }

    pub(super) fn save_mesh(&self, plan: &Plan, subject: &Subject, source: &Path) -> Result<()> {
        let (scene, _) = shot(plan, subject)?.at(None, plan.schedule.first().time)?;
        Ok(save_ply(&scene, plan.path_of_subject(&self.name, source))?)
    }

    /// They come back uncommitted, since a loader takes them as a sign that their pictures exist.
    pub(super) fn write_cameras(
        &self,
        plan: &Plan,
        subject: &Subject,
        source: &Path,
    ) -> Result<OutputFile> {
        let path = plan.path_of_subject(&self.name, source);
        let (images, shot) = (images(plan), shot(plan, subject)?);

        // Those of the whole run, so that every part of it writes the same file.
        let frames = (0..plan.schedule.total()).map(|number| plan.schedule.get(number));
        let mut views = Vec::new();
        for frame in frames.filter(ScheduledFrame::is_drawable) {
            let (_, camera) = shot.at(Some(frame), frame.time)?;
            let mut view = View::numbered(frame.number as usize, camera, size(plan, frame));
            if let Some(images) = images {
                view.path = relative(&plan.path(images, source, frame), &path)?;
            } else if let Some(given) = frame.view {
                view.path.clone_from(&given.path);
            }
            views.push(view);
        }
        let file_path =
            |view: &View| view.path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
        Ok(Cameras { views, files: Vec::new() }.write(&path, file_path)?)
    }
}

fn shot<'a>(plan: &'a Plan, subject: &'a Subject) -> Result<Shot<'a>> {
    Shot::new(subject, &plan.job.view, aspect_of(size(plan, plan.schedule.first())))
}

fn size(plan: &Plan, frame: ScheduledFrame) -> Size {
    frame.view.map_or(plan.job.view.viewpoint.pixels(), |view| view.size)
}

/// The output that stands for the photographs: the first in colour or grey that has a file apiece.
fn images<'a>(plan: &'a Plan) -> Option<&'a Output> {
    let mut own =
        plan.outputs().filter(|output| plan.is_apiece(output) || plan.schedule.is_still());
    let is_image = |output: &Output| matches!(&*output.name.extension(), "png" | "jpg" | "jpeg");
    own.find(|output| is_image(output) && output.is_blended())
}

/// The way to `file` from the folder of `start`.
fn relative(file: &Path, start: &Path) -> Result<PathBuf> {
    let (file, start) = (path::absolute(file)?, path::absolute(start)?);
    let folder = start.parent().unwrap_or(&start);
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    // The way back from `..` is not known, so such a folder gives an absolute path.
    if folder.components().skip(shared).any(|part| part == Component::ParentDir) {
        return Ok(file);
    }
    let back = folder.components().skip(shared).map(|_| Component::ParentDir);
    Ok(back.chain(file.components().skip(shared)).collect())
}
