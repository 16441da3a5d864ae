//! The entry point: an engine, its threads and its scratch memory.

use std::fmt;
use std::num::NonZero;

use crate::lanes::Simd;
use crate::pipeline::Pipeline;
use crate::pipeline::dispatch::Executor;
use crate::pool::Pool;
use crate::{Camera, DrawList, Engine, Error, MAX_THREADS, Result, Scene, Size, Target, reference};

/// Draws frames. Keep one for many: it reuses its memory, so a steady frame allocates nothing.
///
/// Its threads are its own, and start when a frame is first large enough to need them. To draw
/// many views, give each thread of yours a renderer of one thread.
pub struct Renderer {
    engine: Engine,
    /// `None` for the scalar engine.
    pub(crate) simd: Option<Simd>,
    pub(crate) pool: Pool,
    pipeline: Pipeline,
}

impl Renderer {
    /// A renderer with the fastest engine, and a thread for each core.
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self::unchecked(Engine::best(), cores.min(MAX_THREADS))
    }

    /// A renderer that uses at most `threads`, the caller's included. With 1 it starts none.
    ///
    /// # Errors
    ///
    /// If this CPU cannot run `engine`, or `threads` is zero or past the limit.
    pub fn with(engine: Engine, threads: usize) -> Result<Self> {
        if !engine.is_available() {
            return Err(Error::UnsupportedEngine(engine));
        }
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Threads(threads));
        }
        Ok(Self::unchecked(engine, threads))
    }

    fn unchecked(engine: Engine, threads: usize) -> Self {
        Self {
            engine,
            simd: Simd::new(engine),
            pool: Pool::new(threads),
            pipeline: Pipeline::default(),
        }
    }

    /// The engine that it draws with.
    pub fn engine(&self) -> Engine {
        self.engine
    }

    /// The most threads that it uses.
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// Draws `scene` into every buffer of `target`, skipping what is hidden.
    ///
    /// # Errors
    ///
    /// If a buffer has the wrong length, or a setting of the scene or camera is out of range.
    /// The buffers are then as they were.
    pub fn render<'a>(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        target: impl Into<Target<'a>>,
    ) -> Result<()> {
        match self.simd {
            Some(simd) => self.pipeline.render(
                Executor { simd, pool: &mut self.pool },
                scene,
                camera,
                target.into(),
            ),
            None => reference::render(scene, camera, target),
        }
    }

    /// Replaces `list` with the screen triangles of `scene`, for a target of `size`.
    ///
    /// # Errors
    ///
    /// If the size, or a setting of the scene or camera, is out of range.
    pub fn draw_list(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        list: &mut DrawList,
    ) -> Result<()> {
        match self.simd {
            Some(simd) => self.pipeline.draw_list(
                Executor { simd, pool: &mut self.pool },
                scene,
                camera,
                size,
                list,
            ),
            None => reference::draw_list(scene, camera, size, list),
        }
    }

    /// Draws `list` into every buffer of `target`. A scene's list gives the same bytes as
    /// [`Renderer::render`], unless the scene has per-pixel shadows.
    ///
    /// # Errors
    ///
    /// If the target is not of the list's size, or asks for normals, which a list does not have.
    pub fn rasterize<'a>(&mut self, list: &DrawList, target: impl Into<Target<'a>>) -> Result<()> {
        match self.simd {
            Some(simd) => self.pipeline.rasterize(
                Executor { simd, pool: &mut self.pool },
                list,
                target.into(),
            ),
            None => reference::rasterize(list, target),
        }
    }
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Renderer({}, {} threads)", self.engine, self.threads())
    }
}
