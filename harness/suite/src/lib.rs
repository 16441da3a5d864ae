//! Demos, generated scenes, the cross-check and the timer of trilane, shared by its command line,
//! its tests and its benchmarks.
//!
//! ```
//! use trilane::{Engine, Size};
//! use trilane_suite::{Demo, View, Workload, check};
//!
//! let (scene, camera) = Demo::Torus.stage()?.at(0.5)?;
//! let workload = Workload::new("torus", scene, vec![View::new(camera, Size::new(64, 48))]);
//! for finding in check::engines(&workload, &[Engine::best()], &check::THREADS)? {
//!     assert!(!finding.is_failure(), "{finding}");
//! }
//! # Ok::<(), trilane_suite::Error>(())
//! ```

pub mod bench;
pub mod check;
mod demo;
mod error;
pub mod generated;
mod hash;
pub mod timer;
mod view;
mod workload;

pub use demo::{Demo, Stage};
pub use error::{Error, Result};
pub use hash::hash;
pub use trilane::View;
pub use view::{Orbit, look_at};
pub use workload::{Motion, Workload};
