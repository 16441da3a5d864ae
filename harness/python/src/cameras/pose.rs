//! Where cameras stand: by matrices in either convention, or by what they look at.

use pyo3::prelude::*;
use trilane::Projection;
use trilane::glam::{DAffine3, DVec3};
use trilane_formats::{View, rigid_pose};
use trilane_jobs::Viewpoint;

use crate::arrays::{self, Leading, Numbers};
use crate::error::{OrRaise, choice, require, value_error};

/// Takes OpenCV's camera axes to the kernel's, and back.
const FLIP_Y: DVec3 = DVec3::new(1.0, -1.0, 1.0);
/// The same for OpenGL's.
const FLIP_Z: DVec3 = DVec3::new(1.0, 1.0, -1.0);

/// Each [`trilane::Camera::view`], from whichever pose is given.
pub(super) fn poses(
    world_to_camera: Option<&Bound<'_, PyAny>>,
    camera_to_world: Option<&Bound<'_, PyAny>>,
    axes: &str,
    leading: &mut Leading,
) -> PyResult<Vec<DAffine3>> {
    let flip =
        DAffine3::from_scale(choice("axes", axes, &[("opencv", FLIP_Y), ("opengl", FLIP_Z)])?);
    let given = match (world_to_camera, camera_to_world) {
        (None, None) => return Ok(vec![flip]),
        (Some(given), None) => Numbers::new("world_to_camera", given)?,
        (None, Some(given)) => Numbers::new("camera_to_world", given)?,
        _ => return Err(value_error!("give either world_to_camera or camera_to_world, not both")),
    };
    match given.matrix_axes() {
        Some([]) => {}
        Some(&[count]) => leading.join(given.name, Some(count))?,
        _ => return Err(given.wrong_shape("(4, 4) or (N, 4, 4)")),
    }
    let view = |(number, pose): (usize, DAffine3)| {
        // A pose with no inverse goes on as it is, for a message that says so.
        let inverts = camera_to_world.is_some() && pose.matrix3.determinant().is_normal();
        let rigid = rigid_pose(flip * if inverts { pose.inverse() } else { pose });
        match given.shape() {
            [_, _] => rigid.or_blame(given.name),
            _ => rigid.or_blame(format_args!("{}[{number}]", given.name)),
        }
    };
    given.matrices()?.into_iter().enumerate().map(view).collect()
}

/// A camera that is yet to be aimed.
pub(crate) fn viewpoint(
    size: Option<&Bound<'_, PyAny>>,
    fov: Option<f64>,
    ortho: Option<f64>,
) -> PyResult<Viewpoint> {
    let mut viewpoint = Viewpoint::default();
    viewpoint.size = size.map(arrays::size).transpose()?;
    viewpoint.projection = projection(fov, ortho)?;
    Ok(viewpoint)
}

fn projection(fov: Option<f64>, ortho: Option<f64>) -> PyResult<Option<Projection>> {
    match (fov, ortho) {
        (Some(_), Some(_)) => Err(value_error!("give either fov or ortho, not both")),
        (None, Some(height)) => {
            require!(height.is_finite() && height > 0.0, "ortho must be finite and positive");
            Ok(Some(Projection::Orthographic { height }))
        }
        (None, None) => Ok(None),
        (Some(fov), None) => {
            require!(fov > 0.0 && fov < 180.0, "fov must be between 0 and 180 degrees");
            Ok(Some(Projection::Perspective { fov_y: fov.to_radians() }))
        }
    }
}

/// From the world to OpenCV's camera axes.
pub(super) fn extrinsics(view: &View) -> DAffine3 {
    DAffine3::from_scale(FLIP_Y) * view.camera.view
}
