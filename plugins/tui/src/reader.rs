//! Reads `.tuiimg` and `.tui3d` files, a frame at a time.
//!
//! It accepts what editors and pipes do to such a file: CRLF, a byte-order mark, blank lines
//! between frames, and trailing spaces added or lost. Anything else is an error with its line.
//! Errors never quote the file, since they go to a terminal too.

use std::io::{BufRead, Read};
use std::ops::RangeInclusive;

use crate::file::{Header, IMAGE_MAGIC, MAX_SIDE, SEQUENCE_MAGIC, Timing};

/// The widest row in UTF-8, with room to spare.
const MAX_LINE_BYTES: u64 = 5 * MAX_SIDE as u64;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    /// Counted from 1.
    pub line: u64,
    cause: String,
}

/// The frames of a file. Each is its rows at full width, each row ending in a line feed, with no
/// other control character. Nothing follows an error.
///
/// ```
/// let file = "GEOMETRY3D_TUI_IMAGE v1\r\nwidth=3\r\nheight=1\r\n---image---\r\nxy\r\n";
/// let frames: Result<Vec<_>, _> = trilane_tui::Reader::new(file.as_bytes())?.collect();
/// assert_eq!(frames?, ["xy \n"]);
/// # Ok::<(), trilane_tui::ReadError>(())
/// ```
#[derive(Debug)]
pub struct Reader<R> {
    lines: Lines<R>,
    header: Header,
    frames_read: u64,
    failed: bool,
}

impl<R: BufRead> Reader<R> {
    /// Reads the header, which tells the two formats apart.
    pub fn new(input: R) -> Result<Self, ReadError> {
        let mut lines = Lines { input, number: 0, unterminated: false };
        let first = lines.next_filled()?.unwrap_or_default();
        let is_sequence = match first.trim_start_matches('\u{feff}') {
            SEQUENCE_MAGIC => true,
            IMAGE_MAGIC => false,
            _ => return Err(lines.error(format!("expected `{SEQUENCE_MAGIC}` or `{IMAGE_MAGIC}`"))),
        };
        let columns = lines.field("width", 1..=MAX_SIDE.into())? as u32;
        let rows = lines.field("height", 1..=MAX_SIDE.into())? as u32;
        let mut header = Header { columns, rows, sequence: None };
        if is_sequence {
            let fps = lines.field("fps", 1..=u32::MAX.into())? as u32;
            header.sequence = Some(Timing { fps, frames: lines.field("frames", 0..=u64::MAX)? });
        }
        Ok(Self { lines, header, frames_read: 0, failed: false })
    }

    /// The size of the frames, and their rate.
    pub fn header(&self) -> Header {
        self.header
    }

    fn read_frame(&mut self) -> Result<Option<String>, ReadError> {
        let (marker, read) = (self.header.marker(), self.frames_read);
        let promised = self.header.sequence.map_or(1, |timing| timing.frames);
        let cause = match self.lines.next_filled()? {
            None if read == promised => return Ok(None),
            None => format!("the file ends after {read} of its {promised} frames"),
            Some(line) if line != marker && read > 0 => {
                format!("more rows than height={}", self.header.rows)
            }
            Some(line) if line != marker => format!("expected `{marker}`"),
            Some(_) if read == promised => format!("more frames than the header's {promised}"),
            Some(_) => {
                self.frames_read += 1;
                return (0..self.header.rows)
                    .map(|row| self.read_row(row))
                    .collect::<Result<_, _>>()
                    .map(Some);
            }
        };
        Err(self.lines.error(cause))
    }

    fn read_row(&mut self, row: u32) -> Result<String, ReadError> {
        let Header { columns, rows, .. } = self.header;
        let line = self.lines.next()?.filter(|line| line.trim_end() != self.header.marker());
        let Some(line) = line else {
            return Err(self.lines.error(format!("the frame ends after {row} of its {rows} rows")));
        };
        let (width, glyphs) = (columns as usize, line.trim_end_matches(' '));
        let length = glyphs.chars().count();
        let cause = if let Some(control) = glyphs.chars().find(|glyph| glyph.is_control()) {
            format!("a row holds the control character U+{:04X}", u32::from(control))
        } else if length > width {
            format!("a row of {length} characters, but width={columns}")
        } else if self.lines.unterminated && line.chars().count() < width {
            "the file ends within a row".to_owned()
        } else {
            return Ok(format!("{glyphs:width$}\n"));
        };
        Err(self.lines.error(cause))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<String, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        self.read_frame().inspect_err(|_| self.failed = true).transpose()
    }
}

#[derive(Debug)]
struct Lines<R> {
    input: R,
    /// Of the line last asked for.
    number: u64,
    /// Whether the file ended within that line.
    unterminated: bool,
}

impl<R: BufRead> Lines<R> {
    fn error(&self, cause: impl ToString) -> ReadError {
        ReadError { line: self.number, cause: cause.to_string() }
    }

    /// The next line, less its ending.
    fn next(&mut self) -> Result<Option<String>, ReadError> {
        self.number += 1;
        let mut bytes = Vec::new();
        let read = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
        match read.map_err(|error| self.error(error))? as u64 {
            0 => Ok(None),
            MAX_LINE_BYTES => Err(self.error("the line is too long")),
            _ => {
                let line = str::from_utf8(&bytes).map_err(|_| self.error("not UTF-8 text"))?;
                self.unterminated = !line.ends_with('\n');
                Ok(Some(line.trim_end_matches(['\n', '\r']).to_owned()))
            }
        }
    }

    /// The next line that is not blank.
    fn next_filled(&mut self) -> Result<Option<String>, ReadError> {
        loop {
            match self.next()? {
                Some(line) if line.trim().is_empty() => {}
                line => return Ok(line.map(|line| line.trim().to_owned())),
            }
        }
    }

    fn field(&mut self, key: &str, range: RangeInclusive<u64>) -> Result<u64, ReadError> {
        let line = self.next_filled()?.unwrap_or_default();
        let Some((_, value)) = line.split_once('=').filter(|(name, _)| name.trim() == key) else {
            return Err(self.error(format!("expected `{key}=` and a number")));
        };
        match value.trim().parse::<u64>() {
            Ok(value) if range.contains(&value) => Ok(value),
            Ok(value) => {
                let (least, most) = range.into_inner();
                Err(self.error(format!("{key} must be from {least} to {most}, not {value}")))
            }
            Err(_) => Err(self.error(format!("{key} must be a whole number"))),
        }
    }
}
