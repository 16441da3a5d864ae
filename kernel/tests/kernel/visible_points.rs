//! Point queries, against the scalar engine and a ray caster.

use proptest::prelude::*;
use trilane::batch::BatchRenderer;
use trilane::glam::{DAffine3, DVec2, DVec3};
use trilane::lens::{CameraModel, Fisheye};
use trilane::strategies::{Frame, Load};
use trilane::*;

use crate::support::*;

fn ask(renderer: &mut Renderer, scene: &Scene, view: &View, points: &[DVec3]) -> Vec<bool> {
    let mut visible = vec![true; points.len()];
    renderer.visible_points(scene, view, points, 0.0, &mut visible).unwrap();
    visible
}

/// The answers, on which all the engines must agree.
#[track_caller]
fn visible(scene: &Scene, camera: Camera, points: &[DVec3]) -> Vec<bool> {
    let view = View::new(camera, Size::new(16, 12));
    let renderers = each_engine().chain(simd_renderers());
    let mut all: Vec<_> = renderers.map(|mut it| ask(&mut it, scene, &view, points)).collect();
    assert!(all.iter().all(|answers| *answers == all[0]), "the engines disagree");
    all.swap_remove(0)
}

/// Whether any triangle crosses the line from `start` to just short of `point`, in `f64`.
fn is_blocked(scene: &Scene, vertices: &[DVec3], start: DVec3, point: DVec3) -> bool {
    scene.triangles().any(|corners| {
        let ([a, b, c], ray) = (corners.map(|vertex| vertices[vertex] - start), point - start);
        let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.dot(ray));
        let share = a.cross(b).dot(c) / sides.iter().sum::<f64>();
        let is_within = sides.iter().all(|&it| it >= 0.0) || sides.iter().all(|&it| it <= 0.0);
        is_within && share > 0.0 && share < 1.0 - 1e-7
    })
}

/// Compares the scene's own vertices with a ray caster, and counts the visible and the hidden.
fn check_against_rays(scene: &Scene, camera: Camera) -> [usize; 2] {
    let (vertices, projector) =
        (Vec::from_iter(scene.vertices()), camera.projector(Size::new(16, 12)));
    let (mut counts, to_world) = ([0; 2], camera.view.inverse());
    for (&point, is_visible) in vertices.iter().zip(visible(scene, camera, &vertices)) {
        let is_inside = |(at, _): (DVec2, f64)| at == at.clamp(DVec2::ZERO, DVec2::new(16.0, 12.0));
        if !projector.project(point).is_some_and(is_inside) {
            assert!(!is_visible, "{point} is out of the picture");
            continue;
        }
        let start = match camera.projection.kind() {
            ProjectionKind::Perspective => DVec3::ZERO,
            ProjectionKind::Orthographic => camera.view.transform_point3(point).with_z(0.0),
        };
        let is_hidden = is_blocked(scene, &vertices, to_world.transform_point3(start), point);
        assert_eq!(is_visible, !is_hidden, "{point} from {camera:?}");
        counts[usize::from(is_hidden)] += 1;
    }
    counts
}

#[test]
fn vertices_are_visible_as_a_ray_caster_finds_them_at_any_resolution() {
    let projections = [
        Projection::Perspective { fov_y: 1.0 },
        Projection::Perspective { fov_y: 2.9 },
        Projection::Orthographic { height: 4.0 },
    ];
    for (seed, projection) in projections.into_iter().cycle().take(9).enumerate() {
        let eye = DVec3::new(noise(seed) - 0.5, -0.7, [0.0, 2.8, 0.0][seed % 3]);
        let camera = Camera::look_at_rh(eye, 4.0 * DVec3::Z, DVec3::NEG_Y, projection).unwrap();
        let [seen, hidden] = check_against_rays(&still_life(seed), camera);
        assert!(seen > 50 && hidden > 50, "{seen} and {hidden}");
    }
}

#[test]
fn so_are_they_through_any_lens_and_behind_the_camera() {
    let projection = Projection::Pinhole(Intrinsics::panorama(Size::new(16, 12)));
    let models = [
        CameraModel::Equirectangular,
        CameraModel::Fisheye(Fisheye::default()),
        CameraModel::Pinhole,
    ];
    for (seed, model) in models.into_iter().cycle().take(6).enumerate() {
        let eye = DVec3::new(0.2, -1.3, 3.5);
        let target = if seed < 3 { DVec3::new(0.0, 0.0, 4.0) } else { DVec3::new(-2.0, 0.0, 4.0) };
        let camera = Camera::look_at_rh(eye, target, DVec3::Z, projection).unwrap();
        let [seen, hidden] =
            check_against_rays(&still_life(seed), camera.with_model(model).with_skew(0.2));
        assert!(seen > 50 && hidden > 50, "{seen} and {hidden}");
    }
}

#[test]
fn every_engine_and_thread_count_gives_the_same_answers() {
    let mut scalar = Renderer::with(Engine::Scalar, 1).unwrap();
    let mut renderers = simd_renderers();
    for (load, cases) in [(Load::Light, 300), (Load::Heavy, 12)] {
        for_all(cases, frames_with_lenses(load), |Frame { scene, camera, size }| {
            let (view, eye) = (View::new(camera, size), camera.view.inverse().translation);
            let own = scene.vertices().step_by(scene.vertex_count() as usize / 100 + 1);
            let points = Vec::from_iter(own.flat_map(|at| [at, eye.lerp(at, 1.3)]));
            let expected = ask(&mut scalar, &scene, &view, &points);
            for renderer in &mut renderers {
                prop_assert_eq!(
                    &ask(renderer, &scene, &view, &points),
                    &expected,
                    "{:?}",
                    renderer
                );
            }
            Ok(())
        });
    }
}

#[test]
fn a_surface_hides_none_of_its_own_points_at_any_slope_scale_or_place() {
    for (seed, scale) in [1e-12, 1e-3, 1.0, 1e4, 1e12].into_iter().cycle().take(20).enumerate() {
        let offset = DAffine3::from_translation(DVec3::splat([0.0, 5e6][seed % 2] * scale));
        let place = offset * DAffine3::from_scale(DVec3::splat(scale)) * turn(seed);
        let scene = Scene::new([square(1.0, 0.0).with_transform(place)]);
        let height = [3.0, 0.1, 1e-3][seed % 3];
        let [eye, target] =
            [[0.0, -3.0, height], [0.0; 3]].map(|it| place.transform_point3(it.into()));
        let camera =
            Camera::look_at_rh(eye, target, DVec3::Y, Projection::Perspective { fov_y: 1.5 });

        let on = |at: usize| DVec3::new(2.0 * noise(at) - 1.0, 2.0 * noise(at + 999) - 1.0, 0.0);
        let points = (0..200).map(|at| place.transform_point3(on(at))).chain(scene.vertices());
        assert!(
            !visible(&scene, camera.unwrap(), &Vec::from_iter(points)).contains(&false),
            "{seed}"
        );
    }
}

#[test]
fn nothing_is_seen_between_the_triangles_of_a_closed_mesh() {
    // From inside, so that triangles are clipped, and straight through its vertices and edges.
    let scene = Scene::new([Object::new(primitives::sphere(1.0, 5, 7).unwrap())]);
    let (vertices, eye) = (Vec::from_iter(scene.vertices()), DVec3::new(0.2, 0.1, -0.6));
    let edges = scene.triangles().map(|[a, b, _]| vertices[a].midpoint(vertices[b]));
    let points = Vec::from_iter(edges.chain(scene.vertices()).map(|at| eye.lerp(at, 1.01)));
    let camera =
        Camera::look_at_rh(eye, DVec3::Z, DVec3::Y, Projection::Perspective { fov_y: 3.0 })
            .unwrap();
    assert!(!visible(&scene, camera, &points).contains(&true));
    assert!(visible(&Scene::default(), camera, &points).contains(&true));
}

#[test]
fn points_in_clumps_get_the_same_answers() {
    let speck = DAffine3::from_translation(DVec3::new(0.1, 0.2, 4.0)) * turn(1);
    let ball = Object::new(primitives::sphere(0.01, 40, 60).unwrap()).with_transform(speck);
    let scene = Scene::new([ball, square(2.0, 9.0)]);
    let points = Vec::from_iter(scene.vertices().chain([DVec3::Z; 2000]));
    let seen = visible(&scene, small_camera(), &points).into_iter().filter(|&it| it).count();
    assert!((3000..3400).contains(&seen), "{seen}");
}

#[test]
fn only_what_the_camera_draws_hides_a_point() {
    let (point, camera) = ([DVec3::new(0.1, 0.2, 5.0)], small_camera());
    let behind = |object: Object, camera| visible(&Scene::new([object]), camera, &point)[0];
    assert!(!behind(wall(2.0), camera));
    assert!(behind(wall(2.0), camera.with_near(3.0)));
    assert!(!behind(wall(9.0), camera.with_near(6.0)) && !behind(wall(9.0), camera.with_far(4.0)));
    for cull in [Cull::Back, Cull::Front] {
        let is_drawn = covered(&draw_small([wall(2.0).with_cull(cull)])) > 0;
        assert_eq!(behind(wall(2.0).with_cull(cull), camera), !is_drawn);
    }
    let odd = [DVec3::NAN, DVec3::INFINITY, DVec3::ZERO, DVec3::NEG_Z, DVec3::new(9.0, 0.0, 1.0)];
    assert_eq!(visible(&Scene::default(), camera, &odd), [false; 5]);
}

#[test]
fn points_are_seen_through_cut_outs_as_pixels_are() {
    let map = texture_of(EIGHT, |x, y| [9, 9, 9, if (x + 2 * y) % 3 == 0 { 0 } else { 255 }]);
    let mut scene = Scene::new([screen(2.0, textured(map, Alpha::Mask { cutoff: 0.5 }))]);
    let (camera, projector) = (small_camera(), small_camera().projector(EIGHT));
    let center = |pixel: u32| DVec2::new((pixel % 8).into(), (pixel / 8).into()) + 0.5;
    let points = Vec::from_iter((0..64).filter_map(|it| projector.unproject(center(it), 5.0)));
    let holes = Vec::from_iter(draw(&scene, &camera, EIGHT).mask().iter().map(|&it| it == 0));
    assert!(holes.contains(&true) && holes.contains(&false));
    assert_eq!(visible(&scene, camera, &points), holes);
    scene.materials = Materials::Ignore;
    assert_eq!(visible(&scene, camera, &points), [false; 64]);
}

#[test]
fn the_tolerance_is_measured_square_to_the_surface() {
    let (scene, view) = (Scene::new([ramp()]), View::new(small_camera(), EIGHT));
    let points = [0.05, 0.2].map(|by| 2.0 * DVec3::Z + by * DVec3::new(-1.0, 0.0, 1.0).normalize());
    let (mut renderer, mut visible) = (Renderer::new(), [false; 2]);
    renderer.visible_points(&scene, &view, &points, 0.1, &mut visible).unwrap();
    assert_eq!(visible, [true, false]);
    assert!(renderer.visible_points(&scene, &view, &points, -1.0, &mut visible).is_err());
    assert!(renderer.visible_points(&scene, &view, &points, 0.0, &mut [false]).is_err());
}

#[test]
fn a_whole_panorama_sees_every_way_wherever_its_principal_point_is() {
    let scene = Scene::new([Object::new(primitives::sphere(1.0, 6, 8).unwrap())]);
    // These are on the seam and at the poles.
    let axes = DVec3::AXES.into_iter().flat_map(|axis| [0.5 * axis, -0.5 * axis]);
    let points = Vec::from_iter(scene.vertices().chain(axes));
    let renderer = &mut Renderer::new();
    for size in (1..=60).map(|height| Size::new(2 * height, height)) {
        let whole = Intrinsics::panorama(size);
        for (share, sign, skew) in
            [(1.0, 1.0, 0.0), (0.5, 1.0, 0.0), (0.0, -1.0, 0.0), (7.3, 1.0, 0.0), (1.0, 1.0, 0.4)]
        {
            let grid = Intrinsics { fx: whole.fx * sign, cx: whole.cx * share, ..whole };
            let camera = Camera::from_opencv(DAffine3::IDENTITY, Projection::Pinhole(grid));
            let camera = camera.with_model(CameraModel::Equirectangular).with_skew(skew);
            let seen = ask(renderer, &scene, &View::new(camera, size), &points);
            assert!(!seen.contains(&false), "{grid:?} with a skew of {skew}");
        }
    }
}

#[test]
fn a_batch_has_a_row_for_each_view() {
    let projection = Projection::Perspective { fov_y: 1.0 };
    let views = [5.0, -5.0].map(|z| View::new(facing_origin(z, projection), EIGHT));
    let (points, mut visible) = ([DVec3::NEG_Z, DVec3::ZERO, DVec3::Z], [false; 6]);
    let mut batch = BatchRenderer::from(Renderer::new());
    batch.visible_points(&Scene::new([cube()]), &views, &points, 0.0, &mut visible).unwrap();
    assert_eq!(visible, [true, false, false, false, false, true]);
}

#[test]
fn both_queries_look_through_the_films_lens() {
    let barrel = lens::Distortion { radial: [-0.1, 0.0, 0.0, 0.0], ..Default::default() };
    let size = Size::new(200, 200);
    let plain = View::new(pinhole(100.0, size), size);
    let (scene, point) = (Scene::default(), DVec3::new(1.08, 0.0, 1.0));
    let (bent, renderer) =
        (plain.with_film(plain.film.with_distortion(barrel)), &mut Renderer::new());
    for (view, expected) in [(plain, [false]), (bent, [true])] {
        assert_eq!(ask(renderer, &scene, &view, &[point]), expected);
        let (boxes, mut seen) = ([Bounds { min: point - 0.01, max: point + 0.01 }], [false]);
        renderer.visible_boxes(&scene, &view, &boxes, &mut seen).unwrap();
        assert_eq!(seen, expected);
    }
}
