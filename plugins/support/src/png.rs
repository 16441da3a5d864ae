//! PNG encoding, tuned for speed rather than size.

use std::borrow::Cow;
use std::io::{self, Write};

use ::png::{BitDepth, ColorType, Compression, Encoder};

/// The samples of a pixel, in their order. Alpha is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// Grey.
    Grey,
    /// Grey and alpha.
    GreyAlpha,
    /// Red, green and blue.
    Rgb,
    /// Red, green, blue and alpha.
    Rgba,
}

/// A sample of a PNG: `u8` or `u16`.
pub trait Sample: Copy {
    /// The samples as the file holds them.
    fn big_endian(samples: &[Self]) -> Cow<'_, [u8]>;
}

impl Sample for u8 {
    fn big_endian(samples: &[u8]) -> Cow<'_, [u8]> {
        samples.into()
    }
}

impl Sample for u16 {
    fn big_endian(samples: &[u16]) -> Cow<'_, [u8]> {
        samples
            .iter()
            .map(|sample| sample.to_be_bytes())
            .collect::<Vec<_>>()
            .into_flattened()
            .into()
    }
}

/// Writes a whole PNG file from rows of samples, top row first.
pub fn write<S: Sample>(
    out: impl Write,
    width: u32,
    height: u32,
    channels: Channels,
    samples: &[S],
) -> io::Result<()> {
    let mut encoder = Encoder::new(out, width, height);
    encoder.set_color(match channels {
        Channels::Grey => ColorType::Grayscale,
        Channels::GreyAlpha => ColorType::GrayscaleAlpha,
        Channels::Rgb => ColorType::Rgb,
        Channels::Rgba => ColorType::Rgba,
    });
    encoder.set_depth(if size_of::<S>() == 1 { BitDepth::Eight } else { BitDepth::Sixteen });
    encoder.set_compression(Compression::Fastest);
    let write = || {
        let [keyword, text] = crate::signature::SOFTWARE.map(String::from);
        encoder.add_text_chunk(keyword, text)?;
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&S::big_endian(samples))?;
        writer.finish()
    };
    write().map_err(|error| match error {
        // Unwrapped, so that callers can still tell a closed pipe from a full disk.
        ::png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    })
}
