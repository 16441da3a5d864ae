//! The two averages: over the samples of a pixel, and over time.

use super::MAX_SUPERSAMPLE;
use super::bands::{BAND_PIXELS, bands};
use crate::lanes::{LANES, Lanes, with_lanes};
use crate::rule::Samples;
use crate::{Renderer, Size, reference};

/// Sets each pixel to the mean of its samples.
pub(super) fn resolve(renderer: &mut Renderer, samples: Samples<'_>, size: Size, into: &mut [f32]) {
    let width = size.width as usize;
    let Some(simd) = renderer.simd else {
        return reference::film::resolve(samples, width, into);
    };
    renderer.pool.for_each(bands(into, width), |(top, band)| {
        for (row, pixels) in (top..).zip(band.chunks_mut(width)) {
            let values = &samples.values[row * width * samples.factor * samples.factor..];
            let with = |factor| Samples { values, factor };
            // With a constant factor, picking every n-th column becomes a shuffle.
            with_lanes!(simd, lanes => AverageSamples: match samples.factor {
                1 => resolve_row(lanes, with(1), pixels),
                2 => resolve_row(lanes, with(2), pixels),
                3 => resolve_row(lanes, with(3), pixels),
                4 => resolve_row(lanes, with(4), pixels),
                factor => resolve_row(lanes, with(factor), pixels),
            });
        }
    });
}

#[inline(always)]
fn resolve_row<L: Lanes>(lanes: L, samples: Samples<'_>, pixels: &mut [f32]) {
    let Samples { values, factor } = samples;
    let stride = pixels.len() * factor;
    let mut columns = [[0.0_f32; LANES]; MAX_SUPERSAMPLE as usize];
    for (vector, pixels) in pixels.chunks_mut(LANES).enumerate() {
        for (part, sums) in columns[..factor].iter_mut().enumerate() {
            let left = ((vector * factor + part) * LANES).min(stride);
            let mut sum = lanes.splat(0.0);
            for row in 0..factor {
                sum = sum + lanes.load_padded(&values[row * stride + left..]);
            }
            *sums = sum.store();
        }
        let mut sum = lanes.splat(0.0);
        for column in 0..factor {
            let indices = std::array::from_fn(|lane| (lane * factor + column) as u32);
            sum = sum + lanes.gather(columns.as_flattened(), &indices);
        }
        (sum / (factor * factor) as f32).store_into(pixels);
    }
}

/// Takes `sample` into a running `mean`, which then has `count` of them. Unlike a sum, that leaves
/// what stands still exactly as it was.
pub(super) fn average(renderer: &mut Renderer, sample: &[f32], count: u32, mean: &mut [f32]) {
    let Some(simd) = renderer.simd else {
        return reference::film::average(sample, count, mean);
    };
    // There is so little to do for each pixel that a thread needs many.
    let parts = mean.chunks_mut(4 * BAND_PIXELS).zip(sample.chunks(4 * BAND_PIXELS));
    renderer.pool.for_each(parts, |(mean, sample)| {
        with_lanes!(simd, lanes => AverageMoments: {
            for (mean, sample) in mean.chunks_mut(LANES).zip(sample.chunks(LANES)) {
                let old = lanes.load_padded(mean);
                (old + (lanes.load_padded(sample) - old) * (1.0 / count as f32)).store_into(mean);
            }
        });
    });
}
