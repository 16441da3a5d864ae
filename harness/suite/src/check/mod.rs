//! The cross-check: engines and backends against the scalar reference.

mod backend;
mod child;
mod color;
mod compare;
mod engines;
mod film;
mod finding;
mod fingerprint;
mod listed;
mod queries;
mod scenes;

pub(crate) use backend::request;
pub use child::{PATIENCE, backend, serve_backend};
pub use engines::{THREADS, engines};
pub use film::film;
pub use finding::{Finding, Mismatch, Verdict};
pub use fingerprint::fingerprint;
pub use queries::queries;
pub use scenes::built_in;
