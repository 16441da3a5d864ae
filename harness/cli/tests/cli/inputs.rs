//! Datasets and folders as people have them: nothing in them is lost, and no fault is hidden.

use std::fs::File;

use crate::sandbox::{Outcome, Sandbox, assert_close};

const PHOTOGRAPH: &[u8] = b"a photograph";

/// It differs from a mask only in who wrote it.
fn grey_photograph() -> Vec<u8> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 8, 8).write_header().unwrap().write_image_data(&[9; 64]).unwrap();
    file
}

/// Writes a COLMAP dataset in `ds`, with a view that sees `wall.obj` for each image.
fn colmap(sandbox: &Sandbox, images: &[&str]) {
    sandbox.write("ds/sparse/0/cameras.txt", "1 PINHOLE 8 8 8 8 4 4\n");
    let lines = (1..).zip(images).map(|(id, image)| format!("{id} 1 0 0 0 0 0 0 1 {image}\n\n"));
    sandbox.write("ds/sparse/0/images.txt", String::from_iter(lines));
    images.iter().for_each(|image| sandbox.write(&format!("ds/images/{image}"), PHOTOGRAPH));
}

#[test]
fn a_datasets_photographs_are_never_replaced() {
    let sandbox = Sandbox::new();
    colmap(&sandbox, &["a.png", "left/b.png"]);
    for arguments in [
        "--cameras ds --mask ds/images/{name}.png",
        "--cameras ds/sparse/0 --mask ds/images/{path}.png --frames 1..2 --resume",
        "--cameras ds --each --mask ds/images/a.png --frames 0..1",
    ] {
        sandbox.fails(2, &format!("render wall.obj {arguments}"), "overwrite an input");
    }
    assert_eq!(sandbox.list("ds/images"), ["a.png", "left"]);
    assert_eq!(
        ["a", "left/b"].map(|name| sandbox.read(&format!("ds/images/{name}.png"))),
        [PHOTOGRAPH; 2]
    );
}

#[test]
fn photographs_are_found_in_any_layout() {
    let refuses = |sandbox: &Sandbox, cameras: &str, folder: &str| {
        sandbox.write(&format!("{folder}/first.png"), grey_photograph());
        let call = format!("render wall.obj --cameras {cameras} --mask {folder}/{{name}}.png");
        sandbox.fails(2, &call, "overwrite an input");
    };
    for (model, folder) in [
        ("ds/sparse/0/text", "ds/images"),
        ("ds/outputs/sfm", "ds/images"),
        ("ds/sparse/0", "ds/raw"),
        ("ds/sparse/0", "ds/renders"),
        ("a/b/c/ds/sparse/0", "far/away"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("{model}/cameras.txt"), "1 SIMPLE_PINHOLE 8 8 8 4 4\n");
        sandbox.write(&format!("{model}/images.txt"), "1 1 0 0 0 0 0 0 1 first.png\n\n");
        // An earlier run's masks are no photographs.
        for _ in 0..2 {
            let outputs = "--mask ds/out/{name}.png -o ds/frames/{name}.png -o ds/out/{name}.jpg";
            sandbox.ok(&format!("render wall.obj --cameras {model} {outputs}"));
        }
        refuses(&sandbox, model, folder);
    }
    // Nor does a namesake that may be something else show that the photograph has been found.
    for namesake in ["ds/frames/first.png", "ds/rgb_masks/first.png"] {
        let sandbox = Sandbox::new();
        sandbox.write("ds/sparse/0/cameras.txt", "1 SIMPLE_PINHOLE 8 8 8 4 4\n");
        sandbox.write("ds/sparse/0/images.txt", "1 1 0 0 0 0 0 0 1 first.png\n\n");
        sandbox.write(namesake, grey_photograph());
        refuses(&sandbox, "ds/sparse/0", "ds/raw");
    }
    let sandbox = Sandbox::new();
    sandbox.transforms("ds/transforms.json", &["first.png"], r#""mask_path": "seg/first.png","#);
    sandbox.write("ds/seg/first.png", grey_photograph());
    refuses(&sandbox, "ds", "ds/raw");
    for path in ["/home/me/images/first.png", r"C:\\scan\\images\\first.png", "Images/first.png"] {
        let sandbox = Sandbox::new();
        sandbox.transforms("ds/transforms.json", &[path], "");
        refuses(&sandbox, "ds", "ds/images");
    }
}

#[test]
fn a_texture_that_any_model_names_is_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/a.obj", [b"mtllib a.mtl\n", &sandbox.read("cube.obj")[..]].concat());
    sandbox.write("dir/a.mtl", "newmtl bare\nnewmtl wood\nmap_Kd C:\\x\\textures\\a.png\n");
    sandbox.write("dir/textures/a.png", PHOTOGRAPH);
    sandbox.fails(2, "render dir/a.obj -o dir/textures/a.png", "overwrite an input");

    for (owner, arguments) in [
        ("chair", "--each dir -o dir/{name}.png"),
        ("table", "--each dir -o dir/{name}.png"),
        ("chair", "dir/chair.obj -o dir/chair.png"),
    ] {
        let sandbox = Sandbox::new();
        for name in ["bed", "chair", "table"] {
            let library = if name == owner { "mtllib wood.mtl\n" } else { "" };
            sandbox.write(
                &format!("dir/{name}.obj"),
                [library.as_bytes(), &sandbox.read("cube.obj")].concat(),
            );
        }
        sandbox.write("dir/wood.mtl", "newmtl wood\nmap_Kd chair.png\n");
        sandbox.write("dir/chair.png", PHOTOGRAPH);
        let before = sandbox.list("dir");
        let outcome = sandbox.run(&format!("render {arguments}"));
        assert!(
            outcome.status == Some(2) && outcome.stderr.contains("overwrite an input"),
            "{}",
            outcome.stderr
        );
        assert_eq!(
            (sandbox.list("dir"), sandbox.read("dir/chair.png")),
            (before, PHOTOGRAPH.to_vec())
        );
    }
}

#[test]
fn views_of_one_name_are_told_apart_by_their_folders() {
    let sandbox = Sandbox::new();
    colmap(&sandbox, &["left/1.jpg", "right/1.jpg"]);
    let call = "render wall.obj --cameras ds --mask out/{name}.png";
    sandbox.fails(2, call, "view 0 (left/1) and view 1 (right/1): {path}");
    sandbox.ok(&call.replace("{name}", "{path}"));
    assert_eq!([sandbox.list("out/left"), sandbox.list("out/right")], [["1.png"]; 2]);
}

#[test]
fn a_models_path_keeps_its_folders_and_stays_within_the_outputs() {
    let sandbox = Sandbox::new();
    for name in ["parts/a.obj", "parts/old/a.obj", "...obj"] {
        sandbox.write(name, sandbox.read("cube.obj"));
    }
    let call = "render --each parts --recursive --size 8x8 -o out/{name}.png";
    sandbox.fails(2, call, "parts/a.obj and parts/old/a.obj: {path}");
    sandbox.ok(&call.replace("{name}", "{path}"));
    assert_eq!(
        (sandbox.list("out"), sandbox.list("out/old")),
        (vec!["a.png".into(), "old".into()], vec!["a.png".into()])
    );
    sandbox.ok("render --each parts/old/../../wall.obj ...obj --size 8x8 -o in/{path}/a.png");
    assert_eq!(
        (sandbox.list("in"), sandbox.list("in/parts/old")),
        (vec!["...obj".into(), "parts".into()], vec!["wall".into()])
    );
}

#[test]
fn what_a_folder_holds_beside_models_is_counted() {
    let sandbox = Sandbox::new();
    for name in ["a.obj", "b.fbx", "c.fbx", "README", ".DS_Store", "old/d.obj"] {
        sandbox.write(&format!("parts/{name}"), sandbox.read("cube.obj"));
    }
    let outcome = sandbox.run("render --each parts --size 8x8 -o out/{name}.png");
    let note =
        "note: parts: passed over 3 files of unknown kind (.fbx) and 1 folder (see --recursive)\n";
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), note));
}

#[test]
fn a_view_with_no_pose_costs_only_its_own_files() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["lost", "b", "c"], "");
    let cameras = String::from_utf8(sandbox.read("t.json")).unwrap();
    sandbox.write("t.json", cameras.replace("-0]", "-Infinity]"));
    let call = "render wall.obj --cameras t.json";
    let outcome =
        sandbox.run(&format!("{call} --depth out/{{name}}.npy --depth-picture out/{{name}}.png"));
    assert!(
        outcome.status == Some(1) && outcome.stderr.contains("view 0 (lost)"),
        "{}",
        outcome.stderr
    );
    assert_eq!(sandbox.list("out"), ["b.npy", "b.png", "c.npy", "c.png"]);
    assert_close(&sandbox.array("out/c.npy").floats(), &[4.0; 64]);

    sandbox.fails(1, &format!("{call} --depth all.npy --mask new/{{}}.png"), "view 0 (lost)");
    sandbox.ok(&format!("{call} --depth all.npy --frames 1.."));
    assert_eq!(
        sandbox.ok("view wall.obj --cameras t.json"),
        sandbox.ok("view wall.obj --cameras t.json --frames 1..")
    );
}

#[test]
fn every_command_can_salvage_a_model_that_is_cut_short() {
    let sandbox = Sandbox::new();
    let facet = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop\nendfacet\n";
    sandbox.write("cut.stl", format!("solid\n{facet}{facet}"));
    let small = "--size 8x8 --engine scalar";
    for command in [
        "info",
        "render",
        "render --each",
        "view",
        &format!("check {small}"),
        &format!("bench {small}"),
    ] {
        sandbox.fails(1, &format!("{} cut.stl", command.replace(" --each", "")), "--salvage");
        let outcome = sandbox.run(&format!("{command} cut.stl --salvage"));
        assert!(
            outcome.status == Some(0) && outcome.stderr.contains("2 triangles"),
            "{command}: {}",
            outcome.stderr
        );
    }
    sandbox.ok("info cube.obj --salvage");
}

#[test]
fn a_model_may_come_on_standard_input_or_with_no_extension() {
    let sandbox = Sandbox::new();
    let piped = |call: &str, name: &str| {
        let mut command = sandbox.command(call);
        command.stdin(File::open(sandbox.path(name)).unwrap());
        command
    };
    let expected = sandbox.ok("render cube.obj --size 20x10");
    sandbox.write("download", sandbox.read("cube.obj"));
    assert_eq!(sandbox.ok("render download --size 20x10"), expected);
    assert_eq!(
        Outcome::of(&mut piped("render - --size 20x10", "download")).stdout,
        expected.as_bytes()
    );

    sandbox.write("odd.png", [b"vp 0 0\n", &sandbox.read("cube.obj")[..]].concat());
    sandbox.fails(1, "info odd.png", "unknown kind of model file");
    assert!(sandbox.ok("info odd.png --format OBJ").starts_with("triangles"));
    let mut onto_itself = piped("render - --format obj -o odd.png", "odd.png");
    sandbox.command_fails(2, &mut onto_itself, "overwrite an input");
    sandbox.fails(1, "info -", "standard input: no model was piped in");
    sandbox.fails(2, "info download --format fbx", "expected obj, stl");
}

#[test]
fn a_sequence_says_that_animations_are_not_played() {
    let sandbox = Sandbox::new();
    let corners = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    sandbox.write("a.bin", corners.map(f32::to_le_bytes).concat());
    let json = r#"{ "asset": { "version": "2.0" }, "animations": [{}], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "a.bin" }] }"#;
    sandbox.write("a.gltf", json);
    sandbox.ok("render a.gltf --size 8x8 -o a.png");
    let outcome = sandbox.run("render a.gltf --size 8x8 --turntable -o a.gif");
    assert!(
        outcome.stderr.contains("a.gltf: glTF animations are not played"),
        "{}",
        outcome.stderr
    );
}
