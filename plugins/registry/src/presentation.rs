//! What a host makes of a scene for one backend: its colours, and the touches of a preview.

use trilane::layers::Layer;
use trilane::{Buffers, Outputs};
use trilane_api::Wants;

/// The share of its brightness that a line takes from a surface.
const LINE_DARKNESS: f32 = 0.45;
/// A scene with more sheen than this is so dark that its lines are light instead, by that share.
const DARK_SHEEN: f32 = 0.2;
const LINE_LIGHTNESS: f32 = 0.3;
/// So are the lines on any surface whose bytes are all under this.
const BLACK: u8 = 12;

/// How a scene is shown to a backend. The default is luma alone, as the scene has it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Presentation {
    /// Whether colour is offered. Set it to [`Scene::has_color`](trilane::Scene::has_color).
    pub color: bool,
    /// Whether shading is smooth whatever the scene says, for a backend that takes no triangles.
    pub smooth: bool,
    /// The share of the light, from 0 to 1, that even a black surface gives back. A dark model
    /// needs some to show its shape.
    pub sheen: f32,
    /// Whether faint lines mark where depth takes a step, such as an outline or engraved lettering,
    /// for a backend that takes no triangles. A frame with a lens or motion blur has none.
    pub lines: bool,
}

impl Presentation {
    /// Colour if the scene has any, and nothing changed.
    pub fn of(scene: &trilane::Scene) -> Self {
        Self { color: scene.has_color(), ..Self::default() }
    }

    /// Those of its touches that change any of these buffers.
    pub(crate) fn for_buffers(self, buffers: Outputs) -> Self {
        let sheen = if buffers.contains(Outputs::RGBA) { self.sheen } else { 0.0 };
        let lines = self.lines && buffers.intersects(Outputs::LUMA | Outputs::RGBA);
        Self { color: false, smooth: self.smooth, sheen, lines }
    }

    /// What [`Presentation::add_sheen`] reads.
    pub(crate) fn inputs(self) -> Outputs {
        if self.sheen > 0.0 { Outputs::LUMA | Outputs::COVERAGE } else { Outputs::NONE }
    }

    pub(crate) fn add_sheen(self, buffers: &mut Buffers) {
        let mut target = buffers.target();
        let planes = [Layer::Rgba, Layer::Luma, Layer::Coverage].map(|layer| target.remove(layer));
        let [Some(rgba), Some(luma), Some(coverage)] = planes else { return };
        let [luma, coverage] = [luma, coverage].map(|bytes| bytemuck::cast_slice::<u8, f32>(bytes));
        for ((color, luma), coverage) in rgba.as_chunks_mut().0.iter_mut().zip(luma).zip(coverage) {
            *color = lightened(*color, self.sheen * (luma / coverage));
        }
    }

    /// `shares` says how much of each pixel is line.
    pub(crate) fn draw_lines(self, buffers: &mut Buffers, shares: &[f32]) {
        let mut target = buffers.target();
        let luma = target.remove(Layer::Luma).map(bytemuck::cast_slice_mut::<u8, f32>);
        for (luma, share) in luma.unwrap_or_default().iter_mut().zip(shares) {
            *luma *= 1.0 - LINE_DARKNESS * share;
        }
        let colors = target.remove(Layer::Rgba).unwrap_or_default().as_chunks_mut().0;
        for (color, &share) in colors.iter_mut().zip(shares).filter(|(_, share)| **share > 0.0) {
            let is_black = color[..3].iter().all(|&byte| byte < BLACK);
            *color = match self.sheen > DARK_SHEEN || is_black {
                true => lightened(*color, LINE_LIGHTNESS * share),
                false => darkened(*color, LINE_DARKNESS * share),
            };
        }
    }

    pub(crate) fn offers(self) -> Wants {
        let withheld = if self.color { Wants(0) } else { Wants::RGBA | Wants::LIST_COLORS };
        Wants(Wants::KNOWN.0 & !withheld.0)
    }
}

/// A colour that is moved towards white by `share`. Zeros stay zeros, since nothing is there.
pub(crate) fn lightened([red, green, blue, alpha]: [u8; 4], share: f32) -> [u8; 4] {
    let share = if alpha > 0 { share.min(1.0) } else { 0.0 };
    let lighten = |byte: u8| byte + (f32::from(255 - byte) * share + 0.5) as u8;
    [lighten(red), lighten(green), lighten(blue), alpha]
}

fn darkened([red, green, blue, alpha]: [u8; 4], share: f32) -> [u8; 4] {
    let darken = |byte: u8| (f32::from(byte) * (1.0 - share) + 0.5) as u8;
    [darken(red), darken(green), darken(blue), alpha]
}
