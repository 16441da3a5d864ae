//! Meshes, views and sizes that the nine do not have, to show whether tuning on those carries over.
//!
//! A workload leaves this list when a constant of the kernel is chosen on it.

use anyhow::Result;
use trilane::glam::DVec3;
use trilane::{Cull, Scene, Size};
use trilane_suite::{Orbit, Workload, look_at};

use super::nine::armadillos;
use super::{Source, model};

pub(crate) const HELD_OUT: &[Source] = &[
    Source::new("armadillo", || orbit("armadillo.obj", Cull::Back, DVec3::Y, 1.0, [1280, 720])),
    Source::new("benchy", || orbit("3DBenchy.stl", Cull::None, DVec3::Z, 1.1, [1024, 1024])),
    Source::new("fandisk", || orbit("fandisk.obj", Cull::Back, DVec3::Z, 1.1, [800, 600])),
    Source::new("teapot", || orbit("teapot.obj", Cull::None, DVec3::Y, 0.8, [2560, 1440])),
    Source::new("spot", || orbit("spot.obj", Cull::Back, DVec3::Y, 1.1, [512, 512])),
    Source::new("close-up", || {
        orbit("2CylinderEngine.glb", Cull::Back, DVec3::Y, 0.45, [1366, 768])
    }),
    Source::new("icon", || orbit("stanford-bunny.obj", Cull::Back, DVec3::Y, 1.0, [224, 224])),
    Source::new("gallery", gallery),
    Source::new("ramparts", ramparts),
    Source::new("throng", throng),
];

fn orbit(
    file: &str,
    cull: Cull,
    up: DVec3,
    distance: f64,
    [width, height]: [u32; 2],
) -> Result<Workload> {
    let orbit = Orbit { count: 5, size: Size::new(width, height), up, distance };
    Ok(Workload::orbiting("", model(file, cull)?, orbit)?)
}

/// Sponza from its upper floor, its aisles and its courtyard.
fn gallery() -> Result<Workload> {
    let stops = [
        [[-4.4, 12.0, 5.8], [2.0, -6.0, 2.0]],
        [[4.5, -9.0, 1.7], [3.5, 10.0, 1.5]],
        [[0.8, 9.0, 1.6], [-1.0, -2.0, 7.0]],
        [[-0.5, -8.0, 9.0], [0.5, 4.0, 0.0]],
    ];
    walk(model("sponza.ply", Cull::Back)?, DVec3::Z, Size::new(1280, 720), &stops)
}

/// The castle from above and from its walls.
fn ramparts() -> Result<Workload> {
    let stops = [
        [[10.0, 45.0, 100.0], [80.0, 0.0, 0.0]],
        [[90.0, 12.0, 20.0], [30.0, 3.0, 40.0]],
        [[40.0, 6.0, -30.0], [70.0, 4.0, 40.0]],
        [[150.0, 30.0, -60.0], [60.0, 0.0, 10.0]],
    ];
    walk(model("castle.ply", Cull::Back)?, DVec3::Y, Size::new(2560, 1440), &stops)
}

/// The crowd from inside it.
fn throng() -> Result<Workload> {
    let stops = [[[0.9, 0.6, -2.0], [8.0, 0.0, 9.0]], [[8.1, 1.3, 8.1], [16.0, 0.0, 12.0]]];
    walk(armadillos()?, DVec3::Y, Size::new(1280, 960), &stops)
}

/// A view from each pair of eye and target.
fn walk(scene: Scene, up: DVec3, size: Size, stops: &[[[f64; 3]; 2]]) -> Result<Workload> {
    let view = |&[eye, target]: &[[f64; 3]; 2]| look_at(eye.into(), target.into(), up, 0.1, size);
    let views = stops.iter().map(view).collect::<trilane_suite::Result<_>>()?;
    Ok(Workload::new("", scene, views))
}
