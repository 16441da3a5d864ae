//! Materials as a file describes them, and their making into the kernel's.
//!
//! Each reader lists a [`Recipe`] for every material that its faces use. The images that the job
//! needs are then read here, in one go, so that each is decoded once and the limits hold for all.
//! Whatever can change depth is treated alike at every [`MaterialDetail`] but `Ignore`.

mod decode;
mod images;
pub(super) mod layers;
mod opacity;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use trilane::{Alpha, Material, Sampler, Texture, TextureMap, Wrap, srgb};

use self::images::Images;
pub use self::images::MAX_TEXTURE_MEMORY;
use self::layers::Layer;
use super::ModelOptions;
use crate::error::{Error, Result, quoted};

/// How much of a model's materials is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MaterialDetail {
    /// Nothing: every surface is white and solid.
    Ignore,
    /// Only materials whose alpha may cut a surface out, which is all that depth, ids, masks and
    /// shadows depend on. Other surfaces are white, and their textures are not decoded.
    #[default]
    Cutouts,
    /// Base colours, vertex colours, emission and alpha.
    Color,
}

/// A blended surface whose factor has less alpha than this is all but invisible. Its material is
/// read with the cut-outs, so that a framing can leave it out whatever else a job asks for.
pub const FAINT_ALPHA: f32 = 0.15;

pub(super) const WHITE: [f32; 4] = [1.0; 4];

/// A material whose textures are still to be read.
#[derive(Clone, Default)]
pub(super) struct Recipe {
    pub material: Material,
    pub base: Option<Map>,
    pub emissive: Option<Map>,
    /// An image that gives the alpha, as OBJ's `map_d` does. It is placed like the base texture.
    pub opacity: Option<Map>,
    /// Whether the base texture's alpha channel counts only where `opacity` names it.
    pub has_unused_alpha: bool,
    /// Those of one triangle, from the bottom up. They replace `base`, which is the highest image
    /// among them, and are placed by the second set of coordinates.
    pub layers: Vec<Layer>,
}

/// One use of an image. Its fields are those of a [`TextureMap`].
#[derive(Clone)]
pub(super) struct Map {
    pub image: Image,
    pub sampler: Sampler,
    pub coordinate_set: usize,
    pub transform: [[f32; 3]; 2],
}

#[derive(Clone)]
pub(super) struct Image {
    /// What a message calls it.
    pub name: String,
    pub location: Location,
    /// Known from its header or, for a JPEG that is lost, from its name or its stated type.
    pub lacks_alpha: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Location {
    File(PathBuf),
    /// In the model's own file, under a number that means something to its reader.
    Inside(usize),
    /// Why there is no such image.
    Nowhere(String),
}

impl Image {
    pub(super) fn named(name: &[u8], location: Result<Location>) -> Self {
        let extension = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        Self {
            name: format!("texture {}", quoted(name)),
            location: location.unwrap_or_else(|error| Location::Nowhere(error.to_string())),
            lacks_alpha: matches!(&extension.to_ascii_lowercase()[..], b"jpg" | b"jpeg"),
        }
    }
}

impl Map {
    pub(super) fn new(image: Image) -> Self {
        let transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        Self { image, sampler: Sampler::default(), coordinate_set: 0, transform }
    }

    /// For the formats whose v runs up the image. The coordinates stay as the file has them.
    pub(super) fn with_v_up(self) -> Self {
        let [u, [a, b, c]] = self.transform;
        Self { transform: [u, [-a, -b, 1.0 - c]], ..self }
    }

    fn of(&self, texture: Arc<Texture>) -> TextureMap {
        let mut map = TextureMap::new(texture);
        (map.sampler, map.coordinate_set) = (self.sampler, self.coordinate_set);
        map.transform = self.transform;
        map
    }
}

/// A file's materials, by the numbers that its surfaces know them by.
pub(super) struct Palette {
    /// The first is plain white, and then there is one for each recipe.
    pub materials: Vec<Material>,
    pub warnings: Vec<Error>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { materials: vec![Material::default()], warnings: Vec::new() }
    }
}

impl Palette {
    /// `inside` gives the bytes of an image at a [`Location::Inside`].
    pub(super) fn load<'a>(
        recipes: &[Recipe],
        options: &ModelOptions,
        inside: impl FnMut(usize) -> Result<Cow<'a, [u8]>>,
    ) -> Result<Self> {
        let mut images = Images::read(recipes, options, inside);
        let mut palette = Self::default();
        for (recipe, layered) in recipes.iter().zip(layers::textures(recipes, &images)?) {
            let mut material = recipe.make(&mut images, options)?;
            if let Some(mut map) = layered.map(TextureMap::new) {
                (map.sampler.wrap, map.coordinate_set) = ([Wrap::Clamp; 2], 1);
                material.base_texture = Some(map);
            }
            palette.materials.push(material);
        }
        if options.materials == MaterialDetail::Color || options.tolerates_lost_alpha {
            palette.warnings = images.into_faults();
        }
        Ok(palette)
    }

    /// For a format that holds no images itself.
    pub(super) fn load_files(recipes: &[Recipe], options: &ModelOptions) -> Result<Self> {
        Self::load(recipes, options, |_| Err(Error::new("the file holds no images")))
    }

    pub(super) fn has_base_texture(&self) -> bool {
        self.materials.iter().any(|material| material.base_texture.is_some())
    }
}

impl Recipe {
    pub(super) fn plain(base_factor: [f32; 4]) -> Self {
        Self { material: Material::new(base_factor), ..Self::default() }
    }

    /// The image whose alpha counts, if any does.
    fn alpha_image(&self) -> Option<&Image> {
        let counts = self.material.alpha != Alpha::Opaque && !self.has_unused_alpha;
        let base = self.base.as_ref().filter(|_| counts);
        Some(&self.opacity.as_ref().or(base)?.image)
    }

    fn make(&self, images: &mut Images, options: &ModelOptions) -> Result<Material> {
        let mut material = self.material.clone();
        if !options.tolerates_lost_alpha {
            images.require_alpha(self)?;
        }
        let read = |map: &Option<Map>| {
            map.as_ref().and_then(|map| Some(map.of(images.texture(&map.image)?.clone())))
        };
        material.base_texture = read(&self.base);
        if options.materials == MaterialDetail::Color {
            material.emissive_texture = read(&self.emissive);
        }
        // Such a factor is usually white, and alone it would make the whole surface glow.
        if self.emissive.is_some() && material.emissive_texture.is_none() {
            material.emissive_factor = [0.0; 3];
        }
        let base = self.base.as_ref();
        if let Some(map) = &self.opacity
            && let Some(cutout) =
                images.cutout(base.map(|base| &base.image), &map.image, options)?
        {
            if material.alpha == Alpha::Opaque {
                material.alpha = cutout.alpha;
            }
            material.base_texture = Some(base.unwrap_or(map).of(cutout.texture));
        } else if self.has_unused_alpha && material.alpha != Alpha::Opaque {
            material.base_texture = base.and_then(|map| Some(map.of(images.opaque(&map.image)?)));
        }
        Ok(material)
    }
}

/// Whether a material may take a surface away, or out of the framing, where the vertices' alpha is 1.
pub(super) fn cuts(material: &Material) -> bool {
    let least_alpha = match &material.base_texture {
        Some(map) if !map.texture.is_opaque() => 0.0,
        _ => material.base_factor[3],
    };
    match material.alpha {
        Alpha::Opaque => false,
        Alpha::Mask { cutoff } => least_alpha < cutoff,
        Alpha::Blend => least_alpha < 1.0 / 255.0 || material.base_factor[3] < FAINT_ALPHA,
    }
}

/// Takes sRGB colours to linear light, and makes them opaque.
///
/// Unless `full_scale` is known, they run to 1, or to 255 if any is far past that.
pub(super) fn decode_colors(colors: &mut [[f32; 4]], full_scale: Option<f32>) {
    let are_bytes = || colors.iter().any(|color| color[..3].iter().any(|&value| value >= 2.0));
    let full_scale = full_scale.unwrap_or_else(|| if are_bytes() { 255.0 } else { 1.0 });
    let decode = |value: f32| match value as u8 {
        byte if full_scale == 255.0 && f32::from(byte) == value => srgb::decode_byte(byte),
        // A colour that is missing is NaN, which `min` makes white.
        _ => srgb::decode((value / full_scale).min(1.0)).max(0.0),
    };
    for color in colors {
        *color = [decode(color[0]), decode(color[1]), decode(color[2]), 1.0];
    }
}
