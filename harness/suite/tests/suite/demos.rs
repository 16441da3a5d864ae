//! The demos, against the figures and the three text frames of geometry3d's documentation.

use trilane::glam::DVec3;
use trilane::transforms::euler;
use trilane::{
    Buffers, Camera, Cull, Light, Mesh, Object, Outputs, Projection, Renderer, Scene, Shadows,
    Size, primitives,
};
use trilane_registry::{Pass, Registry, Request};
use trilane_suite::Demo;
use trilane_support::Quantizer;

const RAMP: &[u8] = b" .:-=+*#%@";

const CUBE: &str = "\
....................
....................
........===##.......
.......===####......
......====###.......
..........  #.......
....................
....................
";

const SPHERE: &str = "\
................................................
................................................
................................................
................................................
....................*#%%%%@@....................
..................=+**##%%%%@@..................
................. -+**####%%%%#.................
................. :=++**#######.................
..................:-==++******..................
.....................-====+=....................
................................................
................................................
................................................
................................................
";

const TORUS: &str = "\
................................................
................................................
....................**%%%@@@....................
.................==*=====%%%%%@.................
...............----=..   +++++%%@...............
...............:::..         +++%%%.............
..............::--: .......    ==##.............
..............::-===.........   ==*#............
................=+**=........ ..==*.............
.................=##@@+....   ..==+.............
................. ++%%%#++=:.::--=..............
.................... ++===--::-:................
................................................
................................................
................................................
................................................
";

#[test]
fn the_cube_is_geometry3ds_to_the_character() {
    let (scene, camera) = turned(primitives::cube(1.0).unwrap(), [0.5, 0.7], 4.0, 8.0 / 10.0);
    assert_eq!(text(&scene, &camera, Size::new(20, 8)), CUBE);
}

#[test]
fn the_sphere_is_geometry3ds_but_for_its_acne() {
    let (scene, camera) = Demo::Sphere.stage().unwrap().framed_for_text().at(0.0).unwrap();
    assert_eq!(differences_but_acne(scene, &camera, Size::new(48, 14), SPHERE), []);
}

#[test]
fn the_torus_is_geometry3ds_but_for_its_acne_and_one_grazing_ray() {
    let (scene, camera) =
        turned(primitives::torus(1.6, 0.6, 24, 12).unwrap(), [1.1, 0.3], 5.0, 16.0 / 24.0);
    let differences = differences_but_acne(scene, &camera, Size::new(48, 16), TORUS);
    // From the centre of this cell's face, the ray to the light just grazes the far side of the
    // ring. geometry3d's texel falls inside that edge, and ours outside: we are a shade lighter.
    assert_eq!(differences, [(22, 9, '*')]);
}

#[test]
fn demos_go_by_name_and_have_their_objects() {
    let objects = |name: &str| {
        name.parse::<Demo>().unwrap().stage().unwrap().at(1.0).unwrap().0.objects.len()
    };
    assert_eq!(["cube", "sphere", "torus", "hitchcock", "dolly"].map(objects), [1, 1, 1, 6, 36]);
    assert!("teapot".parse::<Demo>().is_err());
}

#[test]
fn dolly_zooms_span_their_focal_lengths_and_hold_the_subject() {
    for (demo, rate, lengths) in
        [(Demo::Hitchcock, 1.05, [13.6, 32.0]), (Demo::Dolly, 0.84, [23.0, 500.0])]
    {
        let [near, far] = ends(demo, rate);
        for (camera, length) in [near, far].iter().zip(lengths) {
            assert!((magnification(camera, 0.0) * camera.view.translation.z - length).abs() < 1e-9);
        }
        assert!((magnification(&far, 0.0) / magnification(&near, 0.0) - 1.0).abs() < 1e-12);
    }
}

#[test]
fn the_dollys_wall_grows() {
    let [near, far] = ends(Demo::Dolly, 0.84);
    assert!((magnification(&far, 5.0) / magnification(&near, 5.0) - 2.39).abs() < 0.005);
}

/// The cameras at the near and far ends of a dolly that swings at `rate` radians a second.
fn ends(demo: Demo, rate: f64) -> [Camera; 2] {
    [-0.5, 0.5].map(|turn| demo.stage().unwrap().at(turn * std::f64::consts::PI / rate).unwrap().1)
}

/// Millimetres on a full-frame sensor for each unit of the world at this z.
fn magnification(camera: &Camera, z: f64) -> f64 {
    camera.intrinsics(Size::new(36, 24)).fy / camera.view.transform_point3(DVec3::Z * z).z
}

/// One mesh in the demos' light. geometry3d's scale `s` on `H` rows makes `tangent` `H / s`.
fn turned(mesh: Mesh, [x, y]: [f64; 2], distance: f64, tangent: f64) -> (Scene, Camera) {
    let (mut scene, _) = Demo::Cube.stage().unwrap().at(0.0).unwrap();
    scene.objects = vec![Object::new(mesh).with_transform(euler(x, y, 0.0)).with_cull(Cull::Back)];
    let projection = Projection::Perspective { fov_y: 2.0 * libm::atan(tangent) };
    (scene, Camera::look_at_lh(DVec3::NEG_Z * distance, DVec3::ZERO, DVec3::Y, projection).unwrap())
}

fn text(scene: &Scene, camera: &Camera, size: Size) -> String {
    let tui = Registry::new().find("tui").unwrap();
    let mut output = tui.open(&Request::new(size), Vec::new()).unwrap();
    let mut pass = Pass::new(Renderer::new());
    pass.render_still(scene, camera, &[output.needs()]).unwrap();
    output.draw(&mut pass).unwrap();
    String::from_utf8(output.finish().unwrap()).unwrap()
}

/// The column, row and our character of each cell that differs, unless it is acne: darker in
/// geometry3d than for us and than by shadow rays. Both must cover the same cells.
fn differences_but_acne(
    mut scene: Scene,
    camera: &Camera,
    size: Size,
    theirs: &str,
) -> Vec<(u32, u32, char)> {
    let [ours, theirs] =
        [&text(&scene, camera, size), theirs].map(|text| text.replace('\n', "").into_bytes());
    assert_eq!(ours.len(), theirs.len());
    let mut unshadowed = Buffers::new(size, Outputs::LUMA | Outputs::FACE_IDS).unwrap();
    scene.shadows = Shadows::Off;
    Renderer::new().render(&scene, &camera.with_pixel_aspect(0.5), &mut unshadowed).unwrap();
    let shade = |character| RAMP.iter().position(|&step| step == character).unwrap() as u16;
    let mut differences = Vec::new();
    for cell in (0..ours.len()).filter(|&cell| ours[cell] != theirs[cell]) {
        let face = unshadowed.face_ids()[cell];
        assert!(
            face != trilane::NO_ID && theirs[cell] != b'.',
            "cell {cell} is covered by one alone"
        );
        let exact = unshadowed.luma()[cell] * (0.35 + 0.65 * lit_fraction(&scene, face));
        let exact = Quantizer::new(RAMP.len() as u32).shade(exact);
        if shade(theirs[cell]) >= shade(ours[cell]).min(exact) {
            differences.push((
                cell as u32 % size.width,
                cell as u32 / size.width,
                ours[cell].into(),
            ));
        }
    }
    differences
}

/// The share of a quad's corners and centre from which a ray reaches the light.
fn lit_fraction(scene: &Scene, face: u32) -> f32 {
    let (Object { mesh, transform, .. }, Light::World(light)) = (&scene.objects[0], scene.light)
    else {
        panic!("the demos' light is fixed in the world");
    };
    let light = transform.inverse().transform_vector3(light);
    let corners = |triangle: usize| {
        mesh.triangles()[triangle]
            .map(|index| DVec3::from(mesh.positions()[index as usize].map(f64::from)))
    };
    let triangles = 0..mesh.triangles().len();
    let halves: Vec<_> =
        triangles.clone().filter(|&triangle| mesh.face(triangle) == face).map(corners).collect();
    let ([a, b, c], [.., d]) = (halves[0], halves[1]);
    let is_lit = |&point: &DVec3| {
        !triangles.clone().any(|triangle| {
            let [p, q, r] = corners(triangle).map(|corner| corner - point);
            let sides = [p.cross(q), q.cross(r), r.cross(p)].map(|normal| normal.dot(light));
            let distance = p.dot(q.cross(r)) / sides.iter().sum::<f64>();
            distance > 1e-4
                && (sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0))
        })
    };
    [a, b, c, d, (a + b + c + d) / 4.0].into_iter().filter(is_lit).count() as f32 / 5.0
}
