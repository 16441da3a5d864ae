//! How surfaces are lit and smoothed.

use trilane::glam::DVec3;
use trilane::{Cull, Light, Materials, Scene, Shading, Shadows};
use trilane_formats::MaterialDetail;

use crate::ModelFile;

/// What models are read for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Purpose {
    pub shows_color: bool,
    /// Whether all is only looked at, so that a picture with a fault is better than none.
    pub is_for_looking: bool,
}

impl Purpose {
    pub(crate) const DEPTH: Self = Self { shows_color: false, is_for_looking: false };
    pub(crate) const EVERY_LAYER: Self = Self { shows_color: true, is_for_looking: false };
    pub(crate) const LOOKING: Self = Self { shows_color: true, is_for_looking: true };
}

/// Changes to a scene's own look.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Which faces are left out. By default that is as glTF says, and none in other models or
    /// in [`ViewOptions::views`](crate::ViewOptions::views).
    pub cull: Option<Cull>,
    /// Whether surfaces have their colours and alpha, as they do by default.
    pub materials: Option<Materials>,
    /// Which normals light a surface, and are written. By default they are flat, but a preview
    /// is smooth.
    pub shading: Option<Shading>,
    /// How finely shadows are cast. By default models have none.
    pub shadows: Option<Shadows>,
    /// The shadow map's side. By default it suits the picture.
    pub shadow_map: Option<u32>,
    /// The world's direction towards the light. By default it is over the camera's shoulder.
    pub light: Option<DVec3>,
    /// The brightness of unlit faces, from 0 to 1. By default models have 0.2.
    pub ambient: Option<f32>,
    /// The samples along each side of a picture's pixels. By default a preview has 3, and any
    /// other picture 1.
    pub supersample: Option<u32>,
}

impl Look {
    /// Overrides a scene's own settings. [`Look::supersample`] is the film's, and not among them.
    pub fn apply(&self, scene: &mut Scene) {
        if let Some(cull) = self.cull {
            scene.objects.iter_mut().for_each(|object| object.cull = cull);
        }
        scene.materials = self.materials.unwrap_or(scene.materials);
        scene.shading = self.shading.unwrap_or(scene.shading);
        scene.shadows = self.shadows.unwrap_or(scene.shadows);
        scene.light = self.light.map_or(scene.light, Light::World);
        scene.ambient = self.ambient.unwrap_or(scene.ambient);
        scene.shadow_map_size = self.shadow_map.or(scene.shadow_map_size);
    }

    /// `files`, set to read as much of their materials as will be seen, on at most so many threads.
    pub(crate) fn reading(
        &self,
        files: &[ModelFile],
        purpose: Purpose,
        threads: Option<usize>,
    ) -> Vec<ModelFile> {
        let mut files = files.to_vec();
        for ModelFile { options, .. } in &mut files {
            options.threads = options.threads.or(threads);
            options.tolerates_lost_alpha |= purpose.is_for_looking;
            options.materials = match options.materials {
                _ if self.materials == Some(Materials::Ignore) => MaterialDetail::Ignore,
                MaterialDetail::Cutouts if purpose.shows_color => MaterialDetail::Color,
                detail => detail,
            };
        }
        files
    }
}
