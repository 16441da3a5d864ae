//! The demos, the cross-check and the benchmark's records.

mod backends;
mod bench;
mod demos;
mod engines;
mod hashes;
mod models;
