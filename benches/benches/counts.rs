//! Where the kernel's work goes in the nine workloads, and how evenly it would be shared among many cores.
//!
//! `cargo bench -p trilane-benches --features counts --bench counts`

use anyhow::Result;
use trilane::batch::{Batch, BatchRenderer};
use trilane::counts::{self, Count, Rehearsal};
use trilane::{Buffers, Engine, Renderer, Size, Target, View};
use trilane_benches::workloads::{NINE, Source};
use trilane_suite::Workload;

const THREADS: [usize; 3] = [2, 16, 64];

/// Each rehearsal is the quickest of so many.
const PASSES: usize = 7;

const BATCH_VIEWS: usize = 512;
const BATCH_SIZE: Size = Size::new(224, 224);

fn main() -> Result<()> {
    let workloads: Vec<_> = NINE.iter().map(Source::load).collect::<Result<_>>()?;
    let names = Vec::from_iter(workloads.iter().map(|workload| workload.name.clone()));
    let counts: Vec<_> = workloads.iter().map(count).collect::<Result<_>>()?;
    print_heading("In a frame", &names);
    for kind in std::collections::BTreeSet::from_iter(counts.iter().flatten().map(|it| it.0)) {
        let of =
            |counts: &Vec<(Count, u64)>| counts.iter().find(|it| it.0 == kind).map_or(0, |it| it.1);
        print_row(&format!("{kind:?}"), counts.iter().map(|counts| of(counts).to_string()));
    }

    print_heading("Estimated gain, and serial share", &THREADS.map(|it| format!("{it} threads")));
    for workload in &workloads {
        print_gains(&workload.name, |threads| frames(workload, threads))?;
    }
    let scan = Source::named("scan")?.load()?;
    print_gains(&format!("{BATCH_VIEWS} views of {} at {BATCH_SIZE}", scan.name), |threads| {
        batch(&scan, threads)
    })
}

/// The mean over the views.
fn count(workload: &Workload) -> Result<Vec<(Count, u64)>> {
    let mut renderer = Renderer::with(Engine::best(), 1)?;
    let mut buffers = Buffers::new(workload.views[0].size, workload.outputs)?;
    counts::take();
    for view in &workload.views {
        renderer.render(&workload.scene, &view.camera, &mut buffers)?;
    }
    let views = workload.views.len() as u64;
    Ok(counts::take().into_iter().map(|(kind, total)| (kind, total / views)).collect())
}

fn frames(workload: &Workload, threads: usize) -> Result<Vec<Rehearsal>> {
    let mut renderer = Renderer::with(Engine::best(), threads)?;
    let mut buffers = Buffers::new(workload.views[0].size, workload.outputs)?;
    let frame =
        |view: &View| quickest(|| renderer.render(&workload.scene, &view.camera, &mut buffers));
    workload.views.iter().map(frame).collect()
}

fn batch(workload: &Workload, threads: usize) -> Result<Vec<Rehearsal>> {
    let views = workload.views.iter().cycle().take(BATCH_VIEWS);
    let views = Vec::from_iter(views.map(|view| View::new(view.camera, BATCH_SIZE)));
    let mut renderer = BatchRenderer::from(Renderer::with(Engine::best(), threads)?);
    let (batch, mut depth) =
        (Batch::new(&workload.scene, &views), vec![0.0; BATCH_VIEWS * BATCH_SIZE.pixels()?]);
    Ok(vec![quickest(|| renderer.render(&batch, Target::new(BATCH_SIZE).with_depth(&mut depth)))?])
}

fn quickest(mut work: impl FnMut() -> trilane::Result<()>) -> Result<Rehearsal> {
    let mut passes = Vec::new();
    for _ in 0..PASSES {
        let mut outcome = Ok(());
        passes.push(counts::rehearse(|| outcome = work()));
        outcome?;
    }
    Ok(passes.into_iter().min_by_key(|it| it.serial + it.shared).unwrap_or_default())
}

fn print_gains(name: &str, rehearse: impl Fn(usize) -> Result<Vec<Rehearsal>>) -> Result<()> {
    // The seconds outside the loops, and in all.
    let seconds = |threads| {
        let add = |[serial, all]: [f64; 2], it: Rehearsal| {
            [serial + it.serial.as_secs_f64(), all + (it.serial + it.shared).as_secs_f64()]
        };
        anyhow::Ok(rehearse(threads)?.into_iter().fold([0.0; 2], add))
    };
    let [_, on_one] = seconds(1)?;
    let cell = |&threads: &usize| {
        seconds(threads)
            .map(|[serial, all]| format!("{:.1} ({:.1}%)", on_one / all, 100.0 * serial / on_one))
    };
    print_row(name, THREADS.iter().map(cell).collect::<Result<Vec<_>>>()?.into_iter());
    Ok(())
}

fn print_heading(corner: &str, columns: &[String]) {
    println!();
    print_row(corner, columns.iter().cloned());
    println!("|---|{}", "--:|".repeat(columns.len()));
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}
