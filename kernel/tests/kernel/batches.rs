//! A batch gives what its views give one by one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use trilane::batch::{Batch, BatchRenderer, MOST_SAMPLES};
use trilane::film::Film;
use trilane::glam::{DAffine3, DVec3};
use trilane::*;

use crate::support::*;

const SIZE: Size = Size::new(23, 17);

fn on_threads(threads: usize) -> BatchRenderer {
    Renderer::with(Engine::best(), threads).unwrap().into()
}

/// The scene of one view, with every mesh prepared afresh.
fn moved(scene: &Scene, view: usize, moves_objects: bool, moves_vertices: bool) -> Scene {
    let mut scene = scene.clone();
    for (index, object) in scene.objects.iter_mut().enumerate() {
        if moves_objects {
            object.transform *= turn(view * 10 + index);
        }
        if moves_vertices {
            let stretch = 0.5 + noise(view * 10 + index) as f32;
            let stretched = object.mesh.positions().iter().map(|&[x, y, z]| [x * stretch, y, z]);
            let mesh = Mesh::new(&Vec::from_iter(stretched), object.mesh.triangles());
            object.mesh = Arc::new(mesh.unwrap());
        }
    }
    scene
}

#[test]
fn each_view_has_its_own_camera_poses_and_vertices() {
    let view = |index: u32| {
        let film = Film::default().with_supersample(1 + index % 2);
        View::new(pinhole(10.0 + f64::from(index), SIZE), SIZE).with_film(film)
    };
    let mut renderers = simd_renderers().into_iter().map(BatchRenderer::from).collect::<Vec<_>>();
    for (case, count) in [9, 1, 0, 3, 9, 2, 5, 9].into_iter().enumerate() {
        let (moves_objects, moves_vertices) = (case % 2 == 1, case >= 3);
        let mut scene = still_life(case / 2);
        scene.objects.push(scene.objects[case % 6].clone());
        let views = Vec::from_iter((0..count).map(view));
        let (mut poses, mut vertices, mut expected) =
            (Vec::new(), Vec::new(), (Vec::new(), Vec::new()));
        for (index, view) in views.iter().enumerate() {
            let scene = moved(&scene, index, moves_objects, moves_vertices);
            poses.extend(scene.objects.iter().map(|object| object.transform));
            vertices.extend(scene.objects.iter().flat_map(|object| object.mesh.positions()));
            let (picture, _) = develop(&view.film, |_| (scene.clone(), view.camera), SIZE);
            expected.0.extend_from_slice(picture.depth());
            expected.1.extend_from_slice(picture.luma());
        }

        let mut batch = Batch::new(&scene, &views);
        batch.poses = moves_objects.then_some(&poses);
        batch.vertices = moves_vertices.then_some(&vertices);
        for renderer in &mut renderers {
            let (mut depth, mut luma) =
                (vec![-1.0; expected.0.len()], vec![-1.0; expected.0.len()]);
            let stack = Target::new(SIZE).with_depth(&mut depth).with_luma(&mut luma);
            renderer.render(&batch, stack).unwrap();
            assert!((depth, luma) == expected, "case {case} on {renderer:?}");
        }
        assert_eq!(Arc::strong_count(&scene.objects[6].mesh), 1, "the floor is still shared");
    }
}

#[test]
fn a_batch_that_does_not_fit_is_refused() {
    let (scene, views) = (Scene::new([cube()]), [View::new(small_camera(), EIGHT); 2]);
    let (batch, mut depth) = (Batch::new(&scene, &views), [0.0; 128]);
    let far_off = [DAffine3::IDENTITY, DAffine3::from_translation(DVec3::NAN)];
    let cases = [
        (batch, EIGHT, 127, "128 depth"),
        (batch, Size::new(4, 16), 128, "size"),
        (batch.with_poses(&[DAffine3::IDENTITY]), EIGHT, 128, "2 poses"),
        (batch.with_vertices(&[[0.0; 3]; 8]), EIGHT, 128, "16 vertices"),
        (batch.with_poses(&far_off), EIGHT, 128, "object 0"),
    ];
    for (batch, size, len, cause) in cases {
        let outcome = on_threads(2).render(&batch, Target::new(size).with_depth(&mut depth[..len]));
        assert!(outcome.unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn small_views_get_a_thread_each_and_large_ones_share() {
    let mut renderer = on_threads(6);
    let cases =
        [(40, 100, 1), (1, 100, 6), (2, 100, 3), (40, MOST_SAMPLES / 3, 2), (9, u64::MAX, 6)];
    for (views, samples, threads) in cases {
        let shares = |worker: &mut Renderer, _| match worker.threads() {
            found if found == threads => Ok(()),
            found => Err(found),
        };
        assert_eq!(renderer.for_each(0..views, samples, shares), Ok(()));
    }
}

#[test]
fn the_earliest_failure_is_returned_and_ends_the_batch() {
    let (done, started) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    let outcome = on_threads(4).for_each(0..1_000_000, 1, |_, view| {
        started.fetch_add(1, Ordering::Relaxed);
        (view < 50).then(|| done.lock().unwrap().push(view)).ok_or(view)
    });
    assert_eq!((outcome, done.into_inner().unwrap().len()), (Err(50), 50));
    assert!(started.into_inner() <= 54);
}
