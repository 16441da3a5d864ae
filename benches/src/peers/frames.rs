//! A peer's frames as subjects of the timer.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use trilane::{Buffers, EMPTY_DEPTH, Engine, Outputs, Renderer};
use trilane_suite::timer::Subject;
use trilane_suite::{Motion, Workload};

use super::{Eye, Geometry, Layout, Peer, PeerKind, Setup, World};

/// The share of our covered pixels where a peer must find a surface as near, or nearer: Embree
/// sees back faces. This catches a wrong set-up. The accuracy group looks closely.
const MIN_AGREEMENT: f64 = 0.95;
/// How long llvmpipe tries each order of the triangles.
const TRIAL: Duration = Duration::from_millis(150);

/// A workload, converted off the clock to the layout that suits one peer.
pub(crate) struct Job<'a> {
    pub(crate) kind: PeerKind,
    pub(crate) layout: Layout,
    workload: &'a Workload,
    setup: Setup,
    world: World,
    eyes: Vec<Eye>,
    /// The world's positions in each view, if they move. The peers get them ready made.
    poses: Vec<Vec<[f32; 3]>>,
}

impl<'a> Job<'a> {
    /// With `always_first`, every frame loads the geometry again. The peer stays started and its
    /// shaders compiled.
    pub(crate) fn new(
        kind: PeerKind,
        workload: &'a Workload,
        engine: Engine,
        always_first: bool,
    ) -> Result<Self> {
        let moves = !matches!(workload.motion, Motion::Still);
        let geometry = match (always_first, moves) {
            (true, _) => Geometry::New,
            (false, true) => Geometry::Moving,
            (false, false) => Geometry::Still,
        };
        let ids = workload.outputs.contains(Outputs::FACE_IDS);
        let setup = Setup { ids, geometry, ..Setup::new(workload.views[0].size, engine) };
        let job = |layout| {
            let pose = |view| Ok(World::new(&workload.scene_in(view)?.objects, layout)?.positions);
            let moving_views = if moves { workload.views.len() } else { 0 };
            anyhow::Ok(Self {
                kind,
                layout,
                workload,
                setup,
                world: World::new(&workload.scene.objects, layout)?,
                eyes: workload.views.iter().map(Eye::new).collect::<Result<_>>()?,
                poses: (0..moving_views).map(pose).collect::<Result<_>>()?,
            })
        };
        match kind {
            // On a crowd this traces as fast as one flat hierarchy, and builds far sooner.
            PeerKind::Embree if !moves && repeats_one_mesh(workload) => job(Layout::Instances),
            PeerKind::Llvmpipe if !always_first => {
                let (given, sorted) = (job(Layout::AsGiven)?, job(Layout::VertexCache)?);
                Ok(if sorted.trial()? < given.trial()? { sorted } else { given })
            }
            _ => job(Layout::AsGiven),
        }
    }

    /// Starts the peer and has it draw once, which compiles its shaders and shows that it works.
    pub(crate) fn frames(&self, threads: usize) -> Result<PeerFrames<'_>> {
        let peer = self.kind.open(Setup { threads, ..self.setup })?;
        let mut frames = PeerFrames { job: self, peer, warm_up: Duration::ZERO };
        frames.peer.load(&self.world);
        frames.warm_up = frames.time(0)?;
        let agreement = self.agreement(&frames.peer.depth()?)?;
        ensure!(
            agreement >= MIN_AGREEMENT,
            "{} draws only {:.0}% of {}",
            self.kind.name(),
            100.0 * agreement,
            self.workload.name
        );
        Ok(frames)
    }

    /// The shortest of a few frames of the first view, on one thread.
    fn trial(&self) -> Result<Duration> {
        let mut frames = self.frames(1)?;
        let (mut shortest, start) = (frames.warm_up, Instant::now());
        while frames.warm_up < 4 * TRIAL && start.elapsed() < TRIAL {
            shortest = shortest.min(frames.time(0)?);
        }
        Ok(shortest)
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

fn repeats_one_mesh(workload: &Workload) -> bool {
    workload.scene.objects.len() > 1 && workload.meshes().count() == 1
}

pub(crate) struct PeerFrames<'a> {
    job: &'a Job<'a>,
    peer: Box<dyn Peer>,
    /// How long the frame took that the peer drew when it started.
    pub(crate) warm_up: Duration,
}

impl PeerFrames<'_> {
    pub(crate) fn time(&mut self, view: usize) -> Result<Duration> {
        let start = Instant::now();
        self.frame(view)?;
        Ok(start.elapsed())
    }
}

impl Subject for PeerFrames<'_> {
    fn frame(&mut self, view: usize) -> trilane_suite::Result<()> {
        if self.job.setup.geometry == Geometry::New {
            self.peer.load(&self.job.world);
        }
        if let Some(positions) = self.job.poses.get(view) {
            self.peer.move_vertices(positions);
        }
        self.peer.draw(&self.job.eyes[view]);
        Ok(())
    }
}
