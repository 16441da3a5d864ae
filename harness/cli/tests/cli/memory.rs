//! Runs under a cap on memory, which only Linux enforces.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::sandbox::{Outcome, Sandbox, TRILANE};

fn capped(sandbox: &Sandbox, megabytes: u32, call: &str) -> Command {
    let mut command = sandbox.program("sh");
    command.args(["-c", &format!("ulimit -v {}; exec \"$0\" {call}", megabytes * 1000), TRILANE]);
    command
}

#[test]
fn running_out_is_an_error_that_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "large.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\n".to_owned() + &"f 1 2 3\n".repeat(3_000_000),
    );
    for call in [
        "render large.obj --threads 1 -o out/a.png",
        "render cube.obj --threads 1 --size 9000x9000 -o out/a.png --depth d.npy",
        "render cube.obj --threads 1 --shadows pixel --shadow-map 16384 -o out/a.png",
    ] {
        sandbox.command_fails(1, &mut capped(&sandbox, 100, call), "out of memory");
    }
}

/// Whether a thread's stack, its signal stack or a buffer is the first not to fit depends on the cap.
#[test]
fn more_threads_than_fit_never_abort() {
    for megabytes in (200..=500).step_by(23) {
        for work in
            ["--size 64x48 --turntable --fps 400 --depth d.npy", "--size 3000x3000 --depth d.npy"]
        {
            let sandbox = Sandbox::new();
            let call = format!("render cube.obj --threads 1024 {work}");
            let Outcome { status, stderr, .. } =
                Outcome::of(&mut capped(&sandbox, megabytes, &call));
            let is_written = sandbox.path("d.npy").exists();
            let ran_out = status == Some(1) && stderr.contains("out of memory") && !is_written;
            assert!(
                ran_out || (status == Some(0) && is_written),
                "{megabytes}: {status:?} {stderr}"
            );
        }
    }
}

#[test]
fn wrong_settings_are_refused_before_anything_is_read_or_allocated() {
    let sandbox = Sandbox::new();
    for command in ["render -o a.png", "render --each -o a.png", "check", "bench"] {
        for (setting, words) in [
            ("--supersample 2", "supersampling"),
            ("--near 5 --far 1", "far plane"),
            ("--near 0", "near plane"),
            ("--eye 1,2,3 --target 1,2,3", "apart"),
            ("--shadows pixel --shadow-map 20000", "shadow map"),
        ] {
            let call = format!("{command} missing.obj --size 16384x16384 {setting}");
            sandbox.command_fails(2, &mut capped(&sandbox, 100, &call), words);
        }
    }
    sandbox.transforms("t.json", &["a", "b"], r#""w": 9000,"#);
    for (call, words) in [
        ("missing.obj --cameras t.json --supersample 2 -o {}.png", "supersampling"),
        ("missing.obj --shutter 1 --exposure-samples 5000 -o a.png", "exposure samples"),
        ("cube.obj --size 16384x16384 --eye 0,0,0 -o a.png", "apart"),
        ("cube.obj --size 16384x16384 --near 5 --far 1 --depth-picture a.png", "far plane"),
    ] {
        sandbox.command_fails(2, &mut capped(&sandbox, 100, &format!("render {call}")), words);
    }
    sandbox.fails(2, "view missing.obj --near 5 --far 1", "far plane");
    sandbox.ok("render wall.obj --eye 0,0,0 --size 8x8 -o a.png");
}

#[test]
fn an_archive_that_claims_far_too_much_is_refused_by_its_limit() {
    let (sandbox, honest) =
        (Sandbox::new(), include_bytes!("../../../.fuzz/seeds/three_mf/archive.3mf"));
    let mut file = honest.to_vec();
    // Each entry of the directory states its part's size 24 bytes in.
    for entry in (0..honest.len()).filter(|&at| honest[at..].starts_with(b"PK\x01\x02")) {
        file[entry + 24..][..4].copy_from_slice(&3_000_000_000_u32.to_le_bytes());
    }
    sandbox.write("a.3mf", file);
    sandbox.command_fails(1, &mut capped(&sandbox, 100, "info a.3mf"), "limit");
    sandbox.write("a.3mf", honest);
    assert!(sandbox.ok("info a.3mf --json").contains(r#""unit":"#));
}
