//! Our frames in colour beside llvmpipe's.

use anyhow::{Result, ensure};
use trilane::layers::Layer;
use trilane::{Alpha, Buffers, Engine, Outputs, Renderer};
use trilane_suite::Workload;
use trilane_suite::bench::Expected;
use trilane_suite::timer::Subject;

use super::frames::{BestTimes, description};
use crate::Options;
use crate::peers::{ColorLlvmpipe, Eye, Layout, Part, PeerKind, Setup};
use crate::table::{Cell, Table};
use crate::workloads::Source;

/// In 255ths. A greater mean difference of albedo says that the two do not draw the same.
const MOST_DIFFERENCE: f64 = 2.0;

pub(super) fn color(options: &Options, heading: &'static str, own: &[Source]) -> Result<Table> {
    let with_peer = options.peers().contains(&PeerKind::Llvmpipe);
    let mut table = Table::new(
        heading,
        match with_peer {
            true => &["Triangles", "Size", "Albedo difference", "trilane", "llvmpipe", "Ratio"],
            false => &["Triangles", "Size", "trilane"],
        },
    );
    for workload in options.workloads(own) {
        let workload = workload?;
        let expected = Expected::new(&workload)?;
        let job = with_peer.then(|| Job::new(options, &workload)).transpose()?;
        let mut best = BestTimes::new(usize::from(with_peer));
        for threads in options.threads_beside_peers() {
            let ours = expected.frames(options.engine, threads, workload.outputs)?;
            let mut subjects: Vec<Box<dyn Subject>> = vec![Box::new(ours)];
            let mut cells = description(&workload);
            if let Some(job) = &job {
                subjects.push(job.frames(threads)?);
                cells.push(Cell::Text(job.difference.map_or("-".into(), |it| format!("{it:.2}"))));
            }
            cells.extend(best.cells(&options.time(subjects, workload.views.len())?));
            table.push(&workload.name, threads, cells);
        }
    }
    Ok(table.with_means())
}

/// A workload, converted off the clock to the order of triangles that llvmpipe draws faster.
struct Job {
    setup: Setup,
    parts: Vec<Part>,
    eyes: Vec<Eye>,
    /// The mean difference of its albedo from ours. Where it blends, that is out of order, and differs.
    difference: Option<f64>,
}

impl Job {
    fn new(options: &Options, workload: &Workload) -> Result<Self> {
        let mut materials =
            workload.scene.objects.iter().flat_map(|it| &it.mesh.appearance().materials);
        let blends = materials.any(|it| it.alpha == Alpha::Blend);
        let difference =
            (!blends).then(|| albedo_difference(workload, options.engine)).transpose()?;
        if let Some(difference) = difference {
            let name = &workload.name;
            ensure!(
                difference < MOST_DIFFERENCE,
                "llvmpipe's albedo of {name} is {difference} from ours"
            );
        }
        let trial = |layout| {
            let job = Self {
                setup: Setup::new(workload.views[0].size, options.engine),
                parts: Part::all(&workload.scene.objects, layout)?,
                eyes: workload.views.iter().map(Eye::new).collect::<Result<_>>()?,
                difference,
            };
            let time = options.time(vec![job.frames(1)?], 1)?[0];
            anyhow::Ok((time, job))
        };
        let (given, sorted) = (trial(Layout::AsGiven)?, trial(Layout::VertexCache)?);
        Ok(if sorted.0 < given.0 { sorted.1 } else { given.1 })
    }

    /// Starts llvmpipe and has it draw once, which compiles its shaders.
    fn frames(&self, threads: usize) -> Result<Box<dyn Subject + '_>> {
        let mut peer =
            ColorLlvmpipe::open(Setup { threads, ..self.setup }, &self.parts, Layer::Rgba)?;
        peer.draw(&self.eyes[0]);
        ensure!(peer.colors()?.iter().any(|color| color[..3] != [0; 3]), "llvmpipe drew nothing");
        Ok(Box::new(move |view: usize| {
            peer.draw(&self.eyes[view]);
            Ok(())
        }))
    }
}

/// The mean difference of red, green and blue, in 255ths, over the pixels that either side covers.
fn albedo_difference(workload: &Workload, engine: Engine) -> Result<f64> {
    let (size, parts) =
        (workload.views[0].size, Part::all(&workload.scene.objects, Layout::AsGiven)?);
    let mut peer = ColorLlvmpipe::open(Setup::new(size, engine), &parts, Layer::Albedo)?;
    let (mut renderer, mut ours) =
        (Renderer::with(engine, 1)?, Buffers::new(size, Outputs::ALBEDO)?);
    let (mut sum, mut count) = (0, 0);
    for view in &workload.views {
        renderer.render(&workload.scene, &view.camera, &mut ours)?;
        peer.draw(&Eye::new(view)?);
        for (ours, theirs) in ours.albedo().iter().zip(peer.colors()?) {
            if ours[3] != 0 || theirs[3] != 0 {
                sum += (0..3).map(|k| u64::from(ours[k].abs_diff(theirs[k]))).sum::<u64>();
                count += 3_u64;
            }
        }
    }
    Ok(sum as f64 / count as f64)
}
