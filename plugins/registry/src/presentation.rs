//! What a host makes of a scene for one backend: its colours, and the touches of a preview.

use trilane_api::Wants;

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
}

impl Presentation {
    /// Colour if the scene has any, and nothing changed.
    pub fn of(scene: &trilane::Scene) -> Self {
        Self { color: scene.has_color(), ..Self::default() }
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
