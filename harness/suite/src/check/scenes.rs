//! Small, fixed scenes that between them use every feature of a frame.

use std::sync::Arc;

use trilane::glam::{DAffine3, DVec3, Vec3};
use trilane::{
    Alpha, Cull, Intrinsics, Light, Mesh, Object, Projection, Scene, Shading, Shadows, Size,
    primitives,
};

use crate::generated::{confetti, grid, place, rock, soup};
use crate::{Demo, Motion, Orbit, Result, View, Workload, look_at};

/// Odd, and more than one tile each way.
const SIZE: Size = Size::new(301, 171);

/// The scenes that `trilane check` runs the engines on.
pub fn built_in() -> Result<Vec<Workload>> {
    let mut workloads = common()?;
    workloads.extend([
        two_views("confetti", Scene::new([Object::new(confetti(4000, 0.04)?)]))?,
        two_views("degenerate", Scene::new([Object::new(degenerate()?)]))?,
        two_views("hidden instances", hidden_instances()?)?,
        two_views("far from the origin", moved(still_life()?, DVec3::new(5e5, 4e6, 0.0)))?,
        two_views("face shadows", lit(Shading::Flat, Shadows::Face)?)?,
        two_views("pixel shadows", lit(Shading::Flat, Shadows::Pixel)?)?,
        two_views("smooth with face shadows", lit(Shading::Smooth, Shadows::Face)?)?,
        two_views("smooth with pixel shadows", lit(Shading::Smooth, Shadows::Pixel)?)?,
        moving_vertices()?,
        pinhole()?,
    ]);
    workloads.extend(super::color::scenes()?);
    for demo in Demo::ALL {
        let (scene, camera) = demo.stage()?.at(0.7)?;
        workloads.push(Workload::new(format!("{demo} demo"), scene, vec![View::new(camera, SIZE)]));
    }
    Ok(workloads)
}

/// The scenes for backends. Those with one view are stills, and the other a sequence.
pub(super) fn for_backends() -> Result<Vec<Workload>> {
    let mut workloads = common()?;
    let (opaque, cut) = (Alpha::Opaque, Alpha::Mask { cutoff: 0.5 });
    for (name, alphas) in [
        ("textured", &[opaque][..]),
        ("cut out", &[opaque, cut, cut]),
        ("blended", &[opaque, Alpha::Blend, cut]),
    ] {
        workloads.push(one_view(name, super::color::color(still_life()?, alphas)?)?);
    }
    let large = Scene::new([solid(rock(120)?)]);
    workloads.push(Workload::orbiting("large", large, Orbit::new(1, Size::new(1280, 720)))?);
    workloads.push(Workload::orbiting(
        "many frames",
        still_life()?,
        Orbit::new(60, Size::new(96, 64)),
    )?);
    Ok(workloads)
}

fn common() -> Result<Vec<Workload>> {
    let ball = Scene::new([solid(rock(12)?)]);
    let sized = |name, width, height| {
        Workload::orbiting(
            name,
            ball.clone(),
            Orbit { distance: 0.8, ..Orbit::new(1, Size::new(width, height)) },
        )
    };
    Ok(vec![
        one_view("empty", Scene::new([]))?,
        sized("1x1", 1, 1)?,
        sized("7x3", 7, 3)?,
        sized("33x259", 33, 259)?,
        one_view("intersecting", still_life()?)?,
        one_view("coincident", coincident()?)?,
        one_view("smooth", lit(Shading::Smooth, Shadows::Off)?)?,
        clipped()?,
        orthographic()?,
    ])
}

fn one_view(name: &str, scene: Scene) -> Result<Workload> {
    Workload::orbiting(name, scene, Orbit { distance: 0.7, ..Orbit::new(1, SIZE) })
}

pub(super) fn two_views(name: &str, scene: Scene) -> Result<Workload> {
    Workload::orbiting(name, scene, Orbit { distance: 0.6, ..Orbit::new(2, SIZE) })
}

fn solid(mesh: Mesh) -> Object {
    Object::new(mesh).with_cull(Cull::Back)
}

/// Every primitive on a slab, running into each other. One is mirrored, and one shows its inside.
pub(super) fn still_life() -> Result<Scene> {
    let stand =
        |mesh: trilane::Result<Mesh>, scale, at| mesh.map(|mesh| place(&Arc::new(mesh), scale, at));
    Ok(Scene::new([
        stand(primitives::cube(1.0), [2.5, 0.1, 2.5], [0.0, -1.0, 0.0])?,
        stand(primitives::torus(1.2, 0.35, 24, 12), [1.0; 3], [0.0, 0.1, 0.0])?,
        stand(primitives::sphere(0.7, 10, 20), [-1.0, 1.3, 1.0], [0.9, 0.2, 0.5])?,
        stand(primitives::cone(0.7, 2.4, 16), [1.0; 3], [-1.1, 0.1, -0.4])?,
        stand(primitives::cylinder(0.4, 2.0, 12), [1.0; 3], [0.2, 0.0, -1.4])?
            .with_cull(Cull::Front),
        stand(primitives::pyramid(0.9, 1.6), [1.0; 3], [-0.6, -0.2, 1.4])?,
    ]))
}

pub(super) fn lit(shading: Shading, shadows: Shadows) -> Result<Scene> {
    let mut scene = still_life()?;
    scene.light = Light::World(DVec3::new(0.5, 0.8, 0.3));
    (scene.ambient, scene.shading, scene.shadows) = (0.1, shading, shadows);
    Ok(scene)
}

fn moved(mut scene: Scene, by: DVec3) -> Scene {
    for object in &mut scene.objects {
        object.transform = DAffine3::from_translation(by) * object.transform;
    }
    scene
}

/// The same surface twice, so that every pixel is a tie.
fn coincident() -> Result<Scene> {
    let ball = solid(rock(10)?);
    Ok(Scene::new([ball.clone(), ball.with_cull(Cull::None)]))
}

/// Near and far planes through the objects, over a floor that reaches far past the guard band.
pub(super) fn clipped() -> Result<Workload> {
    let mut scene = still_life()?;
    scene.objects.push(place(&Arc::new(primitives::cube(1.0)?), [1e4, 0.1, 1e4], [0.0, -1.2, 0.0]));
    let mut view =
        look_at(DVec3::new(1.0, 0.4, 1.9), DVec3::new(0.0, -0.3, 0.0), DVec3::Y, 0.9, SIZE)?;
    view.camera.far = Some(9.0);
    Ok(Workload::new("clipped", scene, vec![view]))
}

pub(super) fn orthographic() -> Result<Workload> {
    let mut workload = one_view("orthographic", still_life()?)?;
    let camera = &mut workload.views[0].camera;
    (camera.projection, camera.near) = (Projection::Orthographic { height: 3.5 }, Some(3.6));
    Ok(workload)
}

/// Off centre, with unequal focal lengths, given at another size and with the default near plane.
fn pinhole() -> Result<Workload> {
    let mut workload = one_view("pinhole", still_life()?)?;
    let lens =
        Intrinsics { fx: 500.0, fy: 430.0, cx: 250.5, cy: 190.25, size: Size::new(602, 342) };
    let camera = &mut workload.views[0].camera;
    (camera.projection, camera.near) = (Projection::Pinhole(lens), None);
    Ok(workload)
}

/// Slivers of every thinness down to none, between triangles that have no area or no position.
fn degenerate() -> Result<Mesh> {
    let triangles = |step: u16| {
        let a = Vec3::new(f32::from(step) / 24.0 - 1.0, -1.0, 0.3);
        let b = a + Vec3::new(0.7, 2.0, -0.6);
        let width = libm::exp2f(-2.0 - f32::from(step) / 2.0);
        [[a, b, b + Vec3::Z * width], [a, a, b], [a, b, Vec3::NAN], [a, Vec3::INFINITY, b]]
    };
    soup((0..48).flat_map(triangles))
}

/// Rows of dense meshes behind one another, for every kind of culling to act on.
fn hidden_instances() -> Result<Scene> {
    let figure = Arc::new(rock(30)?);
    Ok(Scene::new(grid(4).map(|(x, z)| place(&figure, [0.6, 1.0, 0.6], [1.2 * x, 0.0, 1.2 * z]))))
}

/// A mesh that is twisted far from the shape that it was prepared in.
fn moving_vertices() -> Result<Workload> {
    let workload = two_views("moving vertices", Scene::new([solid(rock(24)?)]))?;
    let positions = workload.scene.objects[0].mesh.positions();
    let twisted = |rate: f32| {
        let twist = |&[x, y, z]: &[f32; 3]| {
            let (sin, cos) = libm::sincosf(rate * y);
            [x * cos + z * sin, y, 0.5 * (z * cos - x * sin)]
        };
        positions.iter().map(twist).collect()
    };
    Ok(Workload { motion: Motion::Vertices(vec![twisted(2.0), twisted(-3.0)]), ..workload })
}
