//! What a surface is made of: the part of glTF's materials that needs no reflections.

use std::sync::Arc;

use crate::error::require;
use crate::rule::color::LEAST_ALPHA;
use crate::{Result, Texture};

/// A texture's mean alpha from which it is likely to be opaque wherever it is seen.
const MOSTLY_OPAQUE: u8 = 224;

/// The colour and the alpha of a surface. The default is white, lit and opaque.
///
/// *Albedo* is the base factor times the vertex colour times the base texture, in linear light. The
/// picture is the albedo in sRGB times luma, plus the emission in sRGB.
///
/// ```
/// use trilane::{Alpha, Material, Size, Texture, TextureMap};
///
/// let leaf = Texture::new(Size::new(2, 1), 4, &[0, 160, 0, 255, 0, 160, 0, 0])?;
/// let mut material = Material::default();
/// material.base_texture = Some(TextureMap::new(leaf));
/// material.alpha = Alpha::Mask { cutoff: 0.5 };
/// # Ok::<(), trilane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Red, green and blue in linear light, and alpha. See [`srgb`](crate::srgb) for other colours.
    pub base_factor: [f32; 4],
    /// Multiplies the base factor, alpha too.
    pub base_texture: Option<TextureMap>,
    /// The linear light that it gives off, which lights nothing else. By default, none.
    pub emissive_factor: [f32; 3],
    /// Multiplies the emissive factor. Its alpha is not used.
    pub emissive_texture: Option<TextureMap>,
    /// The picture shows the albedo as it is: without light, shadow or emission.
    pub unlit: bool,
    /// What the albedo's alpha does.
    pub alpha: Alpha,
}

/// What a surface's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    /// Nothing: the surface is solid.
    #[default]
    Opaque,
    /// It cuts the surface out, in every buffer and in shadows. What is left is solid.
    Mask {
        /// The surface does not exist where its alpha is less than this.
        cutoff: f32,
    },
    /// The picture lays the surface over what is behind it. It does not exist where its alpha
    /// rounds to 0 in 8 bits, and is otherwise solid in depth, ids, masks and shadows.
    Blend,
}

/// What a material's alpha comes to on one mesh. Alpha that can do nothing then costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Opacity {
    /// The alpha below which the surface does not exist, if it can get so low.
    pub cutoff: Option<f32>,
    /// Whether the surface exists nowhere, whatever its vertices and its texture hold.
    pub is_absent: bool,
    /// Whether what is behind it can show through.
    pub blends: bool,
    /// Whether it seldom does. This decides only the speed.
    pub is_mostly_opaque: bool,
}

/// Whether a scene is drawn in its meshes' colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Materials {
    /// Surfaces have their colours and their alpha.
    #[default]
    Use,
    /// Every surface is white and solid.
    Ignore,
}

/// One use of a texture: where it lies on a surface, and how it is filtered.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureMap {
    /// The image. (0, 0) is its top left corner, and (1, 1) its bottom right one.
    pub texture: Arc<Texture>,
    /// How it is filtered, and what lies past its edges.
    pub sampler: Sampler,
    /// Which of the mesh's two sets of coordinates places it: 0, the default, or 1.
    pub coordinate_set: usize,
    /// Two rows `[a, b, c]`, which give the texture's u and v as `a·u + b·v + c` of the mesh's.
    pub transform: [[f32; 3]; 2],
}

/// glTF's filters and wrap modes. The default is trilinear, and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// The filter where a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter within a mip level, where a texel is smaller.
    pub minify: Filter,
    /// The filter between mip levels. Without one, only the full image is used.
    pub mipmap: Option<Filter>,
    /// What lies past the edges, across and down.
    pub wrap: [Wrap; 2],
}

/// How a value between two texels, or two mip levels, is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The nearer one is taken.
    Nearest,
    /// Both are mixed, in linear light.
    #[default]
    Linear,
}

/// What lies past a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texels of the edge.
    Clamp,
    /// The texture's mirror image, and then the texture again.
    Mirror,
}

impl Default for Material {
    fn default() -> Self {
        Self::new([1.0; 4])
    }
}

impl Material {
    /// A lit, opaque material of one colour, in linear light.
    pub const fn new(base_factor: [f32; 4]) -> Self {
        Self {
            base_factor,
            base_texture: None,
            emissive_factor: [0.0; 3],
            emissive_texture: None,
            unlit: false,
            alpha: Alpha::Opaque,
        }
    }

    #[inline]
    pub(crate) fn has_textures(&self) -> bool {
        self.base_texture.is_some() || self.emissive_texture.is_some()
    }

    #[inline]
    pub(crate) fn emits(&self) -> bool {
        !self.unlit && self.emissive_factor != [0.0; 3]
    }

    /// On a mesh whose vertex colours have an alpha of `least` or more.
    pub(crate) fn opacity(&self, least: f32) -> Opacity {
        let texture = self.base_texture.as_ref().map_or(255, |map| map.texture.least_alpha());
        let mean = self.base_texture.as_ref().map_or(255, |map| map.texture.mean_alpha());
        let is_mostly_opaque = self.base_factor[3] * least >= 1.0 && mean >= MOSTLY_OPAQUE;
        let greatest = self.base_factor[3].clamp(0.0, 1.0);
        let least = self.base_factor[3] * least * (f32::from(texture) / 255.0);
        let cutoff = match self.alpha {
            Alpha::Opaque => return Opacity::default(),
            Alpha::Mask { cutoff } => cutoff,
            Alpha::Blend => LEAST_ALPHA,
        };
        Opacity {
            cutoff: (least.clamp(0.0, 1.0) < cutoff).then_some(cutoff),
            is_absent: greatest < cutoff,
            blends: self.alpha == Alpha::Blend && least < 1.0,
            is_mostly_opaque,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut factors = self.base_factor.iter().chain(&self.emissive_factor);
        require(factors.all(|factor| factor.is_finite()), "a material's factors", "finite")?;
        if let Alpha::Mask { cutoff } = self.alpha {
            require(cutoff.is_finite(), "an alpha cutoff", "finite")?;
        }
        for map in self.base_texture.iter().chain(&self.emissive_texture) {
            require(map.coordinate_set < 2, "a texture's set of coordinates", "0 or 1")?;
            let is_finite = map.transform.as_flattened().iter().all(|entry| entry.is_finite());
            require(is_finite, "a texture's transform", "finite")?;
        }
        Ok(())
    }
}

impl TextureMap {
    /// `texture` with the default sampler, placed by the first set of coordinates as they are.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        Self {
            texture: texture.into(),
            sampler: Sampler::default(),
            coordinate_set: 0,
            transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        }
    }

    /// Whether both mix the texels at the same places of their textures, by the same weights.
    #[inline]
    pub(crate) fn lies_like(&self, other: &Self) -> bool {
        let layout = |it: &Self| (it.texture.size(), it.sampler, it.coordinate_set, it.transform);
        layout(self) == layout(other)
    }
}

impl Default for Sampler {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self { magnify: linear, minify: linear, mipmap: Some(linear), wrap: [Wrap::Repeat; 2] }
    }
}
