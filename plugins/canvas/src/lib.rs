//! The canvas backend of trilane: one self-contained HTML page that paints runs of equal colour.

mod color_runs;
mod runs;

use std::convert::identity;
use std::ffi::CStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use trilane_api::{
    Backend, ColorDrawing, Drawing, Frame, Host, Request, Result, Setting, Target, Wants,
};
use trilane_support::png::{self, Channels};
use trilane_support::{Escaped, Page, Palette, Premultiplied, flatten};

use crate::color_runs::ColorRuns;
use crate::runs::Runs;

/// The backend named `canvas`.
pub struct Canvas {
    page: Page,
    palette: Palette,
    request: Request,
    runs: Runs,
    /// These take their place if the scene has colours.
    colors: Option<ColorRuns>,
}

impl Canvas {
    /// Begins the page with the canvas, and the frame as a PNG, which shows where scripts are off.
    fn begin(&self, frame: &Frame, host: &mut Host) -> Result<()> {
        let (Request { width, height, title, .. }, palette) = (&self.request, &self.palette);
        let pixels = if self.colors.is_some() {
            let mut pixels = vec![[0; 3]; frame.rgba.len()];
            let show = |color| palette.show(color).0;
            flatten(frame.rgba, &mut pixels, palette.changes_solids(), show, identity);
            pixels
        } else {
            self.runs.colors(palette)
        };
        let mut poster = Vec::new();
        png::write(&mut poster, *width, *height, Channels::Rgb, pixels.as_flattened())?;
        let title = Escaped(title);
        let start = format!(
            r#"<canvas id="picture" width="{width}" height="{height}" role="img" aria-label="{title}"></canvas>
<noscript><img id="poster" alt="{title}" src="data:image/png;base64,"#
        );
        self.page.begin(
            host,
            &[start.as_bytes(), STANDARD.encode(poster).as_bytes(), b"\"></noscript>\n"],
        )
    }
}

impl Backend for Canvas {
    const NAME: &CStr = c"canvas";
    const DESCRIPTION: &CStr = c"A self-contained web page that plays the frames on a canvas";
    const EXTENSIONS: &CStr = c"html htm";
    const OPTIONS: &[Setting] = &Palette::OPTIONS;

    fn open(request: &Request, _: &mut Host) -> Result<(Self, Target)> {
        if !matches!(request.format.as_str(), "" | "html" | "htm") {
            return Err(format!("cannot write {:?}, only html", request.format).into());
        }
        let palette = Palette::new(request)?;
        let colors = request.offers.contains(Wants::RGBA).then(ColorRuns::default);
        let (run_reader, wants) = match colors {
            Some(_) => (include_str!("color_runs.js").to_owned(), Wants::RGBA),
            None => (shade_reader(&palette), Wants::LUMA | Wants::COVERAGE),
        };
        let page =
            Page::new(request, palette.background, &(run_reader + include_str!("paint.js")))?;
        let canvas =
            Self { page, palette, request: request.clone(), runs: Runs::default(), colors };
        Ok((canvas, request.target(wants)))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        if self.colors.is_none() {
            self.runs.find(frame.luma, frame.coverage, self.palette.quantizer);
        }
        // This goes first, so that the runs can have its memory.
        if frame.index == 0 {
            self.begin(frame, host)?;
        }
        let bytes = match &mut self.colors {
            Some(runs) => {
                runs.find(frame.rgba);
                runs.encode(&self.palette)
            }
            None => self.runs.encode(),
        };
        self.page.frame(host, STANDARD.encode(bytes).as_bytes())
    }

    fn finish(&mut self, host: &mut Host) -> Result<()> {
        self.page.finish(host)
    }

    fn hand_back_color(&mut self, _: &mut Host) -> Result<Option<ColorDrawing>> {
        Ok(self.colors.as_ref().map(|runs| Premultiplied::drawing(runs.pixels(), 0.0)))
    }

    fn hand_back(&mut self, _: &mut Host) -> Result<Option<Drawing>> {
        Ok(Some(self.palette.quantizer.drawing(self.runs.shades())))
    }
}

fn shade_reader(palette: &Palette) -> String {
    format!(
        "const BACKGROUND = {:?};\nconst SHADES = {:?};\n{}",
        palette.background.0,
        palette.shades.iter().map(|shade| shade.0).collect::<Vec<_>>(),
        include_str!("runs.js"),
    )
}
