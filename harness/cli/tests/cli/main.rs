//! The `trilane` binary, run as a user runs it.

#![cfg(unix)]

mod batches;
mod cameras;
mod failures;
mod inputs;
mod library;
mod memory;
mod models;
mod outside;
mod pictures;
mod previews;
mod reports;
mod resuming;
mod sandbox;
mod terminal;
mod training;
mod video;
mod visible;
mod wrong_calls;
