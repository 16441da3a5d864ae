//! The libraries' errors as Python's exceptions.

use std::fmt::Display;
use std::io;

use pyo3::exceptions::{
    PyBrokenPipeError, PyFileNotFoundError, PyMemoryError, PyOSError, PyValueError,
};
use pyo3::prelude::*;

/// An error that has a counterpart in Python.
pub(crate) trait Exception: Display {
    /// The exception of its class, with another message.
    fn with_message(&self, message: String) -> PyErr;
}

impl Exception for trilane::Error {
    fn with_message(&self, message: String) -> PyErr {
        match self {
            Self::OutOfMemory(_) => PyMemoryError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}

impl Exception for trilane_formats::Error {
    fn with_message(&self, message: String) -> PyErr {
        os_error(&message).unwrap_or_else(|| match self.io_kind() {
            Some(kind) => io::Error::new(kind, message).into(),
            None => PyValueError::new_err(message),
        })
    }
}

impl Exception for trilane_jobs::Error {
    fn with_message(&self, message: String) -> PyErr {
        os_error(&message).unwrap_or_else(|| match self {
            Self::NotFound(_) => PyFileNotFoundError::new_err(message),
            Self::ClosedPipe(_) => PyBrokenPipeError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

/// The `OSError`, such as a `PermissionError`, of a message that ends in the system's own report.
/// The libraries' errors keep its number only in their text.
fn os_error(message: &str) -> Option<PyErr> {
    let (cause, number) = message.strip_suffix(')')?.rsplit_once(" (os error ")?;
    let number = number.parse().ok()?;
    Some(match cfg!(unix) {
        true => PyOSError::new_err((number, cause.to_owned())),
        false => io::Error::new(io::Error::from_raw_os_error(number).kind(), cause).into(),
    })
}

pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
    /// Starts the message with the argument that is at fault.
    fn or_blame(self, argument: impl Display) -> PyResult<T>;
}

impl<T, E: Exception> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| error.with_message(error.to_string()))
    }

    fn or_blame(self, argument: impl Display) -> PyResult<T> {
        self.map_err(|error| error.with_message(format!("{argument}: {error}")))
    }
}

/// A `ValueError` whose message is formatted from the arguments.
macro_rules! value_error {
    ($($message:tt)*) => {
        pyo3::exceptions::PyValueError::new_err(format!($($message)*))
    };
}
pub(crate) use value_error;

/// Raises a `ValueError` unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::error::value_error!($($message)*));
        }
    };
}
pub(crate) use require;

/// The value that `word` stands for among the choices of an argument.
pub(crate) fn choice<T: Copy>(argument: &str, word: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let chosen = choices.iter().find(|(name, _)| *name == word);
    chosen.map(|&(_, value)| value).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| format!("{name:?}")));
        value_error!("{argument} must be one of {}, not {word:?}", names.join(", "))
    })
}

/// Issues a `UserWarning` at the caller's line.
pub(crate) fn warn(py: Python<'_>, message: impl Display) -> PyResult<()> {
    py.import("warnings")?.call_method1("warn", (message.to_string(),)).map(drop)
}
