//! The registry, and through it each backend's real output.

mod browser;
mod canvas;
mod color;
mod common;
mod faults;
mod growth;
mod image;
mod loading;
mod pass;
mod properties;
mod svg;
mod text;
