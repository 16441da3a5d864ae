//! Tests of every reader and writer, through the public API.

mod cameras;
mod common;
mod corpus;
mod damage;
mod encoder;
mod gltf;
mod gltf_builder;
mod gltf_limits;
mod obj;
#[cfg(unix)]
mod output;
mod ply;
mod polygons;
mod stl;
