//! Every engine and thread count gives the reference's bytes.
//!
//! Each test keeps its renderers from case to case, so whatever one frame leaves behind meets
//! another scene, size and set of buffers.

use std::collections::HashSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use trilane::glam::{DAffine3, DVec3};
use trilane::strategies::{Frame, Load, draw_lists, frames};
use trilane::*;

use crate::support::*;

#[test]
fn light_frames_match_the_reference() {
    frames_match_the_reference(Load::Light, 1000);
}

#[test]
fn heavy_frames_match_the_reference() {
    frames_match_the_reference(Load::Heavy, 40);
}

#[test]
fn light_lists_match_the_reference() {
    lists_match_the_reference(Load::Light, 1000);
}

#[test]
fn heavy_lists_match_the_reference() {
    lists_match_the_reference(Load::Heavy, 20);
}

#[test]
fn long_thin_triangles_match_the_reference() {
    let (size, mut renderers) = (Size::new(300, 200), simd_renderers());
    // Corners on whole and half pixels put many edges exactly through pixel centres.
    let grids = prop::sample::select(&[0.5_f64, 1.0 / 256.0]);
    for_all(60, (0..1_000_000_usize, grids, 200.0..4000.0), |(seed, grid, reach)| {
        let mut list = DrawList::new(size, ProjectionKind::Perspective, Shading::Smooth);
        for face in 0..40 {
            let random = |k: usize| noise(seed + 16 * face as usize + k);
            let [x, y] = [0, 1].map(|axis| {
                let (middle, half) = (300.0 * random(axis), reach * (random(2 + axis) - 0.5));
                let ends =
                    [middle - half, middle + half, middle + half + 4.0 * random(4 + axis) - 2.0];
                ends.map(|at: f64| ((at / grid).round() * grid) as f32)
            });
            let [depth, luma] = [6, 9].map(|first| [0, 1, 2].map(|k| random(first + k) as f32));
            let depth = depth.map(|it| if face % 2 == 0 { 1.5 } else { 1.0 + it });
            list.push(DrawTriangle { x, y, depth, luma, object: 0, face })?;
        }
        let mut expected = Picture::new(size, Outputs::LISTED);
        reference::rasterize(&list, expected.target())?;
        for renderer in &mut renderers {
            let mut picture = Picture::new(size, Outputs::LISTED);
            renderer.rasterize(&list, picture.target())?;
            picture.matches(&expected, &renderer)?;
        }
        Ok(())
    });
}

#[test]
fn a_crowded_mesh_is_culled_exactly_at_the_edge_of_the_picture() {
    // Seen squarely and in parallel, the boxes around clusters have no slack to hide a fault in.
    let camera = Camera::new(DAffine3::IDENTITY, Projection::Orthographic { height: 2.0 });
    let (size, mut renderers) = (Size::new(24, 24), simd_renderers());
    for_all(
        150,
        (100..=700_u32, 0..1_000_000_usize, [-2.0..2.0, -2.0..2.0]),
        |(count, seed, [x, y])| {
            let part = |corner: usize, axis: usize| {
                let (center, offset) =
                    (noise(seed + corner / 3 * 3 + axis), noise(2 * seed + 3 * corner + axis));
                (center + offset * offset * offset * offset - 1.0) as f32
            };
            let positions: Vec<_> =
                (0..3 * count as usize).map(|at| [0, 1, 2].map(|axis| part(at, axis))).collect();
            let triangles: Vec<_> = (0..count).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
            let pose = DAffine3::from_translation(DVec3::new(x, y, 4.0));
            let scene =
                Scene::new([Object::new(Mesh::new(&positions, &triangles)?).with_transform(pose)]);
            let frame = Frame { scene, camera, size };
            draws_as(&mut renderers, &frame, &frame)
        },
    );
}

#[test]
fn moved_vertices_match_a_mesh_prepared_afresh() {
    let mut renderers = simd_renderers();
    let any_frame = prop_oneof![8 => frames(Load::Light), 1 => frames(Load::Heavy)];
    for_all(100, (any_frame, 0..3_usize, 1..100_usize), |(frame, axis, shift)| {
        let (mut moved, mut fresh) = (frame.clone(), frame);
        for (object, twin) in moved.scene.objects.iter_mut().zip(&mut fresh.scene.objects).take(8) {
            // One coordinate goes to another vertex, which turns faces and leaves old bounds.
            let old = object.mesh.positions();
            let mut positions = old.to_vec();
            for (at, position) in positions.iter_mut().enumerate() {
                position[axis] = old[(at + shift % 3) % old.len()][axis] * (shift as f32 / 50.0);
            }
            object.mesh = Arc::new(Mesh::new(old, object.mesh.triangles())?);
            twin.mesh = Arc::new(Mesh::new(&positions, object.mesh.triangles())?);
        }
        // Fills every cache of the meshes and the renderers with the old shape.
        draws_as(&mut renderers, &moved, &moved)?;
        for (object, twin) in moved.scene.objects.iter_mut().zip(&fresh.scene.objects).take(8) {
            Arc::make_mut(&mut object.mesh).set_positions(twin.mesh.positions())?;
        }
        draws_as(&mut renderers, &moved, &fresh)
    });
}

#[test]
fn a_renderer_follows_every_change_between_frames() {
    let changes: [fn(&mut Frame); 11] = [
        |_| {},
        |frame| {
            let is_used = frame.scene.materials == Materials::Use;
            frame.scene.materials = if is_used { Materials::Ignore } else { Materials::Use };
        },
        |frame| frame.scene.light = Light::World(DVec3::new(0.3, 1.0, -0.2)),
        |frame| frame.scene.light = Light::Camera(DVec3::new(-1.0, 0.4, -0.5)),
        |frame| frame.camera.view = DAffine3::from_rotation_z(0.3) * frame.camera.view,
        |frame| frame.scene.shadow_map_size = frame.scene.shadow_map_size.map(|side| side + 3),
        |frame| frame.scene.objects.reverse(),
        |frame| {
            // A reflection through the middle of its box moves an object, but not the scene's bounds.
            for object in &mut frame.scene.objects {
                let center = object.mesh.bounds().map_or(DVec3::ZERO, |bounds| bounds.center());
                object.transform *=
                    DAffine3::from_translation(2.0 * center) * DAffine3::from_scale(DVec3::NEG_ONE);
            }
        },
        |frame| drop(frame.scene.objects.pop()),
        |frame| {
            if let Some(object) = frame.scene.objects.first_mut() {
                object.transform *= DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
            }
        },
        |frame| {
            let is_per_face = frame.scene.shadows == Shadows::Face;
            frame.scene.shadows = if is_per_face { Shadows::Pixel } else { Shadows::Face };
        },
    ];
    let mut renderers = simd_renderers();
    let steps = prop::collection::vec(0..changes.len(), 6);
    for_all(200, (frames(Load::Light), steps), |(mut frame, steps)| {
        frame.scene.shadows = Shadows::Pixel;
        for step in steps {
            changes[step](&mut frame);
            draws_as(&mut renderers, &frame, &frame)?;
        }
        Ok(())
    });
}

fn frames_match_the_reference(load: Load, cases: u32) {
    let (mut renderers, mut list) = (simd_renderers(), DrawList::default());
    for_all(cases, (frames(load), subsets()), |(Frame { scene, camera, size }, subset)| {
        let mut expected = Picture::new(size, Outputs::ALL);
        reference::render(&scene, &camera, expected.target())?;
        let mut expected_list = DrawList::default();
        let in_color = subset.contains(Outputs::RGBA);
        let make = if in_color { reference::draw_list_in_color } else { reference::draw_list };
        make(&scene, &camera, size, &mut expected_list)?;

        // A list has no normals, no shadows per pixel, and no cut-outs.
        let unlike = if scene.shadows == Shadows::Pixel { Outputs::LUMA } else { Outputs::NONE };
        let in_a_list = if scene.has_cutouts() { Outputs::NONE } else { Outputs::LISTED - unlike };
        for renderer in &mut renderers {
            let make = if in_color { Renderer::draw_list_in_color } else { Renderer::draw_list };
            make(renderer, &scene, &camera, size, &mut list)?;
            same_lists(&list, &expected_list, &renderer)?;

            let mut picture = Picture::new(size, in_a_list);
            renderer.rasterize(&list, picture.target())?;
            picture.matches(&expected, (&renderer, "rasterize"))?;

            for outputs in [Outputs::ALL, subset] {
                let mut picture = Picture::new(size, outputs);
                renderer.render(&scene, &camera, picture.target())?;
                picture.matches(&expected, (&renderer, "render", outputs))?;
            }
        }
        Ok(())
    });
}

fn lists_match_the_reference(load: Load, cases: u32) {
    let mut renderers = simd_renderers();
    for_all(cases, (draw_lists(load), subsets()), |(list, subset)| {
        let mut expected = Picture::new(list.size(), Outputs::LISTED);
        reference::rasterize(&list, expected.target())?;
        for renderer in &mut renderers {
            for outputs in [Outputs::ALL, subset] {
                let mut picture = Picture::new(list.size(), outputs & Outputs::LISTED);
                renderer.rasterize(&list, picture.target())?;
                picture.matches(&expected, (&renderer, outputs))?;
            }
        }
        Ok(())
    });
}

/// Fails unless each renderer draws `frame` as the reference draws `model`.
fn draws_as(renderers: &mut [Renderer], frame: &Frame, model: &Frame) -> TestCaseResult {
    let mut expected = Picture::new(model.size, Outputs::ALL);
    reference::render(&model.scene, &model.camera, expected.target())?;
    for renderer in renderers {
        let mut picture = Picture::new(frame.size, Outputs::ALL);
        renderer.render(&frame.scene, &frame.camera, picture.target())?;
        picture.matches(&expected, &renderer)?;
    }
    Ok(())
}

#[test]
fn generated_frames_are_not_blank() {
    let (mut renderer, mut frames_drawn, mut with_detail) = (Renderer::new(), 0, 0);
    for_all(300, frames(Load::Light), |Frame { scene, camera, size }| {
        let mut buffers = Buffers::new(size, Outputs::LUMA | Outputs::FACE_IDS)?;
        renderer.render(&scene, &camera, &mut buffers)?;
        prop_assert!(buffers.luma().iter().all(|luma| (0.0..=1.000_001).contains(luma)));
        frames_drawn += 1;
        with_detail += u32::from(HashSet::<_>::from_iter(buffers.face_ids()).len() > 3);
        Ok(())
    });
    assert!(2 * with_detail > frames_drawn, "{with_detail} of {frames_drawn} show several faces");
}

#[test]
fn buffers_too_large_for_the_cache_match_the_reference() {
    // They are written by other instructions, which the odd width denies to three rows in four.
    let scene = Scene::new([Object::new(primitives::torus(2.0, 0.9, 24, 12).unwrap())]);
    let projection = Projection::Perspective { fov_y: 0.6 };
    let camera = Camera::look_at_rh([0.0, 5.0, 3.0], [0.0; 3], DVec3::Y, projection).unwrap();
    for size in [Size::new(1280, 768), Size::new(1283, 767)] {
        let frame = Frame { scene: scene.clone(), camera, size };
        draws_as(&mut simd_renderers(), &frame, &frame).unwrap();
    }
}

#[test]
fn the_conventions_of_data_files_empty_depth_and_turn_y_round() {
    let mut renderers = simd_renderers();
    renderers.push(Renderer::with(Engine::Scalar, 1).unwrap());
    let lens = prop::option::weighted(0.2, Just([-0.1, 0.0, 0.0, 0.0]));
    for_all(100, (frames(Load::Light), lens), |(Frame { scene, mut camera, size }, lens)| {
        if let (Some(radial), ProjectionKind::Perspective) = (lens, camera.projection.kind()) {
            camera = camera.with_model(lens::Distortion { radial, ..Default::default() });
        }
        let mut expected = Buffers::new(size, Outputs::ALL)?;
        reference::render(&scene, &camera, &mut expected)?;
        let (mut found, Target { depth, normals, .. }) = (expected.clone(), expected.target());
        depth.unwrap().iter_mut().filter(|z| **z == EMPTY_DEPTH).for_each(|z| *z = 0.0);
        normals.unwrap().iter_mut().for_each(|[_, y, _]| *y = 0.0 - *y);
        for renderer in &mut renderers {
            let target = found.target().with_conventions(layers::Conventions::DATA_FILES);
            renderer.render(&scene, &camera, target)?;
            found.matches(&expected)?;
        }
        Ok(())
    });
}
