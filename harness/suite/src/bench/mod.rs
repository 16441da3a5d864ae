//! What `trilane bench` measures.
//!
//! A frame goes from a prepared scene and a new camera to finished buffers, clear included. Every
//! timed picture is compared with the scalar reference.

mod backend;
mod frames;
mod record;

use std::time::Duration;

use trilane::Engine;

use crate::generated::Kind;
use crate::timer::{self, Subject, Timing};
use crate::workload::usual_outputs;
use crate::{Error, Result, Workload};

pub use backend::backend;
pub use frames::{Expected, Frames};
pub use record::{Baseline, Record, Table, milliseconds};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// For each line of the table. Nine scenes on four engines then take well under a minute.
const BUDGET: Duration = Duration::from_millis(160);

/// The generated scenes, each built when it is reached.
pub fn built_in() -> impl Iterator<Item = Result<Workload>> {
    Kind::ALL.into_iter().map(Kind::workload)
}

/// Times each engine at each thread count, side by side. The scalar engine has one thread only.
pub fn engines(workload: &Workload, engines: &[Engine], threads: &[usize]) -> Result<Vec<Record>> {
    let counts = |engine| if engine == Engine::Scalar { &[1] } else { threads };
    let runs =
        engines.iter().flat_map(|&engine| counts(engine).iter().map(move |&count| (engine, count)));
    let expected = Expected::new(workload)?;
    let mut subjects = Vec::<Box<dyn Subject>>::new();
    for (engine, threads) in runs.clone() {
        subjects.push(Box::new(expected.frames(engine, threads, workload.outputs)?));
    }
    let timings = timer::time(&mut subjects, workload.views.len(), BUDGET)?;
    let (prepare, hash) = (time_preparation(workload)?, expected.hash());
    runs.zip(timings).map(|(run, frame)| record(workload, run, frame, prepare, hash)).collect()
}

/// Times the preparation of the workload's meshes from their vertices.
pub fn time_preparation(workload: &Workload) -> Result<Timing> {
    let prepare = |_| workload.prepare_again().map(drop);
    Ok(timer::time(&mut [Box::new(prepare)], 1, BUDGET / 10)?[0])
}

/// The processor's name where the system tells it, and otherwise its architecture.
pub fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}

fn record(
    workload: &Workload,
    (engine, threads): (Engine, usize),
    frame: Timing,
    prepare: Timing,
    hash: u64,
) -> Result<Record> {
    let size = workload.views.first().ok_or(Error::NoViews)?.size;
    Ok(Record {
        scene: workload.name.clone(),
        engine: engine.name().to_owned(),
        backend: None,
        outputs: (workload.outputs != usual_outputs()).then(|| workload.outputs.to_string()),
        threads,
        ms_per_frame: frame.ms,
        prepare_ms: prepare.ms,
        spread: frame.spread,
        width: size.width,
        height: size.height,
        triangles: workload.scene.triangle_count(),
        cpu: cpu_name(),
        version: VERSION.to_owned(),
        hash: format!("{hash:016x}"),
        baseline_ms: None,
        same_output: None,
    })
}
