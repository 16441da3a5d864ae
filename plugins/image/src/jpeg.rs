//! Baseline JPEG, encoded in integers alone, so that every CPU writes the same bytes.

use std::io::Write;

use jpeg_encoder::{ColorType, Encoder};
use trilane_api::{Frame, Request, Result};
use trilane_support::png::Channels;
use trilane_support::signature;

use crate::look::Look;
use crate::pixels::Pixels;

/// The application segment that says who wrote the file.
const SIGNATURE_SEGMENT: u8 = 15;

pub(crate) struct Jpeg {
    pixels: Pixels<u8>,
    size: [u16; 2],
    quality: u8,
}

impl Jpeg {
    pub(crate) fn new(request: &Request, look: Look) -> Result<Self> {
        let quality = request.option("quality")?;
        if !(1..=100).contains(&quality) {
            return Err(format!("option quality={quality}: expected 1 to 100").into());
        }
        let size = [request.width.try_into()?, request.height.try_into()?];
        Ok(Self { pixels: Pixels::new(look), size, quality })
    }

    pub(crate) fn write(&mut self, out: &mut impl Write, frame: &Frame) -> Result<()> {
        let is_grey = self.pixels.channels() == Channels::Grey;
        let color = if is_grey { ColorType::Luma } else { ColorType::Rgb };
        // The encoder writes a few bytes at a time.
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, self.quality);
        encoder.add_app_segment(SIGNATURE_SEGMENT, signature::mark())?;
        encoder.encode(self.pixels.paint(frame), self.size[0], self.size[1], color)?;
        Ok(out.write_all(&file)?)
    }
}
