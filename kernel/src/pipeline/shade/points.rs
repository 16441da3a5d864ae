//! The points of triangles that a block of samples shows: their vertex colours, and where they lie in
//! textures.
//!
//! `rule::surface` has the argument, and "Colour" in `docs/raster-rule.md` every operation.

use super::ring::Seen;
use super::texture::Coordinates;
use crate::lanes::{Floats, LANES, Lanes, Line, each, three};
use crate::rule::{MOST_SCALE, Surface};

/// Where the samples of a block lie.
#[derive(Clone, Copy)]
pub(super) struct BlockSamples<'a> {
    /// Their x and y on the plane.
    pub at: [&'a Line; 2],
    /// The principal point.
    pub center: [f32; 2],
    /// Whether they are a lens's, and so not a pixel apart.
    pub is_irregular: bool,
}

pub(super) struct Points<'a, L: Lanes> {
    seen: Seen<'a, Surface>,
    samples: BlockSamples<'a>,
    /// The samples' x and y, from the principal point.
    at: [Floats<L>; 2],
    /// [`Surface::divisor`], and 1 over its value.
    divisor: [Floats<L>; 4],
    scale: Floats<L>,
}

impl<'a, L: Lanes> Points<'a, L> {
    #[inline(always)]
    pub(super) fn new(lanes: L, seen: Seen<'a, Surface>, samples: BlockSamples<'a>) -> Self {
        let divisor = seen.load(lanes, |it| it.divisor);
        let at = each!(axis in [0, 1] => lanes.load(samples.at[axis]) - samples.center[axis]);
        let scale = (lanes.splat(1.0) / value(divisor, at)).max(-MOST_SCALE).min(MOST_SCALE);
        Self { seen, samples, at, divisor, scale }
    }

    #[inline(always)]
    fn load(&self, row: impl Fn(&Surface) -> [f32; 4]) -> [Floats<L>; 4] {
        self.seen.load(self.scale.lanes, row)
    }

    /// The vertex colours.
    #[inline(always)]
    pub(super) fn colors(&self) -> [Floats<L>; 4] {
        let [second, third] =
            each!(k in [0, 1] => value(self.load(|it| it.weights[k]), self.at) * self.scale);
        let b1 = second.max(0.0).min(1.0);
        let b2 = third.max(0.0).min(b1.lanes.splat(1.0) - b1);
        let [first, to_second, to_third] = three!(row => self.load(|it| it.colors[row]));
        each!(k in [0, 1, 2, 3] => (first[k] + b1 * to_second[k]) + b2 * to_third[k])
    }

    /// Where the points lie in the base texture (0) or the emissive one (1).
    #[inline(always)]
    pub(super) fn coordinates(&self, map: usize) -> Coordinates<L> {
        let Self { at, divisor, scale, .. } = *self;
        let [(u, of_u), (v, of_v)] = each!(k in [0, 1] => {
            let plane = self.load(|it| if map == 0 { it.base[k] } else { it.emissive[k] });
            let change = value(plane, at) * scale;
            (plane[3] + change, each!(axis in [0, 1] => plane[axis] - change * divisor[axis]))
        });
        let mut slopes = each!(axis in [0, 1] => [of_u[axis], of_v[axis]]);
        if self.samples.is_irregular {
            slopes = each!(axis in [0, 1] => {
                let [x, y] = self.steps(axis);
                each!(k in [0, 1] => slopes[0][k] * x + slopes[1][k] * y)
            });
        }
        Coordinates { point: [u, v], slopes, scale }
    }

    /// How far it is from each of a lens's samples to that of the next pixel along `axis`. Where the
    /// block has none, it is the step from the one before, or else 1 along the axis.
    #[inline(always)]
    fn steps(&self, axis: usize) -> [Floats<L>; 2] {
        let (lanes, stride) = (self.scale.lanes, 1 << (2 * axis));
        let place = (lanes.indices() >> (2 * axis as i32)) & 3;
        each!(part in [0, 1] => {
            let lines = [*self.samples.at[part]; 3];
            let words: &[f32] = bytemuck::cast_slice(&lines);
            let [before, own, after] = each!(at in [LANES - stride, LANES, LANES + stride] => lanes.load_first(&words[at..]));
            let unit = if part == axis { 1.0 } else { 0.0 };
            let backward = (own - before).when(place.gt(0) & before.is_number(), unit);
            (after - own).when(!place.gt(2) & after.is_number(), backward)
        })
    }
}

#[inline(always)]
fn value<L: Lanes>([across, down, base, _]: [Floats<L>; 4], [x, y]: [Floats<L>; 2]) -> Floats<L> {
    (across * x + down * y) + base
}
