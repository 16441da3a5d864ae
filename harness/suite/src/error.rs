//! What can go wrong in the suite.

/// A failure to run a check or a benchmark. A check that runs and fails is a
/// [`Finding`](crate::check::Finding) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kernel refused a scene, camera or size.
    #[error(transparent)]
    Kernel(#[from] trilane::Error),
    /// A backend or its host failed.
    #[error(transparent)]
    Backend(#[from] trilane_registry::Error),
    /// No demo has this name.
    #[error("there is no demo {0:?}; choose cube, sphere, torus, hitchcock or dolly")]
    UnknownDemo(String),
    /// There is nothing to time or check.
    #[error("a workload needs at least one view")]
    NoViews,
    /// A timed picture was wrong, so its time means nothing.
    #[error("view {view} of {scene:?} differs from the scalar reference on {engine}")]
    WrongPicture {
        /// The workload's name.
        scene: String,
        /// The view's index.
        view: usize,
        /// The engine's name.
        engine: &'static str,
    },
    /// The text is not a list of benchmark records.
    #[error("not a list of benchmark records: {0}")]
    Baseline(serde_json::Error),
    /// The process that runs a backend could not be started or reached.
    #[error("cannot run the backend in a child process: {0}")]
    Child(std::io::Error),
}

/// The result of the suite's calls.
pub type Result<T> = std::result::Result<T, Error>;
