//! Bad input gets an error that names its cause.

use std::fmt::Debug;

use trilane::film::{Darkroom, Exposure, Film, Flow, FlowSearch};
use trilane::glam::{DAffine3, DVec3};
use trilane::lens::{Distortion, Lens, Sensor, WorldUnit};
use trilane::time::{Timeline, Track};
use trilane::*;

use crate::support::*;

#[track_caller]
fn assert_names(outcome: Result<impl Debug>, cause: &str) {
    let message = outcome.expect_err(cause).to_string();
    assert!(message.contains(cause) && !message.contains('\n'), "{message:?} lacks {cause:?}");
}

#[test]
fn a_bad_scene_or_camera_is_refused_and_nothing_is_drawn() {
    type Spoil = fn(&mut Scene, &mut Camera);
    let cases: [(Spoil, &str); 15] = [
        (|_, camera| camera.view.translation.x = f64::NAN, "pose"),
        (|_, camera| camera.view = DAffine3::ZERO, "pose"),
        (|_, camera| camera.projection = Projection::Perspective { fov_y: 0.0 }, "field of view"),
        (|_, camera| camera.projection = Projection::Perspective { fov_y: 60.0 }, "field of view"),
        (|_, camera| camera.projection = Projection::Orthographic { height: -1.0 }, "height"),
        (|_, camera| *camera = pinhole(f64::INFINITY, EIGHT), "focal length"),
        (|_, camera| *camera = pinhole(8.0, Size::new(0, 0)), "focal length"),
        (|_, camera| camera.pixel_aspect = 0.0, "pixel aspect"),
        (|_, camera| camera.near = Some(0.0), "near plane"),
        (|_, camera| camera.far = Some(0.001), "far plane"),
        (|_, camera| camera.far = Some(f64::NAN), "far plane"),
        (|scene, _| scene.objects[1].transform.translation.y = f64::INFINITY, "object 1"),
        (|scene, _| scene.light = Light::World(DVec3::ZERO), "light"),
        (|scene, _| scene.ambient = 1.5, "ambient"),
        (
            |scene, _| (scene.shadows, scene.shadow_map_size) = (Shadows::Face, Some(0)),
            "shadow map",
        ),
    ];
    let before = draw_small([ramp()]);
    for mut renderer in each_engine() {
        for (spoil, cause) in cases {
            let (mut scene, mut camera) = (Scene::new([wall(2.0), wall(1.0)]), small_camera());
            spoil(&mut scene, &mut camera);
            let mut buffers = before.clone();
            assert_names(renderer.render(&scene, &camera, &mut buffers), cause);
            assert!(buffers == before, "{renderer:?} drew despite its {cause}");
            assert_names(
                renderer.draw_list(&scene, &camera, EIGHT, &mut DrawList::default()),
                cause,
            );
        }
    }
}

#[test]
fn range_is_refused_along_rays_too_steep_to_measure() {
    let scene = Scene::new([cube()]);
    let ranged =
        |focal, skew| pinhole(focal, EIGHT).with_skew(skew).with_depth_kind(DepthKind::Range);
    for camera in [ranged(1e-30, 0.0), ranged(1e-30, 0.1), ranged(8.0, 1e30)] {
        assert_names(camera.check(EIGHT), "focal length");
        assert_eq!(camera.with_depth_kind(DepthKind::Z).check(EIGHT), Ok(()));
    }
    for camera in [ranged(1e-16, 0.1), ranged(8.0, 1e17)] {
        assert!(draw(&scene, &camera, EIGHT).depth().iter().all(|depth| depth.is_finite()));
    }
}

#[test]
fn a_bad_target_is_refused() {
    let (scene, camera) = (Scene::new([wall(2.0)]), small_camera());
    let list = list_of(&scene, &camera, EIGHT);
    for mut renderer in each_engine() {
        for size in [Size::new(0, 8), Size::new(8, MAX_SIDE + 1), Size::new(u32::MAX, u32::MAX)] {
            assert_eq!(Buffers::new(size, Outputs::ALL), Err(Error::Size(size)));
            assert_eq!(renderer.render(&scene, &camera, Target::new(size)), Err(Error::Size(size)));
        }
        let (mut short, mut normals) = ([0.0; 63], [[0.0; 3]; 64]);
        assert_names(
            renderer.render(&scene, &camera, Target::new(EIGHT).with_luma(&mut short)),
            "64 luma",
        );
        assert_names(renderer.rasterize(&list, Target::new(Size::new(8, 9))), "size");
        assert_names(
            renderer.rasterize(&list, Target::new(EIGHT).with_normals(&mut normals)),
            "normals",
        );
    }
}

#[test]
fn a_bad_mesh_is_refused() {
    let (positions, triangles) = (vec![[0.0; 3]; 3], vec![[0, 1, 2]]);
    let bad_index = Mesh::new(&positions, &[[0, 1, 2], [0, 3, 1]]).unwrap_err();
    assert_eq!(bad_index, Error::Index { triangle: 1, index: 3, vertices: 3 });
    assert_names(Mesh::new(&positions, &triangles).unwrap().set_positions(&[]), "3 positions");

    let data = MeshData { positions, triangles, ..MeshData::default() };
    assert_names(Mesh::from_data(MeshData { faces: Some(vec![]), ..data.clone() }), "face ids");
    assert_names(
        Mesh::from_data(MeshData { normals: Normals::PerVertex(vec![]), ..data }),
        "normals",
    );
    assert_names(primitives::torus(1.0, 0.0, 8, 8), "size");
    assert_names(primitives::sphere(1.0, u32::MAX, u32::MAX), "limit");
}

#[test]
fn a_list_refuses_what_it_could_not_draw() {
    let mut list = DrawList::new(EIGHT, ProjectionKind::Perspective, Shading::Flat);
    let good = DrawTriangle { depth: [1.0; 3], ..DrawTriangle::default() };
    assert_names(list.push(DrawTriangle { x: [0.0, 0.0, 9000.0], ..good }), "corners");
    assert_names(list.push(DrawTriangle { y: [f32::NAN; 3], ..good }), "corners");
    assert_names(list.push(DrawTriangle { depth: [1.0, 0.0, 1.0], ..good }), "depth");
    assert_names(list.push(DrawTriangle { luma: [f32::INFINITY; 3], ..good }), "luma");
    assert_names(list.push(DrawTriangle { luma: [0.0, 0.5, 1.0], ..good }), "flat");
    assert!(list.is_empty());
}

#[test]
fn a_bad_film_is_refused() {
    let (scene, plain, blur) = (Scene::new([wall(2.0)]), Film::default(), Exposure::new(0.1));
    let bent = |k1| {
        plain.with_distortion(Distortion { radial: [k1, 0.0, 0.0, 0.0], ..Distortion::default() })
    };
    let (camera, strip) = (small_camera(), Size::new(MAX_SIDE, 1));
    let parallel = Camera::new(DAffine3::IDENTITY, Projection::Orthographic { height: 1.0 });
    let cases = [
        (plain.with_supersample(0), camera, EIGHT, "supersampling"),
        (plain.with_supersample(u32::MAX), camera, EIGHT, "supersampling"),
        (plain.with_supersample(2), camera, strip, "at most 16384"),
        (plain.with_exposure(Exposure::new(0.0)), camera, EIGHT, "shutter"),
        (plain.with_exposure(blur.with_samples(0)), camera, EIGHT, "samples"),
        (
            plain.with_exposure(blur.with_flow(FlowSearch { radius: 65, patch: 1 })),
            camera,
            EIGHT,
            "radius",
        ),
        (
            plain.with_exposure(blur.with_flow(FlowSearch { radius: 1, patch: 17 })),
            camera,
            EIGHT,
            "patch",
        ),
        (bent(f64::NAN), camera, EIGHT, "distortion"),
        (bent(0.1), parallel, EIGHT, "perspective"),
        (bent(0.1), pinhole(f64::NAN, EIGHT), EIGHT, "focal length"),
    ];
    let mut darkroom = Darkroom::default();
    for mut renderer in each_engine() {
        for (film, camera, size, cause) in cases {
            let (shot, mut buffers) =
                (|_| Ok((&scene, camera)), Buffers::new(size, Outputs::LUMA).unwrap());
            assert_names(
                darkroom.develop(&mut renderer, &film, shot, 0.0, &mut buffers, None),
                cause,
            );
        }
        let (shot, target) = (|_| Ok((&scene, camera)), Target::new(EIGHT));
        assert_names(
            darkroom.develop(&mut renderer, &plain, shot, 0.0, target, Some(&mut [])),
            "coverage",
        );
    }
}

#[test]
fn flow_refuses_pictures_of_another_size() {
    let (mut flow, mut renderer, search) =
        (Flow::default(), Renderer::new(), FlowSearch::default());
    assert_names(flow.align(&mut renderer, &[], &mut []), "estimated");
    assert_names(flow.estimate(&mut renderer, EIGHT, &[0.0; 64], &[0.0; 63], search), "current");
    flow.estimate(&mut renderer, EIGHT, &[0.0; 64], &[0.0; 64], search).unwrap();
    assert_names(flow.align(&mut renderer, &[0.0; 64], &mut [0.0; 65]), "aligned");
}

#[test]
fn bad_settings_are_refused_instead_of_replaced() {
    let projection = Projection::Perspective { fov_y: 1.0 };
    assert_names(Camera::look_at_rh(DVec3::ONE, DVec3::ONE, DVec3::Y, projection), "apart");
    assert_names(Camera::look_at_lh(DVec3::NAN, DVec3::ONE, DVec3::Y, projection), "finite");
    assert_names(Camera::look_at_rh(DVec3::ZERO, DVec3::ONE, DVec3::ZERO, projection), "up");
    assert_names(Renderer::with(Engine::Portable, 0), "0 threads");
    assert_names("avx3".parse::<Engine>(), "avx3");

    assert_names(Lens::new(0.0, Sensor::APS_C), "focal length");
    assert_names(Lens::NORMAL.dolly_zoom(-1.0, -2.0), "distance");
    assert_names(WorldUnit::new(-1.0), "unit");
    assert_names(Timeline::new(0.0, 30.0), "duration");
    assert_names(Timeline::new(1.0, f64::NAN), "frame rate");
    assert_names(Timeline::new(1e9, 1e9), "frames");
    assert_names(Track::new([]), "keyframe");
    assert_names(Track::new([(1.0, 0.0), (0.0, 0.0)]), "order");
}
