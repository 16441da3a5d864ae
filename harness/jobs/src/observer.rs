//! How a caller follows a job, and stops it.

use crate::{Error, Message, Result};

/// Is told what a job does. Any of the job's threads may call it. `()` observes nothing.
pub trait Observer: Sync {
    /// Something that a person should know, and that does not stop the job.
    fn note(&self, _note: &Message) {}

    /// One model or view of many has failed. The rest go on, and then the job fails.
    fn failure(&self, _error: &Error) {}

    /// The job has been checked, and starts on `count` steps.
    fn start(&self, _count: u64, _unit: Unit) {}

    /// One more step is done.
    fn advance(&self) {}

    /// Asked before each frame and model. True ends the job with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// What a job's progress is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// The frames of a sequence, or the one of a still.
    Frames,
    /// The views of a camera file.
    Views,
    /// Models that are each rendered alone.
    Models,
}

impl Unit {
    /// Its plural noun.
    pub fn name(self) -> &'static str {
        match self {
            Self::Frames => "frames",
            Self::Views => "views",
            Self::Models => "models",
        }
    }
}

pub(crate) fn stop_if_cancelled(observer: &dyn Observer) -> Result<()> {
    if observer.is_cancelled() {
        Err(Error::Cancelled("the job was cancelled".into()))
    } else {
        Ok(())
    }
}
