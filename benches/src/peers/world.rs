//! Scenes and cameras in the form that suits the peers.

use anyhow::{Result, bail, ensure};
use trilane::glam::{DAffine3, DMat3, DVec3};
use trilane::{Cull, Intrinsics, Object, ProjectionKind};
use trilane_suite::View;
use trilane_suite::generated::flatten;

/// All objects as one mesh in the world's coordinates, which spares a peer instances.
pub(crate) struct World {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) culls_back_faces: bool,
}

impl World {
    pub(crate) fn new(objects: &[Object]) -> Self {
        let (positions, triangles) = flatten(objects);
        let culls_back_faces = objects.iter().all(|object| object.cull == Cull::Back);
        Self { positions, triangles, culls_back_faces }
    }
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
