//! A peer's frames as subjects of the timer.

use anyhow::{Result, ensure};
use trilane::{Buffers, EMPTY_DEPTH, Outputs, Renderer};
use trilane_suite::timer::Subject;
use trilane_suite::{Motion, Workload};

use super::{Eye, Peer, PeerKind, Setup, World};

/// The share of our covered pixels where a peer must find a surface as near, or nearer: Embree
/// sees back faces. This catches a wrong set-up. The accuracy group looks closely.
const MIN_AGREEMENT: f64 = 0.95;

/// A workload, converted for the peers off the clock.
pub(crate) struct Job<'a> {
    workload: &'a Workload,
    world: World,
    eyes: Vec<Eye>,
    /// The world's positions in each view, if they move. The peers get them ready made.
    poses: Vec<Vec<[f32; 3]>>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(workload: &'a Workload) -> Result<Self> {
        let moving_views =
            if matches!(workload.motion, Motion::Still) { 0 } else { workload.views.len() };
        let pose = |view| Ok(World::new(&workload.scene_in(view)?.objects).positions);
        Ok(Self {
            workload,
            world: World::new(&workload.scene.objects),
            eyes: workload.views.iter().map(Eye::new).collect::<Result<_>>()?,
            poses: (0..moving_views).map(pose).collect::<Result<_>>()?,
        })
    }

    /// Starts a peer and has it draw once, which compiles its shaders and shows that it works.
    pub(crate) fn frames(&self, kind: PeerKind, threads: usize) -> Result<PeerFrames<'_>> {
        let ids = self.workload.outputs.contains(Outputs::FACE_IDS);
        let setup = Setup {
            ids,
            moving: !self.poses.is_empty(),
            ..Setup::new(self.eyes[0].lens.size, threads)
        };
        let mut frames = PeerFrames { job: self, peer: kind.open(setup)?, always_first: false };
        frames.peer.load(&self.world);
        frames.frame(0)?;
        let agreement = self.agreement(&frames.peer.depth()?)?;
        ensure!(
            agreement >= MIN_AGREEMENT,
            "{} draws only {:.0}% of {}",
            kind.name(),
            100.0 * agreement,
            self.workload.name
        );
        Ok(frames)
    }

    fn agreement(&self, theirs: &[f32]) -> Result<f64> {
        let view = &self.workload.views[0];
        let mut ours = Buffers::new(view.size, Outputs::DEPTH)?;
        Renderer::new().render(&self.workload.scene_in(0)?, &view.camera, &mut ours)?;
        let covered = ours.depth().iter().zip(theirs).filter(|&(&ours, _)| ours < EMPTY_DEPTH);
        let agreeing = covered.clone().filter(|&(&ours, &theirs)| theirs <= 1.01 * ours);
        Ok(agreeing.count() as f64 / covered.count() as f64)
    }
}

pub(crate) struct PeerFrames<'a> {
    job: &'a Job<'a>,
    peer: Box<dyn Peer>,
    always_first: bool,
}

impl PeerFrames<'_> {
    /// Makes every frame load the geometry again. The peer stays started and its shaders compiled.
    pub(crate) fn always_first(self) -> Self {
        Self { always_first: true, ..self }
    }
}

impl Subject for PeerFrames<'_> {
    fn frame(&mut self, view: usize) -> trilane_suite::Result<()> {
        if self.always_first {
            self.peer.load(&self.job.world);
        }
        if let Some(positions) = self.job.poses.get(view) {
            self.peer.move_vertices(positions);
        }
        self.peer.draw(&self.job.eyes[view]);
        Ok(())
    }
}
