//! The two averages, for colours. Each colour counts by its alpha, so what is empty darkens nothing.
//!
//! The sums are whole numbers, and so exact in any order. Every engine shares this code.

use super::bands::{BAND_PIXELS, bands};
use crate::{Renderer, Size};

/// Red, green and blue, each times alpha, and alpha, summed over some colours.
pub(super) type Sum = [u32; 4];

/// Sets each pixel to the mean of its `factor` x `factor` samples.
pub(super) fn resolve(
    renderer: &mut Renderer,
    samples: &[[u8; 4]],
    factor: usize,
    size: Size,
    into: &mut [[u8; 4]],
) {
    let width = size.width as usize;
    renderer.pool.for_each(bands(into, width), |(top, band)| {
        let rows = samples.chunks_exact(width * factor * factor).skip(top);
        for (pixels, samples) in band.chunks_mut(width).zip(rows) {
            // With a constant factor, the loops over a pixel's samples are unrolled.
            match factor {
                2 => resolve_row(samples, 2, pixels),
                3 => resolve_row(samples, 3, pixels),
                4 => resolve_row(samples, 4, pixels),
                factor => resolve_row(samples, factor, pixels),
            }
        }
    });
}

#[inline(always)]
fn resolve_row(samples: &[[u8; 4]], factor: usize, pixels: &mut [[u8; 4]]) {
    let stride = pixels.len() * factor;
    for (x, pixel) in pixels.iter_mut().enumerate() {
        let own = (0..factor).flat_map(|row| &samples[row * stride + x * factor..][..factor]);
        let first = samples[x * factor];
        let differs = |sample: &[u8; 4]| u32::from_ne_bytes(*sample) ^ u32::from_ne_bytes(first);
        *pixel = match own.clone().fold(0, |any, sample| any | differs(sample)) {
            0 => first,
            _ => mean(own.fold([0; 4], |sum, &sample| add(sum, sample)), (factor * factor) as u32),
        };
    }
}

/// Takes `sample` into `sums`, which then have `count` moments, and sets `means` from them. Before
/// the second moment, `means` holds the first.
pub(super) fn average(
    renderer: &mut Renderer,
    sample: &[[u8; 4]],
    count: u32,
    sums: &mut [Sum],
    means: &mut [[u8; 4]],
) {
    let parts = means.chunks_mut(BAND_PIXELS).zip(sums.chunks_mut(BAND_PIXELS));
    renderer.pool.for_each(parts.zip(sample.chunks(BAND_PIXELS)), |((means, sums), sample)| {
        for ((pixel, sum), &sample) in means.iter_mut().zip(sums).zip(sample) {
            *sum = add(if count == 2 { add([0; 4], *pixel) } else { *sum }, sample);
            *pixel = mean(*sum, count);
        }
    });
}

#[inline(always)]
fn add(sum: Sum, [red, green, blue, alpha]: [u8; 4]) -> Sum {
    let parts = [red, green, blue, 1].map(|part| u16::from(part) * u16::from(alpha));
    std::array::from_fn(|k| sum[k] + u32::from(parts[k]))
}

/// The mean of `count` colours, rounded with halves upward. It is all zeros if its alpha is.
#[inline(always)]
fn mean([red, green, blue, weight]: Sum, count: u32) -> [u8; 4] {
    let divide = |sum: u32, by: u32| ((sum + by / 2) / by) as u8;
    match divide(weight, count) {
        0 => [0; 4],
        alpha => [divide(red, weight), divide(green, weight), divide(blue, weight), alpha],
    }
}
