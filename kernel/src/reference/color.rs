//! A surface's colour at one sample, and surfaces laid over one another.

use super::samples::Sample;
use super::texture::sample;
use super::{max, min};
use crate::rule::color::{LEAST_SHARE, encode};
use crate::rule::{Place, PlacedMesh, Placement, Screen, Surface};
use crate::{Mesh, TextureMap};

/// The albedo and the picture.
pub(super) type Colors = [[u8; 4]; 2];

/// A point of a triangle.
pub(super) struct Point<'a> {
    mesh: &'a Mesh,
    surface: &'a Surface,
    /// Those of the second and the third corner.
    weights: [f32; 2],
    /// What they gain from one pixel to the next, across and down.
    slopes: [[f32; 2]; 2],
}

impl<'a> Point<'a> {
    /// What a sample shows, on a plane whose principal point is `center`.
    pub(super) fn seen(
        mesh: &'a Mesh,
        surface: &'a Surface,
        center: [f32; 2],
        sample: Sample,
    ) -> Self {
        let [x, y] = [0, 1].map(|axis| sample.position()[axis] - center[axis]);
        let [divisor, second, third] = surface.planes;
        let value = |[across, down, base, _]: [f32; 4]| (across * x + down * y) + base;
        let scale = 1.0 / value(divisor);
        let b1 = min(max(value(second) * scale, 0.0), 1.0);
        let b2 = min(max(value(third) * scale, 0.0), 1.0 - b1);
        let along = |k: usize| [second[k] - b1 * divisor[k], third[k] - b2 * divisor[k]];
        let [across, down] = [0, 1].map(|axis| along(axis).map(|slope| slope * scale));
        let step = |[x, y]: [f32; 2]| [0, 1].map(|k| across[k] * x + down[k] * y);
        let slopes = sample.steps.map_or([across, down], |steps| steps.map(step));
        Self { mesh, surface, weights: [b1, b2], slopes }
    }

    /// The middle of the triangle, as a pixel that is half its size would show it.
    fn middle(mesh: &'a Mesh, surface: &'a Surface) -> Self {
        Self { mesh, surface, weights: [1.0 / 3.0; 2], slopes: [[0.5, 0.0], [0.0, 0.5]] }
    }

    /// Whether its alpha leaves the surface there.
    pub(super) fn exists(&self) -> bool {
        let opacity = self.mesh.material(self.surface.material()).1;
        opacity.cutoff.is_none_or(|cutoff| self.base()[3] >= cutoff)
    }

    pub(super) fn colors(&self, luma: f32) -> Colors {
        let (material, opacity) = self.mesh.material(self.surface.material());
        let [red, green, blue, alpha] = self.base();
        let alpha = if opacity.blends { byte(alpha * 255.0) } else { 255 };
        let albedo = [to_srgb(red), to_srgb(green), to_srgb(blue), alpha];
        if material.unlit {
            return [albedo; 2];
        }
        let emitted = self.texture(&material.emissive_texture, self.surface.emissive);
        let lit = |k: usize| {
            let emission = to_srgb(clamp(material.emissive_factor[k] * emitted[k]));
            byte(min(f32::from(albedo[k]) * luma + f32::from(emission), 255.0))
        };
        [albedo, [lit(0), lit(1), lit(2), alpha]]
    }

    /// The albedo in linear light, and alpha.
    fn base(&self) -> [f32; 4] {
        let material = self.mesh.material(self.surface.material()).0;
        let ([first, to_second, to_third], [b1, b2]) = (self.surface.colors, self.weights);
        let color = |k: usize| match self.mesh.appearance().colors {
            Some(_) => (first[k] + b1 * to_second[k]) + b2 * to_third[k],
            None => 1.0,
        };
        let texture = self.texture(&material.base_texture, self.surface.base());
        [0, 1, 2, 3].map(|k| clamp((material.base_factor[k] * color(k)) * texture[k]))
    }

    fn texture(&self, map: &Option<TextureMap>, Place { origin, edges }: Place) -> [f32; 4] {
        let Some(map) = map else { return [1.0; 4] };
        let step = |[b1, b2]: [f32; 2]| [0, 1].map(|k| b1 * edges[k] + b2 * edges[2 + k]);
        let point = [0, 1].map(|k| origin[k] + step(self.weights)[k]);
        sample(map, point, self.slopes.map(step))
    }
}

/// The one colour of a listed triangle, which has these `lumas`. Without the mesh and the index that are
/// its `source`, it is white.
pub(crate) fn listed(screen: &Screen, source: Option<(&Mesh, usize)>, lumas: [f32; 3]) -> [u8; 4] {
    let [a, b, c] = lumas;
    let luma = a + ((b - a) + (c - a)) / 3.0;
    let Some((mesh, triangle)) = source else { return white(luma)[1] };
    let surface = Surface::new(&PlacedMesh::new(screen, 0, mesh, &Placement::default()), triangle);
    let point = Point::middle(mesh, &surface);
    if point.exists() { point.colors(luma)[1] } else { [0; 4] }
}

/// Those of a surface that is white and solid.
pub(super) fn white(luma: f32) -> Colors {
    let grey = byte(min(255.0 * luma, 255.0));
    [[255; 4], [grey, grey, grey, 255]]
}

/// Lays the surfaces of a pixel over one another. They come from near to far.
pub(super) fn blend(surfaces: impl Iterator<Item = Colors>) -> Colors {
    let (mut sums, mut through) = ([[0.0; 3]; 2], 1.0);
    for colors in surfaces {
        let share = through * (f32::from(colors[0][3]) / 255.0);
        sums = [0, 1].map(|it| [0, 1, 2].map(|k| sums[it][k] + share * f32::from(colors[it][k])));
        through -= share;
        if through <= LEAST_SHARE {
            break;
        }
    }
    let alpha = 1.0 - through;
    sums.map(|sum| {
        let [red, green, blue] = sum.map(|sum| byte(min(max(sum / alpha, 0.0), 255.0)));
        [red, green, blue, byte(alpha * 255.0)]
    })
}

fn to_srgb(light: f32) -> u8 {
    use encode::{CONSTANT, KNEE, LINEAR, POLE, ROOT, SHIFT, TOE};
    let root = light.sqrt();
    let curve = (CONSTANT + ROOT * root) - (LINEAR * light + POLE / (root + SHIFT));
    byte(if light <= KNEE { TOE * light } else { curve })
}

fn clamp(value: f32) -> f32 {
    min(max(value, 0.0), 1.0)
}

/// Rounds a value from 0 to 255, with halves upward.
fn byte(value: f32) -> u8 {
    (value + 0.5) as u8
}
