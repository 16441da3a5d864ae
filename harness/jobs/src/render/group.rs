//! One group of outputs of one subject: its camera, and its open files.

use std::path::Path;
use std::sync::OnceLock;

use trilane_formats::{DepthRange, Layer, OutputFile};
use trilane_registry::{Needs, Pass, Presentation, Request, Sequence};

use super::depths;
use super::outputs::{ANY_RANGE, Kind, Output};
use super::plan::Plan;
use super::sampling::OutputGroup;
use super::workers::{InTurn, Workers};
use super::writer::Writer;
use crate::Result;
use crate::shots::{ScheduledFrame, Shot, Subject};

pub(super) struct OpenGroup<'a> {
    plan: &'a Plan<'a>,
    subject: &'a Subject,
    source: &'a Path,
    group: &'a OutputGroup,
    /// The files that hold every frame.
    shared: Vec<(Needs, InTurn<Writer>)>,
    depth_range: DepthRange,
    presentation: Presentation,
    /// Made at the first frame, when the backends have said what shape their pictures are.
    shot: OnceLock<Shot<'a>>,
}

impl<'a> OpenGroup<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        subject: &'a Subject,
        source: &'a Path,
        group: &'a OutputGroup,
    ) -> Self {
        let (shared, shot) = Default::default();
        let mut presentation = subject.presentation(&plan.job.view.look, group.sampling.is_preview);
        // Text is too coarse for them.
        presentation.lines &= group.sampling.cell.is_none();
        Self { plan, subject, source, group, shared, depth_range: ANY_RANGE, presentation, shot }
    }

    /// Starts the files that hold every frame, and finds the range of any depth picture.
    pub(super) fn open_files(mut self, workers: &mut Workers) -> Result<Self> {
        let Self { plan, subject, source, group, .. } = self;
        if group.outputs.iter().any(|output| matches!(output.kind, Kind::RangedDepth)) {
            self.depth_range =
                depths::survey(plan, subject, group.sampling, workers)?.unwrap_or(ANY_RANGE);
        }
        let frames = &plan.schedule;
        let sequence =
            (!frames.is_still()).then(|| Sequence { frames: frames.count(), fps: frames.fps });
        let shared = group.outputs.iter().filter(|output| !plan.is_apiece(output));
        for output in shared.filter(|output| !plan.skips(output, source, frames.first())) {
            let writer = self.writer(output, frames.first(), sequence)?;
            self.shared.push((writer.needs(), InTurn::new(frames.chosen.start, writer)));
        }
        Ok(self)
    }

    /// Renders a frame and writes it. The files that it has to itself go to `finished`.
    /// It gives false if no file wanted the frame.
    pub(super) fn render(
        &self,
        frame: ScheduledFrame,
        pass: &mut Pass,
        finished: &mut Vec<OutputFile>,
    ) -> Result<bool> {
        let apiece = self.group.outputs.iter().filter(|output| self.plan.is_apiece(output));
        let missing = apiece.filter(|output| !self.plan.skips(output, self.source, frame));
        let own =
            missing.map(|output| self.writer(output, frame, None)).collect::<Result<Vec<_>>>()?;
        let needs = Vec::from_iter(
            self.shared.iter().map(|shared| shared.0).chain(own.iter().map(Writer::needs)),
        );
        if needs.is_empty() {
            return Ok(false);
        }

        self.draw(frame, pass, &needs)?;

        for mut writer in own {
            writer.write(pass)?;
            finished.push(writer.finish()?);
        }
        self.shared
            .iter()
            .try_for_each(|(_, file)| file.take(frame.number, |writer| writer.write(pass)))?;
        Ok(true)
    }

    /// Renders a frame for `needs`, of which there is at least one.
    pub(super) fn draw(
        &self,
        frame: ScheduledFrame,
        pass: &mut Pass,
        needs: &[Needs],
    ) -> Result<()> {
        let shot = self.shot(needs, frame)?;
        let supersample =
            needs.iter().map(|needs| self.group.sampling.supersample(needs.size())).min();
        let film = frame.film.with_supersample(supersample.unwrap_or(1));
        pass.render(|time| shot.at(Some(frame), time), frame.time, &film, needs)
    }

    pub(super) fn request(&self, frame: ScheduledFrame, sequence: Option<Sequence>) -> Request {
        let size = self.plan.size(self.group.sampling, frame);
        Request {
            title: self.subject.name(),
            sequence,
            presentation: self.presentation,
            ..Request::new(size)
        }
    }

    /// Releases the workers that wait for a frame which will never come.
    pub(super) fn abort(&self) {
        self.shared.iter().for_each(|(_, file)| file.abort());
    }

    pub(super) fn finish(self) -> impl Iterator<Item = Result<OutputFile>> {
        self.shared.into_iter().map(|(_, file)| file.into_inner().finish())
    }

    fn writer(
        &self,
        output: &Output,
        frame: ScheduledFrame,
        sequence: Option<Sequence>,
    ) -> Result<Writer> {
        let path = self.plan.path(output, self.source, frame);
        let size = self.plan.size(self.group.sampling, frame);
        match &output.kind {
            Kind::Picture(picture) => Writer::picture(path, picture, self.request(frame, sequence)),
            Kind::Data(layer) => Writer::data(path, *layer, size, sequence),
            Kind::RangedDepth => {
                Writer::data(path, Layer::DepthPicture(self.depth_range), size, sequence)
            }
        }
    }

    fn shot(&self, needs: &[Needs], frame: ScheduledFrame) -> Result<&Shot<'a>> {
        if let Some(shot) = self.shot.get() {
            return Ok(shot);
        }
        let narrowest = needs.iter().map(Needs::aspect).fold(f64::INFINITY, f64::min);
        let shot = Shot::new(self.subject, &self.plan.job.view, narrowest)?;
        // What depended on the subject can be checked now, which is still before any buffer.
        shot.at(Some(frame), frame.time)?.1.check(needs[0].size())?;
        // A ramp is the kind of text that has one sample a cell.
        let is_ramp = self.group.sampling.cell.is_some()
            && needs[0].size() == self.plan.size(self.group.sampling, frame);
        Ok(self.shot.get_or_init(|| if is_ramp { shot.framed_for_text() } else { shot }))
    }
}
