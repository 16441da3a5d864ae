//! A steady frame allocates nothing.
//!
//! The count is of the whole process, so that it includes a renderer's threads. That is why this
//! binary has one test, and no other.

#![allow(unsafe_code, reason = "an allocator can only be written with it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use trilane::film::{Darkroom, Exposure, Film, FlowSearch};
use trilane::glam::{DAffine3, DVec3};
use trilane::lens::Distortion;
use trilane::*;

const SIZE: Size = Size::new(400, 300);

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes on to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_of(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(Ordering::Relaxed);
    work();
    ALLOCATIONS.load(Ordering::Relaxed) - before
}

/// Fails unless `frame` stops allocating once it has run a few times.
///
/// A thread allocates as it starts, and a frame does not wait for that. So several threads get a
/// few tries at a run of frames without any.
fn assert_steady(
    renderer: &mut Renderer,
    what: &str,
    mut frame: impl FnMut(&mut Renderer) -> Result<()>,
) {
    let tries = if renderer.threads() == 1 { 1 } else { 5 };
    let mut run = |frames| allocations_of(|| (0..frames).for_each(|_| frame(renderer).unwrap()));
    run(2);
    let is_steady = (0..tries).any(|_| run(4) == 0);
    assert!(is_steady, "{renderer:?} allocates for {what}");
}

fn scene(shading: Shading, shadows: Shadows) -> Scene {
    let torus = Object::new(primitives::torus(1.0, 0.4, 96, 48).unwrap());
    let room = Object::new(primitives::cube(6.0).unwrap());
    let behind = torus.clone().with_transform(DAffine3::from_translation(DVec3::NEG_ONE));
    let mut scene = Scene::new([torus, behind, room]);
    (scene.shading, scene.shadows, scene.shadow_map_size) = (shading, shadows, Some(256));
    scene
}

fn camera() -> Camera {
    let projection = Projection::Perspective { fov_y: 1.0 };
    Camera::look_at_rh([0.0, 2.0, 3.0], DVec3::ZERO, DVec3::Y, projection).unwrap()
}

fn frames_and_lists(renderer: &mut Renderer, mut scene: Scene) {
    let (mut all, mut list) = (Buffers::new(SIZE, Outputs::ALL).unwrap(), DrawList::default());
    let mut pair = Buffers::new(SIZE, Outputs::DEPTH | Outputs::LUMA).unwrap();
    assert_steady(renderer, "every buffer", |it| it.render(&scene, &camera(), &mut all));
    assert_steady(renderer, "a list", |it| it.draw_list(&scene, &camera(), SIZE, &mut list));
    assert_steady(renderer, "rasterizing", |it| it.rasterize(&list, &mut pair));
    assert_steady(renderer, "a scene that moves to and fro", |it| {
        scene.objects[1].transform.translation.x *= -1.0;
        it.render(&scene, &camera(), &mut pair)
    });
}

fn film(renderer: &mut Renderer, scene: &Scene) {
    let size = Size::new(160, 120);
    let film = Film::default()
        .with_supersample(2)
        .with_exposure(Exposure::new(0.1).with_samples(2).with_flow(FlowSearch::default()))
        .with_distortion(Distortion { radial: [-0.1, 0.0, 0.0, 0.0], ..Distortion::default() });
    let (mut darkroom, mut buffers) =
        (Darkroom::default(), Buffers::new(size, Outputs::ALL).unwrap());
    let mut coverage = vec![0.0; 160 * 120];
    assert_steady(renderer, "a film", |it| {
        let shot = |_| Ok((scene, camera()));
        darkroom.develop(it, &film, shot, 0.0, &mut buffers, Some(&mut coverage))
    });
}

/// The 200,000th frame is the first one again, and memory has stayed flat.
fn long_run() {
    let (scene, mut renderer) =
        (Scene::new([Object::new(primitives::cube(1.0).unwrap())]), Renderer::new());
    let mut first = Buffers::new(Size::new(8, 8), Outputs::ALL).unwrap();
    let mut last = first.clone();
    renderer.render(&scene, &camera(), &mut first).unwrap();
    let run = || (1..200_000).for_each(|_| renderer.render(&scene, &camera(), &mut last).unwrap());
    assert_eq!(allocations_of(run), 0);
    assert!(first == last && first.object_ids().contains(&0));
}

#[test]
fn a_steady_frame_allocates_nothing() {
    long_run();
    // The scalar engine is the reference, which is written to be plain instead.
    for engine in Engine::available().filter(|&engine| engine != Engine::Scalar) {
        for threads in [1, 2] {
            let mut renderer = Renderer::with(engine, threads).unwrap();
            frames_and_lists(&mut renderer, scene(Shading::Flat, Shadows::Off));
            frames_and_lists(&mut renderer, scene(Shading::Flat, Shadows::Face));
            frames_and_lists(&mut renderer, scene(Shading::Smooth, Shadows::Pixel));
            film(&mut renderer, &scene(Shading::Smooth, Shadows::Pixel));
        }
    }
}
