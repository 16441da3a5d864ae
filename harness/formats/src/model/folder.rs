//! The rule on which files a model may make us read: those in its own folder and below.

use std::path::{self, Component, Path, PathBuf};

use super::lookup::Lookup;
use super::material::{Image, Location};
use crate::error::{Error, Result, bail};

pub(super) const OUTSIDE: &str = "a model may read files only from its own folder and below";
pub(super) const IN_MEMORY: &str = "a model in memory cannot refer to a file";

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The real path of a regular file, provided that the model may read it.
pub(super) fn confine(path: &Path, model: &Path) -> Result<PathBuf> {
    let path = path.canonicalize()?;
    // Caches link each file of a folder into one store, so the model's real folder counts too.
    let folders = [path::absolute(model)?, model.canonicalize()?];
    let mut folders = folders.iter().filter_map(|model| model.parent()?.canonicalize().ok());
    if !folders.any(|folder| path.starts_with(folder)) {
        bail!("{OUTSIDE}, and this is a path or a link that leads out of it");
    }
    if !path.is_file() {
        bail!("this is not a regular file");
    }
    Ok(path)
}

pub(super) fn climbs_out(path: &Path) -> bool {
    let step = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, step).is_none()
}

/// Finds the material libraries and the textures of one model.
pub(super) struct Finder<'a> {
    model: Option<&'a Path>,
    lookup: Lookup,
}

impl<'a> Finder<'a> {
    pub(super) fn new(model: Option<&'a Path>) -> Self {
        Self { model, lookup: Lookup::default() }
    }

    /// The file that the first of these names to exist stands for. It is looked for beside `library`,
    /// and then beside the model. The path that is returned has its links unresolved.
    pub(super) fn find(&mut self, library: Option<&Path>, names: &[&[u8]]) -> Result<PathBuf> {
        let Some(model) = self.model else { bail!("{IN_MEMORY}") };
        let mut refusal = None;
        for name in names {
            for folder in library.into_iter().chain([model]).map(folder_of) {
                let mut paths = self.lookup.find(&[folder], &[name]);
                // A whole path comes before its last part alone.
                paths.sort_by_key(|path| std::cmp::Reverse(path.components().count()));
                for path in paths {
                    match confine(&path, model) {
                        Ok(_) => return Ok(path),
                        Err(error) => refusal = Some(error),
                    }
                }
            }
        }
        Err(refusal.unwrap_or_else(|| Error::new("there is no such file")))
    }

    /// As [`find`](Self::find). Messages call the image by the first name.
    pub(super) fn image(&mut self, library: Option<&Path>, names: &[&[u8]]) -> Image {
        let real = self.find(library, names).and_then(|path| Ok(path.canonicalize()?));
        Image::named(names.first().unwrap_or(&&[][..]), real.map(Location::File))
    }
}
