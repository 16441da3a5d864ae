//! The colours that a picture is painted in.

use trilane_api::{Request, Result};
use trilane_support::Colour;

#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub(crate) tint: Colour,
    /// `None` is transparent.
    pub(crate) background: Option<Colour>,
}

impl Look {
    pub(crate) fn new(request: &Request) -> Result<Self> {
        let background = match request.option::<String>("background")?.as_str() {
            "transparent" => None,
            _ => Some(request.option("background")?),
        };
        Ok(Self { tint: request.option("tint")?, background })
    }

    /// Luma comes blended over black, so any other background needs the coverage too.
    pub(crate) fn shows_coverage(self) -> bool {
        self.background != Some(Colour::BLACK)
    }

    pub(crate) fn is_grey(self) -> bool {
        self.tint.is_grey() && self.background.is_none_or(Colour::is_grey)
    }

    /// The colour of a pixel. Shade, coverage and the result all run from 0 to `full`.
    #[inline]
    pub(crate) fn mix(self, shade: u32, coverage: u32, full: u32) -> [u32; 3] {
        let background = self.background.unwrap_or(Colour::BLACK);
        std::array::from_fn(|channel| {
            let lit = u32::from(self.tint.0[channel]) * shade;
            let behind = u32::from(background.0[channel]) * (full - coverage);
            ((lit + behind + 127) / 255).min(full)
        })
    }
}
