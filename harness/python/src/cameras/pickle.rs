//! Views as plain values, which come back with the same bits.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use trilane::glam::DAffine3;
use trilane::{Camera, DepthKind, Intrinsics, Projection, ProjectionKind, Size};
use trilane_formats::View;

use super::lens;
use crate::error::value_error;

/// The views, and whether they are a batch.
pub(super) type State = (Vec<ViewState>, bool);

/// A view's path, size, pose, projection, lens, depths and fault.
pub(super) type ViewState =
    (OsString, [u32; 2], [f64; 12], ProjectionState, lens::State, DepthState, Option<String>);

/// Intrinsics or an orthographic extent, whether the rays are parallel, and the skew.
type ProjectionState = (Vec<f64>, bool, f64);

/// Near, far, and whether depth is range.
type DepthState = (Option<f64>, Option<f64>, Option<bool>);

pub(super) fn to_state(View { path, camera, size, fault, .. }: &View) -> PyResult<ViewState> {
    let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(*size);
    let projection = match camera.projection {
        Projection::Orthographic { height } => vec![height, camera.pixel_aspect],
        _ => vec![fx, fy, cx, cy],
    };
    let (pose, lens) = (camera.view.to_cols_array(), lens::to_numbers(camera.model)?);
    let is_parallel = camera.projection.kind() == ProjectionKind::Orthographic;
    let projection = (projection, is_parallel, camera.skew);
    let depths = (camera.near, camera.far, camera.depth.map(|kind| kind == DepthKind::Range));
    Ok((path.into(), [size.width, size.height], pose, projection, lens, depths, fault.clone()))
}

pub(super) fn from_state(state: ViewState) -> PyResult<View> {
    let (path, [width, height], pose, projection, lens, (near, far, is_range), fault) = state;
    let (projection, is_parallel, skew) = projection;
    let calibrated = if is_parallel { Projection::Orthophoto } else { Projection::Pinhole };
    let size = Size::new(width, height);
    let (projection, aspect) = match projection[..] {
        [height, aspect] => (Projection::Orthographic { height }, aspect),
        [fx, fy, cx, cy] => (calibrated(Intrinsics { fx, fy, cx, cy, size }), 1.0),
        _ => return Err(value_error!("the pickle is damaged")),
    };
    let mut camera =
        Camera::new(DAffine3::from_cols_array(&pose), projection).with_pixel_aspect(aspect);
    (camera.model, camera.near, camera.far) = (lens::from_numbers(lens)?, near, far);
    let depth = is_range.map(|is_range| if is_range { DepthKind::Range } else { DepthKind::Z });
    (camera.skew, camera.depth) = (skew, depth);
    let path = PathBuf::from(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(View { name, path, fault, ..View::numbered(0, camera, size) })
}
