//! The nine workloads, against the scalar reference, llvmpipe and exact rays.

use trilane::Engine;
use trilane_benches::accuracy::Accuracy;
use trilane_benches::workloads::NINE;
use trilane_suite::{Workload, check};

fn nine() -> impl Iterator<Item = Workload> {
    assert!(std::env::var_os("TRILANE_TEST_DATA").is_some(), "TRILANE_TEST_DATA is not set");
    NINE.iter().map(|source| source.load().unwrap())
}

/// One test, since starting Mesa changes the environment, which no other thread may be reading.
#[test]
#[ignore = "needs the models in TRILANE_TEST_DATA, and Mesa in TRILANE_PEERS"]
fn the_nine_workloads_are_exact_and_accurate() {
    let engines: Vec<_> = Engine::available().filter(|&engine| engine != Engine::Scalar).collect();
    for workload in nine() {
        for finding in check::engines(&workload, &engines, &check::THREADS).unwrap() {
            assert!(!finding.is_failure(), "{finding}");
        }
        let accuracy = Accuracy::measure(&workload, Engine::best()).unwrap();
        let (name, covered, differing) = (&workload.name, accuracy.covered, accuracy.differing);
        assert!(10_000 * differing <= covered, "{name}: {differing} of {covered} pixels differ");
        let error = accuracy.depth_error(0.999);
        assert!(error <= 5e-6, "{name}: the depth is out by {error:e}");
    }
}
