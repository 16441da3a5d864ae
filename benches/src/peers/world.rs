//! Scenes and cameras in the form that suits the peers.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use meshoptimizer_rs::{Workspace, optimize_vertex_cache, optimize_vertex_fetch_remap};
use trilane::glam::{DAffine3, DMat3, DVec3};
use trilane::{Cull, Intrinsics, Mesh, Object, ProjectionKind};
use trilane_suite::View;
use trilane_suite::generated::flatten;

/// How a scene is handed to a peer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    /// All objects as one mesh in the world's coordinates, in the order of their files.
    AsGiven,
    /// The same, with each mesh sorted for a vertex cache, as ours are sorted off the clock.
    VertexCache,
    /// The one mesh that all objects share, and their transforms.
    Instances,
}

/// One mesh.
pub(crate) struct World {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// Empty if the mesh is in the world's coordinates, as llvmpipe needs.
    pub(crate) instances: Vec<DAffine3>,
    pub(crate) culls_back_faces: bool,
}

impl World {
    pub(crate) fn new(objects: &[Object], layout: Layout) -> Result<Self> {
        let (positions, triangles) = match layout {
            Layout::AsGiven => flatten(objects),
            Layout::VertexCache => flatten(&with_sorted_meshes(objects)?),
            Layout::Instances => flatten(&[Object::new(Arc::clone(&objects[0].mesh))]),
        };
        let instanced = if layout == Layout::Instances { objects } else { &[] };
        let instances = instanced.iter().map(|object| object.transform).collect();
        let culls_back_faces = objects.iter().all(|object| object.cull == Cull::Back);
        Ok(Self { positions, triangles, instances, culls_back_faces })
    }
}

fn with_sorted_meshes(objects: &[Object]) -> Result<Vec<Object>> {
    let (mut objects, mut sorted) = (objects.to_vec(), HashMap::new());
    for Object { mesh, .. } in &mut objects {
        let given = Arc::as_ptr(mesh);
        if let Entry::Vacant(entry) = sorted.entry(given) {
            entry.insert(Arc::new(sort_for_vertex_cache(mesh)?));
        }
        *mesh = Arc::clone(&sorted[&given]);
    }
    Ok(objects)
}

/// Puts triangles that share vertices together, and numbers the vertices as they are first used.
fn sort_for_vertex_cache(mesh: &Mesh) -> Result<Mesh> {
    let (count, workspace) = (mesh.positions().len(), &mut Workspace::default());
    let indices = optimize_vertex_cache(mesh.triangles().as_flattened(), count, workspace)?;
    let numbers = optimize_vertex_fetch_remap(&indices, count, workspace)?;
    let mut positions = vec![[0.0; 3]; numbers.vertex_count];
    let renumber = |old: u32| {
        let new = numbers.remap[old as usize];
        positions[new as usize] = mesh.positions()[old as usize];
        new
    };
    let indices: Vec<_> = indices.into_iter().map(renumber).collect();
    Ok(Mesh::new(&positions, indices.as_chunks::<3>().0)?)
}

/// A perspective camera with every choice made.
pub(crate) struct Eye {
    /// From the world to the camera: x right, y up, z forward.
    pub(crate) view: DAffine3,
    pub(crate) lens: Intrinsics,
    pub(crate) near: f64,
}

impl Eye {
    pub(crate) fn new(&View { camera, size, .. }: &View) -> Result<Self> {
        ensure!(
            camera.projection.kind() == ProjectionKind::Perspective,
            "the peers need a perspective"
        );
        let Some(near) = camera.near else { bail!("the peers need a near plane") };
        Ok(Self { view: camera.view, lens: camera.intrinsics(size), near })
    }

    /// Takes the vector (column, row, 1) to the direction of that pixel's ray, scaled to advance 1
    /// along the camera's z. The translation is where the rays start.
    pub(crate) fn rays(&self) -> DAffine3 {
        let Intrinsics { fx, fy, cx, cy, .. } = self.lens;
        let first = DVec3::new((0.5 - cx) / fx, (cy - 0.5) / fy, 1.0);
        let to_camera = DMat3::from_cols(DVec3::X / fx, DVec3::NEG_Y / fy, first);
        self.view.inverse() * DAffine3::from_mat3(to_camera)
    }
}
