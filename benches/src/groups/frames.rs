//! Our frames beside the peers'.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use trilane_suite::Workload;
use trilane_suite::bench::Expected;
use trilane_suite::timer::Subject;

use crate::Options;
use crate::peers::{Job, PeerFrames, PeerKind};
use crate::table::{Cell, Table};
use crate::workloads::Source;

/// A peer that takes longer than this for a frame, and twice as long as the other peer, decides no
/// ratio and would be most of a run. It draws each view once.
const SLOW_FRAME: Duration = Duration::from_millis(300);

/// What a timed frame includes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Frame {
    /// Only drawing.
    Steady,
    /// Preparation too.
    First,
    /// For trilane, the whole draw list. Only llvmpipe does as much, so it is the one peer.
    List,
}

/// One side's time for a frame.
#[derive(Clone, Copy)]
struct Time {
    ms: f64,
    /// None if each view was drawn once.
    spread: Option<f64>,
}

pub(super) fn frames(
    options: &Options,
    heading: &str,
    own: &[Source],
    frame: Frame,
) -> Result<Table> {
    let mut peers = options.peers().to_vec();
    peers.retain(|&peer| frame != Frame::List || peer == PeerKind::Llvmpipe);
    let mut columns = vec!["Triangles", "Size", "trilane"];
    columns.extend(peers.iter().map(|peer| peer.name()));
    columns.extend((!peers.is_empty()).then_some("Ratio"));
    let mut table = Table::new(heading, &columns);
    for workload in options.workloads(own) {
        let mut workload = workload?;
        if frame == Frame::First {
            workload.views.truncate(1);
        }
        let expected = Expected::new(&workload)?;
        let job = |&peer| Job::new(peer, &workload, options.engine, frame == Frame::First);
        let jobs = peers.iter().map(job).collect::<Result<Vec<_>>>()?;
        let mut best = BestTimes::new(peers.len());
        for threads in options.threads_beside_peers() {
            let ours = expected.frames(options.engine, threads, workload.outputs)?;
            let ours = Box::new(match frame {
                Frame::Steady => ours,
                Frame::First => ours.always_first(),
                Frame::List => ours.through_list(),
            });
            let theirs = jobs.iter().map(|job| job.frames(threads)).collect::<Result<_>>()?;
            let times = time(options, ours, theirs, workload.views.len())?;
            let mut cells = description(&workload);
            cells.extend(best.cells(&times.iter().map(|time| time.ms).collect::<Vec<_>>()));
            table.push(&workload.name, threads, cells).timings = timings(&jobs, &times);
        }
    }
    Ok(table.with_means())
}

/// Our time, and then each peer's.
fn time<'a>(
    options: &Options,
    ours: Box<dyn Subject + 'a>,
    theirs: Vec<PeerFrames<'a>>,
    views: usize,
) -> Result<Vec<Time>> {
    let fastest = theirs.iter().map(|peer| peer.warm_up).min().unwrap_or_default();
    let (mut subjects, mut slow) = (vec![ours], Vec::new());
    for (index, mut peer) in theirs.into_iter().enumerate() {
        if peer.warm_up > SLOW_FRAME.max(2 * fastest) {
            let pass: Duration = (0..views).map(|view| peer.time(view)).sum::<Result<_>>()?;
            let ms = 1e3 * pass.as_secs_f64() / views as f64;
            slow.push((1 + index, Time { ms, spread: None }));
        } else {
            subjects.push(Box::new(peer));
        }
    }
    let mut times: Vec<_> = (options.timings(subjects, views)?.into_iter())
        .map(|timing| Time { ms: timing.ms, spread: Some(timing.spread) })
        .collect();
    slow.into_iter().for_each(|(index, time)| times.insert(index, time));
    Ok(times)
}

pub(super) fn description(workload: &Workload) -> Vec<Cell> {
    let size = workload.views[0].size;
    let size = format!("{}x{}", size.width, size.height);
    vec![Cell::Count(workload.scene.triangle_count()), Cell::Text(size)]
}

fn timings(jobs: &[Job], times: &[Time]) -> Vec<Value> {
    let peers = jobs.iter().map(|job| (job.kind.name(), Some(format!("{:?}", job.layout))));
    let timing = |((name, layout), Time { ms, spread }): (_, &Time)| json!({ "name": name, "layout": layout, "ms": ms, "spread": spread });
    [("trilane", None)].into_iter().chain(peers).zip(times).map(timing).collect()
}

/// Each peer's least time over rising thread counts: nobody has to use a thread that slows it.
pub(super) struct BestTimes(Vec<f64>);

impl BestTimes {
    pub(super) fn new(peers: usize) -> Self {
        Self(vec![f64::INFINITY; peers])
    }

    /// Takes our time and each peer's. Gives ours, each peer's best so far, and the ratio.
    pub(super) fn cells(&mut self, times: &[f64]) -> Vec<Cell> {
        self.0.iter_mut().zip(&times[1..]).for_each(|(best, &time)| *best = best.min(time));
        let ratio = self.0.iter().copied().reduce(f64::min).map(|peer| peer / times[0]);
        let times = times[..1].iter().chain(&self.0).copied();
        times.map(Cell::Ms).chain(ratio.map(Cell::Ratio)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_keeps_its_time_on_fewer_threads_and_we_do_not() {
        let mut best = BestTimes::new(2);
        best.cells(&[1.0, 6.0, 20.0]);
        let expected = [Cell::Ms(2.0), Cell::Ms(6.0), Cell::Ms(10.0), Cell::Ratio(3.0)];
        assert_eq!(best.cells(&[2.0, 8.0, 10.0]), expected);
    }
}
