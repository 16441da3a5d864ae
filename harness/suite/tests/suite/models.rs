//! Per-pixel shadows on real models, against shadow rays in `f64`.

use std::path::PathBuf;

use trilane::glam::{DAffine3, DVec2, DVec3, dvec3};
use trilane::*;
use trilane_formats::Model;

const SIZE: Size = Size::new(640, 480);

/// The rays are sorted into a square of so many cells a side, as the light sees them.
const CELLS: usize = 256;

#[test]
#[ignore = "needs the models in TRILANE_TEST_DATA"]
fn shadows_in_sponza_agree_with_rays() {
    let mut scene = open("sponza.ply");
    let views = [([0.0, -12.0, 0.5], [0.0, 0.0, 2.0]), ([1.0, 8.0, 7.0], [-1.0, -4.0, 0.0])];
    for light in [dvec3(0.1, 0.3, 1.0), dvec3(-0.25, -0.1, 1.0)] {
        for (eye, target) in views {
            assert_agrees(&mut scene, light, look(eye, target, DVec3::Z));
        }
    }
}

#[test]
#[ignore = "needs the models in TRILANE_TEST_DATA"]
fn the_shadows_of_the_bunny_on_a_floor_agree_with_rays() {
    let mut scene = open("stanford-bunny.obj");
    let ground = scene.bounds().unwrap().min.y as f32;
    let corners = [[-0.3, -0.3], [0.3, -0.3], [0.3, 0.3], [-0.3, 0.3]].map(|[x, z]| [x, ground, z]);
    scene.objects.push(Object::new(Mesh::new(&corners, &[[0, 2, 1], [0, 3, 2]]).unwrap()));
    for light in [dvec3(0.6, 1.0, 0.3), dvec3(-1.0, 0.5, -0.2)] {
        assert_agrees(&mut scene, light, look([0.0, 0.22, 0.3], [-0.02, 0.08, 0.0], DVec3::Y));
    }
}

fn open(name: &str) -> Scene {
    let data = PathBuf::from(std::env::var_os("TRILANE_TEST_DATA").expect("TRILANE_TEST_DATA"));
    let model = Model::open(data.join("models").join(name)).unwrap();
    Scene::new(model.into_objects(0, DAffine3::IDENTITY).unwrap())
}

fn look(eye: [f64; 3], target: [f64; 3], up: DVec3) -> Camera {
    Camera::look_at_rh(eye, target, up, Projection::Perspective { fov_y: 1.0 }).unwrap()
}

/// Counts only the pixels that face the light, since the others are dark either way.
fn assert_agrees(scene: &mut Scene, light: DVec3, camera: Camera) {
    scene.light = Light::World(light);
    let [plain, shadowed] = [Shadows::Off, Shadows::Pixel].map(|shadows| {
        scene.shadows = shadows;
        let mut buffers = Buffers::new(SIZE, Outputs::DEPTH | Outputs::LUMA).unwrap();
        Renderer::new().render(scene, &camera, &mut buffers).unwrap();
        buffers
    });
    let pixels: Vec<_> = (0..plain.luma().len()).filter(|&at| plain.luma()[at] > 0.0).collect();
    let (Intrinsics { fx, fy, cx, cy, .. }, to_world) =
        (camera.intrinsics(SIZE), camera.view.inverse());
    let point = |&pixel: &usize| {
        let [x, y] =
            [pixel % SIZE.width as usize, pixel / SIZE.width as usize].map(|at| at as f64 + 0.5);
        // A little towards the camera, so that rounding does not bury it under its own face.
        let depth = f64::from(plain.depth()[pixel]) * (1.0 - 1e-4);
        to_world.transform_point3(dvec3((x - cx) / fx, (cy - y) / fy, 1.0) * depth)
    };
    let blocked = cast(scene, light, pixels.iter().map(point));

    let is_dark = |pixel: usize| shadowed.luma()[pixel] < plain.luma()[pixel] * (1.0 + 0.35) / 2.0;
    let share = |count: usize| count as f64 / pixels.len() as f64;
    let agreeing =
        share(pixels.iter().zip(&blocked).filter(|&(&at, &is)| is_dark(at) == is).count());
    let in_shadow = share(blocked.iter().filter(|&&is| is).count());
    println!("light {light}: {in_shadow:.4} in shadow, {agreeing:.4} agree");
    assert!((0.03..0.97).contains(&in_shadow), "the view should show both light and shadow");
    assert!(agreeing >= 0.98);
}

/// Whether the ray from each point towards the light meets a triangle.
fn cast(scene: &Scene, light: DVec3, points: impl Iterator<Item = DVec3>) -> Vec<bool> {
    let parallel = Projection::Orthographic { height: 1.0 };
    let to_light = Camera::look_at_lh(DVec3::ZERO, light, DVec3::X, parallel).unwrap().view;
    let points: Vec<_> = points.map(|point| to_light.transform_point3(point)).collect();
    let Bounds { min, max } = Bounds::around(points.iter().copied()).unwrap();
    let cell = |point: DVec3| {
        let at = (point - min) / (max - min) * CELLS as f64;
        [at.x, at.y].map(|at| (at as usize).min(CELLS - 1))
    };
    let mut cells = vec![Vec::new(); CELLS * CELLS];
    for (ray, &point) in points.iter().enumerate() {
        let [x, y] = cell(point);
        cells[y * CELLS + x].push(ray);
    }

    let mut blocked = vec![false; points.len()];
    for Object { mesh, transform, .. } in &scene.objects {
        let to_light = to_light * *transform;
        let corner = |at: u32| {
            to_light.transform_point3(mesh.positions()[at as usize].map(f64::from).into())
        };
        for [a, b, c] in mesh.triangles().iter().map(|triangle| triangle.map(corner)) {
            let ([left, top], [right, bottom]) = (cell(a.min(b).min(c)), cell(a.max(b).max(c)));
            let near = (top..=bottom).flat_map(|y| &cells[y * CELLS..][left..=right]).flatten();
            near.for_each(|&ray| blocked[ray] |= is_over([a, b, c], points[ray]));
        }
    }
    blocked
}

/// Whether a triangle crosses the ray from `point` along +z.
fn is_over(corners: [DVec3; 3], point: DVec3) -> bool {
    let [a, b, c] = corners.map(|corner| corner - point);
    let area = |from: DVec3, to: DVec3| DVec2::perp_dot(from.truncate(), to.truncate());
    let weights = dvec3(area(b, c), area(c, a), area(a, b));
    let weights = weights / weights.element_sum();
    weights.cmpge(DVec3::ZERO).all() && weights.dot(dvec3(a.z, b.z, c.z)) > 0.0
}
