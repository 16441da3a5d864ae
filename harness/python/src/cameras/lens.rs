//! `K`, `pixel_center=`, `model=` and `distortion=`, and a lens within a pickle.

use pyo3::prelude::*;
use trilane::lens::{CameraModel, Distortion, Fisheye};
use trilane::{Camera, DepthKind, Intrinsics, Size};
use trilane_jobs::NamedLens;

use crate::arrays::{LAST_ROW_TOLERANCE, Leading, Numbers};
use crate::error::{OrRaise, choice, require, value_error};

/// The lens of a model's name and its coefficients. Without a name, they are OpenCV's.
pub(super) fn named(
    name: Option<&str>,
    distortion: Option<&Bound<'_, PyAny>>,
) -> PyResult<NamedLens> {
    NamedLens::new(name, &distortion.map(coefficients).transpose()?.unwrap_or_default()).or_raise()
}

pub(crate) fn depth_kind(name: Option<&str>) -> PyResult<Option<DepthKind>> {
    let kinds = [("z", DepthKind::Z), ("range", DepthKind::Range)];
    name.map(|name| choice("depth_kind", name, &kinds)).transpose()
}

/// A list, or the row or column that OpenCV returns.
fn coefficients(distortion: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    let numbers = Numbers::<f64>::new("distortion", distortion)?;
    require!(numbers.values().iter().all(|k| k.is_finite()), "distortion must be finite");
    match numbers.shape() {
        [_] | [1, _] | [_, 1] => Ok(numbers.values().to_vec()),
        _ => Err(numbers.wrong_shape("(coefficients,)")),
    }
}

/// A lens as a pickle has it: its kind, and its numbers.
pub(super) type State = (u8, Vec<f64>);

pub(super) fn to_numbers(model: CameraModel) -> PyResult<State> {
    Ok(match model {
        CameraModel::Pinhole => (0, vec![]),
        CameraModel::OpenCv(it) => (1, [&it.radial[..], &it.divisor, &it.tangential].concat()),
        CameraModel::Fisheye(it) => {
            (2 + u8::from(it.is_sequential), [&it.radial[..], &it.tangential, &it.prism].concat())
        }
        CameraModel::Fov { omega } => (4, vec![omega]),
        CameraModel::Division { k } => (5, vec![k]),
        CameraModel::Eucm { alpha, beta } => (6, vec![alpha, beta]),
        CameraModel::Equirectangular => (7, vec![]),
        _ => return Err(value_error!("cannot pickle the lens {model:?}")),
    })
}

pub(super) fn from_numbers((kind, numbers): State) -> PyResult<CameraModel> {
    Ok(match (kind, &numbers[..]) {
        (0, []) => CameraModel::Pinhole,
        (1, &[a, b, c, d, e, f, g, h, i]) => {
            Distortion { radial: [a, b, c, d], divisor: [e, f, g], tangential: [h, i] }.into()
        }
        (2 | 3, &[a, b, c, d, e, f, g, h, i, j, k, l]) => {
            let (radial, tangential, prism) = ([a, b, c, d, e, f], [g, h], [i, j, k, l]);
            Fisheye { radial, tangential, prism, is_sequential: kind == 3 }.into()
        }
        (4, &[omega]) => CameraModel::Fov { omega },
        (5, &[k]) => CameraModel::Division { k },
        (6, &[alpha, beta]) => CameraModel::Eucm { alpha, beta },
        (7, []) => CameraModel::Equirectangular,
        _ => return Err(value_error!("the pickle is damaged")),
    })
}

/// The calibration and the skew of each matrix in `K`.
pub(super) fn intrinsics(
    matrices: &Bound<'_, PyAny>,
    size: Size,
    pixel_center: f64,
    leading: &mut Leading,
) -> PyResult<Vec<(Intrinsics, f64)>> {
    require!([0.0, 0.5].contains(&pixel_center), "pixel_center must be 0 or 0.5");
    let matrices = Numbers::<f64>::new("K", matrices)?;
    match *matrices.shape() {
        [3, 3] => {}
        [count, 3, 3] => leading.join("K", Some(count))?,
        _ => return Err(matrices.wrong_shape("(3, 3) or (N, 3, 3)")),
    }
    // The kernel has the first pixel's centre at 0.5.
    let shift = 0.5 - pixel_center;
    let calibration = |matrix: &[f64; 9]| {
        let [fx, skew, cx, a, fy, cy, b, c, one] = *matrix;
        require!(matrix.iter().all(|&entry| (entry as f32).is_finite()), "K must be finite");
        require!(
            [a, b, c, one - 1.0].iter().all(|error| error.abs() <= LAST_ROW_TOLERANCE),
            "K must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]]: is the matrix transposed?"
        );
        require!(fx != 0.0 && fy != 0.0, "K must have focal lengths that are not 0");
        Ok((Intrinsics { fx, fy, cx: cx + shift, cy: cy + shift, size }, skew / fx))
    };
    matrices.values().as_chunks().0.iter().map(calibration).collect()
}

/// The rows of `K`, with the first pixel's centre at 0.
pub(super) fn matrix(camera: &Camera, size: Size) -> [f64; 9] {
    let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(size);
    [fx, camera.skew * fx, cx - 0.5, 0.0, fy, cy - 0.5, 0.0, 0.0, 1.0]
}
