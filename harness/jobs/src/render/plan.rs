//! What a job asks for, apart from its subject: the frames, the outputs and their sizes.

use trilane::Size;

use super::notes;
use super::outputs::{self, Output};
use super::sampling::{self, OutputGroup, Sampling};
use super::saved::Saved;
use crate::error::require;
use crate::message::{message, option};
use crate::shots::{Schedule, ScheduledFrame, check_view, fit_cells};
use crate::{Error, Input, Job, Observer, Purpose, Result};

/// Every name is checked against the others before the first is written.
pub(super) const MOST_FILES: u64 = 1_000_000;

pub(super) struct Plan<'a> {
    pub job: &'a Job,
    pub observer: &'a dyn Observer,
    pub schedule: Schedule,
    pub groups: Vec<OutputGroup>,
    pub saved: Vec<Saved>,
    pub threads: usize,
}

impl<'a> Plan<'a> {
    pub(super) fn new(job: &'a Job, observer: &'a dyn Observer, threads: usize) -> Result<Self> {
        check_view(&job.view)?;
        let groups = sampling::group(outputs::of(job, observer)?, job)?;
        let saved = Saved::all(&job.outputs)?;
        require!(!(groups.is_empty() && saved.is_empty()), "the job has no outputs");
        let schedule = Schedule::new(&job.view, observer)?;
        let plan = Self { job, observer, schedule, groups, saved, threads };
        for group in &plan.groups {
            plan.check_films(group)?;
            plan.check_files(group)?;
        }
        require!(
            !job.outputs.resume || plan.outputs().any(|output| plan.is_resumable(output)),
            option("resume"),
            " skips files apiece, and there are none: put {} or {name} in a name",
        );
        notes::idle_options(&plan);
        Ok(plan)
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.groups.iter().flat_map(|group| &group.outputs)
    }

    pub(super) fn purpose(&self) -> Purpose {
        Purpose {
            shows_color: self.outputs().any(Output::shows_color),
            is_for_looking: self.outputs().all(Output::is_for_looking) && self.saved.is_empty(),
        }
    }

    /// Whether it is for each of many models.
    pub(super) fn is_each(&self) -> bool {
        matches!(self.job.input, Input::Each { .. })
    }

    /// What the backends and encoders are asked for. Text has no use for a photograph's pixel count.
    pub(super) fn size(&self, sampling: Sampling, frame: ScheduledFrame) -> Size {
        match (frame.view, sampling.cell) {
            (Some(view), None) => view.size,
            (Some(view), Some(cell)) if self.job.view.viewpoint.size.is_none() => {
                fit_cells(view.size, sampling.size, cell.aspect)
            }
            _ => sampling.size,
        }
    }

    /// The most samples in a render of the first frame, which stands for all.
    pub(super) fn samples(&self) -> u64 {
        let samples = |it: Sampling| it.samples(self.size(it, self.schedule.first()));
        self.groups.iter().map(|group| samples(group.sampling)).max().unwrap_or(1)
    }

    /// Asks the kernel about each film, at the size that it will have.
    fn check_films(&self, OutputGroup { sampling, outputs }: &OutputGroup) -> Result<()> {
        let blends = outputs.iter().any(Output::is_blended);
        let count = if self.schedule.are_views() { usize::MAX } else { 1 };
        for frame in self.schedule.iter().filter(ScheduledFrame::is_drawable).take(count) {
            let size = sampling.pixels(self.size(*sampling, frame));
            let film = frame.film.with_supersample(sampling.supersample(size));
            if blends { film.check_size(size) } else { film.check() }?;
        }
        Ok(())
    }

    fn check_files(&self, OutputGroup { sampling, outputs }: &OutputGroup) -> Result<()> {
        let first = self.size(*sampling, self.schedule.first());
        let views = self.schedule.iter().take_while(|frame| frame.view.is_some());
        let other = views.map(|frame| self.size(*sampling, frame)).find(|&size| size != first);
        for output in outputs {
            let name = &output.name;
            if self.is_apiece(output) {
                require!(
                    self.schedule.count() <= MOST_FILES,
                    format!(
                        "{name}: that is more than {MOST_FILES} files: render it in parts, with "
                    ),
                    option("frames"),
                );
            } else if let Some(fault) = self.schedule.faults().next() {
                return Err(Error::Failed(message![
                    format!("{name}: one file cannot hold every view, because of {fault}: "),
                    "put {} in its name for a file apiece, or leave the view out with ",
                    option("frames"),
                ]));
            } else if let Some(other) = other {
                return Err(Error::WrongCall(message![
                    format!("{name}: one file cannot hold views of both {first} and {other}: "),
                    "put {} or {name} in its name for a file apiece",
                ]));
            }
        }
        Ok(())
    }
}
