//! What a picture that is only for looking at needs, as judged from its scene.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use trilane::glam::DVec3;
use trilane::{
    Alpha, Buffers, Camera, Engine, Material, Materials, Mesh, MeshData, Object, Outputs,
    Projection, Renderer, Scene, Shading, Shadows, Size, Texture,
};
use trilane_formats::FAINT_ALPHA;

/// The faces of a finer mesh are smaller than a preview's samples, so that flat ones look smooth.
const MOST_SMOOTH_TRIANGLES: usize = 5_000_000;
/// The sheen of a black scene. It falls to none as the scene's brightness rises to `DARK`.
const MOST_SHEEN: f32 = 0.4;
const DARK: f32 = 0.4;
/// A scene that is brighter than this would be lost on a white background.
const WHITE: f32 = 0.95;
/// A texture is nearly clear below this mean alpha, if less than this share of it is half solid.
const CLEAR_ALPHA: f32 = 0.05;
const CLEAR_SOLID_SHARE: f32 = 0.01;
/// Enough pixels a side to tell a scene's mean brightness, or a texture's mean alpha. The second is
/// for a scene so thin that the first meets none of it. They are odd, so that one meets its middle.
const GLIMPSES: [u32; 2] = [33, 513];

pub(crate) fn is_worth_smoothing(scene: &Scene) -> bool {
    scene.objects.iter().all(|object| object.mesh.triangles().len() <= MOST_SMOOTH_TRIANGLES)
}

/// A texture brings detail of its own, which lines would disturb, and an unlit surface wants none.
/// But a scene whose `brightness` is near black or white needs its outline in any case.
pub(crate) fn needs_lines(scene: &Scene, brightness: Option<f32>) -> bool {
    let mut materials = scene.objects.iter().flat_map(|it| &it.mesh.appearance().materials);
    brightness.is_some_and(|brightness| !(DARK / 2.0..WHITE).contains(&brightness))
        || scene.materials == Materials::Ignore
        || materials.all(|it| it.base_texture.is_none() && !it.unlit)
}

/// The shape of a scene without what is all but invisible, such as a ground plane, unless that is
/// all of it.
pub(crate) fn plainly_visible(scene: &Scene) -> Cow<'_, Scene> {
    let mut faint = HashMap::new();
    for Object { mesh, .. } in scene.objects.iter().filter(|_| scene.materials == Materials::Use) {
        let materials = &mesh.appearance().materials;
        faint
            .entry(Arc::as_ptr(mesh))
            .or_insert_with(|| Vec::from_iter(materials.iter().map(is_faint)));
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

fn is_faint(material: &Material) -> bool {
    let alpha = material.base_factor[3];
    let texture = material.base_texture.as_ref().map(|map| &*map.texture);
    match material.alpha {
        Alpha::Opaque => false,
        Alpha::Mask { cutoff } => alpha < cutoff,
        Alpha::Blend => alpha < FAINT_ALPHA || texture.is_some_and(is_nearly_clear),
    }
}

/// As a baked shadow is. Leaves, hair and lettering may be as clear on the whole, but are solid in
/// more places.
fn is_nearly_clear(texture: &Texture) -> bool {
    let Size { width, height } = texture.size();
    let [across, down] = [width, height].map(|side| side.div_ceil(GLIMPSES[0]) as usize);
    let texels = texture.rows().step_by(down).flat_map(|row| row.iter().step_by(across));
    let (mut count, mut sum, mut solid) = (0.0, 0.0, 0.0);
    for alpha in texels.map(|texel| f32::from(texel[3]) / 255.0) {
        (count, sum, solid) = (count + 1.0, sum + alpha, solid + alpha.round());
    }
    sum < CLEAR_ALPHA * count && solid < CLEAR_SOLID_SHARE * count
}

/// How much of the light a scene of this `brightness` must give back to show its shape.
pub(crate) fn sheen(brightness: f32) -> f32 {
    MOST_SHEEN * (1.0 - brightness / DARK).max(0.0)
}

/// The mean of the brightest channel in full light, from 0 to 1, as seen from two opposite corners.
pub(crate) fn brightness(scene: &Scene) -> Option<f32> {
    let bounds = plainly_visible(scene).bounds()?;
    let (centre, height) = (bounds.center(), bounds.min.distance(bounds.max));
    let mut lit = scene.clone();
    (lit.ambient, lit.shadows, lit.shading) = (1.0, Shadows::Off, Shading::Flat);
    let mut renderer = Renderer::with(Engine::best(), 1).ok()?;
    GLIMPSES.into_iter().find_map(|side| {
        let mut buffers = Buffers::new(Size::new(side, side), Outputs::RGBA).ok()?;
        let (mut sum, mut weight) = (0_u64, 0_u64);
        for offset in [height, -height] {
            let projection = Projection::Orthographic { height };
            let camera = Camera::look_at_rh(centre + offset, centre, DVec3::Y, projection).ok()?;
            renderer.render(&lit, &camera, &mut buffers).ok()?;
            for &[red, green, blue, alpha] in buffers.rgba() {
                sum += u64::from(red.max(green).max(blue)) * u64::from(alpha);
                weight += 255 * u64::from(alpha);
            }
        }
        (weight > 0).then(|| sum as f32 / weight as f32)
    })
}
