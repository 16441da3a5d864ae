//! A texture's value at one sample.

use super::{max, min};
use crate::rule::color::{FRACTION_BITS, MAX_COORDINATE, PER_SUM, STEP, WHOLE_WEIGHT, decode};
use crate::{Filter, TextureMap, Wrap};

/// The linear light and the alpha at `point`, which moves by `slopes` times `scale` from one pixel to
/// the next, across and down.
pub(super) fn sample(
    map: &TextureMap,
    point: [f32; 2],
    slopes: [[f32; 2]; 2],
    scale: f32,
) -> [f32; 4] {
    let (texture, sampler) = (&map.texture, map.sampler);
    let (levels, size) = (texture.levels(), texture.size());
    let [across, down] = slopes.map(|[u, v]| {
        let (u, v) = (u * (scale * size.width as f32), v * (scale * size.height as f32));
        u * u + v * v
    });
    // A float's bits are its logarithm, drawn straight between the powers of two. This is half of
    // that, since the lengths are squared.
    let detail = (max(max(across, down), 1.0).to_bits() - 1_f32.to_bits()) as i32 >> 16;
    let filter = if detail == 0 { sampler.magnify } else { sampler.minify };
    let detail = match sampler.mipmap {
        None => 0,
        Some(Filter::Nearest) => (detail + STEP / 2) / STEP * STEP,
        Some(Filter::Linear) => detail,
    };
    let detail = detail.min((levels.len() as i32 - 1) * STEP);

    let point = [0, 1].map(|axis| wrap(point[axis], sampler.wrap[axis]));
    let mut sums = [0; 4];
    for (level, weight) in
        levels[(detail / STEP) as usize..].iter().zip(split(WHOLE_WEIGHT, detail))
    {
        let sides = [level.width, level.height];
        let [x, y] = [0, 1].map(|axis| place(point[axis], sides[axis], sampler.wrap[axis], filter));
        for (row, weight) in (y / STEP..).zip(split(weight, y)) {
            for (column, weight) in (x / STEP..).zip(split(weight, x)) {
                let (column, row) = (column as usize % level.width, row as usize % level.height);
                let [red, green, blue, alpha] =
                    texture.texels()[level.start + row * level.stride() + column];
                let values = [light(red), light(green), light(blue), alpha.into()];
                sums = [0, 1, 2, 3].map(|channel| sums[channel] + weight * values[channel]);
            }
        }
    }
    [0, 1, 2, 3].map(|channel| sums[channel] as f32 * PER_SUM[channel])
}

/// Brings a coordinate into the range from 0 to 1, or if it repeats from -1/2 to 1/2.
fn wrap(at: f32, wrap: Wrap) -> f32 {
    let at = min(max(at, -MAX_COORDINATE), MAX_COORDINATE);
    match wrap {
        Wrap::Clamp => min(max(at, 0.0), 1.0),
        Wrap::Mirror => (at - 2.0 * (at * 0.5).round_ties_even()).abs(),
        Wrap::Repeat => at - at.round_ties_even(),
    }
}

/// The first of the two texels along a `side` that are mixed, and the fraction of the second.
fn place(at: f32, side: usize, wrap: Wrap, filter: Filter) -> i32 {
    let length = side as i32 * STEP;
    let at = (at * length as f32).round_ties_even() as i32;
    match (filter, wrap) {
        (Filter::Nearest, Wrap::Repeat) => at.rem_euclid(length) / STEP * STEP,
        (Filter::Nearest, _) => at.min(length - 1) / STEP * STEP,
        (Filter::Linear, Wrap::Repeat) => (at - STEP / 2).rem_euclid(length),
        (Filter::Linear, _) => (at - STEP / 2).clamp(0, length - STEP),
    }
}

/// Shares a weight between two neighbours, by the fraction of `place`.
fn split(weight: i32, place: i32) -> [i32; 2] {
    let second = (weight * (place % STEP)) >> FRACTION_BITS;
    [weight - second, second]
}

/// The linear light of an sRGB byte, in fixed point.
fn light(byte: u8) -> i32 {
    let times = |a: i32, b: i32| ((a as u32 * b as u32) >> 16) as i32;
    let x = i32::from(byte) << 8;
    let y = (x - decode::KNEE).max(0);
    let curve = decode::SQUARE + times(y, decode::CUBE - times(y, decode::FOURTH));
    times(x, decode::LINEAR) + times(y, times(y, curve))
}
