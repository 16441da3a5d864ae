//! Checks a backend in a child process, so that its crash or hang is a finding like any other.
//!
//! The child prints an [`Event`] a line, behind a mark that tells them from whatever the backend
//! prints. The parent times each call into the backend, and ends a child that stays in one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use trilane_registry::Backend;

use super::backend::{Watch, verdict};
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
    /// A scene begins, which deserves so many times the patience.
    Scene {
        name: String,
        weight: u32,
    },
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
    let mut findings = Vec::new();
    let (mut scene, mut weight, mut limit, mut done) =
        ("start-up".to_owned(), 1, patience * OWN_PATIENCE, false);
    let finding = |scene: &str, verdict| Finding {
        subject: name.to_owned(),
        scene: scene.to_owned(),
        verdict,
    };
    let hung = loop {
        match events.recv_timeout(limit) {
            Ok(Event::Scene { name, weight: factor }) => (scene, weight) = (name, factor),
            Ok(Event::Call) => limit = patience * weight,
            Ok(Event::Return) => limit = patience * weight * OWN_PATIENCE,
            Ok(Event::Verdict(verdict)) => findings.push(finding(&scene, verdict)),
            Ok(Event::Done) => (scene, limit, done) = ("exit".to_owned(), patience, true),
            Err(error) => break error == RecvTimeoutError::Timeout,
        }
    };
    if hung {
        child.kill().map_err(Error::Child)?;
    }
    let status = child.wait().map_err(Error::Child)?;
    if hung {
        findings.push(finding(&scene, Verdict::Failed(format!("it hung: no answer in {limit:?}"))));
    } else if !(done && status.success()) {
        let how = if status.code().is_some() { "its process ended" } else { "it crashed" };
        findings.push(finding(&scene, Verdict::Failed(format!("{how} with {status}"))));
    }
    Ok(findings)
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
/// output.
pub fn serve_backend(
    backend: &Backend,
    options: &[(String, String)],
    workload: Option<Workload>,
) -> Result<()> {
    for workload in workload.map_or_else(scenes::for_backends, |workload| Ok(vec![workload]))? {
        let pixels = workload.views.first().map_or(Ok(0), |view| view.size.pixels())? as u64;
        let weight = 1 + ((workload.scene.triangle_count() + pixels) / WORK_PER_PATIENCE) as u32;
        tell(&Event::Scene { name: workload.name.clone(), weight })?;
        let verdict = verdict(backend, options, &workload, &mut Parent);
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
