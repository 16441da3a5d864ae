//! Cameras, and the depths that they measure.

use trilane::glam::{DAffine3, DVec3};
use trilane::*;

use crate::support::*;

const UNIT_ORTHOGRAPHIC: Projection = Projection::Orthographic { height: 2.0 };

#[test]
fn the_principal_point_is_not_half_a_pixel_off() {
    for row in draw_small([ramp()]).depth().chunks(8) {
        assert_close(row[3], 1.882353);
        assert_close(row[4], 2.133333);
    }
}

#[test]
fn colmap_and_opencv_calibrations_give_the_same_bytes() {
    assert!(draw(&Scene::new([ramp()]), &pinhole(8.0, EIGHT), EIGHT) == draw_small([ramp()]));
}

#[test]
fn orthographic_depth_is_plain_z() {
    let half = |x: f32, z: f32| quad([[x, -1.0, z], [0.0, -1.0, z], [0.0, 1.0, z], [x, 1.0, z]]);
    let camera = Camera::new(DAffine3::IDENTITY, UNIT_ORTHOGRAPHIC);
    let picture = draw(&Scene::new([half(-1.0, 1.0), half(1.0, 3.0)]), &camera, EIGHT);
    assert_eq!(picture.depth(), [1.0, 1.0, 1.0, 1.0, 3.0, 3.0, 3.0, 3.0].repeat(8));
}

#[test]
fn the_near_plane_cuts_an_orthographic_face_without_turning_it() {
    let slope = quad([[-1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 2.0], [1.0, -1.0, 2.0]]);
    let camera = Camera::new(DAffine3::IDENTITY, UNIT_ORTHOGRAPHIC).with_near(1.0);
    let picture = draw(&Scene::new([slope.with_cull(Cull::Back)]), &camera, EIGHT);
    for row in picture.depth().chunks(8) {
        assert_eq!(row[..4], [EMPTY_DEPTH; 4]);
        row[4..].iter().zip([1.125, 1.375, 1.625, 1.875]).for_each(|(&z, is)| assert_close(z, is));
    }
}

#[test]
fn depth_is_not_the_length_of_the_ray() {
    assert_eq!(draw_small([wall(2.0)]).depth(), [2.0; 64]);
}

#[test]
fn distant_walls_are_told_apart_whatever_the_near_plane() {
    for (distances, nearer) in [([1000.0, 1000.01], 0), ([1000.01, 1000.0], 1)] {
        let camera = small_camera().with_near(0.001);
        let picture = draw(&Scene::new(distances.map(wall)), &camera, EIGHT);
        assert_eq!(picture.object_ids(), [nearer; 64]);
    }
}

#[test]
fn there_is_no_far_plane_unless_one_is_set() {
    draw_small([wall(700.0)]).depth().iter().for_each(|&depth| assert_close(depth, 700.0));
    let camera = small_camera().with_far(100.0);
    assert_eq!(covered(&draw(&Scene::new([wall(700.0)]), &camera, EIGHT)), 0);
}

#[test]
fn looking_along_the_up_vector_puts_y_on_top() {
    let projection = Projection::Perspective { fov_y: 1.0 };
    let look = |up| Camera::look_at_rh([0.0, 0.0, 5.0], DVec3::ZERO, up, projection).unwrap();
    assert_eq!(look(DVec3::Z), look(DVec3::Y));
    assert_close(draw(&Scene::new([cube()]), &look(DVec3::Z), EIGHT).depth()[4 * 8 + 4], 4.0);
}

#[test]
fn map_coordinates_keep_their_precision() {
    let [here, there] = [DVec3::ZERO, DVec3::new(500_000.0, 4_000_000.0, 0.0)].map(|origin| {
        let pose = DAffine3::from_translation(origin);
        let camera = Camera::from_opencv(pose.inverse(), pinhole(128.0, EIGHT).projection);
        draw(&Scene::new([square(0.05, 2.0).with_transform(pose)]), &camera, EIGHT)
    });
    assert_eq!(here.depth().iter().filter(|&&depth| depth == 2.0).count(), 36);
    let mut others = Outputs::ALL.layers().filter(|&layer| layer != layers::Layer::Points);
    assert!(others.all(|layer| here.bytes(layer) == there.bytes(layer)));
}

#[test]
fn a_look_at_camera_has_z_forward() {
    let view = facing_origin(4.5, UNIT_ORTHOGRAPHIC).view;
    assert_eq!(view.transform_point3(DVec3::new(1.0, 2.0, 0.0)), DVec3::new(1.0, 2.0, 4.5));

    let above = Camera::look_at_lh([5.0, 5.0, 0.0], DVec3::ZERO, DVec3::Y, UNIT_ORTHOGRAPHIC);
    assert!(above.unwrap().view.translation.abs_diff_eq(DVec3::Z * 50_f64.sqrt(), 1e-12));
}

#[test]
fn the_right_handed_conventions_agree() {
    let (scene, size) = (still_life(0), Size::new(40, 30));
    let opencv = pinhole(30.0, size);
    let pose = DAffine3::from_scale(DVec3::new(1.0, -1.0, -1.0));
    let opengl = Camera::from_opengl(pose, opencv.projection);
    let look_at = Camera::look_at_rh(DVec3::ZERO, DVec3::Z, DVec3::NEG_Y, opencv.projection);
    for camera in [opengl, look_at.unwrap()] {
        assert!(draw(&scene, &camera, size) == draw(&scene, &opencv, size));
    }
}

#[test]
fn points_project_where_the_formulas_say() {
    let size = Size::new(80, 40);
    let project = |camera: Camera, [x, y, z]: [f32; 3]| {
        let mesh = Mesh::new(&[[x, y, z], [0.0, y, z], [x, 0.0, z]], &[[0, 1, 2]]).unwrap();
        let corners = list_of(&Scene::new([Object::new(mesh)]), &camera, size).get(0).unwrap();
        [corners.x[0], corners.y[0], corners.depth[0]]
    };
    let perspective = Camera::new(DAffine3::IDENTITY, pinhole(20.0, size).projection);
    assert_eq!(project(perspective, [1.0, 1.0, 2.0]), [50.0, 10.0, 2.0]);
    assert_eq!(project(perspective, [1.0, 1.0, 4.0]), [45.0, 15.0, 4.0]);
    let orthographic = Camera::new(DAffine3::IDENTITY, UNIT_ORTHOGRAPHIC);
    assert_eq!(project(orthographic, [1.0, 1.0, 4.0]), [60.0, 0.0, 4.0]);

    let (camera, cube) = (facing_origin(3.0, pinhole(40.0, size).projection), cube().mesh);
    assert_eq!(project(camera, cube.positions()[0]), [20.0, 40.0, 2.0]);
    assert_eq!(project(camera, cube.positions()[6]), [50.0, 10.0, 4.0]);
}

#[test]
fn a_cube_is_three_away_from_a_camera_at_four() {
    let size = Size::new(40, 40);
    let camera = facing_origin(4.0, pinhole(20.0, size).projection);
    let picture = draw(&Scene::new([cube()]), &camera, size);
    assert_close(picture.depth()[20 * 40 + 20], 3.0);
    assert_eq!(picture.depth()[0], EMPTY_DEPTH);
}

#[test]
fn narrow_pixels_do_not_stretch_a_sphere() {
    let size = Size::new(200, 50);
    let camera = facing_origin(4.0, Projection::Perspective { fov_y: 0.7 }).with_pixel_aspect(0.5);
    let sphere = Object::new(primitives::sphere(1.0, 24, 48).unwrap());
    let picture = draw(&Scene::new([sphere]), &camera, size);
    let seen = |ids: &[u32], step| ids.iter().step_by(step).filter(|&&id| id == 0).count();
    let columns = seen(&picture.object_ids()[25 * 200..][..200], 1);
    let rows = seen(&picture.object_ids()[100..], 200);
    assert!(rows > 30 && columns.abs_diff(2 * rows) <= 2, "{columns} columns, {rows} rows");
}

#[test]
fn a_negative_focal_length_mirrors_the_picture_and_nothing_else() {
    let (size, mut scene) = (Size::new(40, 30), still_life(1));
    scene.objects.iter_mut().for_each(|object| object.cull = Cull::Back);
    (scene.shading, scene.shadows) = (Shading::Smooth, Shadows::Face);
    let picture = |fx, fy| {
        let lens = Projection::Pinhole(Intrinsics { fx, fy, cx: 20.0, cy: 15.0, size });
        draw(&scene, &Camera::from_opencv(DAffine3::IDENTITY, lens), size)
    };
    let upright = picture(30.0, 30.0);
    for (fx, fy) in [(30.0, -30.0), (-30.0, 30.0), (-30.0, -30.0)] {
        let mirrored = picture(fx, fy);
        for pixel in 0..40 * 30 {
            let column = if fx < 0.0 { 39 - pixel % 40 } else { pixel % 40 };
            let twin = column + 40 * if fy < 0.0 { 29 - pixel / 40 } else { pixel / 40 };
            assert_eq!(mirrored.face_ids()[pixel], upright.face_ids()[twin]);
            assert!((mirrored.luma()[pixel] - upright.luma()[twin]).abs() < 1e-4);
            assert_close(mirrored.depth()[pixel], upright.depth()[twin].into());
        }
    }
}
