//! The albedo and the picture of a frame, from the surfaces in each pixel.

use super::color::{Colors, Point, blend, white};
use super::raster::{Framebuffer, Pixel};
use super::samples::Samples;
use super::shadow::ShadowMap;
use crate::rule::{PlacedMesh, Placement, Surface, Uniforms};
use crate::{MAX_BLENDED_LAYERS, NO_ID, Object, Scene, Target};

/// The surfaces that may show in one pixel, from near to far, and whether each is blended.
#[derive(Clone, Default)]
pub(super) struct Stack(Vec<(Pixel, bool)>);

impl Stack {
    /// The nearness of its solid surface, behind which nothing shows, or else `empty`.
    pub(super) fn floor(&self, empty: f32) -> f32 {
        self.0.last().filter(|(_, blends)| !blends).map_or(empty, |(solid, _)| solid.nearness)
    }

    /// Adds a surface that is later in the scene than those it has.
    pub(super) fn add(&mut self, pixel: Pixel, blends: bool) {
        let place = self.0.partition_point(|(other, _)| other.nearness >= pixel.nearness);
        self.0.insert(place, (pixel, blends));
        let (mut blended, mut is_hidden) = (0, false);
        self.0.retain(|&(_, blends)| {
            blended += usize::from(blends);
            let is_kept = !is_hidden && (!blends || blended <= MAX_BLENDED_LAYERS);
            is_hidden |= !blends;
            is_kept
        });
    }
}

/// Fills the target's albedo and picture. `shadows` are those that each pixel takes.
pub(super) fn write(
    scene: &Scene,
    planes: &[(Uniforms, Samples)],
    shadows: Option<&ShadowMap>,
    drawn: &Framebuffer,
    target: &mut Target<'_>,
) {
    let mut layers = vec![shade(scene, planes, drawn)];
    let stacks = drawn.stacks.as_deref().unwrap_or_default();
    for index in 1..stacks.iter().map(|stack| stack.0.len()).max().unwrap_or(0) {
        let mut layer = drawn.blank();
        for (pixel, stack) in layer.pixels.iter_mut().zip(stacks) {
            *pixel = stack.0.get(index).map_or(*pixel, |surface| surface.0);
        }
        for (uniforms, samples) in planes {
            shadows.inspect(|map| map.shade_pixels(uniforms, samples, &mut layer));
        }
        layers.push(shade(scene, planes, &layer));
    }
    for (index, buffer) in [&mut target.albedo, &mut target.rgba].into_iter().enumerate() {
        for (at, pixel) in buffer.as_deref_mut().into_iter().flatten().enumerate() {
            *pixel = blend(layers.iter().map(|layer| layer[at]))[index];
        }
    }
}

/// The colours of the surface in each pixel, or zeros.
fn shade<'a>(scene: &'a Scene, planes: &[(Uniforms, Samples)], layer: &Framebuffer) -> Vec<Colors> {
    let (mut colors, has_color) = (vec![Colors::default(); layer.pixels.len()], scene.has_color());
    let mut first_triangles = vec![0];
    for (index, object) in scene.objects.iter().enumerate() {
        first_triangles.push(first_triangles[index] + object.mesh.triangles().len());
    }
    for (uniforms, samples) in planes {
        let place = |(index, object): (usize, &'a Object)| {
            let placement = Placement::new(uniforms, object, index);
            PlacedMesh::new(&uniforms.screen, index, &object.mesh, &placement)
        };
        let placed = Vec::from_iter(scene.objects.iter().enumerate().map(place));
        samples.for_each(|sample| {
            let Pixel { triangle, luma, .. } = layer.pixels[sample.pixel];
            if triangle != NO_ID && has_color {
                let object =
                    first_triangles.partition_point(|&first| first <= triangle as usize) - 1;
                let surface =
                    Surface::new(&placed[object], triangle as usize - first_triangles[object]);
                let point =
                    Point::seen(&scene.objects[object].mesh, &surface, uniforms.center, sample);
                colors[sample.pixel] = point.colors(luma);
            } else if triangle != NO_ID {
                colors[sample.pixel] = white(luma);
            }
        });
    }
    colors
}
