//! Numbered tasks on several threads, and files that take their results in order.

use std::ops::Range;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use trilane::batch::BatchRenderer;
use trilane_registry::Pass;

use crate::Result;

/// Waking a thread takes longer than a small frame, so once one worker slept, all would in turn.
const YIELDS_BEFORE_SLEEP: usize = 200;

/// The passes that a loop may use.
pub(super) enum Workers<'a> {
    /// As many as there are threads, and memory for at so many samples a frame.
    Batch(&'a mut BatchRenderer<Pass>, u64),
    /// That of one of many models, which have shared the threads out already.
    One(&'a mut Pass),
}

impl Workers<'_> {
    /// Gives the numbers out in order. After a failure no task is started, `abort` is called to
    /// release any that wait, and the earliest task's error is returned.
    pub(super) fn for_each(
        &mut self,
        mut numbers: Range<u64>,
        task: impl Fn(&mut Pass, u64) -> Result<()> + Sync,
        abort: impl Fn() + Sync,
    ) -> Result<()> {
        match self {
            Self::Batch(batch, samples) => batch.for_each(numbers, *samples, |pass, number| {
                let _on_panic = OnPanic(&abort);
                task(pass, number).inspect_err(|_| abort())
            }),
            Self::One(pass) => numbers.try_for_each(|number| task(pass, number)),
        }
    }
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

/// A value that numbered tasks use one after another. A worker waits for its turn with its frame
/// in hand, so memory is bounded by the number of workers.
pub(super) struct InTurn<T> {
    /// Whose turn it is, or `None` once the run has failed.
    state: Mutex<(Option<u64>, T)>,
    changed: Condvar,
}

impl<T> InTurn<T> {
    pub(super) fn new(first: u64, value: T) -> Self {
        Self { state: Mutex::new((Some(first), value)), changed: Condvar::new() }
    }

    /// Runs `step` once all earlier numbers have had their turns, unless the run fails first.
    pub(super) fn take(&self, number: u64, step: impl FnOnce(&mut T) -> Result<()>) -> Result<()> {
        let is_early = |(turn, _): &mut (Option<u64>, T)| turn.is_some_and(|turn| turn != number);
        for _ in 0..YIELDS_BEFORE_SLEEP {
            if self.state.try_lock().is_ok_and(|mut state| !is_early(&mut state)) {
                break;
            }
            thread::yield_now();
        }
        let waited = self.changed.wait_while(self.lock(), is_early);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if state.0.is_some() {
            step(&mut state.1)?;
            state.0 = Some(number + 1);
            drop(state);
            self.changed.notify_all();
        }
        Ok(())
    }

    pub(super) fn abort(&self) {
        self.lock().0 = None;
        self.changed.notify_all();
    }

    pub(super) fn into_inner(self) -> T {
        self.state.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }

    fn lock(&self) -> MutexGuard<'_, (Option<u64>, T)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
