//! Small scenes and lists, with the pixels that they must give.

use trilane::glam::{DAffine3, DVec3};
use trilane::transforms::euler;
use trilane::*;

use crate::support::*;

/// Corners, their depths, and a luma.
type Triangle = ([[f32; 2]; 3], [f32; 3], f32);

fn rasterize(side: u32, triangles: &[Triangle]) -> Buffers {
    let size = Size::new(side, side);
    let mut list = DrawList::new(size, ProjectionKind::Perspective, Shading::Flat);
    for (face, &(corners, depth, luma)) in (0..).zip(triangles) {
        let [x, y] = [0, 1].map(|axis| corners.map(|corner| corner[axis]));
        list.push(DrawTriangle { x, y, depth, luma: [luma; 3], object: 0, face }).unwrap();
    }
    let mut buffers = Buffers::new(size, Outputs::DEPTH | Outputs::LUMA).unwrap();
    Renderer::new().rasterize(&list, &mut buffers).unwrap();
    buffers
}

#[test]
fn a_floor_that_runs_behind_the_camera_is_drawn() {
    let corners = [[-100.0, -100.0], [100.0, -100.0], [100.0, 100.0], [-100.0, 100.0]];
    let picture = draw_small([quad(corners.map(|[x, z]| [x, 1.0, z]))]);
    assert_eq!(picture.depth()[..32], [EMPTY_DEPTH; 32]);
    for (row, expected) in picture.depth()[32..].chunks(8).zip([16.0, 5.333333, 3.2, 2.285714]) {
        row.iter().for_each(|&depth| assert_close(depth, expected));
    }
}

#[test]
fn two_triangles_share_an_edge_without_holes_or_overlap() {
    for (bits, axis) in (8..=22).flat_map(|bits| [(bits, 0), (bits, 1)]) {
        let mut positions = wall(2.0).mesh.positions().to_vec();
        positions[2][axis] += 1.0 / (1 << bits) as f32;
        let [first, second] = [[0, 1, 2], [0, 2, 3]]
            .map(|triangle| draw_small([Object::new(Mesh::new(&positions, &[triangle]).unwrap())]));
        let mut pixels = first.object_ids().iter().zip(second.object_ids());
        assert!(pixels.all(|(a, b)| a != b), "nudged by 2^-{bits}");
    }
}

#[test]
fn degenerate_and_non_finite_triangles_draw_nothing() {
    let positions = [
        [[-0.3125, -0.3125, 1.0], [0.0625, 0.0625, 1.0], [0.3125, 0.3125, 1.0]],
        [[0.0625, 0.0625, 1.0], [0.0625, 0.0625, 1.0], [0.3, -0.2, 1.0]],
        [[0.0625, -0.4, 1.0], [0.0625, 0.4, 1.0], [0.03125, 0.0, 0.5]],
        [[0.0, 0.0, 1.0], [f32::NAN, 0.0, 1.0], [0.0, 1.0, 1.0]],
        [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, f32::INFINITY, 1.0]],
    ];
    let triangles = [0, 3, 6, 9, 12].map(|first| [first, first + 1, first + 2]);
    let junk = Mesh::new(positions.as_flattened(), &triangles).unwrap();
    assert_eq!(junk.non_finite_triangles(), 2);
    assert!(draw_small([wall(2.0), Object::new(junk)]) == draw_small([wall(2.0)]));
}

#[test]
fn ids_do_not_blend_where_objects_meet() {
    assert_eq!(draw_small([wall(2.0), ramp()]).object_ids(), [1, 1, 1, 1, 0, 0, 0, 0].repeat(8));
}

#[test]
fn a_mirrored_cube_is_not_inside_out() {
    let [plain, mirrored] = [1.0, -1.0].map(|x| {
        let pose =
            DAffine3::from_translation(DVec3::Z * 5.0) * DAffine3::from_scale([x, 1.0, 1.0].into());
        draw_small([cube().with_transform(pose).with_cull(Cull::Back)])
    });
    assert_close(mirrored.depth()[4 * 8 + 4], 4.0);
    assert!(plain.luma()[4 * 8 + 4] > 0.5);
    assert_eq!(mirrored.luma(), plain.luma());
}

#[test]
fn the_first_of_coincident_walls_wins_every_time() {
    let (twins, other) = (Scene::new([wall(2.0), wall(2.0)]), still_life(0));
    for mut renderer in simd_renderers() {
        let [first, _, again] = [&twins, &other, &twins].map(|scene| {
            let mut buffers = Buffers::new(Size::new(600, 400), Outputs::ALL).unwrap();
            renderer.render(scene, &small_camera(), &mut buffers).unwrap();
            buffers
        });
        assert!(first == again && first.object_ids().iter().all(|&id| id == 0), "{renderer:?}");
    }
}

#[test]
fn depth_is_interpolated_with_perspective() {
    // The first pixel's centre is halfway along the top edge.
    let halfway = rasterize(1, &[([[-1.5, 0.5], [2.5, 0.5], [0.5, 4.0]], [1.0, 3.0, 1.0], 1.0)]);
    assert_close(halfway.depth()[0], 1.5);
    // Here its weights are a quarter, a quarter and a half.
    let inside = rasterize(1, &[([[-1.5, -0.5], [2.5, -0.5], [0.5, 1.5]], [2.0, 2.0, 6.0], 1.0)]);
    assert_close(inside.depth()[0], 3.0);
}

#[test]
fn the_nearest_triangle_wins_in_each_pixel() {
    let corner = [[0.0, 0.0], [8.0, 0.0], [0.0, 8.0]];
    let level = rasterize(8, &[(corner, [5.0; 3], 0.3), (corner, [2.0; 3], 0.8)]);
    assert_eq!((level.luma()[9], level.depth()[9], level.depth()[63]), (0.8, 2.0, EMPTY_DEPTH));

    let wedge = [[1.0, 1.0], [7.0, 1.0], [4.0, 7.0]];
    let crossed = rasterize(10, &[(wedge, [4.0; 3], 0.2), (wedge, [1.0, 10.0, 10.0], 0.9)]);
    assert_eq!((crossed.luma()[34], crossed.luma()[16]), (0.9, 0.2));
    assert!(crossed.depth()[34] < 4.0);
}

#[test]
fn the_depth_test_has_no_margin() {
    let corner = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]];
    for depth in [1.0, 1e-12] {
        let nearer = depth * (1.0 - f32::EPSILON);
        let layers = [(depth, 0.1), (nearer, 0.2), (nearer, 0.3)];
        assert_eq!(rasterize(1, &layers.map(|(z, luma)| (corner, [z; 3], luma))).luma(), [0.2]);
    }
}

#[test]
fn a_cube_lists_only_its_front_faces() {
    let size = Size::new(80, 40);
    let camera = facing_origin(4.5, pinhole(30.0, size).projection);
    let mut scene = Scene::new([cube().with_cull(Cull::Back)]);
    scene.light = Light::World(DVec3::NEG_Z);
    let list = list_of(&scene, &camera, size);
    assert_eq!(list.face_ids(), [0, 0]);
    assert_eq!((list.luma()[0], list.depth()[0]), (&[1.0; 2][..], &[3.5; 2][..]));
    assert_eq!(draw(&scene, &camera, size).normals()[20 * 80 + 40], [0.0, 0.0, -1.0]);

    scene.objects[0].transform = euler(0.4, 0.6, 0.0);
    assert_eq!(list_of(&scene, &camera, size).len(), 6);
}

#[test]
fn a_light_of_any_length_is_as_bright() {
    let mut scene = Scene::new([wall(2.0)]);
    for length in [1.0, 1e-12, 1e12] {
        scene.light = Light::Camera(DVec3::new(3.0, 0.0, -4.0) * length);
        assert_close(draw(&scene, &small_camera(), EIGHT).luma()[0], 0.8);
    }
    scene.ambient = 0.5;
    assert_close(draw(&scene, &small_camera(), EIGHT).luma()[0], 0.9);
}
