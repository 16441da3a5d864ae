//! Gives the frames' own files their names in the frames' order, so that however a run ends, the
//! frames that it leaves have no gap.
//!
//! Frames are still rendered and encoded side by side. One that is finished early waits here as
//! open files with no names, while its worker goes on to another.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use trilane_formats::OutputFile;

use crate::Result;

/// Three quarters of the files that a process may usually hold open.
const MOST_OPEN_FILES: usize = if cfg!(target_os = "macos") { 192 } else { 768 };
/// How many frames each thread may get ahead of a slow one.
const LEAD_PER_THREAD: usize = 8;

pub(super) struct Commits {
    /// The most frames that are started and not yet committed.
    window: u64,
    state: Mutex<State>,
    advanced: Condvar,
}

struct State {
    /// The first frame that is not committed.
    next: u64,
    waiting: BTreeMap<u64, Vec<OutputFile>>,
    has_failed: bool,
}

impl Commits {
    pub(super) fn new(first: u64, threads: usize, files_per_frame: usize) -> Self {
        let window = (MOST_OPEN_FILES / files_per_frame.max(1)).clamp(1, LEAD_PER_THREAD * threads);
        let state = State { next: first, waiting: BTreeMap::new(), has_failed: false };
        Self { window: window as u64, state: Mutex::new(state), advanced: Condvar::new() }
    }

    /// Waits until there is room for a frame, and commits the files that `make` gives in their
    /// turn. If the run fails while it waits, the frame is not made.
    pub(super) fn add(
        &self,
        number: u64,
        make: impl FnOnce() -> Result<Vec<OutputFile>>,
    ) -> Result<()> {
        let is_early = |state: &State| number >= state.next + self.window;
        let waited =
            self.advanced.wait_while(self.lock(), |state| is_early(state) && !state.has_failed);
        if is_early(&waited.unwrap_or_else(PoisonError::into_inner)) {
            return Ok(());
        }
        let files = make()?;

        let mut state = self.lock();
        state.waiting.insert(number, files);
        // Only one worker can find the next frame's files, so it need not hold up the others.
        let mut next = state.next;
        while let Some(files) = state.waiting.remove(&next) {
            drop(state);
            commit(files)?;
            next += 1;
            state = self.lock();
            state.next = next;
            self.advanced.notify_all();
        }
        Ok(())
    }

    /// Releases the workers that wait for a frame which will never come.
    pub(super) fn abort(&self) {
        self.lock().has_failed = true;
        self.advanced.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn commit(files: Vec<OutputFile>) -> Result<()> {
    Ok(files.into_iter().try_for_each(OutputFile::commit)?)
}
