//! The SIMD pipeline, with a module for each stage.
//!
//! ```text
//! cull -> bin -> for each tile: order -> assemble (transform, shade) -> raster -> resolve
//! ```
//!
//! Before the tiles, only boxes are looked at, and the few triangles that need clipping. A cluster
//! is transformed by the tile that draws it, and only if it is not hidden by then. So most hidden
//! geometry is never read, no list of triangles goes through memory, and threads share nothing
//! that they write. `list` runs the same `transform` and `shade` in scene order instead, and its
//! triangles join at `bin`.

mod assemble;
mod bin;
mod crew;
mod cull;
mod footprint;
mod frame;
mod list;
mod loose;
mod order;
mod paint;
mod pipeline;
mod queue;
mod raster;
mod rect;
mod resolve;
mod shade;
mod shadow;
mod tile;
mod tiling;
mod transform;
mod worker;

pub(crate) use self::crew::Crew;
pub(crate) use self::pipeline::Pipeline;
