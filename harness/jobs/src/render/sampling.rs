//! The size and the smoothing of each output, and the groups that can share a render.

use std::io;

use trilane::Size;
use trilane::batch::MOST_SAMPLES;
use trilane::film::Film;
use trilane_registry::{Request, Traits};

use super::outputs::{Output, console};
use super::picture::Picture;
use crate::shots::aspect_of;
use crate::{Job, Result};

const PREVIEW_SUPERSAMPLE: u32 = 3;

/// Outputs that share each render. No output's bytes depend on which others there are.
pub(super) struct OutputGroup {
    pub sampling: Sampling,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sampling {
    /// Unless a camera file has its own.
    pub size: Size,
    /// What the size counts, if not pixels.
    pub cell: Option<Cell>,
    /// `None` is a preview's, which depends on the size.
    supersample: Option<u32>,
    /// Whether it is only for looking at, so that it may be touched up.
    pub is_preview: bool,
}

/// A character cell, as a backend fills it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cell {
    samples: Size,
    /// Its width divided by its height.
    pub aspect: f32,
}

impl Cell {
    /// Only a backend knows what its options make of a cell, so it is opened for nothing and asked.
    fn of(picture: &Picture, cells: Size) -> Result<Self> {
        let needs = picture.open(Request::new(cells), io::sink())?.needs();
        let Size { width, height } = needs.size();
        let samples = Size::new(width.div_ceil(cells.width), height.div_ceil(cells.height));
        Ok(Self { samples, aspect: (needs.aspect() / aspect_of(cells)) as f32 })
    }
}

impl Sampling {
    fn of_picture(output: &Output, picture: &Picture, job: &Job) -> Result<Self> {
        let is_text = picture.backend.traits().contains(Traits::CELLS);
        let room = console(job, &output.name).and_then(|console| console.room).filter(|_| is_text);
        let usual = if is_text { room } else { job.view.viewpoint.panorama_size() };
        let size = job.view.viewpoint.size.or(usual).unwrap_or(picture.backend.default_size());
        let cell = is_text.then(|| Cell::of(picture, size)).transpose();
        let is_preview =
            !job.input.is_demo() && !job.view.is_calibrated() && picture.format != "npy";
        Ok(Self {
            size,
            cell: cell.map_err(|error| error.at(&output.name))?,
            supersample: job.view.look.supersample.or((!is_preview).then_some(1)),
            is_preview,
        })
    }

    /// The pixels that are rendered for an output of `size`.
    pub(super) fn pixels(self, size: Size) -> Size {
        let Size { width, height } = self.cell.map_or(Size::new(1, 1), |cell| cell.samples);
        Size::new(size.width.saturating_mul(width), size.height.saturating_mul(height))
    }

    /// The samples along each side of a pixel, in a picture of `size`. A preview of a large one
    /// takes fewer, so that it stays within the memory of a batch.
    pub(super) fn supersample(self, size: Size) -> u32 {
        let affordable = (MOST_SAMPLES / area(size)).isqrt().max(1) as u32;
        self.supersample
            .unwrap_or(PREVIEW_SUPERSAMPLE.min(affordable).min(Film::max_supersample(size)))
    }

    /// The samples of one render, for an output of `size`.
    pub(super) fn samples(self, size: Size) -> u64 {
        let pixels = self.pixels(size);
        area(pixels).saturating_mul(u64::from(self.supersample(pixels)).pow(2))
    }
}

/// Data that is never blended is rendered with the first picture of its size, if there is one.
pub(super) fn group(outputs: Vec<Output>, job: &Job) -> Result<Vec<OutputGroup>> {
    let size = job.view.viewpoint.pixels();
    let of_data = |supersample| Sampling {
        size,
        cell: None,
        supersample: Some(supersample),
        is_preview: false,
    };
    let mut groups = Vec::<OutputGroup>::new();
    for output in outputs {
        let mut known = groups.iter().map(|group| group.sampling);
        let sampling = match output.picture() {
            Some(picture) => Sampling::of_picture(&output, picture, job)?,
            None if output.is_blended() => of_data(job.view.look.supersample.unwrap_or(1)),
            None => known.find(|it| it.cell.is_none() && it.size == size).unwrap_or(of_data(1)),
        };
        match groups.iter_mut().find(|group| group.sampling == sampling) {
            Some(group) => group.outputs.push(output),
            None => groups.push(OutputGroup { sampling, outputs: vec![output] }),
        }
    }
    Ok(groups)
}

fn area(size: Size) -> u64 {
    (u64::from(size.width) * u64::from(size.height)).max(1)
}
