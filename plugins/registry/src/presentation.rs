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
/// The brightness in full light from which a surface gets none of [`Presentation::black_sheen`].
const NOT_BLACK: f32 = 0.5;
/// What is less opaque than this has no sheen, which would make a baked shadow glow.
const LEAST_OPACITY: f32 = 0.8;
/// The differences from the background at which an outline is at its fullest, and is gone.
const LOST: f32 = 8.0;
const DISTINCT: f32 = 24.0;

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
    /// The same for surfaces that are nearly black alone, so that other colours stay as they are.
    pub black_sheen: f32,
    /// Whether faint lines mark where depth takes a step, such as an outline or engraved lettering,
    /// for a backend that takes no triangles. A frame with a lens or motion blur has none.
    pub lines: bool,
    /// The background's colour, if a picture in colour is outlined wherever its edge is near that.
    pub outline: Option<[u8; 3]>,
}

impl Presentation {
    /// Colour if the scene has any, and nothing changed.
    pub fn of(scene: &trilane::Scene) -> Self {
        Self { color: scene.has_color(), ..Self::default() }
    }

    /// Those of its touches that change any of these buffers.
    pub(crate) fn for_buffers(self, buffers: Outputs) -> Self {
        let lines = self.lines && buffers.intersects(Outputs::LUMA | Outputs::RGBA);
        let of_color = if buffers.contains(Outputs::RGBA) { self } else { Self::default() };
        Self { color: false, smooth: self.smooth, lines, ..of_color }
    }

    pub(crate) fn has_sheen(self) -> bool {
        self.sheen > 0.0 || self.black_sheen > 0.0
    }

    /// What [`Presentation::add_sheen`] reads.
    pub(crate) fn inputs(self) -> Outputs {
        if self.has_sheen() { Outputs::LUMA | Outputs::COVERAGE } else { Outputs::NONE }
    }

    pub(crate) fn add_sheen(self, buffers: &mut Buffers) {
        let mut target = buffers.target();
        let planes = [Layer::Rgba, Layer::Luma, Layer::Coverage].map(|layer| target.remove(layer));
        let [Some(rgba), Some(luma), Some(coverage)] = planes else { return };
        let [luma, coverage] = [luma, coverage].map(|bytes| bytemuck::cast_slice::<u8, f32>(bytes));
        let pixels = rgba.as_chunks_mut().0.iter_mut().zip(luma).zip(coverage);
        for ((color, luma), &coverage) in pixels.filter(|(_, coverage)| **coverage > 0.0) {
            *color = self.with_sheen(*color, luma / coverage, coverage);
        }
    }

    /// For a pixel of which `coverage` is a surface that has this `luma`.
    pub(crate) fn with_sheen(self, color: [u8; 4], luma: f32, coverage: f32) -> [u8; 4] {
        let [red, green, blue, alpha] = color.map(|byte| f32::from(byte) / 255.0);
        let blackness = (luma - red.max(green).max(blue) / NOT_BLACK).max(0.0);
        // Half a step makes up for the rounding of alpha.
        let opacity = (alpha + 0.5 / 255.0) / coverage;
        let solidity = (opacity - LEAST_OPACITY) / (1.0 - LEAST_OPACITY);
        let share = (self.sheen * luma).max(self.black_sheen * blackness);
        lightened(color, share * solidity.clamp(0.0, 1.0))
    }

    /// An edge is where alpha falls, so this needs no depth.
    pub(crate) fn draw_outline(self, buffers: &mut Buffers) {
        let Some(background) = self.outline else { return };
        let (width, mut target) = (buffers.size().width as usize, buffers.target());
        let colors: &mut [[u8; 4]] =
            target.remove(Layer::Rgba).unwrap_or_default().as_chunks_mut().0;
        let (height, mut falls) = (colors.len() / width, vec![0; width]);
        for y in 0..height {
            let rows = [y.saturating_sub(1), y, (y + 1).min(height - 1)];
            find_falls(rows.map(|y| &colors[y * width..][..width]), &mut falls);
            let row = colors[y * width..].iter_mut().zip(&falls);
            for (color, &fall) in row.filter(|(_, fall)| **fall > 0) {
                *color = outlined(*color, fall, background);
            }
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

/// How much more alpha each pixel of a `row` has than the least of its four neighbours.
fn find_falls([above, row, below]: [&[[u8; 4]]; 3], falls: &mut [u8]) {
    let alpha = |color: &[u8; 4]| (u32::from_le_bytes(*color) >> 24) as u8;
    let fall = |own, other| alpha(own).saturating_sub(alpha(other));
    for (((most, own), above), below) in falls.iter_mut().zip(row).zip(above).zip(below) {
        *most = fall(own, above).max(fall(own, below));
    }
    for (first, own, beside) in [(0, row, &row[1..]), (1, &row[1..], row)] {
        for ((most, own), beside) in falls[first..].iter_mut().zip(own).zip(beside) {
            *most = fall(own, beside).max(*most);
        }
    }
}

fn outlined(color: [u8; 4], fall: u8, background: [u8; 3]) -> [u8; 4] {
    let difference = (0..3).map(|k| color[k].abs_diff(background[k])).fold(0, u8::max);
    let likeness = (DISTINCT - f32::from(difference)) / (DISTINCT - LOST);
    let share = likeness.clamp(0.0, 1.0) * f32::from(fall) / f32::from(color[3]);
    match background.iter().all(|&byte| byte < 128) {
        true => lightened(color, LINE_LIGHTNESS * share),
        false => darkened(color, LINE_DARKNESS * share),
    }
}

/// A colour that is moved towards white by `share`. Zeros stay zeros, since nothing is there.
fn lightened([red, green, blue, alpha]: [u8; 4], share: f32) -> [u8; 4] {
    let share = if alpha > 0 { share.min(1.0) } else { 0.0 };
    let lighten = |byte: u8| byte + (f32::from(255 - byte) * share + 0.5) as u8;
    [lighten(red), lighten(green), lighten(blue), alpha]
}

fn darkened([red, green, blue, alpha]: [u8; 4], share: f32) -> [u8; 4] {
    let darken = |byte: u8| (f32::from(byte) * (1.0 - share) + 0.5) as u8;
    [darken(red), darken(green), darken(blue), alpha]
}
