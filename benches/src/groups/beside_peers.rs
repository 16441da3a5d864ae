//! The groups that involve a peer.

use anyhow::Result;
use trilane::Object;
use trilane_suite::Workload;
use trilane_suite::bench::Expected;
use trilane_suite::timer::Subject;

use crate::Options;
use crate::accuracy::Accuracy;
use crate::peers::{Job, PeerKind, Setup, World};
use crate::table::{Cell, Row, Table};
use crate::workloads::{NINE, Source};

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

pub(super) fn frames(
    options: &Options,
    heading: &str,
    own: &[Source],
    frame: Frame,
) -> Result<Vec<Row>> {
    let mut peers = options.peers().to_vec();
    peers.retain(|&peer| frame != Frame::List || peer == PeerKind::Llvmpipe);
    let engines = options.engines();
    let mut columns = vec!["Triangles", "Size"];
    columns.extend(engines.iter().map(|engine| engine.name()));
    columns.extend(peers.iter().map(|peer| peer.name()));
    columns.extend((!peers.is_empty()).then_some("Ratio"));
    let mut table = Table::new(heading, &columns);
    for workload in options.workloads(own) {
        let mut workload = workload?;
        if frame == Frame::First {
            workload.views.truncate(1);
        }
        let expected = Expected::new(&workload)?;
        let job = (!peers.is_empty()).then(|| Job::new(&workload)).transpose()?;
        for &threads in &options.threads {
            let mut subjects = Vec::<Box<dyn Subject>>::new();
            for &engine in &engines {
                let ours = expected.frames(engine, threads, workload.outputs)?;
                subjects.push(Box::new(match frame {
                    Frame::Steady => ours,
                    Frame::First => ours.always_first(),
                    Frame::List => ours.through_list(),
                }));
            }
            for (job, &peer) in job.iter().cycle().zip(&peers) {
                let theirs = job.frames(peer, threads)?;
                subjects.push(Box::new(if frame == Frame::First {
                    theirs.always_first()
                } else {
                    theirs
                }));
            }
            let times = options.time(subjects, workload.views.len())?;
            table.push(&workload.name, threads, frame_cells(&workload, &times, engines.len()));
        }
    }
    Ok(table.finish())
}

/// The first `engines` times are ours, and the rest the peers'.
fn frame_cells(workload: &Workload, times: &[f64], engines: usize) -> Vec<Cell> {
    let size = workload.views[0].size;
    let mut cells = vec![
        Cell::text(workload.scene.triangle_count()),
        Cell::text(format!("{}x{}", size.width, size.height)),
    ];
    cells.extend(times.iter().copied().map(Cell::Ms));
    cells.extend(
        times[engines..].iter().copied().reduce(f64::min).map(|peer| Cell::Ratio(peer / times[0])),
    );
    cells
}

/// Both sides prepare each mesh once, however many instances it has.
pub(super) fn preparation(options: &Options) -> Result<()> {
    let with_embree = options.peers().contains(&PeerKind::Embree);
    let columns = ["Triangles", "Bytes a triangle", "trilane", "Embree", "Ratio"];
    let mut table = Table::new("Preparation", &columns[..if with_embree { 5 } else { 3 }]);
    for workload in options.workloads(NINE) {
        let workload = workload?;
        let world = World::new(&workload.meshes().cloned().map(Object::new).collect::<Vec<_>>());
        let bytes: usize = workload.meshes().map(|mesh| mesh.memory_bytes()).sum();
        let triangles = world.triangles.len();
        for &threads in &options.threads {
            let mut subjects: Vec<Box<dyn Subject>> =
                vec![Box::new(|_| workload.prepare_again().map(drop))];
            if with_embree {
                let (mut embree, world) =
                    (PeerKind::Embree.open(Setup::new(workload.views[0].size, threads))?, &world);
                subjects.push(Box::new(move |_| {
                    embree.load(world);
                    Ok(())
                }));
            }
            let times = options.time(subjects, 1)?;
            let mut cells =
                vec![Cell::text(triangles), Cell::Ratio(bytes as f64 / triangles as f64)];
            cells.extend(times.iter().copied().map(Cell::Ms));
            cells.extend(times.get(1).map(|embree| Cell::Ratio(embree / times[0])));
            table.push(&workload.name, threads, cells);
        }
    }
    table.finish();
    Ok(())
}

pub(super) fn accuracy(options: &Options) -> Result<()> {
    if !options.peers().contains(&PeerKind::Llvmpipe) {
        println!("\nAccuracy is left out: it needs llvmpipe.");
        return Ok(());
    }
    let columns = [
        "Covered pixels",
        "Unlike llvmpipe",
        "In 10,000",
        "Depth error, median",
        "99.9th percentile",
    ];
    let mut table = Table::new("Accuracy", &columns);
    for workload in options.workloads(NINE) {
        let workload = workload?;
        let accuracy = Accuracy::measure(&workload, options.engine())?;
        let cells = [
            accuracy.covered.to_string(),
            accuracy.differing.to_string(),
            format!("{:.3}", 1e4 * accuracy.differing as f64 / accuracy.covered as f64),
            format!("{:.1e}", accuracy.depth_error(0.5)),
            format!("{:.1e}", accuracy.depth_error(0.999)),
        ];
        table.push(&workload.name, 1, cells.map(Cell::Text).to_vec());
    }
    Ok(())
}
