//! A whole backend in Rust, to copy as a start. It writes greyscale PGM pictures.

use std::ffi::CStr;
use std::io::Write;

use trilane_api::{
    Backend, Drawing, Frame, Host, Request, Result, Setting, Target, Tolerance, Wants,
};

struct Pgm {
    header: String,
    white: f32,
    pixels: Vec<u8>,
}

impl Backend for Pgm {
    const NAME: &CStr = c"pgm";
    const DESCRIPTION: &CStr = c"Greyscale Netpbm pictures, one after another";
    const EXTENSIONS: &CStr = c"pgm";
    const OPTIONS: &[Setting] = &[Setting::new(c"white", c"255", c"The brightest value, 1 to 255")];

    fn open(request: &Request, _: &mut Host) -> Result<(Self, Target)> {
        let white: std::num::NonZeroU8 = request.option("white")?;
        let header = format!("P5\n{} {}\n{white}\n", request.width, request.height);
        let backend = Self { header, white: white.get().into(), pixels: Vec::new() };
        Ok((backend, request.target(Wants::LUMA)))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        self.pixels = frame.luma.iter().map(|luma| (luma * self.white).round() as u8).collect();
        host.write_all(self.header.as_bytes())?;
        Ok(host.write_all(&self.pixels)?)
    }

    fn hand_back(&mut self, _: &mut Host) -> Result<Option<Drawing>> {
        let luma = self.pixels.iter().map(|&pixel| f32::from(pixel) / self.white).collect();
        let tolerance = Tolerance { luma: 0.501 / self.white, ..Tolerance::default() };
        Ok(Some(Drawing { luma, depth: None, tolerance }))
    }
}

trilane_api::export_backend!(Pgm);
