//! Benchmarks of trilane, alone and beside its peers.
//!
//! `cargo bench -p trilane-benches --bench peers -- --help` describes the comparison with llvmpipe
//! and Embree. The other benchmarks in `benches/` use criterion.

pub mod accuracy;
mod chart;
mod groups;
mod options;
mod peers;
mod table;
pub mod workloads;

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::{Value, json};
use trilane::Size;
use trilane_suite::bench::cpu_name;

use groups::Group;
pub use options::Options;
use peers::Setup;
use table::Table;

/// Prints the groups that `options` asks for. `heap` tells how many bytes are allocated.
pub fn compare(options: &Options, heap: fn() -> usize) -> Result<()> {
    if !options.bench {
        println!("The comparison runs under `cargo bench` only.");
        return Ok(());
    }
    let run = describe_run(options)?;
    let mut tables = Vec::new();
    for group in if options.all { Group::value_variants() } else { &options.groups } {
        if let Some(table) = group.run(options, heap)? {
            print!("\n{table}");
            tables.push(table);
        }
    }
    if let Some(path) = &options.json {
        let lines = [run].into_iter().chain(tables.iter().flat_map(Table::json));
        write(path, &lines.map(|line| line.to_string() + "\n").collect::<String>())?;
    }
    if let Some(path) = &options.chart {
        let ratios = tables.iter().find_map(Table::ratios);
        write(path, &chart::chart(ratios.context("no table has a ratio to a peer")?))?;
    }
    Ok(())
}

/// Prints what the figures depend on, and returns it as JSON.
fn describe_run(options: &Options) -> Result<Value> {
    let (version, engine, cpu) = (env!("CARGO_PKG_VERSION"), options.engine, cpu_name());
    ensure!(engine.is_available(), "this CPU cannot run the {engine} engine");
    let date = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let setup = Setup::new(Size::new(1, 1), engine);
    let peers = options.peers().iter().map(|peer| Ok(peer.open(setup)?.version()));
    let peers = peers.collect::<Result<Vec<_>>>()?;
    let real_models = workloads::test_data().is_some();
    println!("- trilane {version} with {engine}, on {cpu}, at {date}");
    peers.iter().for_each(|peer| println!("- {peer}"));
    println!("- Times are in milliseconds.");
    if !real_models {
        println!("- \\* A generated scene, since TRILANE_TEST_DATA is not set.");
    }
    Ok(json!({
        "trilane": version,
        "engine": engine.name(),
        "cpu": cpu,
        "date": date,
        "peers": peers,
        "real_models": real_models,
        "budget_ms": options.budget,
    }))
}

fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
