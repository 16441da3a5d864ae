//! Where a dataset keeps the files that its camera file names.
//!
//! COLMAP and ScanNet++ give names without their folder, and no format mentions the downscaled
//! copies. Folders are known by their names, since an earlier run's outputs have the photographs'
//! file names too, and must stay replaceable. Only if that finds none are they known by what they hold.

use std::fs;
use std::io::Read;
use std::path::{self, Path, PathBuf};

use super::names::{split_downscale, without_extension};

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
/// And in those that they give to a folder of results.
const OUTPUT_WORDS: [&str; 5] = ["depth", "mask", "normal", "render", "shaded"];
/// The starts of the names of the folders that tools put between a dataset and its camera file.
const TOOL_FOLDERS: [&str; 9] =
    ["bin", "colmap", "dense", "distorted", "nerfstudio", "sparse", "text", "txt", "undistorted"];
/// The last search goes so many folders above the dataset, and tries so many names in each folder.
const LAST_SEARCH: (usize, usize) = (2, 8);
/// Those that are tried on a name without one. The original NeRF means the first.
const EXTENSIONS: [&str; 13] =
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
}

/// A file that exists.
pub(super) struct Found {
    pub path: PathBuf,
    /// The factor that its folder's name says it is downscaled by, or 0 if it only may be the file.
    pub downscale: u32,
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
    /// whose names only suggest photographs. Failing that, any folder nearby that has them will do.
    pub(super) fn widen_to_find<'a>(&mut self, images: impl Iterator<Item = &'a str> + Clone) {
        let holds_any = |dataset: &Self| {
            let is_full_size = |found: &Found| found.downscale == 1;
            images.clone().any(|image| dataset.find(image, IMAGES).iter().any(is_full_size))
        };
        if holds_any(self) {
            return;
        }
        let is_suggestive = |folder: &Folder| IMAGE_WORDS.iter().any(|w| folder.stem.contains(w));
        self.folders.iter_mut().for_each(|folder| folder.holds_images |= is_suggestive(folder));
        if holds_any(self) {
            return;
        }
        for spelling in spellings(&self.roots[0]) {
            spelling.parent().into_iter().for_each(|root| self.add_root(root));
        }
        self.folders.iter_mut().for_each(|folder| folder.holds_images |= is_suggestive(folder));
        if !holds_any(self) {
            self.search_by_content(&Vec::from_iter(images.take(LAST_SEARCH.1)));
        }
    }

    fn search_by_content(&mut self, images: &[&str]) {
        let mut wider = Self { roots: Vec::new(), folders: Vec::new() };
        for spelling in self.roots.iter().flat_map(|root| spellings(root)) {
            spelling.ancestors().take(1 + LAST_SEARCH.0).for_each(|root| wider.add_root(root));
        }
        let holds_any = |folder: &Folder| {
            images.iter().any(|image| may_be_photograph(&folder.path.join(image)))
        };
        let is_output =
            |folder: &Folder| OUTPUT_WORDS.iter().any(|word| folder.stem.contains(word));
        let found = wider.folders.into_iter().filter(|it| !is_output(it) && holds_any(it));
        self.folders.extend(found.map(|folder| Folder {
            downscale: 0,
            holds_images: true,
            ..folder
        }));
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
        let mut look = |path: PathBuf, downscale| {
            let paths = existing(path, downscale > 1).into_iter();
            found.extend(paths.map(|path| Found { path, downscale }));
        };
        self.roots.iter().for_each(|root| look(root.join(name), 1));
        for Folder { path, stem, downscale, holds_images } in &self.folders {
            let is_of_kind = kind.contains(&stem.as_str()) || (kind == IMAGES && *holds_images);
            let mut names = Vec::from_iter(is_of_kind.then_some(name));
            // A path from another machine, or in another letter case, still names this folder.
            if let Some(within) = after_folder(name, path).filter(|_| is_elsewhere) {
                look(path.join(within), 1);
            }
            // nerfstudio keeps only the file's name in a downscaled folder. Others keep the rest.
            if *downscale > 1 && (is_of_kind || stem.eq_ignore_ascii_case(first)) {
                names.extend([rest, file]);
            }
            names.dedup();
            names.into_iter().for_each(|name| look(path.join(name), *downscale));
        }
        found
    }
}

impl Folder {
    fn new(path: PathBuf) -> Self {
        let name = lower_case_name(&path);
        let (stem, downscale) = split_downscale(&name);
        Self { stem: stem.to_owned(), downscale, holds_images: false, path }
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

/// Whether a file exists and is anything but a PNG without full colour, as masks and depths are.
fn may_be_photograph(path: &Path) -> bool {
    const COLOR_TYPE: usize = 25;
    let mut header = [0; COLOR_TYPE + 1];
    let is_png = |header: &[u8]| header.starts_with(b"\x89PNG");
    path.is_file()
        && !(fs::File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
            && is_png(&header)
            && matches!(header[COLOR_TYPE], 0 | 3 | 4))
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

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
