//! COLMAP's camera models.

use trilane::lens::Distortion;
use trilane::{Intrinsics, Size};

use crate::cameras::entry::Calibration;
use crate::cameras::unsupported_model;
use crate::error::{Result, bail};

use self::Parameters::{Named, Unsupported};

/// A model's parameters, in the file's order.
#[derive(Clone, Copy)]
pub(super) enum Parameters {
    Named(&'static [&'static str]),
    /// Only their count, with which a binary file can be read past the camera.
    Unsupported(usize),
}

/// By id.
pub(super) const MODELS: [(&str, Parameters); 18] = [
    ("SIMPLE_PINHOLE", Named(&["f", "cx", "cy"])),
    ("PINHOLE", Named(&["fx", "fy", "cx", "cy"])),
    ("SIMPLE_RADIAL", Named(&["f", "cx", "cy", "k1"])),
    ("RADIAL", Named(&["f", "cx", "cy", "k1", "k2"])),
    ("OPENCV", Named(&["fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2"])),
    ("OPENCV_FISHEYE", Unsupported(8)),
    (
        "FULL_OPENCV",
        Named(&["fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"]),
    ),
    ("FOV", Unsupported(5)),
    ("SIMPLE_RADIAL_FISHEYE", Unsupported(4)),
    ("RADIAL_FISHEYE", Unsupported(5)),
    ("THIN_PRISM_FISHEYE", Unsupported(12)),
    ("RAD_TAN_THIN_PRISM_FISHEYE", Unsupported(16)),
    ("SIMPLE_DIVISION", Unsupported(4)),
    ("DIVISION", Unsupported(5)),
    ("SIMPLE_FISHEYE", Unsupported(3)),
    ("FISHEYE", Unsupported(4)),
    ("EUCM", Unsupported(6)),
    ("EQUIRECTANGULAR", Unsupported(2)),
];

impl Parameters {
    pub(super) fn count(self) -> usize {
        match self {
            Named(names) => names.len(),
            Unsupported(count) => count,
        }
    }
}

/// The names of a model's parameters, if we support it.
pub(super) fn parameters_of(model: &str) -> Option<&'static [&'static str]> {
    match MODELS.iter().find(|(name, _)| name.eq_ignore_ascii_case(model))? {
        (_, Named(names)) => Some(names),
        (_, Unsupported(_)) => None,
    }
}

pub(in crate::cameras) fn is_supported(model: &str) -> bool {
    parameters_of(model).is_some()
}

/// An entry of the `cameras` file.
pub(super) struct CameraRecord {
    pub id: u64,
    pub model: String,
    pub size: [u64; 2],
    pub parameters: Vec<f64>,
}

impl CameraRecord {
    pub(super) fn calibration(&self) -> Result<Calibration> {
        let names = parameters_of(&self.model).ok_or_else(|| unsupported_model(&self.model))?;
        if self.parameters.iter().any(|value| !value.is_finite()) {
            bail!("its parameters are not all finite");
        }
        let find = |wanted| names.iter().zip(&self.parameters).find(|&(&name, _)| name == wanted);
        let get = |name| find(name).map_or(0.0, |(_, &value)| value);
        let [fx, fy] = if find("f").is_some() { ["f", "f"] } else { ["fx", "fy"] }.map(get);
        let [width, height] = self.size.map(|side| side.try_into().unwrap_or(u32::MAX));
        let size = Size::new(width, height);
        let distortion = Distortion {
            radial: [get("k1"), get("k2"), get("k3"), 0.0],
            divisor: ["k4", "k5", "k6"].map(get),
            tangential: ["p1", "p2"].map(get),
        };
        let intrinsics = Intrinsics { fx, fy, cx: get("cx"), cy: get("cy"), size };
        Ok(Calibration { intrinsics, distortion, states_size: true })
    }
}
