//! The files of trilane: models and cameras in; depth, ids, masks and normals out.
//!
//! | To | Use |
//! |---|---|
//! | read OBJ, STL, PLY, glTF, GLB or 3MF | [`Model`] |
//! | read `transforms.json` or COLMAP | [`Cameras`] |
//! | encode buffers as npy, PFM or PNG | [`Encoder`] |
//! | write a file whole or not at all | [`OutputFile`], after [`Claims`] |
//!
//! ```no_run
//! use std::path::Path;
//! use trilane::{Buffers, Renderer, Scene, glam::DAffine3};
//! use trilane_formats::{CameraOptions, Cameras, Encoder, Layer, Model, OutputFile};
//!
//! let objects = Model::open("bunny.obj")?.into_objects(0, DAffine3::IDENTITY)?;
//! let scene = Scene::new(objects);
//! let view = &Cameras::open("transforms.json", &CameraOptions::default())?.views[0];
//!
//! let path = Path::new("mask.png");
//! let encoder = Encoder::new(Layer::Mask, path)?;
//! let mut buffers = Buffers::new(view.size, encoder.outputs())?;
//! Renderer::new().render(&scene, &view.camera, &mut buffers)?;
//!
//! let mut file = OutputFile::create(path)?;
//! encoder.write_header(&mut file, view.size, None)?;
//! encoder.write_frame(&mut file, &buffers)?;
//! file.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod array;
mod binary;
mod cameras;
mod depth_range;
mod encoder;
mod error;
mod json;
mod model;
mod output;
mod ply;
mod text;

pub use array::Array;
pub use cameras::*;
pub use depth_range::{DepthRange, DepthSurvey};
pub use encoder::{Encoder, Layer};
pub use error::{Error, ErrorKind, Result};
pub use model::{
    FAINT_ALPHA, Format, MAX_COMPONENT_DEPTH, MAX_CONCAVE_CORNERS, MAX_INSTANCES, MAX_NODE_DEPTH,
    MAX_TEXTURE_MEMORY, MaterialDetail, Model, ModelOptions,
};
pub use output::{Claims, OutputFile};
pub use ply::{is_saved_ply, save_ply};
