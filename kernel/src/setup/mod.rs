//! The scalar part of the raster rule, which the reference and the SIMD stages share.
//!
//! Poses are checked and composed here in `f64`, and narrowed last. So is the clipping of the few
//! triangles that need it. Nothing here runs per vertex or per pixel.

mod clip;
mod placement;
mod screen;
mod sun;
mod view;

pub(crate) use clip::{Corner, MAX_PIECES, clip};
pub(crate) use placement::Placement;
pub(crate) use screen::{FARTHEST, MAX_SLOPE, NEAREST, SUBPIXELS, Screen};
pub(crate) use sun::{FACE_MARGIN, Receiver, SHADOWED, SUNLIT, Sun};
pub(crate) use view::View;
