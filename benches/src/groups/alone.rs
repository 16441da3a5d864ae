//! The groups that compare trilane with itself.

use anyhow::{Result, ensure};
use trilane::film::{Flow, FlowSearch};
use trilane::glam::DVec3;
use trilane::{
    Buffers, Cull, Engine, Light, Object, Outputs, Renderer, Scene, Shading, Shadows, Size,
};
use trilane_suite::bench::Expected;
use trilane_suite::generated::{FULL_HD, rock};
use trilane_suite::timer::Subject;
use trilane_suite::{Demo, Orbit, Workload};

use crate::Options;
use crate::table::{Cell, Table};
use crate::workloads::{NINE, Source};

/// One way to draw a workload: with this engine, on so many threads, into these buffers.
type Variant<'a> = (&'a Expected<'a>, Engine, usize, Outputs);

fn time<'a>(
    options: &Options,
    views: usize,
    variants: impl IntoIterator<Item = Variant<'a>>,
) -> Result<Vec<f64>> {
    let mut subjects = Vec::<Box<dyn Subject>>::new();
    for (expected, engine, threads, outputs) in variants {
        subjects.push(Box::new(expected.frames(engine, threads, outputs)?));
    }
    options.time(subjects, views)
}

/// The first time, then each other as a multiple of it.
fn multiples(times: &[f64]) -> Vec<Cell> {
    let others = times[1..].iter().map(|time| Cell::Ratio(time / times[0]));
    [Cell::Ms(times[0])].into_iter().chain(others).collect()
}

pub(super) fn engines(options: &Options) -> Result<()> {
    let engines: Vec<_> = Engine::available().filter(|&engine| engine != Engine::Scalar).collect();
    let columns: Vec<_> = engines.iter().map(|engine| engine.name()).collect();
    let mut table =
        Table::new("Engines: the first's time, and the others' as multiples of it", &columns);
    for workload in options.workloads(NINE) {
        let workload = workload?;
        let expected = Expected::new(&workload)?;
        for &threads in &options.threads {
            let variants =
                engines.iter().map(|&engine| (&expected, engine, threads, workload.outputs));
            table.push(
                &workload.name,
                threads,
                multiples(&time(options, workload.views.len(), variants)?),
            );
        }
    }
    table.finish();
    Ok(())
}

/// The serial share is Amdahl's, from the gain. So it includes any contention for memory.
pub(super) fn threads(options: &Options) -> Result<()> {
    let mut table = Table::new("Threads", &["One thread", "All", "Gain", "Serial share"]);
    for workload in options.workloads(NINE) {
        let workload = workload?;
        let expected = Expected::new(&workload)?;
        for &threads in options.threads.iter().filter(|&&threads| threads > 1) {
            let variants = [1, threads]
                .map(|threads| (&expected, options.engine(), threads, workload.outputs));
            let times = time(options, workload.views.len(), variants)?;
            let (gain, count) = (times[0] / times[1], threads as f64);
            let serial =
                Cell::text(format!("{:.1}%", 100.0 * (count / gain - 1.0) / (count - 1.0)));
            table.push(
                &workload.name,
                threads,
                vec![Cell::Ms(times[0]), Cell::Ms(times[1]), Cell::Ratio(gain), serial],
            );
        }
    }
    table.finish();
    Ok(())
}

pub(super) fn outputs(options: &Options) -> Result<()> {
    let plain = Outputs::DEPTH | Outputs::LUMA;
    let all = plain | Outputs::FACE_IDS | Outputs::OBJECT_IDS;
    let columns = ["Depth and luma", "Depth alone", "With face ids", "With both ids"];
    let mut table = Table::new("Outputs: a time, and multiples of it", &columns);
    for workload in options.workloads(NINE) {
        let workload = Workload { outputs: all, ..workload? };
        let expected = Expected::new(&workload)?;
        for &threads in &options.threads {
            let outputs = [plain, Outputs::DEPTH, plain | Outputs::FACE_IDS, all];
            let variants = outputs.map(|outputs| (&expected, options.engine(), threads, outputs));
            table.push(
                &workload.name,
                threads,
                multiples(&time(options, workload.views.len(), variants)?),
            );
        }
    }
    table.finish();
    Ok(())
}

/// The light stands still in the world, so that the shadow map is drawn once.
pub(super) fn shading(options: &Options) -> Result<()> {
    let mut table = Table::new(
        "Shading: a time, and multiples of it",
        &["Flat", "Smooth", "Per-pixel shadows"],
    );
    for workload in options.workloads(&[Source::named("scan")?, Source::named("sponza")?]) {
        let workload = workload?;
        let light = Light::World(DVec3::new(0.3, 0.5, 0.8));
        let styles = [
            (Shading::Flat, Shadows::Off),
            (Shading::Smooth, Shadows::Off),
            (Shading::Flat, Shadows::Pixel),
        ];
        let styled = styles.map(|(shading, shadows)| {
            let mut styled = workload.clone();
            (styled.scene.light, styled.scene.shading, styled.scene.shadows) =
                (light, shading, shadows);
            styled
        });
        let expected =
            styled.iter().map(Expected::new).collect::<trilane_suite::Result<Vec<_>>>()?;
        for &threads in &options.threads {
            let variants = expected
                .iter()
                .map(|expected| (expected, options.engine(), threads, workload.outputs));
            table.push(
                &workload.name,
                threads,
                multiples(&time(options, workload.views.len(), variants)?),
            );
        }
    }
    Ok(())
}

/// Each row sets a generated scan of 160,000 triangles beside one with ten times as much.
pub(super) fn scaling(options: &Options, heap: fn() -> usize) -> Result<()> {
    let columns = ["Before", "Time, multiplied by", "Preparation, by", "Memory, by"];
    let mut table = Table::new("Ten times the work", &columns);
    let cases = [
        ("triangles", [(200, FULL_HD), (632, FULL_HD)]),
        ("pixels, to HD", [(200, Size::new(607, 342)), (200, FULL_HD)]),
        ("pixels, past HD", [(200, FULL_HD), (200, Size::new(6072, 3415))]),
    ];
    for (name, pair) in cases {
        let build = |(rings, size)| {
            Workload::orbiting(
                name,
                Scene::new([Object::new(rock(rings)?).with_cull(Cull::Back)]),
                Orbit::new(4, size),
            )
        };
        let pair = [build(pair[0])?, build(pair[1])?];
        let expected = [Expected::new(&pair[0])?, Expected::new(&pair[1])?];
        let prepare = pair
            .iter()
            .map(|workload| Box::new(|_| workload.prepare_again().map(drop)) as Box<dyn Subject>);
        let preparation = options.time(prepare.collect(), 1)?;
        for &threads in &options.threads {
            let (mut subjects, mut bytes) = (Vec::<Box<dyn Subject>>::new(), Vec::new());
            for (workload, expected) in pair.iter().zip(&expected) {
                let before = heap();
                let mut frames = expected.frames(options.engine(), threads, workload.outputs)?;
                frames.frame(0)?;
                bytes.push(
                    heap() - before
                        + workload.meshes().map(|mesh| mesh.memory_bytes()).sum::<usize>(),
                );
                subjects.push(Box::new(frames));
            }
            let mut cells = multiples(&options.time(subjects, pair[0].views.len())?);
            cells.extend(
                [preparation[1] / preparation[0], bytes[1] as f64 / bytes[0] as f64]
                    .map(Cell::Ratio),
            );
            table.push(name, threads, cells);
        }
    }
    Ok(())
}

/// Two frames of a demo at 640x480, with a radius of 4 and a patch of 1.
pub(super) fn flow(options: &Options) -> Result<()> {
    let mut table = Table::new("Optical flow", &["Scalar", options.engine().name(), "Gain"]);
    let (size, stage) = (Size::new(640, 480), Demo::Hitchcock.stage()?);
    let picture = |time| {
        let ((scene, camera), mut buffers) = (stage.at(time)?, Buffers::new(size, Outputs::LUMA)?);
        Renderer::new().render(&scene, &camera, &mut buffers)?;
        anyhow::Ok(buffers)
    };
    let (previous, current) = (&picture(0.0)?, &picture(1.0 / 30.0)?);
    for &threads in &options.threads {
        let renderers =
            [Renderer::with(Engine::Scalar, 1)?, Renderer::with(options.engine(), threads)?];
        let mut flows = [Flow::default(), Flow::default()];
        let mut subjects = Vec::<Box<dyn Subject>>::new();
        for (mut renderer, flow) in renderers.into_iter().zip(&mut flows) {
            subjects.push(Box::new(move |_| {
                Ok(flow.estimate(
                    &mut renderer,
                    size,
                    previous.luma(),
                    current.luma(),
                    FlowSearch::default(),
                )?)
            }));
        }
        let times = options.time(subjects, 1)?;
        ensure!(
            flows[0].displacements() == flows[1].displacements(),
            "the flow differs from its reference"
        );
        table.push(
            "hitchcock",
            threads,
            vec![Cell::Ms(times[0]), Cell::Ms(times[1]), Cell::Ratio(times[0] / times[1])],
        );
    }
    Ok(())
}
