//! Places a camera so that a scene fills the picture.
//!
//! The direction of view is fixed, so the normals of the frustum's four sides are known. Each side
//! is moved in until it touches a vertex, and the camera stands where they then meet.

use trilane::glam::{DMat3, DQuat, DVec2, DVec3, Vec3};
use trilane::{Bounds, Object, Projection, Scene};

/// From the front, a little to the right and above, when y is up and the front faces +z.
const TOWARDS_CAMERA: DVec3 = DVec3::new(0.55, 0.45, 0.9);
/// The share of the picture's width or height that the scene takes.
const FILL: f64 = 0.9;
/// Past this many vertices, with every instance counted, each object's box stands in for it.
const MOST_VERTICES: usize = 50_000_000;

pub(super) struct Framing<'a> {
    pub scene: &'a Scene,
    /// A unit vector.
    pub up: DVec3,
    pub projection: Projection,
    /// The picture's width divided by its height.
    pub aspect: f64,
    /// If the camera will go around a point, the scene must fit from every side.
    pub pivot: Option<DVec3>,
}

impl Framing<'_> {
    /// The eye, and the point that it looks at.
    pub(super) fn pose(&self) -> (DVec3, DVec3) {
        let bounds = self.scene.bounds().unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
        let centre = self.pivot.unwrap_or(bounds.center());
        let forward = -(DQuat::from_rotation_arc(DVec3::Y, self.up) * TOWARDS_CAMERA).normalize();
        let right = forward.cross(self.up).normalize();
        let axes = DMat3::from_cols(right, right.cross(forward), forward);

        let DVec2 { x, y } = self.half_extent() * FILL;
        let sides = [(1.0, 0.0, x), (-1.0, 0.0, x), (0.0, 1.0, y), (0.0, -1.0, y)];
        let normals = sides.map(|(across, up, slope)| axes * DVec3::new(across, up, -slope));
        let [right, left, top, bottom] = self.reaches(centre, normals);
        let target = centre + axes * DVec3::new(right - left, top - bottom, 0.0) / 2.0;

        let touching = ((right + left) / (2.0 * x)).max((top + bottom) / (2.0 * y));
        let outside = bounds.min.distance(bounds.max) + bounds.center().distance(centre);
        let distance = [touching, outside].into_iter().find(|&far| far.is_normal() && far > 0.0);
        (target - forward * distance.unwrap_or(1.0), target)
    }

    /// How far the picture reaches to a side and up, at a distance of 1. The sides of an
    /// orthographic frustum do not slope at all.
    fn half_extent(&self) -> DVec2 {
        match self.projection {
            Projection::Perspective { fov_y } => {
                DVec2::new(self.aspect, 1.0) * libm::tan(fov_y / 2.0)
            }
            Projection::Pinhole(lens) => {
                DVec2::new(
                    f64::from(lens.size.width) / lens.fx,
                    f64::from(lens.size.height) / lens.fy,
                ) / 2.0
            }
            _ => DVec2::ZERO,
        }
    }

    /// How far the scene reaches from `centre` along each of `normals`.
    fn reaches(&self, centre: DVec3, normals: [DVec3; 4]) -> [f64; 4] {
        // A turning point sweeps a circle, of which only the height and the radius matter.
        let level = |vector: DVec3| match self.pivot {
            Some(_) => DVec3::new(vector.dot(self.up), vector.cross(self.up).length(), 0.0),
            None => vector,
        };
        let normals = normals.map(level);
        let mut reaches = [f64::MIN; 4];
        let mut reach_to = |point: DVec3| {
            let point = level(point - centre);
            for (reach, normal) in reaches.iter_mut().zip(normals) {
                *reach = reach.max(normal.dot(point));
            }
        };
        let objects = &self.scene.objects;
        let is_vast = objects.iter().map(|object| object.mesh.positions().len()).sum::<usize>()
            > MOST_VERTICES;
        for object in objects {
            match object.mesh.bounds() {
                Some(bounds) if is_vast => {
                    bounds.corners(&object.transform).into_iter().for_each(&mut reach_to)
                }
                Some(bounds) => vertices_within(object, bounds).for_each(&mut reach_to),
                None => {}
            }
        }
        reaches
    }
}

/// An object's vertices in the world, but for the strays outside its faces' box.
fn vertices_within(object: &Object, bounds: Bounds) -> impl Iterator<Item = DVec3> {
    let vertices = object.mesh.positions().iter().map(|&vertex| Vec3::from(vertex).as_dvec3());
    vertices
        .filter(move |vertex| vertex.cmpge(bounds.min).all() && vertex.cmple(bounds.max).all())
        .map(|vertex| object.transform.transform_point3(vertex))
}
