//! The groups that compare trilane with itself.

use anyhow::{Result, ensure};
use trilane::film::{Flow, FlowSearch};
use trilane::glam::DVec3;
use trilane::{
    Buffers, Cull, Engine, Light, Object, Outputs, Renderer, Scene, Shading, Shadows, Size,
};
use trilane_suite::bench::{Expected, Frames, time_preparation};
use trilane_suite::generated::{FULL_HD, rock};
use trilane_suite::timer::Subject;
use trilane_suite::{Demo, Orbit, Workload};

use crate::Options;
use crate::table::{Cell, Table};
use crate::workloads::{NINE, Source};

const FLOW_SIZE: Size = Size::new(640, 480);

/// A column's name, with the engine and the buffers of its frames.
type Variant = (&'static str, Engine, Outputs);

pub(super) fn engines(options: &Options) -> Result<Table> {
    let simd = Engine::available().filter(|&engine| engine != Engine::Scalar);
    let outputs = Outputs::DEPTH | Outputs::LUMA;
    let variants: Vec<_> = simd.map(|engine| (engine.name(), engine, outputs)).collect();
    side_by_side(options, "Engines", &variants)
}

pub(super) fn outputs(options: &Options) -> Result<Table> {
    let (engine, plain) = (options.engine, Outputs::DEPTH | Outputs::LUMA);
    let variants = [
        ("Depth and luma", engine, plain),
        ("Depth alone", engine, Outputs::DEPTH),
        ("With face ids", engine, plain | Outputs::FACE_IDS),
        ("With both ids", engine, plain | Outputs::FACE_IDS | Outputs::OBJECT_IDS),
    ];
    side_by_side(options, "Outputs", &variants)
}

fn side_by_side(options: &Options, heading: &str, variants: &[Variant]) -> Result<Table> {
    let columns: Vec<_> = variants.iter().map(|&(name, ..)| name).collect();
    let outputs = variants.iter().fold(Outputs::NONE, |all, &(.., outputs)| all | outputs);
    let mut table = Table::new(&format!("{heading}: a time, and multiples of it"), &columns);
    for workload in options.workloads(NINE) {
        let workload = Workload { outputs, ..workload? };
        let expected = Expected::new(&workload)?;
        for &threads in &options.threads {
            let frames =
                |&(_, engine, outputs): &Variant| expected.frames(engine, threads, outputs);
            let times = time(options, &workload, variants.iter().map(frames))?;
            table.push(&workload.name, threads, multiples(&times));
        }
    }
    Ok(table.with_means())
}

/// The serial share is Amdahl's, from the gain. So it includes any contention for memory.
pub(super) fn threads(options: &Options) -> Result<Table> {
    let mut table = Table::new("Threads", &["On one", "On all", "Gain", "Serial share"]);
    for workload in options.workloads(NINE) {
        let workload = workload?;
        let expected = Expected::new(&workload)?;
        for &threads in options.threads.iter().filter(|&&threads| threads > 1) {
            let frames = |threads| expected.frames(options.engine, threads, workload.outputs);
            let times = time(options, &workload, [1, threads].map(frames))?;
            let count = threads as f64;
            let serial = (count * times[1] / times[0] - 1.0) / (count - 1.0);
            let mut cells = gain(&times);
            cells.push(Cell::text(format!("{:.1}%", 100.0 * serial)));
            table.push(&workload.name, threads, cells);
        }
    }
    Ok(table.with_means())
}

pub(super) fn shading(options: &Options) -> Result<Table> {
    let columns = ["Flat", "Smooth", "Per-pixel shadows"];
    let mut table = Table::new("Shading: a time, and multiples of it", &columns);
    for workload in options.workloads(&[Source::named("scan")?, Source::named("sponza")?]) {
        let mut flat = workload?;
        // With the light fixed in the world, the shadow map is drawn once.
        flat.scene.light = Light::World(DVec3::new(0.3, 0.5, 0.8));
        let (mut smooth, mut shadowed) = (flat.clone(), flat.clone());
        smooth.scene.shading = Shading::Smooth;
        shadowed.scene.shadows = Shadows::Pixel;
        let expected = [Expected::new(&flat)?, Expected::new(&smooth)?, Expected::new(&shadowed)?];
        for &threads in &options.threads {
            let frames = expected.iter().map(|it| it.frames(options.engine, threads, flat.outputs));
            table.push(&flat.name, threads, multiples(&time(options, &flat, frames)?));
        }
    }
    Ok(table)
}

/// Each row sets a generated scan of 160,000 triangles beside one with ten times as much.
pub(super) fn scaling(options: &Options, heap: fn() -> usize) -> Result<Table> {
    let columns = ["Before", "Time, multiplied by", "Preparation, by", "Memory, by"];
    let mut table = Table::new("Ten times the work", &columns);
    let scan = |rings, size| {
        let scene = Scene::new([Object::new(rock(rings)?).with_cull(Cull::Back)]);
        Workload::orbiting("scan", scene, Orbit::new(4, size))
    };
    let usual = scan(200, FULL_HD)?;
    let pairs = [
        ("triangles", [&usual, &scan(632, FULL_HD)?]),
        ("pixels, to HD", [&scan(200, Size::new(607, 342))?, &usual]),
        ("pixels, from HD", [&usual, &scan(200, Size::new(6072, 3415))?]),
    ];
    for (name, pair) in pairs {
        let expected = [Expected::new(pair[0])?, Expected::new(pair[1])?];
        let preparation = time_preparation(pair[1])?.ms / time_preparation(pair[0])?.ms;
        for &threads in &options.threads {
            let (mut subjects, mut bytes) = (Vec::new(), Vec::new());
            for (workload, expected) in pair.iter().zip(&expected) {
                let meshes: usize = workload.meshes().map(|mesh| mesh.memory_bytes()).sum();
                let before = heap();
                let mut frames = expected.frames(options.engine, threads, workload.outputs)?;
                frames.frame(0)?;
                bytes.push((meshes + heap() - before) as f64);
                subjects.push(Ok(frames));
            }
            let mut cells = multiples(&time(options, &usual, subjects)?);
            cells.extend([preparation, bytes[1] / bytes[0]].map(Cell::Ratio));
            table.push(name, threads, cells);
        }
    }
    Ok(table)
}

/// Two frames of a demo, and of noise, which has no still or flat area that a search could skip.
pub(super) fn flow(options: &Options) -> Result<Table> {
    let mut table = Table::new("Optical flow", &["scalar", options.engine.name(), "Gain"]);
    let stage = Demo::Hitchcock.stage()?;
    let demo = |time| {
        let (scene, camera) = stage.at(time)?;
        let mut buffers = Buffers::new(FLOW_SIZE, Outputs::LUMA)?;
        Renderer::new().render(&scene, &camera, &mut buffers)?;
        anyhow::Ok(buffers.luma().to_vec())
    };
    let (mut random, pixels) = (fastrand::Rng::with_seed(4), FLOW_SIZE.pixels()?);
    let noise = [(); 2].map(|()| (0..pixels).map(|_| random.f32()).collect());
    for (name, pictures) in [("hitchcock", [demo(0.0)?, demo(1.0 / 30.0)?]), ("noise", noise)] {
        for &threads in &options.threads {
            table.push(name, threads, gain(&time_flow(options, threads, &pictures)?));
        }
    }
    Ok(table)
}

/// The scalar reference and then the engine, with a radius of 4 and a patch of 1.
fn time_flow(options: &Options, threads: usize, [from, to]: &[Vec<f32>; 2]) -> Result<Vec<f64>> {
    let (mut reference, mut found) = (Flow::default(), Flow::default());
    let mut subjects = Vec::<Box<dyn Subject>>::new();
    for (engine, flow) in [(Engine::Scalar, &mut reference), (options.engine, &mut found)] {
        let (mut renderer, search) = (Renderer::with(engine, threads)?, FlowSearch::default());
        let estimate = move |_| Ok(flow.estimate(&mut renderer, FLOW_SIZE, from, to, search)?);
        subjects.push(Box::new(estimate));
    }
    let times = options.time(subjects, 1)?;
    ensure!(found.displacements() == reference.displacements(), "the flow is not the reference's");
    Ok(times)
}

fn time<'a>(
    options: &Options,
    workload: &Workload,
    frames: impl IntoIterator<Item = trilane_suite::Result<Frames<'a>>>,
) -> Result<Vec<f64>> {
    let mut subjects = Vec::<Box<dyn Subject>>::new();
    for frames in frames {
        subjects.push(Box::new(frames?));
    }
    options.time(subjects, workload.views.len())
}

/// The first time, then each other as a multiple of it.
fn multiples(times: &[f64]) -> Vec<Cell> {
    let others = times[1..].iter().map(|time| Cell::Ratio(time / times[0]));
    [Cell::Ms(times[0])].into_iter().chain(others).collect()
}

/// Two times, and how much faster the second is.
fn gain(times: &[f64]) -> Vec<Cell> {
    vec![Cell::Ms(times[0]), Cell::Ms(times[1]), Cell::Ratio(times[0] / times[1])]
}
