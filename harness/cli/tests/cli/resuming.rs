//! A run with a file apiece that is stopped, and then completed.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{Outcome, Sandbox, TRILANE};

const TURNTABLE: &str = "render cube.obj --size 160x120 --turntable --duration 8 --threads 8";

fn numbered(count: usize) -> Vec<String> {
    Vec::from_iter((0..count).map(|number| format!("{number:06}.png")))
}

#[track_caller]
fn assert_same_files(sandbox: &Sandbox, folder: &str, expected: &str) {
    assert_eq!(sandbox.list(folder), sandbox.list(expected));
    for name in sandbox.list(folder) {
        let [found, expected] = [folder, expected].map(|at| sandbox.read(&format!("{at}/{name}")));
        assert!(found == expected, "{name}");
    }
}

/// It changes when a file is replaced.
fn inode(sandbox: &Sandbox, name: &str) -> u64 {
    sandbox.path(name).metadata().unwrap().ino()
}

#[test]
fn an_interrupted_run_has_no_gap_and_can_be_completed() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{TURNTABLE} -o whole/{{}}.png"));
    for (signal, frame) in [(Signal::INT, 20), (Signal::KILL, 60), (Signal::TERM, 100)] {
        let mut child =
            sandbox.command(&format!("{TURNTABLE} -o f/{{}}.png --resume")).spawn().unwrap();
        while !sandbox.path(format!("f/{frame:06}.png")).exists() {
            let has_failed = child.try_wait().unwrap().is_some_and(|status| !status.success());
            assert!(!has_failed);
            std::thread::sleep(Duration::from_millis(1));
        }
        _ = kill_process(Pid::from_child(&child), signal);
        child.wait().unwrap();
        let mut names = sandbox.list("f");
        names.retain(|name| !name.starts_with('.'));
        assert_eq!(names, numbered(names.len()));
    }
    sandbox.ok(&format!("{TURNTABLE} -o f/{{}}.png --resume"));
    assert_same_files(&sandbox, "f", "whole");
}

#[test]
fn a_failed_frame_leaves_all_before_it_and_none_after() {
    let sandbox = Sandbox::new();
    // The large view is too far for a PNG, which is found out long after the others are done.
    let frames = (0..30).map(|number| {
        let (side, back) = if number == 5 { (2000, 100) } else { (8, 0) };
        let pose = format!("[[1,0,0,0],[0,-1,0,0],[0,0,-1,-{back}]]");
        format!(r#"{{"w":{side},"h":{side},"fl_x":{side},"transform_matrix":{pose}}}"#)
    });
    sandbox.write("t.json", format!(r#"{{"frames":[{}]}}"#, Vec::from_iter(frames).join(",")));
    let outcome = sandbox.run("render wall.obj --cameras t.json --threads 8 --depth d/{}.png");
    assert_eq!((outcome.status, sandbox.list("d")), (Some(1), numbered(5)), "{}", outcome.stderr);
}

#[test]
fn frames_that_wait_for_their_turn_stay_within_the_usual_limit_on_open_files() {
    let call = "ulimit -n 1024; exec \"$0\" render cube.obj --size 8x8 --turntable --fps 300 \
                --threads 600 -o a/{}.png --mask b/{}.png --depth c/{}.npy";
    let outcome = Outcome::of(Sandbox::new().program("sh").args(["-c", call, TRILANE]));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

#[test]
fn only_the_missing_files_of_several_outputs_are_written() {
    let sandbox = Sandbox::new();
    let call = |to: &str, shared: &str| {
        format!(
            "render cube.obj --size 32x24 --turntable --fps 2 -o {to}/{{}}.png -o {to}/{{}}.txt --depth-picture {to}/z{{}}.png {shared}"
        )
    };
    sandbox.ok(&call("whole", "--depth whole/all.npy"));
    sandbox.ok(&call("part", "--frames 0..4"));
    for name in ["000001.png", "z000002.png", "000003.txt"] {
        fs::remove_file(sandbox.path("part").join(name)).unwrap();
    }
    sandbox.write("part/all.npy", "from another part");
    let kept = inode(&sandbox, "part/z000001.png");
    sandbox.ok(&call("part", "--depth part/all.npy --resume"));
    assert_same_files(&sandbox, "part", "whole");
    sandbox.ok(&call("part", "--resume"));
    assert_eq!(inode(&sandbox, "part/z000001.png"), kept);
    sandbox.fails(2, "render cube.obj --turntable --depth d.npy --resume", "--resume");
}

#[test]
fn a_model_whose_files_all_exist_is_not_read_again() {
    let sandbox = Sandbox::new();
    let call = |to: &str| {
        format!(
            "render --each . --size 16x12 --turntable --fps 1 -o {to}/{{name}}.gif --mask {to}/{{name}}{{}}.png"
        )
    };
    for folder in ["whole", "part"] {
        assert_eq!(sandbox.run(&call(folder)).status, Some(0));
    }
    for name in ["ramp.gif", "wall000001.png"] {
        fs::remove_file(sandbox.path("part").join(name)).unwrap();
    }
    sandbox.write("cube.obj", "f 1 2 3\n");
    let kept = inode(&sandbox, "part/wall.gif");
    assert_eq!(sandbox.run(&(call("part") + " --resume")).status, Some(0));
    assert_same_files(&sandbox, "part", "whole");
    assert_eq!(inode(&sandbox, "part/wall.gif"), kept);
}

#[test]
fn a_file_of_every_frame_is_written_again_whatever_its_name() {
    let sandbox = Sandbox::new();
    let call = "render cube.obj --size 8 --turntable --fps 2 --depth {name}.npy -o {}.png";
    sandbox.ok(&format!("{call} --frames 0..2"));
    sandbox.ok(&format!("{call} --resume"));
    assert_eq!(sandbox.array("cube.npy").shape(), [6, 8, 8]);
}
