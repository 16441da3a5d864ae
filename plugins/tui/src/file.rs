//! The layout of geometry3d's `.tuiimg` and `.tui3d` files: a header, then each frame's rows after
//! a marker line.

use std::fmt;

/// The most columns, and the most rows, of a picture.
pub const MAX_SIDE: u32 = 4096;

pub(crate) const IMAGE_MAGIC: &str = "GEOMETRY3D_TUI_IMAGE v1";
pub(crate) const SEQUENCE_MAGIC: &str = "GEOMETRY3D_TUI_SEQUENCE v1";

/// The head of a file. It displays as the file holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// Cells across.
    pub columns: u32,
    /// Cells down.
    pub rows: u32,
    /// `None` for a `.tuiimg`.
    pub sequence: Option<Timing>,
}

/// The rate and length of a `.tui3d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Frames a second, at least 1.
    pub fps: u32,
    /// The number of frames.
    pub frames: u64,
}

impl Header {
    /// The line before each frame.
    pub(crate) fn marker(&self) -> &'static str {
        if self.sequence.is_some() { "---frame---" } else { "---image---" }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let magic = if self.sequence.is_some() { SEQUENCE_MAGIC } else { IMAGE_MAGIC };
        writeln!(f, "{magic}\nwidth={}\nheight={}", self.columns, self.rows)?;
        match self.sequence {
            Some(Timing { fps, frames }) => writeln!(f, "fps={fps}\nframes={frames}"),
            None => Ok(()),
        }
    }
}
