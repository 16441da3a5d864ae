//! Whole frames: each generated scene on each SIMD engine, on one thread.

use std::cell::LazyCell;

use criterion::{BenchmarkId, Criterion};
use trilane::Engine;
use trilane_suite::bench::Expected;
use trilane_suite::generated::Kind;
use trilane_suite::timer::Subject;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("frame");
    for kind in Kind::ALL {
        let workload = LazyCell::new(|| kind.workload().unwrap());
        let expected = LazyCell::new(|| Expected::new(&workload).unwrap());
        for engine in Engine::available().filter(|&engine| engine != Engine::Scalar) {
            group.bench_function(BenchmarkId::new(kind.name(), engine), |bencher| {
                let mut frames = expected.frames(engine, 1, workload.outputs).unwrap();
                let views = workload.views.len();
                // An iteration is one view, so that the figure is a frame's.
                let mut view = views - 1;
                bencher.iter(|| {
                    view = (view + 1) % views;
                    frames.frame(view).unwrap();
                });
                frames.verify(view).unwrap();
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
