//! Meshes made by formula, and ways to combine them.

use std::sync::Arc;

use trilane::glam::{DAffine3, DVec3, Vec3};
use trilane::{Cull, Mesh, Object, primitives};

use crate::Result;

/// A lumpy ball of about unit radius and `4 * rings * rings` triangles, which stands in for a scan.
pub fn rock(rings: u32) -> Result<Mesh> {
    let sphere = primitives::sphere(1.0, rings, 2 * rings)?;
    let displace = |&point: &[f32; 3]| {
        let lumps = |frequency: f32| {
            point.map(|value| libm::sinf(frequency * value + 1.0)).iter().product::<f32>()
        };
        (Vec3::from(point) * (1.0 + 0.45 * lumps(4.0) + 0.06 * lumps(17.0))).to_array()
    };
    let positions: Vec<_> = sphere.positions().iter().map(displace).collect();
    Ok(Mesh::new(&positions, sphere.triangles())?)
}

/// An instance of a closed mesh, scaled along its axes and then moved. Its back faces are culled.
pub fn place(mesh: &Arc<Mesh>, scale: [f64; 3], at: [f64; 3]) -> Object {
    let transform = DAffine3::from_translation(at.into()) * DAffine3::from_scale(scale.into());
    Object::new(Arc::clone(mesh)).with_transform(transform).with_cull(Cull::Back)
}

/// The positions and triangles of all objects in one list, in the world's coordinates.
pub fn flatten(objects: &[Object]) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for Object { mesh, transform, .. } in objects {
        let first = positions.len() as u32;
        let mirrored = transform.matrix3.determinant() < 0.0;
        let wind = |&[a, b, c]: &[u32; 3]| if mirrored { [a, c, b] } else { [a, b, c] };
        triangles.extend(
            mesh.triangles().iter().map(wind).map(|corners| corners.map(|index| first + index)),
        );
        let to_world =
            |point: &[f32; 3]| transform.transform_point3(DVec3::from(point.map(f64::from)));
        positions.extend(mesh.positions().iter().map(|point| to_world(point).as_vec3().to_array()));
    }
    (positions, triangles)
}

/// A mesh of triangles that share no vertices.
pub fn soup(corners: impl IntoIterator<Item = [Vec3; 3]>) -> Result<Mesh> {
    let positions: Vec<_> = corners.into_iter().flatten().map(|corner| corner.to_array()).collect();
    let triangles: Vec<_> =
        (0..positions.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    Ok(Mesh::new(&positions, &triangles)?)
}

/// `count` unconnected triangles in random order, centred in the cube from -1 to 1, whose corners
/// lie up to `reach` from their centres along each axis.
pub fn confetti(count: usize, reach: f32) -> Result<Mesh> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    soup((0..count).map(|_| {
        let centre = point();
        std::array::from_fn(|_| centre + point() * reach)
    }))
}
