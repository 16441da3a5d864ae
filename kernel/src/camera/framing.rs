//! Places a camera so that a scene fills the picture.
//!
//! It takes a calibrated camera for a centred pinhole, whatever its lens and principal point.
//!
//! The direction of view is fixed, so the normals of the frustum's four sides are known. Each side
//! is moved in until it touches a vertex, and the camera stands where they then meet.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3};

use crate::{Bounds, Mesh, Projection, Scene, with_default_float_mode};

/// From the front, a little to the right and above, when y is up and the front faces +z.
const TOWARDS_CAMERA: DVec3 = DVec3::new(0.55, 0.45, 0.9);
/// The share of the picture's width or height that the scene takes.
const FILL: f64 = 0.9;
/// Each step reads every vertex. All but long, receding shapes settle in one or two.
const CENTRING_STEPS: usize = 8;
const CENTRING_TOLERANCE: f64 = 0.02;
/// In a crowd of more objects and vertices than these, each object's box stands in for it.
const CROWD: (usize, usize) = (32, 1_000_000);

/// Finds where a camera sees a whole scene from: the front right and above, with the scene centred
/// and filling nine tenths of the picture.
///
/// ```
/// # use trilane::*;
/// let scene = Scene::new([Object::new(primitives::cube(1.0)?)]);
/// let projection = Projection::Perspective { fov_y: 0.7 };
/// let framing = Framing::new(&scene, projection, 4.0 / 3.0);
/// let (eye, target) = framing.eye_and_target();
/// let camera = Camera::look_at_rh(eye, target, framing.up, projection)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Framing<'a> {
    /// What must be in the picture. Its world is right-handed.
    pub scene: &'a Scene,
    /// A unit vector, by default y.
    pub up: DVec3,
    /// The direction from the scene to the camera, which must not be along `up`. By default it is to
    /// the front, the right and above.
    pub side: Option<DVec3>,
    /// The camera's. An orthographic one keeps its height, so the scene is only centred.
    pub projection: Projection,
    /// The picture's width divided by its height.
    pub aspect: f64,
    /// If the camera will go around a point, the scene must fit from every side.
    pub pivot: Option<DVec3>,
}

impl<'a> Framing<'a> {
    /// For a camera that stands still, with y up.
    pub fn new(scene: &'a Scene, projection: Projection, aspect: f64) -> Self {
        Self { scene, up: DVec3::Y, side: None, projection, aspect, pivot: None }
    }

    /// Where the camera stands, and the point that it looks at.
    pub fn eye_and_target(&self) -> (DVec3, DVec3) {
        let (eye, target, _) = with_default_float_mode(|| self.place());
        (eye, target)
    }

    /// The height of the orthographic view that the scene fills, or 1 if it has no extent.
    pub fn orthographic_height(&self) -> f64 {
        let parallel = Self { projection: Projection::Orthographic { height: 1.0 }, ..*self };
        with_default_float_mode(|| {
            let (.., half) = parallel.place();
            let height = 2.0 * half.y.max(half.x / self.aspect) / FILL;
            if height.is_normal() { height } else { 1.0 }
        })
    }

    /// The eye, the target, and half the gap between the opposite sides that touch the scene.
    fn place(&self) -> (DVec3, DVec3, DVec2) {
        let bounds = self.scene.bounds().unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
        let centre = self.pivot.unwrap_or(bounds.center());
        let usual = DQuat::from_rotation_arc(DVec3::Y, self.up) * TOWARDS_CAMERA;
        let forward = -self.side.unwrap_or(usual).normalize();
        let right = forward.cross(self.up).normalize();
        let axes = DMat3::from_cols(right, right.cross(forward), forward);

        let outline = Outline::of(self.scene);
        // Where the axis lies between opposite sides of these slopes, and half the gap between them.
        let squeeze = |DVec2 { x, y }| {
            let sides = [(1.0, 0.0, x), (-1.0, 0.0, x), (0.0, 1.0, y), (0.0, -1.0, y)];
            let normals = sides.map(|(across, up, slope)| axes * DVec3::new(across, up, -slope));
            let [right, left, top, bottom] = self.reaches(&outline, centre, normals);
            (
                DVec2::new(right - left, top - bottom) / 2.0,
                DVec2::new(right + left, top + bottom) / 2.0,
            )
        };
        let slopes = self.half_extent() * FILL;
        let (mut shift, mut half_gap) = squeeze(slopes);
        let mut distance = (half_gap / slopes).max_element();
        if distance.is_normal() && distance > 0.0 {
            // One pair of sides has room to spare. Closing them on the scene centres it there.
            let room = (slopes * distance - half_gap).max(DVec2::ZERO);
            let (least, most, mut filled) = (shift - room, shift + room, slopes);
            for _ in 0..CENTRING_STEPS {
                let closer = half_gap / distance;
                if closer.abs_diff_eq(filled, CENTRING_TOLERANCE * slopes.min_element()) {
                    break;
                }
                ((shift, half_gap), filled) = (squeeze(closer), closer);
            }
            shift = shift.clamp(least, most);
        } else {
            let outside = bounds.min.distance(bounds.max) + bounds.center().distance(centre);
            distance = if outside.is_normal() { outside } else { 1.0 };
        }
        let target = centre + axes * shift.extend(0.0);
        (target - forward * distance, target, half_gap)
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
                    f64::from(lens.size.width) / lens.fx.abs(),
                    f64::from(lens.size.height) / lens.fy.abs(),
                ) / 2.0
            }
            Projection::Orthographic { .. } | Projection::Orthophoto(_) => DVec2::ZERO,
        }
    }

    /// How far the scene reaches from `centre` along each of `normals`.
    fn reaches(&self, outline: &Outline, centre: DVec3, normals: [DVec3; 4]) -> [f64; 4] {
        // A turning point sweeps a circle, of which only the height and the radius matter.
        let level = |vector: DVec3| match self.pivot {
            Some(_) => DVec3::new(vector.dot(self.up), vector.cross(self.up).length(), 0.0),
            None => vector,
        };
        let normals = normals.map(level);
        let mut reaches = [f64::MIN; 4];
        outline.for_each(|point| {
            let point = level(point - centre);
            for (reach, normal) in reaches.iter_mut().zip(normals) {
                *reach = reach.max(normal.dot(point));
            }
        });
        reaches
    }
}

/// The points that must be in the picture.
struct Outline<'a> {
    scene: &'a Scene,
    /// For each mesh, which vertices count. A crowd has no entries.
    drawn: HashMap<*const Mesh, Vec<bool>>,
}

impl<'a> Outline<'a> {
    fn of(scene: &'a Scene) -> Self {
        let meshes = scene.objects.iter().map(|object| &object.mesh);
        let vertices: usize = meshes.clone().map(|mesh| mesh.positions().len()).sum();
        let is_crowd = meshes.len() > CROWD.0 && vertices > CROWD.1;
        let mut drawn = HashMap::new();
        for mesh in meshes.filter(|_| !is_crowd) {
            drawn.entry(Arc::as_ptr(mesh)).or_insert_with(|| drawn_vertices(mesh));
        }
        Self { scene, drawn }
    }

    /// Visits each point, in the world.
    fn for_each(&self, mut visit: impl FnMut(DVec3)) {
        for object in &self.scene.objects {
            if let Some(drawn) = self.drawn.get(&Arc::as_ptr(&object.mesh)) {
                let vertices = object.mesh.positions().iter().zip(drawn);
                for (&vertex, _) in vertices.filter(|&(_, &is_drawn)| is_drawn) {
                    visit(object.transform.transform_point3(Vec3::from(vertex).as_dvec3()));
                }
            } else if let Some(bounds) = object.mesh.bounds() {
                bounds.corners(&object.transform).into_iter().for_each(&mut visit);
            }
        }
    }
}

/// Whether each vertex is the corner of a triangle with a finite area above zero, which is what
/// [`Mesh::bounds`] encloses.
fn drawn_vertices(mesh: &Mesh) -> Vec<bool> {
    let mut drawn = vec![false; mesh.positions().len()];
    for triangle in mesh.triangles() {
        let corners = triangle.map(|corner| corner as usize);
        if corners.iter().all(|&corner| drawn[corner]) {
            continue;
        }
        let [a, b, c] = corners.map(|corner| Vec3::from(mesh.positions()[corner]).as_dvec3());
        if (b - a).cross(c - a).length_squared().is_normal() {
            corners.into_iter().for_each(|corner| drawn[corner] = true);
        }
    }
    drawn
}
