//! The command line of the peer comparison.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use trilane::Engine;
use trilane_suite::Workload;
use trilane_suite::timer::{self, Subject};

use crate::groups::Group;
use crate::peers::PeerKind;
use crate::workloads::Source;

/// Times trilane beside llvmpipe and Embree, and prints Markdown tables.
///
/// TRILANE_PEERS names the conda prefix that holds the peers, and TRILANE_TEST_DATA the folder
/// with the models and cameras. Without the models, generated scenes stand in.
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
    /// The engines to time. Ratios are those of the first [default: the best]
    #[arg(short, long, value_delimiter = ',')]
    engine: Vec<Engine>,
    /// The thread counts
    #[arg(short, long, value_delimiter = ',', default_value = "1,2")]
    pub(crate) threads: Vec<usize>,
    /// The peers to time
    #[arg(short, long, value_delimiter = ',', default_value = "llvmpipe,embree")]
    peer: Vec<PeerKind>,
    /// Time trilane alone
    #[arg(long)]
    no_peers: bool,
    /// Milliseconds to spend on each figure, or three passes over the views if those take longer
    #[arg(long, default_value_t = 400, value_name = "MS")]
    budget: u64,
    /// Also draw the ratios to the faster peer, as SVG
    #[arg(long, value_name = "FILE", conflicts_with = "no_peers")]
    pub(crate) chart: Option<PathBuf>,
    /// Passed by `cargo bench`, and not by `cargo test`
    #[arg(long, hide = true)]
    pub(crate) bench: bool,
}

impl Options {
    pub(crate) fn engines(&self) -> Vec<Engine> {
        if self.engine.is_empty() { vec![Engine::best()] } else { self.engine.clone() }
    }

    pub(crate) fn engine(&self) -> Engine {
        self.engines()[0]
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

    /// The subjects' milliseconds a frame, taken side by side.
    pub(crate) fn time(
        &self,
        mut subjects: Vec<Box<dyn Subject + '_>>,
        views: usize,
    ) -> Result<Vec<f64>> {
        let timings = timer::time(&mut subjects, views, Duration::from_millis(self.budget))?;
        Ok(timings.into_iter().map(|timing| timing.ms).collect())
    }
}
