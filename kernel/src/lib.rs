//! An exact SIMD triangle rasterizer for the CPU.
//!
//! A [`Renderer`] turns a [`Scene`] and a [`Camera`] into depth, colour, id and normal buffers, or
//! into a [`DrawList`] of screen triangles. Every [`Engine`], thread count and CPU gives the same
//! bytes as the plain scalar code in [`reference`](mod@reference).
//!
//! ```
#![doc = include_str!("../examples/depth.rs")]
//! ```
//!
//! # Conventions
//!
//! - Camera space has x right, y up and z forward. Depth is z there, in the scene's units.
//! - The screen has x right and y down, with the first pixel's centre at (0.5, 0.5).
//! - Buffers are row-major, top row first. Luma is linear, from 0 to 1.
//! - A triangle's front is the side that `(b - a) × (c - a)` points to in its own mesh.

/// `count!(Name, amount)` adds to one of the `counts`, or without that feature does nothing.
macro_rules! count {
    ($Name:ident, $amount:expr) => {
        #[cfg(feature = "counts")]
        if !$crate::counts::is_rehearsing() {
            $crate::counts::add($crate::counts::Count::$Name, $amount as u64);
        }
    };
}

mod aligned;
pub mod batch;
mod camera;
#[cfg(feature = "counts")]
pub mod counts;
mod engine;
mod error;
pub mod film;
mod float_mode;
pub mod interpolation;
mod lanes;
pub mod occlusion;
mod output;
mod pipeline;
mod pool;
pub mod reference;
mod renderer;
mod rule;
mod scene;
mod sort;
#[cfg(feature = "proptest")]
pub mod strategies;

pub use camera::{Camera, DepthKind, Framing, Intrinsics, Projection, ProjectionKind, View, lens};
pub use engine::Engine;
pub use error::{Error, Result};
pub use float_mode::with_default_float_mode;
pub use glam;
pub use output::{Buffers, Difference, DrawList, DrawTriangle, Outputs, Size, Target, layers};
pub use renderer::Renderer;
pub use scene::{
    Alpha, Appearance, Attribute, Bounds, Cull, Filter, Light, Material, Materials, Mesh, MeshData,
    Normals, Object, Sampler, Scene, Shading, Shadows, Texture, TextureMap, Wrap, primitives, srgb,
    time, transforms,
};

/// The depth of a pixel that nothing covers.
pub const EMPTY_DEPTH: f32 = 1e30;

/// The face and object id of a pixel that nothing covers. As an `i32` it is -1.
pub const NO_ID: u32 = u32::MAX;

/// The most pixels across or down a picture.
pub const MAX_SIDE: u32 = 16384;

/// The most texels across or down a texture.
pub const MAX_TEXTURE_SIDE: u32 = 16384;

/// The most triangles in a mesh, in a list, or in a scene with every instance counted.
pub const MAX_TRIANGLES: usize = 500_000_000;

/// The most blended surfaces that are laid over one another in a pixel. Any behind those are left
/// out, and the nearest solid surface still shows.
pub const MAX_BLENDED_LAYERS: usize = 16;

/// The most threads of one renderer.
pub const MAX_THREADS: usize = 1024;
