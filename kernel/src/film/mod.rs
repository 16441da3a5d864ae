//! Combines renders: supersampling, exposure over time and optical flow.
//!
//! A [`Film`] says what is wanted, and [`Renderer::develop`](crate::Renderer::develop) does it.
//! Only [luma, coverage and colours](crate::Outputs::BLENDED) are ever blended. The other layers
//! come from one sample at each pixel's centre, at the frame's own time. As everywhere, each engine
//! and thread count gives the same bytes.
//!
//! ```
//! use trilane::film::{Exposure, Film};
//! use trilane::*;
//!
//! let scene = Scene::new([Object::new(primitives::cube(1.0)?)]);
//! let passing_by = |time: f64| -> Result<_> {
//!     let (eye, target) = ([8.0 * time, 0.0, 5.0], [8.0 * time, 0.0, 0.0]);
//!     let projection = Projection::Perspective { fov_y: 1.0 };
//!     Ok((&scene, Camera::look_at_rh(eye, target, [0.0, 1.0, 0.0], projection)?))
//! };
//!
//! let film = Film::default().with_supersample(2).with_exposure(Exposure::new(1.0 / 30.0));
//! let mut buffers = Buffers::new(Size::new(64, 48), Outputs::DEPTH | Outputs::LUMA)?;
//! Renderer::new().develop(&film, passing_by, 0.0, &mut buffers)?;
//! assert_eq!(buffers.depth()[24 * 64 + 32], 4.0);
//! # Ok::<(), Error>(())
//! ```

mod bands;
mod blend;
mod color;
mod darkroom;
mod flow;
mod matching;

pub use self::darkroom::Darkroom;
pub use self::flow::Flow;
use crate::error::{require, require_positive};
use crate::lens::{CameraModel, Distortion};
pub use crate::rule::FlowSearch;
use crate::{Camera, MAX_SIDE, Result, Size};

const MAX_SUPERSAMPLE: u32 = 16;
const MAX_EXPOSURE_SAMPLES: u32 = 4096;

/// How renders are combined into a frame. The default is one plain render.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Film {
    /// The blended layers are the mean of this many samples across, by as many down, in each
    /// pixel. It is from 1 to [`Film::max_supersample`].
    pub supersample: u32,
    /// Blurs what moves.
    pub exposure: Option<Exposure>,
    /// A lens to look through instead of each camera's own [`model`](crate::Camera::model).
    pub distortion: Option<Distortion>,
}

/// An interval of time over which the blended layers are averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exposure {
    /// The interval's length in seconds. It ends at the frame's own time.
    pub shutter: f64,
    /// How many renders are spread evenly from one end of it to the other: from 1 to 4096.
    pub samples: u32,
    /// Aligns each render with the frame's own by optical flow, which takes small blurs out again.
    pub flow: Option<FlowSearch>,
}

impl Default for Film {
    fn default() -> Self {
        Self { supersample: 1, exposure: None, distortion: None }
    }
}

impl Film {
    /// The most that a picture of `size` can be supersampled: 16, or less if a side would
    /// otherwise have more than [`MAX_SIDE`] samples.
    pub fn max_supersample(size: Size) -> u32 {
        (MAX_SIDE / size.width.max(size.height).max(1)).clamp(1, MAX_SUPERSAMPLE)
    }

    /// Sets the number of samples along each side of a pixel.
    #[must_use]
    pub fn with_supersample(self, supersample: u32) -> Self {
        Self { supersample, ..self }
    }

    /// Sets the exposure.
    #[must_use]
    pub fn with_exposure(self, exposure: impl Into<Option<Exposure>>) -> Self {
        Self { exposure: exposure.into(), ..self }
    }

    /// Sets a lens to look through instead of each camera's own.
    #[must_use]
    pub fn with_distortion(self, distortion: impl Into<Option<Distortion>>) -> Self {
        Self { distortion: distortion.into(), ..self }
    }

    /// The camera that a frame on this film is seen through.
    pub(crate) fn lens_on(&self, camera: Camera) -> Camera {
        self.distortion.map_or(camera, |it| camera.with_model(it))
    }

    /// Whether a frame shows more than one moment.
    pub fn blurs(&self) -> bool {
        self.exposure.is_some_and(|exposure| exposure.samples > 1)
    }

    /// Whether it bends straight lines, even through a camera that does not.
    pub fn distorts(&self) -> bool {
        self.distortion.is_some_and(|distortion| distortion != Distortion::default())
    }

    /// Whether a frame is just what [`Renderer::render`](crate::Renderer::render) gives. A lens
    /// that bends nothing is not plain, since it takes away the camera's.
    pub fn is_plain(&self) -> bool {
        self.supersample == 1 && !self.blurs() && self.distortion.is_none()
    }

    /// Checks the settings that do not depend on a camera or a target.
    ///
    /// # Errors
    ///
    /// If one is out of range.
    pub fn check(&self) -> Result<()> {
        let is_factor = (1..=MAX_SUPERSAMPLE).contains(&self.supersample);
        require(is_factor, "the supersampling", "from 1 to 16")?;
        CameraModel::from(self.distortion.unwrap_or_default()).check()?;
        self.exposure.map_or(Ok(()), |exposure| exposure.check())
    }

    /// Checks the settings for a picture of `size` that has a blended layer.
    ///
    /// # Errors
    ///
    /// If one is out of range, or the picture would have too many samples.
    pub fn check_size(&self, size: Size) -> Result<()> {
        self.check()?;
        size.pixels()?;
        let fits = self.supersample <= Self::max_supersample(size);
        require(fits, "the supersampling times the picture's longer side", "at most 16384")
    }
}

impl Exposure {
    /// Twelve samples over `shutter` seconds, without flow.
    pub fn new(shutter: f64) -> Self {
        Self { shutter, samples: 12, flow: None }
    }

    /// Sets the number of renders.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets how renders are aligned with the frame's own.
    #[must_use]
    pub fn with_flow(self, flow: impl Into<Option<FlowSearch>>) -> Self {
        Self { flow: flow.into(), ..self }
    }

    /// How long before the frame's own time a sample is taken, if there are two or more.
    fn age(&self, sample: u32) -> f64 {
        self.shutter * (f64::from(sample) / f64::from(self.samples - 1))
    }

    fn check(&self) -> Result<()> {
        require_positive(self.shutter, "the shutter time")?;
        let is_count = (1..=MAX_EXPOSURE_SAMPLES).contains(&self.samples);
        require(is_count, "the number of exposure samples", "from 1 to 4096")?;
        self.flow.map_or(Ok(()), FlowSearch::check)
    }
}
