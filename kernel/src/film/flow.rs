//! Optical flow between two pictures, and alignment by it.

use std::fmt;

use super::bands::bands;
use super::matching::Matcher;
use crate::aligned::Aligned;
use crate::error::{require, require_length};
use crate::lanes::{LANES, Lanes, with_lanes};
use crate::rule::FlowSearch;
use crate::{Renderer, Result, Size, reference, with_default_float_mode};

/// For each pixel of a picture, where it was in an earlier one. It reuses its memory.
///
/// ```
/// use trilane::film::{Flow, FlowSearch};
/// use trilane::{Renderer, Size};
///
/// let (previous, current) = ([0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]);
/// let (mut flow, mut renderer) = (Flow::default(), Renderer::new());
/// flow.estimate(&mut renderer, Size::new(4, 1), &previous, &current, FlowSearch::default())?;
/// assert_eq!(flow.displacements()[2], [-1, 0]);
///
/// let mut aligned = [0.0; 4];
/// flow.align(&mut renderer, &previous, &mut aligned)?;
/// assert_eq!(aligned, current);
/// # Ok::<(), trilane::Error>(())
/// ```
#[derive(Default)]
pub struct Flow {
    size: Size,
    displacements: Aligned,
    matcher: Matcher,
}

impl Flow {
    /// Finds for each pixel of `current` the whole displacement into `previous` at which the
    /// squares around the two differ least, by the sum of squared differences.
    ///
    /// Outside the pictures everything is 0. Of equally good displacements the shortest wins, and
    /// then the first in reading order, so flat areas stand still.
    ///
    /// # Errors
    ///
    /// If a picture is not of `size`, or `search` is past its limits.
    pub fn estimate(
        &mut self,
        renderer: &mut Renderer,
        size: Size,
        previous: &[f32],
        current: &[f32],
        search: FlowSearch,
    ) -> Result<()> {
        search.check()?;
        require_length(previous.len(), size.pixels()?, "values in the previous picture")?;
        require_length(current.len(), size.pixels()?, "values in the current picture")?;
        self.size = size;
        let (pictures, field) = ([previous, current], self.displacements.fit(size)?);
        with_default_float_mode(|| {
            let Some(simd) = renderer.simd else {
                reference::film::estimate(size, pictures, search, field);
                return Ok(());
            };
            self.matcher.run(simd, &mut renderer.pool, size, pictures, search, field)
        })
    }

    /// Each pixel's displacement to the right and down. What has moved right has a negative one.
    pub fn displacements(&self) -> &[[i16; 2]] {
        self.displacements.get()
    }

    /// Moves the values of `previous` to where they are now, with 0 for those from outside.
    ///
    /// # Errors
    ///
    /// If a picture is not of the size that was last estimated.
    pub fn align(
        &self,
        renderer: &mut Renderer,
        previous: &[f32],
        aligned: &mut [f32],
    ) -> Result<()> {
        let (field, width) = (self.displacements(), self.size.width as usize);
        require(!field.is_empty(), "a flow", "estimated before it aligns")?;
        require_length(previous.len(), field.len(), "values in the previous picture")?;
        require_length(aligned.len(), field.len(), "values in the aligned picture")?;
        let Some(simd) = renderer.simd else {
            reference::film::align(self.size, field, previous, aligned);
            return Ok(());
        };
        with_default_float_mode(|| {
            renderer.pool.for_each(bands(aligned, width), |(top, band)| {
                for (row, pixels) in (top..).zip(band.chunks_mut(width)) {
                    with_lanes!(simd, lanes => AlignByFlow: align_row(lanes, field, previous, row, pixels));
                }
            })
        });
        Ok(())
    }
}

#[inline(always)]
fn align_row<L: Lanes>(
    lanes: L,
    field: &[[i16; 2]],
    previous: &[f32],
    row: usize,
    pixels: &mut [f32],
) {
    let width = pixels.len();
    for (left, pixels) in (0..).step_by(LANES).zip(pixels.chunks_mut(LANES)) {
        let pairs = lanes.load_padded(&field[row * width + left..]).bits().as_pairs();
        let x = lanes.indices() + left as i32 + pairs.signed_x();
        let y = pairs.y() + row as i32;
        // Above or below the picture, the index is out of range by itself.
        let source = (y * width as i32 + x).when(x.gt(-1) & !x.gt(width as i32 - 1), -1);
        source.gather_or(previous, 0.0).store_into(pixels);
    }
}

impl fmt::Debug for Flow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Flow({})", self.size)
    }
}
