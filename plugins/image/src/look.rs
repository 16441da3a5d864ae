//! The colours that a picture is painted in.

use trilane_api::{Request, Result, Wants};
use trilane_support::{Color, Premultiplied};

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub(crate) tint: Color,
    /// `None` is transparent.
    pub(crate) background: Option<Color>,
    /// Whether the scene has colours of its own, which the tint multiplies.
    pub(crate) has_colors: bool,
}

impl Look {
    pub(crate) fn new(request: &Request) -> Result<Self> {
        let background = match request.option::<String>("background")?.as_str() {
            "transparent" | "none" => None,
            _ => Some(request.option("background")?),
        };
        Ok(Self {
            tint: request.option("tint")?,
            background,
            has_colors: request.offers.contains(Wants::RGBA),
        })
    }

    /// Luma comes blended over black, so any other background needs the coverage too.
    pub(crate) fn shows_coverage(self) -> bool {
        self.background != Some(Color::BLACK)
    }

    pub(crate) fn is_grey(self) -> bool {
        !self.has_colors && self.tint.is_grey() && self.background.is_none_or(Color::is_grey)
    }

    /// The colour of a pixel. Shade, coverage and the result all run from 0 to `full`.
    #[inline]
    pub(crate) fn mix(self, shade: u32, coverage: u32, full: u32) -> [u32; 3] {
        self.mix_channels([shade; 3], coverage, full)
    }

    /// What one of the scene's own colours shows as, from 0 to 255.
    #[inline]
    pub(crate) fn show(self, Premultiplied([red, green, blue, alpha]): Premultiplied) -> [u8; 3] {
        self.mix_channels([red, green, blue].map(u32::from), alpha.into(), 255).map(|it| it as u8)
    }

    #[inline]
    fn mix_channels(self, shades: [u32; 3], coverage: u32, full: u32) -> [u32; 3] {
        let background = self.background.unwrap_or(Color::BLACK);
        std::array::from_fn(|channel| {
            let lit = u32::from(self.tint.0[channel]) * shades[channel];
            let behind = u32::from(background.0[channel]) * (full - coverage);
            ((lit + behind + 127) / 255).min(full)
        })
    }
}
