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

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use trilane::Size;
use trilane_suite::bench::cpu_name;

use groups::Group;
pub use options::Options;
use peers::Setup;

/// Prints the groups that `options` asks for. `heap` tells how many bytes are allocated.
pub fn compare(options: &Options, heap: fn() -> usize) -> Result<()> {
    if !options.bench {
        println!("The comparison runs under `cargo bench` only.");
        return Ok(());
    }
    print_preamble(options)?;
    let mut ratios = Vec::new();
    for group in if options.all { Group::value_variants() } else { &options.groups } {
        ratios.extend(group.run(options, heap)?);
    }
    if let Some(path) = &options.chart {
        ensure!(!ratios.is_empty(), "only nine, corners, held-out and first-frame have a chart");
        std::fs::write(path, chart::chart(&ratios))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn print_preamble(options: &Options) -> Result<()> {
    println!("- trilane {} on {}", env!("CARGO_PKG_VERSION"), cpu_name());
    for peer in options.peers() {
        println!("- {}", peer.open(Setup::new(Size::new(1, 1), 1))?.version());
    }
    println!("- Times are in milliseconds.");
    if workloads::test_data().is_none() {
        println!("- \\* A generated scene, since TRILANE_TEST_DATA is not set.");
    }
    Ok(())
}
