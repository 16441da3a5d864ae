//! A frame as runs of equal pixels, and the bytes that `runs.js` reads them from.
//!
//! Runs go in reading order and carry on across rows. Each is the LEB128 number
//! `length * 4 + extra`, then `extra` bytes: none for background, the shade if fully covered, or
//! the shade and the coverage.

use std::iter::repeat_n;

use trilane_support::{Palette, Quantizer};

const COVERAGE: Quantizer = Quantizer::new(256);

struct Run {
    length: u32,
    shade: u8,
    coverage: u8,
}

#[derive(Default)]
pub(crate) struct Runs {
    /// Each pixel's shade and coverage in one number, which is quicker to compare.
    pixels: Vec<u16>,
    runs: Vec<Run>,
}

impl Runs {
    pub(crate) fn find(&mut self, luma: &[f32], coverage: &[f32], quantizer: Quantizer) {
        let pixel = |(&luma, &share)| quantizer.shade(luma) | COVERAGE.shade(share) << 8;
        self.pixels.clear();
        self.pixels.extend(luma.iter().zip(coverage).map(pixel));
        self.runs.clear();
        self.runs.extend(self.pixels.chunk_by(u16::eq).map(|run| {
            let [shade, coverage] = run[0].to_le_bytes();
            Run { length: run.len() as u32, shade, coverage }
        }));
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.runs.len() * 3);
        for &Run { length, shade, coverage } in &self.runs {
            let extra: &[u8] = match (shade, coverage) {
                (0, 0) => &[],
                (_, 255) => &[shade],
                _ => &[shade, coverage],
            };
            push_number(&mut bytes, length * 4 + extra.len() as u32);
            bytes.extend(extra);
        }
        bytes
    }

    /// Each pixel's colour, as `runs.js` works it out.
    pub(crate) fn colors(&self, palette: &Palette) -> Vec<[u8; 3]> {
        let mut colors = Vec::with_capacity(self.pixels.len());
        for run in &self.runs {
            let behind = palette.background.dimmed(1.0 - COVERAGE.luma(run.coverage.into()));
            let shade = palette.shades[usize::from(run.shade)];
            let color = [0, 1, 2].map(|channel| shade.0[channel].saturating_add(behind.0[channel]));
            colors.extend(repeat_n(color, run.length as usize));
        }
        colors
    }

    /// Each pixel's shade, as the runs have it.
    pub(crate) fn shades(&self) -> impl Iterator<Item = u16> {
        self.runs.iter().flat_map(|run| repeat_n(run.shade.into(), run.length as usize))
    }
}

/// Appends a number in LEB128.
#[inline]
pub(crate) fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(luma: &[f32], coverage: &[f32]) -> Vec<u8> {
        let mut runs = Runs::default();
        runs.find(luma, coverage, Quantizer::new(256));
        runs.encode()
    }

    #[test]
    fn equal_neighbours_merge_and_black_is_not_background() {
        let bytes = encode(&[0.5, 0.5, 1.0, 0.0, 0.0], &[1.0, 1.0, 1.0, 0.0, 1.0]);
        assert_eq!(bytes, [2 * 4 + 1, 128, 4 + 1, 255, 4, 4 + 1, 0]);
    }

    #[test]
    fn a_long_run_of_partly_covered_pixels_keeps_its_coverage() {
        assert_eq!(encode(&[0.2; 100], &[0.4; 100]), [0x92, 0x03, 51, 102]);
    }
}
