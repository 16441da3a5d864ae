//! Numbered tasks on several threads, and files that take their results in order.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{panic, thread};

use anyhow::{Error, Result};

/// Waking a thread takes longer than a small frame, so once one worker slept, all would in turn.
const YIELDS_BEFORE_SLEEP: usize = 200;

/// Gives the numbers out in order, to a thread for each worker. After a failure no task is started,
/// `abort` is called to release any that wait, and the earliest task's error is returned.
pub(super) fn for_each<W: Send>(
    workers: &mut [W],
    numbers: Range<u64>,
    task: impl Fn(&mut W, u64) -> Result<()> + Sync,
    abort: impl Fn() + Sync,
) -> Result<()> {
    let next = AtomicU64::new(numbers.start);
    let stop = || {
        next.store(numbers.end, Ordering::Relaxed);
        abort();
    };
    let work = |worker: &mut W| -> Option<(u64, Error)> {
        let _on_panic = OnPanic(&stop);
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let mut own = claimed.take_while(|number| numbers.contains(number));
        own.find_map(|number| Some((number, task(worker, number).err()?))).inspect(|_| stop())
    };
    let (first, others) = workers.split_first_mut().expect("there is a worker");
    let failure = thread::scope(|scope| {
        // If the system has no more threads to give, the ones that there are do all the work.
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || work(worker)).ok();
        let threads = Vec::from_iter(others.iter_mut().filter_map(spawn));
        let own = work(first);
        let joined = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|why| panic::resume_unwind(why)));
        joined.chain([own]).flatten().min_by_key(|&(number, _)| number)
    });
    failure.map_or(Ok(()), |(_, error)| Err(error))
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
