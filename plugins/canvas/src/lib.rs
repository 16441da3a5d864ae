//! The canvas backend of trilane: one self-contained HTML page that paints runs of equal shade.

mod runs;

use std::ffi::CStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use trilane_api::{Backend, Drawing, Frame, Host, Request, Result, Setting, Target, Wants};
use trilane_support::{Escaped, Page, Palette, Quantizer};

use crate::runs::Runs;

/// The backend named `canvas`.
pub struct Canvas {
    page: Page,
    quantizer: Quantizer,
    runs: Runs,
}

impl Backend for Canvas {
    const NAME: &CStr = c"canvas";
    const DESCRIPTION: &CStr = c"A self-contained web page that plays the frames on a canvas";
    const EXTENSIONS: &CStr = c"html htm";
    const OPTIONS: &[Setting] = &Palette::OPTIONS;

    fn open(request: &Request, host: &mut Host) -> Result<(Self, Target)> {
        if !matches!(request.format.as_str(), "" | "html" | "htm") {
            return Err(format!("cannot write {:?}, only html", request.format).into());
        }
        let Palette { background, quantizer, shades } = Palette::new(request)?;
        let picture = format!(
            r#"<canvas id="picture" width="{}" height="{}" role="img" aria-label="{}"></canvas>"#,
            request.width,
            request.height,
            Escaped(&request.title),
        );
        let painter = format!(
            "const BACKGROUND = {:?};\nconst SHADES = {:?};\n{}",
            background.0,
            shades.iter().map(|shade| shade.0).collect::<Vec<_>>(),
            include_str!("paint.js"),
        );
        let page = Page::begin(host, request, background, &picture, &painter)?;
        let canvas = Self { page, quantizer, runs: Runs::default() };
        Ok((canvas, request.target(Wants::LUMA | Wants::COVERAGE)))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        self.runs.find(frame.luma, frame.coverage, self.quantizer);
        self.page.frame(host, STANDARD.encode(self.runs.encode()).as_bytes())
    }

    fn finish(&mut self, host: &mut Host) -> Result<()> {
        self.page.finish(host)
    }

    fn hand_back(&mut self, _: &mut Host) -> Result<Option<Drawing>> {
        Ok(Some(self.quantizer.drawing(self.runs.shades())))
    }
}
