//! What a backend adds to a frame, beside the same frame from the kernel alone.
//!
//! `cargo bench -p trilane-benches --bench backends [-- WORKLOAD...]`

use std::alloc::System;
use std::io;
use std::time::Duration;

use anyhow::Result;
use cap::Cap;
use trilane::film::Film;
use trilane::{Buffers, Engine, Outputs, Renderer, Size};
use trilane_benches::workloads::Source;
use trilane_registry::{Backend, Pass, Registry, Request, Sequence};
use trilane_suite::timer::{self, Subject};
use trilane_suite::{Demo, Workload};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const SIZE: Size = Size::new(640, 480);
const BUDGET: Duration = Duration::from_millis(800);
const FPS: f64 = 30.0;

const STILLS: [(&str, &str); 5] =
    [("image", "png"), ("image", "gif"), ("canvas", "html"), ("svg", "svg"), ("tui", "txt")];
const SEQUENCES: [(&str, &str); 6] = [
    ("canvas", "html"),
    ("svg", "html"),
    ("image", "gif"),
    ("image", "y4m"),
    ("image", "npy"),
    ("tui", "tui3d"),
];

fn main() -> Result<()> {
    let (flags, mut names): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        println!("The backends are timed under `cargo bench` only.");
        return Ok(());
    }
    if names.is_empty() {
        names = vec!["scan".to_owned(), "two-sided".to_owned()];
    }
    println!("| Workload at {SIZE}, one thread | Output | ms | Kernel frames |\n|---|---|---|---|");
    for name in names {
        frame_costs(&Source::named(&name)?.load()?)?;
    }
    println!(
        "\n| Torus | Bytes of 90 frames | Heap after 90 | Heap after 900 |\n|---|---|---|---|"
    );
    SEQUENCES.into_iter().try_for_each(|(name, format)| sequence_costs(name, format))
}

fn renderer() -> Result<Renderer> {
    Ok(Renderer::with(Engine::best(), 1)?)
}

/// The backend and the request for a file, with text at its own usual size.
fn job(name: &str, format: &str) -> Result<(Backend, Request)> {
    let backend = Registry::new().find(name)?;
    let request = Request { format: format.to_owned(), ..Request::new(backend.default_size()) };
    Ok((backend, request))
}

/// Each output is opened, rendered, drawn and finished in every timed frame.
fn frame_costs(workload: &Workload) -> Result<()> {
    let (scene, views) = (&workload.scene, &workload.views);
    let (mut kernel, mut buffers) =
        (renderer()?, Buffers::new(SIZE, Outputs::DEPTH | Outputs::LUMA)?);
    let alone = move |view: usize| Ok(kernel.render(scene, &views[view].camera, &mut buffers)?);
    let mut subjects: Vec<Box<dyn Subject>> = vec![Box::new(alone)];
    let mut labels = vec!["the kernel alone".to_owned()];

    let idle = Backend::load(trilane_fixtures::build("idle").path())?;
    let sequence = Some(Sequence { frames: u64::MAX, fps: FPS });
    let mut output = idle.open(&Request { sequence, ..Request::new(SIZE) }, io::sink())?;
    let mut pass = Pass::new(renderer()?);
    subjects.push(Box::new(move |view: usize| {
        pass.render_still(scene, &views[view].camera, &[output.needs()])?;
        Ok(output.draw(&mut pass)?)
    }));
    labels.push("a loaded backend that does nothing".to_owned());

    for (name, format) in STILLS {
        let ((backend, request), mut pass) = (job(name, format)?, Pass::new(renderer()?));
        labels.push(format!("{name}, one whole {format} file of {}", request.size));
        subjects.push(Box::new(move |view: usize| {
            let mut output = backend.open(&request, io::sink())?;
            pass.render_still(scene, &views[view].camera, &[output.needs()])?;
            output.draw(&mut pass)?;
            Ok(output.finish().map(drop)?)
        }));
    }

    let timings = timer::time(&mut subjects, views.len(), BUDGET)?;
    for (label, timing) in labels.iter().zip(&timings) {
        let ratio = timing.ms / timings[0].ms;
        println!("| {} | {label} | {:.3} | {ratio:.3} |", workload.name, timing.ms);
    }
    Ok(())
}

fn sequence_costs(name: &str, format: &str) -> Result<()> {
    let (bytes, short) = stream(name, format, 90)?;
    let (_, long) = stream(name, format, 900)?;
    println!("| {name}, {format} | {bytes} | {short} | {long} |");
    Ok(())
}

/// The bytes written, and the bytes of memory that are held after the last frame.
fn stream(name: &str, format: &str, frames: u64) -> Result<(usize, usize)> {
    let (stage, before) = (Demo::Torus.stage()?, HEAP.allocated());
    let (backend, request) = job(name, format)?;
    let sequence = Some(Sequence { frames, fps: FPS });
    let mut output = backend.open(&Request { sequence, ..request }, Counter(0))?;
    let mut pass = Pass::new(renderer()?);
    for frame in 0..frames {
        pass.render(
            |time| stage.at(time),
            frame as f64 / FPS,
            &Film::default(),
            &[output.needs()],
        )?;
        output.draw(&mut pass)?;
    }
    let held = HEAP.allocated() - before;
    Ok((output.finish()?.0, held))
}

struct Counter(usize);

impl io::Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
