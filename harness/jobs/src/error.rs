//! Why a job did not finish, by what its caller can do about it.

use std::fmt::Display;
use std::io;

use trilane_formats::ErrorKind;

use crate::Message;
use crate::message::{message, option};

/// The result of a job, or of a step of one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job did not finish. No file is left half written.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options cannot be right, whatever the model.
    #[error("{0}")]
    WrongCall(Message),
    /// The kernel refused a setting or a size, perhaps only for this model.
    #[error("{0}")]
    OutOfRange(Message),
    /// A file or a folder does not exist.
    #[error("{0}")]
    NotFound(Message),
    /// The reader of an output has left, as `head` does.
    #[error("{0}")]
    ClosedPipe(Message),
    /// A file is malformed or cannot be written, a backend failed, or some of many models did.
    #[error("{0}")]
    Failed(Message),
    /// The [`Observer`](crate::Observer) asked for the job to stop.
    #[error("{0}")]
    Cancelled(Message),
}

impl Error {
    /// What went wrong, and often what would help.
    pub fn message(&self) -> &Message {
        let (Self::WrongCall(message)
        | Self::OutOfRange(message)
        | Self::NotFound(message)
        | Self::ClosedPipe(message)
        | Self::Failed(message)
        | Self::Cancelled(message)) = self;
        message
    }

    /// Puts a place, such as a file's name, before the message.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        let (Self::WrongCall(message)
        | Self::OutOfRange(message)
        | Self::NotFound(message)
        | Self::ClosedPipe(message)
        | Self::Failed(message)
        | Self::Cancelled(message)) = &mut self;
        *message = message![format!("{place}: "), message.clone()];
        self
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string().into())
    }

    /// Blames the call for an error, and adds a `remedy`.
    pub(crate) fn wrong_call(cause: impl Into<Self>, remedy: impl Into<Message>) -> Self {
        Self::WrongCall(message![cause.into().message().clone(), remedy.into()])
    }

    fn of_system(kind: Option<io::ErrorKind>, message: Message) -> Self {
        match kind {
            Some(io::ErrorKind::NotFound) => Self::NotFound(message),
            Some(io::ErrorKind::BrokenPipe) => Self::ClosedPipe(message),
            _ => Self::Failed(message),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::of_system(Some(error.kind()), error.to_string().into())
    }
}

impl From<trilane::Error> for Error {
    fn from(error: trilane::Error) -> Self {
        match error {
            trilane::Error::Invalid { .. } | trilane::Error::Size(_) => {
                Self::OutOfRange(error.to_string().into())
            }
            trilane::Error::Threads(_) | trilane::Error::UnsupportedEngine(_) => {
                Self::WrongCall(error.to_string().into())
            }
            trilane::Error::NeedsRange => Self::WrongCall(message![
                format!("{error}: set "),
                option("depth_kind"),
                " to range"
            ]),
            _ => Self::failed(error),
        }
    }
}

impl From<trilane_formats::Error> for Error {
    fn from(error: trilane_formats::Error) -> Self {
        let remedy = match error.kind() {
            ErrorKind::Salvageable => message![" (", option("salvage"), " reads what there is)"],
            ErrorKind::CutoutTexture => {
                message![" (to draw it solid, set ", option("materials"), " to ignore)"]
            }
            ErrorKind::NoSize => message![": give ", option("size")],
            ErrorKind::NoAppliedTransform => message![
                ": leave out ",
                option("world"),
                " original. If an older nerfstudio or ScanNet++ wrote the file, ",
                option("pose"),
                " 0,1,0,0,1,0,0,0,0,0,-1,0 after the model undoes its swap of axes",
            ],
            ErrorKind::DepthScale => {
                message![": change ", option("depth_scale"), ", or write .npy"]
            }
            ErrorKind::EmptyDepth => {
                message![": change ", option("empty_depth"), ", or write .npy"]
            }
            _ => "".into(),
        };
        Self::of_system(error.io_kind(), message![error.to_string(), remedy])
    }
}

impl From<trilane_registry::Error> for Error {
    fn from(error: trilane_registry::Error) -> Self {
        use trilane_registry::Error::*;
        let message = error.to_string().into();
        match error {
            Render(error) => error.into(),
            UnknownBackend { .. } | UnknownExtension { .. } | UnknownOption { .. } => {
                Self::WrongCall(message)
            }
            Write { cause, .. } => Self::of_system(Some(cause.kind()), message),
            _ => Self::Failed(message),
        }
    }
}

impl From<trilane_suite::Error> for Error {
    fn from(error: trilane_suite::Error) -> Self {
        Self::failed(error)
    }
}

/// Returns an [`Error::WrongCall`] of these pieces, unless the condition holds.
macro_rules! require {
    ($holds:expr, $($piece:expr),* $(,)?) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Error::WrongCall($crate::message::message![$($piece),*]));
        }
    };
}
pub(crate) use require;
