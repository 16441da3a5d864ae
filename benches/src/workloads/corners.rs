//! Work that a rasterizer tuned on ordinary scenes is likely to be slow at.

use std::sync::Arc;

use anyhow::Result;
use trilane::glam::{DAffine3, DQuat, DVec3, Vec3};
use trilane::{Cull, Mesh, Object, Outputs, Scene, Size, primitives};
use trilane_suite::generated::{FULL_HD, confetti, grid, place, soup};
use trilane_suite::{Motion, Orbit, Workload, look_at};

use super::nine::{dense, scan, tiny};
use super::{Source, model, subdivide, test_data};

pub(crate) const CORNERS: &[Source] = &[
    Source::new("moving", moving_vertices),
    Source::new("soup", unconnected_triangles),
    Source::new("cubes", moving_cubes),
    Source::new("slivers", slivers),
    Source::new("layers", layers),
    Source::new("bust", bust),
    Source::new("huge", huge),
    Source::new("views", many_views),
];

const VIEWS: usize = 4;

/// The scan, with a wave through all of its vertices.
fn moving_vertices() -> Result<Workload> {
    let workload = scan()?;
    let mesh = &workload.scene.objects[0].mesh;
    let extent = mesh.bounds().map_or(1.0, |bounds| bounds.min.distance(bounds.max)) as f32;
    let pose = |view: usize| {
        let wave = |along: f32| 0.02 * extent * libm::sinf(12.0 * along / extent + view as f32);
        mesh.positions().iter().map(|&[x, y, z]| [x + wave(y), y + wave(z), z + wave(x)]).collect()
    };
    let motion = Motion::Vertices((0..workload.views.len()).map(pose).collect());
    Ok(Workload { motion, ..workload })
}

/// A million triangles of a few pixels each, in random order.
fn unconnected_triangles() -> Result<Workload> {
    let scene = Scene::new([Object::new(confetti(1_000_000, 0.01)?)]);
    Ok(Workload::orbiting("", scene, Orbit::new(VIEWS, FULL_HD))?)
}

/// Ten thousand instances of a cube, each turning and bobbing.
fn moving_cubes() -> Result<Workload> {
    let cube = Arc::new(primitives::cube(0.35)?);
    let scene = Scene::new(grid(100).map(|(x, z)| place(&cube, [1.0; 3], [x, 0.0, z])));
    let pose = |view: usize| {
        let transform = |(x, z): (f64, f64)| {
            let phase = 0.3 * x + 0.2 * z + view as f64;
            let turn = DQuat::from_scaled_axis(DVec3::new(0.6, 0.8, 0.0) * phase);
            DAffine3::from_rotation_translation(turn, DVec3::new(x, libm::sin(phase), z))
        };
        grid(100).map(transform).collect()
    };
    let orbit = Orbit { distance: 0.7, ..Orbit::new(VIEWS, FULL_HD) };
    let motion = Motion::Objects((0..VIEWS).map(pose).collect());
    Ok(Workload { motion, ..Workload::orbiting("", scene, orbit)? })
}

/// Two thousand diagonal triangles, as high as the picture and a pixel or two wide.
fn slivers() -> Result<Workload> {
    let mut random = fastrand::Rng::with_seed(3);
    let sliver = |_| {
        let middle = Vec3::new(5.0 * random.f32() - 2.5, 0.0, -random.f32());
        let half = Vec3::new(if random.bool() { 2.0 } else { -2.0 }, 2.0, 0.2 * random.f32());
        [middle - half, middle - half + Vec3::X * 0.008, middle + half]
    };
    head_on(soup((0..2000).map(sliver))?)
}

/// Sixty-four squares that each fill the picture, the farthest first.
fn layers() -> Result<Workload> {
    let square = |layer: u8| {
        let corner = |x, y| Vec3::new(x, y, f32::from(layer) / 64.0 - 1.0);
        let [a, b, c, d] =
            [corner(-6.0, -6.0), corner(6.0, -6.0), corner(6.0, 6.0), corner(-6.0, 6.0)];
        [[a, b, c], [a, c, d]]
    };
    head_on(soup((0..64).flat_map(square))?)
}

/// A mesh near the plane z = 0, seen from almost straight ahead.
fn head_on(mesh: Mesh) -> Result<Workload> {
    let view = |index: usize| {
        let eye = DVec3::new(0.2 * index as f64 - 0.3, 0.1, 5.0);
        look_at(eye, DVec3::ZERO, DVec3::Y, 0.1, FULL_HD)
    };
    let views = (0..2).map(view).collect::<trilane_suite::Result<_>>()?;
    Ok(Workload::new("", Scene::new([Object::new(mesh)]), views))
}

/// A 4K picture. The size from which the kernel writes past the cache was chosen on it.
fn bust() -> Result<Workload> {
    let scene = match test_data() {
        Some(_) => model("nefertiti.obj", Cull::Back)?,
        None => scan()?.scene,
    };
    let orbit = Orbit { count: 5, size: Size::new(3840, 2160), up: DVec3::Z, distance: 0.9 };
    Ok(Workload::orbiting("", scene, orbit)?)
}

/// Six million triangles in a photograph's 38 million pixels, into depth and ids.
fn huge() -> Result<Workload> {
    let mut scene = dense()?.scene;
    subdivide(&mut scene)?;
    let workload = Workload::orbiting("", scene, Orbit::new(2, Size::new(7168, 5376)))?;
    Ok(Workload { outputs: Outputs::DEPTH | Outputs::FACE_IDS, ..workload })
}

/// Ten thousand small pictures.
fn many_views() -> Result<Workload> {
    Ok(Workload::orbiting("", tiny()?.scene, Orbit::new(10_000, Size::new(64, 64)))?)
}
