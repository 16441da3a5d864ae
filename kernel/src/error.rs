//! Everything that the kernel refuses.

use crate::lens::CameraModel;
use crate::{Engine, MAX_SIDE, MAX_TEXTURE_SIDE, MAX_THREADS, MAX_TRIANGLES, Outputs, Size};

/// The result of a call that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Input that would crash a renderer, or silently give another picture.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A side of the picture is zero, or longer than [`MAX_SIDE`].
    #[error("cannot render {0} pixels: each side must be from 1 to {MAX_SIDE}")]
    Size(Size),

    /// A side of a texture is zero, or longer than [`MAX_TEXTURE_SIDE`].
    #[error("cannot use a texture of {0} texels: each side must be from 1 to {MAX_TEXTURE_SIDE}")]
    TextureSize(Size),

    /// A mesh, scene or list has more than [`MAX_TRIANGLES`].
    #[error("{0} triangles are more than the limit of {MAX_TRIANGLES}")]
    TooManyTriangles(u64),

    /// A triangle names a vertex that its mesh does not have.
    #[error("triangle {triangle} uses vertex {index}, but there are only {vertices} vertices")]
    Index {
        /// The triangle's place in the mesh.
        triangle: usize,
        /// The index that is out of range.
        index: u32,
        /// How many vertices the mesh has.
        vertices: usize,
    },

    /// A slice does not have one entry for each pixel, vertex or triangle.
    #[error("expected {expected} {what}, but got {actual}")]
    Length {
        /// What the slice holds.
        what: &'static str,
        /// The length that it must have.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },

    /// A setting is not finite, or outside its range.
    #[error("{what} must be {requirement}")]
    Invalid {
        /// The setting.
        what: &'static str,
        /// What is asked of it.
        requirement: &'static str,
    },

    /// An object's transform is not finite.
    #[error("the transform of object {0} must be finite")]
    Transform(usize),

    /// No engine has this name.
    #[error("there is no engine named {0:?}: choose auto, scalar, portable, avx2 or avx512")]
    UnknownEngine(String),

    /// No layer has this name.
    #[error("there is no output named {0:?}: choose from {all}", all = Outputs::ALL)]
    UnknownLayer(String),

    /// No camera model has this name.
    #[error("there is no camera model named {0:?}: choose from {all}", all = camera_models())]
    UnknownCameraModel(String),

    /// Depth along z was asked of a view with a ray that leans 90 degrees or more.
    #[error("the view has rays at 90 degrees or more from its axis, so depth must be range, not z")]
    NeedsRange,

    /// This CPU lacks the engine's instructions.
    #[error("this CPU cannot run the {0} engine")]
    UnsupportedEngine(Engine),

    /// The thread count is zero, or more than [`MAX_THREADS`].
    #[error("cannot render on {0} threads: choose from 1 to {MAX_THREADS}")]
    Threads(usize),

    /// There is not enough memory for buffers, or a texture, of this size.
    #[error("there is not enough memory for {0} pixels")]
    OutOfMemory(Size),
}

fn camera_models() -> String {
    Vec::from_iter(CameraModel::NAMES.iter().map(|known| known.0)).join(", ")
}

/// Fails with "`what` must be `requirement`" unless it `holds`.
pub(crate) fn require(holds: bool, what: &'static str, requirement: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid { what, requirement }) }
}

/// Fails unless `value` is finite and greater than zero.
pub(crate) fn require_positive(value: f64, what: &'static str) -> Result<()> {
    require(value.is_finite() && value > 0.0, what, "finite and positive")
}

/// Fails unless a slice of `what` has the `expected` length.
pub(crate) fn require_length(actual: usize, expected: usize, what: &'static str) -> Result<()> {
    if actual == expected { Ok(()) } else { Err(Error::Length { what, expected, actual }) }
}

/// Fails if `count` triangles are past the limit.
pub(crate) fn require_triangles(count: u64) -> Result<()> {
    if count <= MAX_TRIANGLES as u64 { Ok(()) } else { Err(Error::TooManyTriangles(count)) }
}
