//! However a job fails, it leaves no partial file, harms no older one, and says why in one line.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Sandbox, TRILANE};

const OLDER: &[u8] = b"an older file";

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("index.obj", "v 0 0 0\nf 1 2 3\n");
    sandbox.write("points.obj", "v 0 0 0\n");
    sandbox.write("short.stl", [&[0; 80][..], &[9, 0, 0, 0], &[0; 60]].concat());
    sandbox.write("t.json", "{\"frames\": [");
    sandbox.write("text.so", "not a library");
    for (arguments, words) in [
        ("cube.obj missing.obj", "missing.obj"),
        ("index.obj", "index.obj: line 2"),
        ("points.obj", "no faces"),
        ("short.stl", "short.stl"),
        (".", "folder"),
        ("cube.obj --cameras t.json", "t.json"),
        ("cube.obj --backend ./text.so", "text.so"),
        ("cube.obj --plugin-dir nowhere", "nowhere"),
    ] {
        sandbox.fails(1, &format!("render {arguments} -o out/a.png"), words);
    }
    sandbox.fails(1, "info points.obj --json", "no faces");
}

#[test]
fn an_output_never_overwrites_an_input() {
    let sandbox = Sandbox::new();
    let cube = sandbox.read("cube.obj");
    symlink("cube.obj", sandbox.path("link.png")).unwrap();
    fs::hard_link(sandbox.path("cube.obj"), sandbox.path("hard.npy")).unwrap();
    sandbox.transforms("t.json", &["photo.png"], "");
    sandbox.write("photo.png", OLDER);
    sandbox.plugin("sound");
    for arguments in [
        "-o link.png",
        "--depth hard.npy",
        "--backend sound.so -o ./cube.obj",
        "--backend sound.so -o sound.so",
        "--cameras t.json --mask {name}.png",
        "wall.obj --each --backend sound.so -o {name}.obj",
    ] {
        sandbox.fails(2, &format!("render cube.obj {arguments}"), "overwrite an input");
    }
    assert_eq!((sandbox.read("cube.obj"), sandbox.read("photo.png")), (cube, OLDER.to_vec()));
}

#[test]
fn a_full_disk() {
    let sandbox = Sandbox::new();
    sandbox.write("d.npy", OLDER);
    sandbox.fails(
        1,
        "render cube.obj --depth d.npy -o new/a.png --mask /dev/full",
        "No space left",
    );
    for sequence in ["", "--turntable"] {
        let mut limited = sandbox.program("sh");
        let call =
            format!("ulimit -f 64; exec \"$0\" render cube.obj {sequence} -o a.txt --depth d.npy");
        sandbox.command_fails(1, limited.args(["-c", &call, TRILANE]), "d.npy");
    }
    assert_eq!(sandbox.read("d.npy"), OLDER);
    let mut to_full = sandbox.command("info cube.obj");
    sandbox.command_fails(1, to_full.stdout(File::create("/dev/full").unwrap()), "No space left");
}

/// Starts a long run, and waits until it is well under way.
fn start(sandbox: &Sandbox, outputs: &str) -> Child {
    let mut command = sandbox
        .command(&format!("render --demo torus --size 40x20 --duration 9999 -o - {outputs}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 100_000]).unwrap();
    child
}

#[test]
fn a_closed_pipe() {
    let sandbox = Sandbox::new();
    sandbox.write("d.npy", OLDER);
    for (outputs, lines) in [("", 0), ("--depth d.npy", 1)] {
        let mut child = start(&sandbox, outputs);
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), stderr.lines().count()), (Some(1), lines), "{stderr}");
    }
    assert_eq!(sandbox.read("d.npy"), OLDER);
}

#[test]
fn an_interruption() {
    let sandbox = Sandbox::new();
    sandbox.write("d.npy", OLDER);
    let before = sandbox.list("");
    for signal in [Signal::INT, Signal::TERM] {
        let mut child = start(&sandbox, "--depth d.npy -o new/a.y4m");
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!((sandbox.list(""), sandbox.read("d.npy")), (before.clone(), OLDER.to_vec()));
    }
}

#[test]
fn a_failing_plugin() {
    let sandbox = Sandbox::new();
    sandbox.write("a.out", OLDER);
    sandbox.plugin("fail_second_frame");
    sandbox.plugin("crash");
    fs::copy(trilane_fixtures::dependency("trilane-panicky"), sandbox.path("panicky.so")).unwrap();
    let call = |name| {
        format!(
            "render --demo cube --size 8x8 --fps 9 --threads 4 --depth d.npy -o a.out --backend {name}.so"
        )
    };
    sandbox.fails(1, &call("fail_second_frame"), "backend fail_second_frame");

    let before = sandbox.list("");
    let panicked = sandbox.run(&call("panicky"));
    assert!(
        panicked.status == Some(1) && panicked.stderr.contains("backend panicky"),
        "{}",
        panicked.stderr
    );
    assert_ne!(sandbox.run(&call("crash")).status, Some(0));
    assert_eq!((sandbox.list(""), sandbox.read("a.out")), (before, OLDER.to_vec()));
}

#[test]
fn names_never_reach_the_terminal_as_control_characters() {
    let sandbox = Sandbox::new();
    let name = "a\x1b[2J\u{9b}\r\u{202e}b";
    sandbox.fails(1, &format!("render {name}.obj"), "a\\u");
    sandbox.fails(1, &format!("play {name}"), "a\\u");
    sandbox.fails(2, &format!("render cube.obj --size {name}"), "--size");
    sandbox.fails(2, &format!("render cube.obj --set {name}.b=c"), "a\\u");

    sandbox.write(&format!("{name}.obj"), sandbox.read("cube.obj"));
    for call in [
        "info",
        "info --json",
        "check --engine scalar --size 4x4",
        "bench --engine scalar --size 4x4",
    ] {
        let text = sandbox.ok(&format!("{call} {name}.obj"));
        assert!(
            text.contains("a\\u") && text.is_ascii() && !text.contains(['\x1b', '\r']),
            "{text:?}"
        );
    }
    let info: serde_json::Value =
        serde_json::from_str(&sandbox.ok(&format!("info --json {name}.obj"))).unwrap();
    assert_eq!(info["objects"][0]["name"], name);
}
