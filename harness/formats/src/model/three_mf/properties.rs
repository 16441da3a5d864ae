//! What colours a triangle: base materials, colour groups, textures, and mixtures of them.
//!
//! A printed object is solid, so alpha serves only to mix layers. A property that is missing or
//! cannot be understood leaves its triangles white.

use std::collections::HashMap;

use trilane::glam::Vec4;
use trilane::{Filter, Wrap, srgb};

use super::package::{Element, Package};
use crate::error::{Error, Result};
use crate::model::material::layers::{self, Layer, Source};
use crate::model::material::{Image, Location, Map, Recipe, WHITE};
use crate::model::surface::Surface;

/// Real files have two or three, and each costs time for every triangle.
const MOST_LAYERS: usize = 8;
/// Each triangle with a texture among its layers needs a material of its own.
const MOST_LAYERED_TRIANGLES: usize = 50_000;

/// The materials that a file's triangles use, each under its number in the palette.
#[derive(Default)]
pub(super) struct Paints {
    recipes: Vec<Recipe>,
    of_color: HashMap<[u32; 3], u32>,
    layered_triangles: usize,
}

impl Paints {
    pub(super) fn plain(&mut self, [red, green, blue, _]: [f32; 4]) -> u32 {
        *self.of_color.entry([red, green, blue].map(f32::to_bits)).or_insert_with(|| {
            self.recipes.push(Recipe::plain([red, green, blue, 1.0]));
            self.recipes.len() as u32
        })
    }

    pub(super) fn warning(&self) -> Option<Error> {
        let more = self.layered_triangles.saturating_sub(MOST_LAYERED_TRIANGLES);
        let cause = format!("{more} triangles show only the highest texture among their layers");
        (more > 0).then(|| Error::new(cause))
    }

    /// Until now, the name of a texture's part has stood in for its place.
    pub(super) fn into_recipes(mut self, package: &Package) -> Vec<Recipe> {
        let maps = self.recipes.iter_mut().flat_map(|Recipe { base, layers, .. }| {
            base.iter_mut().chain(layers.iter_mut().filter_map(|layer| match &mut layer.source {
                Source::Image { map, .. } => Some(map),
                Source::Colors(_) => None,
            }))
        });
        for map in maps {
            if let Location::Nowhere(name) = &map.image.location {
                let part = package.find(name).ok_or_else(|| Error::new("there is no such part"));
                map.image = Image::named(name.as_bytes(), part.map(Location::Inside));
            }
        }
        self.recipes
    }
}

enum Group {
    /// Base materials, of which a triangle has one.
    Materials(Vec<[f32; 4]>),
    /// Colours, of which each corner has one.
    Colors(Vec<[f32; 4]>),
    /// Mixtures of the `ingredients`, which are base materials.
    Composites {
        ingredients: Vec<[f32; 4]>,
        mixed: Vec<[f32; 4]>,
    },
    Coordinates {
        texture: u32,
        points: Vec<[f32; 2]>,
    },
    /// Other groups from the bottom up, each with whether it multiplies, and indices into them.
    Layers {
        layers: Vec<(u32, bool)>,
        indices: Vec<[u32; MOST_LAYERS]>,
    },
}

/// The property groups of one part.
pub(super) struct Properties<'a> {
    paints: &'a mut Paints,
    groups: HashMap<u32, Group>,
    /// The group that entries are being added to.
    open: u32,
    textures: HashMap<u32, Texture>,
}

struct Texture {
    map: Map,
    /// For each axis, whether the layers below show outside the image.
    is_decal: [bool; 2],
    /// Its number in the palette, once a triangle has used it.
    number: Option<u32>,
}

impl<'a> Properties<'a> {
    pub(super) fn new(paints: &'a mut Paints) -> Self {
        Self { paints, groups: HashMap::new(), open: 0, textures: HashMap::new() }
    }

    pub(super) fn open(&mut self, element: Element) {
        if self.start_resource(element).is_err() {
            self.open = u32::MAX;
        }
        if let Some(group) = self.groups.get_mut(&self.open) {
            group.add(element);
        }
    }

    fn start_resource(&mut self, element: Element) -> Result<()> {
        let group = match element.name() {
            "basematerials" => Group::Materials(Vec::new()),
            "colorgroup" => Group::Colors(Vec::new()),
            "texture2dgroup" => {
                Group::Coordinates { texture: element.required("texid")?, points: Vec::new() }
            }
            "compositematerials" => {
                let group = element.required("matid")?;
                let color = |index| self.color(group, index).unwrap_or(WHITE);
                let ingredients = element.list("matindices")?.into_iter().map(color).collect();
                Group::Composites { ingredients, mixed: Vec::new() }
            }
            "multiproperties" => {
                let methods = element.text("blendmethods")?.unwrap_or_default();
                let above = methods.split_ascii_whitespace().map(|method| method == "multiply");
                let multiplies = [false].into_iter().chain(above).chain(std::iter::repeat(false));
                let layers = element.list("pids")?.into_iter().zip(multiplies).take(MOST_LAYERS);
                Group::Layers { layers: layers.collect(), indices: Vec::new() }
            }
            "texture2d" => {
                self.textures.insert(element.required("id")?, texture(element)?);
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.open = element.required("id")?;
        self.groups.insert(self.open, group);
        Ok(())
    }

    fn color(&self, group: u32, index: u32) -> Option<[f32; 4]> {
        match self.groups.get(&group)? {
            Group::Materials(all) | Group::Colors(all) | Group::Composites { mixed: all, .. } => {
                all.get(index as usize).copied()
            }
            Group::Coordinates { .. } | Group::Layers { .. } => None,
        }
    }

    /// Gives the triangle that is about to be added its colours or coordinates, and returns its material.
    pub(super) fn apply(
        &mut self,
        group: u32,
        indices: [u32; 3],
        surface: &mut Surface,
    ) -> Option<u32> {
        let triangles = surface.triangles().len();
        let colors = match self.groups.get(&group)? {
            Group::Materials(_) | Group::Composites { .. } => {
                return Some(self.paints.plain(self.color(group, indices[0])?));
            }
            Group::Colors(all) => pick(all, indices)?,
            Group::Coordinates { texture, points } => {
                let Texture { map, number, .. } = self.textures.get_mut(texture)?;
                surface.coordinates[0].fill_face(triangles, pick(points, indices)?.into_iter());
                return Some(*number.get_or_insert_with(|| {
                    self.paints
                        .recipes
                        .push(Recipe { base: Some(map.clone()), ..Recipe::default() });
                    self.paints.recipes.len() as u32
                }));
            }
            Group::Layers { layers, indices: all } => {
                let corners = pick(all, indices)?;
                let is_texture =
                    |id| matches!(self.groups.get(id), Some(Group::Coordinates { .. }));
                if let Some(top) = layers.iter().rposition(|(id, _)| is_texture(id)) {
                    let (group, layers) = (layers[top].0, self.layers(layers, corners));
                    let number = self.apply(group, corners.map(|corner| corner[top]), surface)?;
                    self.paints.layered_triangles += 1;
                    if self.paints.layered_triangles > MOST_LAYERED_TRIANGLES {
                        return Some(number);
                    }
                    surface.coordinates[1].fill_face(triangles, layers::CORNERS.into_iter());
                    let recipes = &mut self.paints.recipes;
                    recipes.push(Recipe { layers, ..recipes[number as usize - 1].clone() });
                    return Some(recipes.len() as u32);
                }
                corners.map(|corner| self.flatten(layers, corner))
            }
        };
        let opaque = colors.into_iter().map(|[red, green, blue, _]| [red, green, blue, 1.0]);
        surface.colors.fill_face(triangles, opaque);
        None
    }

    fn flatten(&self, layers: &[(u32, bool)], indices: [u32; MOST_LAYERS]) -> [f32; 4] {
        let colors = layers.iter().zip(indices).filter_map(|(&(group, multiplies), index)| {
            Some((Vec4::from(self.color(group, index)?), multiplies))
        });
        layers::mix(colors).into()
    }

    /// Those of a triangle's layers that can be understood.
    fn layers(&self, layers: &[(u32, bool)], corners: [[u32; MOST_LAYERS]; 3]) -> Vec<Layer> {
        let layer = |(at, &(group, multiplies)): (usize, &(u32, bool))| {
            let indices = corners.map(|corner| corner[at]);
            let source = if let Group::Coordinates { texture, points } = self.groups.get(&group)? {
                let Texture { map, is_decal, .. } = self.textures.get(texture)?;
                let corners = pick(points, indices)?;
                Source::Image { map: map.clone(), corners, is_decal: *is_decal }
            } else {
                let [a, b, c] = indices.map(|index| self.color(group, index));
                Source::Colors([a?, b?, c?])
            };
            Some(Layer { source, multiplies })
        };
        layers.iter().enumerate().filter_map(layer).collect()
    }
}

impl Group {
    /// An entry that cannot be understood still takes its index.
    fn add(&mut self, element: Element) {
        let color = |name| element.text(name).ok().flatten().and_then(|text| hex_color(&text));
        match (self, element.name()) {
            (Self::Materials(all), "base") => all.push(color("displaycolor").unwrap_or(WHITE)),
            (Self::Colors(all), "color") => all.push(color("color").unwrap_or(WHITE)),
            (Self::Coordinates { points, .. }, "tex2coord") => {
                points.push(["u", "v"].map(|axis| element.required(axis).unwrap_or(0.0)));
            }
            (Self::Composites { ingredients, mixed }, "composite") => {
                let shares: Vec<f32> = element.list("values").unwrap_or_default();
                let parts = shares.iter().zip(&*ingredients);
                let sum: Vec4 =
                    parts.map(|(&share, &own)| Vec4::from(own).with_w(1.0) * share).sum();
                mixed.push(
                    Some(sum / sum.w).filter(|mean| mean.is_finite()).map_or(WHITE, Vec4::into),
                );
            }
            (Self::Layers { indices, .. }, "multi") => {
                let given = element.list("pindices").unwrap_or_default();
                indices.push(std::array::from_fn(|layer| given.get(layer).copied().unwrap_or(0)));
            }
            _ => {}
        }
    }
}

fn pick<T: Copy>(all: &[T], [a, b, c]: [u32; 3]) -> Option<[T; 3]> {
    Some([*all.get(a as usize)?, *all.get(b as usize)?, *all.get(c as usize)?])
}

fn texture(element: Element) -> Result<Texture> {
    let location = Location::Nowhere(element.required("path")?);
    let mut map = Map::new(Image { name: String::new(), location, lacks_alpha: false });
    let styles = [element.text("tilestyleu")?, element.text("tilestylev")?];
    for (wrap, style) in map.sampler.wrap.iter_mut().zip(&styles) {
        *wrap = match style.as_deref() {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "none") => Wrap::Clamp,
            _ => Wrap::Repeat,
        };
    }
    if element.text("filter")?.as_deref() == Some("nearest") {
        map.sampler.magnify = Filter::Nearest;
    }
    let is_decal = styles.map(|style| style.as_deref() == Some("none"));
    Ok(Texture { map: map.with_v_up(), is_decal, number: None })
}

/// `#RRGGBB` or `#RRGGBBAA` in sRGB, as linear light.
pub(super) fn hex_color(text: &str) -> Option<[f32; 4]> {
    let digits = text.trim().strip_prefix('#')?;
    let value = u32::from_str_radix(digits, 16).ok()?;
    let [red, green, blue, alpha] = match digits.len() {
        6 => (value << 8 | 0xff).to_be_bytes(),
        8 => value.to_be_bytes(),
        _ => return None,
    };
    let [red, green, blue] = [red, green, blue].map(srgb::decode_byte);
    Some([red, green, blue, f32::from(alpha) / 255.0])
}
