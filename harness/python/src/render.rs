//! `trilane.render`.

use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use trilane::batch::{Batch, BatchRenderer};
use trilane::layers::{Conventions, Layer};
use trilane::{Size, Target, View};

use crate::arrays::Leading;
use crate::cameras::Cameras;
use crate::error::OrRaise;
use crate::frames::Stack;
use crate::look;
use crate::motion::{PerView, Poses, Vertices, move_vertices};
use crate::observer::SIGNAL_INTERVAL;
use crate::renderers::Speed;
use crate::scene::Scene;

/// Threads wait for each other at the end of each run of views, which costs half a view or so.
/// Longer runs would save little more, and delay Ctrl-C where cheap views lead to dear ones.
const LONGEST_RUN: usize = 64;

/// Draws `scene` through each of `cameras`, and returns `Frames` with an array for each output.
///
/// An array is (N, H, W), or (H, W) if no argument has a leading N. An output with several
/// channels has a last axis for them. The GIL is released while it is drawn.
///
/// outputs: Names such as "depth", "mask" and "normals". By default those of `out`, or depth.
/// poses: (N, parts, 4, 4), which replace the scene's own; or one for each object id.
/// vertices: (N, V, 3), which replace those of every instance before it is posed.
/// out: The array, dict of arrays or earlier `Frames` to draw into.
/// threads, engine: Change the speed, never the bytes. See `default_threads` and `engines`.
/// look: `cull`, `materials`, `shading`, `shadows`, `shadow_map`, `light`, `ambient` and
///     `supersample`.
#[pyfunction]
#[pyo3(signature = (
    scene, cameras, outputs=None, *, poses=None, vertices=None, out=None, threads=None,
    engine=None, **look
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn render<'py>(
    scene: &Bound<'py, PyAny>,
    cameras: &Cameras,
    outputs: Option<&Bound<'py, PyAny>>,
    poses: Option<&Bound<'py, PyAny>>,
    vertices: Option<&Bound<'py, PyAny>>,
    out: Option<&Bound<'py, PyAny>>,
    threads: Option<&Bound<'py, PyAny>>,
    engine: Option<&str>,
    look: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, given) = (scene.py(), Scene::of("scene", scene)?);
    let (parts, look, speed) = (given.get(), look::parse(look)?, Speed::new(py, engine, threads)?);
    let (size, views) = (cameras.size()?, cameras.drawable(&look)?);

    let (mut scene, mut leading) = (parts.unposed(), Leading::default());
    leading.join("cameras", cameras.leading())?;
    let poses = poses.map(|it| Poses::new(it, parts, &scene, &mut leading)).transpose()?;
    let vertices = vertices.map(|it| Vertices::new(it, &scene, &mut leading)).transpose()?;
    parts.pose(&mut scene);
    look.apply(&mut scene);

    let mut vertices = vertices.as_ref().map(Vertices::per_view);
    // Those that many views share are moved once, and not by each thread for each view.
    if let Some(shared) =
        vertices.as_ref().and_then(PerView::shared).filter(|_| leading.views() > 1)
    {
        py.detach(|| move_vertices(&mut scene, shared)).or_raise()?;
        vertices = None;
    }

    let mut stack = Stack::new(py, outputs, out, leading.get(), size)?;
    let mut work = Work {
        scene,
        size,
        views: PerView::new(views, 1),
        poses,
        vertices,
        arrays: stack.slices(),
        count: leading.views(),
        done: 0,
        run: speed.threads,
    };
    speed.lend(py, |renderer| {
        while work.done < work.count {
            py.detach(|| work.draw_for_a_while(renderer, speed.threads)).or_raise()?;
            py.check_signals()?;
        }
        Ok(())
    })?;
    stack.into_frames(&given)
}

/// A batch that is drawn in runs of views, so that it can be interrupted between them.
struct Work<'a> {
    scene: trilane::Scene,
    size: Size,
    views: PerView<'a, View>,
    poses: Option<Poses>,
    vertices: Option<PerView<'a, [f32; 3]>>,
    arrays: Vec<(Layer, &'a mut [u8])>,
    count: usize,
    done: usize,
    /// The number of views in the next run.
    run: usize,
}

impl Work<'_> {
    fn draw_for_a_while(
        &mut self,
        renderer: &mut BatchRenderer,
        threads: usize,
    ) -> trilane::Result<()> {
        let start = Instant::now();
        let mut elapsed = Duration::ZERO;
        while self.done < self.count && elapsed < SIGNAL_INTERVAL {
            self.draw_run(renderer)?;
            let took = start.elapsed() - elapsed;
            elapsed += took;
            let pace = SIGNAL_INTERVAL.div_duration_f64(took).min(8.0);
            let each = (self.run / threads) as f64 * pace;
            self.run = threads * (each as usize).clamp(1, LONGEST_RUN);
        }
        Ok(())
    }

    fn draw_run(&mut self, renderer: &mut BatchRenderer) -> trilane::Result<()> {
        let run = self.done..self.count.min(self.done + self.run);
        let mut target = Target::new(self.size).with_conventions(Conventions::DATA_FILES);
        for (layer, bytes) in &mut self.arrays {
            let each = bytes.len() / self.count;
            target.insert(*layer, &mut bytes[run.start * each..run.end * each])?;
        }
        let views = self.views.of(run.clone());
        let poses = self.poses.as_ref().map(|poses| poses.transforms(run.clone()));
        let vertices = self.vertices.as_ref().map(|vertices| vertices.of(run.clone()));
        let mut batch = Batch::new(&self.scene, &views);
        (batch.poses, batch.vertices) = (poses.as_deref(), vertices.as_deref());
        self.done = run.end;
        renderer.render(&batch, target)
    }
}
