//! Samples a texture at 16 pixels.
//!
//! ```text
//! locate    the level of detail, from the exponent bits of the longer derivative
//!           each lane's 2 x 2 texels and their weights, on two levels (one, if no lane has a fraction)
//! filter    load the texels, as two pairs
//!           for red, green and blue: decode all four to linear light, and add them up by weight
//! ```
//!
//! Decoding is most of the work, so it is done in 16 bits. A vector of [`Pairs`] holds one channel of
//! a texel and of the one below it. After the curve of `rule::color`, one dot product with their two
//! weights filters them.

use bytemuck::Zeroable;

use crate::lanes::{
    Floats, Ints, LANES, Lanes, Line, Mask, Pair, Pairs, each, gather_pairs, prefetch,
};
use crate::rule::color::{FRACTION_BITS, MAX_COORDINATE, PER_SUM, STEP, WHOLE_WEIGHT, decode};
use crate::{Filter, Texture, TextureMap, Wrap};

/// Where 16 pixels lie in a texture: their u and v, and then how far those move from one pixel to the
/// next, across and down.
pub(super) type Coordinates = [[Line; 2]; 3];

/// The texels that 16 pixels mix, on one level or two.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Footprints {
    levels: [Footprint; 2],
    len: usize,
}

#[derive(Clone, Copy, Zeroable)]
struct Footprint {
    /// The index of the left texel, in the top row and in the bottom one.
    rows: [Line; 2],
    /// [`Pairs`] of the top and the bottom weight, in the left column and in the right one.
    weights: [Line; 2],
}

impl Footprints {
    /// Finds those of the `wanted` lanes. The others get some that are safe to load.
    #[inline(always)]
    pub(super) fn locate<L: Lanes>(
        &mut self,
        lanes: L,
        map: &TextureMap,
        at: &Coordinates,
        wanted: Mask<L>,
    ) {
        let (texture, sampler) = (&*map.texture, map.sampler);
        let size = texture.size();
        let [across, down] = each!(slope in [&at[1], &at[2]] => {
            let u = lanes.load(&slope[0]) * size.width as f32;
            let v = lanes.load(&slope[1]) * size.height as f32;
            u * u + v * v
        });
        let detail = (across.max(down).max(1.0).bits() - 1_f32.to_bits() as i32) >> 16;
        let [magnify, minify] = each!(filter in [sampler.magnify, sampler.minify] => -i32::from(filter == Filter::Linear));
        let is_linear = lanes.splat_int(magnify).when(detail.eq(0), minify);
        let detail = match sampler.mipmap {
            None => lanes.splat_int(0),
            Some(Filter::Nearest) => (detail + STEP / 2) & -STEP,
            Some(Filter::Linear) => detail,
        };
        let last = (texture.levels().len() as i32 - 1) * STEP;
        let detail = detail.as_pairs().min(Pair::new(last, 0)).bits();

        let point = each!(axis in [0, 1] => wrap(lanes.load(&at[0][axis]), sampler.wrap[axis]));
        let second = (detail & (STEP - 1)) << (WHOLE_WEIGHT.ilog2() as i32 - FRACTION_BITS);
        self.len = 1 + usize::from((second.gt(0) & wanted).any());
        let (mut level, mut weight) =
            (detail >> FRACTION_BITS, lanes.splat_int(WHOLE_WEIGHT) - second);
        for footprint in &mut self.levels[..self.len] {
            let [width, height, start, stride] = levels(texture, level, wanted);
            let x = place(point[0], width, sampler.wrap[0], is_linear);
            let y = place(point[1], height, sampler.wrap[1], is_linear);
            let first = start + (y >> FRACTION_BITS).mul_small(stride) + (x >> FRACTION_BITS);
            footprint.rows = [first.store(), (first + stride).store()];
            let [left, right] = weights(weight, x, y);
            footprint.weights = [left.store(), right.store()];
            (level, weight) = (level + 1, second);
        }
    }

    /// Starts to bring in the texels of the block's corners and middle, which most others lie beside.
    #[inline(always)]
    pub(super) fn prefetch(&self, texture: &Texture) {
        for Footprint { rows, .. } in &self.levels[..self.len] {
            each!(at in [(0, 0), (0, 3), (0, 12), (0, 15), (1, 5), (1, 6), (1, 9), (1, 10)] => {
                prefetch::<1, u8>(texture.texels().as_flattened(), 4 * rows[at.0].0[at.1] as usize)
            });
        }
    }

    /// The linear light and the alpha of `texture`. What `COLOR` and `ALPHA` do not ask for is zero.
    #[inline(always)]
    pub(super) fn filter<L: Lanes, const COLOR: bool, const ALPHA: bool>(
        &self,
        lanes: L,
        texture: &Texture,
    ) -> [Floats<L>; 4] {
        let mut sums = [lanes.splat_int(0); 4];
        for Footprint { rows, weights } in &self.levels[..self.len] {
            let [top, bottom] = gather_pairs(lanes, bytemuck::cast_slice(texture.texels()), rows);
            let [left, right] = each!(side in [0, 1] => lanes.load_ints(&weights[side]));
            // Flat colour, and the nearest filter, leave only one column to decode. Black, which is
            // most of an emissive texture, leaves none.
            let is_alike = ((top[0] ^ top[1]) | (bottom[0] ^ bottom[1])).eq(0);
            if (!(is_alike | right.eq(0))).any() {
                add_column::<L, COLOR, ALPHA>(&mut sums, top[0], bottom[0], left.as_pairs());
                add_column::<L, COLOR, ALPHA>(&mut sums, top[1], bottom[1], right.as_pairs());
            } else if ALPHA || ((top[0] | bottom[0]) & 0xff_ffff).gt(0).any() {
                add_column::<L, COLOR, ALPHA>(
                    &mut sums,
                    top[0],
                    bottom[0],
                    (left + right).as_pairs(),
                );
            }
        }
        each!(channel in [0, 1, 2, 3] => sums[channel].to_floats() * PER_SUM[channel])
    }
}

/// Each lane's row of [`Texture::level_rows`]. The wanted ones are mostly on one level.
#[inline(always)]
fn levels<L: Lanes>(texture: &Texture, level: Ints<L>, wanted: Mask<L>) -> [Ints<L>; 4] {
    let (lanes, rows) = (level.lanes, texture.level_rows());
    let numbers: [u32; LANES] = level.store();
    let first = numbers[wanted.bits().trailing_zeros() as usize % LANES];
    if (wanted & !level.eq(first as i32)).any() {
        let columns = lanes.rows_to_columns(
            #[inline(always)]
            |lane| rows[numbers[lane] as usize % rows.len()],
        );
        each!(k in [0, 1, 2, 3] => columns[k].bits())
    } else {
        each!(k in [0, 1, 2, 3] => lanes.splat_int(rows[first as usize % rows.len()][k]))
    }
}

/// Brings coordinates into the range from 0 to 1.
#[inline(always)]
fn wrap<L: Lanes>(at: Floats<L>, wrap: Wrap) -> Floats<L> {
    let at = at.max(-MAX_COORDINATE).min(MAX_COORDINATE);
    match wrap {
        Wrap::Clamp => at.max(0.0).min(1.0),
        Wrap::Mirror => (at - (at * 0.5).round().to_floats() * 2.0).abs(),
        Wrap::Repeat => {
            let rest = at - at.round().to_floats();
            (rest + 1.0).when(rest.lt(0.0), rest)
        }
    }
}

/// The first of the two texels that are mixed along a side, and the fraction of the second. The
/// side's `length` is in the same fixed point, and `is_linear` is all ones or zero.
#[inline(always)]
fn place<L: Lanes>(at: Floats<L>, length: Ints<L>, wrap: Wrap, is_linear: Ints<L>) -> Ints<L> {
    let at = (at * length.to_floats()).round() - (is_linear & (STEP / 2));
    let is_negative = at >> 31;
    let (at, last) = match wrap {
        Wrap::Repeat => (at + (length & is_negative), length - 1),
        Wrap::Clamp | Wrap::Mirror => (at ^ (at & is_negative), length - STEP),
    };
    last.when(at.gt(last), at) & (is_linear | -STEP)
}

/// Shares `weight` among the top and the bottom texel of the left column, and of the right one.
#[inline(always)]
fn weights<L: Lanes>(weight: Ints<L>, x: Ints<L>, y: Ints<L>) -> [Pairs<L>; 2] {
    // A fraction in the high byte of a half multiplies that half by itself.
    let bottom = weight.as_pairs().mul_high((y << 8).as_pairs()).bits();
    let rows = ((weight - bottom) | (bottom << 16)).as_pairs();
    let right = rows.mul_high(Pairs::new(x << 8, x << 8));
    [rows - right, right]
}

/// Adds a texel and the one below it to the sums, by their `weights`.
#[inline(always)]
fn add_column<L: Lanes, const COLOR: bool, const ALPHA: bool>(
    sums: &mut [Ints<L>; 4],
    top: Ints<L>,
    bottom: Ints<L>,
    weights: Pairs<L>,
) {
    const HIGH_BYTES: Pair = Pair::both(0xff00);
    let red_green = Pairs::new(top, bottom).bits();
    let blue_alpha = ((top >> 16) & 0xffff) | (bottom & !0xffff);
    if COLOR {
        each!(channel in [(0, red_green << 8), (1, red_green), (2, blue_alpha << 8)] => {
            let light = light(channel.1.as_pairs() & HIGH_BYTES);
            sums[channel.0] = sums[channel.0] + light.dot(weights);
        });
    }
    if ALPHA {
        sums[3] = sums[3] + ((blue_alpha >> 8).as_pairs() & Pair::both(0xff)).dot(weights);
    }
}

/// The linear light of the sRGB byte at the top of each half.
#[inline(always)]
fn light<L: Lanes>(x: Pairs<L>) -> Pairs<L> {
    let y = x.saturating_sub(Pair::both(decode::KNEE));
    let cube = x.bits().lanes.splat_int(decode::CUBE * 0x1_0001).as_pairs();
    let curve = y.mul_high(cube - y.mul_high(Pair::both(decode::FOURTH)));
    x.mul_high(Pair::both(decode::LINEAR))
        + y.mul_high(y.mul_high(curve + Pair::both(decode::SQUARE)))
}
