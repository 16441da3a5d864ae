//! Tests of every reader and writer, through the public API.

mod cameras;
mod common;
mod compression;
mod damage;
mod encoder;
mod gltf;
mod gltf_builder;
mod gltf_limits;
mod images;
mod materials;
mod models;
mod named_files;
mod obj;
mod origin;
#[cfg(unix)]
mod output;
mod ply;
mod polygons;
mod salvage;
mod stl;
mod three_mf;
mod wrapping;
