//! Scenes that need no files: one for each kind of work that a rasterizer meets.

mod color;
mod shapes;

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use trilane::glam::{DAffine3, DVec3};
use trilane::{Cull, Mesh, Object, Scene, Size, primitives};

use crate::{Orbit, Result, Workload, look_at};

pub use color::{chequers, projected, stained, textured};
pub use shapes::{confetti, flatten, place, rock, soup};

/// The size of most workloads.
pub const FULL_HD: Size = Size::new(1920, 1080);
/// Few, since `trilane bench` also draws each of them four times with the scalar reference.
const VIEWS: usize = 2;

/// A kind of workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An interior: huge walls, fine detail and much overdraw, all around the camera.
    Hall,
    /// Coarse buildings up to the horizon.
    Town,
    /// One object of small, even triangles.
    Scan,
    /// The same with no back faces culled, in a small picture.
    TwoSided,
    /// An assembly of parts with long, thin triangles.
    Cad,
    /// More triangles than covered pixels.
    Dense,
    /// A hundred instances that hide each other.
    Crowd,
    /// A few large triangles.
    Fill,
    /// A frame so small that its overheads count.
    Tiny,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 9] = [
        Self::Hall,
        Self::Town,
        Self::Scan,
        Self::TwoSided,
        Self::Cad,
        Self::Dense,
        Self::Crowd,
        Self::Fill,
        Self::Tiny,
    ];

    /// The workload's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hall => "hall",
            Self::Town => "town",
            Self::Scan => "scan",
            Self::TwoSided => "two-sided",
            Self::Cad => "cad",
            Self::Dense => "dense",
            Self::Crowd => "crowd",
            Self::Fill => "fill",
            Self::Tiny => "tiny",
        }
    }

    /// Builds the scene and its views.
    pub fn workload(self) -> Result<Workload> {
        let orbit = |size, distance| Orbit { distance, ..Orbit::new(VIEWS, size) };
        let one_rock = |rings, cull| {
            Ok::<_, crate::Error>(Scene::new([Object::new(rock(rings)?).with_cull(cull)]))
        };
        let name = self.name();
        let (scene, orbit) = match self {
            Self::Hall => return walk(name, &hall()?, 3.0),
            Self::Town => return walk(name, &town()?, 9.0),
            Self::Scan => (one_rock(132, Cull::Back)?, orbit(FULL_HD, 0.9)),
            Self::TwoSided => (one_rock(132, Cull::None)?, orbit(Size::new(640, 480), 0.9)),
            Self::Cad => (engine()?, orbit(FULL_HD, 0.9)),
            Self::Dense => (one_rock(632, Cull::Back)?, orbit(FULL_HD, 0.9)),
            Self::Crowd => (crowd(10)?, orbit(FULL_HD, 0.65)),
            Self::Fill => (one_rock(16, Cull::Back)?, orbit(FULL_HD, 0.55)),
            Self::Tiny => (one_rock(16, Cull::Back)?, orbit(Size::new(128, 128), 0.7)),
        };
        Workload::orbiting(name, scene, orbit)
    }
}

/// The parts as one mesh, seen from among them by an eye at this height.
fn walk(name: &str, parts: &[Object], height: f64) -> Result<Workload> {
    let (positions, triangles) = flatten(parts);
    let stops: [_; VIEWS] = [([-20.0, 0.5], [0.0, 0.0]), ([1.0, 2.0], [8.0, -6.0])];
    let view = |([x, z], [to_x, to_z]): ([f64; 2], [f64; 2])| {
        let (eye, target) = (DVec3::new(x, height, z), DVec3::new(to_x, 3.5, to_z));
        look_at(eye, target, DVec3::Y, 0.1, FULL_HD)
    };
    let views = stops.into_iter().map(view).collect::<Result<_>>()?;
    Ok(Workload::new(
        name,
        Scene::new([Object::new(Mesh::new(&positions, &triangles)?).with_cull(Cull::Back)]),
        views,
    ))
}

/// Two storeys of columns, with statues between them, inside four walls.
fn hall() -> Result<Vec<Object>> {
    let block = Arc::new(primitives::cube(1.0)?);
    let shaft = Arc::new(primitives::cylinder(0.4, 5.0, 32)?);
    let ring = Arc::new(primitives::torus(0.45, 0.2, 48, 16)?);
    let statue = Arc::new(rock(34)?);
    let mut parts = Vec::new();
    for side in [-1.0, 1.0] {
        parts.push(place(&block, [25.0, 0.2, 10.0], [0.0, 5.2 + 5.4 * side, 0.0]));
        parts.push(place(&block, [25.0, 5.5, 0.2], [0.0, 5.2, 10.0 * side]));
        parts.push(place(&block, [0.2, 5.5, 10.0], [25.0 * side, 5.2, 0.0]));
        parts.push(place(&block, [25.0, 0.2, 3.2], [0.0, 5.2, 6.8 * side]));
        for x in (0..12).map(|bay| 4.0 * f64::from(bay) - 22.0) {
            for floor in [0.0, 5.4] {
                parts.push(place(&shaft, [1.0; 3], [x, floor + 2.5, 4.5 * side]));
                parts.extend(
                    [0.15, 4.85].map(|y| place(&ring, [1.0; 3], [x, floor + y, 4.5 * side])),
                );
            }
            parts.push(place(&statue, [0.6, 1.2, 0.6], [x + 2.0, 1.2, 4.5 * side]));
        }
    }
    Ok(parts)
}

/// A grid of houses and towers of random heights.
fn town() -> Result<Vec<Object>> {
    let block = Arc::new(primitives::cube(1.0)?);
    let tower = Arc::new(primitives::cylinder(1.0, 2.0, 16)?);
    let roof = Arc::new(primitives::cone(1.5, 2.0, 8)?);
    let mut random = fastrand::Rng::with_seed(2);
    let mut parts = vec![place(&block, [130.0, 1.0, 130.0], [0.0, -1.0, 0.0])];
    for (x, z) in grid(38).map(|(column, row)| (6.5 * column - 120.0, 6.5 * row - 120.0)) {
        let (body, radius, half) = match random.u32(0..9) {
            0 => (&tower, 1.1, 3.0 + 3.0 * random.f64()),
            _ => (&block, 1.5 + random.f64(), 1.0 + 1.5 * random.f64()),
        };
        parts.push(place(body, [radius, half, radius], [x, half, z]));
        parts.push(place(&roof, [radius, 1.0, radius], [x, 2.0 * half + 1.0, z]));
    }
    Ok(parts)
}

/// Finned cylinders on a crankcase, with the rods and gaskets that they hide.
fn engine() -> Result<Scene> {
    let disc = Arc::new(primitives::cylinder(1.0, 1.0, 192)?);
    let gasket = Arc::new(primitives::torus(1.0, 0.08, 96, 12)?);
    let lying =
        DAffine3::from_rotation_z(FRAC_PI_2) * DAffine3::from_scale(DVec3::new(1.5, 13.0, 1.5));
    let mut parts =
        vec![Object::new(Arc::clone(&disc)).with_transform(lying).with_cull(Cull::Back)];
    for x in [-4.5, -1.5, 1.5, 4.5] {
        for fin in 0..20 {
            parts.push(place(&disc, [1.4, 0.05, 1.4], [x, 1.8 + 0.15 * f64::from(fin), 0.0]));
        }
        for (dx, dz) in grid(3) {
            parts.push(place(
                &disc,
                [0.1, 5.0, 0.1],
                [x + 0.8 * (dx - 1.0), 2.6, 0.8 * (dz - 1.0)],
            ));
        }
        parts.extend([1.6, 3.2, 4.8].map(|y| place(&gasket, [1.1; 3], [x, y, 0.0])));
        parts.push(place(&disc, [1.0, 4.0, 1.0], [x, 2.9, 0.0]));
    }
    Ok(Scene::new(parts))
}

fn crowd(side: u32) -> Result<Scene> {
    let figure = Arc::new(rock(147)?);
    let stand = |(column, row)| place(&figure, [0.55, 0.85, 0.55], [1.8 * column, 0.0, 1.8 * row]);
    Ok(Scene::new(grid(side).map(stand)))
}

/// The whole-numbered points of a square, by rows.
pub fn grid(side: u32) -> impl Iterator<Item = (f64, f64)> {
    (0..side * side).map(move |index| (f64::from(index % side), f64::from(index / side)))
}
