//! Checks a backend in a child process, so that its crash or hang is a finding like any other.
//!
//! The child prints an [`Event`] a line, behind a mark that tells them from whatever the backend
//! prints. The parent times each call into the backend, and ends a child that stays in one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use trilane_registry::Backend;

use super::backend::{Watch, fit_to_limits, verdict};
use super::{Finding, Verdict, scenes};
use crate::{Error, Result, Workload};

/// How long one call into a backend may take on a small scene. Large scenes get more.
pub const PATIENCE: Duration = Duration::from_secs(10);

const MARK: &[u8] = b"trilane-check ";
/// A scene gets its patience once more for so many triangles and pixels.
const WORK_PER_PATIENCE: u64 = 1_000_000;
/// The patience for our own steps, such as reading a model, as a multiple of the backend's.
const OWN_PATIENCE: u32 = 30;

#[derive(Serialize, Deserialize)]
enum Event {
    /// The scene of this name begins, which deserves so many times the patience.
    Scene(String, u32),
    /// The backend's code runs, until the next event.
    Call,
    Return,
    Verdict(Verdict),
    /// Nothing is left but to exit.
    Done,
}

/// Runs `child`, which calls [`serve_backend`], and collects a finding for each scene. After a
/// crash, or a call that takes longer than `patience`, the last finding says so.
pub fn backend(name: &str, mut child: Command, patience: Duration) -> Result<Vec<Finding>> {
    let mut child =
        child.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().map_err(Error::Child)?;
    let events = listen(child.stdout.take().expect("its output is piped"));
    let mut log = Log { scene: "start-up".to_owned(), ..Log::default() };
    let mut limit = patience * OWN_PATIENCE;
    let grace = loop {
        match events.recv_timeout(limit) {
            Ok(event) => limit = patience * log.note(event),
            Err(RecvTimeoutError::Timeout) => break Duration::ZERO,
            Err(RecvTimeoutError::Disconnected) => break limit,
        }
    };
    let failure = match wait_or_kill(&mut child, grace).map_err(Error::Child)? {
        None => Some(format!("it hung: no answer in {limit:?}")),
        Some(status) if status.success() && log.done => None,
        Some(status) if status.code().is_some() => Some(format!("its process ended with {status}")),
        Some(status) => Some(format!("it crashed with {status}")),
    };
    log.verdicts.extend(failure.map(|reason| (log.scene, Verdict::Failed(reason))));
    let finding = |(scene, verdict)| Finding { subject: name.to_owned(), scene, verdict };
    Ok(log.verdicts.into_iter().map(finding).collect())
}

/// What a child has told so far.
#[derive(Default)]
struct Log {
    scene: String,
    weight: u32,
    verdicts: Vec<(String, Verdict)>,
    done: bool,
}

impl Log {
    /// Returns how many times the patience may pass before the next event.
    fn note(&mut self, event: Event) -> u32 {
        match event {
            Event::Scene(name, weight) => (self.scene, self.weight) = (name, weight),
            Event::Call => return self.weight,
            Event::Return => {}
            Event::Verdict(verdict) => self.verdicts.push((self.scene.clone(), verdict)),
            Event::Done => (self.scene, self.done) = ("exit".to_owned(), true),
        }
        if self.done { 1 } else { self.weight * OWN_PATIENCE }
    }
}

/// The child's status, or `None` if it was still running after `grace` and had to be killed.
fn wait_or_kill(child: &mut Child, grace: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if start.elapsed() >= grace {
            child.kill()?;
            return child.wait().map(|_| None);
        }
        thread::sleep(Duration::from_millis(1));
    }
}

/// The events among a child's lines. The channel closes with the pipe.
fn listen(pipe: impl Read + Send + 'static) -> Receiver<Event> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let lines = BufReader::new(pipe).split(b'\n').map_while(io::Result::ok);
        let mut events =
            lines.filter_map(|line| serde_json::from_slice(line.strip_prefix(MARK)?).ok());
        events.try_for_each(|event| sender.send(event))
    });
    receiver
}

/// The child's side of [`backend`]: runs `workload` through the backend, or else a suite of scenes
/// (empty, 1x1, odd sizes, clipped, intersecting, large, many frames), and reports on standard
/// output. A backend that refuses the size of `workload` is checked at a smaller one, and the finding
/// says so.
pub fn serve_backend(
    backend: &Backend,
    options: &[(String, String)],
    workload: Option<Workload>,
) -> Result<()> {
    let is_given = workload.is_some();
    for mut workload in workload.map_or_else(scenes::for_backends, |workload| Ok(vec![workload]))? {
        let pixels = workload.views.first().map_or(Ok(0), |view| view.size.pixels())? as u64;
        let weight = 1 + ((workload.scene.triangle_count() + pixels) / WORK_PER_PATIENCE) as u32;
        tell(&Event::Scene(workload.name.clone(), weight))?;
        let mut run = || {
            if is_given {
                fit_to_limits(backend, options, &mut workload, &mut Parent)?;
                tell(&Event::Scene(workload.name.clone(), weight))?;
            }
            verdict(backend, options, &workload, &mut Parent)
        };
        let verdict = run();
        tell(&Event::Verdict(verdict.unwrap_or_else(|error| Verdict::Failed(error.to_string()))))?;
    }
    tell(&Event::Done)
}

struct Parent;

impl Watch for Parent {
    fn backend_call<T>(&mut self, call: impl FnOnce() -> trilane_registry::Result<T>) -> Result<T> {
        tell(&Event::Call)?;
        let result = call();
        tell(&Event::Return)?;
        Ok(result?)
    }
}

fn tell(event: &Event) -> Result<()> {
    // The first line end closes any line that the backend left open.
    let mut line = [b"\n", MARK].concat();
    serde_json::to_writer(&mut line, event).map_err(|error| Error::Child(error.into()))?;
    line.push(b'\n');
    io::stdout().write_all(&line).map_err(Error::Child)
}
