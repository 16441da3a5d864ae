//! The 256-colour palette, which more terminals have than true colour.

/// The levels of each channel in the cube of colours, which is entries 16 to 231.
const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// An entry of the palette. Those from 232 are greys, from 8 to 238 out of 255 in steps of 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ink(pub(crate) u8);

impl Ink {
    /// Half the widest gap between greys, which is from 238 to white.
    pub(crate) const GREY_ERROR: f32 = 8.51 / 255.0;
    /// Half the widest gap between the cube's levels.
    pub(crate) const COLOR_ERROR: f32 = 47.51 / 255.0;

    pub(crate) fn grey(luma: f32) -> Self {
        match luma * 255.0 {
            246.5.. => Self(231),
            value @ 4.0.. => Self(232 + (((value - 3.0) / 10.0) as u8).min(23)),
            _ => Self(16),
        }
    }

    /// The nearest of the cube, or a grey if the worst of its channels is nearer still.
    pub(crate) fn nearest(color: [u8; 3]) -> Self {
        let level = |byte: u8| if byte < 48 { 0 } else { (byte.max(75) - 35) / 40 };
        let [red, green, blue] = color;
        let in_cube = Self(16 + 36 * level(red) + 6 * level(green) + level(blue));
        let middle = red.min(green).min(blue).midpoint(red.max(green).max(blue));
        let grey = Self::grey(f32::from(middle) / 255.0);
        let error =
            |ink: Self| ink.color().into_iter().zip(color).map(|(a, b)| a.abs_diff(b)).max();
        if error(grey) < error(in_cube) { grey } else { in_cube }
    }

    pub(crate) fn color(self) -> [u8; 3] {
        match self.0 {
            index @ 232.. => [8 + 10 * (index - 232); 3],
            index => [36, 6, 1].map(|step| LEVELS[usize::from((index - 16) / step % 6)]),
        }
    }

    /// That of a grey.
    pub(crate) fn luma(self) -> f32 {
        f32::from(self.color()[0]) / 255.0
    }
}
