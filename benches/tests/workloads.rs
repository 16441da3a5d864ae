//! The workloads against the scalar reference, the peers and exact rays.

use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::Parser;
use serde_json::Value;
use trilane::Engine;
use trilane_benches::Options;
use trilane_benches::accuracy::Accuracy;
use trilane_suite::Workload;
use trilane_suite::generated::Kind;

/// A process holds one of each peer at a time, and starting Mesa changes the environment.
fn alone() -> MutexGuard<'static, ()> {
    static PEERS: Mutex<()> = Mutex::new(());
    PEERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn assert_accurate(workload: &Workload, depth_error: f64) {
    let accuracy = Accuracy::measure(workload, Engine::best()).unwrap();
    let (name, covered, differing) = (&workload.name, accuracy.covered, accuracy.differing);
    assert!(10_000 * differing <= covered, "{name}: {differing} of {covered} pixels differ");
    let error = accuracy.depth_error(0.999);
    assert!(error <= depth_error, "{name}: the depth is out by {error:e}");
}

/// The lines of `--json`. A run fails if a peer's picture is not ours.
fn results(arguments: &str) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fixed = ["peers", "--bench", "--budget=0", "--json", file.path().to_str().unwrap()];
    let options = Options::parse_from(fixed.into_iter().chain(arguments.split(' ')));
    trilane_benches::compare(&options, || 0).unwrap();
    let text = std::fs::read_to_string(file).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs Mesa in TRILANE_PEERS"]
fn generated_scenes_are_accurate() {
    let _alone = alone();
    for kind in [Kind::Hall, Kind::TwoSided, Kind::Cad, Kind::Tiny] {
        // The generated engine measures 9e-6, more than any real model.
        assert_accurate(&kind.workload().unwrap(), if kind == Kind::Cad { 1e-5 } else { 5e-6 });
    }
}

#[test]
#[ignore = "needs Mesa and Embree in TRILANE_PEERS"]
fn the_peers_draw_our_pictures_and_the_results_are_recorded() {
    let _alone = alone();
    let lines = results("nine first-frame prepare --workload tiny");
    let (run, rows) = lines.split_first().unwrap();
    assert_eq!(run["engine"], Engine::best().name());
    assert!(run["date"].as_str().unwrap().starts_with("20"));
    assert!(run["peers"][0].as_str().unwrap().starts_with("llvmpipe"));
    assert_eq!(rows.len(), 6);
    for pair in rows.chunks(2) {
        let [one, two] = [0, 1].map(|row| pair[row]["cells"]["Embree"].as_f64().unwrap());
        assert!(0.0 < two && two <= one, "{pair:?}");
    }
    // Vertices that move, and instances.
    assert_eq!(results("--workload moving --threads 1").len(), 2);
    let crowd = results("first-frame --workload crowd --threads 1 --peer embree");
    assert_eq!(crowd[1]["timings"][1]["layout"], "Instances");
}

#[cfg(target_arch = "x86_64")]
#[test]
#[ignore = "needs Embree in TRILANE_PEERS"]
fn embree_is_held_to_packets_of_the_engines_width() {
    let _alone = alone();
    for (engine, rays) in [(Engine::Portable, 4), (Engine::Avx2, 8), (Engine::Avx512, 16)] {
        // Beside the CPU's best engine Embree is not held, and AVX alone has packets of 8.
        if engine.is_available() && Engine::best() != Engine::Portable {
            let lines = results(&format!("--workload tiny --peer embree --engine {engine}"));
            let version = lines[0]["peers"][0].as_str().unwrap();
            assert!(version.ends_with(&format!("packets of {rays} rays")), "{engine}: {version}");
        }
    }
}

mod models {
    use trilane_benches::workloads::NINE;
    use trilane_suite::check;

    use super::*;

    #[test]
    #[ignore = "needs the models in TRILANE_TEST_DATA, and Mesa in TRILANE_PEERS"]
    fn the_nine_workloads_are_exact_and_accurate() {
        let _alone = alone();
        assert!(std::env::var_os("TRILANE_TEST_DATA").is_some(), "TRILANE_TEST_DATA is not set");
        let engines: Vec<_> =
            Engine::available().filter(|&engine| engine != Engine::Scalar).collect();
        for workload in NINE.iter().map(|source| source.load().unwrap()) {
            for finding in check::engines(&workload, &engines, &check::THREADS).unwrap() {
                assert!(!finding.is_failure(), "{finding}");
            }
            assert_accurate(&workload, 5e-6);
        }
    }
}
