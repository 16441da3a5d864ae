//! Baseline JPEG, encoded in integers alone, so that every CPU writes the same bytes.

use std::io::Write;

use libjpeg_turbo_rs::{Encoder, PixelFormat, SavedMarker, Subsampling};
use trilane_api::{Frame, Request, Result};
use trilane_support::png::Channels;
use trilane_support::signature;

use crate::look::Look;
use crate::pixels::Pixels;

/// APP15, the segment that says who wrote the file.
const SIGNATURE_SEGMENT: u8 = 0xef;

/// Below this quality, colours have half the resolution.
const FULL_COLOR_QUALITY: u8 = 90;

pub(crate) struct Jpeg {
    pixels: Pixels<u8>,
    size: [usize; 2],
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
        let format = if is_grey { PixelFormat::Grayscale } else { PixelFormat::Rgb };
        let is_full = is_grey || self.quality >= FULL_COLOR_QUALITY;
        let file = Encoder::new(self.pixels.paint(frame), self.size[0], self.size[1], format)
            .quality(self.quality)
            .subsampling(if is_full { Subsampling::S444 } else { Subsampling::S420 })
            .saved_marker(SavedMarker { code: SIGNATURE_SEGMENT, data: signature::mark() })
            .encode()?;
        Ok(out.write_all(&file)?)
    }
}
