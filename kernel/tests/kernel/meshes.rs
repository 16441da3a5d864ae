//! Meshes with their bounds and normals, the primitives, and the transforms that place them.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use trilane::glam::{DAffine3, DVec3, dvec3};
use trilane::primitives::{cone, cylinder, sphere, torus};
use trilane::transforms::{euler, shear};
use trilane::{Buffers, Engine, Mesh, Object, Outputs, Projection, Renderer, Scene, Shading, Size};

use crate::support::*;

#[test]
fn primitives_have_the_expected_vertices_and_faces() {
    let cases = [
        (sphere(2.4, 18, 36), 614, 648),
        (sphere(1.0, 6, 12), 62, 72),
        (torus(2.1, 0.72, 28, 16), 448, 448),
        (torus(2.0, 0.6, 18, 10), 180, 180),
        (cylinder(1.0, 2.0, 12), 26, 36),
        (cone(1.0, 2.0, 12), 14, 24),
        // Too few segments are raised to 3.
        (cone(1.0, 2.0, 2), 5, 6),
    ];
    for (mesh, vertices, faces) in cases {
        let mesh = mesh.unwrap();
        let last_face = mesh.face(mesh.triangles().len() - 1);
        assert_eq!((mesh.positions().len(), last_face + 1), (vertices, faces));
    }
}

#[test]
fn primitives_are_closed_and_wound_outward() {
    for (shape, mesh) in shapes().iter().enumerate() {
        let edges = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let edges: HashSet<_> = edges.collect();
        assert_eq!(edges.len(), 3 * mesh.triangles().len(), "shape {shape} repeats an edge");
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))), "shape {shape} is open");

        for triangle in mesh.triangles() {
            let [a, b, c] =
                triangle.map(|at| DVec3::from(mesh.positions()[at as usize].map(f64::from)));
            let is_torus = shape == 5;
            let core = if is_torus { a.with_y(0.0).normalize() * 0.7 } else { DVec3::ZERO };
            assert!((b - a).cross(c - a).dot(a - core) > 0.0, "shape {shape}, {triangle:?}");
        }
    }
}

#[test]
fn transforms_apply_from_right_to_left() {
    let shift = DAffine3::from_translation(dvec3(2.0, 3.0, 4.0));
    assert_eq!(shift.transform_point3(DVec3::ONE), dvec3(3.0, 4.0, 5.0));
    assert_eq!(shift.transform_vector3(DVec3::ONE), DVec3::ONE);

    let (step, turn) = (DAffine3::from_translation(DVec3::X), euler(0.0, 0.0, FRAC_PI_2));
    let double = DAffine3::from_scale(DVec3::splat(2.0));
    assert_eq!((double * step).transform_point3(DVec3::ONE), dvec3(4.0, 2.0, 2.0));
    assert!((step * turn).transform_point3(DVec3::X).abs_diff_eq(dvec3(1.0, 1.0, 0.0), 1e-12));
    assert!((turn * step).transform_point3(DVec3::X).abs_diff_eq(dvec3(0.0, 2.0, 0.0), 1e-12));
}

#[test]
fn euler_angles_turn_about_x_then_y_then_z() {
    let turned = euler(FRAC_PI_2, FRAC_PI_2, FRAC_PI_2).transform_point3(dvec3(1.0, 2.0, 3.0));
    assert!(turned.abs_diff_eq(dvec3(3.0, 2.0, -1.0), 1e-12), "{turned}");
}

#[test]
fn a_shear_slides_one_axis_by_the_others() {
    let lean = shear(DVec3::X, dvec3(0.0, 0.5, 2.0));
    assert_eq!(lean.transform_point3(dvec3(1.0, 2.0, 3.0)), dvec3(8.0, 2.0, 3.0));
}

#[test]
fn faces_that_are_never_drawn_are_outside_the_bounds() {
    let positions = [[5.0, 5.0, 5.0], [6.0, 5.0, 5.0], [5.0, 6.0, 5.0], [0.0; 3], [9.0, 5.0, 5.0]];
    let positions = [&positions[..], &[[f32::NAN; 3], [f32::INFINITY; 3]]].concat();
    for never in [[3, 3, 3], [0, 3, 3], [0, 1, 4], [3, 4, 5], [3, 4, 6]] {
        let bounds = Mesh::new(&positions, &[never, [0, 1, 2]]).unwrap().bounds().unwrap();
        assert_eq!((bounds.min, bounds.max), (DVec3::splat(5.0), dvec3(6.0, 6.0, 5.0)));
        assert_eq!(Mesh::new(&positions, &[never]).unwrap().bounds(), None);
    }
}

fn smooth_normals(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Vec<DVec3> {
    let mut scene = Scene::new([Object::new(Mesh::new(positions, triangles).unwrap())]);
    scene.shading = Shading::Smooth;
    let picture = draw(&scene, &small_camera(), EIGHT);
    picture.normals().iter().map(|normal| normal.map(f64::from).into()).collect()
}

#[test]
fn mixed_winding_is_no_crease() {
    let roof = [[0.0, -4.0, 2.0], [0.0, 4.0, 2.0], [4.0, 0.0, 2.7], [-4.0, 0.0, 2.7]];
    let normal = smooth_normals(&roof, &[[0, 1, 2], [0, 1, 3]])[3 * 8 + 4];
    assert!((normal.x - 0.005).abs() < 0.001, "{normal}");

    let ball = sphere(1.0, 12, 20).unwrap();
    let positions: Vec<_> = ball.positions().iter().map(|&[x, y, z]| [x, y, z + 2.0]).collect();
    let turned =
        |(at, &[a, b, c]): (usize, &[u32; 3])| if noise(at) < 0.5 { [a, c, b] } else { [a, b, c] };
    let mixed: Vec<_> = ball.triangles().iter().enumerate().map(turned).collect();
    let expected = smooth_normals(&positions, ball.triangles());
    for (found, expected) in smooth_normals(&positions, &mixed).into_iter().zip(expected) {
        assert!(found.abs_diff_eq(expected, 1e-5), "{found} is not {expected}");
    }
}

#[test]
fn a_knifes_edge_is_a_crease_however_it_is_wound() {
    let blade = [[-2.0, -4.0, 2.0], [-2.0, 4.0, 2.0], [6.0, 0.0, 2.0], [6.0, 0.0, 3.0]];
    for back in [[1, 0, 3], [0, 1, 3]] {
        assert_eq!(smooth_normals(&blade, &[[0, 1, 2], back])[3 * 8 + 3], DVec3::NEG_Z);
    }
}

#[test]
fn a_large_mesh_is_the_same_on_any_number_of_threads() {
    let data = torus(1.0, 0.4, 256, 160).unwrap().data().clone();
    let camera = facing_origin(3.5, Projection::Perspective { fov_y: 0.9 });
    let [(bytes, expected), others @ ..] =
        [(Engine::Scalar, 1), (Engine::best(), 2), (Engine::best(), 7)].map(|(engine, threads)| {
            let mesh = Mesh::from_data_on(data.clone(), threads).unwrap();
            let bytes = mesh.memory_bytes();
            let mut scene = Scene::new([Object::new(mesh).with_transform(turn(3))]);
            scene.shading = Shading::Smooth;
            let outputs = Outputs::DEPTH | Outputs::NORMALS | Outputs::TRIANGLE_IDS;
            let mut buffers = Buffers::new(Size::new(400, 300), outputs).unwrap();
            Renderer::with(engine, threads).unwrap().render(&scene, &camera, &mut buffers).unwrap();
            (bytes, buffers)
        });
    assert!(covered(&expected) > 20_000);
    for (found_bytes, found) in others {
        assert_eq!((found_bytes, found.matches(&expected)), (bytes, Ok(())));
    }
}
