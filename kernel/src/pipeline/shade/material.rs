//! The colours of a block of pixels, from its material's terms.
//!
//! "Colour" in `docs/raster-rule.md` has every operation. A term that a material lacks is 1 or 0 there,
//! which changes no bit, so here it is left out.

use super::terms::Terms;
use crate::Material;
use crate::lanes::{Floats, Ints, Lanes, Line, three};
use crate::rule::color::{LEAST_ALPHA, encode};

/// The alpha of a packed colour that is opaque.
pub(super) const OPAQUE: i32 = 0xff << 24;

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

/// Linear light from 0 to 1, and its square root.
#[derive(Clone, Copy)]
pub(super) struct LinearLight<L: Lanes>(Floats<L>, Floats<L>);

/// A material, and its terms at some parts.
#[derive(Clone, Copy)]
pub(super) struct Coloring<'a> {
    pub material: &'a Material,
    pub steps: Steps,
    pub terms: &'a Terms,
}

impl Coloring<'_> {
    /// The red, green and blue of a part's base colour.
    #[inline(always)]
    pub(super) fn base_color<L: Lanes>(self, lanes: L, part: usize) -> [LinearLight<L>; 3] {
        three!(k => LinearLight::new(self.base(lanes, part, k)))
    }

    /// The packed albedo of a part, and the picture, whose `luma` is needed only if it is lit.
    #[inline(always)]
    pub(super) fn colors<'a, L: Lanes>(
        self,
        part: usize,
        base_color: [LinearLight<L>; 3],
        luma: impl Fn() -> &'a Line,
    ) -> [Ints<L>; 2] {
        let (Self { material, steps, terms }, lanes) = (self, base_color[0].0.lanes);
        let alpha = match steps.blends {
            true => {
                let alpha = self.base(lanes, part, 3);
                byte(alpha * 255.0).when(alpha.ge(LEAST_ALPHA), 0) << 24
            }
            false => lanes.splat_int(OPAQUE),
        };
        let albedo = three!(k => base_color[k].to_srgb());
        if !steps.is_lit {
            return [pack(albedo, alpha); 2];
        }

        let mut lit = three!(k => albedo[k].to_floats() * lanes.load(luma()));
        if steps.emits {
            let mut emission = three!(k => lanes.splat(material.emissive_factor[k]));
            if material.emissive_texture.is_some() {
                emission = three!(k => emission[k] * terms.texture(lanes, 1, part, k));
            }
            if (emission[0].gt(0.0) | emission[1].gt(0.0) | emission[2].gt(0.0)).any() {
                lit = three!(k => lit[k] + LinearLight::new(emission[k].max(0.0).min(1.0)).to_srgb().to_floats());
            }
        }
        [pack(albedo, alpha), pack(three!(k => byte(lit[k].min(255.0))), alpha)]
    }

    #[inline(always)]
    fn base<L: Lanes>(self, lanes: L, part: usize, channel: usize) -> Floats<L> {
        let has_terms = [self.steps.has_vertex_colors, self.steps.has_texture];
        self.terms.base(lanes.splat(self.material.base_factor[channel]), has_terms, part, channel)
    }
}

impl<L: Lanes> LinearLight<L> {
    #[inline(always)]
    fn new(light: Floats<L>) -> Self {
        Self(light, light.sqrt())
    }

    #[inline(always)]
    fn to_srgb(self) -> Ints<L> {
        use encode::{CONSTANT, KNEE, LINEAR, POLE, ROOT, SHIFT, TOE};
        let Self(light, root) = self;
        let curve =
            (root * ROOT + CONSTANT) - (light * LINEAR + light.lanes.splat(POLE) / (root + SHIFT));
        byte((light * TOE).when(light.le(KNEE), curve))
    }
}

/// The packed albedo and picture of a surface that is white and solid.
#[inline(always)]
pub(super) fn white<L: Lanes>(luma: Floats<L>) -> [Ints<L>; 2] {
    let grey = byte((luma * 255.0).min(255.0));
    [luma.lanes.splat_int(-1), pack([grey; 3], luma.lanes.splat_int(OPAQUE))]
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
