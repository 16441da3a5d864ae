//! The scalar part of the raster rule, which the reference and the SIMD stages share.
//!
//! Poses are checked and composed here in `f64`, and narrowed last. So is the clipping of the few
//! triangles that need it, and the set-up of those that show in colour. Nothing here runs per vertex or per pixel of a frame: a lens's
//! table is made once.

mod clip;
pub(crate) mod color;
mod film;
mod lens;
mod placement;
mod screen;
mod shadow;
mod surface;
mod uniforms;

pub(crate) use clip::{Corner, MAX_PIECES, clip};
pub use film::FlowSearch;
pub(crate) use film::Samples;
pub(crate) use lens::{
    LENS_TILE, LensPlane, LensTable, LensTables, MAX_PLANES, PixelMap, Rects, SUPERBLOCKS,
    TileSamples,
};
pub(crate) use placement::Placement;
pub(crate) use screen::{FARTHEST, MAX_SLOPE, NEAREST, SNAP, SUBPIXELS, Screen};
pub(crate) use shadow::{
    DEEPEST, FACE_MARGIN, LightView, Receiver, SHADOWED, Solid, TERMINATOR, UNSHADOWED,
};
pub(crate) use surface::{MOST_SCALE, Place, PlacedMesh, Surface};
pub(crate) use uniforms::Uniforms;

/// How far, as a share of its depth, a pixel's point is moved to bring it inside its triangle.
pub(crate) const BARYCENTRIC_SLACK: f32 = 1.0 / 16384.0;
