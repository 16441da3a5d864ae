//! COLMAP's sparse models. A pose is world to camera, with OpenCV's camera axes.

mod binary;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use trilane::glam::{DAffine3, DQuat, DVec4};
use trilane::lens::Distortion;
use trilane::{Camera, Intrinsics, Size};

use super::{Calibration, CameraOptions, Cameras, View, unsupported_model, view_path};
use crate::binary::read_file;
use crate::error::{Error, Result, bail, in_file, quoted};

/// COLMAP's camera models by id, each with its parameters if we support it.
const MODELS: [(&str, &[&str]); 18] = [
    ("SIMPLE_PINHOLE", &["f", "cx", "cy"]),
    ("PINHOLE", &["fx", "fy", "cx", "cy"]),
    ("SIMPLE_RADIAL", &["f", "cx", "cy", "k1"]),
    ("RADIAL", &["f", "cx", "cy", "k1", "k2"]),
    ("OPENCV", &["fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2"]),
    ("OPENCV_FISHEYE", &[]),
    ("FULL_OPENCV", &["fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"]),
    ("FOV", &[]),
    ("SIMPLE_RADIAL_FISHEYE", &[]),
    ("RADIAL_FISHEYE", &[]),
    ("THIN_PRISM_FISHEYE", &[]),
    ("RAD_TAN_THIN_PRISM_FISHEYE", &[]),
    ("SIMPLE_DIVISION", &[]),
    ("DIVISION", &[]),
    ("SIMPLE_FISHEYE", &[]),
    ("FISHEYE", &[]),
    ("EUCM", &[]),
    ("EQUIRECTANGULAR", &[]),
];

/// The names of a supported model's parameters, in the file's order.
fn parameters_of(model: &str) -> Result<&'static [&'static str]> {
    match MODELS.iter().find(|(name, _)| name.eq_ignore_ascii_case(model)) {
        None | Some((_, [])) => Err(unsupported_model(model)),
        Some((_, parameters)) => Ok(parameters),
    }
}

pub(super) fn is_supported(model: &str) -> bool {
    parameters_of(model).is_ok()
}

/// An entry of the `cameras` file.
struct CameraRecord {
    id: u64,
    size: [u64; 2],
    parameters: Vec<(&'static str, f64)>,
}

impl CameraRecord {
    fn calibration(&self, options: &CameraOptions) -> Result<Calibration> {
        if self.parameters.iter().any(|(_, value)| !value.is_finite()) {
            bail!("its parameters are not all finite");
        }
        let find = |wanted| self.parameters.iter().find(|&&(name, _)| name == wanted);
        let get = |name| find(name).map_or(0.0, |&(_, value)| value);
        let [fx, fy] = if find("f").is_some() { ["f", "f"] } else { ["fx", "fy"] }.map(get);
        let [width, height] = self.size.map(|side| side.try_into().unwrap_or(u32::MAX));
        let size = Size::new(width, height);
        let distortion = Distortion {
            radial: [get("k1"), get("k2"), get("k3"), 0.0],
            divisor: ["k4", "k5", "k6"].map(get),
            tangential: ["p1", "p2"].map(get),
        };
        let intrinsics = Intrinsics { fx, fy, cx: get("cx"), cy: get("cy"), size };
        Ok(Calibration::new(intrinsics, distortion, options))
    }
}

/// An entry of the `images` file.
struct ImageRecord {
    /// A quaternion, w first, and a translation.
    pose: [f64; 7],
    camera: u64,
    name: String,
}

impl ImageRecord {
    fn view(&self, number: usize, calibrations: &HashMap<u64, Calibration>) -> Result<View> {
        let Some(calibration) = calibrations.get(&self.camera) else {
            bail!("its camera {} is not among the cameras", self.camera);
        };
        let [w, x, y, z, translation @ ..] = self.pose;
        let rotation = DVec4::new(x, y, z, w).try_normalize().map(DQuat::from_vec4);
        let rotation =
            rotation.ok_or_else(|| Error::new("its quaternion is zero or not finite"))?;
        let pose = DAffine3::from_rotation_translation(rotation, translation.into());
        calibration.view(view_path(&self.name, number), |lens| Camera::from_opencv(pose, lens))
    }
}

/// The two files of a model that hold its views.
pub(super) struct Files {
    cameras: PathBuf,
    images: PathBuf,
    is_binary: bool,
}

impl Files {
    /// Binary is preferred to text, as in COLMAP.
    pub(super) fn in_folder(folder: &Path) -> Option<Self> {
        let found = ["cameras.bin", "cameras.txt"].map(|name| folder.join(name));
        Self::of(found.iter().find(|path| path.exists())?)
    }

    /// The model that this is one file of.
    pub(super) fn of(file: &Path) -> Option<Self> {
        let (stem, extension) = (file.file_stem()?.to_str()?, file.extension()?.to_str()?);
        let is_known =
            matches!((stem, extension), ("cameras" | "images" | "points3D", "bin" | "txt"));
        let sibling = |stem| file.with_file_name(stem).with_extension(extension);
        is_known.then(|| Self {
            cameras: sibling("cameras"),
            images: sibling("images"),
            is_binary: extension == "bin",
        })
    }

    pub(super) fn read(self, options: &CameraOptions) -> Result<Cameras> {
        let calibrations = in_file(&self.cameras, || {
            let read = if self.is_binary { binary::cameras } else { text::cameras };
            calibrate(&read(&read_file(&self.cameras)?)?, options)
        })?;
        in_file(&self.images, || {
            let read = if self.is_binary { binary::images } else { text::images };
            let mut images = read(&read_file(&self.images)?)?;
            images.sort_by(|a, b| a.name.cmp(&b.name));
            let views = images.iter().enumerate().map(|(number, image)| {
                let place = || format!("image {}", quoted(&image.name));
                image.view(number, &calibrations).map_err(|error| error.at(place()))
            });
            Cameras::new(views.collect::<Result<_>>()?, vec![self.cameras, self.images.clone()])
        })
    }
}

fn calibrate(
    cameras: &[CameraRecord],
    options: &CameraOptions,
) -> Result<HashMap<u64, Calibration>> {
    let mut calibrations = HashMap::new();
    for camera in cameras {
        let place = format_args!("camera {}", camera.id);
        let calibration = camera.calibration(options).map_err(|error| error.at(place))?;
        if calibrations.insert(camera.id, calibration).is_some() {
            bail!("{place} is listed twice");
        }
    }
    Ok(calibrations)
}
