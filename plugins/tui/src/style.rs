//! The choices of how luma becomes characters.

use std::str::FromStr;

use trilane_support::Quantizer;
use unicode_width::UnicodeWidthChar;

/// How a picture is shown in character cells. The default is geometry3d's.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    /// What a cell is made of.
    pub mode: Mode,
    /// The characters of [`Mode::Ramp`].
    pub ramp: Ramp,
    /// What [`Mode::Ramp`] shows where nothing is drawn. The other modes leave it blank.
    pub background: Background,
    /// A cell's width divided by its height.
    pub cell_aspect: f32,
}

impl Default for Style {
    fn default() -> Self {
        let ramp = Ramp(" .:-=+*#%@".chars().collect());
        Self { mode: Mode::Ramp, ramp, background: Background::Fill('.'), cell_aspect: 0.5 }
    }
}

impl Style {
    /// The keys of [`Style::set`], in the order in which they overrule each other.
    pub const KEYS: [&str; 6] =
        ["mode", "escapes", "ramp", "backdrop", "background", "cell-aspect"];

    /// Sets a field from the text of the backend's option. The error names the key and the value.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let mut set = || -> Result<(), &str> {
            match key {
                "mode" => self.mode = value.parse()?,
                "ramp" => self.ramp = value.parse()?,
                "background" if value == "auto" => {}
                "background" => self.background = value.parse()?,
                "backdrop" => {
                    self.background = Background::Fill(if is_yes(value)? { '.' } else { ' ' });
                }
                "escapes" if !is_yes(value)? && self.mode == Mode::HalfBlock => {
                    self.mode = Mode::Ramp;
                }
                "escapes" => {}
                "cell-aspect" => {
                    let aspect =
                        value.parse().ok().filter(|aspect| (0.01..=100.0).contains(aspect));
                    self.cell_aspect = aspect.ok_or("expected a number from 0.01 to 100")?;
                }
                _ => return Err("the backend has no such option"),
            }
            Ok(())
        };
        set().map_err(|why| format!("option {key}={value:?}: {why}"))
    }

    /// The width and height to render at, to fill this many cells.
    pub fn samples(&self, columns: u32, rows: u32) -> (u32, u32) {
        let (across, down) = self.mode.samples_per_cell();
        (columns * across, rows * down)
    }

    /// A sample's width divided by its height.
    pub fn sample_aspect(&self) -> f32 {
        let (across, down) = self.mode.samples_per_cell();
        self.cell_aspect * down as f32 / across as f32
    }
}

fn is_yes(value: &str) -> Result<bool, &'static str> {
    matches!(value, "yes" | "no").then_some(value == "yes").ok_or("expected yes or no")
}

/// What a cell is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `ramp`: one sample, as a character that is denser the brighter it is.
    Ramp,
    /// `half-block`: two samples, one above the other, in the colours of a 256-colour terminal.
    HalfBlock,
    /// `braille`: two by four samples, as dithered dots.
    Braille,
}

impl Mode {
    pub(crate) fn samples_per_cell(self) -> (u32, u32) {
        match self {
            Self::Ramp => (1, 1),
            Self::HalfBlock => (1, 2),
            Self::Braille => (2, 4),
        }
    }
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "ramp" => Ok(Self::Ramp),
            "half-block" => Ok(Self::HalfBlock),
            "braille" => Ok(Self::Braille),
            _ => Err("expected ramp, half-block or braille"),
        }
    }
}

/// Characters from darkest to brightest. Make one with `parse`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ramp(pub(crate) Vec<char>);

impl Ramp {
    pub(crate) fn quantizer(&self) -> Quantizer {
        Quantizer::new(self.0.len() as u32)
    }
}

impl FromStr for Ramp {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let glyphs: Vec<char> = text.chars().collect();
        if (1..=256).contains(&glyphs.len()) && glyphs.iter().all(|&glyph| fills_one_cell(glyph)) {
            Ok(Self(glyphs))
        } else {
            Err("expected 1 to 256 printable characters, each one cell wide")
        }
    }
}

/// The pattern behind a picture. It parses from `dotted`, `blank`, `checker` or one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// One character everywhere.
    Fill(char),
    /// Dots and spaces in turn.
    Checker,
}

impl Background {
    pub(crate) fn at(self, column: usize, row: usize) -> char {
        match self {
            Self::Fill(glyph) => glyph,
            Self::Checker => ['.', ' '][(column + row) % 2],
        }
    }
}

impl FromStr for Background {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "dotted" => Ok(Self::Fill('.')),
            "blank" => Ok(Self::Fill(' ')),
            "checker" => Ok(Self::Checker),
            _ => (text.parse().ok().filter(|&glyph| fills_one_cell(glyph)).map(Self::Fill))
                .ok_or("expected dotted, blank, checker or one printable character"),
        }
    }
}

/// False for control characters, and for any other that would shift the rest of its row.
pub(crate) fn fills_one_cell(glyph: char) -> bool {
    glyph.width() == Some(1)
}
