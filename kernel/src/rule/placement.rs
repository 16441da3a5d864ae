//! One object as one view sees it.

use glam::DMat3;

use super::Uniforms;
use crate::{Cull, Object};

/// An object's transforms, narrowed to `f32`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    /// The rows that take a position to (u, v, depth), where u and v are the plane's x and y
    /// scaled to pixels.
    pub position: [[f32; 4]; 3],
    /// The rows that take a normal to camera space, up to a factor, on the side that is seen if
    /// its triangle has a positive area.
    pub normal: [[f32; 3]; 3],
    /// The sign of the screen areas that show the front.
    pub front_sign: f32,
    /// The sign of the screen areas that are culled, or 0.
    pub culled_sign: f32,
    pub id: u32,
}

impl Placement {
    pub(crate) fn new(uniforms: &Uniforms, object: &Object, index: usize) -> Self {
        let to_plane = uniforms.world_to_plane * object.transform;
        let scales = uniforms.focal.extend(1.0);
        let position = std::array::from_fn(|row| {
            let exact = to_plane.matrix3.row(row).extend(to_plane.translation[row]) * scales[row];
            exact.to_array().map(|value| value as f32)
        });

        // Cofactors take a cross product to the cross product of the moved edges, even when the
        // transform mirrors or flattens.
        let DMat3 { x_axis, y_axis, z_axis } =
            to_unit_scale(uniforms.world_to_camera.matrix3 * object.transform.matrix3);
        let cofactors =
            DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
        // One negative focal length mirrors the picture, and so the sign of every area.
        let flip = -uniforms.focal.x.signum() * uniforms.focal.y.signum();
        let normal = (to_unit_scale(cofactors) * flip).transpose().as_mat3().to_cols_array_2d();

        // The two signs are taken apart, so that a flattened object has its front where it was.
        let mirrors = |matrix: DMat3| to_unit_scale(matrix).determinant() < 0.0;
        let mirrored =
            mirrors(uniforms.world_to_camera.matrix3) != mirrors(object.transform.matrix3);
        let front_sign = if mirrored { -flip } else { flip } as f32;
        let culled_sign = match object.cull {
            Cull::None => 0.0,
            Cull::Back => -front_sign,
            Cull::Front => front_sign,
        };
        Self { position, normal, front_sign, culled_sign, id: object.id.unwrap_or(index as u32) }
    }
}

/// Scales the greatest entry to 1, which keeps products of entries in range.
fn to_unit_scale(matrix: DMat3) -> DMat3 {
    let DMat3 { x_axis, y_axis, z_axis } = matrix.abs();
    matrix * (1.0 / x_axis.max(y_axis).max(z_axis).max_element())
}
