//! Colours that are multiplied by their alpha, so that a background only has to be added.

use trilane_api::{ColorDrawing, Tolerance};

/// Red, green and blue as they show over black, and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Premultiplied(pub [u8; 4]);

impl Premultiplied {
    /// From a colour with straight alpha.
    #[inline]
    pub fn new([red, green, blue, alpha]: [u8; 4]) -> Self {
        if alpha == u8::MAX {
            return Self([red, green, blue, alpha]);
        }
        let scale = |byte: u8| ((u16::from(byte) * u16::from(alpha) + 127) / 255) as u8;
        Self([scale(red), scale(green), scale(blue), alpha])
    }

    /// A picture of these colours to hand back, whose channels may be off by `error` of 1.
    pub fn drawing(colors: impl Iterator<Item = Self>, error: f32) -> ColorDrawing {
        ColorDrawing {
            rgba: colors.map(|Self([red, green, blue, _])| [red, green, blue, 255]).collect(),
            tolerance: Tolerance { luma: error, ..Tolerance::default() },
        }
    }
}
