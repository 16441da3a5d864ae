//! The shadow map, and the two ways to read it.

use super::geometry::{face_normal, for_each_triangle, luma, seen_normal};
use super::raster::Framebuffer;
use super::{max, min, transform};
use crate::rule::{FACE_MARGIN, LightView, Placement, Uniforms};
use crate::{Cull, EMPTY_DEPTH, Object, Result, Scene, Shading, Shadows, Target};

pub(super) struct ShadowMap {
    light: LightView,
    depth: Vec<f32>,
}

impl ShadowMap {
    /// Draws both sides of everything from the light, if the scene has shadows.
    pub(super) fn new(scene: &Scene, uniforms: &Uniforms) -> Result<Option<Self>> {
        let Some(light) = LightView::new(scene, uniforms)? else { return Ok(None) };
        let casters = Scene::new(scene.objects.iter().map(|it| it.clone().with_cull(Cull::None)));
        let mut framebuffer = Framebuffer::new(light.uniforms.screen, Shading::Flat);
        for_each_triangle(&casters, &light.uniforms, Shadows::Off, None, |caster| {
            framebuffer.draw(caster)
        });

        let mut depth = vec![0.0; framebuffer.pixels.len()];
        framebuffer.write(Target::new(light.uniforms.screen.size).with_depth(&mut depth));
        Ok(Some(Self { light, depth }))
    }

    /// For each triangle of `object`, the lit share of its face's centre and four corners.
    pub(super) fn lit_faces(&self, object: &Object) -> Vec<f32> {
        let placement = Placement::new(&self.light.uniforms, object, 0);
        let lit_share = |quad: &[u32; 4]| {
            let corners = quad.map(|vertex| object.mesh.positions()[vertex as usize]);
            let normal = face_normal([corners[0], corners[1], corners[2]]);
            let cosine = seen_normal(&placement, normal, 1.0)[2].abs();

            let [a, b, c, d] = corners.map(|corner| transform(&placement.position, corner));
            let center = [0, 1, 2].map(|k| ((a[k] + b[k]) + (c[k] + d[k])) * 0.25);
            let samples = [center, a, b, c, d].map(|point| {
                let [x, y] = self.light.uniforms.project(point);
                let [column, row] = [x, y].map(|at| self.nearest_texel(at - 0.5));
                let offset = [(x - 0.5) - column, (y - 0.5) - row];
                lit(self.texel(column, row), offset, point[2], cosine, FACE_MARGIN)
            });
            samples.iter().sum::<f32>() / 5.0
        };
        object.mesh.face_quads().iter().map(lit_share).collect()
    }

    /// Turns the Lambert term in each covered pixel into its luma.
    pub(super) fn shade_pixels(&self, uniforms: &Uniforms, framebuffer: &mut Framebuffer) {
        let receiver = self.light.receiver(uniforms);
        let width = uniforms.screen.size.width as usize;
        for (index, pixel) in framebuffer.pixels.iter_mut().enumerate() {
            let depth = uniforms.screen.invert(pixel.nearness);
            if depth == EMPTY_DEPTH {
                continue;
            }
            let scale = if uniforms.screen.is_perspective() { depth } else { 1.0 };
            let u = (((index % width) as f32 + 0.5) - uniforms.center[0]) * scale;
            let v = (((index / width) as f32 + 0.5) - uniforms.center[1]) * scale;
            let [x, y, z] = transform(&receiver.position, [u, v, depth]);
            let margin = receiver.margin[0] + receiver.margin[1] * depth.abs();

            let [left, top] = [x, y].map(|at| self.nearest_texel(at - 1.0));
            let (across, down) = ((x - 0.5) - left, (y - 0.5) - top);
            let corner = |right: f32, lower: f32| {
                let (texel, offset) =
                    (self.texel(left + right, top + lower), [across - right, down - lower]);
                lit(texel, offset, z, pixel.incidence, margin)
            };
            let row = |lower: f32| mix(corner(0.0, lower), corner(1.0, lower), across);
            pixel.luma = luma(uniforms, pixel.luma, mix(row(0.0), row(1.0), down));
        }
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
