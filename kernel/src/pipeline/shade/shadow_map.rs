//! The shadow map, which is kept between frames, and the test of a point against one texel.

use glam::DAffine3;

use crate::lanes::{Floats, Ints, Lanes, each};
use crate::rule::{LightView, Receiver, Uniforms};
use crate::{Materials, Scene, Shadows};

#[derive(Default)]
pub(crate) struct ShadowMap {
    pub depth: Vec<f32>,
    /// For each of the scene's triangles, how lit its face is. Empty until it is needed.
    pub lit_faces: Vec<f32>,
    /// What the map was drawn from: the light's pose, whether alpha counts, and each object's mesh
    /// and transform.
    light: Option<(DAffine3, u32, Materials)>,
    objects: Vec<(u64, DAffine3)>,
}

impl ShadowMap {
    /// Returns whether the map has to be drawn again, and if so takes it that it will be.
    pub(crate) fn turn_to(&mut self, scene: &Scene, light: &LightView) -> bool {
        let objects = scene.objects.iter().map(|object| (object.mesh.revision(), object.transform));
        let pose = Some((light.uniforms.world_to_camera, light.side(), scene.materials));
        if self.light == pose && objects.clone().eq(self.objects.iter().copied()) {
            return false;
        }
        self.light = pose;
        self.objects.clear();
        self.objects.extend(objects);
        self.lit_faces.clear();
        self.depth.resize((light.side() as usize).pow(2), 0.0);
        true
    }

    /// What a frame with these `uniforms` reads, once the map is up to date for `shadows`.
    pub(crate) fn read(
        &self,
        light: &LightView,
        uniforms: &Uniforms,
        shadows: Shadows,
    ) -> Shadowing<'_> {
        Shadowing {
            map: Texels { depth: &self.depth, side: light.side() },
            receiver: light.receiver(uniforms),
            lit_faces: (shadows == Shadows::Face).then_some(&self.lit_faces),
        }
    }
}

/// What a frame's triangles take their shadows from.
#[derive(Clone, Copy)]
pub(crate) struct Shadowing<'a> {
    pub map: Texels<'a>,
    pub receiver: Receiver,
    /// Only if shadows are per face. Otherwise the luma channel holds the bare Lambert term, for
    /// `resolve` to shadow.
    pub lit_faces: Option<&'a [f32]>,
}

/// A map to read.
#[derive(Clone, Copy)]
pub(crate) struct Texels<'a> {
    pub depth: &'a [f32],
    pub side: u32,
}

impl Texels<'_> {
    /// Rounds to a row or column that has another after it.
    #[inline(always)]
    pub(super) fn nearest<L: Lanes>(&self, at: Floats<L>) -> Ints<L> {
        at.max(0.0).min((self.side - 2) as f32).round()
    }

    #[inline(always)]
    pub(super) fn index<L: Lanes>(&self, x: Ints<L>, y: Ints<L>) -> Ints<L> {
        y.mul_small(self.side as i32) + x
    }

    /// How lit `points` at `x` and `y` are, by the nearest texel to each.
    #[inline(always)]
    pub(super) fn lit_by_nearest<L: Lanes>(
        &self,
        [x, y]: [Floats<L>; 2],
        points: Points<L>,
    ) -> Floats<L> {
        let [column, row] = each!(at in [x, y] => self.nearest(at - 0.5));
        let texel = x.lanes.gather(self.depth, &self.index(column, row).store());
        points.lit(texel, [(x - 0.5) - column.to_floats(), (y - 0.5) - row.to_floats()])
    }
}

/// Sixteen points on surfaces, in light space.
#[derive(Clone, Copy)]
pub(super) struct Points<L: Lanes> {
    pub depth: Floats<L>,
    pub cosine: Floats<L>,
    pub margin: Floats<L>,
}

impl<L: Lanes> Points<L> {
    /// 1 unless the texel, which lies `across` and `down` from the point, holds something in
    /// front of the point's own plane.
    #[inline(always)]
    pub(super) fn lit(self, texel: Floats<L>, [across, down]: [Floats<L>; 2]) -> Floats<L> {
        let (Self { depth, cosine, margin }, lanes) = (self, texel.lanes);
        let height = ((depth - texel) * cosine - margin).max(0.0);
        let allowed =
            (across * across + down * down) * (lanes.splat(1.0) - cosine * cosine).max(0.0);
        lanes.splat(0.0).when((height * height).gt(allowed), 1.0)
    }
}
