//! The renderers that are kept from call to call, and how many threads they get.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{process, thread};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use trilane::batch::BatchRenderer;
use trilane::{Engine, MAX_THREADS, Renderer};

use crate::arrays::count;
use crate::error::OrRaise;

/// A call that needs a new renderer drops the oldest one if this many are idle. Calls that run at
/// the same time with the same settings still keep one each.
const MOST_IDLE: usize = 4;

static IDLE: Mutex<Vec<(Speed, BatchRenderer)>> = Mutex::new(Vec::new());

/// `engine=` and `threads=`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Speed {
    pub engine: Engine,
    pub threads: usize,
}

impl Speed {
    pub(crate) fn new(
        py: Python<'_>,
        engine: Option<&str>,
        threads: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let engine = engine.map_or(Ok(Engine::best()), str::parse).or_blame("engine")?;
        let threads = match threads {
            Some(threads) => count("threads", threads)? as usize,
            None => default_threads(py)?,
        };
        Ok(Self { engine, threads })
    }

    fn renderer(self) -> PyResult<Renderer> {
        let culprit = if self.engine.is_available() { "threads" } else { "engine" };
        Renderer::with(self.engine, self.threads).or_blame(culprit)
    }

    /// Lends `work` a renderer that no other call has, with the memory of earlier frames.
    pub(crate) fn lend<T>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&mut BatchRenderer) -> PyResult<T>,
    ) -> PyResult<T> {
        let taken = {
            let mut idle = idle(py);
            let alike = idle.iter().rposition(|(speed, _)| *speed == self);
            alike.or((idle.len() >= MOST_IDLE).then_some(0)).map(|index| idle.remove(index))
        };
        let mut renderer = match taken {
            Some((speed, renderer)) if speed == self => renderer,
            _ => self.renderer()?.into(),
        };
        let outcome = work(&mut renderer);
        idle(py).push((self, renderer));
        outcome
    }
}

impl From<Speed> for trilane_jobs::Speed {
    fn from(Speed { engine, threads }: Speed) -> Self {
        let mut speed = Self::default();
        (speed.engine, speed.threads) = (Some(engine), Some(threads));
        speed
    }
}

fn idle(_: Python<'_>) -> MutexGuard<'_, Vec<(Speed, BatchRenderer)>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The number of threads that a call takes unless it is told: one for each core, but only one in
/// a forked process or a worker of `multiprocessing`, whose siblings have the other cores.
#[pyfunction]
pub(crate) fn default_threads(py: Python<'_>) -> PyResult<usize> {
    let Host { process, cores, modules } = Host::get(py)?;
    // A worker has always imported this module, and importing it here would take milliseconds.
    let is_spawned = match modules.bind(py).get_item(intern!(py, "multiprocessing.process"))? {
        Some(module) => {
            module.call_method0(intern!(py, "parent_process")).is_ok_and(|it| !it.is_none())
        }
        None => false,
    };
    Ok(if is_spawned || *process != process::id() { 1 } else { *cores })
}

/// The process that imported the package.
pub(crate) struct Host {
    process: u32,
    cores: usize,
    modules: Py<PyDict>,
}

impl Host {
    pub(crate) fn get(py: Python<'_>) -> PyResult<&Self> {
        static HOST: PyOnceLock<Host> = PyOnceLock::new();
        HOST.get_or_try_init(py, || {
            let cores = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
            let modules = py.import("sys")?.getattr("modules")?.cast_into()?.unbind();
            Ok(Self { process: process::id(), cores, modules })
        })
    }
}

/// The names of the engines that this CPU can run, slowest first. All give the same bytes.
#[pyfunction]
pub(crate) fn engines() -> Vec<&'static str> {
    Engine::available().map(Engine::name).collect()
}
