//! What a picture that is only for looking at needs, as judged from its scene.

use trilane::glam::DVec3;
use trilane::{
    Buffers, Camera, Engine, Materials, Outputs, Projection, Renderer, Scene, Shading, Shadows,
    Size,
};

use super::faint::plainly_visible;

/// The faces of a finer mesh are smaller than a preview's samples, so that flat ones look smooth.
const MOST_SMOOTH_TRIANGLES: usize = 5_000_000;
/// The sheen of a black scene. It falls to none as the scene's brightness rises to `DARK`.
const MOST_SHEEN: f32 = 0.4;
const DARK: f32 = 0.4;
/// A scene whose dimmest channel is brighter than this would be lost on a white background.
const WHITE: f32 = 0.95;
/// Surfaces whose bytes are all under `BLACK` get this sheen, if they are that share of a scene.
const BLACK_SHEEN: f32 = 0.2;
const BLACK: u8 = 24;
const BLACK_SHARE: f32 = 0.2;
/// Enough pixels a side to tell a scene's mean brightness. The second is for a scene so thin that the
/// first meets none of it. They are odd, so that one meets its middle.
const GLIMPSES: [u32; 2] = [33, 513];

pub(crate) fn is_worth_smoothing(scene: &Scene) -> bool {
    scene.objects.iter().all(|object| object.mesh.triangles().len() <= MOST_SMOOTH_TRIANGLES)
}

/// A texture brings detail of its own, which lines would disturb, and an unlit surface wants none.
/// But a scene that is nearly black or white needs them in any case.
pub(crate) fn needs_lines(scene: &Scene, glimpse: Option<Glimpse>) -> bool {
    let mut materials = scene.objects.iter().flat_map(|it| &it.mesh.appearance().materials);
    glimpse.is_some_and(|it| it.brightest < DARK / 2.0 || it.dimmest >= WHITE)
        || scene.materials == Materials::Ignore
        || materials.all(|it| it.base_texture.is_none() && !it.unlit)
}

/// A scene's colours in full light, as seen from two opposite corners. All run from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Glimpse {
    /// The means of each pixel's brightest channel, and of its dimmest.
    brightest: f32,
    dimmest: f32,
    /// The share that is solid and nearly black.
    black: f32,
}

impl Glimpse {
    pub(crate) fn of(scene: &Scene) -> Option<Self> {
        let bounds = plainly_visible(scene).bounds()?;
        let (centre, height) = (bounds.center(), bounds.min.distance(bounds.max));
        let mut lit = scene.clone();
        (lit.ambient, lit.shadows, lit.shading) = (1.0, Shadows::Off, Shading::Flat);
        let mut renderer = Renderer::with(Engine::best(), 1).ok()?;
        GLIMPSES.into_iter().find_map(|side| {
            let mut buffers = Buffers::new(Size::new(side, side), Outputs::RGBA).ok()?;
            let (mut sums, mut weight) = ([0_u64; 3], 0_u64);
            for offset in [height, -height] {
                let projection = Projection::Orthographic { height };
                let camera =
                    Camera::look_at_rh(centre + offset, centre, DVec3::Y, projection).ok()?;
                renderer.render(&lit, &camera, &mut buffers).ok()?;
                for &[red, green, blue, alpha] in buffers.rgba() {
                    let (brightest, dimmest) = (red.max(green).max(blue), red.min(green).min(blue));
                    let black = if brightest < BLACK && alpha == u8::MAX { u8::MAX } else { 0 };
                    for (sum, byte) in sums.iter_mut().zip([brightest, dimmest, black]) {
                        *sum += u64::from(byte) * u64::from(alpha);
                    }
                    weight += 255 * u64::from(alpha);
                }
            }
            let [brightest, dimmest, black] = sums.map(|sum| sum as f32 / weight as f32);
            (weight > 0).then_some(Self { brightest, dimmest, black })
        })
    }

    /// How much of the light the scene must give back to show its shape.
    pub(crate) fn sheen(self) -> f32 {
        MOST_SHEEN * (1.0 - self.brightest / DARK).max(0.0)
    }

    /// The same for its black parts alone.
    pub(crate) fn black_sheen(self) -> f32 {
        if self.black >= BLACK_SHARE { BLACK_SHEEN } else { 0.0 }
    }
}
