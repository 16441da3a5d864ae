//! From luma to a fixed number of evenly spaced shades, and back.

use trilane_api::{Drawing, Tolerance};

/// Adding this to a float below it leaves the nearest whole number in the sum's low bits.
const ROUNDER: f32 = (1 << 23) as f32;

/// Maps luma to the shade `round(clamp(luma, 0, 1) * (levels - 1))`, with halves going up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantizer {
    brightest: f32,
}

impl Quantizer {
    /// A quantizer of 1 to 65536 levels.
    pub const fn new(levels: u32) -> Self {
        Self { brightest: (levels - 1) as f32 }
    }

    /// The shade nearest to `luma`.
    #[inline]
    pub fn shade(self, luma: f32) -> u16 {
        // Selects and an addition vectorize on every CPU. `clamp`, `round` and `as` do not.
        let luma = if luma > 0.0 { luma } else { 0.0 };
        let scaled = if luma < 1.0 { luma } else { 1.0 } * self.brightest;
        let nearest_even = scaled + ROUNDER;
        let half_went_down = scaled - (nearest_even - ROUNDER) == 0.5;
        (nearest_even.to_bits() + u32::from(half_went_down)) as u16
    }

    /// The luma that `shade` stands for.
    #[inline]
    pub fn luma(self, shade: u16) -> f32 {
        f32::from(shade) * self.step()
    }

    /// The luma between one shade and the next.
    #[inline]
    pub fn step(self) -> f32 {
        1.0 / self.brightest.max(1.0)
    }

    /// The furthest that luma moves by being quantized.
    pub fn error(self) -> f32 {
        let half_step = if self.brightest == 0.0 { 1.0 } else { self.step() / 2.0 };
        half_step + 4.0 * f32::EPSILON
    }

    /// A picture of these shades, to hand back.
    pub fn drawing(self, shades: impl Iterator<Item = u16>) -> Drawing {
        Drawing {
            luma: shades.map(|shade| self.luma(shade)).collect(),
            depth: None,
            tolerance: Tolerance { luma: self.error(), ..Tolerance::default() },
        }
    }
}

/// The luma of a sample's covered part alone, from its luma as blended over black.
#[inline]
pub fn unblend(luma: f32, coverage: f32) -> f32 {
    if coverage > 0.0 { luma / coverage } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shades_are_rounded_with_halves_going_up() {
        for levels in [1, 2, 3, 10, 256, 65536] {
            let quantizer = Quantizer::new(levels);
            for luma in (0..=4096).map(|step| step as f32 / 4096.0) {
                let shade = quantizer.shade(luma);
                assert_eq!(f32::from(shade), (luma * (levels - 1) as f32).round());
                assert!((quantizer.luma(shade) - luma).abs() <= quantizer.error());
            }
        }
    }

    #[test]
    fn luma_out_of_range_is_clamped() {
        let shades = [-1.0, 2.0, f32::NAN].map(|luma| Quantizer::new(256).shade(luma));
        assert_eq!(shades, [0, 255, 0]);
    }
}
