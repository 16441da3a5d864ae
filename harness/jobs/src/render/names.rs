//! Which files a plan's outputs are, and that they harm neither the inputs nor each other.

use std::path::{Component, Path, PathBuf};

use trilane_formats::Claims;

use super::outputs::Output;
use super::plan::Plan;
use super::template::{Fields, Template, model_stem};
use crate::shots::ScheduledFrame;
use crate::{Error, Result};

impl Plan<'_> {
    /// Whether each frame has a file of its own.
    pub(super) fn is_apiece(&self, output: &Output) -> bool {
        let names_views = self.schedule.are_views() && !self.is_each() && output.name.has_name();
        names_views || (output.name.has_number() && !self.schedule.is_still())
    }

    /// Whether a file is one of many, one for each frame or model.
    pub(super) fn is_resumable(&self, output: &Output) -> bool {
        self.is_each()
            || self.is_apiece(output)
            || (self.schedule.is_still() && output.name.has_placeholder())
    }

    /// Whether a file is left as an earlier run wrote it. Files appear whole or not at all.
    pub(super) fn skips(&self, output: &Output, source: &Path, frame: ScheduledFrame) -> bool {
        self.job.outputs.resume
            && self.is_resumable(output)
            && !output.name.is_standard_output()
            && is_written(&self.path(output, source, frame))
    }

    /// Every file of one subject, as an output and the first frame that it holds.
    pub(super) fn files(&self) -> impl Iterator<Item = (&Output, ScheduledFrame<'_>)> {
        self.outputs().flat_map(|output| {
            let count = if self.is_apiece(output) { usize::MAX } else { 1 };
            self.schedule
                .iter()
                .filter(ScheduledFrame::is_drawable)
                .take(count)
                .map(move |frame| (output, frame))
        })
    }

    /// The file of a frame. `source` is the model or demo, after the folders that `{path}` keeps.
    pub(super) fn path(&self, output: &Output, source: &Path, frame: ScheduledFrame) -> PathBuf {
        let own = without_extension(source);
        let view = frame.view.filter(|_| !self.is_each());
        output.name.fill(Fields {
            number: frame.number,
            path: view.map_or(&own, |view| &view.path),
            file: source.file_name().unwrap_or_default(),
        })
    }

    /// The one file of a subject that `name` stands for.
    pub(super) fn path_of_subject(&self, name: &Template, source: &Path) -> PathBuf {
        let file = source.file_name().unwrap_or_default();
        name.fill(Fields { number: 0, path: &without_extension(source), file })
    }

    /// Protects `models`, the camera files and the backends' libraries from being overwritten.
    pub(super) fn claims<'p>(&'p self, models: impl Iterator<Item = &'p PathBuf>) -> Claims {
        let libraries = self.outputs().filter_map(|output| output.picture()?.backend.path());
        let claims = Claims::new(models.map(PathBuf::as_path).chain(libraries));
        self.schedule.cameras().into_iter().fold(claims, Claims::with_cameras)
    }

    /// Claims every file of one subject.
    pub(super) fn claim(&self, source: &Path, claims: &mut Claims) -> Result<()> {
        for saved in &self.saved {
            let claimed = claims.claim(&self.path_of_subject(&saved.name, source));
            claimed.map_err(|error| Error::wrong_call(error, ""))?;
        }
        for output in self.outputs() {
            let numbers = match self.is_apiece(output) {
                false => self.schedule.chosen.start..self.schedule.chosen.start + 1,
                // Views can share a name with those that another part of the run will write.
                true if self.schedule.are_views() => 0..self.schedule.total(),
                true => self.schedule.chosen.clone(),
            };
            for number in numbers {
                let frame = self.schedule.get(number);
                claims.claim(&self.path(output, source, frame)).map_err(|error| {
                    let hint = self.namesakes(output, source, frame).unwrap_or_default();
                    Error::wrong_call(error, hint)
                })?;
            }
        }
        Ok(())
    }

    /// Names the two views, if an earlier one has the same file as that of `frame`.
    fn namesakes(&self, output: &Output, source: &Path, frame: ScheduledFrame) -> Option<String> {
        let (later, path) = (frame.view?, self.path(output, source, frame));
        let mut others = (0..frame.number).map(|number| self.schedule.get(number));
        let other = others.find(|&other| self.path(output, source, other) == path)?;
        let earlier = other.view.filter(|_| self.is_apiece(output))?;
        let fix = if earlier.path == later.path {
            "{} numbers them"
        } else {
            "{path} keeps their folders"
        };
        let [first, second] = [earlier, later].map(|view| view.path.display());
        Some(format!(
            ", by view {} ({first}) and view {} ({second}): {fix}",
            other.number, frame.number
        ))
    }
}

/// Whether an earlier run has left this file. A loss of power can leave an empty one.
pub(crate) fn is_written(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}

/// Without a root or `..` too, so that it leads out of no folder that it is put in.
pub(crate) fn without_extension(source: &Path) -> PathBuf {
    let folders = source.parent().into_iter().flat_map(Path::components);
    let folders = PathBuf::from_iter(folders.filter(|part| matches!(part, Component::Normal(_))));
    folders.join(model_stem(source))
}
