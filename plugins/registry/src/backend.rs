//! A backend as a host sees it, whether linked in or loaded.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trilane::Size;

use crate::error::listed;
use crate::ffi::Table;
use crate::{Error, Output, Presentation, Result, Sequence, Traits};

/// A backend that is ready to be opened, any number of times and from any thread.
#[derive(Clone, Debug)]
pub struct Backend {
    pub(crate) table: Arc<Table>,
    path: Option<PathBuf>,
}

/// An option that a backend declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionInfo {
    /// Its name.
    pub key: String,
    /// Its value when none is given.
    pub default: String,
    /// One line on what it does.
    pub help: String,
}

/// A job for a backend.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// In the backend's own unit: cells if it has [`Traits::CELLS`], and otherwise pixels.
    pub size: Size,
    /// The file's extension, or empty for the backend's own choice.
    pub format: String,
    /// Shown by formats that have a title.
    pub title: String,
    /// `None` for a still.
    pub sequence: Option<Sequence>,
    /// Keys and values. Of two with one key, the later counts.
    pub options: Vec<(String, String)>,
    /// Whether it is offered colour, among other things.
    pub presentation: Presentation,
}

impl Request {
    /// A still in the backend's usual format.
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    pub(crate) fn frames(&self) -> u64 {
        self.sequence.map_or(1, |sequence| sequence.frames)
    }
}

impl Backend {
    /// A backend written in Rust and linked into this program.
    pub fn linked<B: trilane_api::Backend>() -> Self {
        Self { table: Arc::new(Table::of::<B>()), path: None }
    }

    /// Loads a shared library, which runs its code: load only what you trust. It is never unloaded.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let refuse = |reason: String| Error::Load { path: path.into(), reason };
        // A bare file name would send the system's loader searching other folders.
        let absolute = path.canonicalize().map_err(|error| refuse(error.to_string()))?;
        if !absolute.is_file() {
            return Err(refuse("it is not a file".to_owned()));
        }
        let table = Table::load(&absolute).map_err(refuse)?;
        if table.name.is_empty() || !table.name.chars().all(Self::fits_name) {
            return Err(refuse("its `name` must be letters, digits, `-` and `_`".to_owned()));
        }
        Ok(Self { table: Arc::new(table), path: Some(absolute) })
    }

    pub(crate) fn fits_name(character: char) -> bool {
        character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// One line on what it does.
    pub fn description(&self) -> &str {
        &self.table.description
    }

    /// The file extensions that it claims, in lower case.
    pub fn extensions(&self) -> &[String] {
        &self.table.extensions
    }

    /// The options that it takes.
    pub fn options(&self) -> &[OptionInfo] {
        &self.table.options
    }

    /// The size to ask for when the user names none.
    pub fn default_size(&self) -> Size {
        self.table.default_size
    }

    /// What it says of its output.
    pub fn traits(&self) -> Traits {
        self.table.traits
    }

    /// The library that it came from, or `None` if it is linked in.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Refuses any key that it does not declare. Values are checked by [`Backend::open`].
    pub fn check_options(&self, options: &[(String, String)]) -> Result<()> {
        let keys = || self.options().iter().map(|option| option.key.as_str());
        match options.iter().find(|(key, _)| !keys().any(|known| known == key)) {
            None => Ok(()),
            Some((key, _)) => Err(Error::UnknownOption {
                backend: self.name().to_owned(),
                key: key.clone(),
                known: listed(keys()),
            }),
        }
    }

    /// Starts an output, whose bytes go to `sink`. A bad option, format or size, or a job past the
    /// backend's limits, is refused here, before anything is rendered.
    pub fn open<W: Write>(&self, request: &Request, sink: W) -> Result<Output<W>> {
        request.size.pixels()?;
        self.check_options(&request.options)?;
        let is_playable = |s: Sequence| s.frames > 0 && s.fps > 0.0 && s.fps.is_finite();
        if !request.sequence.is_none_or(is_playable) {
            return Err(self.refusal("a sequence needs at least one frame, and a positive rate"));
        }
        Output::open(self, request, sink)
    }

    pub(crate) fn refusal(&self, reason: impl Into<String>) -> Error {
        Error::Refused { backend: self.name().to_owned(), reason: reason.into() }
    }

    pub(crate) fn error(&self, reason: impl Into<String>) -> Error {
        Error::Backend { backend: self.name().to_owned(), reason: reason.into() }
    }
}
