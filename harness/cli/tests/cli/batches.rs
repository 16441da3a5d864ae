//! Sequences, camera files and folders of models.

use std::collections::BTreeSet;

use crate::sandbox::{SMALL, Sandbox, assert_close};

const SEQUENCE: &str = "render --demo dolly --size 32x24 --duration 2 --fps 10";

#[test]
fn a_part_has_the_bytes_and_numbers_of_the_whole() {
    let sandbox = Sandbox::new();
    for scene in [SEQUENCE, "render cube.obj --size 32x24 --turntable --fps 6 --shutter 1/30"] {
        let outputs =
            |to| format!("-o {to}/{{}}.png --depth-picture {to}/z{{}}.png --depth {to}.npy");
        sandbox.ok(&format!("{scene} {}", outputs("whole")));
        sandbox.ok(&format!("{scene} {} --frames 7..9", outputs("part")));
        assert_eq!(
            sandbox.list("part"),
            ["000007.png", "000008.png", "z000007.png", "z000008.png"]
        );
        for name in sandbox.list("part") {
            assert!(
                sandbox.read(&format!("part/{name}")) == sandbox.read(&format!("whole/{name}")),
                "{name}"
            );
        }
        let (whole, part) = (sandbox.array("whole.npy"), sandbox.array("part.npy"));
        assert_eq!(part.shape(), [2, 24, 32]);
        assert_eq!(part.floats(), whole.floats()[7 * 768..9 * 768]);
    }
}

#[test]
fn the_last_part_may_overshoot() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.run(&format!("{SEQUENCE} --frames 18..30 --depth a.npy")).stderr.contains("18..20")
    );
    sandbox.ok(&format!("{SEQUENCE} --frames 18.. --depth b.npy"));
    assert_eq!(sandbox.read("a.npy"), sandbox.read("b.npy"));
}

#[test]
fn engines_and_threads_never_change_the_bytes() {
    let sandbox = Sandbox::new();
    let files = |speed| {
        sandbox
            .ok(&format!("{SEQUENCE} -o a.gif -o a.tui3d --depth d.npy --face-ids f.npy {speed}"));
        ["a.gif", "a.tui3d", "d.npy", "f.npy"].map(|name| sandbox.read(name))
    };
    let expected = files("--engine scalar --threads 1");
    for speed in ["--engine portable --threads 2", "--engine auto --threads 7", "--threads 50"] {
        assert!(files(speed) == expected, "{speed}");
    }
}

#[test]
fn the_last_of_many_frames_equals_the_first() {
    let depth = Sandbox::new().depth(&format!("wall.obj {SMALL} --duration 200 --fps 100"));
    assert!(depth.len() == 20_000 * 64 && depth.iter().all(|&depth| depth == 2.0));
}

#[test]
fn views_stack_in_order_or_take_their_images_names() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["images/b.jpg", "images/a {}.jpg", "c"], "");
    let depth = sandbox.depth("wall.obj --cameras t.json --depth out/{name}/{}.npy");
    assert_close(&depth, &[[2.0; 64], [3.0; 64], [4.0; 64]].concat());
    assert_eq!(sandbox.list("out"), ["a {}", "b", "c"]);
    assert_eq!(sandbox.array("out/a {}/000001.npy").shape(), [8, 8]);
    assert_eq!(sandbox.array("out/a {}/000001.npy").floats(), depth[64..128]);
}

#[test]
fn colliding_names_and_mixed_sizes_fail_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.transforms("twins.json", &["left/a.jpg", "b.jpg", "right/a.jpg"], "");
    sandbox.fails(2, "render wall.obj --cameras twins.json --mask out/{name}.png", "out/a.png");
    sandbox.fails(
        2,
        "render wall.obj --cameras twins.json --mask out/{name}.png --frames 0..1",
        "out/a.png",
    );
    sandbox.transforms("mixed.json", &["a.jpg", "b.jpg"], r#""w": 6,"#);
    sandbox.fails(
        2,
        "render wall.obj --cameras mixed.json -o out/{}.png --depth d.npy",
        "8x8 and 6x8",
    );
    sandbox.ok("render wall.obj --cameras mixed.json --depth out/{}.npy");
    assert_eq!(sandbox.array("out/000001.npy").shape(), [8, 6]);
}

#[test]
fn a_run_says_so_only_if_every_view_is_empty() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a", "b", "c"], "");
    sandbox.ok("render wall.obj --cameras t.json --near 3.5 -o a.gif");
    let outcome = sandbox.run("render wall.obj --cameras t.json --near 4.5 -o a.gif");
    assert!(outcome.status == Some(0) && outcome.stderr.contains("every view is empty"));
}

#[test]
fn a_depth_picture_keeps_one_range_over_all_views() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a", "b", "c"], "");
    let shades = |range| {
        sandbox
            .ok(&format!("render wall.obj --cameras t.json --depth-picture z{{name}}.png {range}"));
        ["za.png", "zb.png", "zc.png"].map(|name| sandbox.png(name).values[0])
    };
    let [near, middle, far] = shades("");
    assert!(near == 255 && far > 0 && far < 64 && middle.abs_diff((near + far) / 2) <= 1);
    assert_eq!(shades("--depth-range 3,4"), [near, near, far]);
}

#[test]
fn a_small_or_thin_thing_gets_its_range_of_shades() {
    let sandbox = Sandbox::new();
    // Each recedes from 2 to 3, over 20 columns. The second is one row high.
    for (top, bottom) in [(0.0, 20.0), (3.0, 4.0)] {
        let corners = [(0.0, top, 2.0), (20.0, top, 3.0), (20.0, bottom, 3.0), (0.0, bottom, 2.0)];
        let corners = corners.map(|(x, y, z)| [(x + 1000.0) * z / 1e3, (y + 700.0) * z / 1e3, z]);
        sandbox.polygon("small.obj", &corners);
        sandbox.ok("render small.obj --size 4000x3000 --intrinsics 1000,1000,-0.5,-0.5 --depth-picture z.png");
        let shades =
            BTreeSet::from_iter(sandbox.png("z.png").values.into_iter().filter(|&shade| shade > 0));
        assert!(shades.len() >= 20 && shades.contains(&51) && shades.contains(&255), "{shades:?}");
    }
}

#[test]
fn every_view_of_a_long_run_counts_towards_the_range() {
    let sandbox = Sandbox::new();
    let frames = (0..2000).map(|number| {
        let back =
            [(1001, 0), (1003, 4)].iter().find(|(at, _)| *at == number).map_or(2, |view| view.1);
        format!(r#"{{"transform_matrix":[[1,0,0,0],[0,-1,0,0],[0,0,-1,-{back}]]}}"#)
    });
    let frames = Vec::from_iter(frames).join(",");
    sandbox.write("t.json", format!(r#"{{"w":8,"h":8,"fl_x":8,"frames":[{frames}]}}"#));
    sandbox.ok("render wall.obj --cameras t.json --frames 1001..1004 --depth-picture {}.png");
    let centre = |number| sandbox.png(&format!("00{number}.png")).values[4 * 8 + 4];
    assert_eq!([1001, 1002, 1003].map(centre), [255, 153, 51]);
}

#[test]
fn a_huge_svg_animation_points_to_canvas() {
    let sandbox = Sandbox::new();
    let call = "render --demo sphere --backend svg --set svg.order=mean-depth -o a.html";
    sandbox.ok(&format!("{call} --duration 1"));
    let outcome = sandbox.run(&format!("{call} --duration 80"));
    let size = format!("{} MB", sandbox.read("a.html").len() / 1_000_000);
    assert!(
        outcome.stderr.contains(&size) && outcome.stderr.contains("canvas"),
        "{size}: {}",
        outcome.stderr
    );
}

#[test]
fn each_model_is_rendered_by_itself_and_failures_do_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    for (name, model) in [
        ("a.obj", "cube.obj"),
        ("c.OBJ", "ramp.obj"),
        ("._a.obj", "wall.obj"),
        ("a.mtl", "wall.obj"),
    ] {
        sandbox.write(&format!("parts/{name}"), sandbox.read(model));
    }
    sandbox.write("parts/b.obj", "f 1 2 3\n");
    let outcome = sandbox.run("render --each parts wall.obj --size 32x24 -o out/{name}.png");
    let lines = Vec::from_iter(outcome.stderr.lines());
    assert!(outcome.status == Some(1) && lines[1].contains("parts/b.obj"), "{lines:?}");
    assert_eq!(lines[2..], ["error: 1 of 4 models failed: b.obj"]);
    assert_eq!(sandbox.list("out"), ["a.png", "c.png", "wall.png"]);
    sandbox.ok("render ramp.obj --size 32x24 -o alone.png");
    assert_eq!(sandbox.read("out/c.png"), sandbox.read("alone.png"));
}

#[test]
fn models_of_one_stem_need_their_whole_names() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 1\nendloop\nendfacet\nendsolid");
    sandbox.fails(2, "render --each . -o out/{name}.png", "{file}");
    sandbox.ok("render --each . --size 8x8 -o out/{file}.png");
    assert_eq!(
        sandbox.list("out"),
        ["cube.obj.png", "cube.stl.png", "ramp.obj.png", "wall.obj.png"]
    );
}
