//! Colours, and the palette that the browser backends share.

use std::array::from_fn;
use std::fmt::{self, Write};
use std::str::FromStr;

use trilane_api::{Request, Result, Setting, Wants};

use crate::{Premultiplied, Quantizer};

/// For a scene that has no colours of its own.
const USUAL_TINT: Color = Color([0x70, 0xe2, 0xff]);

/// Red, green and blue. It displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

impl Color {
    /// `#000000`.
    pub const BLACK: Self = Self([0; 3]);
    /// `#ffffff`.
    pub const WHITE: Self = Self([255; 3]);

    /// Whether the three channels are equal.
    pub fn is_grey(self) -> bool {
        self.0 == [self.0[0]; 3]
    }

    /// The text `#rrggbb`.
    #[inline]
    pub fn to_hex(self) -> [u8; 7] {
        let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
        let [[r, rr], [g, gg], [b, bb]] = self.0.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        [b'#', r, rr, g, gg, b, bb]
    }

    /// The colour at a brightness from 0 to 1, without gamma.
    pub fn dimmed(self, luma: f32) -> Self {
        Self(self.0.map(|channel| (f32::from(channel) * luma).round() as u8))
    }
}

impl FromStr for Color {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let channels = match text.to_ascii_lowercase().as_str() {
            "grey" | "gray" => Some([128; 3]),
            "black" => Some(Self::BLACK.0),
            "white" => Some(Self::WHITE.0),
            _ if text.contains(',') => decimal_channels(text),
            _ => hex_channels(text.strip_prefix('#').unwrap_or(text)),
        };
        channels
            .map(Self)
            .ok_or("expected #rrggbb, #rgb, R,G,B from 0 to 255, black, grey or white")
    }
}

fn decimal_channels(text: &str) -> Option<[u8; 3]> {
    let channels = text.split(',').map(|channel| channel.trim().parse().ok());
    channels.collect::<Option<Vec<u8>>>()?.try_into().ok()
}

fn hex_channels(text: &str) -> Option<[u8; 3]> {
    let digits = text.chars().map(|digit| Some(digit.to_digit(16)? as u8));
    match digits.collect::<Option<Vec<_>>>()?[..] {
        [r, g, b] => Some([r, g, b].map(|digit| digit * 0x11)),
        [r, rr, g, gg, b, bb] => Some([r << 4 | rr, g << 4 | gg, b << 4 | bb]),
        _ => None,
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_hex().into_iter().try_for_each(|byte| f.write_char(byte.into()))
    }
}

/// Shades from black to a tint, on a background.
#[derive(Clone, Debug)]
pub struct Palette {
    /// The colour where nothing is drawn.
    pub background: Color,
    /// Picks a shade.
    pub quantizer: Quantizer,
    /// The colour of each shade, darkest first.
    pub shades: Vec<Color>,
    /// For each byte of a channel: the shade nearest to it.
    nearest: Box<[Color; 256]>,
    /// For each alpha: what is left of the background.
    behind: Box<[Color; 256]>,
}

impl Palette {
    /// The options that [`Palette::new`] reads.
    pub const OPTIONS: [Setting; 3] = [
        Setting::new(c"tint", c"auto", c"The colour of a fully lit white face"),
        Setting::new(c"background", c"#070c16", c"The colour where nothing is drawn"),
        Setting::new(c"levels", c"256", c"The number of shades, 2 to 256"),
    ];

    /// The palette that a request asks for.
    pub fn new(request: &Request) -> Result<Self> {
        let tint = match request.option::<String>("tint")?.as_str() {
            "auto" if request.offers.contains(Wants::RGBA) => Color::WHITE,
            "auto" => USUAL_TINT,
            _ => request.option("tint")?,
        };
        let levels: u16 = request.option("levels")?;
        if !(2..=256).contains(&levels) {
            return Err(format!("option levels={levels}: expected 2 to 256").into());
        }
        let quantizer = Quantizer::new(levels.into());
        let shades = Vec::from_iter((0..levels).map(|shade| tint.dimmed(quantizer.luma(shade))));
        let background: Color = request.option("background")?;
        let share = |byte: usize| byte as f32 / 255.0;
        let nearest = Box::new(from_fn(|byte| shades[usize::from(quantizer.shade(share(byte)))]));
        let behind = Box::new(from_fn(|alpha| background.dimmed(share(255 - alpha))));
        Ok(Self { background, quantizer, shades, nearest, behind })
    }

    /// What a colour shows as: each channel takes its nearest shade, over the background.
    #[inline]
    pub fn show(&self, Premultiplied(color): Premultiplied) -> Color {
        let behind = self.behind[usize::from(color[3])];
        Color(from_fn(|channel| {
            let shade = self.nearest[usize::from(color[channel])];
            shade.0[channel].saturating_add(behind.0[channel])
        }))
    }

    /// Whether any solid colour shows as another.
    pub fn changes_solids(&self) -> bool {
        (0..=u8::MAX).zip(*self.nearest).any(|(byte, shade)| shade.0 != [byte; 3])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colors_are_read_in_each_spelling() {
        for text in ["#ff8800", "FF8800", "#f80", "255, 136,0"] {
            assert_eq!(text.parse(), Ok(Color([255, 136, 0])), "{text}");
        }
        for text in ["", "#ff88", "#ff880é", "-5,128,300", "1,2", "red;}"] {
            assert!(text.parse::<Color>().is_err(), "{text}");
        }
    }

    #[test]
    fn colors_display_in_hex() {
        assert_eq!(Color([0x01, 0xab, 0xf0]).to_string(), "#01abf0");
    }

    #[test]
    fn shades_run_from_black_to_the_tint() {
        let (tint, quantizer) = (Color([100, 200, 250]), Quantizer::new(256));
        let shown = [-1.0, 0.2, 2.0].map(|luma| tint.dimmed(quantizer.luma(quantizer.shade(luma))));
        assert_eq!(shown, [Color::BLACK, Color([20, 40, 50]), tint]);
    }
}
