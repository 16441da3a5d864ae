//! One group of outputs of one subject: its camera, and its open files.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;
use trilane_formats::{DepthRange, Layer, OutputFile};
use trilane_registry::{Needs, Pass, Request, Sequence};

use super::depths;
use super::outputs::{Kind, Output};
use super::parallel::InTurn;
use super::plan::{Group, Plan};
use super::writer::Writer;
use crate::stage::{Frame, Shot, Subject};

pub(super) struct Take<'a> {
    plan: &'a Plan<'a>,
    subject: &'a Subject,
    source: &'a Path,
    group: &'a Group,
    /// The files that hold every frame.
    shared: Vec<(Needs, InTurn<Writer>)>,
    depth_range: DepthRange,
    /// Made at the first frame, when the backends have said what shape their pictures are.
    shot: OnceLock<Shot<'a>>,
}

impl<'a> Take<'a> {
    pub(super) fn open(
        plan: &'a Plan,
        subject: &'a Subject,
        source: &'a Path,
        group: &'a Group,
        passes: &mut [Pass],
    ) -> Result<Self> {
        let depth_range = DepthRange { near: 0.0, far: 1.0 };
        let mut take = Self {
            plan,
            subject,
            source,
            group,
            shared: Vec::new(),
            depth_range,
            shot: OnceLock::new(),
        };
        if group.outputs.iter().any(|output| matches!(output.kind, Kind::RangedDepth)) {
            take.depth_range =
                depths::survey(plan, subject, group.format, passes)?.unwrap_or(depth_range);
        }
        let frames = &plan.frames;
        let sequence =
            (!frames.is_still()).then(|| Sequence { frames: frames.count(), fps: frames.fps });
        let shared = group.outputs.iter().filter(|output| !plan.is_apiece(output));
        for output in shared.filter(|output| !plan.skips(output, source, frames.first())) {
            let writer = take.writer(output, frames.first(), sequence)?;
            take.shared.push((writer.needs(), InTurn::new(frames.chosen.start, writer)));
        }
        Ok(take)
    }

    /// Renders a frame and writes it. The files that it has to itself go to `finished`.
    /// It gives false if no file wanted the frame.
    pub(super) fn render(
        &self,
        frame: Frame,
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

        let shot = self.shot(&needs, frame)?;
        let supersample =
            needs.iter().map(|needs| self.group.format.supersample(needs.size())).min();
        let film = frame.film.with_supersample(supersample.unwrap_or(1));
        pass.render(|time| shot.at(frame.view, time), frame.time, &film, &needs)?;

        for mut writer in own {
            writer.write(pass)?;
            finished.push(writer.finish()?);
        }
        self.shared
            .iter()
            .try_for_each(|(_, file)| file.take(frame.number, |writer| writer.write(pass)))?;
        Ok(true)
    }

    /// Releases the workers that wait for a frame which will never come.
    pub(super) fn abort(&self) {
        self.shared.iter().for_each(|(_, file)| file.abort());
    }

    pub(super) fn finish(self) -> impl Iterator<Item = Result<OutputFile>> {
        self.shared.into_iter().map(|(_, file)| file.into_inner().finish())
    }

    fn writer(&self, output: &Output, frame: Frame, sequence: Option<Sequence>) -> Result<Writer> {
        let path = self.plan.path(output, self.source, frame);
        let size = self.plan.size(self.group.format, frame);
        match &output.kind {
            Kind::Picture(picture) => Writer::picture(
                path,
                picture,
                Request { title: self.subject.name(), sequence, ..Request::new(size) },
            ),
            Kind::Data(layer) => Writer::data(path, *layer, size, sequence),
            Kind::RangedDepth => {
                Writer::data(path, Layer::DepthPicture(self.depth_range), size, sequence)
            }
        }
    }

    fn shot(&self, needs: &[Needs], frame: Frame) -> Result<&Shot<'a>> {
        if let Some(shot) = self.shot.get() {
            return Ok(shot);
        }
        let narrowest = needs.iter().map(Needs::aspect).fold(f64::INFINITY, f64::min);
        let shot = Shot::new(self.subject, &self.plan.args.view, narrowest)?;
        // What depended on the subject can be checked now, which is still before any buffer.
        shot.at(frame.view, frame.time)?.1.check(needs[0].size())?;
        // A ramp is the kind of text that has one sample a cell.
        let is_ramp = self.group.format.is_text
            && needs[0].size() == self.plan.size(self.group.format, frame);
        Ok(self.shot.get_or_init(|| if is_ramp { shot.framed_for_text() } else { shot }))
    }
}
