//! Tests that need other programs, or the real models.

use std::env;
use std::path::PathBuf;

use crate::sandbox::{Outcome, Sandbox, TRILANE};

#[test]
#[ignore = "needs python3 with NumPy, Pillow and OpenCV"]
fn numpy_pillow_and_opencv_read_what_is_written() {
    let (sandbox, package) = (Sandbox::new(), PathBuf::from(env!("CARGO_MANIFEST_DIR")));
    let mut python = sandbox.program("python3");
    python
        .arg(package.join("tests/cli/readers.py"))
        .arg(TRILANE)
        .arg(package.join("../../docs/calibrated-cameras.md"));
    let outcome = Outcome::of(&mut python);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_holds_every_frame_with_the_pictures_shades() {
    let sandbox = Sandbox::new();
    for name in ["a.mp4", "a.MOV"] {
        sandbox.ok(&format!("render cube.obj --size 63x47 --turntable --duration 1 --fps 12 -o {name} -o a.npy --supersample 2"));
        let decode = ["-loglevel", "error", "-i", name, "-f", "rawvideo", "-pix_fmt", "gray", "-"];
        let video = Outcome::of(sandbox.program("ffmpeg").args(decode)).stdout;
        assert_eq!(video.len(), 12 * 64 * 48);

        let unpadded = video
            .chunks(64 * 48)
            .flat_map(|frame| frame.chunks(64).take(47))
            .flat_map(|row| &row[..63]);
        let luma = sandbox.array("a.npy").floats();
        let errors =
            unpadded.zip(&luma).map(|(&shade, luma)| (f32::from(shade) - 255.0 * luma).abs());
        let mean = errors.sum::<f32>() / luma.len() as f32;
        assert!(mean < 3.0, "{name}: {mean}");
    }
}

/// `dense` has its cameras here, but its model is not subdivided as in the benchmarks.
#[test]
#[ignore = "needs the models and workloads in TRILANE_TEST_DATA"]
fn check_passes_on_the_workloads() {
    let data = PathBuf::from(env::var_os("TRILANE_TEST_DATA").expect("TRILANE_TEST_DATA is set"));
    let data = data.canonicalize().unwrap();
    for (workload, model, options) in [
        ("sponza", "sponza.ply", "--near 0.1 --cull back"),
        ("castle", "castle.ply", "--near 0.1 --cull back"),
        ("scan", "stanford-bunny.obj", "--near 0.001 --cull back"),
        ("two-sided", "stanford-bunny.obj", "--near 0.001 --cull none"),
        ("cad", "2CylinderEngine.glb", "--near 4 --cull back"),
        ("dense", "nefertiti.obj", "--near 2.7 --cull back"),
        ("crowd", "crowd.glb", "--near 0.13 --cull back"),
        ("fill", "suzanne.obj", "--near 0.015 --cull back"),
        ("tiny", "suzanne.obj", "--near 0.015 --cull back"),
    ] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&format!("check {options} --cameras"));
        command
            .arg(data.join(format!("workloads/{workload}.json")))
            .arg(data.join("models").join(model));
        let Outcome { status, stdout, stderr } = Outcome::of(&mut command);
        assert_eq!(status, Some(0), "{workload}: {}{stderr}", String::from_utf8_lossy(&stdout));
    }
}
