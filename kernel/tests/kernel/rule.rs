//! The rule itself, against what it does not define: geometry, and rays in `f64`.

use proptest::prelude::*;
use trilane::glam::{DAffine3, DVec3};
use trilane::*;

use crate::support::*;

#[test]
fn a_closed_mesh_seen_from_inside_has_no_pinholes() {
    let meshes = shapes().map(|mesh| Scene::new([Object::new(mesh)]));
    let mut buffers = Buffers::new(Size::new(33, 31), Outputs::DEPTH).unwrap();
    for mut renderer in each_engine() {
        for seed in 0..1000 {
            let projection = Projection::Perspective { fov_y: 0.2 + 2.8 * noise(seed) };
            // Inside the torus's tube, close to a face of the cube, or near the middle.
            let eye = DVec3::X * [0.6999, 0.1, 0.1, 0.1, 0.1, 0.7][seed % 6];
            let camera = Camera::new(turn(seed) * DAffine3::from_translation(-eye), projection);
            renderer.render(&meshes[seed % 6], &camera, &mut buffers).unwrap();
            assert_eq!(covered(&buffers), 33 * 31, "{renderer:?}, rotation {seed}");
        }
    }
}

#[test]
fn a_fan_covers_each_pixel_exactly_once() {
    let (size, mut renderer) = (Size::new(24, 20), Renderer::new());
    let mut buffers = Buffers::new(size, Outputs::FACE_IDS).unwrap();
    // Halves put corners on samples and edges through them. The rim goes once round the target.
    let at = |side: u32| prop_oneof![(0..=2 * side).prop_map(|n| n as f32 / 2.0), 0.0..side as f32];
    let fans = ([at(24), at(20)], [at(24), at(20), at(24), at(20)]);
    for_all(300, fans, |([x, y], [top, right, bottom, left])| {
        let rim = [[top, 0.0], [24.0, 0.0], [24.0, right], [24.0, 20.0]];
        let rim = [rim, [[bottom, 20.0], [0.0, 20.0], [0.0, left], [0.0, 0.0]]].concat();
        let mut times_covered = [0; 24 * 20];
        for (from, to) in rim.iter().zip(rim.iter().cycle().skip(1)) {
            let mut list = DrawList::new(size, ProjectionKind::Perspective, Shading::Flat);
            let (x, y) = ([x, from[0], to[0]], [y, from[1], to[1]]);
            list.push(DrawTriangle { x, y, depth: [1.0; 3], ..DrawTriangle::default() })?;
            renderer.rasterize(&list, &mut buffers)?;
            for (times, &id) in times_covered.iter_mut().zip(buffers.face_ids()) {
                *times += u32::from(id != NO_ID);
            }
        }
        prop_assert_eq!(times_covered.iter().position(|&times| times != 1), None);
        Ok(())
    });
}

#[test]
fn every_buffer_agrees_with_rays() {
    let (size, light) = (Size::new(96, 72), DVec3::new(0.6, 0.7, -1.0).normalize());
    // A parallel camera stands back, since no error is small beside a depth of 0.
    let tilted = DAffine3::from_translation(DVec3::Z * 10.0) * DAffine3::from_rotation_x(0.2);
    let orthographic = Camera::from_opencv(tilted, Projection::Orthographic { height: 5.0 });
    let (mut errors, mut other_surface) = (Vec::new(), 0);
    let sliced = [
        pinhole(70.0, size).with_near(3.6).with_far(4.4),
        orthographic.with_near(13.6).with_far(14.4),
    ];
    // So long a lens sends most corners past the guard band.
    let zoomed = [1e5, 1e4].map(|focal| {
        Camera::from_opencv(DAffine3::from_rotation_x(0.2), pinhole(focal, size).projection)
    });
    let cameras = [[pinhole(70.0, size), orthographic], sliced, zoomed].concat().repeat(2);
    for (seed, camera) in cameras.into_iter().enumerate() {
        let scene = still_life(seed);
        let (picture, rays) = (draw(&scene, &camera, size), RayCaster::new(&scene, &camera, size));
        for pixel in 0..size.pixels().unwrap() {
            let (hit, ids) =
                (rays.cast(rays.point(pixel)), [picture.object_ids(), picture.face_ids()]);
            if hit.map_or([NO_ID; 2], |hit| [hit.object, hit.face]) != ids.map(|ids| ids[pixel]) {
                other_surface += 1;
            } else if let Some(hit) = hit {
                errors.push((f64::from(picture.depth()[pixel]) / hit.depth - 1.0).abs());
                assert!(
                    hit.normal.abs_diff_eq(picture.normals()[pixel].map(f64::from).into(), 1e-4)
                );
                let lambert = hit.normal.dot(light).max(0.0);
                assert!((f64::from(picture.luma()[pixel]) - lambert).abs() < 1e-4);
            }
        }
    }
    errors.sort_by(f64::total_cmp);
    assert!(errors.len() > 15_000, "only {} pixels are covered", errors.len());
    // Snapping moves an edge by up to 1/512 pixel, which a few samples lie within.
    assert!(other_surface * 1000 < errors.len(), "{other_surface} pixels show another face");
    let error = errors[errors.len() * 999 / 1000];
    assert!(error <= 5e-6, "the relative depth error is {error:e} at the 99.9th percentile");
}

#[test]
fn smooth_shading_is_interpolated_with_perspective_and_through_clipping() {
    // From the ramp's left edge to its right, Lambert's term falls from 1 to 0.6.
    let (facing, leaning) = ([0.0, 0.0, -1.0], [0.8, 0.0, -0.6]);
    let mesh = Mesh::from_data(MeshData {
        positions: ramp().mesh.positions().to_vec(),
        triangles: vec![[0, 2, 1], [0, 3, 2]],
        normals: Normals::PerVertex(vec![facing, leaning, leaning, facing]),
        faces: None,
    });
    let mut scene = Scene::new([Object::new(mesh.unwrap())]);
    (scene.shading, scene.light) = (Shading::Smooth, Light::Camera(DVec3::NEG_Z));
    for (camera, pixels) in
        [(small_camera(), 64), (small_camera().with_near(1.6).with_far(3.0), 40)]
    {
        let picture = draw(&scene, &camera, EIGHT);
        assert_eq!(covered(&picture), pixels);
        for (pixel, &depth) in picture.depth().iter().enumerate().filter(|(_, z)| **z < EMPTY_DEPTH)
        {
            let share = (f64::from(depth) - 1.0) / 3.0;
            assert_close(picture.luma()[pixel], 1.0 - 0.4 * share);
            let normal = DVec3::NEG_Z.lerp(DVec3::new(0.8, 0.0, -0.6), share).normalize();
            assert!(normal.abs_diff_eq(picture.normals()[pixel].map(f64::from).into(), 1e-5));
        }
    }
}

#[test]
fn scaling_by_a_power_of_two_scales_depth_and_changes_nothing_else() {
    let size = Size::new(48, 36);
    let shadows = prop::sample::select(&[Shadows::Off, Shadows::Face, Shadows::Pixel]);
    let shadings = prop::sample::select(&[Shading::Flat, Shading::Smooth]);
    let cases = (0..1000_usize, -60..=60, any::<[bool; 2]>(), shadings, shadows);
    for_all(40, cases, |(seed, exponent, [is_orthographic, in_mesh], shading, shadows)| {
        let scale = libm::ldexp(1.0, exponent);
        let [plain, scaled] = [1.0, scale].map(|scale| {
            let mut scene = still_life(seed);
            (scene.shading, scene.shadows, scene.shadow_map_size) = (shading, shadows, Some(64));
            scene.objects.iter_mut().for_each(|object| enlarge(object, scale, in_mesh));
            let mut camera = pinhole(35.0, size);
            if is_orthographic {
                camera.projection = Projection::Orthographic { height: 5.0 * scale };
            }
            draw(&scene, &camera, size)
        });
        prop_assert!(covered(&plain) > 200);
        prop_assert!(plain.luma() == scaled.luma() && plain.normals() == scaled.normals());
        prop_assert!(plain.face_ids() == scaled.face_ids());
        for (&plain, &scaled) in plain.depth().iter().zip(scaled.depth()) {
            prop_assert_eq!(
                scaled,
                if plain == EMPTY_DEPTH { plain } else { plain * scale as f32 }
            );
        }
        Ok(())
    });
}

/// Scales an object about the world's origin, either `in_mesh` or by its transform alone.
fn enlarge(object: &mut Object, scale: f64, in_mesh: bool) {
    object.transform.translation *= scale;
    if in_mesh {
        let positions = object.mesh.positions().iter().map(|at| at.map(|x| x * scale as f32));
        let positions: Vec<_> = positions.collect();
        std::sync::Arc::make_mut(&mut object.mesh).set_positions(&positions).unwrap();
    } else {
        object.transform.matrix3 *= scale;
    }
}

#[test]
fn a_very_distant_corner_does_not_move_a_cut() {
    // One corner is just before the near plane and off the target, so the cut is off it too.
    let positions = [[9.0, 0.0, -0.5], [9.0, 1.0, -0.5], [1e18, 0.0, 1e18]];
    let scene = Scene::new([Object::new(Mesh::new(&positions, &[[0, 1, 2]]).unwrap())]);
    let camera = Camera::new(DAffine3::IDENTITY, Projection::Orthographic { height: 4.0 });
    let mut buffers = Buffers::new(Size::new(16, 16), Outputs::DEPTH).unwrap();
    for mut renderer in each_engine() {
        renderer.render(&scene, &camera, &mut buffers).unwrap();
        assert_eq!(covered(&buffers), 0, "{renderer:?}");
    }
}
