//! Every way that an engine can draw a view, against the scalar reference.

use trilane::lens::CameraModel;
use trilane::{Buffers, Camera, DrawList, Engine, Outputs, Renderer, Scene, Shadows, reference};

use super::compare::{self, Agreement};
use super::{Finding, Verdict, film};
use crate::view::soiled_buffers;
use crate::{Result, View, Workload};

/// The usual thread counts to check: one, the fewest that share work, and an awkward many.
pub const THREADS: [usize; 3] = [1, 2, 7];

/// Checks each engine's draw list, its rasterization of that list, and its fused frames into all
/// buffers and into fewer; then the view's lens and film, if they are not plain. Gives one finding for each
/// engine.
pub fn engines(workload: &Workload, engines: &[Engine], threads: &[usize]) -> Result<Vec<Finding>> {
    let mut panel = Panel::new(engines, threads)?;
    let mut list = DrawList::default();
    for (index, view) in workload.views.iter().enumerate() {
        let scene = workload.scene_in(index)?;
        let expected = Reference::new(&scene, view)?;
        panel.test(&format!("view {index}"), |renderer| {
            expected.compare(renderer, workload.outputs, &mut list)
        })?;
        if view.camera.distorts() || !view.film.is_plain() {
            film::test(&mut panel, &format!("view {index} on film"), &scene, view)?;
        }
    }
    Ok(panel.findings(&workload.name))
}

/// Renderers of some engines at each thread count. They last from one test to the next, so that
/// whatever a frame leaves behind would show.
pub(super) struct Panel(Vec<Candidate>);

struct Candidate {
    engine: Engine,
    renderers: Vec<(usize, Renderer)>,
    agreement: Agreement,
}

impl Panel {
    pub(super) fn new(engines: &[Engine], threads: &[usize]) -> Result<Self> {
        let candidate = |&engine: &Engine| {
            let counts = if engine == Engine::Scalar { &[1] } else { threads };
            let renderer = |&threads: &usize| Ok((threads, Renderer::with(engine, threads)?));
            let renderers = counts.iter().map(renderer).collect::<Result<_>>()?;
            Ok(Candidate { engine, renderers, agreement: Ok(()) })
        };
        engines.iter().map(candidate).collect::<Result<_>>().map(Self)
    }

    /// Runs a test on the renderers of each engine that has passed so far.
    pub(super) fn test(
        &mut self,
        name: &str,
        mut test: impl FnMut(&mut Renderer) -> Result<Agreement>,
    ) -> Result<()> {
        for Candidate { renderers, agreement, .. } in &mut self.0 {
            for (threads, renderer) in renderers {
                if agreement.is_ok() {
                    let noun = if *threads == 1 { "thread" } else { "threads" };
                    let run = format_args!("{name} on {threads} {noun}");
                    *agreement = test(renderer)?.map_err(|mismatch| mismatch.during(run));
                }
            }
        }
        Ok(())
    }

    pub(super) fn findings(self, scene: &str) -> Vec<Finding> {
        let finding = |Candidate { engine, agreement, .. }| Finding {
            subject: engine.name().to_owned(),
            scene: scene.to_owned(),
            verdict: agreement.map_or_else(Verdict::Differs, |()| Verdict::Matches),
        };
        self.0.into_iter().map(finding).collect()
    }
}

/// The scalar reference's results for one view.
struct Reference<'a> {
    scene: &'a Scene,
    /// Without its lens, which no list can show.
    camera: Camera,
    frame: Buffers,
    list: DrawList,
    /// The list's picture where it is not the frame: a list has no per-pixel shadows, cut-outs or
    /// range.
    list_picture: Option<Buffers>,
}

impl<'a> Reference<'a> {
    fn new(scene: &'a Scene, View { camera, size, .. }: &View) -> Result<Self> {
        let camera = camera.with_model(CameraModel::Pinhole);
        let mut frame = Buffers::new(*size, Outputs::ALL)?;
        reference::render(scene, &camera, &mut frame)?;
        let mut list = DrawList::default();
        reference::draw_list(scene, &camera, *size, &mut list)?;
        let mut list_picture = None;
        let is_range = camera.depth_kind() == trilane::DepthKind::Range;
        if scene.shadows == Shadows::Pixel || scene.has_cutouts() || is_range {
            reference::rasterize(
                &list,
                list_picture.insert(Buffers::new(*size, Outputs::LISTED)?),
            )?;
        }
        Ok(Self { scene, camera, frame, list, list_picture })
    }

    fn compare(
        &self,
        renderer: &mut Renderer,
        chosen: Outputs,
        list: &mut DrawList,
    ) -> Result<Agreement> {
        let frames = [
            ("all buffers".to_owned(), Outputs::ALL),
            (Vec::from_iter(chosen.layers().map(|layer| layer.name())).join(" and "), chosen),
            ("depth alone".to_owned(), Outputs::DEPTH),
        ];
        for (name, outputs) in frames {
            let mut found = soiled_buffers(self.frame.size(), outputs)?;
            renderer.render(self.scene, &self.camera, &mut found)?;
            if let Err(mismatch) = compare::buffers(&self.frame, &found) {
                return Ok(Err(mismatch.during(name)));
            }
        }
        renderer.draw_list(self.scene, &self.camera, self.frame.size(), list)?;
        if let Err(mismatch) = compare::lists(&self.list, list) {
            return Ok(Err(mismatch.during("the draw list")));
        }
        let mut found = soiled_buffers(self.frame.size(), Outputs::LISTED)?;
        renderer.rasterize(list, &mut found)?;
        let expected = self.list_picture.as_ref().unwrap_or(&self.frame);
        Ok(compare::buffers(expected, &found)
            .map_err(|mismatch| mismatch.during("the rasterized list")))
    }
}
