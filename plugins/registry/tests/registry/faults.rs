//! Backends and sinks that misbehave.

use std::hint::black_box;
use std::io::{self, ErrorKind};

use trilane::Renderer;
use trilane_fixtures::{build, dependency};
use trilane_registry::{Backend, Error, Pass};

use crate::common::{Job, SIZE, reference, tangle};

fn fixture(name: &str) -> Job {
    Job::of(Backend::load(build(name).path()).unwrap())
}

#[test]
fn a_panic_becomes_an_error_that_names_the_backend_and_ends_the_output() {
    let job = Job::of(Backend::load(dependency("trilane-panicky")).unwrap()).frames(3);
    let mut output = job.backend.open(&job.request, Vec::new()).unwrap();
    let (mut pass, (scene, camera)) = (Pass::new(Renderer::new()), tangle(0.0));
    pass.render_still(&scene, &camera, &[output.needs()]).unwrap();
    output.draw(&mut pass).unwrap();
    let mut draw = || output.draw(&mut pass).unwrap_err().to_string();
    assert_eq!(draw(), "backend panicky: panicked: one frame is enough");
    assert_eq!(draw(), "backend panicky: it failed earlier");
    assert!(output.finish().is_err());
}

#[test]
fn a_thread_local_destructor_can_run_after_the_backend_is_dropped() {
    // A copy, so that no other test's handle keeps the library loaded.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.so");
    std::fs::copy(dependency("trilane-panicky"), &path).unwrap();
    let worker = std::thread::spawn(|| Job::of(Backend::load(path).unwrap()).bytes());
    assert_eq!(worker.join().unwrap(), b"frame\n");
}

#[test]
fn a_change_of_floating_point_mode_changes_no_result() {
    let (shot, expected) = (tangle(0.0), reference(&tangle(0.0), SIZE));
    let probe = || (black_box(f32::MIN_POSITIVE) / 2.0, black_box(1.0f32) + 1e-10);
    let before = probe();

    let job = fixture("float_mode").frames(2);
    assert_eq!(probe(), before, "after loading");
    let drawing = job.run(|_| shot.clone()).unwrap().1.unwrap();
    assert_eq!(probe(), before, "after closing");
    assert!(
        drawing.depth.unwrap() == expected.depth(),
        "rasterized while the backend's mode was on"
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "only C can set the rounding mode")]
fn a_host_that_rounds_upwards_changes_no_byte_that_a_backend_writes() {
    unsafe extern "C" {
        safe fn fegetround() -> i32;
        safe fn fesetround(direction: i32) -> i32;
    }
    const UPWARD: i32 = 0x800;
    let (mut pass, (scene, camera)) = (Pass::new(Renderer::new()), tangle(0.0));
    for job in ["image", "canvas", "svg", "tui"].map(|name| Job::new(name, "")) {
        let mut output = job.backend.open(&job.request, Vec::new()).unwrap();
        pass.render_still(&scene, &camera, &[output.needs()]).unwrap();
        let usual = fegetround();
        fesetround(UPWARD);
        output.draw(&mut pass).unwrap();
        let kept = fegetround();
        fesetround(usual);
        assert!(
            kept == UPWARD && output.finish().unwrap() == job.bytes(),
            "{}",
            job.backend.name()
        );
    }
}

#[test]
fn breaches_of_the_contract_are_errors_on_one_clean_line() {
    for (name, reason) in [
        ("fail_second_frame", "the second frame  [2Jfailed"),
        ("bad_target", "its target's aspect must be finite and positive"),
        ("bad_list", "cannot rasterize its list: cannot render 0x61 pixels"),
        ("shared_planes", "cannot rasterize its list: the depth and the luma overlap"),
        ("plane_in_list", "cannot rasterize its list: a plane overlaps a column of the list"),
        ("bad_drawing", "it handed back a plane of 97x62, not of 97x61"),
    ] {
        let message = fixture(name).frames(2).error();
        assert!(message.starts_with(&format!("backend {name}: {reason}")), "{message}");
    }
}

#[test]
fn a_full_sink_fails_the_output_wherever_it_fills() {
    let (mut pass, (scene, camera)) = (Pass::new(Renderer::new()), tangle(0.0));
    let ours = [("image", "png"), ("image", "gif"), ("canvas", ""), ("svg", ""), ("tui", "tui3d")];
    let ours = ours.map(|(name, format)| Job::new(name, format));
    for job in ours.into_iter().chain([fixture("ignores_errors")]) {
        let length = job.bytes().len();
        for room in [0, length / 2, length - 1] {
            let mut run = || {
                let sink = io::Cursor::new(vec![0; room].into_boxed_slice());
                let mut output = job.backend.open(&job.request, sink)?;
                pass.render_still(&scene, &camera, &[output.needs()])?;
                output.draw(&mut pass)?;
                output.finish()
            };
            let Err(Error::Write { cause, .. }) = run() else { panic!("{:?}", job.request) };
            assert_eq!(cause.kind(), ErrorKind::WriteZero);
        }
    }
}

#[test]
fn what_cannot_be_written_is_refused_at_open_before_any_byte() {
    let a_day = 24 * 60 * 60 * 30;
    for (job, reason) in [
        (Job::new("canvas", "html").frames(a_day), "a page holds at most 36000 frames"),
        (Job::new("svg", "html").frames(a_day), "a page holds at most 36000 frames"),
        (Job::new("svg", "svg").frames(2), "one svg file cannot hold 2 frames"),
        (Job::new("image", "png").frames(2), "write a file apiece, or y4m, gif, npy"),
        (Job::new("tui", "tuiimg").frames(2), "one tuiimg file cannot hold 2 frames"),
        (Job::new("svg", "png"), "cannot write \"png\""),
        (Job::new("canvas", "png"), "cannot write \"png\""),
        (Job::new("image", "gif").sequence(2, 60.0), "to 50 frames a second, not 60"),
        (Job::new("tui", "tui3d").sequence(2, 29.97), "a whole number of frames a second"),
        (Job::new("image", "y4m").sequence(2, f64::NAN), "a positive rate"),
        (Job::new("image", "npy").frames(0), "at least one frame"),
        (Job::new("image", "png").size(100_000, 100_000), "each side must be from 1 to 16384"),
        (Job::new("tui", "txt").size(5000, 1), "more than 4096 a side"),
        (Job::new("tui", "tui3d").set("mode", "half-block"), "only txt can hold"),
        (Job::new("tui", "txt").set("ramp", "\x1b[2J"), "option ramp=\"\\u{1b}[2J\": expected"),
        (Job::new("tui", "txt").set("cell-aspect", "nan"), "from 0.01 to 100"),
        (Job::new("image", "png").set("bits", "12"), "expected 8 or 16"),
        (Job::new("image", "gif").set("background", "transparent"), "has no alpha"),
        (Job::new("svg", "svg").set("levels", "1"), "expected 2 to 256"),
        (Job::new("svg", "svg").set("tint", "\"/><b>"), "expected #rrggbb"),
    ] {
        let mut written = Vec::new();
        let message = job.backend.open(&job.request, &mut written).unwrap_err().to_string();
        assert!(message.contains(reason) && written.is_empty(), "{message}");
    }
}

#[test]
fn a_hostile_title_stays_text() {
    for (name, format) in [("canvas", "html"), ("svg", "html"), ("svg", "svg")] {
        let mut job = Job::new(name, format);
        job.request.title = "</script><b>\"&\x1b\0é".to_owned();
        let text = job.text();
        assert!(
            text.contains("<title>&lt;/script&gt;&lt;b&gt;&quot;&amp;\u{fffd}\u{fffd}é</title>")
        );
        assert!(!text.contains("<b>") && !text.contains('\x1b'));
    }
}
