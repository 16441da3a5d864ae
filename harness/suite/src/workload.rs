//! A scene with its cameras: the input of checks and benchmarks.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use trilane::glam::DAffine3;
use trilane::{Mesh, MeshData, Outputs, Scene};

use crate::{Orbit, Result, View};

/// What moves between views. Each list has an entry per view.
#[derive(Clone, Debug, Default)]
pub enum Motion {
    /// Only the camera.
    #[default]
    Still,
    /// All the vertices of the first object.
    Vertices(Vec<Vec<[f32; 3]>>),
    /// The transforms of all objects.
    Objects(Vec<Vec<DAffine3>>),
}

impl Motion {
    /// Moves `scene` to where it is in `view`.
    pub fn apply(&self, view: usize, scene: &mut Scene) -> Result<()> {
        match self {
            Self::Still => {}
            Self::Vertices(positions) => {
                Arc::make_mut(&mut scene.objects[0].mesh).set_positions(&positions[view])?;
            }
            Self::Objects(transforms) => {
                for (object, &transform) in scene.objects.iter_mut().zip(&transforms[view]) {
                    object.transform = transform;
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn usual_outputs() -> Outputs {
    Outputs::DEPTH | Outputs::LUMA
}

/// A named scene and the views that are taken of it, in turn.
#[derive(Clone, Debug)]
pub struct Workload {
    /// Its name in reports.
    pub name: String,
    /// What is drawn.
    pub scene: Scene,
    /// The cameras.
    pub views: Vec<View>,
    /// What else changes from view to view.
    pub motion: Motion,
    /// The buffers that a timed frame fills, and that a check asks for beside all of them.
    pub outputs: Outputs,
}

impl Workload {
    /// A scene that stands still, timed into depth and luma.
    pub fn new(name: impl Into<String>, scene: Scene, views: Vec<View>) -> Self {
        let outputs = usual_outputs();
        Self { name: name.into(), scene, views, motion: Motion::Still, outputs }
    }

    /// A scene seen from an orbit.
    pub fn orbiting(name: impl Into<String>, scene: Scene, orbit: Orbit) -> Result<Self> {
        let views = orbit.around(&scene)?;
        Ok(Self::new(name, scene, views))
    }

    /// The scene as it stands in one view.
    pub fn scene_in(&self, view: usize) -> Result<Scene> {
        let mut scene = self.scene.clone();
        self.motion.apply(view, &mut scene)?;
        Ok(scene)
    }

    /// Each mesh once, however many objects share it.
    pub fn meshes(&self) -> impl Iterator<Item = &Arc<Mesh>> {
        let mut seen = HashSet::new();
        let meshes = self.scene.objects.iter().map(|object| &object.mesh);
        meshes.filter(move |mesh| seen.insert(Arc::as_ptr(mesh)))
    }

    /// The same as [`Workload::prepare_again_on`] one thread.
    pub fn prepare_again(&self) -> Result<Scene> {
        self.prepare_again_on(1)
    }

    /// The scene with each mesh prepared anew from its vertices, on so many `threads`. Its faces are
    /// its triangles.
    pub fn prepare_again_on(&self, threads: usize) -> Result<Scene> {
        let mut prepared = HashMap::new();
        for mesh in self.meshes() {
            let data = MeshData::new(mesh.positions(), mesh.triangles());
            let again = Mesh::from_data_on(data, threads)?;
            prepared.insert(Arc::as_ptr(mesh), Arc::new(again));
        }
        let mut scene = self.scene.clone();
        for object in &mut scene.objects {
            object.mesh = Arc::clone(&prepared[&Arc::as_ptr(&object.mesh)]);
        }
        Ok(scene)
    }
}
