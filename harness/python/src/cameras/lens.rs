//! `K`, `pixel_center=`, `model=` and `distortion=`, and a lens within a pickle.

use pyo3::prelude::*;
use trilane::lens::{CameraModel, Distortion};
use trilane::{Intrinsics, Size};

use crate::arrays::{LAST_ROW_TOLERANCE, Leading, Numbers};
use crate::error::{choice, require, value_error};

/// Each model, and its numbers of coefficients. All are in OpenCV's order, as far as they go.
const MODELS: &[(&str, &[usize])] = &[
    ("SIMPLE_PINHOLE", &[0]),
    ("PINHOLE", &[0]),
    ("SIMPLE_RADIAL", &[1]),
    ("RADIAL", &[2]),
    ("OPENCV", &[0, 4, 5, 8]),
    ("FULL_OPENCV", &[8]),
];

/// The lens of a model's name and its coefficients. Without a name, they are OpenCV's.
pub(super) fn model(
    name: Option<&str>,
    distortion: Option<&Bound<'_, PyAny>>,
) -> PyResult<CameraModel> {
    let name = name.unwrap_or("OPENCV");
    let counts = choice("model", name, MODELS)?;
    let given = distortion.map(coefficients).transpose()?.unwrap_or_default();
    // OpenCV also gives 12 or 14, of which the last are zero unless they were asked for.
    let used = given.iter().rposition(|&k| k != 0.0).map_or(0, |last| last + 1);
    let most = counts[counts.len() - 1];
    require!(
        counts.contains(&given.len()) || (used..given.len()).contains(&most),
        "distortion has {} coefficients, but the model {name} takes {}",
        given.len(),
        Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ")
    );
    let [k1, k2, p1, p2, k3, k4, k5, k6] = std::array::from_fn(|i| *given.get(i).unwrap_or(&0.0));
    Ok(from_numbers([k1, k2, k3, 0.0, k4, k5, k6, p1, p2]))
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

/// A lens as a pickle has it.
pub(super) type State = [f64; 9];

pub(super) fn to_numbers(model: CameraModel) -> PyResult<State> {
    let Distortion { radial: [a, b, c, d], divisor: [e, f, g], tangential: [h, i] } = match model {
        CameraModel::Pinhole => Distortion::default(),
        CameraModel::OpenCv(distortion) => distortion,
        _ => return Err(value_error!("cannot pickle the lens {model:?}")),
    };
    Ok([a, b, c, d, e, f, g, h, i])
}

pub(super) fn from_numbers([a, b, c, d, e, f, g, h, i]: State) -> CameraModel {
    let distortion = Distortion { radial: [a, b, c, d], divisor: [e, f, g], tangential: [h, i] };
    if distortion == Distortion::default() { CameraModel::Pinhole } else { distortion.into() }
}

/// The calibration of each matrix in `K`.
pub(super) fn intrinsics(
    matrices: &Bound<'_, PyAny>,
    size: Size,
    pixel_center: f64,
    leading: &mut Leading,
) -> PyResult<Vec<Intrinsics>> {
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
            "K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]: is the matrix transposed?"
        );
        require!(
            skew.abs() <= LAST_ROW_TOLERANCE,
            "K has a skew of {skew}, which is not supported"
        );
        require!(fx != 0.0 && fy != 0.0, "K must have focal lengths that are not 0");
        Ok(Intrinsics { fx, fy, cx: cx + shift, cy: cy + shift, size })
    };
    matrices.values().as_chunks().0.iter().map(calibration).collect()
}

/// The rows of `K`, with the first pixel's centre at 0.
pub(super) fn matrix(Intrinsics { fx, fy, cx, cy, .. }: Intrinsics) -> [f64; 9] {
    [fx, 0.0, cx - 0.5, 0.0, fy, cy - 0.5, 0.0, 0.0, 1.0]
}
