//! Surfaces that are all but invisible, and so must not decide the framing.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use trilane::{
    Alpha, Appearance, Attribute, Material, Materials, Mesh, MeshData, Object, Scene, Size, Texture,
};
use trilane_formats::FAINT_ALPHA;

/// A surface whose mean alpha is faint is nearly clear, if less than this share of it is half solid.
const CLEAR_SOLID_SHARE: f32 = 0.01;
/// Enough texels a side to tell a texture's mean alpha.
const SAMPLED_SIDE: u32 = 33;

/// The shape of a scene without what is all but invisible, such as a ground plane, unless that is
/// all of it.
pub(crate) fn plainly_visible(scene: &Scene) -> Cow<'_, Scene> {
    let mut faint = HashMap::new();
    for Object { mesh, .. } in scene.objects.iter().filter(|_| scene.materials == Materials::Use) {
        faint.entry(Arc::as_ptr(mesh)).or_insert_with(|| faint_materials(mesh));
    }
    faint.retain(|_, materials| materials.contains(&true));
    if faint.is_empty() {
        return Cow::Borrowed(scene);
    }
    let mut parts = HashMap::new();
    let mut visible = scene.clone();
    visible.objects.retain_mut(|object| {
        let key = Arc::as_ptr(&object.mesh);
        let Some(faint) = faint.get(&key) else { return true };
        let part = parts.entry(key).or_insert_with(|| visible_part(&object.mesh, faint));
        part.clone().map(|part| object.mesh = part).is_some()
    });
    if visible.bounds().is_some() { Cow::Owned(visible) } else { Cow::Borrowed(scene) }
}

/// The triangles of a mesh whose materials are not `faint`.
fn visible_part(mesh: &Mesh, faint: &[bool]) -> Option<Arc<Mesh>> {
    let materials = mesh.appearance().triangle_materials.as_ref();
    let is_kept = |at: usize| !faint[materials.map_or(0, |it| it[at] as usize)];
    let kept = mesh.triangles().iter().enumerate().filter(|&(at, _)| is_kept(at));
    let triangles = Vec::from_iter(kept.map(|(_, &triangle)| triangle));
    let data = MeshData { positions: mesh.positions().to_vec(), triangles, ..MeshData::default() };
    Mesh::from_data_on(data, 1).ok().map(Arc::new)
}

/// Whether each of a mesh's materials is all but invisible.
fn faint_materials(mesh: &Mesh) -> Vec<bool> {
    let materials = mesh.appearance().materials.iter().zip(greatest_vertex_alphas(mesh));
    materials.map(|(material, vertex_alpha)| is_faint(material, vertex_alpha)).collect()
}

/// For each of a mesh's materials.
fn greatest_vertex_alphas(mesh: &Mesh) -> Vec<f32> {
    let Appearance { materials, triangle_materials, colors, .. } = mesh.appearance();
    let counts = |colors: &&Attribute<[f32; 4]>| {
        materials.iter().any(|it| it.alpha != Alpha::Opaque)
            && colors.values().iter().any(|color| color[3] < 1.0)
    };
    let Some(colors) = colors.as_ref().filter(counts) else { return vec![1.0; materials.len()] };
    let mut alphas = vec![0.0; materials.len()];
    for (at, vertices) in mesh.triangles().iter().enumerate() {
        let corners = match colors {
            Attribute::PerVertex(colors) => vertices.map(|vertex| colors[vertex as usize]),
            Attribute::PerCorner(colors) => colors[at],
        };
        let alpha = &mut alphas[triangle_materials.as_ref().map_or(0, |it| it[at] as usize)];
        *alpha = corners.iter().map(|color| color[3]).fold(*alpha, f32::max);
    }
    alphas
}

fn is_faint(material: &Material, vertex_alpha: f32) -> bool {
    let scale = material.base_factor[3] * vertex_alpha;
    let texture = material.base_texture.as_ref().map(|map| &*map.texture);
    match material.alpha {
        Alpha::Opaque => false,
        Alpha::Mask { cutoff } => {
            let is_cut = |texel: &[u8; 4]| scale * (f32::from(texel[3]) / 255.0) < cutoff;
            scale < cutoff || texture.is_some_and(|it| it.rows().flatten().all(is_cut))
        }
        Alpha::Blend => scale < FAINT_ALPHA || texture.is_some_and(|it| is_nearly_clear(it, scale)),
    }
}

/// As a baked shadow is. Leaves, hair and lettering may be as clear on the whole, but are solid in
/// more places. `scale` multiplies its alpha.
fn is_nearly_clear(texture: &Texture, scale: f32) -> bool {
    let Size { width, height } = texture.size();
    let [across, down] = [width, height].map(|side| side.div_ceil(SAMPLED_SIDE) as usize);
    let texels = texture.rows().step_by(down).flat_map(|row| row.iter().step_by(across));
    let (mut count, mut sum, mut solid) = (0.0, 0.0, 0.0);
    for alpha in texels.map(|texel| scale * (f32::from(texel[3]) / 255.0)) {
        (count, sum, solid) = (count + 1.0, sum + alpha, solid + alpha.round());
    }
    sum < FAINT_ALPHA * count && solid < CLEAR_SOLID_SHARE * count
}

#[cfg(test)]
mod tests {
    use trilane::TextureMap;

    use super::*;

    /// Whether a triangle is faint beside a solid one in the same mesh.
    fn is_left_out(alpha: Alpha, factor: f32, texel: u8, vertex: f32) -> bool {
        let texture = Texture::new(Size::new(1, 1), 4, &[0, 0, 0, texel]).unwrap();
        let mut material = Material::new([1.0, 1.0, 1.0, factor]);
        (material.alpha, material.base_texture) = (alpha, Some(TextureMap::new(texture)));
        let mut appearance = Appearance::new(material);
        appearance.materials.push(Material::default());
        appearance.triangle_materials = Some(vec![0, 1]);
        appearance.colors = Some(Attribute::PerCorner(vec![[[vertex; 4]; 3], [[1.0; 4]; 3]]));
        appearance.coordinates[0] = Some(Attribute::PerVertex(vec![[0.0; 2]; 3]));
        let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let mesh = Mesh::new(&positions, &[[0, 1, 2]; 2]).unwrap().with_appearance(appearance);
        plainly_visible(&Scene::new([Object::new(mesh.unwrap())])).triangle_count() == 1
    }

    #[test]
    fn every_source_of_alpha_can_make_a_surface_faint() {
        let (blend, mask) = (Alpha::Blend, Alpha::Mask { cutoff: 0.5 });
        assert!(is_left_out(blend, 1.0, 255, 0.02) && is_left_out(blend, 1.0, 20, 1.0));
        assert!(is_left_out(blend, 0.2, 25, 1.0) && is_left_out(blend, 0.5, 128, 0.5));
        assert!(is_left_out(mask, 1.0, 0, 1.0) && is_left_out(mask, 1.0, 200, 0.5));
        assert!(!is_left_out(blend, 0.5, 128, 1.0) && !is_left_out(mask, 1.0, 128, 1.0));
        assert!(!is_left_out(Alpha::Opaque, 0.0, 0, 0.0));
    }
}
