//! The files that a job writes.

use std::path::PathBuf;

use trilane::Size;
use trilane_formats::DepthRange;

use crate::Layer;

/// The names of a job's files. The extension chooses the format, and `-` is standard output.
///
/// A placeholder gives a file apiece: `{}` is the frame's number, `{name}` the stem of the view's
/// image or of the model, `{path}` that with its folders, and `{file}` the model's whole name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// The picture, through a backend.
    pub pictures: Vec<PathBuf>,
    /// Layers as data, in the formats of [`Encoder`](trilane_formats::Encoder).
    pub layers: Vec<(Layer, PathBuf)>,
    /// What a PNG's depths are multiplied by, by default 1000.
    pub depth_scale: Option<f64>,
    /// The depth where nothing is seen, by default 0.
    pub empty_depth: Option<f32>,
    /// Depth for looking at, as PNG.
    pub depth_pictures: Vec<PathBuf>,
    /// Their range. By default a first pass finds one for all frames.
    pub depth_range: Option<DepthRange>,
    /// The run's views, as a `transforms.json`. It names the first PNG that is written for each.
    pub saved_cameras: Option<PathBuf>,
    /// The triangles as they are placed, as a PLY file that triangle ids index.
    pub saved_mesh: Option<PathBuf>,
    /// Whether files apiece that exist already are skipped.
    pub resume: bool,
    /// Set this if a person reads standard output.
    pub console: Option<Console>,
}

/// A standard output that shows what it is sent. Binary data is refused there.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Console {
    /// The cells that text fills, unless a size is given.
    pub room: Option<Size>,
    /// Whether it shows escape sequences instead of obeying them.
    pub is_dumb: bool,
}
