//! The lenses of nerfstudio and Instant NGP.

use std::f64::consts::PI;

use trilane::Intrinsics;
use trilane::lens::{CameraModel, Distortion, Fisheye};

use super::numbers::{number, numbers};
use crate::cameras::entry::Calibration;
use crate::cameras::unsupported_model;
use crate::error::{Error, Result, quoted};
use crate::json::Value;

pub(in crate::cameras) const LIST: &str = "distortion_params";

/// The keys of the coefficients. The first six are in the order of [`LIST`].
pub(in crate::cameras) const COEFFICIENTS: [&str; 8] =
    ["k1", "k2", "k3", "k4", "p1", "p2", "k5", "k6"];

/// The calibration of a frame whose keys `get` finds.
pub(super) fn calibration<'a>(
    intrinsics: Intrinsics,
    get: impl Fn(&str) -> Option<&'a Value>,
) -> Result<Calibration> {
    // Instant NGP marks its lenses with flags.
    let is_set = |flag: &str| {
        get(flag).is_some_and(|value| !matches!(value, Value::Bool(false) | Value::Number(0.0)))
    };
    let flags = ["latlong", "equirectangular", "orthographic", "ftheta_p0"];
    if let Some(flag) = flags.into_iter().find(|flag| is_set(flag)) {
        return Err(unsupported_model(flag));
    }
    let given = get("camera_model").and_then(Value::as_str).map_or("OPENCV", str::trim);
    let name = given.to_ascii_uppercase();
    let model = match name.as_str() {
        "EQUIRECTANGULAR" => return Ok(panorama(intrinsics)),
        "ORTHOPHOTO" => {
            let straight = Calibration::new(intrinsics, CameraModel::Pinhole);
            return Ok(Calibration { is_orthophoto: true, ..straight });
        }
        "FISHEYE624" => {
            let missing = || Error::new(format_args!("FISHEYE624 needs `{LIST}`"));
            CameraModel::named(&name, &numbers::<12>(get(LIST).ok_or_else(missing)?, LIST)?)?
        }
        "OPENCV_FISHEYE" => {
            let [k1, k2, k3, k4, p1, p2, ..] = coefficients(&get)?;
            fisheye([k1, k2, k3, k4], [p1, p2])
        }
        "PERSPECTIVE" | "SIMPLE_PINHOLE" | "PINHOLE" | "SIMPLE_RADIAL" | "RADIAL" | "OPENCV"
        | "FULL_OPENCV" => {
            let [k1, k2, k3, k4, p1, p2, k5, k6] = coefficients(&get)?;
            let (radial, tangential) = ([k1, k2, k3, k4], [p1, p2]);
            // Instant NGP heeds its flag only beside a coefficient.
            if is_set("is_fisheye") && radial != [0.0; 4] {
                fisheye(radial, [0.0; 2])
            // nerfstudio's k4 goes on with the polynomial. OpenCV's starts the divisor.
            } else if name == "FULL_OPENCV" || k5 != 0.0 || k6 != 0.0 {
                Distortion { radial: [k1, k2, k3, 0.0], divisor: [k4, k5, k6], tangential }.into()
            } else {
                Distortion { radial, divisor: [0.0; 3], tangential }.into()
            }
        }
        _ => return Err(unsupported(given)),
    };
    Ok(Calibration::new(intrinsics, model))
}

/// nerfstudio's focal lengths are pixels for each half turn.
fn panorama(intrinsics: Intrinsics) -> Calibration {
    let per_radian = Intrinsics { fx: intrinsics.fx / PI, fy: intrinsics.fy / PI, ..intrinsics };
    Calibration::new(per_radian, CameraModel::Equirectangular)
}

pub(super) fn unsupported(name: &str) -> Error {
    let lower = name.to_ascii_lowercase();
    if !(lower.starts_with("omnidirectional") || lower.starts_with("vr180")) {
        return unsupported_model(name);
    }
    Error::new(format_args!(
        "the camera model {} is not supported: a stereo panorama's rays start from many points",
        quoted(name)
    ))
}

fn fisheye([k1, k2, k3, k4]: [f64; 4], tangential: [f64; 2]) -> CameraModel {
    Fisheye { radial: [k1, k2, k3, k4, 0.0, 0.0], tangential, ..Fisheye::default() }.into()
}

fn coefficients<'a>(get: impl Fn(&str) -> Option<&'a Value>) -> Result<[f64; 8]> {
    let mut coefficients = [0.0; 8];
    if let Some(list) = get(LIST) {
        coefficients[..6].copy_from_slice(&numbers::<6>(list, LIST)?);
        return Ok(coefficients);
    }
    for (coefficient, key) in coefficients.iter_mut().zip(COEFFICIENTS) {
        *coefficient = get(key).map_or(Ok(0.0), |value| number(value, key))?;
    }
    Ok(coefficients)
}
