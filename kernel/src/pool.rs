//! A renderer's own threads, behind one parallel loop.
//!
//! A frame is often over before a sleeping thread wakes. So workers spin for a moment before they
//! park, the caller works too, and it never waits for a worker that has not yet joined in. General
//! pools do none of this, and allocate for each job.

#![allow(unsafe_code, reason = "lends a job on the caller's stack to threads that outlive it")]

use std::hint::spin_loop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// A waiting thread spins this often, and then yields this often before it parks: some tens of
/// microseconds in all, about what it costs to wake one. Yielding matters when the thread that it
/// waits for has been put on the same core.
const SPINS: u32 = 100;
const YIELDS: u32 = 500;

type Job<'a> = &'a (dyn Fn(usize) + Sync);

pub(crate) struct Pool {
    threads: usize,
    workers: Vec<JoinHandle<()>>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// The open job, or null.
    job: AtomicPtr<Job<'static>>,
    /// Counts jobs, so that a worker joins each only once.
    round: AtomicUsize,
    /// The workers that may be looking at `job`.
    busy: AtomicUsize,
    panicked: AtomicBool,
    closed: AtomicBool,
}

impl Pool {
    pub(crate) fn new(threads: usize) -> Self {
        Self { threads, workers: Vec::new(), shared: Arc::default() }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `work` on each item, with the scratch space of whichever thread takes it.
    /// There are no more threads than scratch spaces, so a single one keeps the loop inline.
    pub(crate) fn for_each_with<S: Send, T>(
        &mut self,
        scratch: &mut [S],
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut S, T) + Sync,
    ) {
        let most_items = items.size_hint().1.unwrap_or(usize::MAX);
        let threads = self.threads.min(scratch.len()).min(most_items);
        if threads <= 1 {
            return items.for_each(|item| work(&mut scratch[0], item));
        }
        let (items, spaces) = (Mutex::new(items), Spaces(scratch.as_mut_ptr()));
        let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
        self.run(threads, &|thread| {
            if thread < threads {
                // SAFETY: `run` gives each thread another number, and this one is within `scratch`.
                let space = unsafe { &mut *spaces.at(thread) };
                std::iter::from_fn(next).for_each(|item| work(space, item));
            }
        });
    }

    /// Calls `work` on each item, on any thread.
    pub(crate) fn for_each<T>(
        &mut self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) + Sync,
    ) {
        self.for_each_with(&mut [(); crate::MAX_THREADS], items, |(), item| work(item));
    }

    /// Calls `job(0)` here, and `job(n)` on each worker `n` that wakes before that returns.
    fn run(&mut self, threads: usize, job: Job<'_>) {
        self.start_workers(threads - 1);
        let shared = &*self.shared;
        shared.job.store((&raw const job).cast_mut().cast(), SeqCst);
        shared.round.fetch_add(1, SeqCst);
        self.workers.iter().take(threads - 1).for_each(|worker| worker.thread().unpark());

        let outcome = catch_unwind(AssertUnwindSafe(|| job(0)));
        shared.job.store(std::ptr::null_mut(), SeqCst);
        wait_until(|| shared.busy.load(SeqCst) == 0, thread::yield_now);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
        assert!(!shared.panicked.swap(false, SeqCst), "a render thread panicked");
    }

    fn start_workers(&mut self, count: usize) {
        while self.workers.len() < count {
            let (shared, number) = (Arc::clone(&self.shared), self.workers.len() + 1);
            match thread::Builder::new().name("trilane".into()).spawn(move || shared.serve(number))
            {
                Ok(worker) => self.workers.push(worker),
                // Fewer threads draw the same picture.
                Err(_) => return self.threads = number,
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.closed.store(true, SeqCst);
        self.shared.round.fetch_add(1, SeqCst);
        for worker in self.workers.drain(..) {
            worker.thread().unpark();
            // A worker catches the panics of its jobs, and has none of its own.
            let _ = worker.join();
        }
    }
}

impl Shared {
    fn serve(&self, number: usize) {
        let mut served = 0;
        loop {
            wait_until(|| self.round.load(SeqCst) != served, thread::park);
            served = self.round.load(SeqCst);
            if self.closed.load(SeqCst) {
                return;
            }
            self.busy.fetch_add(1, SeqCst);
            // SAFETY: `run` nulls the pointer and then waits for `busy` to be zero, so a job that
            // is seen while this thread counts as busy is alive until it no longer does.
            if let Some(job) = unsafe { self.job.load(SeqCst).as_ref() }
                && catch_unwind(AssertUnwindSafe(|| job(number))).is_err()
            {
                self.panicked.store(true, SeqCst);
            }
            self.busy.fetch_sub(1, SeqCst);
        }
    }
}

fn wait_until(is_done: impl Fn() -> bool, give_way: fn()) {
    let mut tries = 0..SPINS + YIELDS;
    while !is_done() {
        match tries.next() {
            Some(..SPINS) => spin_loop(),
            Some(_) => thread::yield_now(),
            None => give_way(),
        }
    }
}

/// Scratch spaces, of which each thread takes its own.
struct Spaces<S>(*mut S);

// SAFETY: no two threads use the same space, and a space may be sent to another thread.
unsafe impl<S: Send> Sync for Spaces<S> {}

impl<S> Spaces<S> {
    fn at(&self, index: usize) -> *mut S {
        self.0.wrapping_add(index)
    }
}
