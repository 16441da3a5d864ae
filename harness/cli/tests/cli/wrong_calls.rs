//! Calls that cannot be right get one line, status 2 and no file.

use crate::sandbox::Sandbox;

fn all_refused(prefix: &str, cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a", "b"], "");
    for (arguments, words) in cases {
        sandbox.fails(2, &format!("{prefix} {arguments}"), words);
    }
}

#[test]
fn bad_values() {
    all_refused(
        "render cube.obj -o a.png",
        &[
            ("--size 0x10", "from 1 to 16384"),
            ("--size 100000x100000", "from 1 to 16384"),
            ("--size -4x4", "WIDTHxHEIGHT"),
            ("--eye 1,nan,3", "finite"),
            ("--eye 1,2", "three"),
            ("--eye 1,2,3 --target 1,2,3", "apart"),
            ("--up 0,0,0", "not zero"),
            ("--fov 180", "between 0 and 180"),
            ("--near 0", "near"),
            ("--near 2 --far 1", "far"),
            ("--size 8x8 --intrinsics 0,8,4,4", "positive focal lengths"),
            ("--extrinsics 0,0,0,0,0,0,0,0,0,0,0,0", "invertible"),
            ("--pose 1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1", "by columns"),
            ("--ambient 2", "from 0 to 1"),
            ("--shutter 1/0", "fraction"),
            ("--supersample 100", "supersampl"),
            ("--threads 0", "from 1"),
            ("--engine z80", "portable"),
            ("--frames 3..3", "A less than B"),
            ("--frames 1..2", "has 1 frame"),
            ("--set image.bits=12", "bits"),
            ("--set image.colour=red", "tint"),
            ("--backend nothing", "canvas"),
            ("--shadow off", "--shadows"),
        ],
    );
}

#[test]
fn options_that_would_be_ignored() {
    all_refused(
        "render cube.obj --depth d.npy",
        &[
            ("--demo cube", "--demo"),
            ("--fov 30 --ortho 2", "--ortho"),
            ("--sensor aps-c", "--lens"),
            ("--sensor aps-c --fov 30", "--sensor"),
            ("--intrinsics 8,8,4,4", "--size"),
            ("--eye 1,1,1 --extrinsics 1,0,0,0,0,1,0,0,0,0,1,0", "--extrinsics"),
            ("--cameras t.json --fov 30", "--fov"),
            ("--cameras t.json --turntable", "--turntable"),
            ("--downscale 2", "--cameras"),
            ("--distortion ignore --eye 1,2,3", "--cameras"),
            ("--flow", "--shutter"),
            ("--shadow-map 64", "--shadows"),
            ("--depth-scale 10", "PNG"),
            ("--depth-range 1,2", "--depth-picture"),
            ("--set tui.mode=braille", "does not use"),
        ],
    );
    all_refused(
        "",
        &[
            ("render --pose 1,0,0,0,0,1,0,0,0,0,1,0 cube.obj", "after a file"),
            ("render cube.obj --empty-depth 1", "--depth"),
            ("bench --size 8x8", "name a model"),
            ("check --backend svg --engine scalar", "--engine"),
            ("view cube.obj --frames 0..2", "--cameras"),
            ("view cube.obj --set image.bits=8", "tui"),
        ],
    );
}

#[test]
fn outputs_that_cannot_be_written() {
    all_refused(
        "render",
        &[
            ("-o a.png", "name a model"),
            ("cube.obj -o a.bmp", "png"),
            ("cube.obj -o a", "extension"),
            ("cube.obj -o a.png --backend svg", "svg"),
            ("cube.obj --face-ids a.png", ".npy"),
            ("cube.obj -o a.png --mask ./a.png", "two outputs"),
            ("cube.obj --turntable -o a.png", "{}"),
            ("cube.obj --cameras t.json --depth a.png", "{}"),
            ("--each cube.obj wall.obj -o a.png", "{name}"),
            ("--demo torus --duration 86400 -o a.html", "frames"),
            ("--demo torus --duration 86400 -o {}.png", "--frames"),
        ],
    );
}

#[test]
fn a_look_without_a_picture_is_pointed_out() {
    let outcome = Sandbox::new().run("render cube.obj --depth d.npy --supersample 2");
    assert_eq!(outcome.status, Some(0));
    assert_eq!(outcome.stderr, "note: only a picture (-o) shows --supersample\n");
}
