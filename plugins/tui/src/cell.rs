//! One character cell: made from samples, shown as a glyph in two colours, and read back.

use crate::ink::Ink;

/// The luma, in eighths, from which each dot of a Braille cell is raised: an ordered dither,
/// by rows.
const DOT_THRESHOLDS: [[f32; 2]; 4] = [[0.5, 4.5], [6.5, 2.5], [1.5, 5.5], [7.5, 3.5]];
/// Unicode's bit for each dot, by rows.
const DOT_BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
const NO_DOTS: u32 = 0x2800;
/// Half the widest range of luma that one dot can stand for.
pub(crate) const DOT_ERROR: f32 = 7.51 / 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    /// Background, or text from a file.
    Plain(char),
    Shaded {
        glyph: char,
        shade: u8,
    },
    /// Top and bottom. `None` lets the terminal's background through.
    Halves([Option<Ink>; 2]),
    Dots(u8),
}

/// The colours that a cell needs. `None` is the terminal's own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Pen {
    pub(crate) ink: Option<Ink>,
    pub(crate) paper: Option<Ink>,
}

impl Cell {
    /// A Braille cell, from the luma at each column and row within it.
    pub(crate) fn dither(luma: impl Fn(usize, usize) -> f32) -> Self {
        let places = (0..4).flat_map(|row| [(0, row), (1, row)]);
        let raised = places.filter(|&(column, row)| luma(column, row) >= threshold(column, row));
        Self::Dots(raised.map(|(column, row)| DOT_BITS[row][column]).sum())
    }

    pub(crate) fn appearance(self) -> (char, Pen) {
        let pen = |ink, paper| Pen { ink, paper };
        match self {
            Self::Plain(glyph) | Self::Shaded { glyph, .. } => (glyph, Pen::default()),
            Self::Halves([None, None]) => (' ', Pen::default()),
            Self::Halves([None, bottom]) => ('▄', pen(bottom, None)),
            Self::Halves([top, bottom]) => ('▀', pen(top, bottom)),
            Self::Dots(dots) => {
                (char::from_u32(NO_DOTS + u32::from(dots)).unwrap_or(' '), Pen::default())
            }
        }
    }

    /// The luma that the cell shows at a column and row within it.
    pub(crate) fn luma(self, column: usize, row: usize, ramp_step: f32) -> f32 {
        match self {
            Self::Plain(_) => 0.0,
            Self::Shaded { shade, .. } => f32::from(shade) * ramp_step,
            Self::Halves(halves) => halves[row].map_or(0.0, Ink::luma),
            // A dot tells only which side of its threshold the luma is on: answer that side's middle.
            Self::Dots(dots) => {
                let raised = dots & DOT_BITS[row][column] != 0;
                (threshold(column, row) + f32::from(u8::from(raised))) / 2.0
            }
        }
    }
}

fn threshold(column: usize, row: usize) -> f32 {
    DOT_THRESHOLDS[row][column] / 8.0
}
