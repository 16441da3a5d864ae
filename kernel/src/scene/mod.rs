//! What is drawn, and how it is lit.

mod bounds;
mod material;
pub(crate) mod mesh;
pub mod primitives;
pub mod srgb;
pub(crate) mod texture;
pub mod time;
pub mod transforms;
mod world;

use std::sync::Arc;

use glam::{DAffine3, DVec3};

pub use self::bounds::Bounds;
pub use self::material::{Alpha, Filter, Material, Materials, Sampler, TextureMap, Wrap};
use self::mesh::Needs;
pub use self::mesh::{Appearance, Attribute, Mesh, MeshData, Normals};
pub use self::texture::Texture;

/// Objects in order, under one directional light.
///
/// Luma is `ambient + (1 - ambient) · lambert · (0.35 + 0.65 · lit)`, where `lit` is 1 out of
/// shadow and 0 in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Where two surfaces are equally near, the earlier one is seen.
    pub objects: Vec<Object>,
    /// The direction towards the light.
    pub light: Light,
    /// The luma of a surface that faces away from the light, from 0 (the default) to 1.
    pub ambient: f32,
    /// Which normals light a surface.
    pub shading: Shading,
    /// How finely shadows are cast.
    pub shadows: Shadows,
    /// The side of the shadow map in texels. By default it suits the picture's size.
    pub shadow_map_size: Option<u32>,
    /// Whether surfaces have their colours and alpha, or are all white and solid.
    pub materials: Materials,
}

/// One instance of a mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// The shape, which any number of objects, scenes and threads can share.
    pub mesh: Arc<Mesh>,
    /// From the mesh's coordinates to the world. A mirror does not turn the mesh inside out.
    pub transform: DAffine3,
    /// Which side of the faces is left out.
    pub cull: Cull,
    /// What the object-id buffer holds for it. By default, its index in the scene.
    pub id: Option<u32>,
}

/// Which side of an object's faces is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Both sides are drawn, which is right whatever the winding.
    #[default]
    None,
    /// Faces seen from behind are left out, which is faster for closed, well-wound meshes.
    Back,
    /// Faces seen from the front are left out.
    Front,
}

/// The direction towards a distant light, of any length but zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// Fixed in the world.
    World(DVec3),
    /// Fixed in camera space (x right, y up, z forward), so that it follows the camera.
    Camera(DVec3),
}

/// Which normals light a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// Each triangle has one luma.
    #[default]
    Flat,
    /// Each corner is lit by its own normal, and luma is interpolated with perspective.
    Smooth,
}

/// How finely shadows are cast.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shadows {
    /// Everything that faces the light is lit.
    #[default]
    Off,
    /// Each face is as lit as its centre and four corners are on average.
    Face,
    /// Each pixel is tested, and filtered. A [`DrawList`](crate::DrawList) gets `Face` instead.
    Pixel,
}

impl Default for Light {
    /// Over the viewer's right shoulder.
    fn default() -> Self {
        Self::Camera(DVec3::new(0.6, 0.7, -1.0))
    }
}

impl Object {
    /// An instance of `mesh` where it stands, with both sides drawn.
    pub fn new(mesh: impl Into<Arc<Mesh>>) -> Self {
        Self { mesh: mesh.into(), transform: DAffine3::IDENTITY, cull: Cull::None, id: None }
    }

    /// Sets the transform from the mesh's coordinates to the world.
    #[must_use]
    pub fn with_transform(self, transform: DAffine3) -> Self {
        Self { transform, ..self }
    }

    /// Sets which side of the faces is left out.
    #[must_use]
    pub fn with_cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// Sets what the object-id buffer holds for it.
    #[must_use]
    pub fn with_id(self, id: u32) -> Self {
        Self { id: Some(id), ..self }
    }
}

impl Scene {
    /// A flat-shaded scene without shadows, lit from over the viewer's shoulder.
    pub fn new(objects: impl IntoIterator<Item = Object>) -> Self {
        Self { objects: objects.into_iter().collect(), ..Self::default() }
    }

    /// The number of triangles, with every instance counted.
    pub fn triangle_count(&self) -> u64 {
        self.objects.iter().map(|object| object.mesh.triangles().len() as u64).sum()
    }

    /// The world's box around the boxes of all meshes, unless there is nothing to draw.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::around(self.corners(DAffine3::IDENTITY))
    }

    /// Whether alpha may cut out a part of a surface. A [`DrawList`](crate::DrawList) cannot, so it
    /// would cover pixels that a frame does not.
    pub fn has_cutouts(&self) -> bool {
        self.needs().alpha_test
    }

    /// Whether anything in it may be other than white and solid.
    pub fn has_color(&self) -> bool {
        self.needs().color
    }

    pub(crate) fn needs(&self) -> Needs {
        let objects = if self.materials == Materials::Use { &self.objects[..] } else { &[] };
        objects.iter().map(|object| object.mesh.needs()).fold(Needs::default(), Needs::union)
    }

    /// The corners of every object's box, in the space that `view` takes the world to.
    pub(crate) fn corners(&self, view: DAffine3) -> impl Iterator<Item = DVec3> {
        let corners = move |object: &Object| {
            object.mesh.bounds().map(|bounds| bounds.corners(&(view * object.transform)))
        };
        self.objects.iter().filter_map(corners).flatten()
    }
}
