//! Depth pyramids, and cameras from matrices.

use proptest::prelude::*;
use trilane::batch::BatchRenderer;
use trilane::glam::{BVec3, DAffine3, DMat4, DVec2, DVec3, DVec4};
use trilane::layers::Conventions;
use trilane::occlusion::{ClipSpace, DepthPyramid};
use trilane::strategies::{Frame, Load};
use trilane::*;

use crate::support::*;

fn depth_of(scene: &Scene, view: &View) -> Result<Vec<f32>> {
    let mut depth = vec![0.0; view.size.pixels()?];
    let target = Target::new(view.size).with_depth(&mut depth);
    Renderer::with(Engine::best(), 1)?.render(scene, &view.camera, target)?;
    Ok(depth)
}

fn ask(renderer: &mut Renderer, view: &View, depth: &[f32], boxes: &[Bounds]) -> Vec<bool> {
    let (mut pyramid, mut visible) = (DepthPyramid::default(), vec![true; boxes.len()]);
    pyramid.build(renderer, view, depth, Conventions::default()).unwrap();
    pyramid.visible_boxes(boxes, &mut visible).unwrap();
    visible
}

fn around(center: DVec3, reach: f64) -> Bounds {
    Bounds { min: center - reach, max: center + reach }
}

/// Boxes at the scene's vertices, before and behind them, and at the eye. Some are flat, some are
/// specks, and some are far larger than the scene.
fn boxes_in(scene: &Scene, camera: &Camera, seed: usize, count: usize) -> Vec<Bounds> {
    let eye = camera.view.inverse().translation;
    let ahead = camera.view.inverse().transform_point3(DVec3::Z);
    let anchors: Vec<_> = scene.vertices().filter(|it| it.is_finite()).chain([ahead]).collect();
    let boxes = (0..count).map(|index| {
        let dice = |turn: usize| noise(seed + 16 * index + turn);
        let pick =
            |turn: usize, values: &[f64]| values[(dice(turn) * values.len() as f64) as usize];
        let toward = anchors[(dice(0) * anchors.len() as f64) as usize] - eye;
        let center =
            eye + toward * pick(1, &[1.0, 1.0, 1.0, 0.0, -0.1, 0.01, 0.7, 1.001, 1.5, 9.0]);
        let size = toward.length() * pick(2, &[1e-4, 0.003, 0.02, 0.1, 0.1, 0.5, 3.0, 1e6]);
        let side = |turn| size * if dice(turn) < 0.2 { 0.0 } else { dice(turn) };
        let [low, high] = [3, 6].map(|turn| DVec3::from([0, 1, 2].map(|axis| side(turn + axis))));
        Bounds { min: center - low, max: center + high }
    });
    boxes.collect()
}

/// The box as a mesh in the world's coordinates, or as a cube that is scaled and moved.
fn solid(bounds: &Bounds, is_placed: bool) -> Scene {
    let mut mesh = primitives::cube(1.0).unwrap();
    if is_placed {
        let scale = DAffine3::from_scale(0.5 * (bounds.max - bounds.min));
        let transform = DAffine3::from_translation(bounds.center()) * scale;
        return Scene::new([Object::new(mesh).with_transform(transform)]);
    }
    let corner = |at: &[f32; 3]| {
        let is_high = BVec3::from(at.map(|it| it > 0.0));
        DVec3::select(is_high, bounds.max, bounds.min).as_vec3().to_array()
    };
    mesh.set_positions(&Vec::from_iter(mesh.positions().iter().map(corner))).unwrap();
    Scene::new([Object::new(mesh)])
}

/// Draws each box, and asks about it behind a wall that has a hole at one of its outermost or
/// nearest pixels. The hole is exactly as deep as the box. Returns how many boxes had pixels.
fn check_through_holes(view: &View, boxes: &[Bounds]) -> Result<usize, TestCaseError> {
    let (width, mut drawn) = (view.size.width as usize, 0);
    let (mut renderer, mut pyramid) = (Renderer::with(Engine::best(), 1)?, DepthPyramid::default());
    for (index, bounds) in boxes.iter().enumerate() {
        // A box past the limits of the renderer changes no pixel.
        let Ok(depth) = depth_of(&solid(bounds, index % 2 == 0), view) else { continue };
        let covered = (0..depth.len()).filter(|&pixel| depth[pixel] != EMPTY_DEPTH);
        let holes = [
            covered.clone().next(),
            covered.clone().next_back(),
            covered.clone().min_by_key(|pixel| pixel % width),
            covered.clone().max_by_key(|pixel| pixel % width),
            covered.min_by(|&a, &b| depth[a].total_cmp(&depth[b])),
        ];
        drawn += usize::from(holes[0].is_some());
        for hole in holes.into_iter().flatten() {
            let (mut wall, mut visible) = (vec![f32::NEG_INFINITY; depth.len()], [false]);
            wall[hole] = depth[hole];
            pyramid.build(&mut renderer, view, &wall, Conventions::default())?;
            pyramid.visible_boxes(&[*bounds], &mut visible)?;
            prop_assert!(visible[0], "{bounds:?} shows at pixel {hole}, depth {}", depth[hole]);
        }
    }
    Ok(drawn)
}

#[test]
fn a_box_that_would_change_a_pixel_is_never_hidden() {
    let mut drawn = 0;
    for_all(300, (frames_with_lenses(Load::Light), 0..1_usize << 40), |(frame, seed)| {
        let boxes = boxes_in(&frame.scene, &frame.camera, seed, 24);
        drawn += check_through_holes(&View::new(frame.camera, frame.size), &boxes)?;
        Ok(())
    });
    assert!(drawn > 1000, "only {drawn} boxes had pixels");
}

#[test]
fn nor_is_one_on_any_side_of_a_panorama() {
    let size = Size::new(128, 64);
    let camera = Camera::from_opencv(turn(3), Projection::Pinhole(Intrinsics::panorama(size)));
    let view = View::new(camera.with_model(lens::CameraModel::Equirectangular), size);
    let ball = Scene::new([Object::new(primitives::sphere(3.0, 9, 16).unwrap())]);
    assert!(check_through_holes(&view, &boxes_in(&ball, &camera, 0, 200)).unwrap() > 60);

    let boxes = [0.8, 2.0].map(|by| Vec::from_iter(ball.vertices().map(|at| around(by * at, 0.1))));
    let (depth, renderer) = (depth_of(&ball, &view).unwrap(), &mut Renderer::new());
    assert!(!ask(renderer, &view, &depth, &boxes[0]).contains(&false));
    assert!(!ask(renderer, &view, &depth, &boxes[1]).contains(&true));
}

#[test]
fn a_fisheye_that_sees_behind_itself_needs_no_kind_of_depth() {
    let size = Size::new(64, 64);
    let camera = pinhole(12.0, size).with_model(lens::CameraModel::Fisheye(Default::default()));
    let boxes = [0.3, 3.0].map(|by| around(by * DVec3::new(1.0, 0.0, -0.5), 0.1));
    let (scene, view, mut visible) = (Scene::new([cube()]), View::new(camera, size), [false; 2]);
    Renderer::new().visible_boxes(&scene, &view, &boxes, &mut visible).unwrap();
    assert_eq!(visible, [true, false]);
}

#[test]
fn every_engine_and_thread_count_gives_the_same_answers() {
    let (mut renderers, mut scalar) =
        (simd_renderers(), Renderer::with(Engine::Scalar, 1).unwrap());
    for (load, cases) in [(Load::Light, 150), (Load::Heavy, 20)] {
        for_all(
            cases,
            (frames_with_lenses(load), 0..1_usize << 40),
            |(Frame { scene, camera, size }, seed)| {
                let (view, boxes) = (View::new(camera, size), boxes_in(&scene, &camera, seed, 101));
                let depth = depth_of(&scene, &view)?;
                let expected = ask(&mut scalar, &view, &depth, &boxes);
                for renderer in &mut renderers {
                    prop_assert_eq!(
                        &ask(renderer, &view, &depth, &boxes),
                        &expected,
                        "{:?}",
                        renderer
                    );
                }
                Ok(())
            },
        );
    }
}

#[test]
fn most_boxes_that_change_nothing_are_hidden() {
    let (scene, size) = (still_life(1), Size::new(320, 240));
    let view = View::new(pinhole(200.0, size), size);
    let depth = depth_of(&scene, &view).unwrap();
    let boxes = Vec::from_iter(scene.vertices().step_by(2).map(|at| around(1.1 * at, 0.03)));
    let visible = ask(&mut Renderer::new(), &view, &depth, &boxes);

    let (mut hidden, mut missed) = (0, 0);
    for (bounds, is_visible) in boxes.iter().zip(visible) {
        let own = depth_of(&solid(bounds, false), &view).unwrap();
        let shows = own.iter().zip(&depth).any(|(own, depth)| own < depth);
        assert!(is_visible || !shows);
        hidden += usize::from(!shows);
        missed += usize::from(!shows && is_visible);
    }
    assert!(hidden > 100 && 5 * missed < hidden, "{missed} of {hidden} were missed");
}

#[test]
fn boxes_out_of_view_are_hidden_and_those_not_finite_are_visible() {
    let view = View::new(small_camera().with_near(1.0).with_far(50.0), EIGHT);
    let cases = [
        (around(DVec3::new(0.0, 0.0, 5.0), 1.0), true),
        (around(DVec3::new(0.0, 0.0, 5.0), 0.0), true),
        (around(DVec3::new(0.0, 0.0, 5.0), -1.0), true),
        (around(DVec3::ZERO, 2.0), true),
        (around(DVec3::ZERO, 1e300), true),
        (around(DVec3::ZERO, f64::INFINITY), true),
        (around(DVec3::new(f64::NAN, 0.0, -5.0), 1.0), true),
        (around(DVec3::ZERO, 0.5), false),
        (around(DVec3::new(0.0, 0.0, -5.0), 1.0), false),
        (around(DVec3::new(9.0, 0.0, 0.0), 2.0), false),
        (around(DVec3::new(0.0, 9.0, 5.0), 1.0), false),
        (around(DVec3::new(0.0, 0.0, 60.0), 1.0), false),
    ];
    for mut renderer in each_engine() {
        let visible = ask(&mut renderer, &view, &[EMPTY_DEPTH; 64], &cases.map(|case| case.0));
        assert_eq!(visible, cases.map(|case| case.1), "{renderer:?}");
    }
}

#[test]
fn empty_depth_is_read_by_the_buffers_own_conventions() {
    let (view, far) = (View::new(small_camera(), EIGHT), [around(9.0 * DVec3::Z, 0.1)]);
    let mut pyramid = DepthPyramid::default();
    for mut renderer in each_engine() {
        for (depth, empty, expected) in
            [(0.0, 0.0, true), (2.0, 0.0, false), (-1.0, -1.0, true), (f32::NAN, f32::NAN, true)]
        {
            let (conventions, mut visible) =
                (Conventions::default().with_empty_depth(empty), [false]);
            pyramid.build(&mut renderer, &view, &[depth; 64], conventions).unwrap();
            pyramid.visible_boxes(&far, &mut visible).unwrap();
            assert_eq!(visible, [expected], "{depth} with {empty} for empty");
        }
    }
}

#[test]
fn a_pyramid_that_failed_to_build_gives_no_stale_answers() {
    let (view, renderer) = (View::new(small_camera(), EIGHT), &mut Renderer::new());
    let (mut pyramid, boxes) = (DepthPyramid::default(), [around(DVec3::Z, 0.1)]);
    pyramid.build(renderer, &view, &[1.0; 64], Conventions::default()).unwrap();
    assert!(matches!(pyramid.visible_boxes(&boxes, &mut []), Err(Error::Length { .. })));
    assert!(pyramid.build(renderer, &view, &[1.0; 63], Conventions::default()).is_err());
    let error = pyramid.visible_boxes(&boxes, &mut [false]).unwrap_err();
    assert_eq!(error.to_string(), "a depth pyramid must be built before it is asked");
}

#[test]
fn a_batch_has_a_row_for_each_view() {
    let projection = Projection::Perspective { fov_y: 1.0 };
    let views = [5.0, -5.0].map(|z| View::new(facing_origin(z, projection), Size::new(40, 30)));
    let (scene, mut visible) = (Scene::new([cube()]), [false; 6]);
    let boxes = [-2.0, 0.0, 2.0].map(|z| around(z * DVec3::Z, 0.1));
    let mut batch = BatchRenderer::from(Renderer::new());
    batch.visible_boxes(&scene, &views, &boxes, &mut visible).unwrap();
    assert_eq!(visible, [true, false, false, false, false, true]);
    batch.visible_boxes(&scene, &views, &[], &mut []).unwrap();
}

/// An off-centre projection of a camera that looks along -z, with z from `depths[0]` at 0.5 to
/// `depths[1]` at `far`.
fn projection(is_perspective: bool, up: f64, [first, last]: [f64; 2], far: f64) -> DMat4 {
    let (depth, one) = (DVec4::NEG_Z, DVec4::W);
    let (w, z) = if is_perspective {
        let slope = (first - last) / (2.0 - 1.0 / far);
        (depth, (first - 2.0 * slope) * depth + slope * one)
    } else {
        (one, first * one + (last - first) / (far - 0.5) * (depth - 0.5 * one))
    };
    DMat4::from_cols(0.7 * DVec4::X + 0.1 * w, up * (1.2 * DVec4::Y - 0.2 * w), z, w).transpose()
}

#[test]
fn a_matrix_gives_the_camera_that_a_gpu_would_be() {
    let spaces = [
        (ClipSpace::OPENGL, 1.0, [-1.0, 1.0]),
        (ClipSpace::DIRECT3D, 1.0, [0.0, 1.0]),
        (ClipSpace::VULKAN, -1.0, [0.0, 1.0]),
        (ClipSpace::OPENGL.reversed_z(), 1.0, [1.0, -1.0]),
        (ClipSpace::VULKAN.reversed_z(), -1.0, [1.0, 0.0]),
    ];
    let kinds = [(true, 100.0), (true, f64::INFINITY), (false, 100.0)];
    let cases = spaces.into_iter().flat_map(|space| kinds.map(|kind| (space, kind)));
    for (seed, ((space, up, depths), (is_perspective, far))) in cases.enumerate() {
        let hand = DAffine3::from_scale(DVec3::new(1.0, 1.0, [1.0, -1.0][seed % 2]));
        let pose = DAffine3::from_translation(DVec3::new(3.0, -2.0, 7.0)) * turn(seed) * hand;
        let exact = projection(is_perspective, up, depths, far) * DMat4::from(pose);
        let camera = Camera::from_view_projection(exact.as_mat4().as_dmat4(), space).unwrap();

        let start = if is_perspective { 0.0 } else { 0.5 };
        assert!((camera.near.unwrap() + start - 0.5).abs() < 1e-4, "{camera:?}");
        assert_eq!(camera.far.is_some(), far.is_finite(), "{camera:?}");
        assert!(camera.far.is_none_or(|it| (it + start - far).abs() < 0.1), "{camera:?}");

        let point = pose.inverse().transform_point3(DVec3::new(0.3, -0.4, -6.0));
        let (clip, size) = (exact.project_point3(point), Size::new(300, 100));
        let (DVec2 { x, y }, depth) = camera.projector(size).project(point).unwrap();
        assert_close(x, 150.0 * (1.0 + clip.x));
        assert_close(y, 50.0 * (1.0 - up * clip.y));
        assert_close(depth + start, 6.0);
    }
}

#[test]
fn matrices_that_are_no_camera_are_refused() {
    let good = projection(true, 1.0, [0.0, 1.0], 100.0);
    let oblique = DMat4 { x_axis: good.x_axis + 0.3 * DVec4::Z, ..good };
    let flat = DMat4 { y_axis: DVec4::ZERO, ..good };
    for (matrix, space, cause) in [
        (DMat4::NAN, ClipSpace::DIRECT3D, "finite"),
        (DMat4::ZERO, ClipSpace::DIRECT3D, "invertible"),
        (flat, ClipSpace::DIRECT3D, "invertible"),
        (oblique, ClipSpace::DIRECT3D, "near plane"),
        (good, ClipSpace::DIRECT3D.reversed_z(), "reversed"),
    ] {
        let error = Camera::from_view_projection(matrix, space).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
