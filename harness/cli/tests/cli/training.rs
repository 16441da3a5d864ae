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
    sandbox.fails(2, outside, "the principal point of --intrinsics is outside");
}
