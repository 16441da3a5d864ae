//! Preparation beside Embree's, and accuracy against llvmpipe.

use anyhow::Result;
use trilane::Object;
use trilane_suite::timer::Subject;

use super::frames::BestTimes;
use crate::Options;
use crate::accuracy::Accuracy;
use crate::peers::{Geometry, Layout, PeerKind, Setup, World};
use crate::table::{Cell, Table};
use crate::workloads::NINE;

/// Both sides prepare each mesh once, however many instances it has.
pub(super) fn preparation(options: &Options) -> Result<Table> {
    let with_embree = options.peers().contains(&PeerKind::Embree);
    let columns = ["Triangles", "Bytes a triangle", "trilane", "Embree", "Ratio"];
    let mut table = Table::new("Preparation", &columns[..if with_embree { 5 } else { 3 }]);
    for workload in options.workloads(NINE) {
        let workload = workload?;
        let meshes: Vec<_> = workload.meshes().cloned().map(Object::new).collect();
        let world = World::new(&meshes, Layout::AsGiven)?;
        let setup = Setup::new(workload.views[0].size, options.engine);
        let bytes: usize = workload.meshes().map(|mesh| mesh.memory_bytes()).sum();
        let triangles = world.triangles.len();
        let mut best = BestTimes::new(usize::from(with_embree));
        for threads in options.threads_beside_peers() {
            let mut subjects: Vec<Box<dyn Subject>> =
                vec![Box::new(|_| workload.prepare_again_on(threads).map(drop))];
            if with_embree {
                let setup = Setup { threads, geometry: Geometry::New, ..setup };
                let (mut embree, world) = (PeerKind::Embree.open(setup)?, &world);
                subjects.push(Box::new(move |_| {
                    embree.load(world);
                    Ok(())
                }));
            }
            let mut cells = vec![Cell::Count(triangles as u64), Cell::text(bytes / triangles)];
            cells.extend(best.cells(&options.time(subjects, 1)?));
            table.push(&workload.name, threads, cells);
        }
    }
    Ok(table.with_means())
}

pub(super) fn accuracy(options: &Options) -> Result<Table> {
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
        let accuracy = Accuracy::measure(&workload, options.engine)?;
        let cells = [
            accuracy.covered.to_string(),
            accuracy.differing.to_string(),
            format!("{:.3}", 1e4 * accuracy.differing as f64 / accuracy.covered as f64),
            format!("{:.1e}", accuracy.depth_error(0.5)),
            format!("{:.1e}", accuracy.depth_error(0.999)),
        ];
        table.push(&workload.name, 1, cells.map(Cell::Text).to_vec());
    }
    Ok(table)
}
