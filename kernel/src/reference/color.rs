//! A surface's colour at one sample, and surfaces laid over one another.

use super::samples::Sample;
use super::texture::sample;
use super::{max, min};
use crate::rule::color::{LEAST_SHARE, encode};
use crate::rule::{MOST_SCALE, Place, Surface};
use crate::{Mesh, TextureMap};

/// The albedo and the picture.
pub(super) type Colors = [[u8; 4]; 2];

/// A point of a triangle.
pub(super) struct Point<'a> {
    mesh: &'a Mesh,
    surface: &'a Surface,
    /// Its sample, from the principal point, and the steps to those of the next pixels through a lens.
    at: [f32; 2],
    steps: Option<[[f32; 2]; 2]>,
}

impl<'a> Point<'a> {
    /// What a sample shows, on a plane whose principal point is `center`.
    pub(super) fn seen(
        mesh: &'a Mesh,
        surface: &'a Surface,
        center: [f32; 2],
        sample: Sample,
    ) -> Self {
        let at = [0, 1].map(|axis| sample.position()[axis] - center[axis]);
        Self { mesh, surface, at, steps: sample.steps }
    }

    fn value(&self, [across, down, base, _]: [f32; 4]) -> f32 {
        (across * self.at[0] + down * self.at[1]) + base
    }

    fn scale(&self) -> f32 {
        min(max(1.0 / self.value(self.surface.divisor), -MOST_SCALE), MOST_SCALE)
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
        let [first, to_second, to_third] = self.surface.colors;
        let [second, third] = self.surface.weights.map(|plane| self.value(plane) * self.scale());
        let b1 = clamp(second);
        let b2 = min(max(third, 0.0), 1.0 - b1);
        let color = |k: usize| match self.mesh.appearance().colors {
            Some(_) => (first[k] + b1 * to_second[k]) + b2 * to_third[k],
            None => 1.0,
        };
        let texture = self.texture(&material.base_texture, self.surface.base);
        [0, 1, 2, 3].map(|k| clamp((material.base_factor[k] * color(k)) * texture[k]))
    }

    fn texture(&self, map: &Option<TextureMap>, place: Place) -> [f32; 4] {
        let Some(map) = map else { return [1.0; 4] };
        let (scale, divisor) = (self.scale(), self.surface.divisor);
        let changes = place.map(|plane| self.value(plane) * scale);
        let along = |axis: usize| [0, 1].map(|k| place[k][axis] - changes[k] * divisor[axis]);
        let [across, down] = [0, 1].map(along);
        let step = |[x, y]: [f32; 2]| [0, 1].map(|k| across[k] * x + down[k] * y);
        let slopes = self.steps.map_or([across, down], |steps| steps.map(step));
        sample(map, [0, 1].map(|k| place[k][3] + changes[k]), slopes, scale)
    }
}

/// The one colour of a listed triangle, which has these `lumas`. Without the mesh and the index that are
/// its `source`, it is white.
pub(crate) fn listed(source: Option<(&Mesh, usize)>, lumas: [f32; 3]) -> [u8; 4] {
    let [a, b, c] = lumas;
    let luma = a + ((b - a) + (c - a)) / 3.0;
    let Some((mesh, triangle)) = source else { return white(luma)[1] };
    let surface = Surface::facing(mesh, triangle);
    let point = Point { mesh, surface: &surface, at: [0.0; 2], steps: None };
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
