//! What counts as a camera's pose.

use trilane::glam::{DAffine3, DMat3};

use crate::error::{Result, bail};

/// The least that a pose may scale any direction by, and the inverse of the most, to be used as it
/// is. Published rotations are up to 1% from orthonormal, and their ground truth was drawn so.
const LEAST_STRETCH: f64 = 0.98 - 1e-9;

/// A world-to-camera matrix without its uniform scale, which would multiply every depth.
///
/// The camera keeps its place and its picture. A pose within 2% of rigid comes back unchanged, and
/// a mirror counts as rigid.
///
/// ```
/// use trilane::glam::{DAffine3, DVec3};
/// use trilane_formats::rigid_pose;
///
/// let pose = DAffine3::from_translation(DVec3::Z);
/// assert_eq!(rigid_pose(DAffine3::from_scale(DVec3::splat(2.0)) * pose)?, pose);
/// assert!(rigid_pose(DAffine3::from_scale(DVec3::new(1.0, 1.0, 2.0))).is_err());
/// # Ok::<(), trilane_formats::Error>(())
/// ```
///
/// # Errors
/// If the matrix is not finite, or is more than 2% from a rotation or a mirror at any scale.
pub fn rigid_pose(world_to_camera: DAffine3) -> Result<DAffine3> {
    trilane::with_default_float_mode(|| without_scale(world_to_camera))
}

fn without_scale(world_to_camera: DAffine3) -> Result<DAffine3> {
    check_invertible(world_to_camera)?;
    let DAffine3 { matrix3, translation } = world_to_camera;
    if is_near_rigid(matrix3) {
        return Ok(world_to_camera);
    }
    let scale = libm::cbrt(matrix3.determinant().abs());
    if !is_near_rigid(matrix3 / scale) {
        bail!("the pose is no rotation: it shears, or scales its axes unequally, by more than 2%");
    }
    Ok(DAffine3 { matrix3: matrix3 / scale, translation: translation / scale })
}

pub(super) fn check_invertible(pose: DAffine3) -> Result<()> {
    if !pose.is_finite() {
        bail!("the pose is not finite");
    }
    if !pose.matrix3.determinant().is_normal() {
        bail!("the pose is no rotation: it is not even invertible");
    }
    Ok(())
}

/// The squares of a matrix's stretches are the eigenvalues of its Gram matrix. They all lie above a
/// bound if the Gram matrix less that bound is positive definite, and likewise below.
fn is_near_rigid(matrix: DMat3) -> bool {
    let (gram, least) = (matrix.transpose() * matrix, LEAST_STRETCH * LEAST_STRETCH);
    is_positive_definite(gram - DMat3::IDENTITY * least)
        && is_positive_definite(DMat3::IDENTITY / least - gram)
}

/// Sylvester's criterion: every leading minor is positive.
fn is_positive_definite(symmetric: DMat3) -> bool {
    let (x, y) = (symmetric.x_axis, symmetric.y_axis);
    x.x > 0.0 && x.x * y.y > x.y * x.y && symmetric.determinant() > 0.0
}
