//! Every camera model: its rays, and what they see.

use proptest::prelude::*;
use trilane::glam::{DAffine3, DVec2, DVec3, dvec3};
use trilane::lens::{CameraModel, Distortion, Fisheye};
use trilane::strategies::{Frame, Load, camera_models, frames};
use trilane::*;

use crate::support::*;

type Pixel = [f64; 2];

/// Models with the pixels that pycolmap 4.2.1 gives for (-1.2, 0.7, 2) and (1.5, 0.9, 1), at focal
/// lengths of 300 and 310 and a principal point of (321, 238).
const MODELS: [(&str, &[f64], [Pixel; 2]); 7] = [
    (
        "OPENCV_FISHEYE",
        &[-0.04, 0.01, -0.003, 0.0005],
        [[165.805870, 331.547573], [581.939179, 399.782291]],
    ),
    ("FOV", &[0.9], [[150.820345, 340.580514], [617.261216, 421.681954]]),
    (
        "THIN_PRISM_FISHEYE",
        &[-0.04, 0.01, 0.002, -0.001, -0.003, 0.0005, 0.0015, -0.0007],
        [[165.503654, 331.911605], [582.202571, 400.288329]],
    ),
    (
        "RAD_TAN_THIN_PRISM_FISHEYE",
        &[
            -0.04, 0.01, -0.003, 0.0005, 0.0001, -2e-5, 0.002, -0.001, 0.0015, -0.0004, -0.0007,
            0.0002,
        ],
        [[166.581745, 331.116553], [583.563183, 399.721277]],
    ),
    ("DIVISION", &[-0.2], [[155.656465, 337.665408], [636.029082, 433.318031]]),
    ("FISHEYE", &[], [[163.677986, 332.830214], [591.489532, 405.703510]]),
    ("EUCM", &[0.6, 1.1], [[163.428822, 332.980404], [593.117313, 406.712734]]),
];

fn panorama(size: Size) -> Camera {
    let projection = Projection::Pinhole(Intrinsics::panorama(size));
    Camera::from_opencv(DAffine3::IDENTITY, projection).with_model(CameraModel::Equirectangular)
}

/// Each model, so wide that it sees behind itself if it can.
fn wide_cameras(size: Size) -> impl Iterator<Item = Camera> {
    let lenses = MODELS.map(|(name, terms, _)| CameraModel::named(name, terms).unwrap());
    let camera = pinhole(f64::from(size.width) / 4.5, size).with_depth_kind(DepthKind::Range);
    lenses.into_iter().map(move |lens| camera.with_model(lens)).chain([panorama(size)])
}

fn center(pixel: usize, size: Size) -> DVec2 {
    DVec2::new((pixel % size.width as usize) as f64, (pixel / size.width as usize) as f64) + 0.5
}

#[test]
fn the_models_are_colmaps() {
    let size = Size::new(640, 480);
    let lens = Projection::Pinhole(Intrinsics { fx: 300.0, fy: 310.0, cx: 321.0, cy: 238.0, size });
    let camera = Camera::from_opencv(DAffine3::IDENTITY, lens);
    let cases = MODELS.map(|(name, terms, pixels)| {
        (camera.with_model(CameraModel::named(name, terms).unwrap()).projector(size), pixels)
    });
    let size = Size::new(640, 320);
    let whole =
        (panorama(size).projector(size), [[264.953322, 189.698995], [420.106547, 207.164007]]);
    for (projector, pixels) in cases.into_iter().chain([whole]) {
        for (point, expected) in
            [dvec3(-1.2, 0.7, 2.0), dvec3(1.5, 0.9, 1.0)].into_iter().zip(pixels)
        {
            let (pixel, depth) = projector.project(point).unwrap();
            assert!(pixel.abs_diff_eq(expected.into(), 1e-6), "{pixel} in {projector:?}");
            assert!(projector.unproject(pixel, depth).unwrap().abs_diff_eq(point, 1e-7));
        }
    }
}

#[test]
fn each_pixel_shows_the_nearest_surface_along_its_own_ray() {
    let size = Size::new(150, 100);
    let mut scene = still_life(2);
    let around = scene
        .objects
        .iter()
        .enumerate()
        .map(|(at, it)| it.clone().with_transform(turn(at) * it.transform));
    scene.objects = around.collect();
    for camera in wide_cameras(size) {
        let (picture, projector) = (draw(&scene, &camera, size), camera.projector(size));
        let rays = RayCaster::new(&scene, &camera, size);
        let agrees = |&pixel: &usize| {
            let ray = projector.unproject(center(pixel, size), 1.0);
            match ray.and_then(|ray| rays.cast_along(DVec3::ZERO, camera.view.matrix3 * ray)) {
                None => picture.depth()[pixel] == EMPTY_DEPTH,
                Some(hit) => {
                    [picture.object_ids()[pixel], picture.face_ids()[pixel]]
                        == [hit.object, hit.face]
                        && (f64::from(picture.depth()[pixel]) / hit.depth - 1.0).abs() < 1e-3
                        && hit
                            .normal
                            .abs_diff_eq(picture.normals()[pixel].map(f64::from).into(), 1e-4)
                }
            }
        };
        let wrong = (0..150 * 100).filter(|pixel| !agrees(pixel)).count();
        assert!(
            wrong * 500 < covered(&picture),
            "{wrong} pixels differ through {:?}",
            camera.model
        );
    }
}

#[test]
fn a_closed_mesh_leaves_no_ray_empty_even_between_planes() {
    let size = Size::new(700, 400);
    let ball = Object::new(primitives::sphere(3.0, 40, 80).unwrap());
    for camera in wide_cameras(size) {
        for room in [cube(), ball.clone().with_transform(turn(1))] {
            let mut buffers = Buffers::new(size, Outputs::MASK).unwrap();
            Renderer::new().render(&Scene::new([room]), &camera, &mut buffers).unwrap();
            let projector = camera.projector(size);
            for (pixel, &mask) in buffers.mask().iter().enumerate() {
                let has_ray = projector.unproject(center(pixel, size), 1.0).is_some();
                assert_eq!(mask == 1, has_ray, "pixel {pixel} through {:?}", camera.model);
            }
        }
    }
}

/// The reference shares the engines' table of samples, so only this checks the table itself.
#[test]
fn through_any_lens_a_pixels_sample_is_on_its_ray_or_it_has_neither() {
    let (room, mut renderers) = (Scene::new([cube()]), Vec::from_iter(each_engine()));
    let stretches = prop::sample::select(&[1.0, 1.0, 0.8, -1.0]);
    let skews = prop::sample::select(&[0.0, 0.0, 0.1]);
    let grids = (0.1..1.2, [0.2..0.8, 0.2..0.8], stretches, skews);
    let strategy = (camera_models(), 1..=200_u32, 1..=100_u32, grids);
    for_all(150, strategy, |(model, width, height, (zoom, [x, y], stretch, skew))| {
        let (size, focal) = (Size::new(width, height), zoom * f64::from(width.max(height)));
        let (cx, cy) = (x * f64::from(width), y * f64::from(height));
        let grid = Intrinsics { fx: focal, fy: focal * stretch, cx, cy, size };
        let camera = Camera::from_opencv(turn(width as usize), Projection::Pinhole(grid));
        let camera = camera.with_model(model).with_skew(skew).with_depth_kind(DepthKind::Range);
        let (projector, pixels) = (camera.projector(size), 0..size.pixels()?);
        let rays = Vec::from_iter(pixels.map(|it| projector.unproject(center(it, size), 1.0)));

        let mut drawn = Buffers::new(size, Outputs::MASK | Outputs::POINTS)?;
        for renderer in &mut renderers {
            renderer.render(&room, &camera, &mut drawn)?;
            for (pixel, ray) in rays.iter().enumerate() {
                prop_assert_eq!(drawn.mask()[pixel] == 1, ray.is_some(), "pixel {}", pixel);
                let seen = DVec3::from(drawn.points()[pixel].map(f64::from)).normalize();
                // In pixels at the principal point. The limit is one step of snapping.
                let miss = ray.map_or(0.0, |ray| ray.distance(seen) * focal);
                prop_assert!(miss < 1.0 / 256.0, "pixel {pixel} is off by {miss} on {renderer:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_negligible_lens_gives_the_pinholes_bytes() {
    let lens = Distortion { radial: [1e-9, 0.0, 0.0, 0.0], ..Distortion::default() };
    for (focal, size) in [(30.0, Size::new(61, 47)), (700.0, Size::new(640, 480))] {
        let mut scene = still_life(0);
        (scene.shading, scene.shadows, scene.shadow_map_size) =
            (Shading::Smooth, Shadows::Pixel, Some(200));
        let camera = pinhole(focal, size);
        draw(&scene, &camera.with_model(lens), size).matches(&draw(&scene, &camera, size)).unwrap();
    }
}

#[test]
fn a_view_that_sees_behind_itself_needs_range() {
    let (scene, camera) =
        (Scene::new([cube()]), pinhole(2.0, EIGHT).with_model(Fisheye::default()));
    for mut renderer in each_engine() {
        let mut render = |camera: Camera, outputs| {
            renderer.render(&scene, &camera, &mut Buffers::new(EIGHT, outputs).unwrap())
        };
        assert_eq!(render(camera, Outputs::DEPTH), Err(Error::NeedsRange));
        assert_eq!(render(camera.with_far(9.0), Outputs::MASK), Err(Error::NeedsRange));
        assert_eq!(render(camera, Outputs::ALL - Outputs::DEPTH), Ok(()));
        assert_eq!(render(camera.with_depth_kind(DepthKind::Range), Outputs::DEPTH), Ok(()));
    }
}

#[test]
fn depth_is_z_right_out_to_the_side_of_a_fisheye() {
    let size = Size::new(200, 8);
    let camera = pinhole(66.0, size).with_model(Fisheye::default());
    let scene = Scene::new([square(900.0, 1.0), square(900.0, 2.0), square(900.0, 3.0)]);
    let depths = |camera: Camera| draw(&scene, &camera, size).depth().to_vec();
    depths(camera).into_iter().for_each(|depth| assert_close(depth, 1.0));
    depths(camera.with_near(1.5)).into_iter().for_each(|depth| assert_close(depth, 2.0));
    assert_eq!(depths(camera.with_far(0.5)), [EMPTY_DEPTH; 1600]);
}

#[test]
fn skew_and_orthophotos_put_points_where_their_matrices_do() {
    let size = Size::new(64, 48);
    let grid = Intrinsics { fx: 30.0, fy: 20.0, cx: 20.0, cy: 10.0, size };
    let scene = Scene::new([
        square(0.02, 2.0).with_transform(DAffine3::from_translation(dvec3(0.5, 1.0, 0.0)))
    ]);
    let cases = [
        (Projection::Pinhole(Intrinsics { cy: 10.5, ..grid }), 0.2, [30, 20]),
        (Projection::Orthophoto(Intrinsics { cx: 20.5, cy: 10.5, ..grid }), 0.0, [35, 30]),
    ];
    for (projection, skew, [x, y]) in cases {
        let picture = draw(
            &scene,
            &Camera::from_opencv(DAffine3::IDENTITY, projection).with_skew(skew),
            size,
        );
        assert_eq!((covered(&picture), picture.depth()[y * 64 + x]), (1, 2.0));
    }
}

#[test]
fn light_frames_through_any_lens_match_the_reference() {
    frames_match_the_reference(Load::Light, 400);
}

#[test]
fn heavy_frames_through_any_lens_match_the_reference() {
    frames_match_the_reference(Load::Heavy, 16);
}

fn frames_match_the_reference(load: Load, cases: u32) {
    let mut renderers = simd_renderers();
    let frames = frames(load).prop_filter("is parallel", |it| {
        it.camera.projection.kind() == ProjectionKind::Perspective
    });
    let turns = prop::sample::select(&[0.0, 0.0, 1.3, 3.0]);
    let strategy = (frames, camera_models(), 0.15..1.0, turns, any::<bool>(), subsets());
    for_all(
        cases,
        strategy,
        |(Frame { scene, mut camera, size }, lens, zoom, turn, is_range, subset)| {
            // A wider view, turned away from the scene, puts that on the planes to the side and behind.
            let grid = camera.intrinsics(size);
            camera.projection =
                Projection::Pinhole(Intrinsics { fx: grid.fx * zoom, fy: grid.fy * zoom, ..grid });
            camera.view = DAffine3::from_rotation_y(turn) * camera.view;
            (camera.model, camera.depth) = (lens, is_range.then_some(DepthKind::Range));

            let mut expected = Picture::new(size, Outputs::ALL);
            if reference::render(&scene, &camera, expected.target()) == Err(Error::NeedsRange) {
                camera.depth = Some(DepthKind::Range);
                reference::render(&scene, &camera, expected.target())?;
            }
            for renderer in &mut renderers {
                for outputs in [Outputs::ALL, subset] {
                    let mut picture = Picture::new(size, outputs);
                    renderer.render(&scene, &camera, picture.target())?;
                    picture.matches(&expected, (&renderer, outputs))?;
                }
            }
            Ok(())
        },
    );
}

/// Snapping moves edges, so a few pixels show another face than an exact ray does.
#[test]
fn no_lens_has_more_than_twice_a_pinholes_share_of_wrong_faces() {
    let size = Size::new(180, 120);
    let ball = Object::new(primitives::sphere(3.0, 12, 24).unwrap());
    let wrong_share = |camera: Camera| {
        let (projector, mut counts) = (camera.projector(size), [0.0; 2]);
        // Each is turned, so that no edge runs along a row of pixels.
        for scene in (1..4).map(|seed| Scene::new([ball.clone().with_transform(turn(seed))])) {
            let (picture, rays) =
                (draw(&scene, &camera, size), RayCaster::new(&scene, &camera, size));
            let rows = picture.face_ids().windows(2).enumerate();
            // Lenses show more edges than a pinhole does, so the share is of the pixels beside one.
            for (pixel, _) in rows.filter(|(_, faces)| faces[0] != faces[1]) {
                for pixel in [pixel, pixel + 1] {
                    let Some(ray) = projector.unproject(center(pixel, size), 1.0) else { continue };
                    let hit = rays.cast_along(DVec3::ZERO, camera.view.matrix3 * ray);
                    counts[usize::from(
                        hit.is_some_and(|it| it.face == picture.face_ids()[pixel]),
                    )] += 1.0;
                }
            }
        }
        counts[0] / counts[1]
    };
    let plain = pinhole(60.0, size);
    let (limit, pincushion) = (2.0 * wrong_share(plain), [0.3, 0.0, 0.0, 0.0]);
    assert!(limit > 0.0);
    let pincushion = plain.with_model(Distortion { radial: pincushion, ..Distortion::default() });
    for camera in wide_cameras(size).chain([pincushion]) {
        let share = wrong_share(camera);
        assert!(share <= limit, "{share} is over {limit} through {:?}", camera.model);
    }
}
