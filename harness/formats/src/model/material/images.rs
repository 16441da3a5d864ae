//! The images that a model's materials need: found, held to the limits by their headers, and decoded.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use trilane::{Size, Texture};

use super::decode::{self, Header, Kind};
use super::layers::Layer;
use super::opacity::{self, Cutout};
use super::{Image, Location, MaterialDetail, Recipe};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::model::parallel::in_parallel;
use crate::model::{ModelOptions, read_start};

/// The most bytes that the textures of one model may take, with their mip levels.
pub const MAX_TEXTURE_MEMORY: u64 = 4 << 30;

/// Textures may take this much memory, and this much more for each byte of their files. A
/// photograph needs under 100, and an RGB PNG of one colour 1,900.
const FREE_MEMORY: u64 = 256 << 20;
const MEMORY_PER_BYTE: u64 = 2048;

/// What a job wants of an image, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// Its size, which a texture with an opacity map has at every detail, so that depth is the same.
    Header,
    /// Its texels, if it has an alpha channel.
    Alpha,
    Texels,
}

struct Entry {
    image: Image,
    need: Need,
    header: Option<Header>,
    /// Unset for an image that did not have to be decoded.
    texture: OnceLock<Result<Arc<Texture>>>,
}

pub(super) struct Images {
    entries: Vec<Entry>,
    numbers: HashMap<Location, usize>,
    /// By the numbers of their base and opacity images.
    cutouts: HashMap<(Option<usize>, usize), Option<Cutout>>,
    /// Copies without their alpha, by the numbers of their images.
    opaque: HashMap<usize, Option<Arc<Texture>>>,
    budget: Budget,
    /// Opacity maps that were read, but left out.
    unjoined: Vec<Error>,
}

impl Images {
    pub(super) fn read<'a>(
        recipes: &[Recipe],
        options: &ModelOptions,
        mut inside: impl FnMut(usize) -> Result<Cow<'a, [u8]>>,
    ) -> Self {
        let mut this = Self::list(recipes, options.materials);
        let mut files = Vec::new();
        for (number, entry) in this.entries.iter_mut().enumerate() {
            let file = match &entry.image.location {
                Location::File(path) => read_image(path).map(Cow::Owned),
                Location::Inside(number) => inside(*number),
                Location::Nowhere(cause) => Err(Error::new(cause)),
            };
            match file.and_then(|file| entry.admit(file, &mut this.budget)) {
                Ok(file) => files.extend(file.map(|file| (number, file))),
                Err(error) => entry.texture = Err(error).into(),
            }
        }
        // With the longest first, the threads finish together.
        files.sort_by_key(|(_, file)| Reverse(file.len()));
        in_parallel(files.iter(), options.threads, |(number, file)| {
            this.entries[*number].texture.get_or_init(|| decode::texture(file).map(Arc::new));
        });
        this
    }

    /// Images that depth may depend on come first, so that no other takes their memory.
    fn list(recipes: &[Recipe], detail: MaterialDetail) -> Self {
        let for_alpha = recipes.iter().filter_map(|recipe| {
            let has_own_image = recipe.opacity.is_some() && !recipe.has_alpha_in_base();
            Some((recipe.alpha_image()?, if has_own_image { Need::Texels } else { Need::Alpha }))
        });
        let with_opacity = recipes.iter().filter(|recipe| recipe.opacity.is_some());
        let for_size =
            with_opacity.flat_map(|recipe| &recipe.base).map(|map| (&map.image, Need::Header));
        let for_color = (recipes.iter().filter(|_| detail == MaterialDetail::Color))
            .flat_map(|recipe| {
                let layers = recipe.layers.iter().filter_map(Layer::map);
                recipe.base.iter().chain(&recipe.emissive).chain(layers)
            })
            .map(|map| (&map.image, Need::Texels));

        let (mut entries, mut numbers) = (Vec::new(), HashMap::new());
        for (image, need) in for_alpha.chain(for_size).chain(for_color) {
            let number = *numbers.entry(image.key()).or_insert_with(|| {
                let (image, texture) = (image.clone(), OnceLock::new());
                entries.push(Entry { image, need, header: None, texture });
                entries.len() - 1
            });
            entries[number].need = need.max(entries[number].need);
        }
        Self {
            entries,
            numbers,
            cutouts: HashMap::new(),
            opaque: HashMap::new(),
            budget: Budget::default(),
            unjoined: Vec::new(),
        }
    }

    fn number(&self, image: &Image) -> Option<usize> {
        self.numbers.get(&image.key()).copied()
    }

    pub(super) fn texture(&self, image: &Image) -> Option<&Arc<Texture>> {
        self.entries[self.number(image)?].texture.get()?.as_ref().ok()
    }

    /// Fails if the recipe's alpha is in an image that could not be read.
    pub(super) fn require_alpha(&self, recipe: &Recipe) -> Result<()> {
        let Some(image) = recipe.alpha_image() else { return Ok(()) };
        let Some(entry) = self.number(image).map(|at| &self.entries[at]) else { return Ok(()) };
        match entry.texture.get() {
            Some(Err(_)) if entry.image.lacks_alpha && recipe.has_alpha_in_base() => Ok(()),
            Some(Err(error)) => Err(alpha_is_lost(image, error)),
            _ => Ok(()),
        }
    }

    /// The texture of a material with an opacity map, unless that map changes nothing.
    pub(super) fn cutout(
        &mut self,
        base: Option<&Image>,
        map: &Image,
        options: &ModelOptions,
    ) -> Result<Option<Cutout>> {
        let (Some(number), Some(texture)) = (self.number(map), self.texture(map).cloned()) else {
            return Ok(None);
        };
        let key = (base.and_then(|base| self.number(base)), number);
        if let Some(cutout) = self.cutouts.get(&key) {
            return Ok(cutout.clone());
        }
        // Exporters name the base texture as the opacity map, whether or not it has any alpha.
        let is_base = key.0 == Some(number);
        let alpha = if is_base && texture.is_opaque() { None } else { opacity::effect(&texture) };
        let cutout = match alpha {
            None => None,
            Some(alpha) if is_base => Some(Cutout { texture, alpha }),
            Some(alpha) => match self.join(base, &texture) {
                Ok(joined) => Some(Cutout { texture: Arc::new(joined), alpha }),
                Err(error) if options.tolerates_lost_alpha => {
                    self.unjoined.push(left_out(map, error));
                    None
                }
                Err(error) => return Err(alpha_is_lost(map, &error)),
            },
        };
        Ok(self.cutouts.entry(key).or_insert(cutout).clone())
    }

    /// An image's texture with an alpha of 1 all over.
    pub(super) fn opaque(&mut self, image: &Image) -> Option<Arc<Texture>> {
        let (number, texture) = (self.number(image)?, self.texture(image)?.clone());
        if texture.is_opaque() {
            return Some(texture);
        }
        let copy = || {
            self.budget.spend(texture.size()).ok()?;
            opacity::join(Some(&texture), None, texture.size()).ok().map(Arc::new)
        };
        self.opaque.entry(number).or_insert_with(copy).clone()
    }

    fn join(&mut self, base: Option<&Image>, opacity: &Texture) -> Result<Texture> {
        let header = base.and_then(|base| self.entries[self.number(base)?].header);
        let (own, other) = (opacity.size(), header.map_or(opacity.size(), |header| header.size));
        let size = Size::new(own.width.max(other.width), own.height.max(other.height));
        self.budget.spend(size)?;
        opacity::join(
            base.and_then(|base| self.texture(base)).map(Arc::as_ref),
            Some(opacity),
            size,
        )
    }

    pub(super) fn into_faults(self) -> Vec<Error> {
        let fault = |entry: Entry| Some(left_out(&entry.image, entry.texture.into_inner()?.err()?));
        self.entries.into_iter().filter_map(fault).chain(self.unjoined).collect()
    }
}

/// Reads a file whole only if it may be a texture.
fn read_image(path: &Path) -> Result<Vec<u8>> {
    if fs::File::open(path)?.metadata()?.len() > MAX_TEXTURE_MEMORY {
        bail!("its file passes the limit of {} GiB", MAX_TEXTURE_MEMORY >> 30);
    }
    Kind::of(&read_start(path, Kind::SHOWN_IN))?;
    Ok(fs::read(path)?)
}

fn left_out(image: &Image, cause: Error) -> Error {
    cause.at(format_args!("{} is left out", image.name))
}

fn alpha_is_lost(image: &Image, cause: &Error) -> Error {
    let place = format!("{} decides where there is a surface, and cannot be read", image.name);
    Error::new(cause).at(place).of_kind(ErrorKind::CutoutTexture)
}

impl Image {
    /// Equal for two names of one image. Those that are lost are told apart by name.
    pub(super) fn key(&self) -> Location {
        match &self.location {
            Location::Nowhere(_) => Location::Nowhere(self.name.clone()),
            found => found.clone(),
        }
    }
}

impl Recipe {
    /// Whether any alpha is the base texture's alpha channel, rather than another image.
    fn has_alpha_in_base(&self) -> bool {
        let base = self.base.as_ref().map(|base| base.image.key());
        self.opacity.as_ref().is_none_or(|opacity| base == Some(opacity.image.key()))
    }
}

impl Entry {
    /// Reads the header, and hands the file back if it is to be decoded.
    fn admit<'a>(
        &mut self,
        file: Cow<'a, [u8]>,
        budget: &mut Budget,
    ) -> Result<Option<Cow<'a, [u8]>>> {
        let header = Header::read(&file)?;
        self.image.lacks_alpha = !header.has_alpha();
        budget.file_bytes += file.len() as u64;
        Texture::memory_for(header.size)?;
        self.header = Some(header);
        if self.need == Need::Header || self.need == Need::Alpha && !header.has_alpha() {
            return Ok(None);
        }
        budget.spend(header.size)?;
        Ok(Some(file))
    }
}

#[derive(Default)]
struct Budget {
    file_bytes: u64,
    memory: u64,
}

impl Budget {
    fn spend(&mut self, size: Size) -> Result<()> {
        let memory = self.memory + Texture::memory_for(size)? as u64;
        if memory > FREE_MEMORY + MEMORY_PER_BYTE * self.file_bytes {
            bail!("at {size}, the textures claim far more texels than their files could hold");
        }
        if memory > MAX_TEXTURE_MEMORY {
            bail!("at {size}, the textures pass the limit of {} GiB", MAX_TEXTURE_MEMORY >> 30);
        }
        self.memory = memory;
        Ok(())
    }
}
