//! What a user means by "render this": from model files to pictures, depth maps and animations,
//! with the defaults and the bytes of the `trilane` command.
//!
//! A preview, as a file and as pixels:
//!
//! ```no_run
#![doc = include_str!("../doc/preview.rs")]
//! ```
//!
//! A depth map for each photograph of a camera file:
//!
//! ```no_run
#![doc = include_str!("../doc/depth_maps.rs")]
//! ```
//!
//! | To | Use |
//! |---|---|
//! | render files, a demo or a folder of models | [`Job`] |
//! | make the training views of many models | [`Dataset`] |
//! | hear of notes and progress, or cancel | [`Observer`] |
//! | get a model's scene, lit as a preview is | [`LoadedScene`], and [`Look`] to change it |
//! | put your own scene and views through a backend | [`Export`] |
//! | learn which points or boxes each view sees | [`VisibilityJob`] |
//! | carry values between a mesh and its pictures | [`Transfer`] |
//! | draw a job's frames yourself | [`shots`] |
//!
//! Options are plain data: start from `default()` or `new`, and set the fields.

mod arrays;
mod dataset;
mod error;
mod export;
mod job;
mod loading;
mod message;
mod observer;
mod options;
mod preview;
mod render;
pub mod shots;
mod sphere;
mod transfer;
mod visibility;
mod workload;

pub use dataset::Dataset;
pub use error::{Error, Result};
pub use export::Export;
pub use job::{Input, Job};
pub use loading::{LoadedScene, ModelFile};
pub use message::{Message, counted};
pub use observer::{Observer, Unit};
pub use options::*;
pub use preview::Preview;
pub use sphere::Sphere;
pub use transfer::Transfer;
pub use trilane;
pub use trilane::layers::Layer;
pub use trilane_formats as formats;
pub use trilane_registry as registry;
pub use trilane_suite::Demo;
pub use visibility::{Query, VisibilityJob};
pub use workload::workload;
