//! The workloads, by name.
//!
//! `TRILANE_TEST_DATA` names a folder with the models in `models/` and `more/`. Without it, generated scenes
//! of the same kinds stand in.

mod color;
mod corners;
mod held_out;
mod nine;

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use trilane::glam::{DAffine3, Vec3};
use trilane::{Cull, Mesh, Object, Scene};
use trilane_formats::{Model, ModelOptions};
use trilane_suite::Workload;

pub(crate) use color::{ALPHA, COLOR};
pub(crate) use corners::CORNERS;
pub(crate) use held_out::HELD_OUT;
pub use nine::NINE;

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
        let all = NINE.iter().chain(CORNERS).chain(HELD_OUT).chain(COLOR).chain(ALPHA);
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

pub(crate) fn test_data() -> Option<PathBuf> {
    std::env::var_os("TRILANE_TEST_DATA").map(PathBuf::from)
}

fn model(file: &str, cull: Cull) -> Result<Scene> {
    scene_of(&format!("models/{file}"), cull, &ModelOptions::default())
}

fn scene_of(file: &str, cull: Cull, options: &ModelOptions) -> Result<Scene> {
    let data = test_data().context("this workload needs TRILANE_TEST_DATA")?;
    let objects =
        Model::open_with(data.join(file), options)?.into_objects(0, DAffine3::IDENTITY)?;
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
