//! The points that a block of pixels shows, and their colours from a material's terms.
//!
//! `rule::surface` has the argument, and "Colour" in `docs/raster-rule.md` every operation. A term
//! that a material lacks is 1 or 0 there, which changes no bit, so here it is left out.

use bytemuck::Zeroable;

use super::parts::MOST_PARTS;
use super::ring::Seen;
use super::texture::{Coordinates, Rgba, Sampling};
use crate::lanes::{Floats, Ints, Lanes, Line, Mask, each, three};
use crate::rule::Surface;
use crate::rule::color::{PER_SUM, encode};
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
    /// The weights of the second and the third corner.
    weights: [Floats<L>; 2],
    /// [`Surface::planes`], and 1 over the first of them.
    planes: [[Floats<L>; 4]; 3],
    scale: Floats<L>,
}

impl<'a, L: Lanes> Points<'a, L> {
    #[inline(always)]
    pub(crate) fn new(lanes: L, seen: Seen<'a, Surface>, samples: BlockSamples<L>) -> Self {
        let planes = three!(k => seen.load(lanes, |it| it.planes[k]));
        let [x, y] = each!(axis in [0, 1] => samples.at[axis] - samples.center[axis]);
        let [divisor, second, third] =
            three!(k => (planes[k][0] * x + planes[k][1] * y) + planes[k][2]);
        let scale = lanes.splat(1.0) / divisor;
        let b1 = clamp(second * scale);
        let b2 = (third * scale).max(0.0).min(lanes.splat(1.0) - b1);
        Self { seen, samples, weights: [b1, b2], planes, scale }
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
        let (lanes, [b1, b2]) = (self.scale.lanes, self.weights);
        let [first, to_second, to_third] =
            three!(row => self.seen.load(lanes, |it| it.colors[row]));
        each!(k in [0, 1, 2, 3] => (first[k] + b1 * to_second[k]) + b2 * to_third[k])
    }

    /// Where the points lie in the base texture (0) or the emissive one (1).
    #[inline(always)]
    pub(super) fn coordinates(&self, map: usize) -> Coordinates<L> {
        let Self { seen, weights, ref planes, scale, .. } = *self;
        let lanes = scale.lanes;
        let mut slopes = each!(axis in [0, 1] => each!(k in [0, 1] => {
            (planes[1 + k][axis] - weights[k] * planes[0][axis]) * scale
        }));
        if self.samples.is_irregular {
            slopes = each!(axis in [0, 1] => {
                let [x, y] = self.samples.steps(lanes, axis);
                each!(k in [0, 1] => slopes[0][k] * x + slopes[1][k] * y)
            });
        }
        let ([u, v, ..], edges) = match map {
            0 => ([planes[0][3], planes[1][3], scale, scale], seen.load(lanes, |it| it.base_edges)),
            _ => (
                seen.load(lanes, |it| it.emissive.origin),
                seen.load(lanes, |it| it.emissive.edges),
            ),
        };
        let [step, across, down] = each!(by in [weights, slopes[0], slopes[1]] => {
            each!(k in [0, 1] => by[0] * edges[k] + by[1] * edges[2 + k])
        });
        [[u + step[0], v + step[1]], across, down]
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

/// A material, as one mesh uses it.
#[derive(Clone, Copy)]
pub(super) struct Usage<'a> {
    pub material: &'a Material,
    pub has_vertex_colors: bool,
    pub blends: bool,
}

impl Terms {
    /// The packed albedo of a part, and the picture if there is a `luma`.
    #[inline(always)]
    pub(super) fn colors<L: Lanes>(
        &self,
        lanes: L,
        usage: Usage,
        part: usize,
        luma: Option<&Line>,
    ) -> [Ints<L>; 2] {
        let material = usage.material;
        let alpha = match usage.blends {
            true => byte(self.base(lanes, usage, part, 3) * 255.0) << 24,
            false => lanes.splat_int(OPAQUE),
        };
        let albedo = three!(k => to_srgb(self.base(lanes, usage, part, k)));
        let Some(luma) = luma.filter(|_| !material.unlit) else { return [pack(albedo, alpha); 2] };

        let mut lit = three!(k => albedo[k].to_floats() * lanes.load(luma));
        if material.emits() {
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
    fn base<L: Lanes>(&self, lanes: L, usage: Usage, part: usize, channel: usize) -> Floats<L> {
        let mut base = lanes.splat(usage.material.base_factor[channel]);
        if usage.has_vertex_colors {
            base = base * lanes.load(&self.vertex_colors[part][channel]);
        }
        if usage.material.base_texture.is_some() {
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
