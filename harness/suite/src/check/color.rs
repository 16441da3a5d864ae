//! Small, fixed scenes that between them use every feature of a material.

use std::sync::Arc;

use trilane::{
    Alpha, Attribute, Cull, Filter, Material, Mesh, Object, Outputs, Sampler, Scene, Shading,
    Shadows, Size, TextureMap, Wrap,
};

use super::scenes::{clipped, lit, orthographic, two_views};
use crate::generated::{chequers, projected, stained};
use crate::{Result, Workload};

pub(super) fn scenes() -> Result<Vec<Workload>> {
    let (cut, blend) = (Alpha::Mask { cutoff: 0.5 }, Alpha::Blend);
    let colored = |name: &str, workload: Workload, alphas: &[Alpha]| {
        let scene = color(workload.scene, alphas)?;
        let outputs = Outputs::DEPTH | Outputs::RGBA;
        Ok::<_, crate::Error>(Workload { name: name.into(), scene, outputs, ..workload })
    };
    let under = |shading, shadows| two_views("", lit(shading, shadows)?);
    Ok(vec![
        colored("textured", under(Shading::Smooth, Shadows::Off)?, &[Alpha::Opaque])?,
        colored("textured and clipped", clipped()?, &[Alpha::Opaque, cut])?,
        colored("textured and orthographic", orthographic()?, &[Alpha::Opaque, blend])?,
        colored("cut out", under(Shading::Flat, Shadows::Pixel)?, &[Alpha::Opaque, cut, cut])?,
        colored("blended", under(Shading::Smooth, Shadows::Pixel)?, &[cut, blend, blend])?,
    ])
}

/// Gives each object another sampler and kind of material, and the `alphas` in turn.
pub(super) fn color(mut scene: Scene, alphas: &[Alpha]) -> Result<Scene> {
    let textures =
        [Arc::new(chequers(Size::new(256, 128))?), Arc::new(chequers(Size::new(45, 75))?)];
    for (index, Object { mesh, cull, .. }) in scene.objects.iter_mut().enumerate() {
        let mut map = TextureMap::new(Arc::clone(&textures[index % 2]));
        if index > 0 {
            let filter = |is_linear| if is_linear { Filter::Linear } else { Filter::Nearest };
            let wraps = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp];
            map.sampler = Sampler {
                magnify: filter(index != 3),
                minify: filter(index % 2 == 0),
                mipmap: (index != 4).then(|| filter(index != 2)),
                wrap: [wraps[index % 3], wraps[index / 2 % 3]],
            };
        }
        let mut material = Material::new([1.0, 0.9, 0.8, if index == 2 { 0.6 } else { 1.0 }]);
        (material.alpha, material.unlit) = (alphas[index % alphas.len()], index == 5);
        material.base_texture = Some(map.clone());
        if index == 1 {
            (map.coordinate_set, map.transform) = (1, [[0.0, 2.0, 0.3], [-1.5, 0.0, 0.0]]);
            (material.emissive_factor, material.emissive_texture) = ([0.3, 0.1, 0.0], Some(map));
        }

        let mut appearance = projected(mesh, material, 1.3);
        let triangles = mesh.triangles().len();
        let corners = vec![[[0.0, 0.0], [0.2, 0.0], [0.0, 0.3]]; triangles];
        appearance.coordinates[1] = Some(Attribute::PerCorner(corners));
        if index == 3 {
            appearance.colors = stained(Mesh::clone(mesh))?.appearance().colors.clone();
            appearance.materials.push(Material::new([0.9, 0.5, 0.1, 1.0]));
            appearance.triangle_materials =
                Some((0..triangles as u32).map(|at| at / 6 % 2).collect());
        }
        if appearance.materials[0].alpha != Alpha::Opaque {
            *cull = Cull::None;
        }
        *mesh = Arc::new(Mesh::clone(mesh).with_appearance(appearance)?);
    }
    Ok(scene)
}
