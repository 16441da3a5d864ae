//! Lenses and barycentrics on one thread, beside our plain frame and beside Embree.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use trilane::lens::CameraModel;
use trilane::{Buffers, Camera, DepthKind, EMPTY_DEPTH, Outputs, Projection, Renderer, View};
use trilane_suite::Workload;
use trilane_suite::bench::Expected;
use trilane_suite::timer::Subject;

use crate::Options;
use crate::peers::{Job, Layout, LensRays, PeerKind, Setup, World};
use crate::table::{Cell, Table};
use crate::workloads::Source;

/// A name, a model, its coefficients, and whether the picture's width spans 180 degrees.
const LENSES: [(&str, &str, &[f64], bool); 3] = [
    ("phone", "OPENCV", &[0.08, -0.1, 0.001, -0.001, 0.04], false),
    ("fisheye", "OPENCV_FISHEYE", &[-0.03, 0.004, 0.0, 0.0], false),
    ("180°", "FISHEYE", &[], true),
];

fn sources() -> Result<Vec<Source>> {
    ["sponza", "castle", "scan", "two-sided", "cad"].into_iter().map(Source::named).collect()
}

pub(super) fn lenses(options: &Options) -> Result<Table> {
    let has_peer = options.peers().contains(&PeerKind::Embree);
    let columns =
        ["Pinhole", "Lens", "In pinhole frames", "Its table, in those", "Embree", "Ratio"];
    let mut table = Table::new("Lenses", &columns[..if has_peer { 6 } else { 4 }]);
    for workload in options.workloads(&sources()?) {
        let workload = workload?;
        let (plain, size) = (&workload.views, workload.views[0].size);
        let world = World::new(&workload.scene.objects, Layout::AsGiven)?;
        for (name, model, coefficients, is_wide) in LENSES {
            let model = CameraModel::named(model, coefficients)?;
            let bent = Vec::from_iter(plain.iter().map(|view| through(view, model, is_wide)));
            // A skew that no frame has had needs a new table, and changes nothing that is seen.
            let (mut skew, bent) = (0.0, &bent);
            let unseen = move |view: usize| {
                skew += 1e-12;
                bent[view].with_skew(skew)
            };
            let mut subjects = vec![
                frames(options, &workload, |view| plain[view].camera)?,
                frames(options, &workload, |view| bent[view])?,
                frames(options, &workload, unseen)?,
            ];
            if has_peer {
                let mut peer = LensRays::new(Setup::new(size, options.engine), &world, bent[0])?;
                peer.cast(&plain[0]);
                let mut ours = Buffers::new(size, Outputs::DEPTH)?;
                Renderer::new().render(&workload.scene, &bent[0], &mut ours)?;
                let covered = ours.depth().iter().filter(|&&depth| depth < EMPTY_DEPTH).count();
                ensure!(peer.hits() * 100 >= covered * 95, "Embree does not draw our picture");
                subjects.push(Box::new(move |view: usize| {
                    peer.cast(&plain[view]);
                    Ok(())
                }));
            }
            let times = options.time(subjects, plain.len())?;
            let (pinhole, lens) = (times[0], times[1]);
            let mut cells = vec![Cell::Ms(pinhole), Cell::Ms(lens), Cell::Ratio(lens / pinhole)];
            cells.push(Cell::text(format!("{:.1}", (times[2] - lens) / pinhole)));
            cells.extend(times[3..].iter().flat_map(|&ms| [Cell::Ms(ms), Cell::Ratio(ms / lens)]));
            table.push(&format!("{}, {name}", workload.name), 1, cells);
        }
    }
    Ok(table.with_means())
}

/// Embree stores its triangle but not its barycentrics, which is in its favour.
pub(super) fn barycentrics(options: &Options) -> Result<Table> {
    let has_peer = options.peers().contains(&PeerKind::Embree);
    let columns =
        ["Depth and luma", "Depth and triangle ids", "With barycentrics", "Embree", "Ratio"];
    let mut table = Table::new("Barycentrics", &columns[..if has_peer { 5 } else { 3 }]);
    let (plain, ids) = (Outputs::DEPTH | Outputs::LUMA, Outputs::DEPTH | Outputs::TRIANGLE_IDS);
    let variants = [plain, ids, ids | Outputs::BARYCENTRICS];
    for workload in options.workloads(&sources()?) {
        let workload = Workload { outputs: plain | variants[2] | Outputs::FACE_IDS, ..workload? };
        let expected = Expected::new(&workload)?;
        let job = has_peer.then(|| Job::new(PeerKind::Embree, &workload, options.engine, false));
        let (job, mut subjects) = (job.transpose()?, Vec::<Box<dyn Subject>>::new());
        for outputs in variants {
            subjects.push(Box::new(expected.frames(options.engine, 1, outputs)?));
        }
        if let Some(job) = &job {
            subjects.push(Box::new(job.frames(1)?));
        }
        let times = options.time(subjects, workload.views.len())?;
        let mut cells = Vec::from_iter(times.iter().copied().map(Cell::Ms));
        cells.extend(times.get(3).map(|peer| Cell::Ratio(peer / times[2])));
        table.push(&workload.name, 1, cells);
    }
    Ok(table.with_means())
}

fn through(&View { mut camera, size, .. }: &View, model: CameraModel, is_wide: bool) -> Camera {
    if is_wide {
        let mut intrinsics = camera.intrinsics(size);
        [intrinsics.fx, intrinsics.fy] = [f64::from(size.width) / PI; 2];
        (camera.projection, camera.depth) =
            (Projection::Pinhole(intrinsics), Some(DepthKind::Range));
    }
    camera.with_model(model)
}

fn frames<'a>(
    options: &Options,
    workload: &'a Workload,
    mut camera: impl FnMut(usize) -> Camera + 'a,
) -> Result<Box<dyn Subject + 'a>> {
    let mut renderer = Renderer::with(options.engine, 1)?;
    let mut buffers = Buffers::new(workload.views[0].size, workload.outputs)?;
    Ok(Box::new(move |view: usize| {
        Ok(renderer.render(&workload.scene, &camera(view), &mut buffers)?)
    }))
}
