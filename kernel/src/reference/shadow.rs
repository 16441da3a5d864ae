//! The shadow map, and the two ways to read it.

use super::geometry::{face_normal, for_each_triangle, lambert, luma, seen_normal};
use super::raster::Framebuffer;
use super::samples::{Samples, unproject};
use super::{dot, max, min, transform};
use crate::rule::{
    DEEPEST, FACE_MARGIN, LightView, Placement, Receiver, Solid, TERMINATOR, Uniforms,
};
use crate::{Cull, NO_ID, Object, Result, Scene, Shading, Shadows, Target};

/// The plane that an occluder must be in front of, to shadow a triangle.
#[derive(Clone, Copy, Default)]
pub(super) struct ShadowPlane {
    /// Between its normal and the light.
    pub cosine: f32,
    /// How far it is in front of each corner, in texels.
    pub heights: [f32; 3],
}

/// One object, as it takes shadows.
pub(super) struct ShadowedObject<'a> {
    map: &'a ShadowMap,
    uniforms: &'a Uniforms,
    object: &'a Object,
    placement: Placement,
    receiver: Receiver,
    solid: Solid,
    /// Only if shadows are per face.
    lit_faces: Option<Vec<f32>>,
}

impl ShadowedObject<'_> {
    /// How lit a whole triangle is, and the plane by which its pixels may be shadowed further.
    pub(super) fn receive(
        &self,
        triangle: usize,
        sign: f32,
        flat: [f32; 3],
        smooth: Option<[[f32; 3]; 3]>,
    ) -> (f32, ShadowPlane) {
        let Self { map, uniforms, ref placement, ref receiver, solid, .. } = *self;
        let corners = self.object.mesh.corners(triangle);
        let lit_at = |corner: usize, cosine: f32, light_depth: Option<f32>| {
            let point = transform(&placement.position, corners[corner]);
            let [x, y, z] = transform(&receiver.position, point);
            let margin = receiver.margin[1] * point[2].abs() + FACE_MARGIN;
            map.lit_by_nearest([x, y], light_depth.unwrap_or(z), cosine, margin)
        };
        if sign == solid.inside_sign_of(&self.object.mesh, triangle) {
            return (lit_at(0, 1.0, Some(solid.front)), ShadowPlane::default());
        }

        let own = ShadowPlane { cosine: lambert(uniforms, flat), heights: [0.0; 3] };
        let normals = smooth.unwrap_or([flat; 3]);
        let cosines = normals.map(|normal| lambert(uniforms, normal));
        let brightest =
            (1..3).fold(0, |best, at| if cosines[at] > cosines[best] { at } else { best });
        let is_terminator = own.cosine * TERMINATOR < cosines[brightest];
        match &self.lit_faces {
            Some(_) if is_terminator => (lit_at(brightest, cosines[brightest], None), own),
            Some(lit_faces) if own.cosine > 0.0 => (lit_faces[triangle], own),
            None if is_terminator => {
                let heights = corners.map(|corner| {
                    let edge = [0, 1, 2].map(|axis| corners[brightest][axis] - corner[axis]);
                    let moved = placement.position.map(|[x, y, z, _]| dot(edge, [x, y, z]));
                    let in_texels = receiver.to_texels.map(|row| dot(moved, row));
                    min(max(dot(normals[brightest], in_texels), 0.0), DEEPEST)
                });
                (1.0, ShadowPlane { cosine: cosines[brightest], heights })
            }
            _ => (1.0, own),
        }
    }
}

pub(super) struct ShadowMap {
    light: LightView,
    depth: Vec<f32>,
}

impl ShadowMap {
    /// Draws both sides of everything from the light, if the scene has shadows.
    pub(super) fn new(scene: &Scene, uniforms: &Uniforms) -> Result<Option<Self>> {
        let Some(light) = LightView::new(scene, uniforms)? else { return Ok(None) };
        let objects = scene.objects.iter().map(|it| it.clone().with_cull(Cull::None));
        let casters = Scene { materials: scene.materials, ..Scene::new(objects) };
        let mut framebuffer = Framebuffer::new(light.uniforms.screen, Shading::Flat);
        let texels = Samples::Centers(light.uniforms.screen.size);
        for_each_triangle(&casters, &light.uniforms, Shadows::Off, None, |caster| {
            framebuffer.draw(caster, &texels, None)
        });

        let mut depth = vec![0.0; framebuffer.pixels.len()];
        framebuffer.write(&mut Target::new(light.uniforms.screen.size).with_depth(&mut depth));
        Ok(Some(Self { light, depth }))
    }

    pub(super) fn receiver<'a>(
        &'a self,
        uniforms: &'a Uniforms,
        object: &'a Object,
        placement: Placement,
        shadows: Shadows,
    ) -> ShadowedObject<'a> {
        let (receiver, solid) =
            (self.light.receiver(uniforms), self.light.solid(uniforms, object, &placement));
        let lit_faces = (shadows == Shadows::Face).then(|| self.lit_faces(object));
        ShadowedObject { map: self, uniforms, object, placement, receiver, solid, lit_faces }
    }

    /// For each triangle of `object`, the lit share of its face's centre and four corners.
    fn lit_faces(&self, object: &Object) -> Vec<f32> {
        let placement = Placement::new(&self.light.uniforms, object, 0);
        let lit_share = |quad: &[u32; 4]| {
            let corners = quad.map(|vertex| object.mesh.positions()[vertex as usize]);
            let normal = face_normal([corners[0], corners[1], corners[2]]);
            let cosine = seen_normal(&placement, normal, 1.0)[2].abs();

            let [a, b, c, d] = corners.map(|corner| transform(&placement.position, corner));
            let center = [0, 1, 2].map(|k| ((a[k] + b[k]) + (c[k] + d[k])) * 0.25);
            let samples = [center, a, b, c, d].map(|point| {
                self.lit_by_nearest(
                    self.light.uniforms.project(point),
                    point[2],
                    cosine,
                    FACE_MARGIN,
                )
            });
            samples.iter().sum::<f32>() / 5.0
        };
        object.mesh.face_quads().iter().map(lit_share).collect()
    }

    /// Turns the Lambert term in each covered pixel into its luma.
    pub(super) fn shade_pixels(
        &self,
        uniforms: &Uniforms,
        samples: &Samples,
        framebuffer: &mut Framebuffer,
    ) {
        let receiver = self.light.receiver(uniforms);
        samples.for_each(|sample| {
            let pixel = &mut framebuffer.pixels[sample.pixel];
            if pixel.triangle == NO_ID {
                return;
            }
            let point @ [.., depth] = unproject(uniforms, sample.position(), pixel.nearness);
            let [x, y, z] = transform(&receiver.position, point);
            let margin = (receiver.margin[0] + receiver.margin[1] * depth.abs()) + pixel.height;

            let [left, top] = [x, y].map(|at| self.nearest_texel(at - 1.0));
            let (across, down) = ((x - 0.5) - left, (y - 0.5) - top);
            let corner = |right: f32, lower: f32| {
                let (texel, offset) =
                    (self.texel(left + right, top + lower), [across - right, down - lower]);
                lit(texel, offset, z, pixel.cosine, margin)
            };
            let row = |lower: f32| mix(corner(0.0, lower), corner(1.0, lower), across);
            pixel.luma = luma(uniforms, pixel.luma, mix(row(0.0), row(1.0), down));
        });
    }

    fn lit_by_nearest(&self, [x, y]: [f32; 2], depth: f32, cosine: f32, margin: f32) -> f32 {
        let [column, row] = [x, y].map(|at| self.nearest_texel(at - 0.5));
        lit(self.texel(column, row), [(x - 0.5) - column, (y - 0.5) - row], depth, cosine, margin)
    }

    /// Rounds to a row or column that has another after it.
    fn nearest_texel(&self, at: f32) -> f32 {
        min(max(at, 0.0), (self.light.side() - 2) as f32).round_ties_even()
    }

    fn texel(&self, column: f32, row: f32) -> f32 {
        self.depth[row as usize * self.light.side() as usize + column as usize]
    }
}

/// 1 unless the texel, which lies `across` and `down` from a point at `depth`, holds something in
/// front of the point's own plane.
fn lit(texel: f32, [across, down]: [f32; 2], depth: f32, cosine: f32, margin: f32) -> f32 {
    let height = max((depth - texel) * cosine - margin, 0.0);
    let allowed = (across * across + down * down) * max(1.0 - cosine * cosine, 0.0);
    if height * height > allowed { 0.0 } else { 1.0 }
}

fn mix(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * min(max(share, 0.0), 1.0)
}
