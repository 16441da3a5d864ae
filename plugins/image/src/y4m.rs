//! YUV4MPEG2: uncompressed video that encoders read from a pipe.
//!
//! It is written at full range, and without chroma subsampling, so that no shade is lost and any
//! size will do.

use std::io::{self, Write};

use trilane_api::{Request, Result};
use trilane_support::png::Channels;

use crate::look::Look;

/// Full-range BT.601 in 16 fractional bits: the weights of red, green and blue, and an offset.
const PLANES: [([i32; 3], i32); 3] =
    [([19595, 38470, 7471], 0), ([-11058, -21710, 32768], 128), ([32768, -27439, -5329], 128)];

pub(crate) fn write_header(mut out: impl Write, request: &Request, look: Look) -> Result<()> {
    let fps = request.sequence.map_or(1.0, |sequence| sequence.fps);
    if !(0.001..=1e6).contains(&fps) {
        return Err(format!("y4m cannot play at {fps} frames a second").into());
    }
    let seconds = if fps.fract() == 0.0 { 1.0 } else { 1000.0 };
    let frames = (fps * seconds).round();
    let colors = if look.is_grey() { "mono" } else { "444" };
    let (width, height) = (request.width, request.height);
    Ok(writeln!(
        out,
        "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C{colors} XCOLORRANGE=FULL"
    )?)
}

pub(crate) fn write_frame(
    mut out: impl Write,
    channels: Channels,
    pixels: &[u8],
) -> io::Result<()> {
    out.write_all(b"FRAME\n")?;
    if channels == Channels::Grey {
        return out.write_all(pixels);
    }
    let (pixels, _) = pixels.as_chunks::<3>();
    PLANES.into_iter().try_for_each(|(weights, offset)| {
        let convert = |pixel: &[u8; 3]| {
            let sum: i32 =
                pixel.iter().zip(weights).map(|(&c, weight)| i32::from(c) * weight).sum();
            (((sum + 0x8000) >> 16) + offset).min(255) as u8
        };
        out.write_all(&pixels.iter().map(convert).collect::<Vec<_>>())
    })
}
