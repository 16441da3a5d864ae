//! The two averages, for colours. Each colour counts by its alpha, so what is empty darkens nothing.
//!
//! The sums are whole numbers, and so exact in any order. Every engine shares this code.

use bytemuck::{cast, cast_slice};

use super::MAX_SUPERSAMPLE;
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

/// Most pixels are wholly opaque or wholly empty, and then their mean is that of their bytes. It is
/// taken of all pixels, in loops that the compiler turns into vectors, and put right for the others.
#[inline(always)]
fn resolve_row(samples: &[[u8; 4]], factor: usize, pixels: &mut [[u8; 4]]) {
    const RUN: usize = 32;
    let (stride, count) = (pixels.len() * factor, (factor * factor) as u16);
    let mut columns = [[0_u16; 4]; RUN * MAX_SUPERSAMPLE as usize];
    for (first, pixels) in (0..).step_by(RUN * factor).zip(pixels.chunks_mut(RUN)) {
        let columns = &mut columns[..pixels.len() * factor];
        columns.fill([0; 4]);
        for row in 0..factor {
            let bytes = samples[row * stride + first..].as_flattened();
            let sums = columns.as_flattened_mut().iter_mut();
            sums.zip(bytes).for_each(|(sum, &byte)| *sum += u16::from(byte));
        }
        // No channel's sum carries into the next, so one addition serves all four.
        let mut sums = [0_u64; RUN];
        for (sum, own) in sums.iter_mut().zip(columns.chunks_exact(factor)) {
            *sum = own.iter().map(|&column| cast::<_, u64>(column)).sum();
        }
        let (sums, bytes): (&[[u16; 4]], _) = (cast_slice(&sums), pixels.as_flattened_mut());
        for (byte, sum) in bytes.iter_mut().zip(sums.as_flattened()) {
            *byte = ((sum + count / 2) / count) as u8;
        }
        for (x, (pixel, &sum)) in pixels.iter_mut().zip(sums).enumerate() {
            if (sum[3] != 255 * count) & (sum != [0; 4]) {
                let own = |row: usize| &samples[row * stride + first + x * factor..][..factor];
                *pixel = mean((0..factor).flat_map(own).copied().fold([0; 4], add), count.into());
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_of_opaque_samples_is_that_of_their_bytes() {
        for factor in [2, 3, 5, MAX_SUPERSAMPLE as usize] {
            let (mut pixels, stride) = ([[0; 4]; 70], 70 * factor);
            let sample = |at: usize| {
                let [red, green, blue, alpha] = (at as u32).wrapping_mul(0x9e37_79b9).to_le_bytes();
                [red, green, blue, if at % stride < 60 * factor { 255 } else { alpha }]
            };
            resolve_row(&Vec::from_iter((0..stride * factor).map(sample)), factor, &mut pixels);
            for (x, pixel) in pixels.into_iter().enumerate() {
                let own =
                    (0..factor * factor).map(|at| at / factor * stride + x * factor + at % factor);
                assert_eq!(
                    pixel,
                    mean(own.map(sample).fold([0; 4], add), (factor * factor) as u32)
                );
            }
        }
    }
}
