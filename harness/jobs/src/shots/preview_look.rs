//! What a picture that is only for looking at needs, as judged from its scene.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use trilane::glam::DVec3;
use trilane::{
    Alpha, Appearance, Buffers, Camera, Engine, Material, Materials, Mesh, Object, Outputs,
    Projection, Renderer, Scene, Size,
};
use trilane_formats::FAINT_ALPHA;

/// The faces of a finer mesh are about as small as pixels, and its normals take long to find.
const MOST_SMOOTH_TRIANGLES: usize = 200_000;
/// The sheen of a black scene. It falls to none as the scene's brightness rises to `DARK`.
const MOST_SHEEN: f32 = 0.4;
const DARK: f32 = 0.4;
/// Enough pixels to tell a scene's mean brightness.
const GLIMPSE: Size = Size::new(32, 32);

pub(crate) fn is_worth_smoothing(scene: &Scene) -> bool {
    scene.objects.iter().all(|object| object.mesh.triangles().len() <= MOST_SMOOTH_TRIANGLES)
}

/// The shape of a scene without what is all but invisible, such as a ground plane, unless that is
/// all of it.
pub(crate) fn plainly_visible(scene: &Scene) -> Cow<'_, Scene> {
    let has_faint = |object: &Object| object.mesh.appearance().materials.iter().any(is_faint);
    if scene.materials == Materials::Ignore || !scene.objects.iter().any(has_faint) {
        return Cow::Borrowed(scene);
    }
    let mut parts = HashMap::new();
    let mut visible = scene.clone();
    visible.objects.retain_mut(|object| {
        if !has_faint(object) {
            return true;
        }
        let part =
            parts.entry(Arc::as_ptr(&object.mesh)).or_insert_with(|| visible_part(&object.mesh));
        part.clone().map(|part| object.mesh = part).is_some()
    });
    if visible.bounds().is_some() { Cow::Owned(visible) } else { Cow::Borrowed(scene) }
}

/// The triangles whose materials are not faint, of a mesh that has a faint one.
fn visible_part(mesh: &Mesh) -> Option<Arc<Mesh>> {
    let Appearance { materials, triangle_materials, .. } = mesh.appearance();
    let material =
        |at: usize| &materials[triangle_materials.as_ref().map_or(0, |it| it[at] as usize)];
    let kept = mesh.triangles().iter().enumerate().filter(|&(at, _)| !is_faint(material(at)));
    let triangles = Vec::from_iter(kept.map(|(_, &triangle)| triangle));
    Mesh::new(mesh.positions(), &triangles).ok().map(Arc::new)
}

fn is_faint(material: &Material) -> bool {
    match material.alpha {
        Alpha::Opaque => false,
        Alpha::Mask { cutoff } => material.base_factor[3] < cutoff,
        Alpha::Blend => material.base_factor[3] < FAINT_ALPHA,
    }
}

/// How much of the light a scene must give back, whatever its colours, to show its shape.
pub(crate) fn sheen(scene: &Scene) -> f32 {
    let brightness = brightness(scene).unwrap_or(1.0);
    MOST_SHEEN * (1.0 - brightness / DARK).max(0.0)
}

/// The mean of the albedo's brightest channel, from 0 to 1, as seen from two opposite corners.
fn brightness(scene: &Scene) -> Option<f32> {
    let bounds = plainly_visible(scene).bounds()?;
    let (centre, height) = (bounds.center(), bounds.min.distance(bounds.max));
    let mut renderer = Renderer::with(Engine::best(), 1).ok()?;
    let mut buffers = Buffers::new(GLIMPSE, Outputs::ALBEDO).ok()?;
    let (mut sum, mut weight) = (0u32, 0u32);
    for side in [height, -height] {
        let projection = Projection::Orthographic { height };
        let camera = Camera::look_at_rh(centre + side, centre, DVec3::Y, projection).ok()?;
        renderer.render(scene, &camera, &mut buffers).ok()?;
        for &[red, green, blue, alpha] in buffers.albedo() {
            sum += u32::from(red.max(green).max(blue)) * u32::from(alpha);
            weight += 255 * u32::from(alpha);
        }
    }
    (weight > 0).then(|| sum as f32 / weight as f32)
}
