//! Small scenes whose pictures are known, and ways to draw them.

use proptest::strategy::Strategy;
use trilane::film::{Darkroom, Film};
use trilane::glam::{DAffine3, DVec3};
use trilane::strategies::{Frame, Load, camera_models, frames};
use trilane::*;

use super::{each_engine, turn};

pub(crate) const EIGHT: Size = Size::new(8, 8);

/// At the origin, with x right and y down, and its axis through the middle of the picture.
pub(crate) fn pinhole(focal: f64, size: Size) -> Camera {
    let (cx, cy) = (f64::from(size.width) / 2.0, f64::from(size.height) / 2.0);
    let intrinsics = Intrinsics { fx: focal, fy: focal, cx, cy, size };
    Camera::from_opencv(DAffine3::IDENTITY, Projection::Pinhole(intrinsics))
}

/// Sees 8 x 8 pixels with a focal length of 8, as calibrated by OpenCV.
pub(crate) fn small_camera() -> Camera {
    let intrinsics = Intrinsics::from_opencv(8.0, 8.0, 3.5, 3.5, EIGHT);
    Camera::from_opencv(DAffine3::IDENTITY, Projection::Pinhole(intrinsics)).with_near(0.01)
}

/// geometry3d's usual camera: left-handed, and looking at the origin from `distance` along -z.
pub(crate) fn facing_origin(distance: f64, projection: Projection) -> Camera {
    Camera::look_at_lh([0.0, 0.0, -distance], DVec3::ZERO, DVec3::Y, projection).unwrap()
}

pub(crate) fn quad(corners: [[f32; 3]; 4]) -> Object {
    Object::new(Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap())
}

/// The square from `-reach` to `reach` in x and y.
pub(crate) fn square(reach: f32, z: f32) -> Object {
    quad([[-reach, -reach, z], [reach, -reach, z], [reach, reach, z], [-reach, reach, z]])
}

pub(crate) fn wall(distance: f32) -> Object {
    square(distance, distance)
}

/// The plane z = 2 + x.
pub(crate) fn ramp() -> Object {
    quad([[-1.0, -2.0, 1.0], [2.0, -2.0, 4.0], [2.0, 2.0, 4.0], [-1.0, 2.0, 1.0]])
}

pub(crate) fn cube() -> Object {
    Object::new(primitives::cube(1.0).unwrap())
}

/// The five convex primitives, and then the torus. Each has a radius of about 1.
pub(crate) fn shapes() -> [Mesh; 6] {
    [
        primitives::cube(0.7),
        primitives::sphere(1.0, 12, 20),
        primitives::cylinder(0.6, 1.5, 16),
        primitives::cone(0.8, 1.5, 16),
        primitives::pyramid(0.9, 1.5),
        primitives::torus(0.7, 0.3, 16, 10),
    ]
    .map(Result::unwrap)
}

/// The shapes, cutting through each other around z = 4, over a floor that runs behind the camera.
pub(crate) fn still_life(seed: usize) -> Scene {
    let placed = shapes().into_iter().enumerate().map(|(at, mesh)| {
        let center = DVec3::new(at as f64 * 0.9 - 2.25, 0.8 - (at % 2) as f64, 4.0);
        Object::new(mesh).with_transform(DAffine3::from_translation(center) * turn(6 * seed + at))
    });
    let floor = quad([[-9.0, 1.0, -9.0], [9.0, 1.2, -9.0], [9.0, 1.2, 9.0], [-9.0, 1.0, 9.0]]);
    Scene::new(placed.chain([floor]))
}

/// Every buffer, on which all the engines must agree.
#[track_caller]
pub(crate) fn draw(scene: &Scene, camera: &Camera, size: Size) -> Buffers {
    develop(&Film::default(), |_| (scene.clone(), *camera), size).0
}

#[track_caller]
pub(crate) fn draw_small(objects: impl IntoIterator<Item = Object>) -> Buffers {
    draw(&Scene::new(objects), &small_camera(), EIGHT)
}

/// Every buffer and the coverage at time 0, on which all the engines must agree.
#[track_caller]
pub(crate) fn develop(
    film: &Film,
    shot: impl Fn(f64) -> (Scene, Camera),
    size: Size,
) -> (Buffers, Vec<f32>) {
    let frames = each_engine().map(|mut renderer| {
        let mut buffers = Buffers::new(size, Outputs::ALL).unwrap();
        let mut coverage = vec![-1.0; size.pixels().unwrap()];
        let shot = |time| Ok::<_, Error>(shot(time));
        Darkroom::default()
            .develop(&mut renderer, film, shot, 0.0, &mut buffers, Some(&mut coverage))
            .unwrap();
        (buffers, coverage)
    });
    let mut frames: Vec<_> = frames.collect();
    assert!(frames.iter().all(|frame| *frame == frames[0]), "the engines disagree");
    frames.swap_remove(0)
}

pub(crate) fn list_of(scene: &Scene, camera: &Camera, size: Size) -> DrawList {
    let mut list = DrawList::default();
    Renderer::new().draw_list(scene, camera, size, &mut list).unwrap();
    list
}

pub(crate) fn covered(buffers: &Buffers) -> usize {
    buffers.depth().iter().filter(|&&depth| depth != EMPTY_DEPTH).count()
}

/// Frames of which half have a lens, or measure range.
pub(crate) fn frames_with_lenses(load: Load) -> impl Strategy<Value = Frame> {
    (frames(load), camera_models(), 0..8).prop_map(|(mut frame, model, choice)| {
        if frame.camera.projection.kind() == ProjectionKind::Perspective {
            let bent = frame.camera.with_model(model);
            frame.camera = match choice {
                0 => frame.camera.with_depth_kind(DepthKind::Range),
                1 | 2 => bent.with_depth_kind(DepthKind::Range),
                3 if has_z(&bent, frame.size) => bent,
                _ => frame.camera,
            };
        }
        frame
    })
}

fn has_z(camera: &Camera, size: Size) -> bool {
    let mut depth = Buffers::new(size, Outputs::DEPTH).unwrap();
    Renderer::with(Engine::best(), 1).unwrap().render(&Scene::default(), camera, &mut depth).is_ok()
}
