//! Samples a texture at the pixels of a few blocks.
//!
//! ```text
//! aim       for each block: the level of detail, from the exponent bits of the longer derivative
//!           list a tap on that level, and one on the next if any lane has a fraction
//! locate    for each tap: each lane's 2 x 2 texels, and their weights
//! filter    for each tap: load the texels, as two pairs
//!           for red, green and blue: decode all four to linear light, and add them up by weight
//! ```
//!
//! Decoding is most of the work, so it is done in 16 bits. A vector of [`Pairs`] holds one channel of
//! a texel and of the one below it. After the curve of `rule::color`, one dot product with their two
//! weights filters them.

use bytemuck::Zeroable;

use super::parts::MOST_PARTS;
use crate::lanes::{Floats, Ints, Lanes, Line, Mask, Pair, Pairs, each, gather_pairs, prefetch};
use crate::pipeline::tile::layout::{BLOCK_X, BLOCK_Y};
use crate::rule::color::{FRACTION_BITS, MAX_COORDINATE, STEP, WHOLE_WEIGHT, decode};
use crate::scene::texture::MOST_LEVELS;
use crate::{Filter, Sampler, Texture, TextureMap, Wrap};

/// A texture of up to this many bytes gained nothing from prefetching.
const PREFETCHED_BYTES: usize = 1 << 21;

/// Where pixels lie in a texture.
pub(super) struct Coordinates<L: Lanes> {
    /// Their u and v.
    pub point: [Floats<L>; 2],
    /// Times `scale`, how far those move from one pixel to the next, across and down.
    pub slopes: [[Floats<L>; 2]; 2],
    pub scale: Floats<L>,
}

/// Red, green, blue and alpha at the pixels of a block.
pub(super) type Rgba = [Line; 4];

/// The sampling of one texture at some parts.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Sampling {
    aims: [Aim; MOST_PARTS],
    taps: [Tap; 2 * MOST_PARTS],
    /// For each tap: twice its part, and 1 more if it is that one's second. One is to spare.
    owners: [u8; 2 * MOST_PARTS + 1],
    len: usize,
}

#[derive(Clone, Copy, Zeroable)]
struct Aim {
    /// Each pixel's u and v, as [`wrap`] leaves them.
    point: [Line; 2],
    /// Its level of detail in fixed point, and all ones if its filter is linear.
    detail: Line,
    is_linear: Line,
}

/// The texels that a block's pixels mix on one level.
#[derive(Clone, Copy, Zeroable)]
struct Tap {
    /// The index of the left texel, in the top row and in the bottom one.
    rows: [Line; 2],
    /// [`Pairs`] of the top and the bottom weight, in the left column and in the right one.
    weights: [Line; 2],
}

/// What [`Sampling::aim`] needs of a [`TextureMap`], in a form that stays in registers.
#[derive(Clone, Copy)]
pub(super) struct Mapping {
    sampler: Sampler,
    sides: [f32; 2],
    /// The greatest level of detail.
    last: Pair,
}

impl Mapping {
    #[inline(always)]
    pub(super) fn new(TextureMap { texture, sampler, .. }: &TextureMap) -> Self {
        let last = if sampler.mipmap.is_some() { texture.levels().len() as i32 - 1 } else { 0 };
        Self { sampler: *sampler, sides: texture.sides(), last: Pair::new(last * STEP, 0) }
    }
}

impl Sampling {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds a part. The lanes that are not `wanted` get texels that are safe to load.
    #[inline(always)]
    pub(super) fn aim<L: Lanes>(
        &mut self,
        mapping: Mapping,
        part: usize,
        at: Coordinates<L>,
        wanted: Mask<L>,
    ) {
        let (Mapping { sampler, sides, last }, aim) = (mapping, &mut self.aims[part]);
        let [width, height] = each!(axis in [0, 1] => at.scale * sides[axis]);
        let [across, down] = each!(slope in [at.slopes[0], at.slopes[1]] => {
            let (u, v) = (slope[0] * width, slope[1] * height);
            u * u + v * v
        });
        let mut detail = (across.max(down).max(1.0).bits() - 1_f32.to_bits() as i32) >> 16;
        if !is_all_linear(sampler) {
            let [magnify, minify] = each!(filter in [sampler.magnify, sampler.minify] => -i32::from(filter == Filter::Linear));
            aim.is_linear = detail.lanes.splat_int(magnify).when(detail.eq(0), minify).store();
        }
        if sampler.mipmap == Some(Filter::Nearest) {
            detail = (detail + STEP / 2) & -STEP;
        }
        let detail = detail.as_pairs().min(last).bits();
        aim.detail = detail.store();
        aim.point = each!(axis in [0, 1] => wrap(at.point[axis], sampler.wrap[axis]).store());

        let first = self.len % (2 * MOST_PARTS);
        each!(second in [0, 1] => self.owners[first + second] = (2 * part + second) as u8);
        self.len = first + 1 + usize::from(((detail & (STEP - 1)).gt(0) & wanted).any());
    }

    #[inline(always)]
    pub(super) fn locate<L: Lanes>(&mut self, lanes: L, map: &TextureMap) {
        let (levels, sampler) = (map.texture.level_rows(), map.sampler);
        for (tap, &owner) in self.taps[..self.len].iter_mut().zip(&self.owners) {
            let (part, is_second) = part_of(owner);
            let (aim, levels) = (&self.aims[part], &levels[is_second.into()..]);
            let level =
                |lane: usize| levels[(aim.detail.0[lane] >> FRACTION_BITS) as usize % MOST_LEVELS];
            // Most blocks have one level.
            let is_mixed = (lanes.load_ints(&aim.detail) ^ aim.detail.0[0]).gt(STEP - 1).any();
            let [width, height, start, stride] = match is_mixed {
                true => lanes.rows_to_columns(level),
                false => each!(k in [0, 1, 2, 3] => lanes.splat_int(level(0)[k]).as_floats()),
            };
            let is_linear = (!is_all_linear(sampler)).then_some(lanes.load_ints(&aim.is_linear));
            let [x, y] = each!(axis in [(0, width), (1, height)] => {
                place(lanes.load(&aim.point[axis.0]), axis.1.bits(), sampler.wrap[axis.0], is_linear)
            });
            let first =
                start.bits() + (y >> FRACTION_BITS).mul_small(stride.bits()) + (x >> FRACTION_BITS);
            tap.rows = [first.store(), (first + stride.bits()).store()];

            // The second level's share is the fraction. The first's is the rest, for which the
            // fraction's bits are flipped: that negates it and takes 1 off.
            let (fraction, flip) =
                (lanes.load_ints(&aim.detail) & (STEP - 1), i32::from(is_second) - 1);
            let share = (fraction ^ flip) + (flip & (STEP + 1));
            let [left, right] =
                weights(share << (WHOLE_WEIGHT.ilog2() as i32 - FRACTION_BITS), x, y);
            tap.weights = [left.store(), right.store()];
        }
    }

    /// Starts to bring in one texel for each pixel, from the top row and the bottom one by turns.
    #[inline(always)]
    pub(super) fn prefetch(&self, texture: &Texture) {
        if texture.memory_bytes() <= PREFETCHED_BYTES {
            return;
        }
        for Tap { rows, .. } in &self.taps[..self.len] {
            for (lane, (x, y)) in BLOCK_X.into_iter().zip(BLOCK_Y).enumerate() {
                prefetch::<1, u8>(
                    texture.texels().as_flattened(),
                    4 * rows[(x + y) as usize % 2].0[lane] as usize,
                );
            }
        }
    }

    /// Sums the linear light and the alpha of `texture` by weight, as far as `COLOR` and `ALPHA` ask.
    #[inline(always)]
    pub(super) fn filter<L: Lanes, const COLOR: bool, const ALPHA: bool>(
        &self,
        lanes: L,
        texture: &Texture,
        into: &mut [Rgba; MOST_PARTS],
    ) {
        let (texels, mut sums) = (bytemuck::cast_slice(texture.texels()), [lanes.splat_int(0); 4]);
        for (Tap { rows, weights }, &owner) in self.taps[..self.len].iter().zip(&self.owners) {
            let (part, is_second) = part_of(owner);
            // A block's second tap follows its first, and adds to that one's sums.
            sums = each!(channel in [0, 1, 2, 3] => sums[channel] & -i32::from(is_second));
            let [top, bottom] = gather_pairs(lanes, texels, [&rows[0], &rows[1]]);
            let [left, right] = each!(side in [0, 1] => lanes.load_ints(&weights[side]));
            // Flat colour, and the nearest filter, leave only one column to decode. Black, which is
            // most of an emissive texture, leaves none.
            let is_alike = ((top[0] ^ top[1]) | (bottom[0] ^ bottom[1])).eq(0);
            if !COLOR || (!(is_alike | right.eq(0))).any() {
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
            each!(channel in [(0, COLOR), (1, COLOR), (2, COLOR), (3, ALPHA)] => if channel.1 {
                into[part][channel.0] = sums[channel.0].store();
            });
        }
    }
}

/// The part that a tap's `owner` names, and whether the tap is its second.
#[inline(always)]
fn part_of(owner: u8) -> (usize, bool) {
    (usize::from(owner / 2) % MOST_PARTS, owner % 2 == 1)
}

#[inline(always)]
fn is_all_linear(sampler: Sampler) -> bool {
    sampler.magnify == Filter::Linear && sampler.minify == Filter::Linear
}

/// Brings coordinates into the range from 0 to 1, or if they repeat from -1/2 to 1/2.
#[inline(always)]
fn wrap<L: Lanes>(at: Floats<L>, wrap: Wrap) -> Floats<L> {
    let at = at.max(-MAX_COORDINATE).min(MAX_COORDINATE);
    match wrap {
        Wrap::Clamp => at.max(0.0).min(1.0),
        Wrap::Mirror => (at - (at * 0.5).rounded() * 2.0).abs(),
        Wrap::Repeat => at - at.rounded(),
    }
}

/// The first of the two texels that are mixed along a side, and the fraction of the second. The
/// side's `length` is in the same fixed point. Without `is_linear`, every lane's filter is linear.
#[inline(always)]
fn place<L: Lanes>(
    at: Floats<L>,
    length: Ints<L>,
    wrap: Wrap,
    is_linear: Option<Ints<L>>,
) -> Ints<L> {
    let at = (at * length.to_floats()).round();
    // A linear filter starts half a texel back, and the nearest one has no fraction.
    let is_linear = is_linear.unwrap_or(at.lanes.splat_int(-1));
    let (moved, last) = (at - (is_linear & (STEP / 2)), length - STEP);
    let first = match wrap {
        Wrap::Repeat => moved + (length & (moved >> 31)),
        Wrap::Clamp | Wrap::Mirror => last.when(moved.gt(last), moved ^ (moved & (moved >> 31))),
    };
    first & (is_linear | -STEP)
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
