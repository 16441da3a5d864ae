//! The points that a block of pixels shows, and their colours from a material's terms.
//!
//! `rule::surface` has the argument, and "Colour" in `docs/raster-rule.md` every operation. A term
//! that a material lacks is 1 or 0 there, which changes no bit, so here it is left out.

use bytemuck::Zeroable;

use super::parts::MOST_PARTS;
use super::ring::Seen;
use super::texture::{Coordinates, Rgba, Sampling};
use crate::lanes::{Floats, Ints, Lanes, Line, Mask, each, three};
use crate::rule::color::{PER_SUM, encode};
use crate::rule::{MOST_SCALE, Surface};
use crate::{Material, Mesh};

/// The alpha of a packed colour that is opaque.
pub(super) const OPAQUE: i32 = 0xff << 24;

/// Where the samples of a block lie.
#[derive(Clone, Copy)]
pub(crate) struct BlockSamples<L: Lanes> {
    /// Their x and y on the plane.
    pub at: [Floats<L>; 2],
    /// The principal point.
    pub center: [f32; 2],
    /// Whether they are a lens's, and so not a pixel apart.
    pub is_irregular: bool,
}

/// The points that a block's samples show.
pub(crate) struct Points<'a, L: Lanes> {
    seen: Seen<'a, Surface>,
    samples: BlockSamples<L>,
    /// The samples' x and y, from the principal point.
    at: [Floats<L>; 2],
    /// [`Surface::divisor`], and 1 over its value.
    divisor: [Floats<L>; 4],
    scale: Floats<L>,
}

impl<'a, L: Lanes> Points<'a, L> {
    #[inline(always)]
    pub(crate) fn new(lanes: L, seen: Seen<'a, Surface>, samples: BlockSamples<L>) -> Self {
        let divisor = seen.load(lanes, |it| it.divisor);
        let at = each!(axis in [0, 1] => samples.at[axis] - samples.center[axis]);
        let scale = (lanes.splat(1.0) / value(divisor, at)).max(-MOST_SCALE).min(MOST_SCALE);
        Self { seen, samples, at, divisor, scale }
    }

    /// The alpha of the `wanted` lanes, which have the mesh's material `index`.
    #[inline(always)]
    pub(crate) fn alpha(&self, mesh: &Mesh, index: u32, wanted: Mask<L>) -> Floats<L> {
        let (lanes, material) = (self.scale.lanes, mesh.material(index).0);
        let mut alpha = lanes.splat(material.base_factor[3]);
        if mesh.appearance().colors.is_some() {
            alpha = alpha * self.colors()[3];
        }
        if let Some(map) = &material.base_texture {
            let (mut sampling, mut values) = (Sampling::<1>::zeroed(), [Rgba::zeroed()]);
            sampling.aim(map, 0, self.coordinates(0), wanted);
            sampling.locate(lanes, map);
            sampling.filter::<L, false, true>(lanes, &map.texture, &mut values);
            alpha = alpha * (lanes.load_ints(&values[0][3]).to_floats() * PER_SUM[3]);
        }
        clamp(alpha)
    }

    /// The vertex colours.
    #[inline(always)]
    pub(super) fn colors(&self) -> [Floats<L>; 4] {
        let lanes = self.scale.lanes;
        let [second, third] = each!(k in [0, 1] => value(self.seen.load(lanes, |it| it.weights[k]), self.at) * self.scale);
        let b1 = clamp(second);
        let b2 = third.max(0.0).min(lanes.splat(1.0) - b1);
        let [first, to_second, to_third] =
            three!(row => self.seen.load(lanes, |it| it.colors[row]));
        each!(k in [0, 1, 2, 3] => (first[k] + b1 * to_second[k]) + b2 * to_third[k])
    }

    /// Where the points lie in the base texture (0) or the emissive one (1).
    #[inline(always)]
    pub(super) fn coordinates(&self, map: usize) -> Coordinates<L> {
        let Self { seen, at, divisor, scale, .. } = *self;
        let lanes = scale.lanes;
        let [(u, of_u), (v, of_v)] = each!(k in [0, 1] => {
            let plane = seen.load(lanes, |it| if map == 0 { it.base[k] } else { it.emissive[k] });
            let change = value(plane, at) * scale;
            (plane[3] + change, each!(axis in [0, 1] => plane[axis] - change * divisor[axis]))
        });
        let mut slopes = each!(axis in [0, 1] => [of_u[axis], of_v[axis]]);
        if self.samples.is_irregular {
            slopes = each!(axis in [0, 1] => {
                let [x, y] = self.samples.steps(lanes, axis);
                each!(k in [0, 1] => slopes[0][k] * x + slopes[1][k] * y)
            });
        }
        Coordinates { point: [u, v], slopes, scale }
    }
}

impl<L: Lanes> BlockSamples<L> {
    /// How far it is from each of a lens's samples to that of the next pixel along `axis`. Where the
    /// block has none, it is the step from the one before, or else 1 along the axis.
    #[inline(always)]
    fn steps(&self, lanes: L, axis: usize) -> [Floats<L>; 2] {
        let (stride, place) = (1 << (2 * axis), (lanes.indices() >> (2 * axis as i32)) & 3);
        each!(part in [0, 1] => {
            let lines = [self.at[part].store::<Line>(); 3];
            let words: &[f32] = bytemuck::cast_slice(&lines);
            let [before, own, after] = each!(at in [16 - stride, 16, 16 + stride] => lanes.load_first(&words[at..]));
            let unit = if part == axis { 1.0 } else { 0.0 };
            let backward = (own - before).when(place.gt(0) & before.is_number(), unit);
            (after - own).when(!place.gt(2) & after.is_number(), backward)
        })
    }
}

/// What the colours of a few parts are the product of, as far as their material has them.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Terms {
    pub vertex_colors: [Rgba; MOST_PARTS],
    /// The sums by weight of the base texture, and of the emissive one.
    pub textures: [[Rgba; MOST_PARTS]; 2],
}

/// The terms that a material has as one mesh uses it, and the steps that they then need.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Steps {
    pub has_vertex_colors: bool,
    pub has_texture: bool,
    pub blends: bool,
    /// Whether the picture is wanted, and is not just the albedo.
    pub is_lit: bool,
    pub emits: bool,
    pub keeps_albedo: bool,
}

impl Terms {
    /// The packed albedo of a part, and the picture, whose `luma` is needed only if it is lit.
    #[inline(always)]
    pub(super) fn colors<'a, L: Lanes>(
        &self,
        lanes: L,
        (material, steps): (&Material, Steps),
        part: usize,
        luma: impl Fn() -> &'a Line,
    ) -> [Ints<L>; 2] {
        let base =
            each!(k in [0, 1, 2, 3] => self.base(lanes, steps, material.base_factor[k], part, k));
        let alpha =
            if steps.blends { byte(base[3] * 255.0) << 24 } else { lanes.splat_int(OPAQUE) };
        let albedo = three!(k => to_srgb(base[k]));
        if !steps.is_lit {
            return [pack(albedo, alpha); 2];
        }

        let mut lit = three!(k => albedo[k].to_floats() * lanes.load(luma()));
        if steps.emits {
            let mut emission = three!(k => lanes.splat(material.emissive_factor[k]));
            if material.emissive_texture.is_some() {
                emission = three!(k => emission[k] * self.texture(lanes, 1, part, k));
            }
            if (emission[0].gt(0.0) | emission[1].gt(0.0) | emission[2].gt(0.0)).any() {
                lit = three!(k => lit[k] + to_srgb(clamp(emission[k])).to_floats());
            }
        }
        [pack(albedo, alpha), pack(three!(k => byte(lit[k].min(255.0))), alpha)]
    }

    /// One channel of the base colour.
    #[inline(always)]
    fn base<L: Lanes>(
        &self,
        lanes: L,
        steps: Steps,
        factor: f32,
        part: usize,
        channel: usize,
    ) -> Floats<L> {
        let mut base = lanes.splat(factor);
        if steps.has_vertex_colors {
            base = base * lanes.load(&self.vertex_colors[part][channel]);
        }
        if steps.has_texture {
            base = base * self.texture(lanes, 0, part, channel);
        }
        clamp(base)
    }

    #[inline(always)]
    fn texture<L: Lanes>(&self, lanes: L, map: usize, part: usize, channel: usize) -> Floats<L> {
        lanes.load_ints(&self.textures[map][part][channel]).to_floats() * PER_SUM[channel]
    }
}

/// The packed albedo and picture of a surface that is white and solid.
#[inline(always)]
pub(super) fn white<L: Lanes>(luma: Floats<L>) -> [Ints<L>; 2] {
    let grey = byte((luma * 255.0).min(255.0));
    [luma.lanes.splat_int(-1), pack([grey; 3], luma.lanes.splat_int(OPAQUE))]
}

#[inline(always)]
fn value<L: Lanes>([across, down, base, _]: [Floats<L>; 4], [x, y]: [Floats<L>; 2]) -> Floats<L> {
    (across * x + down * y) + base
}

#[inline(always)]
fn to_srgb<L: Lanes>(light: Floats<L>) -> Ints<L> {
    use encode::{CONSTANT, KNEE, LINEAR, POLE, ROOT, SHIFT, TOE};
    let root = light.sqrt();
    let curve =
        (root * ROOT + CONSTANT) - (light * LINEAR + light.lanes.splat(POLE) / (root + SHIFT));
    byte((light * TOE).when(light.le(KNEE), curve))
}

#[inline(always)]
fn clamp<L: Lanes>(value: Floats<L>) -> Floats<L> {
    value.max(0.0).min(1.0)
}

/// Rounds values from 0 to 255, with halves upward.
#[inline(always)]
pub(super) fn byte<L: Lanes>(value: Floats<L>) -> Ints<L> {
    (value + 0.5).truncate()
}

/// Three bytes, under an `alpha` that is in its place already.
#[inline(always)]
pub(super) fn pack<L: Lanes>([red, green, blue]: [Ints<L>; 3], alpha: Ints<L>) -> Ints<L> {
    (red | (green << 8)) | ((blue << 16) | alpha)
}
