//! The workloads behind the headline, with their cameras.

use std::f64::consts::TAU;
use std::sync::Arc;

use anyhow::{Context, Result};
use trilane::glam::{DAffine3, DVec3};
use trilane::{Camera, Cull, Mesh, Object, Projection, Scene, Size};
use trilane_suite::generated::{FULL_HD, Kind, grid};
use trilane_suite::{View, Workload, look_at};

use super::{Source, model, subdivide, test_data};

/// The workloads behind the headline.
pub const NINE: &[Source] = &[
    Source::new("sponza", || real_or(Kind::Hall, sponza)),
    Source::new("castle", || real_or(Kind::Town, castle)),
    Source::new("scan", scan),
    Source::new("two-sided", || real_or(Kind::TwoSided, || bunny(Cull::None, Size::new(640, 480)))),
    Source::new("cad", || real_or(Kind::Cad, engine)),
    Source::new("dense", dense),
    Source::new("crowd", || real_or(Kind::Crowd, crowd)),
    Source::new("fill", || real_or(Kind::Fill, || head(FULL_HD))),
    Source::new("tiny", tiny),
];

pub(super) fn scan() -> Result<Workload> {
    real_or(Kind::Scan, || bunny(Cull::Back, FULL_HD))
}

pub(super) fn dense() -> Result<Workload> {
    real_or(Kind::Dense, bust)
}

pub(super) fn tiny() -> Result<Workload> {
    real_or(Kind::Tiny, || head(Size::new(128, 128)))
}

fn real_or(stand_in: Kind, real: fn() -> Result<Workload>) -> Result<Workload> {
    if test_data().is_some() { real() } else { Ok(stand_in.workload()?) }
}

fn sponza() -> Result<Workload> {
    walk(model("sponza.ply", Cull::Back)?, DVec3::Z, &sponza_stops())
}

pub(super) fn sponza_stops() -> [[[f64; 3]; 2]; 8] {
    let stops = [
        ([0.0, 0.0, 0.5], 0.0),
        ([0.0, -12.0, 0.5], 1.57),
        ([0.5, 11.0, 0.6], -1.5),
        ([1.0, -5.0, 0.5], 1.0),
        ([-4.6, -11.0, 0.5], 1.5),
        ([4.6, 10.0, 4.6], -1.7),
        ([0.0, 3.0, 6.0], -1.3),
        ([-1.0, 6.0, 0.4], 3.6),
    ];
    stops.map(|(eye, heading)| [eye, [libm::cos(heading), libm::sin(heading), 0.05]])
}

fn castle() -> Result<Workload> {
    let stops = [
        [[27.0, 2.0, 47.0], [0.14, 0.06, -0.99]],
        [[27.0, 2.0, 47.0], [1.0, 0.0, -0.4]],
        [[60.0, 14.0, 70.0], [0.0, -0.2, -1.0]],
        [[100.0, 8.0, -20.0], [-0.7, -0.06, 0.2]],
    ];
    walk(model("castle.ply", Cull::Back)?, DVec3::Y, &stops)
}

fn bunny(cull: Cull, size: Size) -> Result<Workload> {
    let centre = [-0.0168405, 0.110154, -0.001537];
    Circle { centre, distance: 0.2409935, views: 8, near: 0.001, size }
        .around(model("stanford-bunny.obj", cull)?)
}

fn engine() -> Result<Workload> {
    Circle { centre: [0.0, -44.465, -6.0], distance: 911.0809, views: 8, near: 4.0, size: FULL_HD }
        .around(model("2CylinderEngine.glb", Cull::Back)?)
}

fn bust() -> Result<Workload> {
    let mut scene = model("nefertiti.obj", Cull::Back)?;
    subdivide(&mut scene)?;
    subdivide(&mut scene)?;
    let centre = [0.02, -0.026, 0.0345];
    Circle { centre, distance: 616.2414, views: 8, near: 2.7, size: FULL_HD }.around(scene)
}

fn crowd() -> Result<Workload> {
    Circle { centre: [8.1, 0.0, 8.1], distance: 16.28001, views: 4, near: 0.13, size: FULL_HD }
        .around(armadillos()?)
}

fn head(size: Size) -> Result<Workload> {
    let centre = [-2.4940625, 1.251686, 4.1038925];
    Circle { centre, distance: 2.377137, views: 8, near: 0.015, size }
        .around(model("suzanne.obj", Cull::Back)?)
}

/// Ten rows of ten instances, each centred on its place and two units high.
pub(super) fn armadillos() -> Result<Scene> {
    let scene = model("armadillo.obj", Cull::Back)?;
    let bounds = scene.bounds().context("the armadillo is empty")?;
    let (centre, scale) = (bounds.min.midpoint(bounds.max), 2.0 / (bounds.max.y - bounds.min.y));
    let fit = |point: &[f32; 3]| ((DVec3::from(point.map(f64::from)) - centre) * scale).as_vec3();
    let given = &scene.objects[0].mesh;
    let positions: Vec<_> = given.positions().iter().map(|point| fit(point).to_array()).collect();
    let mesh = Arc::new(Mesh::new(&positions, given.triangles())?);
    Ok(Scene::new(grid(10).map(|(z, x)| {
        let place = DAffine3::from_translation(1.8 * DVec3::new(x, 0.0, z));
        Object::new(Arc::clone(&mesh)).with_transform(place).with_cull(Cull::Back)
    })))
}

/// A wide view from each pair of eye and direction.
pub(super) fn walk(scene: Scene, up: DVec3, stops: &[[[f64; 3]; 2]]) -> Result<Workload> {
    let view = |stop: &[[f64; 3]; 2]| {
        let [eye, direction] = stop.map(DVec3::from);
        let lens = Projection::Perspective { fov_y: 60f64.to_radians() };
        Ok(View::new(Camera::look_at_rh(eye, eye + direction, up, lens)?.with_near(0.1), FULL_HD))
    };
    Ok(Workload::new("", scene, stops.iter().map(view).collect::<Result<_>>()?))
}

/// Evenly spaced views around the y axis, which look down on a centre.
pub(super) struct Circle {
    pub(super) centre: [f64; 3],
    pub(super) distance: f64,
    pub(super) views: usize,
    pub(super) near: f64,
    pub(super) size: Size,
}

impl Circle {
    /// In radians.
    const ELEVATION: f64 = 0.3;

    pub(super) fn around(self, scene: Scene) -> Result<Workload> {
        let (centre, (rise, run)) = (DVec3::from(self.centre), libm::sincos(Self::ELEVATION));
        let view = |index: usize| {
            // The fraction keeps every view off the axes, along which faces line up.
            let (x, z) = libm::sincos(TAU * (index as f64 + 0.3) / self.views as f64);
            let eye = centre + self.distance * DVec3::new(run * x, rise, run * z);
            look_at(eye, centre, DVec3::Y, self.near, self.size)
        };
        let views = (0..self.views).map(view).collect::<trilane_suite::Result<_>>()?;
        Ok(Workload::new("", scene, views))
    }
}
