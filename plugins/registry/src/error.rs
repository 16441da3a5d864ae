//! Everything that the registry refuses, each as one line.

use std::io;
use std::path::PathBuf;

/// The result of finding, loading or driving a backend.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a backend was not found, not loaded, or did not finish its output.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No backend has this name.
    #[error("there is no backend named {name:?}: choose {known}, or give a library's path")]
    UnknownBackend {
        /// The name that was asked for.
        name: String,
        /// The names that there are.
        known: String,
    },

    /// No backend claims this file extension.
    #[error("no backend writes {extension:?} files: choose {known}")]
    UnknownExtension {
        /// The extension that was asked for.
        extension: String,
        /// The extensions that are claimed.
        known: String,
    },

    /// The backend does not declare this option.
    #[error("backend {backend} has no option {key:?}: it has {known}")]
    UnknownOption {
        /// The backend's name.
        backend: String,
        /// The key that was given.
        key: String,
        /// The keys that it declares.
        known: String,
    },

    /// A library, or a folder of them, could not be used.
    #[error("cannot load {}: {reason}", printable(&path.to_string_lossy()))]
    Load {
        /// As it was given or found.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },

    /// The backend would not open: a bad option, a format that it lacks, or a job past its limits.
    #[error("backend {backend}: {reason}")]
    Refused {
        /// The backend's name.
        backend: String,
        /// Usually in the backend's own words.
        reason: String,
    },

    /// The backend failed, or it or the host broke the ABI's rules.
    #[error("backend {backend}: {reason}")]
    Backend {
        /// The backend's name.
        backend: String,
        /// What went wrong, often in the backend's own words.
        reason: String,
    },

    /// The sink refused a backend's bytes.
    #[error("cannot write the output of backend {backend}: {cause}")]
    Write {
        /// The backend's name.
        backend: String,
        /// The sink's own error.
        cause: io::Error,
    },

    /// The kernel refused the scene, camera or size.
    #[error(transparent)]
    Render(#[from] trilane::Error),
}

impl Error {
    /// Whether whoever read the output has gone, which a command in a pipeline takes quietly.
    pub fn is_broken_pipe(&self) -> bool {
        matches!(self, Self::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// A stranger's text made fit for one line of a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.trim_end_matches('\n').replace(char::is_control, " ")
}

/// Names for a message, each once.
pub(crate) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(std::collections::BTreeSet::from_iter(names));
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
