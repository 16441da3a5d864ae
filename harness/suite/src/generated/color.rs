//! Colours and textures for meshes that have none.

use trilane::glam::Vec3;
use trilane::{Appearance, Attribute, Material, Mesh, Size, Texture, TextureMap};

use crate::Result;

/// Chequers of changing colour under a fine grain. Alpha falls away from the middle of each.
pub fn chequers(size: Size) -> Result<Texture> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut texel = |x: u32, y: u32| {
        // In 256ths of the texture, and then of a chequer, from its middle.
        let [u, v] = [256 * x / size.width, 256 * y / size.height];
        let [across, down] = [u, v].map(|at| (at * 4 % 256).abs_diff(128));
        let blue = if (u / 64 + v / 64).is_multiple_of(2) { 224 } else { 0 };
        let [red, green, blue] = [u * 7 / 8, v * 7 / 8, blue].map(|it| it + random.u32(0..32));
        [red, green, blue, 350_u32.saturating_sub(2 * (across + down)).min(255)].map(|it| it as u8)
    };
    let texels = (0..size.width * size.height).map(|at| texel(at % size.width, at / size.width));
    Ok(Texture::new(size, 4, Vec::from_iter(texels).as_flattened())?)
}

/// `material`, with its textures projected onto `mesh` at a slant, so many times in a unit of length.
pub fn projected(mesh: &Mesh, material: Material, repeats: f32) -> Appearance {
    let axes = [Vec3::new(0.8, 0.1, 0.6), Vec3::new(-0.3, 0.9, 0.4)];
    let project = |&position: &[f32; 3]| axes.map(|axis| repeats * axis.dot(position.into()));
    let mut appearance = Appearance::new(material);
    appearance.coordinates[0] =
        Some(Attribute::PerVertex(mesh.positions().iter().map(project).collect()));
    appearance
}

/// `mesh` under a large, opaque texture.
pub fn textured(mesh: Mesh) -> Result<Mesh> {
    let mut material = Material::default();
    material.base_texture = Some(TextureMap::new(chequers(Size::new(1024, 1024))?));
    let appearance = projected(&mesh, material, 1.0);
    Ok(mesh.with_appearance(appearance)?)
}

/// `mesh` with a colour for each vertex.
pub fn stained(mesh: Mesh) -> Result<Mesh> {
    let color = |&[x, y, z]: &[f32; 3]| [x, y, z, 1.0].map(|at| 0.5 + 0.5 * libm::sinf(5.0 * at));
    let mut appearance = Appearance::default();
    appearance.colors = Some(Attribute::PerVertex(mesh.positions().iter().map(color).collect()));
    Ok(mesh.with_appearance(appearance)?)
}
