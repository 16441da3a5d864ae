//! Calibrated cameras, from `transforms.json` and its kin, and from COLMAP.
//!
//! Each reader gives the `Entry` of every view as its file has it. The options, and the rules
//! for poses, are then applied in one place. All formats put the first pixel's centre at
//! (0.5, 0.5), as the kernel does.

mod colmap;
mod dataset;
mod entry;
mod names;
mod nerf;
mod pose;

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use trilane::lens::Distortion;
use trilane::{Camera, Size};

pub use self::pose::rigid_pose;
use crate::error::{Error, Result, bail, in_file, quoted};

/// How to read a camera file.
#[derive(Clone, Debug)]
pub struct CameraOptions {
    /// Rescales each view to this size, axis by axis. If the file has no size of its own, this one
    /// stands for it, and is still divided by `downscale`.
    pub size: Option<Size>,
    /// Gives each view the size of its photograph in a folder such as `images_4`. Without one,
    /// divides the intrinsics, and the size rounding down.
    pub downscale: NonZeroU32,
    /// Undoes nerfstudio's `applied_transform` and `applied_scale`, which gives poses in the
    /// world of the reconstruction that the file was made from.
    pub original_world: bool,
    /// A `dataparser_transforms.json`, for a mesh that nerfstudio exported. The cameras then take
    /// that mesh as it is, and see it at the dataset's scale. This overrides `original_world`.
    pub dataparser_transforms: Option<PathBuf>,
}

impl Default for CameraOptions {
    fn default() -> Self {
        Self {
            size: None,
            downscale: NonZeroU32::MIN,
            original_world: false,
            dataparser_transforms: None,
        }
    }
}

/// One calibrated photograph.
#[derive(Clone, Debug)]
pub struct View {
    /// The image's file name without folders or extension, or else the view's number in six digits.
    pub name: String,
    /// `name`, after the folders that lead to the image from the dataset's image folder. It is
    /// relative and holds no `..`, so it stays within any folder that it is joined to.
    pub path: PathBuf,
    /// The pose and the pinhole intrinsics.
    pub camera: Camera,
    /// The size in pixels.
    pub size: Size,
    /// The lens distortion, unless it is all zero.
    pub distortion: Option<Distortion>,
    /// Why this one view cannot be drawn, such as a pose that is not finite. It keeps its place
    /// among the others, and the kernel refuses its `camera`.
    pub fault: Option<String>,
}

/// The views of a camera file. At least one has no fault.
#[derive(Clone, Debug)]
pub struct Cameras {
    /// As listed in a JSON file, `frames` before `test_frames`, and by image name from COLMAP.
    pub views: Vec<View>,
    /// What no output may replace: the files that were read, the rest of a COLMAP model, and the
    /// photographs, masks and other files that they name, with their downscaled copies.
    pub files: Vec<PathBuf>,
}

impl Cameras {
    /// Reads a `transforms.json`, a `camera_path.json`, a COLMAP model folder, or a dataset folder
    /// that holds a `transforms.json` or a model.
    ///
    /// # Errors
    /// If a file is missing or malformed, a view's size is unknown, a view's camera is not a
    /// pinhole with radial and tangential distortion, or every view has a fault.
    pub fn open(path: impl AsRef<Path>, options: &CameraOptions) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            if fs::metadata(path)?.is_dir() {
                return Self::open_folder(path, options);
            }
            match colmap::Files::of(path) {
                Some(files) => files.read(options),
                None => nerf::read(path, options),
            }
        })
    }

    fn open_folder(folder: &Path, options: &CameraOptions) -> Result<Self> {
        if let Some(files) = colmap::Files::in_folder(folder) {
            return files.read(options);
        }
        let json = folder.join("transforms.json");
        let nested = ["sparse", "sparse/0", "0"].map(|name| folder.join(name));
        match (nested.iter().find(|f| colmap::Files::in_folder(f).is_some()), json.exists()) {
            (Some(model), false) => Self::open(model, options),
            (None, true) => Self::open(json, options),
            // Their worlds usually differ, so neither is a safe guess.
            (Some(model), true) => bail!("name either {} or {}", json.display(), model.display()),
            (None, false) => bail!("the folder holds neither transforms.json nor a COLMAP model"),
        }
    }
}

fn unsupported_model(name: &str) -> Error {
    Error::new(format_args!(
        "the camera model {} is not supported, only pinhole cameras with radial and tangential \
         distortion: undistort the images first",
        quoted(name)
    ))
}
