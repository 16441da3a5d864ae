//! Finds, loads and drives trilane backends, so that any program can be a host.
//!
//! A [`Registry`] finds a [`Backend`]. Opening one gives an [`Output`], which says what it
//! [`Needs`]. A [`Pass`] renders a frame for any number of needs at once, and each output then
//! draws from it.
//!
//! ```
#![doc = include_str!("../examples/host.rs")]
//! ```
//!
//! To render frames in parallel, give each thread a pass. An output takes its frames in order, from
//! any pass and on any thread.

mod backend;
mod error;
#[expect(unsafe_code, reason = "the host's side of the ABI")]
mod ffi;
mod lines;
mod output;
mod pass;
mod presentation;
mod registry;

pub use backend::{Backend, OptionInfo, Request};
pub use error::{Error, Result};
pub use output::{Drawing, Output};
pub use pass::{Needs, Pass};
pub use presentation::Presentation;
pub use registry::Registry;
pub use trilane_api::{Sequence, Tolerance, Traits};
