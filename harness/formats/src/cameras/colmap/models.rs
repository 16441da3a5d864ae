//! COLMAP's camera models, whose parameters are intrinsics and then the lens's coefficients.

use trilane::lens::CameraModel;
use trilane::{Intrinsics, Size};

use crate::cameras::entry::Calibration;
use crate::cameras::unsupported_model;
use crate::error::{Result, bail};

/// The first so many of [`CameraModel::NAMES`] are COLMAP's, in the order of their ids.
const MODELS: usize = 18;

/// One of COLMAP's models.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub name: &'static str,
    coefficients: usize,
}

impl Model {
    pub(super) fn with_id(id: usize) -> Option<Self> {
        let &(name, coefficients) = CameraModel::NAMES[..MODELS].get(id)?;
        Some(Self { name, coefficients: coefficients.len() })
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        (0..MODELS).filter_map(Self::with_id).find(|model| model.name.eq_ignore_ascii_case(name))
    }

    pub(super) fn parameter_count(self) -> usize {
        let has_one_focal = ["SIMPLE", "RADIAL"].iter().any(|start| self.name.starts_with(start));
        let intrinsics = match self.name {
            "EQUIRECTANGULAR" => 2,
            _ if has_one_focal => 3,
            _ => 4,
        };
        intrinsics + self.coefficients
    }
}

/// An entry of the `cameras` file.
pub(super) struct CameraRecord {
    pub id: u64,
    pub model: String,
    pub size: [u64; 2],
    /// As many as the model has, if it is known.
    pub parameters: Vec<f64>,
}

impl CameraRecord {
    pub(super) fn calibration(&self) -> Result<Calibration> {
        let model = Model::named(&self.model).ok_or_else(|| unsupported_model(&self.model))?;
        if self.parameters.iter().any(|value| !value.is_finite()) {
            bail!("its parameters are not all finite");
        }
        let [width, height] = self.size.map(|side| side.try_into().unwrap_or(u32::MAX));
        let size = Size::new(width, height);
        let (grid, coefficients) =
            self.parameters.split_at(self.parameters.len() - model.coefficients);
        let intrinsics = match *grid {
            [fx, fy, cx, cy] => Intrinsics { fx, fy, cx, cy, size },
            [focal, cx, cy] => Intrinsics { fx: focal, fy: focal, cx, cy, size },
            // The width and the height that the whole sphere takes.
            _ => Intrinsics {
                size,
                ..Intrinsics::panorama(Size::new(grid[0] as u32, grid[1] as u32))
            },
        };
        Ok(Calibration::new(intrinsics, CameraModel::named(model.name, coefficients)?))
    }
}
