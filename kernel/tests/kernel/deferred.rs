//! Triangle ids, barycentrics, points and range.

use proptest::prelude::*;
use trilane::glam::{DAffine3, DVec2, DVec3, Vec3};
use trilane::lens::CameraModel;
use trilane::*;

use crate::support::*;

const SIZE: Size = Size::new(160, 120);

fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

#[test]
fn barycentrics_weigh_the_callers_vertices_in_the_callers_order() {
    let corners = [[-2.0, -2.0, 2.0], [6.0, -2.0, 2.0], [-2.0, 2.0, 2.0]];
    // Pixel (5, 2) sees (0.375, -0.375, 2).
    let weights = [0.296_875, 0.296_875, 0.406_25];
    for order in [[0, 1, 2], [1, 2, 0], [2, 1, 0]] {
        let picture = draw_small([wall(9.0), Object::new(Mesh::new(&corners, &[order]).unwrap())]);
        assert_eq!((picture.triangle_ids()[21], picture.points()[21]), (2, [0.375, -0.375, 2.0]));
        let expected = order.map(|vertex| weights[vertex as usize]);
        assert!(widen(picture.barycentrics()[21]).abs_diff_eq(expected.into(), 1e-6), "{order:?}");
    }
    let empty = draw_small([]);
    assert_eq!(
        (empty.triangle_ids()[0], empty.barycentrics()[0], empty.points()[0]),
        (NO_ID, [0.0; 3], [0.0; 3])
    );
}

#[test]
fn barycentrics_and_points_lead_back_to_each_pixels_own_point() {
    let lenses = [
        CameraModel::Pinhole,
        CameraModel::Fisheye(Default::default()),
        CameraModel::Equirectangular,
    ];
    for_all(
        24,
        (0..1000_usize, prop::sample::select(lenses.to_vec()), any::<bool>()),
        |(seed, lens, is_cut)| {
            // It has clipped and mirrored triangles, needles, and faces that are seen edge-on.
            let mut scene = still_life(seed);
            scene.objects[1].transform *= DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
            scene.objects[5].transform *= DAffine3::from_scale(DVec3::new(3.0, 0.001, 0.01));
            let mut camera = pinhole(100.0, SIZE).with_model(lens).with_skew(0.05);
            camera.near = is_cut.then_some(3.5);
            let (picture, projector) = (draw(&scene, &camera, SIZE), camera.projector(SIZE));
            prop_assert!(covered(&picture) > 1000);

            let triangles = Vec::from_iter((0..).zip(&scene.objects).flat_map(|(id, object)| {
                (0..object.mesh.triangles().len()).map(move |at| (id, object, at))
            }));
            let mut negative = 0;
            for pixel in (0..160 * 120).filter(|&pixel| picture.mask()[pixel] == 1) {
                let (id, object, at) = triangles[picture.triangle_ids()[pixel] as usize];
                prop_assert_eq!(
                    (id, object.mesh.face(at)),
                    (picture.object_ids()[pixel], picture.face_ids()[pixel])
                );

                let weights = widen(picture.barycentrics()[pixel]);
                prop_assert!(weights.min_element() >= -1.0);
                prop_assert!((weights.element_sum() - 1.0).abs() < 1e-6);
                negative += usize::from(weights.min_element() < 0.0);
                let [a, b, c] = object.mesh.triangles()[at]
                    .map(|at| widen(object.mesh.positions()[at as usize]));
                let weighed = object
                    .transform
                    .transform_point3(a * weights.x + b * weights.y + c * weights.z);

                let (center, depth) = (
                    DVec2::new((pixel % 160) as f64, (pixel / 160) as f64) + 0.5,
                    picture.depth()[pixel].into(),
                );
                let expected = projector.unproject(center, depth).unwrap();
                for found in [weighed, widen(picture.points()[pixel])] {
                    prop_assert!(
                        found.distance(expected) < 1e-4 * depth,
                        "{found} is not {expected}"
                    );
                }
            }
            prop_assert!(negative * 200 < covered(&picture), "{negative} have a negative weight");
            Ok(())
        },
    );
}

#[test]
fn range_is_the_distance_along_the_ray_and_so_are_its_limits() {
    let (scene, mut camera) = (Scene::new([wall(2.0), square(9.0, 2.1)]), small_camera());
    (camera.depth, camera.near) = (Some(DepthKind::Range), None);
    let length = |pixel: usize| {
        DVec3::new((pixel % 8) as f64 - 3.5, (pixel / 8) as f64 - 3.5, 8.0).length() / 8.0
    };
    for (pixel, &range) in draw(&scene, &camera, EIGHT).depth().iter().enumerate() {
        assert_close(range, 2.0 * length(pixel));
    }
    for (pixel, &range) in
        draw(&scene, &camera.with_near(2.1).with_far(2.3), EIGHT).depth().iter().enumerate()
    {
        let seen =
            [2.0, 2.1].map(|z| z * length(pixel)).into_iter().find(|it| (2.1..2.3).contains(it));
        assert_close(range, seen.unwrap_or(EMPTY_DEPTH.into()));
    }
}
