//! A ray caster in `f64`, which shares nothing with the rasterizer.

use std::ops::Range;

use trilane::glam::DVec3;
use trilane::{Camera, Intrinsics, ProjectionKind, Scene, Size};

pub(crate) struct RayCaster {
    /// Each triangle's corners in camera space, and its object and face.
    triangles: Vec<([DVec3; 3], u32, u32)>,
    kind: ProjectionKind,
    grid: Intrinsics,
    depths: Range<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub depth: f64,
    pub object: u32,
    pub face: u32,
    /// On the side that is seen.
    pub normal: DVec3,
    /// Those of the triangle's corners.
    pub weights: [f64; 3],
}

impl RayCaster {
    pub(crate) fn new(scene: &Scene, camera: &Camera, size: Size) -> Self {
        let mut triangles = Vec::new();
        for (id, object) in (0..).zip(&scene.objects) {
            let (mesh, to_camera) = (&object.mesh, camera.view * object.transform);
            let corner = |vertex: u32| {
                to_camera.transform_point3(mesh.positions()[vertex as usize].map(f64::from).into())
            };
            let all = mesh.triangles().iter().enumerate();
            triangles.extend(all.map(|(at, corners)| (corners.map(corner), id, mesh.face(at))));
        }
        let depths = camera.near.unwrap_or(0.0)..camera.far.unwrap_or(f64::INFINITY);
        Self { triangles, kind: camera.projection.kind(), grid: camera.intrinsics(size), depths }
    }

    /// A pixel's centre on the plane z = 1, with y down.
    pub(crate) fn point(&self, pixel: usize) -> [f64; 2] {
        let Intrinsics { fx, fy, cx, cy, size } = self.grid;
        let (column, row) = (pixel % size.width as usize, pixel / size.width as usize);
        [(column as f64 + 0.5 - cx) / fx, (row as f64 + 0.5 - cy) / fy]
    }

    /// What is seen through a [`RayCaster::point`].
    pub(crate) fn cast(&self, [x, y]: [f64; 2]) -> Option<Hit> {
        let (origin, direction) = match self.kind {
            ProjectionKind::Perspective => (DVec3::ZERO, DVec3::new(x, -y, 1.0)),
            ProjectionKind::Orthographic => (DVec3::new(x, -y, 0.0), DVec3::Z),
        };
        self.cast_along(origin, direction)
    }

    /// What a ray of camera space meets. Its depth is in lengths of `direction`.
    pub(crate) fn cast_along(&self, origin: DVec3, direction: DVec3) -> Option<Hit> {
        self.hits(origin, direction).min_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    /// Everything along a ray, in scene order.
    pub(crate) fn hits(&self, origin: DVec3, direction: DVec3) -> impl Iterator<Item = Hit> {
        self.triangles.iter().filter_map(move |&([a, b, c], object, face)| {
            let normal = (b - a).cross(c - a);
            let depth = normal.dot(a - origin) / normal.dot(direction);
            let point = origin + direction * depth;
            let is_within =
                |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).dot(normal) >= 0.0;
            (self.depths.contains(&depth) && [(a, b), (b, c), (c, a)].into_iter().all(is_within))
                .then(|| {
                    let weight = |(from, to): (DVec3, DVec3)| {
                        (to - from).cross(point - from).dot(normal) / normal.length_squared()
                    };
                    let weights = [(b, c), (c, a), (a, b)].map(weight);
                    let normal = normal.normalize() * -normal.dot(direction).signum();
                    Hit { depth, object, face, normal, weights }
                })
        })
    }
}
