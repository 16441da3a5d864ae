//! Calibrated cameras, from `transforms.json` and from COLMAP.
//!
//! Both formats put the first pixel's centre at (0.5, 0.5), as the kernel does.

mod colmap;
mod transforms;

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use trilane::glam::DAffine3;
use trilane::lens::Distortion;
use trilane::{Camera, DrawList, Intrinsics, Projection, Scene, Size, reference};

use crate::error::{Error, Result, bail, in_file, quoted};

/// How to read a camera file.
#[derive(Clone, Copy, Debug)]
pub struct CameraOptions {
    /// The size of the views for which the file gives none. Without it, their images are asked.
    pub size: Option<Size>,
    /// Divides sizes, rounding down, and intrinsics.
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
    /// among the others, and its `camera` means nothing.
    pub fault: Option<String>,
}

/// The views of a camera file. There is at least one.
#[derive(Clone, Debug)]
pub struct Cameras {
    /// As listed in `transforms.json`, and by image name from COLMAP.
    pub views: Vec<View>,
    /// The files that were read, and the images that a `transforms.json` names.
    pub files: Vec<PathBuf>,
}

impl Cameras {
    /// Reads a `transforms.json`, a COLMAP model folder, or a dataset folder that holds one of them.
    ///
    /// # Errors
    /// If a file is missing or malformed, a view's size is unknown, or a camera is not a pinhole
    /// with radial and tangential distortion.
    pub fn open(path: impl AsRef<Path>, options: &CameraOptions) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            if fs::metadata(path)?.is_dir() {
                return Self::open_folder(path, options);
            }
            match colmap::Files::of(path) {
                Some(files) => files.read(options),
                None => transforms::read(path, options),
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

    fn new(views: Vec<View>, files: Vec<PathBuf>) -> Result<Self> {
        if views.is_empty() {
            bail!("the file has no views");
        }
        Ok(Self { views, files })
    }
}

/// Everything about a view but its pose.
#[derive(Clone, Copy)]
struct Calibration {
    intrinsics: Intrinsics,
    distortion: Distortion,
}

impl Calibration {
    /// Downscales a calibration as nerfstudio does.
    fn new(full: Intrinsics, distortion: Distortion, options: &CameraOptions) -> Self {
        let n = options.downscale.get();
        let size = Size::new(full.size.width / n, full.size.height / n);
        let [fx, fy, cx, cy] =
            [full.fx, full.fy, full.cx, full.cy].map(|value| value / f64::from(n));
        Self { intrinsics: Intrinsics { fx, fy, cx, cy, size }, distortion }
    }

    fn view(&self, path: PathBuf, pose: impl FnOnce(Projection) -> Camera) -> Result<View> {
        let camera = pose(Projection::Pinhole(self.intrinsics));
        // The kernel is the judge of a camera. Asking it now lets the error name the file and view.
        let size = self.intrinsics.size;
        let judge = |camera: &Camera| {
            reference::draw_list(&Scene::default(), camera, size, &mut DrawList::default())
        };
        judge(&Camera::new(DAffine3::IDENTITY, camera.projection))?;
        let fault = judge(&camera).err().map(|error| error.to_string());
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let distortion = Some(self.distortion).filter(|&d| d != Distortion::default());
        Ok(View { name, path, camera, size, distortion, fault })
    }
}

fn unsupported_model(name: &str) -> Error {
    Error::new(format_args!(
        "the camera model {} is not supported, only pinhole cameras with radial and tangential \
         distortion: undistort the images first",
        quoted(name)
    ))
}

/// The stem of an image's path, written on any system, or else the view's number.
fn view_name(image: &str, number: usize) -> String {
    let file = image.rsplit(['/', '\\']).next().unwrap_or(image);
    // The original NeRF leaves the extension out, so the end of `frame.0001` is not one.
    let is_extension = |end: &str| end.starts_with(|c: char| c.is_ascii_alphabetic());
    match file.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(file, |(stem, _)| stem)
    {
        "" | "." | ".." => format!("{number:06}"),
        stem => stem.to_owned(),
    }
}

/// The folders of an image's path that lead nowhere else, and then the view's name.
fn view_path(image: &str, number: usize) -> PathBuf {
    let mut folders = image.split(['/', '\\']);
    folders.next_back();
    let folders =
        folders.filter(|folder| !matches!(*folder, "" | "." | "..") && !folder.ends_with(':'));
    folders.collect::<PathBuf>().join(view_name(image, number))
}
