//! Many views of one scene, into the caller's memory.
//!
//! Threads that share a small frame spend much of it waiting for each other. So small views are
//! drawn side by side, one to a thread, and only those that are too few or too large share threads.
//!
//! ```
//! use trilane::batch::{Batch, BatchRenderer};
//! use trilane::glam::{DAffine3, DVec3};
//! use trilane::*;
//!
//! let scene = Scene::new([Object::new(primitives::cube(1.0)?)]);
//! let camera = Camera::new(DAffine3::IDENTITY, Projection::Orthographic { height: 1.0 });
//! let size = Size::new(8, 8);
//! let poses = [3.0, 4.0, 5.0].map(|z| DAffine3::from_translation(z * DVec3::Z));
//!
//! let views = [View::new(camera, size); 3];
//! let batch = Batch::new(&scene, &views).with_poses(&poses);
//! let mut depth = [0.0; 3 * 64];
//! BatchRenderer::from(Renderer::new()).render(&batch, Target::new(size).with_depth(&mut depth))?;
//! assert_eq!([depth[0], depth[64], depth[128]], [2.0, 3.0, 4.0]);
//! # Ok::<(), Error>(())
//! ```

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use glam::DAffine3;

use crate::error::{require, require_length};
use crate::pool::Pool;
use crate::rule::LensTables;
use crate::{Engine, Mesh, Renderer, Result, Scene, Target, View, with_default_float_mode};

/// Views are drawn side by side only while they have no more samples than this between them, so
/// that memory does not grow with the number of threads.
pub const MOST_SAMPLES: u64 = 1 << 26;

/// Views of one scene, in each of which the objects may have moved.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// What is drawn.
    pub scene: &'a Scene,
    /// The views, which must be of one size.
    pub views: &'a [View],
    /// For each view, a transform for each object. It replaces the object's own.
    pub poses: Option<&'a [DAffine3]>,
    /// For each view, the vertices of each object in turn. They replace those of its mesh.
    pub vertices: Option<&'a [[f32; 3]]>,
}

impl<'a> Batch<'a> {
    /// Views of a scene that stands still.
    pub fn new(scene: &'a Scene, views: &'a [View]) -> Self {
        Self { scene, views, poses: None, vertices: None }
    }

    /// Sets [`Batch::poses`].
    #[must_use]
    pub fn with_poses(self, poses: &'a [DAffine3]) -> Self {
        Self { poses: Some(poses), ..self }
    }

    /// Sets [`Batch::vertices`].
    #[must_use]
    pub fn with_vertices(self, vertices: &'a [[f32; 3]]) -> Self {
        Self { vertices: Some(vertices), ..self }
    }

    fn check(&self, stack: &Target<'_>) -> Result<()> {
        let (count, objects) = (self.views.len(), &self.scene.objects);
        let is_even = self.views.iter().all(|view| view.size == stack.size);
        require(is_even, "every view of a batch", "of the target's size")?;
        stack.check_lengths(stack.size.pixels()?.saturating_mul(count))?;
        if let Some(poses) = self.poses {
            require_length(poses.len(), count.saturating_mul(objects.len()), "poses")?;
        }
        if let Some(vertices) = self.vertices {
            let each: usize = objects.iter().map(|object| object.mesh.positions().len()).sum();
            require_length(vertices.len(), count.saturating_mul(each), "vertices")?;
        }
        Ok(())
    }

    /// One view's share of `values`.
    fn share<T>(&self, values: &'a [T], view: usize) -> &'a [T] {
        let each = values.len() / self.views.len();
        &values[view * each..][..each]
    }
}

/// Shares threads among views. Keep one for many batches: it reuses its memory and its threads.
///
/// Each thread has a worker `W`: a [`Renderer`], or something of yours that holds one.
pub struct BatchRenderer<W = Renderer> {
    engine: Engine,
    pool: Pool,
    lens_tables: LensTables,
    workers: Vec<(W, MovedScene)>,
}

impl From<Renderer> for BatchRenderer {
    /// Uses the renderer's engine and number of threads.
    fn from(renderer: Renderer) -> Self {
        Self::new(renderer)
    }
}

impl<W: From<Renderer> + AsMut<Renderer> + Send> BatchRenderer<W> {
    /// Uses the engine and the number of threads of `renderer`, which becomes the first worker.
    pub fn new(renderer: Renderer) -> Self {
        let (engine, mut pool) = (renderer.engine(), Pool::new(renderer.threads()));
        pool.is_eager = renderer.pool.is_eager;
        let lens_tables = renderer.pipeline.lens_tables.clone();
        Self { engine, pool, lens_tables, workers: vec![(renderer.into(), MovedScene::default())] }
    }

    /// Draws every view of `batch`. Each buffer of `stack` holds their pictures one after another,
    /// and its size is that of one.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length, or as [`Renderer::develop`] for the first view that fails.
    /// Other views may have been drawn by then.
    pub fn render(&mut self, batch: &Batch<'_>, mut stack: Target<'_>) -> Result<()> {
        batch.check(&stack)?;
        self.forget_scenes();
        let (pixels, samples) = (stack.size.pixels()?, batch.views.iter().map(View::samples).max());
        let views = (0..batch.views.len()).map(|index| (index, stack.split_off(pixels)));
        let outcome = self.run(views, samples.unwrap_or(1), |(worker, moved), (index, target)| {
            let (scene, view) = (moved.in_view(batch, index)?, &batch.views[index]);
            worker.as_mut().develop(&view.film, |_| Ok((scene, view.camera)), 0.0, target)
        });
        self.forget_scenes();
        outcome
    }

    /// Lets go of the caller's meshes. While one is shared, moving its vertices would copy it.
    fn forget_scenes(&mut self) {
        self.workers.iter_mut().for_each(|(_, moved)| moved.scene = None);
    }

    /// Calls `task` with each of `views`, which have up to so many [`View::samples`] each.
    ///
    /// The views are handed out in order, so a task may wait for an earlier one. Threads that get
    /// no view of their own go to the workers' renderers.
    ///
    /// # Errors
    ///
    /// That of the earliest task that fails. No task is started after a failure or a panic.
    pub fn for_each<T, E: Send>(
        &mut self,
        views: impl Iterator<Item = T> + Send,
        samples: u64,
        task: impl Fn(&mut W, T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.run(views, samples, |(worker, _), view| task(worker, view))
    }

    fn run<T, E: Send>(
        &mut self,
        views: impl Iterator<Item = T> + Send,
        samples: u64,
        task: impl Fn(&mut (W, MovedScene), T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let (threads, most_views) = (self.pool.threads(), views.size_hint().1);
        let affordable = (MOST_SAMPLES / samples.max(1)) as usize;
        let count = affordable.min(most_views.unwrap_or(usize::MAX)).clamp(1, threads);
        while self.workers.len() < count {
            let mut renderer = Renderer::unchecked(self.engine, 1);
            renderer.pipeline.lens_tables = self.lens_tables.clone();
            self.workers.push((renderer.into(), MovedScene::default()));
        }
        let workers = &mut self.workers[..count];
        for (index, (worker, _)) in workers.iter_mut().enumerate() {
            worker.as_mut().pool.set_threads((threads + index) / count);
        }

        let (has_failed, failures) = (AtomicBool::new(false), Mutex::new(Vec::new()));
        let views = views.take_while(|_| !has_failed.load(Ordering::Relaxed)).enumerate();
        with_default_float_mode(|| {
            self.pool.for_each_with(workers, views, |worker, (index, view)| {
                let failure = RaiseOnDrop(&has_failed);
                match task(worker, view) {
                    Ok(()) => std::mem::forget(failure),
                    Err(error) => {
                        failures.lock().unwrap_or_else(PoisonError::into_inner).push((index, error))
                    }
                }
            })
        });
        let failures = failures.into_inner().unwrap_or_else(PoisonError::into_inner);
        failures.into_iter().min_by_key(|failure| failure.0).map_or(Ok(()), |first| Err(first.1))
    }
}

impl<W> fmt::Debug for BatchRenderer<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "BatchRenderer({}, {} threads)", self.engine, self.pool.threads())
    }
}

/// Raises a flag unless it is forgotten, so that a panic raises it too.
struct RaiseOnDrop<'a>(&'a AtomicBool);

impl Drop for RaiseOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A worker's own copy of a scene whose objects move from view to view.
#[derive(Default)]
struct MovedScene {
    scene: Option<Scene>,
    /// A copy of each object's mesh. It outlives the batch, since copying costs more than moving.
    meshes: Vec<Arc<Mesh>>,
}

impl MovedScene {
    fn in_view<'a>(&'a mut self, batch: &Batch<'a>, view: usize) -> Result<&'a Scene> {
        if batch.poses.is_none() && batch.vertices.is_none() {
            return Ok(batch.scene);
        }
        let scene = self.scene.get_or_insert_with(|| batch.scene.clone());
        if let Some(poses) = batch.poses {
            let objects = scene.objects.iter_mut().zip(batch.share(poses, view));
            objects.for_each(|(object, &pose)| object.transform = pose);
        }
        let Some(vertices) = batch.vertices else { return Ok(scene) };

        let (mut vertices, originals) = (batch.share(vertices, view), &batch.scene.objects);
        let pairs = self.meshes.iter().zip(originals);
        self.meshes.truncate(pairs.take_while(|(copy, it)| copy.is_copy_of(&it.mesh)).count());
        self.meshes.extend(originals[self.meshes.len()..].iter().map(|it| Arc::clone(&it.mesh)));
        for ((object, original), copy) in
            scene.objects.iter_mut().zip(originals).zip(&mut self.meshes)
        {
            let own;
            (own, vertices) = vertices.split_at(copy.positions().len());
            // The scene lets go of the copy first, or that would be copied again.
            object.mesh = Arc::clone(&original.mesh);
            Arc::make_mut(copy).set_positions(own)?;
            object.mesh = Arc::clone(copy);
        }
        Ok(scene)
    }
}
