//! The models in a folder.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use trilane_formats::Format;

use crate::Error;

/// What a folder holds. Hidden files are left out, such as the `._part.stl` that macOS puts beside
/// `part.stl`.
#[derive(Default)]
pub(super) struct Listing {
    /// By name.
    pub models: Vec<PathBuf>,
    pub other_files: Vec<PathBuf>,
    /// How many folders were not entered. A link never is, since it may lead in a circle.
    pub folders: u64,
    /// Why some could not be read.
    pub faults: Vec<Error>,
}

impl Listing {
    pub(super) fn of(folder: &Path, is_recursive: bool) -> Self {
        let (mut listing, mut pending) = (Self::default(), vec![folder.to_owned()]);
        while let Some(folder) = pending.pop() {
            let paths = visible_entries(&folder).unwrap_or_else(|error| {
                listing.faults.push(Error::from(error).at(folder.display()));
                Vec::new()
            });
            for path in paths {
                match path.is_dir() {
                    true if is_recursive && !path.is_symlink() => pending.push(path),
                    true => listing.folders += 1,
                    false if Format::of(&path).is_some() => listing.models.push(path),
                    false => listing.other_files.push(path),
                }
            }
        }
        listing.models.sort();
        listing
    }
}

fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = fs::read_dir(folder)?.filter(|entry| !entry.as_ref().is_ok_and(is_hidden));
    entries.map(|entry| Ok(entry?.path())).collect()
}
