//! The `trilane` binary, run as a user runs it.

#![cfg(unix)]

mod batches;
mod cameras;
mod failures;
mod outside;
mod pictures;
mod reports;
mod sandbox;
mod terminal;
mod wrong_calls;
