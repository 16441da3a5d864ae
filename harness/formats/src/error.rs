//! The one error type: which file, where in it, and why.

use std::fmt::{self, Write};
use std::io;
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written.
///
/// It displays as one line, such as `part.obj: line 12: expected a number, found "1,5"`. Control
/// characters are escaped, so the line is safe to print whatever the file holds.
#[derive(Debug)]
pub struct Error(Box<Details>); // Boxed, so that a `Result<f64>` stays in registers.

/// The errors that a caller can get round by an option, which it can then name in its own terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A view has no size, so [`CameraOptions::size`](crate::CameraOptions::size) must give one.
    NoSize,
    /// The original world was asked for, and the camera file does not record the way there.
    NoAppliedTransform,
    /// The model is cut short or miscounted, and has faces that
    /// [`ModelOptions::salvage`](crate::ModelOptions::salvage) would read.
    Salvageable,
    /// A texture that cuts surfaces out cannot be read, so the model opens only with
    /// [`MaterialDetail::Ignore`](crate::MaterialDetail::Ignore).
    CutoutTexture,
    /// The `scale` of [`Layer::Depth`](crate::Layer::Depth) does not fit the depths into a PNG.
    DepthScale,
    /// A PNG cannot hold the `empty` of [`Layer::Depth`](crate::Layer::Depth).
    EmptyDepth,
    /// Anything else.
    Other,
}

#[derive(Debug)]
struct Details {
    path: Option<PathBuf>,
    kind: ErrorKind,
    cause: String,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    #[cold]
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        let (kind, cause) = (ErrorKind::Other, cause.to_string());
        Self(Box::new(Details { path: None, kind, cause, io_kind: None }))
    }

    /// Puts a place, such as a line or an accessor, before the cause.
    #[cold]
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.cause = format!("{place}: {}", self.0.cause);
        self
    }

    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// What is wrong, as far as a program can act on it.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// What the system reported, if the fault lies there and not in the file's contents.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }

    /// Whether the reader of a pipe went away, which a command usually ends on without a message.
    pub fn is_broken_pipe(&self) -> bool {
        self.0.io_kind == Some(io::ErrorKind::BrokenPipe)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let mut this = Self::new(&error);
        this.0.io_kind = Some(error.kind());
        this
    }
}

impl From<trilane::Error> for Error {
    fn from(error: trilane::Error) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = match &self.0.path {
            Some(path) => format!("{}: {}", path.display(), self.0.cause),
            None => self.0.cause.clone(),
        };
        line.chars().try_for_each(|c| match c.is_control() {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

impl std::error::Error for Error {}

/// Runs `work`, and names `path` in its error.
pub(crate) fn in_file<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// A file's own words, in quotes and cut to a length that suits a message.
pub(crate) fn quoted(words: impl AsRef<[u8]>) -> String {
    const MOST_BYTES: usize = 60;
    let words = words.as_ref();
    let shown = String::from_utf8_lossy(&words[..words.len().min(MOST_BYTES)]);
    let rest = if words.len() > MOST_BYTES { "..." } else { "" };
    format!("{shown:?}{rest}")
}

/// Returns an [`Error`] whose cause is formatted from the arguments.
macro_rules! bail {
    ($($cause:tt)*) => {
        return Err($crate::Error::new(format_args!($($cause)*)))
    };
}
pub(crate) use bail;
