//! Where a dataset keeps the files that its camera file names.
//!
//! COLMAP and ScanNet++ give names without their folder, and no format mentions the downscaled
//! copies. Folders are known by their names, since an earlier run's outputs have the photographs'
//! file names too, and must stay replaceable. [`photographs`](super::photographs) protects
//! those that this does not find.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::names::{split_downscale, without_extension};
use super::photographs::is_our_picture;

/// The folders of photographs, as COLMAP, nerfstudio, Gaussian splatting and ScanNet++ name them.
pub(super) const IMAGES: &[&str] = &[
    "images",
    "input",
    "original_images",
    "resized_images",
    "resized_undistorted_images",
    "undistorted_images",
];
pub(super) const MASKS: &[&str] = &[
    "masks",
    "original_anon_masks",
    "resized_anon_masks",
    "resized_undistorted_masks",
    "rgb_masks",
    "undistorted_anon_masks",
];
pub(super) const DEPTHS: &[&str] = &["depths"];

/// Words in the names that people give to a folder of photographs.
const IMAGE_WORDS: [&str; 9] =
    ["color", "colour", "frame", "image", "img", "photo", "pic", "rgb", "source"];
/// The starts of the names of the folders that tools put between a dataset and its camera file.
const TOOL_FOLDERS: [&str; 9] =
    ["bin", "colmap", "dense", "distorted", "nerfstudio", "sparse", "text", "txt", "undistorted"];
/// Those that are tried on a name without one. The original NeRF means the first.
pub(super) const EXTENSIONS: [&str; 13] =
    ["png", "jpg", "jpeg", "bmp", "tga", "pic", "pnm", "psd", "exr", "webp", "tif", "PNG", "JPG"];

pub(super) struct Dataset {
    /// The camera file's own folder, and then those around it that are part of the dataset.
    roots: Vec<PathBuf>,
    /// The folders directly in those.
    folders: Vec<Folder>,
}

struct Folder {
    path: PathBuf,
    /// Its name in lower case, without the `_4` of `images_4`.
    stem: String,
    downscale: u32,
    holds_images: bool,
    /// Whether only its name suggests that, so that it may as well hold an earlier run's pictures.
    is_guess: bool,
}

/// A file that exists.
pub(super) struct Found {
    pub path: PathBuf,
    /// The factor that its folder's name says it is downscaled by.
    pub downscale: u32,
    /// Whether only its folder's name suggests that it is the file that is meant.
    pub is_guess: bool,
}

impl Dataset {
    /// The dataset around a camera file's folder.
    pub(super) fn around(folder: &Path) -> Self {
        let mut dataset = Self { roots: Vec::new(), folders: Vec::new() };
        dataset.add_root(folder);
        for spelling in spellings(folder) {
            let within = spelling.ancestors().take_while(|folder| is_tool_folder(folder));
            within.filter_map(Path::parent).for_each(|root| dataset.add_root(root));
        }
        dataset
    }

    /// Looks further if `images` are in none of the usual places: one folder higher, and in folders
    /// whose names only suggest photographs.
    pub(super) fn widen_to_find<'a>(&mut self, images: impl Iterator<Item = &'a str> + Clone) {
        let holds_any = |dataset: &Self| {
            let is_full_size = |found: &Found| found.downscale == 1;
            images.clone().any(|image| dataset.find(image, IMAGES).iter().any(is_full_size))
        };
        if holds_any(self) {
            return;
        }
        self.guess_image_folders();
        if holds_any(self) {
            return;
        }
        for spelling in spellings(&self.roots[0]) {
            spelling.parent().into_iter().for_each(|root| self.add_root(root));
        }
        self.guess_image_folders();
    }

    fn guess_image_folders(&mut self) {
        let is_known = |folder: &Folder| folder.holds_images || IMAGES.contains(&&*folder.stem);
        for folder in self.folders.iter_mut().filter(|folder| !is_known(folder)) {
            folder.is_guess = IMAGE_WORDS.iter().any(|word| folder.stem.contains(word));
            folder.holds_images = folder.is_guess;
        }
    }

    /// Adds a folder that is known to hold photographs, whatever its name.
    pub(super) fn add_image_folder(&mut self, path: &Path) {
        let named = self.roots.iter().map(|root| Folder::new(root.join(path)));
        self.folders.extend(named.map(|folder| Folder { holds_images: true, ..folder }));
    }

    fn add_root(&mut self, root: &Path) {
        let real = |path: &Path| path.join(".").canonicalize().ok();
        if self.roots.iter().any(|known| real(known) == real(root)) {
            return;
        }
        let entries = fs::read_dir(root.join(".")).into_iter().flatten().flatten();
        let others = entries.filter(|entry| !entry.file_type().is_ok_and(|kind| kind.is_file()));
        let mut paths = Vec::from_iter(others.map(|entry| root.join(entry.file_name())));
        paths.sort();
        self.folders.extend(paths.into_iter().filter(|path| path.is_dir()).map(Folder::new));
        self.roots.push(root.to_owned());
    }

    /// Every file that `name` may mean, the likeliest first. `kind` lists the folders that such
    /// files are kept in.
    pub(super) fn find(&self, name: &str, kind: &[&str]) -> Vec<Found> {
        let name = name.replace('\\', "/");
        let name = name.trim_start_matches("./");
        let (first, rest) = name.split_once('/').unwrap_or(("", name));
        let file = name.rsplit('/').next().unwrap_or(name);

        let mut found = Vec::new();
        if file.is_empty() {
            return found;
        }
        let is_elsewhere =
            self.roots.iter().all(|root| existing(root.join(name), false).is_empty());
        let mut look = |path: PathBuf, downscale, is_guess: bool| {
            let paths = existing(path, downscale > 1).into_iter();
            let paths = paths.filter(|path| !(is_guess && is_our_picture(path)));
            found.extend(paths.map(|path| Found { path, downscale, is_guess }));
        };
        self.roots.iter().for_each(|root| look(root.join(name), 1, false));
        for Folder { path, stem, downscale, holds_images, is_guess } in &self.folders {
            let is_of_kind = kind.contains(&stem.as_str()) || (kind == IMAGES && *holds_images);
            let mut names = Vec::from_iter(is_of_kind.then_some(name));
            // A path from another machine, or in another letter case, still names this folder.
            if let Some(within) = after_folder(name, path).filter(|_| is_elsewhere) {
                look(path.join(within), 1, false);
            }
            // nerfstudio keeps only the file's name in a downscaled folder. Others keep the rest.
            if *downscale > 1 && (is_of_kind || stem.eq_ignore_ascii_case(first)) {
                names.extend([rest, file]);
            }
            names.dedup();
            names.into_iter().for_each(|name| look(path.join(name), *downscale, *is_guess));
        }
        found
    }
}

impl Folder {
    fn new(path: PathBuf) -> Self {
        let name = lower_case_name(&path);
        let (stem, downscale) = split_downscale(&name);
        Self { stem: stem.to_owned(), downscale, holds_images: false, is_guess: false, path }
    }
}

/// What follows the last part of `name` that is called as `folder` is.
fn after_folder<'a>(name: &'a str, folder: &Path) -> Option<&'a str> {
    let own = lower_case_name(folder);
    name.rmatch_indices('/').find_map(|(slash, _)| {
        let part = name[..slash].rsplit('/').next()?;
        (part.to_lowercase() == own).then(|| &name[slash + 1..])
    })
}

/// The file at `path`, or else those that add an extension which was left out. A downscaled copy
/// may also have been saved in another format.
fn existing(path: PathBuf, is_copy: bool) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path];
    }
    let mut paths = Vec::new();
    if without_extension(&path.to_string_lossy()).is_none() {
        paths.extend(EXTENSIONS.map(|end| path.with_added_extension(end)));
    } else {
        paths.push(path.with_added_extension("png"));
        paths.extend(["png", "jpg"].iter().filter(|_| is_copy).map(|end| path.with_extension(end)));
    }
    paths.retain(|path| path.is_file());
    paths
}

/// A folder's whole path as it was given, and with its links followed. Their parents may differ.
fn spellings(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = folder.join(".");
    [path::absolute(&folder), folder.canonicalize()].into_iter().flatten()
}

fn is_tool_folder(folder: &Path) -> bool {
    let name = lower_case_name(folder);
    name.parse::<u32>().is_ok() || TOOL_FOLDERS.iter().any(|start| name.starts_with(start))
}

pub(super) fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
