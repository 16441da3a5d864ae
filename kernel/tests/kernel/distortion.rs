//! Lens distortion, against OpenCV's model and rays in `f64`.

use trilane::film::Film;
use trilane::glam::{DAffine3, DVec2};
use trilane::lens::Distortion;
use trilane::*;

use crate::support::*;

const SIZE: Size = Size::new(120, 90);
const FOCAL: f64 = 100.0;

const BARREL: Distortion = Distortion {
    radial: [-0.28, 0.09, -0.01, 0.0],
    divisor: [0.0; 3],
    tangential: [0.002, -0.004],
};
const PINCUSHION: Distortion =
    Distortion { radial: [0.3, 0.05, 0.0, 0.02], divisor: [0.0; 3], tangential: [-0.01, 0.005] };
const RATIONAL: Distortion = Distortion {
    radial: [2.1, 0.7, 0.03, 0.0],
    divisor: [2.5, 1.3, 0.15],
    tangential: [0.001, 0.003],
};
const LENSES: [Distortion; 3] = [BARREL, PINCUSHION, RATIONAL];

fn through(lens: Distortion, supersample: u32, scene: &Scene) -> (Buffers, Vec<f32>) {
    let film = Film::default().with_distortion(lens).with_supersample(supersample);
    develop(&film, |_| (scene.clone(), pinhole(FOCAL, SIZE)), SIZE)
}

/// The ray that lands on `point`, by a slow and sure iteration.
fn undistort(lens: Distortion, point: [f64; 2]) -> [f64; 2] {
    let closer =
        |ray: DVec2, _| ray + 0.5 * (DVec2::from(point) - DVec2::from(lens.distort(ray.into())));
    (0..200).fold(DVec2::ZERO, closer).into()
}

#[test]
fn the_model_is_opencvs() {
    // From `cv2.projectPoints`, with the identity for a camera matrix.
    for (lens, expected) in [
        (BARREL, [0.45344548000000007, -0.27220328800000004]),
        (RATIONAL, [0.4498625493361597, -0.26896552960169584]),
    ] {
        assert!(DVec2::from(lens.distort([0.5, -0.3])).abs_diff_eq(expected.into(), 1e-12));
    }
}

#[test]
fn points_land_within_half_a_pixel_of_the_model() {
    let points: Vec<_> =
        (0..35).map(|at| [f64::from(at % 7 - 3) * 0.16, f64::from(at / 7 - 2) * 0.17]).collect();
    let dot = |&[x, y]: &[f64; 2]| {
        square(0.0226, 1.0).with_transform(DAffine3::from_translation([x, y, 0.0].into()))
    };
    let scene = Scene::new(points.iter().map(dot));
    for lens in LENSES {
        let (picture, _) = through(lens, 1, &scene);
        let (_, coverage) = through(lens, 4, &scene);
        for (id, &point) in (0..).zip(&points) {
            let expected = DVec2::from(lens.distort(point)) * FOCAL + DVec2::new(60.0, 45.0);
            let by_id = middle(expected, |pixel| f32::from(picture.object_ids()[pixel] == id));
            assert!(by_id.abs_diff_eq(expected, 0.5), "{by_id} is not {expected}");
            let by_coverage = middle(expected, |pixel| coverage[pixel]);
            assert!(by_coverage.abs_diff_eq(expected, 0.25), "{by_coverage} is not {expected}");
        }
    }
}

/// The weighted mean of the pixel centres within 6 pixels of a point.
fn middle(around: DVec2, weight: impl Fn(usize) -> f32) -> DVec2 {
    let center = |pixel: usize| DVec2::new((pixel % 120) as f64, (pixel / 120) as f64) + 0.5;
    let near = (0..120 * 90).filter(|&pixel| center(pixel).distance(around) < 6.0);
    let sum: glam::DVec3 =
        near.map(|pixel| center(pixel).extend(1.0) * f64::from(weight(pixel))).sum();
    sum.truncate() / sum.z
}

#[test]
fn depth_is_taken_along_each_pixels_own_ray_right_up_to_the_corners() {
    // It stays within the guard band. Clipping would leave a sliver, whose depth the rule takes
    // from snapped corners, with a lens or without.
    let slope =
        quad([[-1.9, -4.0, 0.1], [90.0, -90.0, 92.0], [90.0, 90.0, 92.0], [-1.9, 4.0, 0.1]]);
    let scene = Scene::new([slope]);
    let rays = RayCaster::new(&scene, &pinhole(FOCAL, SIZE), SIZE);
    for lens in LENSES {
        let (picture, coverage) = through(lens, 2, &scene);
        assert!(coverage.iter().all(|&share| share == 1.0));
        for (pixel, &depth) in picture.depth().iter().enumerate() {
            assert_close(depth, rays.cast(undistort(lens, rays.point(pixel))).unwrap().depth);
        }
    }
}

#[test]
fn every_buffer_agrees_with_bent_rays() {
    for (seed, lens) in LENSES.into_iter().enumerate() {
        let scene = still_life(seed);
        let rays = RayCaster::new(&scene, &pinhole(FOCAL, SIZE), SIZE);
        let (picture, _) = through(lens, 1, &scene);
        let agrees = |&pixel: &usize| match rays.cast(undistort(lens, rays.point(pixel))) {
            None => picture.depth()[pixel] == EMPTY_DEPTH,
            Some(hit) => {
                let lambert = hit.normal.dot(glam::dvec3(0.6, 0.7, -1.0).normalize()).max(0.0);
                [picture.object_ids()[pixel], picture.face_ids()[pixel]] == [hit.object, hit.face]
                    && (f64::from(picture.depth()[pixel]) / hit.depth - 1.0).abs() < 1e-5
                    && hit.normal.abs_diff_eq(picture.normals()[pixel].map(f64::from).into(), 1e-4)
                    && (f64::from(picture.luma()[pixel]) - lambert).abs() < 1e-4
            }
        };
        // Only a ray that passes within the snapping of an edge may differ.
        let wrong = (0..120 * 90).filter(|pixel| !agrees(pixel)).count();
        assert!(wrong * 1000 < covered(&picture), "{wrong} pixels differ through {lens:?}");
    }
}

#[test]
fn pixels_past_the_fold_of_a_lens_are_empty() {
    // r - r³ is greatest at 0.385, and has false solutions on the far side of the axis.
    let lens = Distortion { radial: [-1.0, 0.0, 0.0, 0.0], ..Distortion::default() };
    let scene = Scene::new([square(50.0, 1.0)]);
    let (picture, _) = through(lens, 1, &scene);
    let rays = RayCaster::new(&scene, &pinhole(FOCAL, SIZE), SIZE);
    for (pixel, &depth) in picture.depth().iter().enumerate() {
        let radius = DVec2::from(rays.point(pixel)).length();
        assert!(radius > 0.384 || depth == 1.0, "at {radius}");
        assert!(radius < 0.386 || depth == EMPTY_DEPTH, "at {radius}");
    }
}

#[test]
fn shadows_per_pixel_are_bent_with_the_rest() {
    let caster =
        square(0.25, 1.0).with_transform(DAffine3::from_translation([1.5, 0.0, 0.0].into()));
    let mut scene = Scene::new([square(3.0, 2.0), caster]);
    (scene.light, scene.shadows) = (Light::World([1.0, 0.0, -1.0].into()), Shadows::Pixel);
    let (picture, _) = through(BARREL, 1, &scene);
    let row = &picture.luma()[45 * 120..][..120];
    let edges =
        [0.125, 0.375].map(|x| (BARREL.distort([x, 0.0])[0] * FOCAL + 60.0).round() as usize);
    assert!((0..120).filter(|&x| row[x] < 0.48).eq(edges[0]..edges[1]), "{row:?}");
}

#[test]
fn a_camera_brings_its_lens_to_every_render() {
    let (scene, camera) = (still_life(0), pinhole(FOCAL, SIZE).with_model(BARREL));
    let (expected, _) = through(BARREL, 1, &scene);
    let mut found = Buffers::new(SIZE, Outputs::ALL).unwrap();
    Renderer::new().render(&scene, &camera, &mut found).unwrap();
    found.matches(&expected).unwrap();

    let listed = Renderer::new().draw_list(&scene, &camera, SIZE, &mut DrawList::default());
    assert!(listed.unwrap_err().to_string().contains("lens distortion"));
}
