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
mod photographs;
mod pose;
mod save;

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use trilane::lens::{CameraModel, Distortion};
use trilane::{Camera, Size, with_default_float_mode};

pub(crate) use self::photographs::UnfoundPhotographs;
pub use self::pose::rigid_pose;
use crate::error::{Error, Result, bail, in_file, quoted};

/// How to read a camera file.
#[derive(Clone, Copy, Debug)]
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
}

impl Default for CameraOptions {
    fn default() -> Self {
        Self { size: None, downscale: NonZeroU32::MIN, original_world: false }
    }
}

/// [`CameraOptions`], and the file that [`Cameras::open_exported`] takes beside them.
struct Options {
    size: Option<Size>,
    downscale: NonZeroU32,
    original_world: bool,
    dataparser_transforms: Option<PathBuf>,
}

impl Options {
    fn new(options: &CameraOptions, dataparser_transforms: Option<PathBuf>) -> Self {
        let CameraOptions { size, downscale, original_world } = *options;
        Self { size, downscale, original_world, dataparser_transforms }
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
    /// Its photograph at full size, if that is where the camera file or its tool's custom says.
    pub photograph: Option<PathBuf>,
    /// The pose, the intrinsics and the lens distortion.
    pub camera: Camera,
    /// The size in pixels.
    pub size: Size,
    /// A copy of the camera's lens, if that is OpenCV's distortion and not all zero.
    pub distortion: Option<Distortion>,
    /// Why this one view cannot be drawn, such as a pose that is not finite. It keeps its place
    /// among the others, and the kernel refuses its `camera`.
    pub fault: Option<String>,
}

impl From<&View> for trilane::View {
    fn from(view: &View) -> Self {
        Self::new(view.camera, view.size)
    }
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
    /// If a file is missing or malformed, a view's size is unknown, a view's camera model is not
    /// supported, or every view has a fault.
    pub fn open(path: impl AsRef<Path>, options: &CameraOptions) -> Result<Self> {
        Self::read(path.as_ref(), &Options::new(options, None))
    }

    /// Reads cameras for a mesh that nerfstudio exported, with its `dataparser_transforms.json`.
    /// They take that mesh as it is, and see it at the dataset's scale. This overrides
    /// [`CameraOptions::original_world`].
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_exported(
        path: impl AsRef<Path>,
        dataparser_transforms: impl Into<PathBuf>,
        options: &CameraOptions,
    ) -> Result<Self> {
        Self::read(path.as_ref(), &Options::new(options, Some(dataparser_transforms.into())))
    }

    fn read(path: &Path, options: &Options) -> Result<Self> {
        let read = || {
            if fs::metadata(path)?.is_dir() {
                return Self::open_folder(path, options);
            }
            match colmap::Files::of(path) {
                Some(files) => files.read(options),
                None => nerf::read(path, options),
            }
        };
        in_file(path, || with_default_float_mode(read))
    }

    fn open_folder(folder: &Path, options: &Options) -> Result<Self> {
        if let Some(files) = colmap::Files::in_folder(folder) {
            return files.read(options);
        }
        let json = folder.join("transforms.json");
        let nested = ["sparse", "sparse/0", "0"].map(|name| folder.join(name));
        match (nested.iter().find(|f| colmap::Files::in_folder(f).is_some()), json.exists()) {
            (Some(model), false) => Self::read(model, options),
            (None, true) => Self::read(&json, options),
            // Their worlds usually differ, so neither is a safe guess.
            (Some(model), true) => bail!("name either {} or {}", json.display(), model.display()),
            (None, false) => bail!("the folder holds neither transforms.json nor a COLMAP model"),
        }
    }
}

fn distortion_of(camera: &Camera) -> Option<Distortion> {
    match camera.model {
        CameraModel::OpenCv(distortion) if camera.distorts() => Some(distortion),
        _ => None,
    }
}

fn unsupported_model(name: &str) -> Error {
    Error::new(format_args!("the camera model {} is not supported", quoted(name)))
}
