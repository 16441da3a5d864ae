//! The image backend of trilane: PNG and JPEG, luma as npy, and GIF and Y4M for sequences.

mod color_tree;
mod gif;
mod indexed;
mod jpeg;
mod look;
mod pixels;
mod y4m;

use std::ffi::CStr;

use trilane_api::{
    Backend, ColorDrawing, Drawing, Frame, Host, Request, Result, Setting, Target, Tolerance,
    Traits, Wants,
};
use trilane_support::{FORMAT_OPTION, Format, npy, png};

use crate::gif::Gif;
use crate::jpeg::Jpeg;
use crate::look::Look;
use crate::pixels::Pixels;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Png,
    Jpeg,
    Y4m,
    Gif,
    Npy,
}

impl Format for Kind {
    const EXTENSIONS: &[(&str, Self)] = &[
        ("png", Self::Png),
        ("y4m", Self::Y4m),
        ("gif", Self::Gif),
        ("npy", Self::Npy),
        ("jpg", Self::Jpeg),
        ("jpeg", Self::Jpeg),
    ];

    fn holds_sequences(self) -> bool {
        !matches!(self, Self::Png | Self::Jpeg)
    }
}

/// The backend named `image`.
pub struct Image {
    width: u32,
    height: u32,
    encoder: Encoder,
    /// Whether it draws the scene's own colours, and not luma.
    has_colors: bool,
}

/// Each keeps the last frame in the form in which it was written.
enum Encoder {
    Png8(Pixels<u8>),
    Png16(Pixels<u16>),
    Jpeg(Jpeg),
    Y4m(Pixels<u8>),
    Gif(Gif),
    Npy(Vec<f32>),
}

impl Backend for Image {
    const NAME: &CStr = c"image";
    const DESCRIPTION: &CStr = c"Pictures and video, or luma as a NumPy array";
    const EXTENSIONS: &CStr = c"png jpg jpeg gif y4m npy";
    const OPTIONS: &[Setting] = &[
        Setting::new(c"tint", c"white", c"The colour of a fully lit white face"),
        Setting::new(c"background", c"black", c"A colour, or transparent in a PNG"),
        Setting::new(c"bits", c"8", c"The bits of a PNG's samples, 8 or 16"),
        Setting::new(c"quality", c"90", c"The quality of a JPEG, 1 to 100"),
        FORMAT_OPTION,
    ];
    const TRAITS: Traits = Traits::BINARY;

    fn open(request: &Request, host: &mut Host) -> Result<(Self, Target)> {
        let kind = Kind::choose(request)?;
        let look = Look::new(request)?;
        let deep = match request.option("bits")? {
            8u32 => false,
            16 => true,
            bits => return Err(format!("option bits={bits}: expected 8 or 16").into()),
        };
        let encoder = match kind {
            Kind::Png if deep => Encoder::Png16(Pixels::new(look)),
            Kind::Png => Encoder::Png8(Pixels::new(look)),
            Kind::Npy => {
                let frames = request.sequence.map(|sequence| sequence.frames);
                let sides = [request.height, request.width].map(u64::from);
                npy::write_header::<f32>(host, &Vec::from_iter(frames.into_iter().chain(sides)))?;
                Encoder::Npy(Vec::new())
            }
            _ if deep => return Err("this format has 8 bits a sample: use png for bits=16".into()),
            _ if look.background.is_none() => {
                return Err("this format has no alpha: use png for a transparent background".into());
            }
            Kind::Jpeg => Encoder::Jpeg(Jpeg::new(request, look)?),
            Kind::Gif => Encoder::Gif(Gif::new(request, look)?),
            Kind::Y4m => {
                y4m::write_header(host, request, look)?;
                Encoder::Y4m(Pixels::new(look))
            }
        };
        let blends = kind != Kind::Npy && look.shows_coverage();
        let has_colors = kind != Kind::Npy && look.has_colors;
        let wants = match (has_colors, blends) {
            (true, _) => Wants::RGBA,
            (false, true) => Wants::LUMA | Wants::COVERAGE,
            (false, false) => Wants::LUMA,
        };
        Ok((
            Self { width: request.width, height: request.height, encoder, has_colors },
            request.target(wants),
        ))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        let Self { width, height, .. } = *self;
        match &mut self.encoder {
            Encoder::Png8(pixels) => {
                png::write(host, width, height, pixels.channels(), pixels.paint(frame))?;
            }
            Encoder::Png16(pixels) => {
                png::write(host, width, height, pixels.channels(), pixels.paint(frame))?;
            }
            Encoder::Jpeg(jpeg) => jpeg.write(host, frame)?,
            Encoder::Y4m(pixels) => y4m::write_frame(host, pixels.channels(), pixels.paint(frame))?,
            Encoder::Gif(gif) => gif.write_frame(host, frame)?,
            Encoder::Npy(values) => {
                frame.luma.clone_into(values);
                npy::write_values(host, values)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, host: &mut Host) -> Result<()> {
        match &mut self.encoder {
            Encoder::Gif(gif) => gif.finish(host),
            _ => Ok(()),
        }
    }

    fn hand_back_color(&mut self, _: &mut Host) -> Result<Option<ColorDrawing>> {
        Ok(match &self.encoder {
            Encoder::Png8(pixels) | Encoder::Y4m(pixels) => pixels.color_drawing(),
            Encoder::Png16(pixels) => pixels.color_drawing(),
            Encoder::Gif(gif) => gif.color_drawing(),
            Encoder::Jpeg(_) | Encoder::Npy(_) => None,
        })
    }

    fn hand_back(&mut self, _: &mut Host) -> Result<Option<Drawing>> {
        if self.has_colors {
            return Ok(None);
        }
        Ok(Some(match &self.encoder {
            Encoder::Png8(pixels) | Encoder::Y4m(pixels) => pixels.drawing(),
            Encoder::Png16(pixels) => pixels.drawing(),
            Encoder::Gif(gif) => gif.drawing(),
            // Only a decoder could say what it shows.
            Encoder::Jpeg(_) => return Ok(None),
            Encoder::Npy(values) => {
                Drawing { luma: values.clone(), depth: None, tolerance: Tolerance::default() }
            }
        }))
    }
}
