//! The entry point: an engine, its threads and its scratch memory.

use std::borrow::Borrow;
use std::fmt;
use std::mem;

use crate::film::{Darkroom, Film};
use crate::lanes::Simd;
use crate::occlusion::Queries;
use crate::pipeline::Pipeline;
use crate::pipeline::dispatch::Executor;
use crate::pool::{Pool, all_cores};
use crate::{
    Camera, DrawList, Engine, Error, MAX_THREADS, Result, Scene, Size, Target, reference,
    with_default_float_mode,
};

/// Draws frames. Keep one for many: it reuses its memory, so a steady frame allocates nothing.
///
/// Its threads are its own, and start when a frame is first large enough to need them. To draw
/// many views, use a [`BatchRenderer`](crate::batch::BatchRenderer).
///
/// It is a safe guest in another program. It works, and can be dropped, in the child of a `fork`,
/// unless another thread was drawing the same meshes at that moment. A panic in one frame does not
/// spoil the next, and the caller's floating-point mode changes no byte.
pub struct Renderer {
    engine: Engine,
    /// `None` for the scalar engine.
    pub(crate) simd: Option<Simd>,
    pub(crate) pool: Pool,
    pub(crate) pipeline: Pipeline,
    /// Whether `pipeline` is in the middle of a frame. Only a panic leaves it so.
    is_drawing: bool,
    /// Lent out while a frame is developed.
    darkroom: Option<Box<Darkroom>>,
    /// Lent out likewise, for a visibility query.
    pub(crate) queries: Option<Box<Queries>>,
}

impl Renderer {
    /// A renderer with the fastest engine, and a thread for each core.
    pub fn new() -> Self {
        Self::unchecked(Engine::best(), all_cores())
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

    pub(crate) fn unchecked(engine: Engine, threads: usize) -> Self {
        Self {
            engine,
            simd: Simd::new(engine),
            pool: Pool::new(threads),
            pipeline: Pipeline::default(),
            is_drawing: false,
            darkroom: None,
            queries: None,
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
            Some(simd) => self.run(simd, |it, on| it.render(on, scene, camera, target.into())),
            None => reference::render(scene, camera, target),
        }
    }

    /// Draws the frame at `time` on `film`, which may supersample it or blur what moves.
    ///
    /// `shot` gives the scene, owned or borrowed, and the camera at a time in seconds. It is asked
    /// for `time` first.
    ///
    /// # Errors
    ///
    /// Those of `shot` and of [`Renderer::render`], and if a setting of `film` is out of range or
    /// needs a render that is past the limits.
    pub fn develop<'a, S: Borrow<Scene>, E: From<Error>>(
        &mut self,
        film: &Film,
        shot: impl FnMut(f64) -> Result<(S, Camera), E>,
        time: f64,
        target: impl Into<Target<'a>>,
    ) -> Result<(), E> {
        let mut darkroom = self.darkroom.take().unwrap_or_default();
        let outcome = darkroom.develop(self, film, shot, time, target, None);
        self.darkroom = Some(darkroom);
        outcome
    }

    /// Replaces `list` with the screen triangles of `scene`, for a target of `size`. Its depths,
    /// and the near and far that cut it, are always z.
    ///
    /// # Errors
    ///
    /// If the size, or a setting of the scene or camera, is out of range, or the camera distorts.
    pub fn draw_list(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        list: &mut DrawList,
    ) -> Result<()> {
        match self.simd {
            Some(simd) => {
                self.run(simd, |it, on| it.draw_list(on, scene, camera, size, false, list))
            }
            None => reference::draw_list(scene, camera, size, list),
        }
    }

    /// Does what [`Renderer::draw_list`] does, and also fills in [`DrawList::colors`].
    ///
    /// # Errors
    ///
    /// As [`Renderer::draw_list`].
    pub fn draw_list_in_color(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        list: &mut DrawList,
    ) -> Result<()> {
        match self.simd {
            Some(simd) => {
                self.run(simd, |it, on| it.draw_list(on, scene, camera, size, true, list))
            }
            None => reference::draw_list_in_color(scene, camera, size, list),
        }
    }

    /// Draws `list` into every buffer of `target`. A scene's list gives the same bytes as
    /// [`Renderer::render`], unless the scene has per-pixel shadows or cut-outs.
    ///
    /// # Errors
    ///
    /// If the target is not of the list's size, or asks for more than
    /// [`Outputs::LISTED`](crate::Outputs::LISTED).
    pub fn rasterize<'a>(&mut self, list: &DrawList, target: impl Into<Target<'a>>) -> Result<()> {
        match self.simd {
            Some(simd) => self.run(simd, |it, on| it.rasterize(on, list, target.into())),
            None => reference::rasterize(list, target),
        }
    }

    fn run<R>(&mut self, simd: Simd, frame: impl FnOnce(&mut Pipeline, Executor) -> R) -> R {
        if mem::replace(&mut self.is_drawing, true) {
            self.pipeline = Pipeline::default();
        }
        // New threads inherit the mode, so they too have the default one.
        let executor = Executor { simd, pool: &mut self.pool };
        let outcome = with_default_float_mode(|| frame(&mut self.pipeline, executor));
        self.is_drawing = false;
        outcome
    }
}

impl AsMut<Self> for Renderer {
    fn as_mut(&mut self) -> &mut Self {
        self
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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::{Buffers, DrawTriangle, Outputs, ProjectionKind, Shading};

    #[test]
    fn a_panic_in_one_frame_does_not_spoil_the_next() {
        let size = Size::new(32, 32);
        let empty = DrawList::new(size, ProjectionKind::Perspective, Shading::Flat);
        let (x, y, mut broken) = ([0.0, 64.0, 0.0], [0.0, 0.0, 64.0], empty.clone());
        for step in 0..1000_u16 {
            let depth = [f32::from(step + 1); 3];
            broken.push(DrawTriangle { x, y, depth, ..DrawTriangle::default() }).unwrap();
        }
        // The first queue is drawn, and the second finds no luma.
        broken.columns[DrawList::LUMA].truncate(900);

        let blank = Buffers::new(size, Outputs::LISTED).unwrap();
        let (mut renderer, mut buffers) = (Renderer::new(), blank.clone());
        let frame = AssertUnwindSafe(|| renderer.rasterize(&broken, &mut buffers));
        assert!(catch_unwind(frame).is_err());
        renderer.rasterize(&empty, &mut buffers).unwrap();
        buffers.matches(&blank).unwrap();
    }
}
