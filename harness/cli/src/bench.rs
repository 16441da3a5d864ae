//! `trilane bench`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use trilane_jobs::Setting;
use trilane_suite::bench::{self, Baseline, Record, Table};

use crate::args::BenchArgs;
use crate::report::{Reporter, line, print};

pub(crate) fn run(BenchArgs { json, baseline, trial: args }: &BenchArgs) -> Result<()> {
    let backends = args.backends.options();
    let backend = backends.chosen(&backends.registry(&Reporter::default())?)?;
    backends.check_settings(backend.as_slice())?;
    let read = |path: &Path| read_baseline(path).with_context(|| path.display().to_string());
    let baseline = baseline.as_deref().map(read).transpose()?;
    let given = args.workload()?;
    let built_in = given.is_none().then(bench::built_in).into_iter().flatten();

    let table = Table::new(baseline.clone());
    let show = |mut record: Record| {
        if !json {
            return line(table.row(&record));
        }
        baseline.iter().for_each(|baseline| baseline.compare(&mut record));
        line(serde_json::to_string(&record)?)
    };
    if !json {
        print(table.header() + "\n")?;
    }
    let speed = args.speed;
    let mut threads = vec![speed.threads.unwrap_or(1), speed.threads()];
    threads.dedup();
    for workload in given.map(Ok).into_iter().chain(built_in) {
        let workload = args.with_outputs(workload?);
        let Some(backend) = &backend else {
            bench::engines(&workload, &speed.engines(), &threads)
                .map_err(with_hint)?
                .into_iter()
                .try_for_each(show)?;
            continue;
        };
        let options = Setting::all_for(backend, &backends.settings);
        show(bench::backend(&workload, backend, &options, speed.engine(), speed.threads())?)?;
    }
    Ok(())
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    Baseline::parse(&fs::read_to_string(path)?).map_err(with_hint)
}

fn with_hint(error: trilane_suite::Error) -> anyhow::Error {
    match error {
        trilane_suite::Error::WrongPicture { .. } => anyhow!("{error}; `trilane check` says where"),
        trilane_suite::Error::Baseline(cause) => {
            anyhow!("not the output of `trilane bench --json`: {cause}")
        }
        _ => error.into(),
    }
}
