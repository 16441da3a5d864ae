//! Views that are placed by the model, and the cameras and mesh that are saved with them.

use crate::sandbox::*;

/// A triangle that is 8 long, 4 high and 2 deep, far from the origin.
const WEDGE: [[f64; 3]; 3] = [[100.0, 0.0, 0.0], [108.0, 0.0, 2.0], [100.0, 4.0, 2.0]];

#[test]
fn the_saved_mesh_through_the_saved_cameras_gives_the_same_views() {
    let sandbox = Sandbox::new();
    sandbox.polygon("models/wedge.obj", &WEDGE);
    sandbox.write("models/cube.obj", sandbox.read("cube.obj"));
    let call = "render --each models --normalize --views 5 --size 32 -o out/{name}/images/{}.png \
                --depth out/{name}/depth.npy --triangle-ids out/{name}/ids.npy --resume \
                --save-cameras out/{name}/transforms.json --save-mesh out/{name}/mesh.ply";
    sandbox.ok(call);
    std::fs::remove_file(sandbox.path("out/cube/mesh.ply")).unwrap();
    sandbox.ok(call);
    for name in ["wedge", "cube"] {
        sandbox.ok(&format!(
            "render out/{name}/mesh.ply --cameras out/{name} --depth again.npy --triangle-ids ids.npy"
        ));
        let [depth, ids] =
            ["depth", "ids"].map(|it| sandbox.array(&format!("out/{name}/{it}.npy")));
        assert_eq!(depth.shape(), [5, 32, 32]);
        assert!(depth.floats().iter().filter(|&&depth| depth > 0.0).count() > 20);
        assert_close(&sandbox.array("again.npy").floats(), &depth.floats());
        assert_eq!(sandbox.array("ids.npy").ids(), ids.ids());
    }
    let cameras = sandbox.read("out/wedge/transforms.json");
    assert_eq!(cameras, sandbox.read("out/cube/transforms.json"));
    assert!(String::from_utf8(cameras).unwrap().contains("\"images/000004.png\""));

    let mesh = sandbox.read("out/wedge/mesh.ply");
    let vertices = mesh[mesh.len() - 13 - 72..][..72].as_chunks().0.iter();
    let vertices = Vec::from_iter(vertices.map(|&bytes| f64::from_le_bytes(bytes)));
    assert_eq!(vertices, [-0.5, -0.25, -0.125, 0.5, -0.25, 0.125, -0.5, 0.25, 0.125]);
}

#[test]
fn a_named_side_is_seen_squarely_and_fills_a_fitted_view() {
    let sandbox = Sandbox::new();
    sandbox.polygon("wedge.obj", &WEDGE);
    // The width and height in quarters of the room, and whether the left side is covered.
    let seen = |options: &str| {
        let depth = sandbox.depth(&format!("wedge.obj --size 200 --ortho fit --view {options}"));
        let [left, right, top, bottom] = extent(200, depth.iter().map(|&depth| depth > 0.0));
        let sides = [right - left, bottom - top].map(|pixels| (pixels as f64 / 45.0).round());
        (sides, depth[top.midpoint(bottom) * 200 + left + 2] > 0.0)
    };
    assert_eq!(seen("front"), ([4.0, 2.0], true));
    assert_eq!(seen("back"), ([4.0, 2.0], false));
    assert_eq!(seen("top"), ([4.0, 1.0], true));
    assert_eq!(seen("bottom"), ([4.0, 1.0], true));
    assert_eq!(seen("top --up z"), seen("front"));
    assert_eq!(seen("left").0, [2.0, 4.0]);
}

#[test]
fn two_ways_to_place_a_camera_are_refused() {
    let sandbox = Sandbox::new();
    let refused = [
        ("cube.obj --views 3 --eye 1,2,3", "--views cannot be used with --eye"),
        ("cube.obj --views 3 --turntable", "--turntable"),
        ("cube.obj --view top --turntable", "--turntable"),
        ("--demo cube --views 3", "needs a model"),
        ("--demo cube --normalize", "needs a model"),
        ("cube.obj --save-mesh cube.stl", ".ply"),
    ];
    for (options, words) in refused {
        sandbox.fails(2, &format!("render {options} --depth depth.npy"), words);
    }
    sandbox.ok("render cube.obj --save-mesh cube.ply");
    sandbox.fails(2, "render cube.ply --save-mesh cube.ply", "cube.ply");
}

#[test]
fn a_model_is_framed_through_its_lens() {
    let sandbox = Sandbox::new();
    for lens in [
        "100,100,50,50 --camera-model SIMPLE_RADIAL --coefficients 1.5",
        "60,60,50,50 --camera-model SIMPLE_FISHEYE",
        "100,100,40,50",
    ] {
        let depth = sandbox.depth(&format!("cube.obj --size 100 --view front --intrinsics {lens}"));
        let [left, right, top, bottom] = extent(100, depth.iter().map(|&depth| depth > 0.0));
        assert!((1..11).contains(&left) && right < 99 && top > 0 && bottom < 99, "{lens}: {left}");
    }
    let outside = "render cube.obj --views 2 --size 100 --intrinsics 90,90,120,50 --depth d.npy";
    for call in [outside, &outside.replace("--views 2", "--view top")] {
        sandbox.fails(2, call, "the principal point of --intrinsics is outside");
    }
}

#[test]
fn a_one_sided_face_shows_from_behind_as_it_will_in_the_saved_mesh() {
    let sandbox = Sandbox::new();
    sandbox.write("a.gltf", include_bytes!("../../../.fuzz/seeds/gltf/triangle.gltf"));
    let saved = "--save-cameras t.json --save-mesh m.ply -o images/{}.jpg";
    let depth = sandbox.depth(&format!("a.gltf --normalize --views 6 --size 16 {saved}"));
    assert!(depth.iter().any(|&depth| depth > 0.0));
    assert_close(&sandbox.depth("m.ply --cameras t.json"), &depth);
    assert!(String::from_utf8(sandbox.read("t.json")).unwrap().contains("images/000005.jpg"));
    assert_ne!(sandbox.depth("a.gltf --normalize --views 6 --size 16 --cull back"), depth);
}

#[test]
fn cameras_are_saved_only_with_their_pictures() {
    let sandbox = Sandbox::new();
    let call = "render cube.obj --views 2 --size 8 --save-cameras t.json --save-mesh m.ply";
    sandbox.fails(1, &format!("{call} --depth {{}}.png --depth-scale 1e9"), "depth");
    assert!(!sandbox.path("t.json").exists() && !sandbox.path("m.ply").exists());
    let skewed = format!("{call} --intrinsics 8,1,4,0,8,4,0,0,1 --mask masks/{{}}.png");
    sandbox.fails(1, &skewed, "skew");
}

#[test]
fn a_dataset_among_its_models_is_resumed() {
    let sandbox = Sandbox::new();
    let call = "render --each -r . --resume --views 2 --size 8 --mask out/{path}/{}.png \
                --save-mesh out/{path}/mesh.ply";
    sandbox.ok(call);
    let mask = sandbox.read("out/cube/000001.png");
    // As a loss of power leaves it.
    sandbox.write("out/cube/000001.png", "");
    assert_eq!(sandbox.run(call).status, Some(0));
    assert_eq!(sandbox.list("out"), ["cube", "ramp", "wall"]);
    assert_eq!(sandbox.read("out/cube/000001.png"), mask);
    // A model that only has the name of a saved mesh is an input.
    sandbox.write("cube.ply", "ply");
    sandbox.fails(
        2,
        "render --each cube.obj cube.ply --resume -o {file}.png --save-mesh {name}.ply",
        "an input",
    );
}

#[test]
fn a_library_goes_on_past_what_fails_and_sums_it_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a/cube.obj", sandbox.read("cube.obj"));
    sandbox.write("a/bad.stl", "solid");
    sandbox.write("b/notes.txt", "");
    let Outcome { status, stderr, .. } = sandbox.run("render --each a b --size 8 -o {name}.png");
    let summary = "error: 1 of 2 models failed: bad.stl; no model could be read from 1 folder\n";
    assert!(status == Some(1) && stderr.ends_with(summary), "{stderr}");
    assert!(sandbox.path("cube.png").exists());
    sandbox.fails(2, "render --each a --views 600000 --mask {name}/{}.png", "in parts");
}

#[test]
fn an_orthophoto_is_framed_wherever_its_principal_point_is() {
    let sandbox = Sandbox::new();
    let call = "cube.obj --size 64x48 --view top --camera-model ORTHOPHOTO --intrinsics 8,8";
    let [centred, cornered] = ["31.5,23.5", "0,0"].map(|at| sandbox.depth(&format!("{call},{at}")));
    assert!(centred[24 * 64 + 32] > 0.0 && centred[0] == 0.0);
    assert_close(&cornered, &centred);
}
