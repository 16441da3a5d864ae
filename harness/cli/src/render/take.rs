//! One group of outputs of one subject: its camera, and its open files.

use std::sync::OnceLock;

use anyhow::Result;
use trilane::{Outputs, Size};
use trilane_formats::{DepthRange, Layer, OutputFile};
use trilane_registry::{Needs, Pass, Request, Sequence};

use super::outputs::{Kind, Output};
use super::parallel::InTurn;
use super::plan::{Group, Plan};
use super::writer::Writer;
use crate::stage::{Frame, Shot, Subject, aspect_of};

/// A depth picture's range comes from so many frames, spread over the whole run so that every part
/// of it gets the same, and rendered at most this many pixels across.
const RANGE_FRAMES: u64 = 32;
const RANGE_SIDE: u32 = 256;

pub(super) struct Take<'a> {
    plan: &'a Plan<'a>,
    subject: &'a Subject,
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
        group: &'a Group,
        pass: &mut Pass,
    ) -> Result<Self> {
        let depth_range = DepthRange { near: 0.0, far: 1.0 };
        let mut take =
            Self { plan, subject, group, shared: Vec::new(), depth_range, shot: OnceLock::new() };
        if group.outputs.iter().any(|output| matches!(output.kind, Kind::RangedDepth)) {
            take.depth_range = take.survey_depths(pass)?.unwrap_or(depth_range);
        }
        let frames = &plan.frames;
        let sequence =
            (!frames.is_still()).then(|| Sequence { frames: frames.count(), fps: frames.fps });
        for output in group.outputs.iter().filter(|output| !plan.is_apiece(output)) {
            let writer = take.writer(output, frames.first(), sequence)?;
            take.shared.push((writer.needs(), InTurn::new(frames.chosen.start, writer)));
        }
        Ok(take)
    }

    /// Renders a frame and writes it. The files that it has to itself go to `finished`.
    pub(super) fn render(
        &self,
        frame: Frame,
        pass: &mut Pass,
        finished: &mut Vec<OutputFile>,
    ) -> Result<()> {
        let apiece = self.group.outputs.iter().filter(|output| self.plan.is_apiece(output));
        let own =
            apiece.map(|output| self.writer(output, frame, None)).collect::<Result<Vec<_>>>()?;
        let needs = Vec::from_iter(
            self.shared.iter().map(|shared| shared.0).chain(own.iter().map(Writer::needs)),
        );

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
            .try_for_each(|(_, file)| file.take(frame.number, |writer| writer.write(pass)))
    }

    /// Releases the workers that wait for a frame which will never come.
    pub(super) fn abort(&self) {
        self.shared.iter().for_each(|(_, file)| file.abort());
    }

    pub(super) fn finish(self) -> impl Iterator<Item = Result<OutputFile>> {
        self.shared.into_iter().map(|(_, file)| file.into_inner().finish())
    }

    fn writer(&self, output: &Output, frame: Frame, sequence: Option<Sequence>) -> Result<Writer> {
        let path = self.plan.path(output, &self.subject.source, frame);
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
        // A ramp is the kind of text that has one sample a cell.
        let is_ramp = self.group.format.is_text
            && needs[0].size() == self.plan.size(self.group.format, frame);
        Ok(self.shot.get_or_init(|| if is_ramp { shot.framed_for_text() } else { shot }))
    }

    fn survey_depths(&self, pass: &mut Pass) -> Result<Option<DepthRange>> {
        let (frames, format) = (&self.plan.frames, self.group.format);
        let aspect = aspect_of(self.plan.size(format, frames.first()));
        let shot = Shot::new(self.subject, &self.plan.args.view, aspect)?;
        let (count, mut depths) = (frames.total().min(RANGE_FRAMES), Vec::new());
        for frame in (0..count).map(|step| frames.get(step * frames.total() / count)) {
            let Size { width, height } = self.plan.size(format, frame);
            let shrink = width.max(height).div_ceil(RANGE_SIDE);
            let size = Size::new(width.div_ceil(shrink), height.div_ceil(shrink));
            let (scene, camera) = shot.at(frame.view, frame.time)?;
            pass.render_still(&scene, &camera, &[Needs::buffers(size, Outputs::DEPTH)])?;
            depths.extend(pass.buffers(size).into_iter().flat_map(|buffers| buffers.depth()));
        }
        Ok(DepthRange::of(depths))
    }
}
