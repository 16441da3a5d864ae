//! The scalar part of the raster rule, which the reference and the SIMD stages share.
//!
//! Poses are checked and composed here in `f64`, and narrowed last. So is the clipping of the few
//! triangles that need it. Nothing here runs per vertex or per pixel.

mod clip;
mod distortion;
mod film;
mod placement;
mod screen;
mod shadow;
mod uniforms;

pub(crate) use clip::{Corner, MAX_PIECES, clip};
pub(crate) use distortion::{Extent, Pinhole, Solver};
pub use film::FlowSearch;
pub(crate) use film::Samples;
pub(crate) use placement::Placement;
pub(crate) use screen::{FARTHEST, MAX_SLOPE, NEAREST, SUBPIXELS, Screen};
pub(crate) use shadow::{
    DEEPEST, FACE_MARGIN, LightView, Receiver, SHADOWED, Solid, TERMINATOR, UNSHADOWED,
};
pub(crate) use uniforms::Uniforms;
