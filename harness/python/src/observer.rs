//! Runs a job without the GIL, with its notes as warnings, until it ends or a signal stops it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use trilane_jobs::{Message, Observer};

use crate::error::{OrRaise, warn};

/// How long work goes on before Python's signal handlers get their turn. That needs the GIL, which
/// a busy thread gives up only after 5 ms.
pub(crate) const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Observer) -> trilane_jobs::Result<T> + Send,
) -> PyResult<T> {
    let (outcome, notes) = watch(py, &AtomicBool::new(false), job)?;
    notes.iter().try_for_each(|note| warn(py, note))?;
    outcome.or_raise()
}

/// The same, for a caller that passes the notes on by itself, and may cancel from another thread.
pub(crate) fn watch<T: Send>(
    py: Python<'_>,
    is_cancelled: &AtomicBool,
    job: impl FnOnce(&dyn Observer) -> T + Send,
) -> PyResult<(T, Vec<String>)> {
    let state = State { notes: Vec::new(), checked: Instant::now(), interruption: None };
    let watcher = Watcher { state: Mutex::new(state), is_cancelled };
    let outcome = py.detach(|| job(&watcher));
    let state = watcher.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    state.interruption.map_or(Ok((outcome, state.notes)), Err)
}

struct Watcher<'a> {
    state: Mutex<State>,
    is_cancelled: &'a AtomicBool,
}

struct State {
    notes: Vec<String>,
    checked: Instant,
    /// What a signal handler raised.
    interruption: Option<PyErr>,
}

impl Watcher<'_> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Watcher<'_> {
    fn note(&self, note: &Message) {
        self.state().notes.push(note.to_string());
    }

    fn is_cancelled(&self) -> bool {
        let mut state = self.state();
        if state.interruption.is_none() && state.checked.elapsed() >= SIGNAL_INTERVAL {
            state.interruption = Python::attach(|py| py.check_signals()).err();
            state.checked = Instant::now();
        }
        state.interruption.is_some() || self.is_cancelled.load(Ordering::Relaxed)
    }
}
