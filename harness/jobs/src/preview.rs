//! A job's picture as pixels in memory.

use std::io::Cursor;

use trilane::{Size, with_default_float_mode};

use crate::{Error, Job, Observer, OutputOptions, Result, render};

/// The pixels of a PNG.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preview {
    /// In pixels.
    pub size: Size,
    /// The bytes in a pixel: 1 for grey, 2 with alpha, 3 for RGB, and 4 with alpha.
    pub channels: usize,
    /// Row by row, from the top.
    pub pixels: Vec<u8>,
}

impl Job {
    /// The first frame, as a PNG of it would show it in 8 bits. The job's outputs are not written.
    ///
    /// # Errors
    ///
    /// As [`Job::run`].
    pub fn preview(&self) -> Result<Preview> {
        self.preview_with(&())
    }

    /// The same, with notes for `observer`.
    ///
    /// # Errors
    ///
    /// As [`Job::run_with`].
    pub fn preview_with(&self, observer: &dyn Observer) -> Result<Preview> {
        // Going through the file's format costs little, and leaves one place that paints pixels.
        let job = Self { outputs: OutputOptions::default(), ..self.clone() }.with_picture("{}.png");
        let file = with_default_float_mode(|| render::first_picture(&job, observer))?;
        decode(&file).map_err(Error::failed)
    }
}

fn decode(file: &[u8]) -> Result<Preview, png::DecodingError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let png::OutputInfo { width, height, color_type, .. } = reader.next_frame(&mut pixels)?;
    Ok(Preview { size: Size::new(width, height), channels: color_type.samples(), pixels })
}
