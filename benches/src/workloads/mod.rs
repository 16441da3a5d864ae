//! The workloads, by name.
//!
//! `TRILANE_TEST_DATA` names a folder with the models in `models/` and the cameras of the nine in
//! `workloads/NAME.json`. Without it, generated scenes of the same kinds stand in.

mod corners;
mod held_out;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trilane::glam::{DAffine3, Vec3};
use trilane::{Cull, Mesh, Object, Scene};
use trilane_formats::{CameraOptions, Cameras, Model};
use trilane_suite::generated::Kind;
use trilane_suite::{View, Workload};

/// A workload that has not been built yet.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    name: &'static str,
    build: fn() -> Result<Workload>,
}

impl Source {
    const fn new(name: &'static str, build: fn() -> Result<Workload>) -> Self {
        Self { name, build }
    }

    /// The source of this name, in any of the lists.
    pub fn named(name: &str) -> Result<Self> {
        let all = NINE.iter().chain(CORNERS).chain(HELD_OUT);
        all.clone().find(|source| source.name == name).copied().with_context(|| {
            format!("choose from {}", all.map(|source| source.name).collect::<Vec<_>>().join(", "))
        })
    }

    /// Reads or generates the workload. A stand-in is named as such.
    pub fn load(&self) -> Result<Workload> {
        let mut workload = (self.build)()?;
        workload.name = self.name.to_owned();
        if test_data().is_none() {
            workload.name.push('*');
        }
        Ok(workload)
    }
}

/// The workloads behind the headline.
pub const NINE: &[Source] = &[
    Source::new("sponza", || standard("sponza", "sponza.ply", 0.1, Kind::Hall)),
    Source::new("castle", || standard("castle", "castle.ply", 0.1, Kind::Town)),
    Source::new("scan", scan),
    Source::new("two-sided", || standard("two-sided", "stanford-bunny.obj", 0.001, Kind::TwoSided)),
    Source::new("cad", || standard("cad", "2CylinderEngine.glb", 4.0, Kind::Cad)),
    Source::new("dense", dense),
    Source::new("crowd", || standard("crowd", "crowd.glb", 0.13, Kind::Crowd)),
    Source::new("fill", || standard("fill", "suzanne.obj", 0.015, Kind::Fill)),
    Source::new("tiny", tiny),
];
pub(crate) use corners::CORNERS;
pub(crate) use held_out::HELD_OUT;

pub(crate) fn test_data() -> Option<PathBuf> {
    std::env::var_os("TRILANE_TEST_DATA").map(PathBuf::from)
}

fn scan() -> Result<Workload> {
    standard("scan", "stanford-bunny.obj", 0.001, Kind::Scan)
}

fn dense() -> Result<Workload> {
    standard("dense", "nefertiti.obj", 2.7, Kind::Dense)
}

fn tiny() -> Result<Workload> {
    standard("tiny", "suzanne.obj", 0.015, Kind::Tiny)
}

fn standard(name: &str, file: &str, near: f64, kind: Kind) -> Result<Workload> {
    let Some(data) = test_data() else { return Ok(kind.workload()?) };
    let mut scene =
        model(&data, file, if kind == Kind::TwoSided { Cull::None } else { Cull::Back })?;
    if kind == Kind::Dense {
        subdivide(&mut scene)?;
        subdivide(&mut scene)?;
    }
    let cameras =
        Cameras::open(data.join(format!("workloads/{name}.json")), &CameraOptions::default())?;
    let views =
        cameras.views.into_iter().map(|view| View::new(view.camera.with_near(near), view.size));
    Ok(Workload::new(name, scene, views.collect()))
}

fn model(data: &Path, file: &str, cull: Cull) -> Result<Scene> {
    let objects =
        Model::open(data.join("models").join(file))?.into_objects(0, DAffine3::IDENTITY)?;
    Ok(Scene::new(objects.into_iter().map(|object| object.with_cull(cull))))
}

/// Splits every triangle in four at the middles of its edges, which neighbours share.
fn subdivide(scene: &mut Scene) -> Result<()> {
    for Object { mesh, .. } in &mut scene.objects {
        let mut positions = mesh.positions().to_vec();
        let mut middles = HashMap::new();
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                let [a, b] = [a, b].map(|end| Vec3::from(positions[end as usize]));
                positions.push(a.midpoint(b).to_array());
                positions.len() as u32 - 1
            })
        };
        let quarters = |&[a, b, c]: &[u32; 3]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        let triangles: Vec<_> = mesh.triangles().iter().flat_map(quarters).collect();
        *mesh = Mesh::new(&positions, &triangles)?.into();
    }
    Ok(())
}
