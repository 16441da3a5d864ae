//! What the svg backend writes, as resvg draws it.

use std::collections::HashSet;

use resvg::{tiny_skia, usvg};
use trilane::glam::DAffine3;
use trilane::{
    Camera, Cull, Intrinsics, Mesh, Object, Projection, Scene, Shading, Size, primitives,
};

use crate::common::{
    BACKGROUND, Job, Shot, agreement, page_colors, pinholes, reference, tangle, within_two,
};

fn svg_of(job: &Job, shot: &Shot) -> String {
    String::from_utf8(job.run(|_| shot.clone()).unwrap().0).unwrap()
}

fn job(size: Size) -> Job {
    Job::new("svg", "svg").size(size.width, size.height)
}

/// The picture's colours when it is scaled to `size`.
pub(crate) fn rasterize(svg: &str, size: Size) -> Vec<[u8; 3]> {
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default()).unwrap();
    let mut pixmap = tiny_skia::Pixmap::new(size.width, size.height).unwrap();
    let zoom = size.width as f32 / tree.size().width();
    resvg::render(&tree, tiny_skia::Transform::from_scale(zoom, zoom), &mut pixmap.as_mut());
    pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect()
}

/// The share of all pixels, edges included, that are within 2 shades of the reference.
fn overall_agreement(colors: &[[u8; 3]], shot: &Shot, size: Size) -> f64 {
    let pairs = colors.iter().zip(page_colors(&reference(shot, size)));
    pairs.filter(|&(&a, b)| within_two(a, b)).count() as f64 / colors.len() as f64
}

fn quad(corners: [[f32; 3]; 4]) -> Object {
    Object::new(Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap())
}

fn wall(d: f32) -> Object {
    quad([[-d, -d, d], [d, -d, d], [d, d, d], [-d, d, d]])
}

fn ramp() -> Object {
    quad([[-1.0, -2.0, 1.0], [2.0, -2.0, 4.0], [2.0, 2.0, 4.0], [-1.0, 2.0, 1.0]])
}

fn seen_from_origin(objects: impl IntoIterator<Item = Object>) -> Shot {
    let lens = Projection::Pinhole(Intrinsics::from_opencv(8.0, 8.0, 3.5, 3.5, Size::new(8, 8)));
    (Scene::new(objects), Camera::from_opencv(DAffine3::IDENTITY, lens).with_near(0.01))
}

/// Numbers from -1 to 1.
fn randoms() -> impl FnMut() -> f32 {
    let mut state = 1u32;
    move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    }
}

fn soup(triangles: impl Iterator<Item = [[f32; 3]; 3]>) -> Object {
    let corners = Vec::from_iter(triangles.flatten());
    let triangles = (0..corners.len() as u32 / 3).map(|index| [0, 1, 2].map(|k| 3 * index + k));
    Object::new(Mesh::new(&corners, &Vec::from_iter(triangles)).unwrap())
}

/// Long thin triangles that cross one another, in any order of depth.
fn slivers(count: usize) -> Shot {
    let mut random = randoms();
    let mut corner = || [random(), random(), 3.0 + random()];
    let sliver = |_| {
        let (tip, [x, y, z]) = (corner(), corner());
        [tip, [x, y, z], [x + 0.002, y + 0.002, z]]
    };
    seen_from_origin([soup((0..count).map(sliver))])
}

fn polygons(shot: &Shot) -> usize {
    svg_of(&job(Size::new(64, 64)), shot).matches("<path").count()
}

#[test]
fn a_ramp_through_a_wall_shows_on_the_left_with_no_seam_at_any_scale() {
    for shot in [seen_from_origin([wall(2.0), ramp()]), seen_from_origin([ramp(), wall(2.0)])] {
        let svg = svg_of(&job(Size::new(8, 8)), &shot);
        for size in [8, 64, 1000].map(|side| Size::new(side, side)) {
            let (colors, expected) = (rasterize(&svg, size), page_colors(&reference(&shot, size)));
            assert_ne!(expected.first(), expected.last());
            assert!(!colors.contains(&BACKGROUND), "a seam at {size}");
            assert!(overall_agreement(&colors, &shot, size) >= 0.99, "at {size}");
        }
    }
}

#[test]
fn intersections_are_right_in_every_projection_and_shading() {
    let size = Size::new(320, 240);
    for step in 0..8 {
        let (mut scene, mut camera) = tangle(f64::from(step));
        scene.shading = [Shading::Flat, Shading::Smooth][step as usize % 2];
        if step >= 6 {
            camera.projection = Projection::Orthographic { height: 5.0 };
        }
        let shot = (scene, camera);
        let colors = rasterize(&svg_of(&job(size), &shot), size);
        assert!(agreement(&colors, &reference(&shot, size)) > 0.9995, "step {step}");
        assert_eq!(pinholes(&colors, &reference(&shot, size)), 0, "step {step}");
        assert!(overall_agreement(&colors, &shot, size) > 0.995, "step {step}");
        job(size).assert_hands_back(&shot, 0.004);
        job(size).set("levels", "6").assert_hands_back(&shot, 0.201);
    }
}

#[test]
fn a_heap_of_random_triangles_is_right_though_its_mean_depths_are_not() {
    let mut random = randoms();
    let mut corner = || [random(), random(), 2.5 + random()];
    let shot = seen_from_origin([soup((0..200).map(|_| [corner(), corner(), corner()]))]);
    let size = Size::new(400, 400);
    let share = |job| overall_agreement(&rasterize(&svg_of(&job, &shot), size), &shot, size);
    assert!(share(job(size)) > 0.99);
    assert!(share(job(size).set("order", "mean-depth")) < 0.9);
}

#[test]
fn mean_depth_paints_every_triangle_farthest_first_and_ties_in_order() {
    let triangle = |x: f32, z: f32| {
        let corners = [[x, 0.0, z], [x + z / 8.0, 0.0, z], [x, z / 8.0, z]];
        Object::new(Mesh::new(&corners, &[[0, 1, 2]]).unwrap())
    };
    let shot = seen_from_origin([triangle(0.0, 2.0), triangle(1.0, 8.0), triangle(0.0, 8.0)]);
    let svg = svg_of(&job(Size::new(8, 8)).set("order", "mean-depth"), &shot);
    let starts: Vec<_> = svg.split("d=\"M").skip(1).map(|path| &path[..4]).collect();
    assert_eq!(starts, ["1280", "1024", "1024"]);
}

#[test]
fn hidden_triangles_are_left_out() {
    assert_eq!(polygons(&seen_from_origin([wall(3.0), wall(2.0), wall(4.0)])), 2);
    assert_eq!(polygons(&seen_from_origin(vec![wall(2.0); 500])), 2);

    let sphere = Object::new(primitives::sphere(2.0, 30, 60).unwrap());
    let seen = |cull| (Scene::new([sphere.clone().with_cull(cull)]), tangle(0.0).1);
    let (two_sided, fronts) = (polygons(&seen(Cull::None)), polygons(&seen(Cull::Back)));
    assert!(fronts > 500 && two_sided == fronts, "{two_sided} and {fronts}");
}

#[test]
fn the_least_hole_or_dip_in_a_fine_sheet_shows_what_is_behind() {
    const SIDE: u32 = 101;
    let behind = |dip: f32, missing: usize| {
        let at = |step: u32| (step as f32 - 50.0) / 40.0;
        let vertex = |index: u32| {
            let z = if index == 60 * SIDE + 43 { 2.0 + dip } else { 2.0 };
            [at(index % SIDE) * z / 2.0, at(index / SIDE) * z / 2.0, z]
        };
        let quads = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
        let halves = quads.flat_map(|a| [[a, a + 1, a + SIDE], [a + 1, a + SIDE + 1, a + SIDE]]);
        let mut triangles = Vec::from_iter(halves);
        triangles.remove(missing);
        let sheet = Mesh::new(&Vec::from_iter((0..SIDE * SIDE).map(vertex)), &triangles).unwrap();
        let sheet = Object::new(sheet);
        let with_wall = polygons(&seen_from_origin([wall(3.0), sheet.clone()]));
        with_wall > polygons(&seen_from_origin([sheet]))
    };
    assert!(!behind(0.0, 0), "the hole is outside the picture");
    assert!(!behind(0.99, 0), "the dip stops short of the wall");
    assert!(behind(1.1, 0));
    assert!(behind(0.0, 12_345));
}

#[test]
fn triangles_between_pixel_centres_are_there_when_the_picture_is_enlarged() {
    let shot =
        (Scene::new([Object::new(primitives::torus(1.5, 0.5, 90, 45).unwrap())]), tangle(0.0).1);
    let size = Size::new(480, 480);
    let colors = rasterize(&svg_of(&job(Size::new(24, 24)), &shot), size);
    assert!(agreement(&colors, &reference(&shot, size)) > 0.9999);
    assert!(overall_agreement(&colors, &shot, size) > 0.99);
}

#[test]
fn fans_of_long_thin_triangles_are_right_where_they_run_into_each_other() {
    let cone = Object::new(primitives::cone(1.5, 3.0, 6000).unwrap());
    let rod = Object::new(primitives::cylinder(0.5, 4.0, 2000).unwrap());
    let rod = rod.with_transform(trilane::transforms::euler(0.3, 0.2, 1.2));
    let (shot, size) = ((Scene::new([cone, rod]), tangle(0.0).1), Size::new(320, 240));
    let drawing = job(size).run(|_| shot.clone()).unwrap().1.unwrap();
    assert!(drawing.tolerance.outliers < 0.01, "{:?}", drawing.tolerance);
    job(size).assert_hands_back(&shot, 0.004);
}

#[test]
fn a_picture_of_too_many_pieces_is_refused_with_a_way_out_that_works() {
    let (shot, job) = (slivers(16_000), job(Size::new(640, 480)));
    let message = job.run(|_| shot.clone()).map(drop).unwrap_err().to_string();
    assert!(
        message.contains("passes the limit of 10") && message.contains("order=mean-depth"),
        "{message}"
    );
    assert!(svg_of(&job.set("order", "mean-depth"), &shot).matches("<path").count() > 15_900);
}

#[test]
fn slivers_that_are_cut_are_no_fatter_for_it() {
    let (shot, size) = (slivers(1500), Size::new(160, 120));
    let drawn = job(size).run(|_| shot.clone()).unwrap().1.unwrap().luma;
    let expected = reference(&shot, size);
    let spilt = drawn.iter().zip(expected.luma()).filter(|&(&a, &b)| a > 0.0 && b == 0.0).count();
    assert!(spilt < drawn.len() / 100, "{spilt} pixels of the background are painted");
    job(size).assert_hands_back(&shot, 0.004);
}

#[test]
fn smooth_pictures_that_share_a_page_keep_their_own_gradients() {
    let size = Size::new(96, 64);
    let smooth = |time, tint| {
        let (mut scene, camera) = tangle(time);
        scene.shading = Shading::Smooth;
        svg_of(&job(size).set("tint", tint), &(scene, camera))
    };
    let pictures = [smooth(0.0, "#f80"), smooth(1.0, "#f80"), smooth(0.0, "#08f")];
    assert_eq!(pictures[0], smooth(0.0, "#f80"));

    let all = pictures.concat();
    let ids = Vec::from_iter(all.split(" id=\"").skip(1).map(|rest| rest.split('"').next()));
    assert!(ids.len() > 100 && ids.len() == HashSet::<_>::from_iter(&ids).len());

    let places = (0..).zip(&pictures);
    let stacked =
        places.map(|(row, svg)| format!("<g transform='translate(0 {})'>{svg}</g>", 64 * row));
    let stacked = String::from_iter(stacked);
    let page =
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='96' height='192'>{stacked}</svg>");
    let apart = pictures.iter().flat_map(|svg| rasterize(svg, size));
    let same = rasterize(&page, Size::new(96, 192))
        .into_iter()
        .zip(apart)
        .filter(|&(a, b)| within_two(a, b));
    assert!(same.count() > 96 * 192 * 999 / 1000);
}

mod models {
    use std::path::PathBuf;

    use trilane_formats::{CameraOptions, Cameras, Model};

    use super::*;

    #[test]
    #[ignore = "needs the models and workloads in TRILANE_TEST_DATA"]
    fn real_models_are_within_two_shades() {
        let data = PathBuf::from(std::env::var_os("TRILANE_TEST_DATA").expect("TRILANE_TEST_DATA"));
        for (workload, model) in [
            ("sponza", "sponza.ply"),
            ("cad", "2CylinderEngine.glb"),
            ("scan", "stanford-bunny.obj"),
        ] {
            let cameras = data.join(format!("workloads/{workload}.json"));
            let view = &Cameras::open(cameras, &CameraOptions::default()).unwrap().views[0];
            let model = Model::open(data.join("models").join(model)).unwrap();
            let objects = model.into_objects(0, DAffine3::IDENTITY).unwrap();
            for (cull, shading) in [(Cull::Back, Shading::Flat), (Cull::None, Shading::Smooth)] {
                let mut scene =
                    Scene::new(objects.iter().map(|object| object.clone().with_cull(cull)));
                scene.shading = shading;
                let shot = (scene, view.camera);
                let svg = svg_of(&job(view.size), &shot);
                let colors = rasterize(&svg, view.size);
                let inner = agreement(&colors, &reference(&shot, view.size));
                let overall = overall_agreement(&colors, &shot, view.size);
                let (bytes, polygons) = (svg.len(), svg.matches("<path").count());
                println!(
                    "{workload}, {shading:?}: {inner:.5} away from edges, {overall:.5} overall"
                );
                let pinholes = pinholes(&colors, &reference(&shot, view.size));
                println!("    {polygons} polygons, {bytes} bytes, {pinholes} pinholes");
                assert!(inner >= 0.99 && overall >= 0.99);
                job(view.size).assert_hands_back(&shot, 0.004);
            }
        }
    }
}
