//! The backend: each frame's grid as plain text, or within a `.tuiimg` or `.tui3d` file.

use std::ffi::CStr;
use std::io::Write;

use trilane_api::{
    Backend, ColorDrawing, Drawing, Frame, Host, Request, Result, Sequence, Setting, Target,
    Traits, Wants,
};
use trilane_support::{FORMAT_OPTION, Format};

use crate::{Grid, Header, MAX_SIDE, Mode, Style, Timing};

/// The rate that a `.tui3d` of a still states.
const STILL_FPS: f64 = 30.0;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Image,
    Sequence,
}

impl Format for Kind {
    const EXTENSIONS: &[(&str, Self)] =
        &[("txt", Self::Text), ("tuiimg", Self::Image), ("tui3d", Self::Sequence)];

    fn holds_sequences(self) -> bool {
        self != Self::Image
    }
}

/// The backend named `tui`. Its size is in character cells.
#[derive(Debug)]
pub struct Tui {
    style: Style,
    columns: u32,
    rows: u32,
    /// `None` for plain text, whose frames have a blank line between them.
    marker: Option<&'static str>,
    has_colors: bool,
    grid: Grid,
    text: String,
}

impl Backend for Tui {
    const NAME: &CStr = c"tui";
    const DESCRIPTION: &CStr = c"Text for a terminal, sized in character cells";
    const EXTENSIONS: &CStr = c"txt tuiimg tui3d";
    const OPTIONS: &[Setting] = &[
        Setting::new(c"mode", c"ramp", c"ramp, half-block or braille"),
        Setting::new(c"ramp", c" .:-=+*#%@", c"Characters from darkest to brightest"),
        Setting::new(c"background", c"auto", c"dotted, blank, checker or one character"),
        Setting::new(c"backdrop", c"yes", c"Whether an auto background is dotted, and not blank"),
        Setting::new(c"escapes", c"yes", c"With no, half blocks give way to characters"),
        Setting::new(c"cell-aspect", c"0.5", c"A cell's width divided by its height"),
        FORMAT_OPTION,
    ];
    const DEFAULT_SIZE: (u32, u32) = (80, 32);
    const TRAITS: Traits = Traits::TERMINAL.and(Traits::CELLS);

    fn open(request: &Request, host: &mut Host) -> Result<(Self, Target)> {
        let (columns, rows) = (request.width, request.height);
        if columns.max(rows) > MAX_SIDE {
            return Err(format!("{columns}x{rows} cells is more than {MAX_SIDE} a side").into());
        }
        let mut style = Style::default();
        for key in Style::KEYS {
            style.set(key, &request.option::<String>(key)?)?;
        }
        let header = header(request)?;
        if let Some(header) = header {
            if style.mode == Mode::HalfBlock {
                return Err("half blocks need escape sequences, which only txt can hold".into());
            }
            write!(host, "{header}")?;
        }
        let (width, height) = style.samples(columns, rows);
        let has_colors = style.mode == Mode::HalfBlock && request.offers.contains(Wants::RGBA);
        let wants = if has_colors { Wants::RGBA } else { Wants::LUMA | Wants::COVERAGE };
        let target = Target { width, height, aspect: style.sample_aspect(), wants };
        let marker = header.as_ref().map(Header::marker);
        Ok((
            Self {
                style,
                columns,
                rows,
                marker,
                has_colors,
                grid: Grid::default(),
                text: String::new(),
            },
            target,
        ))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
        let covered = |sample: usize| frame.coverage[sample] >= 0.5;
        if self.has_colors {
            self.grid.paint_colors(self.columns, self.rows, frame.rgba);
        } else {
            self.grid.paint(&self.style, self.columns, self.rows, frame.luma, covered);
        }
        self.text.clear();
        match self.marker {
            Some(marker) => self.text.extend([marker, "\n"]),
            None if frame.index > 0 => self.text.push('\n'),
            None => {}
        }
        self.grid.write_text(&mut self.text);
        Ok(host.write_all(self.text.as_bytes())?)
    }

    fn hand_back_color(&mut self, _: &mut Host) -> Result<Option<ColorDrawing>> {
        Ok(self.has_colors.then(|| self.grid.color_drawing()))
    }

    fn hand_back(&mut self, _: &mut Host) -> Result<Option<Drawing>> {
        Ok(Some(self.grid.drawing(&self.style)))
    }
}

/// The header of the requested file. Plain text has none.
fn header(request: &Request) -> Result<Option<Header>> {
    let Sequence { frames, fps } =
        request.sequence.unwrap_or(Sequence { frames: 1, fps: STILL_FPS });
    let sequence = match Kind::choose(request)? {
        Kind::Text => return Ok(None),
        Kind::Image => None,
        Kind::Sequence if f64::from(fps as u32) == fps => Some(Timing { fps: fps as u32, frames }),
        Kind::Sequence => {
            return Err(format!("tui3d needs a whole number of frames a second, not {fps}").into());
        }
    };
    Ok(Some(Header { columns: request.width, rows: request.height, sequence }))
}
