//! 3MF's layers of textures and colours, flattened into one texture for each triangle.
//!
//! Each layer has coordinates of its own, so no one image can serve two triangles. A triangle's
//! texture has its first corner at the top left, and its edges from there along the top and the left.

use std::collections::HashMap;

use trilane::glam::{Vec2, Vec4};
use trilane::{Size, Texture, Wrap, srgb};

use super::decode::zeroed;
use super::images::Images;
use super::{Location, Map, Recipe};
use crate::error::Result;

/// Where a triangle's corners are in its own texture.
pub(in crate::model) const CORNERS: [[f32; 2]; 3] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
/// The most texels of all a model's triangles together. Past that, all are made coarser.
const MOST_TEXELS: f32 = (1 << 23) as f32;
const LONGEST_SIDE: f32 = 2048.0;

#[derive(Clone)]
pub(in crate::model) struct Layer {
    pub source: Source,
    /// Whether it multiplies what is below, and is not laid over it by its alpha.
    pub multiplies: bool,
}

#[derive(Clone)]
pub(in crate::model) enum Source {
    /// Linear light at each corner.
    Colors([[f32; 4]; 3]),
    /// `is_decal` tells, for each axis, whether there is nothing outside the image.
    Image { map: Map, corners: [[f32; 2]; 3], is_decal: [bool; 2] },
}

impl Layer {
    pub(super) fn map(&self) -> Option<&Map> {
        if let Source::Image { map, .. } = &self.source { Some(map) } else { None }
    }

    /// Whether it is an image through which nothing shows.
    fn hides_all(&self, images: &Images) -> bool {
        let Source::Image { map, is_decal: [false, false], .. } = &self.source else {
            return false;
        };
        !self.multiplies && images.texture(&map.image).is_some_and(|it| it.is_opaque())
    }
}

/// The rows of each image that a layer uses.
type Rows<'a> = HashMap<Location, Vec<&'a [[u8; 4]]>>;

/// The texture of each recipe's layers, unless it has none, or its base texture hides the others.
pub(super) fn textures(recipes: &[Recipe], images: &Images) -> Result<Vec<Option<Texture>>> {
    let shown = Vec::from_iter(recipes.iter().map(|recipe| {
        let layers = &recipe.layers[..];
        layers.last().filter(|top| !top.hides_all(images)).map(|_| layers)
    }));
    let mut rows = Rows::new();
    for map in shown.iter().flatten().copied().flatten().filter_map(Layer::map) {
        if let Some(texture) = images.texture(&map.image) {
            rows.entry(map.image.key()).or_insert_with(|| texture.rows().collect());
        }
    }
    let texels: f32 = shown.iter().flatten().map(|it| extent(it, images).element_product()).sum();
    let scale = (MOST_TEXELS / texels.max(MOST_TEXELS)).sqrt();
    shown.iter().map(|it| it.map(|it| flatten(it, images, &rows, scale)).transpose()).collect()
}

/// The colour of layers, from the bottom up, each with whether it multiplies.
pub(in crate::model) fn mix(layers: impl Iterator<Item = (Vec4, bool)>) -> Vec4 {
    let top = layers.reduce(|(below, _), (above, multiplies)| {
        (if multiplies { below * above } else { below + (above - below) * above.w }, false)
    });
    top.map_or(Vec4::ONE, |(color, _)| color)
}

/// The texels along the triangle's two edges in the finest of its layers.
fn extent(layers: &[Layer], images: &Images) -> Vec2 {
    let extents = layers.iter().filter_map(|layer| {
        let Source::Image { map, corners, .. } = &layer.source else { return None };
        let Size { width, height } = images.texture(&map.image)?.size();
        let [a, b, c] = corners.map(|at| Vec2::from(at) * Vec2::new(width as f32, height as f32));
        Some(Vec2::new(a.distance(b), a.distance(c))).filter(|extent| extent.is_finite())
    });
    extents.fold(Vec2::splat(2.0), Vec2::max).min(Vec2::splat(LONGEST_SIDE))
}

/// The triangle's texture, with `scale` times the texels of its [`extent`] along each side.
fn flatten(layers: &[Layer], images: &Images, rows: &Rows, scale: f32) -> Result<Texture> {
    let sides = (extent(layers, images) * scale).ceil();
    let size = Size::new(sides.x as u32, sides.y as u32);
    let rows = Vec::from_iter(layers.iter().map(|layer| rows.get(&layer.map()?.image.key())));
    let lights: [f32; 256] = std::array::from_fn(|byte| srgb::decode_byte(byte as u8));
    let encode = |light: f32| lights[..255].partition_point(|&it| it < light) as u8;

    let mut bytes = zeroed(size, 3)?;
    for (at, texel) in (0..).zip(bytes.as_chunks_mut().0) {
        let place = (Vec2::new((at % size.width) as f32, (at / size.width) as f32) + 0.5) / sides;
        let colors = layers.iter().zip(&rows).filter_map(|(layer, rows)| {
            Some((layer.source.color(place, rows.map(Vec::as_slice))?, layer.multiplies))
        });
        *texel = mix(colors).truncate().to_array().map(encode);
    }
    Ok(Texture::new(size, 3, &bytes)?)
}

impl Source {
    /// Its colour at a place in the triangle's texture, if it has one there.
    fn color(&self, Vec2 { x, y }: Vec2, rows: Option<&[&[[u8; 4]]]>) -> Option<Vec4> {
        let (map, [a, b, c], is_decal) = match self {
            Self::Colors(corners) => {
                let [a, b, c] = corners.map(Vec4::from);
                return Some((a + (b - a) * x + (c - a) * y).clamp(Vec4::ZERO, Vec4::ONE));
            }
            Self::Image { map, corners, is_decal } => (map, corners.map(Vec2::from), is_decal),
        };
        let (rows, point) = (rows?, a + (b - a) * x + (c - a) * y);
        let nearest = |axis: usize, count: usize| {
            let [along_u, along_v, shift] = map.transform[axis];
            let at = along_u * point.x + along_v * point.y + shift;
            let wrapped = match map.sampler.wrap[axis] {
                _ if is_decal[axis] && !(0.0..=1.0).contains(&at) => return None,
                Wrap::Repeat => at.rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => at,
            };
            Some(((wrapped * count as f32) as usize).min(count - 1))
        };
        let [red, green, blue, alpha] = rows[nearest(1, rows.len())?][nearest(0, rows[0].len())?];
        let [red, green, blue] = [red, green, blue].map(srgb::decode_byte);
        Some(Vec4::new(red, green, blue, f32::from(alpha) / 255.0))
    }
}
