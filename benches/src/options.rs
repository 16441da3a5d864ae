//! The command line of the peer comparison.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use trilane::Engine;
use trilane_suite::Workload;
use trilane_suite::timer::{self, Subject, Timing};

use crate::groups::Group;
use crate::peers::PeerKind;
use crate::workloads::Source;

/// Times trilane beside llvmpipe and Embree, and prints Markdown tables.
///
/// TRILANE_PEERS names the conda prefix that holds the peers, and TRILANE_TEST_DATA the folder
/// with the models. Without them, generated scenes stand in.
///
/// Run it on an idle machine. Other work interrupts long frames more often than short ones, which
/// flatters the faster side.
#[derive(Debug, clap::Parser)]
#[command(bin_name = "cargo bench -p trilane-benches --bench peers --")]
pub struct Options {
    /// What to measure
    #[arg(default_value = "nine")]
    pub(crate) groups: Vec<Group>,
    /// Measure every group
    #[arg(long, conflicts_with = "groups")]
    pub(crate) all: bool,
    /// Use these workloads instead of each group's own
    #[arg(short, long, value_delimiter = ',', value_parser = Source::named)]
    pub(crate) workload: Vec<Source>,
    /// Our engine. If it is not the CPU's best, both peers are held to its instruction set too
    #[arg(short, long, default_value = "auto")]
    pub(crate) engine: Engine,
    /// The thread counts. Beside the peers, one thread is always among them
    #[arg(short, long, value_delimiter = ',', default_value = "1,2", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    pub(crate) threads: Vec<usize>,
    /// The peers to time
    #[arg(short, long, value_delimiter = ',', default_value = "llvmpipe,embree")]
    peer: Vec<PeerKind>,
    /// Time trilane alone
    #[arg(long)]
    no_peers: bool,
    /// Milliseconds to spend on each figure, or three passes over the views if those take longer
    #[arg(long, default_value_t = 250, value_name = "MS")]
    pub(crate) budget: u64,
    /// Also draw the first table of ratios to the faster peer, as SVG
    #[arg(long, value_name = "FILE", conflicts_with = "no_peers")]
    pub(crate) chart: Option<PathBuf>,
    /// Also write the results in full, as lines of JSON: one for the run, and one for each row
    #[arg(long, value_name = "FILE")]
    pub(crate) json: Option<PathBuf>,
    /// Passed by `cargo bench`, and not by `cargo test`
    #[arg(long, hide = true)]
    pub(crate) bench: bool,
}

impl Options {
    /// The thread counts, rising, and from one if a peer might be at its best there.
    pub(crate) fn threads_beside_peers(&self) -> BTreeSet<usize> {
        self.threads.iter().copied().chain((!self.peers().is_empty()).then_some(1)).collect()
    }

    pub(crate) fn peers(&self) -> &[PeerKind] {
        if self.no_peers { &[] } else { &self.peer }
    }

    /// The chosen workloads, or else a group's own, each built when it is reached.
    pub(crate) fn workloads<'a>(
        &'a self,
        own: &'a [Source],
    ) -> impl Iterator<Item = Result<Workload>> {
        if self.workload.is_empty() { own } else { &self.workload }.iter().map(Source::load)
    }

    /// The subjects' timings, taken side by side.
    pub(crate) fn timings(
        &self,
        mut subjects: Vec<Box<dyn Subject + '_>>,
        views: usize,
    ) -> Result<Vec<Timing>> {
        Ok(timer::time(&mut subjects, views, Duration::from_millis(self.budget))?)
    }

    /// The same, as milliseconds a frame.
    pub(crate) fn time(
        &self,
        subjects: Vec<Box<dyn Subject + '_>>,
        views: usize,
    ) -> Result<Vec<f64>> {
        Ok(self.timings(subjects, views)?.into_iter().map(|timing| timing.ms).collect())
    }
}
