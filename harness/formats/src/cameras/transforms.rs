//! `transforms.json`, as the original NeRF, Instant NGP and nerfstudio write it.
//!
//! A pose is camera to world, with OpenGL's camera axes: x right, y up, z backward. Any lens
//! setting may stand at the top for all frames, or in a frame for that frame alone.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use trilane::glam::{DAffine3, DMat4};
use trilane::lens::Distortion;
use trilane::{Camera, Intrinsics, Size};

use super::{Calibration, CameraOptions, Cameras, View, colmap, unsupported_model, view_path};
use crate::binary::read_file;
use crate::error::{Error, Result, bail, quoted};
use crate::json;

type Keys = Map<String, Value>;

pub(super) fn read(path: &Path, options: &CameraOptions) -> Result<Cameras> {
    let top: Keys = json::parse(&read_file(path)?)?;
    let Some(Value::Array(frames)) = top.get("frames") else {
        bail!("this is not a transforms.json: it has no list of `frames`");
    };
    let to_world = if options.original_world { Some(OriginalWorld::of(&top)?) } else { None };
    let mut files = vec![path.to_owned()];
    let mut read_frame = |number, frame: &Value| {
        let Value::Object(own) = frame else { bail!("expected an object") };
        let name = own.get("file_path").and_then(Value::as_str).unwrap_or_default();
        let image = (!name.is_empty()).then(|| image_path(path, name));
        let view = Frame { own, top: &top, image: image.as_deref() }.view(
            below_images(view_path(name, number)),
            to_world.as_ref(),
            options,
        );
        files.extend(image);
        view
    };
    let views = frames.iter().enumerate().map(|(number, frame)| {
        read_frame(number, frame).map_err(|error| error.at(format_args!("frame {number}")))
    });
    Cameras::new(views.collect::<Result<_>>()?, files)
}

fn below_images(path: PathBuf) -> PathBuf {
    match path.strip_prefix("images") {
        Ok(below) if below.file_name().is_some() => below.to_owned(),
        _ => path,
    }
}

/// The original NeRF leaves `.png` out.
fn image_path(json: &Path, name: &str) -> PathBuf {
    let path = json.parent().unwrap_or(json).join(name.replace('\\', "/"));
    let png = path.with_added_extension("png");
    if !path.is_file() && (path.extension().is_none() || png.is_file()) { png } else { path }
}

struct Frame<'a> {
    own: &'a Keys,
    top: &'a Keys,
    image: Option<&'a Path>,
}

impl Frame<'_> {
    fn view(
        &self,
        path: PathBuf,
        to_world: Option<&OriginalWorld>,
        options: &CameraOptions,
    ) -> Result<View> {
        let Some(saved) = matrix(self.own, "transform_matrix")? else {
            bail!("there is no `transform_matrix`");
        };
        let pose = to_world.map_or(saved, |world| world.restore(saved));
        let distortion = self.distortion()?;
        let calibration = Calibration::new(self.intrinsics(options)?, distortion, options);
        calibration.view(path, |projection| Camera::from_opengl(pose, projection))
    }

    fn get(&self, key: &str) -> Option<&Value> {
        present(self.own, key).or(present(self.top, key))
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        self.get(key).map(|value| to_number(value, key)).transpose()
    }

    fn intrinsics(&self, options: &CameraOptions) -> Result<Intrinsics> {
        let size = self.size(options)?;
        let (width, height) = (f64::from(size.width), f64::from(size.height));
        let fx = self.focal_length("fl_x", "camera_angle_x", width)?;
        let fy = self.focal_length("fl_y", "camera_angle_y", height)?;
        let (Some(fx), Some(fy)) = (fx.or(fy), fy.or(fx)) else {
            bail!("there is no focal length: expected `fl_x` or `camera_angle_x`");
        };
        let cx = self.number("cx")?.unwrap_or(width / 2.0);
        let cy = self.number("cy")?.unwrap_or(height / 2.0);
        Ok(Intrinsics { fx, fy, cx, cy, size })
    }

    fn focal_length(&self, in_pixels: &str, as_angle: &str, side: f64) -> Result<Option<f64>> {
        for keys in [self.own, self.top] {
            if let Some(value) = present(keys, in_pixels) {
                return to_number(value, in_pixels).map(Some);
            }
            if let Some(value) = present(keys, as_angle) {
                let angle = to_number(value, as_angle)?;
                if angle <= 0.0 || angle >= std::f64::consts::PI {
                    bail!("`{as_angle}` is {angle}, but must be in radians, between 0 and pi");
                }
                return Ok(Some(side / 2.0 / libm::tan(angle / 2.0)));
            }
        }
        Ok(None)
    }

    fn size(&self, options: &CameraOptions) -> Result<Size> {
        let side = |key| match self.number(key)? {
            Some(side) if f64::from(side as u32) != side => {
                bail!("`{key}` is {side:?}, but must be a whole number of pixels")
            }
            side => Ok(side.map(|side| side as u32)),
        };
        match (side("w")?, side("h")?, options.size, self.image) {
            (Some(width), Some(height), ..) => Ok(Size::new(width, height)),
            (None, None, Some(size), _) => Ok(size),
            (None, None, None, Some(image)) => image_size(image),
            (None, None, None, None) => bail!("there is no `w` and `h`, nor an image: give --size"),
            _ => bail!("`w` and `h` must be given together"),
        }
    }

    fn distortion(&self) -> Result<Distortion> {
        let model = self.get("camera_model").and_then(Value::as_str).map_or("OPENCV", str::trim);
        if !colmap::is_supported(model) && !model.eq_ignore_ascii_case("perspective") {
            return Err(unsupported_model(model));
        }
        // Instant NGP marks its other lenses with flags.
        for flag in ["is_fisheye", "latlong", "equirectangular", "orthographic", "ftheta_p0"] {
            if self.get(flag).is_some_and(|value| value != false) {
                return Err(unsupported_model(flag));
            }
        }
        let [k1, k2, k3, k4, p1, p2, k5, k6] = self.coefficients()?;
        // nerfstudio's k4 goes on with the polynomial. OpenCV's starts the divisor.
        let is_rational = model.eq_ignore_ascii_case("FULL_OPENCV") || k5 != 0.0 || k6 != 0.0;
        let (k4, divisor) = if is_rational { (0.0, [k4, k5, k6]) } else { (k4, [0.0; 3]) };
        Ok(Distortion { radial: [k1, k2, k3, k4], divisor, tangential: [p1, p2] })
    }

    fn coefficients(&self) -> Result<[f64; 8]> {
        const LIST: &str = "distortion_params";
        const IN_LIST_ORDER: [&str; 8] = ["k1", "k2", "k3", "k4", "p1", "p2", "k5", "k6"];
        let mut coefficients = [0.0; 8];
        match self.get(LIST) {
            Some(list) => coefficients[..6].copy_from_slice(&to_numbers::<6>(list, LIST)?),
            None => {
                for (coefficient, key) in coefficients.iter_mut().zip(IN_LIST_ORDER) {
                    *coefficient = self.number(key)?.unwrap_or(0.0);
                }
            }
        }
        Ok(coefficients)
    }
}

fn image_size(image: &Path) -> Result<Size> {
    let fail = |cause: &dyn std::fmt::Display| {
        let image = image.display();
        Error::new(format_args!("there is no `w` and `h`, and {image} {cause}: give --size"))
    };
    if !image.is_file() {
        return Err(fail(&"is missing"));
    }
    let size =
        imagesize::size(image).map_err(|error| fail(&format!("cannot be read ({error})")))?;
    let side = |pixels: usize| pixels.try_into().unwrap_or(u32::MAX);
    Ok(Size::new(side(size.width), side(size.height)))
}

/// The way back from nerfstudio's world, which it reaches by a transform and then a scale.
struct OriginalWorld {
    transform: DAffine3,
    scale: f64,
}

impl OriginalWorld {
    fn of(top: &Keys) -> Result<Self> {
        let scale = present(top, "applied_scale").map(|value| to_number(value, "applied_scale"));
        let transform = matrix(top, "applied_transform")?.unwrap_or(DAffine3::IDENTITY);
        Ok(Self { transform: transform.inverse(), scale: scale.transpose()?.unwrap_or(1.0) })
    }

    fn restore(&self, mut pose: DAffine3) -> DAffine3 {
        pose.translation /= self.scale;
        self.transform * pose
    }
}

fn present<'a>(keys: &'a Keys, key: &str) -> Option<&'a Value> {
    keys.get(key).filter(|value| !value.is_null())
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| quoted(value.to_string()), quoted)
}

/// nerfstudio takes a number in quotes too, and some converters rely on it.
fn to_number(value: &Value, key: &str) -> Result<f64> {
    match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
        Some(number) if number.is_finite() => Ok(number),
        _ => bail!("`{key}`: expected a number, found {}", shown(value)),
    }
}

fn to_numbers<const N: usize>(value: &Value, key: &str) -> Result<[f64; N]> {
    let Some(list) = value.as_array().filter(|list| list.len() == N) else {
        bail!("`{key}`: expected a list of {N} numbers, found {}", shown(value));
    };
    let mut numbers = [0.0; N];
    for (number, value) in numbers.iter_mut().zip(list) {
        *number = to_number(value, key)?;
    }
    Ok(numbers)
}

/// A matrix of three or four rows of four.
fn matrix(keys: &Keys, key: &str) -> Result<Option<DAffine3>> {
    const ROUNDING: f64 = 1e-3;
    let Some(value) = present(keys, key) else { return Ok(None) };
    let Some(given) = value.as_array().filter(|rows| matches!(rows.len(), 3 | 4)) else {
        bail!("`{key}` must have 3 or 4 rows of 4 numbers");
    };
    let mut rows = DMat4::IDENTITY.to_cols_array_2d();
    for (row, value) in rows.iter_mut().zip(given) {
        *row = to_numbers(value, key)?;
    }
    if rows[3][..3].iter().any(|value| value.abs() > ROUNDING) {
        bail!("the last row of `{key}` must be 0 0 0 1: is the matrix transposed?");
    }
    Ok(Some(DAffine3::from_mat4(DMat4::from_cols_array_2d(&rows).transpose())))
}
