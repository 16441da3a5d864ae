//! Our own frames as subjects of the timer, each compared with the scalar reference.

use trilane::layers::Layer;
use trilane::{Buffers, DrawList, Engine, Outputs, Renderer, Scene};

use crate::hash::{hash, layer_hashes};
use crate::timer::Subject;
use crate::view::{develop, reference_renderer};
use crate::{Error, Result, View, Workload};

/// A workload, and the hashes of the scalar reference's pictures of it.
///
/// Hashes are compared instead of pixels because reading a second picture after every frame would
/// push the scene out of the caches.
#[derive(Debug)]
pub struct Expected<'a> {
    workload: &'a Workload,
    hashes: Vec<Vec<(Layer, u64)>>,
}

impl<'a> Expected<'a> {
    /// Renders every view with the scalar reference.
    pub fn new(workload: &'a Workload) -> Result<Self> {
        let mut buffers = BuffersBySize::new(&workload.views, workload.outputs)?;
        let (mut reference, mut hashes) = (reference_renderer()?, Vec::new());
        for (index, view) in workload.views.iter().enumerate() {
            let buffers = buffers.of_mut(index);
            develop(&mut reference, &workload.scene_in(index)?, view, buffers)?;
            hashes.push(layer_hashes(buffers).collect());
        }
        Ok(Self { workload, hashes })
    }

    /// One hash of all the pictures.
    pub(crate) fn hash(&self) -> u64 {
        hash(&self.hashes.iter().flatten().map(|layer| layer.1).collect::<Vec<_>>())
    }

    /// Frames of the workload into `outputs`, which are its own or some of them.
    pub fn frames(&self, engine: Engine, threads: usize, outputs: Outputs) -> Result<Frames<'_>> {
        Ok(Frames {
            expected: self,
            engine,
            renderer: Renderer::with(engine, threads)?,
            scene: self.workload.scene.clone(),
            buffers: BuffersBySize::new(&self.workload.views, outputs)?,
            path: Path::Fused,
            threads,
        })
    }
}

/// A renderer at work on a workload, through the public API alone.
pub struct Frames<'a> {
    expected: &'a Expected<'a>,
    engine: Engine,
    threads: usize,
    renderer: Renderer,
    scene: Scene,
    buffers: BuffersBySize,
    path: Path,
}

/// What a frame includes.
enum Path {
    Fused,
    List(Box<DrawList>),
    First,
}

impl Frames<'_> {
    /// Builds the whole draw list and rasterizes that, instead of taking the fused path.
    #[must_use]
    pub fn through_list(self) -> Self {
        Self { path: Path::List(Box::default()), ..self }
    }

    /// Makes every frame a first one, which prepares the meshes and starts a renderer.
    #[must_use]
    pub fn always_first(self) -> Self {
        Self { path: Path::First, ..self }
    }
}

impl Subject for Frames<'_> {
    fn frame(&mut self, index: usize) -> Result<()> {
        let workload = self.expected.workload;
        let view = &workload.views[index];
        workload.motion.apply(index, &mut self.scene)?;
        let buffers = self.buffers.of_mut(index);
        match &mut self.path {
            Path::Fused => develop(&mut self.renderer, &self.scene, view, buffers)?,
            Path::List(list) => {
                self.renderer.draw_list(&self.scene, &view.camera, view.size, list)?;
                self.renderer.rasterize(list, buffers)?;
            }
            Path::First => {
                let mut scene = workload.prepare_again_on(self.threads)?;
                workload.motion.apply(index, &mut scene)?;
                develop(&mut Renderer::with(self.engine, self.threads)?, &scene, view, buffers)?;
            }
        }
        Ok(())
    }

    fn verify(&self, view: usize) -> Result<()> {
        let expected = &self.expected.hashes[view];
        if layer_hashes(self.buffers.of(view)).all(|found| expected.contains(&found)) {
            return Ok(());
        }
        let scene = self.expected.workload.name.clone();
        Err(Error::WrongPicture { scene, view, engine: self.engine.name() })
    }
}

/// One set of buffers for each size among some views.
struct BuffersBySize {
    buffers: Vec<Buffers>,
    index_by_view: Vec<usize>,
}

impl BuffersBySize {
    fn new(views: &[View], outputs: Outputs) -> Result<Self> {
        let (mut buffers, mut index_by_view) = (Vec::<Buffers>::new(), Vec::new());
        for view in views {
            let known = buffers.iter().position(|buffers| buffers.size() == view.size);
            index_by_view.push(known.unwrap_or(buffers.len()));
            if known.is_none() {
                buffers.push(Buffers::new(view.size, outputs)?);
            }
        }
        Ok(Self { buffers, index_by_view })
    }

    fn of(&self, view: usize) -> &Buffers {
        &self.buffers[self.index_by_view[view]]
    }

    fn of_mut(&mut self, view: usize) -> &mut Buffers {
        &mut self.buffers[self.index_by_view[view]]
    }
}
