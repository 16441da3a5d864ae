//! Previews, text, and the kinds of output.

use std::collections::BTreeSet;

use crate::sandbox::{Grey, SMALL, Sandbox, assert_close, extent};

fn drawn(picture: &Grey) -> [usize; 4] {
    extent(picture.width, picture.values.iter().map(|&value| value > 0))
}

#[test]
fn a_preview_is_framed_whatever_the_models_scale_and_the_pictures_shape() {
    let sandbox = Sandbox::new();
    let poses = [
        "1,0,0,0,0,1,0,0,0,0,1,0",
        "1e-9,0,0,0,0,1e-9,0,0,0,0,1e-8,0",
        "9e9,0,0,1e12,0,1e8,0,0,0,0,9e9,0",
    ];
    for (pose, size) in
        poses.into_iter().flat_map(|pose| ["200x150", "60x200", "200x40"].map(|size| (pose, size)))
    {
        sandbox.ok(&format!("render cube.obj --pose {pose} --size {size} -o a.png"));
        let picture = sandbox.png("a.png");
        let [left, right, top, bottom] = drawn(&picture);
        let (to_right, below) = (picture.width - 1 - right, picture.height - 1 - bottom);
        let is_centred = left.abs_diff(to_right) <= 2 && top.abs_diff(below) <= 2;
        let is_filled = left * 16 < picture.width || top * 16 < picture.height;
        assert!(
            left > 0 && top > 0 && is_centred && is_filled,
            "{pose} {size}: {:?}",
            drawn(&picture)
        );
    }
}

#[test]
fn a_turntable_stays_in_the_picture_and_comes_round() {
    let sandbox = Sandbox::new();
    let plank =
        "cube.obj --pose 5,0,0,0,0,1,0,0,0,0,1,0 --size 64x48 --turntable --duration 1 --fps 8";
    let depth = sandbox.depth(plank);
    let frames = Vec::from_iter(depth.chunks(64 * 48));
    for frame in &frames {
        let [left, right, top, bottom] = extent(64, frame.iter().map(|&depth| depth > 0.0));
        assert!(0 < left && left < right && right < 63 && top > 0 && bottom < 47);
    }
    assert_ne!(frames[0], frames[2]);
    assert_close(frames[0], frames[4]);
}

#[test]
fn a_preview_is_upright_for_its_format() {
    let sandbox = Sandbox::new();
    sandbox.polygon("spike.obj", &[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 9.0, 0.0]]);
    let facet = "facet normal 0 0 0\nouter loop\nvertex -1 0 0\nvertex 1 0 0\nvertex 0 0 9\nendloop\nendfacet";
    sandbox.write("spike.stl", format!("solid\n{facet}\nendsolid\n"));
    let depth = sandbox.depth("spike.obj --size 40x40");
    let widths = Vec::from_iter(
        depth.chunks(40).map(|row| row.iter().filter(|&&depth| depth > 0.0).count()),
    );
    assert!(widths[10] > 0 && widths[30] > widths[10], "{widths:?}");
    assert_close(&sandbox.depth("spike.stl --size 40x40"), &depth);
}

#[test]
fn only_a_preview_is_smoothed_by_default() {
    let sandbox = Sandbox::new();
    let shades = |call: &str| {
        sandbox.ok(&format!("render {call} -o a.png"));
        BTreeSet::from_iter(sandbox.png("a.png").values)
    };
    let flat = Vec::from_iter(shades("cube.obj --supersample 1 --shading flat"));
    assert!(flat.len() == 4 && flat.windows(2).all(|pair| pair[1] - pair[0] > 20), "{flat:?}");
    assert!(shades("cube.obj").len() > 10);
    assert!(shades("--demo cube --duration 1 --frames 20..21").len() <= 4);
    assert!(shades("cube.obj --size 64x64 --intrinsics 40,40,32,32 --eye 3,3,4").len() <= 4);
}

#[test]
fn luma_follows_the_light_and_the_ambient_level() {
    let sandbox = Sandbox::new();
    for (look, luma) in [
        ("--light 0,0,-1", 1.0),
        ("--light 0,-4,-3 --ambient 0.5", 0.8),
        ("--light 0,0,1 --ambient 0.1", 0.1),
    ] {
        sandbox.ok(&format!("render wall.obj {SMALL} {look} -o luma.npy"));
        assert_close(&sandbox.array("luma.npy").floats(), &[luma; 64]);
    }
}

#[test]
fn every_look_and_film_option_changes_the_picture() {
    let sandbox = Sandbox::new();
    let looks = [
        "",
        "--shading smooth",
        "--shadows off",
        "--shadows pixel",
        "--shadows pixel --shadow-map 16",
        "--supersample 2",
        "--shutter 1/4",
        "--shutter 1/4 --exposure-samples 2",
        "--shutter 1/4 --flow",
        "--eye 1,2,-6",
        "--fov 100",
    ];
    let picture = |look| {
        sandbox.run(&format!("render --demo hitchcock --size 48x36 {look} --backend image")).stdout
    };
    let pictures = BTreeSet::from(looks.map(picture));
    assert!(
        pictures.len() == looks.len() && pictures.iter().all(|png| png.starts_with(b"\x89PNG"))
    );
}

#[test]
fn with_no_output_named_a_pipe_gets_text_of_a_default_size() {
    let sandbox = Sandbox::new();
    let text = sandbox.ok("render cube.obj");
    assert!(
        text.lines().count() == 32 && text.lines().all(|row| row.len() == 80) && text.contains('#')
    );
    sandbox.ok("render cube.obj -o a.txt");
    assert_eq!(sandbox.read("a.txt"), text.as_bytes());
    assert_eq!(sandbox.ok("render cube.obj -o -"), text);
    assert_eq!(sandbox.ok("view cube.obj").lines().count(), 24);
}

#[test]
fn a_still_of_the_torus_shows_its_hole() {
    for command in ["render", "view"] {
        let text = Sandbox::new()
            .ok(&format!("{command} --demo torus --size 80x32 --set tui.background=~"));
        let rows = Vec::from_iter(
            text.lines().map(|row| row.trim_matches('~')).filter(|row| !row.is_empty()),
        );
        assert!(rows.len() > 16 && rows[rows.len() / 2].contains('~'), "{text}");
    }
}

#[test]
fn a_wide_terminal_does_not_stretch_the_sphere() {
    for command in ["render", "view"] {
        let text = Sandbox::new()
            .ok(&format!("{command} --demo sphere --size 200x50 --set tui.background=~"));
        let [left, right, top, bottom] =
            extent(200, text.lines().flat_map(str::chars).map(|cell| cell != '~'));
        assert!((right - left + 1).abs_diff(2 * (bottom - top + 1)) <= 2, "{text}");
    }
}

#[test]
fn text_of_a_calibrated_view_keeps_its_shape() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a.jpg"], "");
    let text = sandbox.ok("render ramp.obj --cameras t.json");
    assert_eq!((text.lines().next().unwrap().len(), text.lines().count()), (64, 32));
}

#[test]
fn an_extension_or_the_backend_option_chooses_the_backend() {
    let sandbox = Sandbox::new();
    let kinds = [
        ("PNG", "PNG"),
        ("gif", "GIF89a"),
        ("y4m", "YUV4MPEG2"),
        ("npy", "NUMPY"),
        ("svg", "<svg"),
        ("html", "<canvas"),
        ("html --backend svg", "<svg"),
        ("tuiimg", "GEOMETRY3D_TUI_IMAGE"),
        ("tui3d", "GEOMETRY3D_TUI_SEQUENCE"),
    ];
    for (ending, mark) in kinds {
        sandbox.ok(&format!("render --demo cube --size 16x12 -o a.{ending}"));
        let file = sandbox.read(&format!("a.{}", ending.split(' ').next().unwrap()));
        assert!(String::from_utf8_lossy(&file).contains(mark), "{ending}");
    }
}

#[test]
fn no_output_depends_on_which_others_there_are() {
    let sandbox = Sandbox::new();
    let outputs = [
        "-o a.png",
        "-o a.txt",
        "-o a.npy",
        "-o a.svg",
        "--depth d.pfm",
        "--mask m.png",
        "--normals n.npy",
    ];
    let read = |output: &str| sandbox.read(output.split(' ').nth(1).unwrap());
    for scene in ["cube.obj --size 48x20", "--demo torus --size 48x20"] {
        sandbox.ok(&format!("render {scene} {}", outputs.join(" ")));
        for (output, together) in outputs.into_iter().zip(outputs.map(read)) {
            sandbox.ok(&format!("render {scene} {output}"));
            assert!(read(output) == together, "{scene} {output}");
        }
    }
}

#[test]
fn a_depth_png_is_rounded_and_never_wraps() {
    let sandbox = Sandbox::new();
    sandbox.wall("near.obj", 1.2346);
    sandbox.wall("far.obj", 70.0);
    sandbox.ok(&format!("render near.obj {SMALL} --depth d.png"));
    sandbox.fails(1, &format!("render far.obj {SMALL} --depth d.png"), "--depth-scale");
    assert_eq!(sandbox.png("d.png").values, [1235; 64]);
    sandbox.ok(&format!("render far.obj {SMALL} --depth d.png --depth-scale 100"));
    assert_eq!(sandbox.png("d.png").values, [7000; 64]);
}

#[test]
fn empty_pixels_are_marked_in_every_output() {
    let sandbox = Sandbox::new();
    let outputs = "--mask m.npy --mask m.png --face-ids f.npy --normals n.npy --empty-depth -inf";
    let depth = sandbox.depth(&format!("cube.obj --size 3x1 --eye 0,0,5 {outputs}"));
    assert_eq!(depth, [f32::NEG_INFINITY, 4.0, f32::NEG_INFINITY]);
    assert_eq!(
        (sandbox.array("m.npy").bytes, sandbox.png("m.png").values),
        (vec![0, 1, 0], vec![0, 255, 0])
    );
    assert_eq!(sandbox.array("f.npy").ids(), [-1, 1, -1]);
    assert_eq!(sandbox.array("n.npy").floats(), [0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn faces_that_are_not_finite_are_dropped_with_a_note() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "spoilt.obj",
        [sandbox.read("cube.obj"), b"v nan 0 0\nv 99 99 99\nf 1 2 9\n".to_vec()].concat(),
    );
    let outcome = sandbox.run("render spoilt.obj");
    assert_eq!(outcome.stderr, "note: spoilt.obj: dropped 1 triangle with non-finite vertices\n");
    assert_eq!(outcome.stdout, sandbox.ok("render cube.obj").as_bytes());

    sandbox.write("void.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    sandbox.polygon("point.obj", &[[1.0; 3]; 3]);
    for model in ["void.obj", "point.obj"] {
        let outcome = sandbox.run(&format!("render {model}"));
        assert!(
            outcome.status == Some(0) && outcome.stderr.contains("empty"),
            "{}",
            outcome.stderr
        );
    }
}
