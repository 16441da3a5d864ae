//! Tests that need the real models.

use std::env;
use std::path::PathBuf;

use crate::sandbox::{Outcome, Sandbox};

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
        // The benches' tests hold every view against the reference. Here one has every layer.
        let mut command = sandbox.command(&format!("check {options} --frames 0..1 --cameras"));
        command
            .arg(data.join(format!("workloads/{workload}.json")))
            .arg(data.join("models").join(model));
        let Outcome { status, stdout, stderr } = Outcome::of(&mut command);
        assert_eq!(status, Some(0), "{workload}: {}{stderr}", String::from_utf8_lossy(&stdout));
    }
}
