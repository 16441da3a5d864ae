//! Materials, textures and samplers, and which of a primitive's attributes they need.
//!
//! This part of the JSON is taken loosely, since a fault in it harms no face.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use trilane::{Alpha, Filter, Material, Sampler, Wrap};

use super::Gltf;
use super::buffers::{decode_data_uri, is_data};
use super::schema::{Document, Primitive, Whole};
use crate::error::{Error, Result};
use crate::model::ModelOptions;
use crate::model::folder::Finder;
use crate::model::material::{Image, Location, Map, MaterialDetail, Palette, Recipe, WHITE, cuts};
use crate::model::named::names_of_uri;

/// How a primitive is coloured, as far as the job needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Look {
    /// In the palette.
    pub material: u32,
    /// The accessors of the kernel's two sets.
    pub coordinates: [Option<Whole>; 2],
    pub colors: Option<Whole>,
    /// Whether depth may depend on all this.
    pub has_alpha: bool,
}

/// The materials of the meshes that are drawn.
#[derive(Default)]
pub(super) struct Materials {
    pub palette: Palette,
    is_for_color: bool,
    /// For each of the file's materials: its place in the palette, and the file's sets of
    /// coordinates that become the kernel's two.
    used: BTreeMap<usize, (usize, [Option<usize>; 2])>,
}

impl Materials {
    pub(super) fn load(gltf: &Gltf, path: Option<&Path>, options: &ModelOptions) -> Result<Self> {
        if options.materials == MaterialDetail::Ignore {
            return Ok(Self::default());
        }
        let (document, is_for_color) = (&gltf.document, options.materials == MaterialDetail::Color);
        let primitives =
            gltf.drawn_meshes().into_iter().flat_map(|i| &document.meshes[i].primitives);
        let mut used: BTreeMap<_, _> = (primitives.filter(|primitive| primitive.has_faces()))
            .filter_map(|primitive| Some((primitive.material?.get(), (0, [None; 2]))))
            .filter(|&(index, _)| {
                let json = document.materials.get(index);
                json.is_some_and(|json| is_for_color || alpha(json) != Alpha::Opaque)
            })
            .collect();
        let mut reader = Reader { document, finder: Finder::new(path), is_for_color };
        let recipes = Vec::from_iter(used.keys().map(|&i| reader.recipe(&document.materials[i])));
        let mut palette = Palette::load(&recipes, options, |image| image_bytes(gltf, image))?;
        for (number, entry) in (1..).zip(used.values_mut()) {
            *entry = (number, renumber_sets(&mut palette.materials[number]));
        }
        Ok(Self { palette, is_for_color, used })
    }

    pub(super) fn look(&self, document: &Document, primitive: &Primitive) -> Look {
        let used = primitive.material.and_then(|index| self.used.get(&index.get()));
        let (number, sets) = used.copied().unwrap_or_default();
        let material = &self.palette.materials[number];
        let attribute = |name: &str| primitive.attributes.get(name).copied();
        let colors = attribute("COLOR_0");
        let has_vertex_alpha = colors.is_some_and(|colors| document.is_vec4(colors));
        let has_alpha = cuts(material) || material.alpha != Alpha::Opaque && has_vertex_alpha;
        if !has_alpha && !self.is_for_color {
            return Look::default();
        }
        Look {
            material: number as u32,
            coordinates: sets.map(|set| attribute(&format!("TEXCOORD_{}", set?))),
            colors: colors.filter(|_| self.is_for_color || has_vertex_alpha),
            has_alpha,
        }
    }
}

/// A file may have any number of sets, of which one material uses at most two.
fn renumber_sets(material: &mut Material) -> [Option<usize>; 2] {
    let mut sets = [None; 2];
    for map in material.base_texture.iter_mut().chain(&mut material.emissive_texture) {
        let set = Some(map.coordinate_set);
        map.coordinate_set = usize::from(sets[0].is_some() && sets[0] != set);
        sets[map.coordinate_set] = set;
    }
    sets
}

struct Reader<'a> {
    document: &'a Document,
    finder: Finder<'a>,
    is_for_color: bool,
}

impl Reader<'_> {
    fn recipe(&mut self, json: &Value) -> Recipe {
        let extensions = &json["extensions"];
        let (factor, texture) = match &extensions["KHR_materials_pbrSpecularGlossiness"] {
            Value::Null => {
                let metallic = &json["pbrMetallicRoughness"];
                (&metallic["baseColorFactor"], &metallic["baseColorTexture"])
            }
            specular => (&specular["diffuseFactor"], &specular["diffuseTexture"]),
        };
        let mut material = Material::new(numbers(factor, WHITE).map(|value| value.clamp(0.0, 1.0)));
        material.alpha = alpha(json);
        material.unlit = extensions["KHR_materials_unlit"].is_object();
        let mut emissive = None;
        if self.is_for_color && !material.unlit {
            let strength = &extensions["KHR_materials_emissive_strength"]["emissiveStrength"];
            let strength = number(strength).unwrap_or(1.0);
            material.emissive_factor = numbers(&json["emissiveFactor"], [0.0; 3])
                .map(|value| (value * strength).clamp(0.0, f32::MAX));
            if material.emissive_factor != [0.0; 3] {
                emissive = self.map(&json["emissiveTexture"]);
            }
        }
        Recipe { material, base: self.map(texture), emissive, ..Recipe::default() }
    }

    fn map(&mut self, json: &Value) -> Option<Map> {
        let at = index(&json["index"])?;
        let texture = &self.document.textures[at];
        let extensions = texture["extensions"].as_object();
        // An image of a kind that we lack is taken last, so that the warning can name it.
        let source = index(&texture["extensions"]["EXT_texture_webp"]["source"])
            .or_else(|| index(&texture["source"]))
            .or_else(|| extensions?.values().find_map(|extension| index(&extension["source"])));
        let lost = || Image {
            name: format!("texture {at}"),
            location: Location::Nowhere("it has no image".into()),
            lacks_alpha: false,
        };
        let mut map = Map::new(source.map_or_else(lost, |source| self.image(source)));
        if let Some(at) = index(&texture["sampler"]) {
            map.sampler = sampler(&self.document.samplers[at]);
        }
        let transform = &json["extensions"]["KHR_texture_transform"];
        map.coordinate_set =
            index(&transform["texCoord"]).or(index(&json["texCoord"])).unwrap_or(0);
        let [across, down] = numbers(&transform["offset"], [0.0; 2]);
        let [width, height] = numbers(&transform["scale"], [1.0; 2]);
        let (sin, cos) = libm::sincosf(number(&transform["rotation"]).unwrap_or(0.0));
        map.transform = [[cos * width, sin * height, across], [-sin * width, cos * height, down]];
        Some(map)
    }

    fn image(&mut self, index: usize) -> Image {
        let json = &self.document.images[index];
        let mut image = match json["uri"].as_str().filter(|uri| !is_data(uri)) {
            Some(uri) => self.finder.image(None, &names_of_uri(uri).each_ref().map(|it| &**it)),
            None => {
                let name = format!("image {index}");
                Image { name, location: Location::Inside(index), lacks_alpha: false }
            }
        };
        image.lacks_alpha |= json["mimeType"] == "image/jpeg";
        image
    }
}

fn image_bytes<'a>(gltf: &'a Gltf, image: usize) -> Result<Cow<'a, [u8]>> {
    let json = &gltf.document.images[image];
    if let Some(uri) = json["uri"].as_str() {
        return decode_data_uri(uri).map(Cow::Owned);
    }
    let view = index(&json["bufferView"]).and_then(|view| gltf.document.buffer_views.get(view));
    let view = view.ok_or_else(|| Error::new("it has no data"))?;
    gltf.buffers.range(view.buffer, view.byte_offset, view.byte_length).map(Cow::Borrowed)
}

fn alpha(material: &Value) -> Alpha {
    match (material["alphaMode"].as_str(), number(&material["alphaCutoff"]).unwrap_or(0.5)) {
        (Some("MASK"), cutoff) if cutoff > 0.0 => Alpha::Mask { cutoff },
        (Some("BLEND"), _) => Alpha::Blend,
        _ => Alpha::Opaque,
    }
}

/// The numbers are OpenGL's.
fn sampler(json: &Value) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmap) = match index(&json["minFilter"]) {
        Some(9728) => (Nearest, None),
        Some(9729) => (Linear, None),
        Some(9984) => (Nearest, Some(Nearest)),
        Some(9985) => (Linear, Some(Nearest)),
        Some(9986) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if index(&json["magFilter"]) == Some(9728) { Nearest } else { Linear };
    let wrap = ["wrapS", "wrapT"].map(|axis| match index(&json[axis]) {
        Some(33071) => Wrap::Clamp,
        Some(33648) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { magnify, minify, mipmap, wrap }
}

fn index(json: &Value) -> Option<usize> {
    Whole::try_from(json.as_f64()?).ok().map(Whole::get)
}

fn number(json: &Value) -> Option<f32> {
    Some(json.as_f64()? as f32).filter(|value| value.is_finite())
}

fn numbers<const N: usize>(json: &Value, defaults: [f32; N]) -> [f32; N] {
    std::array::from_fn(|i| number(&json[i]).unwrap_or(defaults[i]))
}
