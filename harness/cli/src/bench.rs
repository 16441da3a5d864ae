//! `trilane bench`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use trilane_suite::bench::{self, Baseline, Record, Table};

use crate::args::BenchArgs;
use crate::report::{line, print};
use crate::stage::{check_trial, workload};

pub(crate) fn run(BenchArgs { json, baseline, trial: args }: &BenchArgs) -> Result<()> {
    let backend = args.backends.chosen(&args.backends.plugins.registry()?)?;
    args.backends.check_settings(backend.as_slice())?;
    let read = |path: &Path| read_baseline(path).with_context(|| path.display().to_string());
    let baseline = baseline.as_deref().map(read).transpose()?;
    check_trial(&args.view)?;
    let given = workload(args)?;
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
        let workload = workload?;
        let Some(backend) = &backend else {
            bench::engines(&workload, &speed.engines(), &threads)?
                .into_iter()
                .try_for_each(show)?;
            continue;
        };
        let options = args.backends.options_for(backend);
        show(bench::backend(&workload, backend, &options, speed.engine(), speed.threads())?)?;
    }
    Ok(())
}

fn read_baseline(path: &Path) -> Result<Baseline> {
    Ok(Baseline::parse(&fs::read_to_string(path)?)?)
}
