//! The constants of colour: the curves to and from sRGB, and the fixed point of texture filters.
//!
//! A trilinear sample decodes 24 bytes, and a table would cost a load for each. So both curves are
//! short fits to sRGB's, which lanes can evaluate. Each is the minimax fit of its form, with the
//! error measured in bytes of sRGB. Between them they stay within 0.13 of a byte, so a texel that
//! is shown unfiltered comes out as the byte that it was.

/// White, in the fixed point that texels are decoded to. It fits an `i16`.
pub(crate) const WHITE: i32 = 32767;

/// With `x` a byte times 256, `y = max(x - KNEE, 0)`, and every product cut to its high 16 bits, the
/// byte's light is `x·LINEAR + y·(y·(SQUARE + y·(CUBE - y·FOURTH)))`.
pub(crate) mod decode {
    pub(crate) const KNEE: i32 = 2752;
    pub(crate) const LINEAR: i32 = 2578;
    pub(crate) const SQUARE: i32 = 20710;
    pub(crate) const CUBE: i32 = 16623;
    pub(crate) const FOURTH: i32 = 3729;
}

/// Up to `KNEE`, the byte of a `light` is `TOE·light`. Above it, with `root = sqrt(light)`, it is
/// `(CONSTANT + ROOT·root) - (LINEAR·light + POLE / (root + SHIFT))`.
pub(crate) mod encode {
    pub(crate) const KNEE: f32 = 0.003_130_8;
    pub(crate) const TOE: f32 = 3294.6;
    pub(crate) const CONSTANT: f32 = 29.60615;
    pub(crate) const ROOT: f32 = 249.89195;
    pub(crate) const LINEAR: f32 = 16.37617;
    pub(crate) const POLE: f32 = 10.152407;
    pub(crate) const SHIFT: f32 = 0.25;
}

/// Places in a texture, and between its levels, are rounded to this many bits of fraction.
pub(crate) const FRACTION_BITS: i32 = 8;

/// One texel, or one level, in that fixed point.
pub(crate) const STEP: i32 = 1 << FRACTION_BITS;

/// The weights of a sample's texels are whole numbers, and add up to exactly this.
pub(crate) const WHOLE_WEIGHT: i32 = 1 << 14;

/// From the weighted sums of red, green, blue and alpha to the range from 0 to 1.
pub(crate) const PER_SUM: [f32; 4] = {
    let (light, alpha) = (1.0 / (WHITE * WHOLE_WEIGHT) as f32, 1.0 / (255 * WHOLE_WEIGHT) as f32);
    [light, light, light, alpha]
};

// Opaque texels pass a cutoff of 1.
const _: () = assert!((255 * WHOLE_WEIGHT) as f32 * PER_SUM[3] == 1.0);

/// Texture coordinates are clamped to this, within which lanes can round.
pub(crate) const MAX_COORDINATE: f32 = (1 << 22) as f32;

/// The least alpha that rounds to 1 in 8 bits, and so the cutoff of a blended surface.
pub(crate) const LEAST_ALPHA: f32 = 0.5 / 255.0;

const _: () = assert!(LEAST_ALPHA * 255.0 + 0.5 >= 1.0);

/// Blending stops in a pixel once no more than this share of what is behind would show.
pub(crate) const LEAST_SHARE: f32 = 1.0 / 1024.0;
