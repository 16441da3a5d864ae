//! The models in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use trilane_formats::Format;

use crate::{Error, Result};

/// What a folder holds. Hidden files are left out, such as the `._part.stl` that macOS puts beside
/// `part.stl`.
#[derive(Default)]
pub(super) struct Listing {
    /// By name.
    pub models: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    /// How many folders were not entered. A link never is, since it may lead in a circle.
    pub folders: u64,
}

impl Listing {
    pub(super) fn of(folder: &Path, is_recursive: bool) -> Result<Self> {
        let (mut listing, mut pending) = (Self::default(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            let named = |error| Error::from(error).at(folder.display());
            for entry in fs::read_dir(&folder).map_err(named)? {
                let entry = entry.map_err(named)?;
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                let path = entry.path();
                match path.is_dir() {
                    true if is_recursive && !path.is_symlink() => pending.push(path),
                    true => listing.folders += 1,
                    false if Format::of(&path).is_some() => listing.models.push(path),
                    false => listing.other_files.push(path),
                }
            }
        }
        listing.models.sort();
        Ok(listing)
    }
}
