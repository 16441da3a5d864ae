//! Between sRGB, which files and pictures hold, and the linear light that materials are given in.
//!
//! ```
//! use trilane::srgb;
//!
//! assert_eq!(srgb::decode_byte(255), 1.0);
//! assert!((srgb::decode(0.5) - 0.214).abs() < 1e-3);
//! ```

use std::sync::LazyLock;

use crate::with_default_float_mode;

/// The linear light of an sRGB value. Both run from 0 to 1.
pub fn decode(value: f32) -> f32 {
    with_default_float_mode(|| curve(value.into()) as f32)
}

/// The linear light of an sRGB byte, from 0 to 1.
#[inline]
pub fn decode_byte(byte: u8) -> f32 {
    TABLES.light[usize::from(byte)]
}

fn curve(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { libm::pow((value + 0.055) / 1.055, 2.4) }
}

/// White in the fixed point that mip levels are averaged in. The darkest step of sRGB is 5 of these.
const WHITE: usize = (1 << 14) - 1;

pub(super) struct Tables {
    light: [f32; 256],
    /// The light of each byte, in units of 1 / [`WHITE`].
    pub fixed: [u16; 256],
    /// The byte that is nearest in sRGB to each such light.
    pub bytes: [u8; WHITE + 1],
}

pub(super) static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    with_default_float_mode(|| {
        let light: [f64; 256] = std::array::from_fn(|byte| curve(byte as f64 / 255.0));
        let mut bytes = [255; WHITE + 1];
        let mut start = 0;
        for byte in 0..255 {
            let end = (curve((f64::from(byte) + 0.5) / 255.0) * WHITE as f64).ceil() as usize;
            bytes[start..end].fill(byte);
            start = end;
        }
        let fixed = light.map(|light| (light * WHITE as f64).round() as u16);
        Tables { light: light.map(|light| light as f32), fixed, bytes }
    })
});
