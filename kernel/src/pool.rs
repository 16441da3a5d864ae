//! A renderer's own threads, behind parallel loops.
//!
//! A frame is often over before a sleeping thread wakes. So workers spin for a moment before they
//! park, the caller works too, and it never waits for a worker that has not yet joined in. General
//! pools do none of this, and allocate for each job.
//!
//! The child of a `fork` has the pool's memory but none of its threads. So the pool remembers which
//! process started them, and in any other it abandons them and starts its own.

#![allow(unsafe_code, reason = "lends a job on the caller's stack to threads that outlive it")]

use std::hint::spin_loop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// A waiting thread spins this often, and then yields this often before it parks: some tens of
/// microseconds in all, about what it costs to wake one. Yielding matters when the thread that it
/// waits for has been put on the same core.
const SPINS: u32 = 100;
const YIELDS: u32 = 500;

/// The caller has nobody to wake it. It yields for some milliseconds, which is longer than any tile
/// takes, and then naps, since the last item of a batch can take minutes.
const CALLER_YIELDS: u32 = 10_000;
const NAP: Duration = Duration::from_micros(200);

type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// How many threads there are cores for.
pub(crate) fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(crate::MAX_THREADS))
}

pub(crate) struct Pool {
    threads: usize,
    workers: Vec<JoinHandle<()>>,
    shared: Arc<Shared>,
    /// For each thread, how much of its share of a slice has been taken.
    taken: Vec<Counter>,
    /// The process that started the workers.
    process: u32,
    /// Whether even the least work is shared out, so that small tests meet every seam.
    pub is_eager: bool,
}

/// It has a pair of cache lines to itself, since cores fetch them in pairs.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicUsize);

#[derive(Default)]
struct Shared {
    /// The open job, or null.
    job: AtomicPtr<Job<'static>>,
    /// Counts jobs, so that a worker joins each only once.
    round: AtomicUsize,
    /// The workers that may be looking at `job`.
    busy: AtomicUsize,
    panic: Mutex<Option<Box<dyn std::any::Any + Send>>>,
    closed: AtomicBool,
}

impl Pool {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            threads,
            workers: Vec::new(),
            shared: Arc::default(),
            taken: Vec::new(),
            process: 0,
            is_eager: false,
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Sets the most threads that it uses from now on.
    pub(crate) fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    /// How many items a thread should take at a time, if `usual` are worth waking one for.
    pub(crate) fn grain(&self, usual: usize) -> usize {
        if self.is_eager { 3 } else { usual }
    }

    /// Calls `work` on each item, with the scratch space of whichever thread takes it.
    /// There are no more threads than scratch spaces, so a single one keeps the loop inline.
    /// The items are handed out in order, under a lock, so each should be worth that.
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
        #[cfg(feature = "counts")]
        if crate::counts::is_rehearsing() {
            return crate::counts::rehearse_loop(threads, items, |item| {
                work(&mut scratch[0], item)
            });
        }
        let (items, is_eager) = (Mutex::new(items), self.is_eager);
        let next = || {
            give_way_if(is_eager);
            items.lock().unwrap_or_else(PoisonError::into_inner).next()
        };
        self.run_with(&mut scratch[..threads], |_, space| {
            std::iter::from_fn(next).for_each(|item| work(space, item))
        });
    }

    /// The same for the items of a slice, which `work` also gets the index of.
    ///
    /// There is no lock. Of `n` threads, each has every `n`th item as its share, and counts those off
    /// by itself. Only when it is done does it help with the shares of the others.
    pub(crate) fn for_each_in<S: Send, T: Send>(
        &mut self,
        scratch: &mut [S],
        items: &mut [T],
        work: impl Fn(&mut S, usize, &mut T) + Sync,
    ) {
        let (threads, len) = (self.threads.min(scratch.len()).min(items.len()), items.len());
        #[cfg(feature = "counts")]
        if crate::counts::is_rehearsing() {
            return self.for_each_with(
                scratch,
                items.iter_mut().enumerate(),
                |space, (index, item)| work(space, index, item),
            );
        }
        if threads <= 1 {
            return items
                .iter_mut()
                .enumerate()
                .for_each(|(index, item)| work(&mut scratch[0], index, item));
        }
        let (mut taken, is_eager) = (std::mem::take(&mut self.taken), self.is_eager);
        taken.clear();
        taken.resize_with(threads, Counter::default);
        let items = Disjoint(items.as_mut_ptr());
        self.run_with(&mut scratch[..threads], |thread, space| {
            for share in (thread..threads).chain(0..thread) {
                let (Counter(taken), share_len) = (&taken[share], (len - share).div_ceil(threads));
                // To look first spares a finished share's line from being written by everyone.
                while taken.load(Relaxed) < share_len {
                    give_way_if(is_eager);
                    let index = share + threads * taken.fetch_add(1, Relaxed);
                    if index < len {
                        // SAFETY: the index is in range, and a counter gives each number only once.
                        work(space, index, unsafe { &mut *items.at(index) });
                    }
                }
            }
        });
        self.taken = taken;
    }

    /// Calls `work` on each item, on any thread.
    pub(crate) fn for_each<T>(
        &mut self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) + Sync,
    ) {
        self.for_each_with(&mut [(); crate::MAX_THREADS], items, |(), item| work(item));
    }

    /// Calls `job` with the number and the scratch space of each thread that joins in.
    fn run_with<S: Send>(&mut self, scratch: &mut [S], job: impl Fn(usize, &mut S) + Sync) {
        let (threads, spaces) = (scratch.len(), Disjoint(scratch.as_mut_ptr()));
        self.run(threads, &|thread| {
            if thread < threads {
                // SAFETY: `run` gives each thread another number, and this one is within `scratch`.
                job(thread, unsafe { &mut *spaces.at(thread) });
            }
        });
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
        wait_until(|| shared.busy.load(SeqCst) == 0, CALLER_YIELDS, || thread::sleep(NAP));
        let of_worker = shared.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(panic) = outcome.err().or(of_worker) {
            resume_unwind(panic);
        }
    }

    fn start_workers(&mut self, count: usize) {
        self.abandon_if_forked();
        while self.workers.len() < count {
            let (shared, number) = (Arc::clone(&self.shared), self.workers.len() + 1);
            match thread::Builder::new().name("trilane".into()).spawn(move || shared.serve(number))
            {
                Ok(worker) => {
                    self.workers.push(worker);
                    self.process = std::process::id();
                }
                // Fewer threads draw the same picture.
                Err(_) => return self.threads = number,
            }
        }
    }

    fn abandon_if_forked(&mut self) {
        if !self.workers.is_empty() && self.process != std::process::id() {
            // Even to drop a handle would detach a thread that is not there.
            self.workers.drain(..).for_each(std::mem::forget);
            self.shared = Arc::default();
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.abandon_if_forked();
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
            wait_until(|| self.round.load(SeqCst) != served, YIELDS, thread::park);
            served = self.round.load(SeqCst);
            if self.closed.load(SeqCst) {
                return;
            }
            self.busy.fetch_add(1, SeqCst);
            // SAFETY: `run` nulls the pointer and then waits for `busy` to be zero, so a job that
            // is seen while this thread counts as busy is alive until it no longer does.
            if let Some(job) = unsafe { self.job.load(SeqCst).as_ref() }
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(number)))
            {
                *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
            }
            self.busy.fetch_sub(1, SeqCst);
        }
    }
}

fn wait_until(is_done: impl Fn() -> bool, yields: u32, give_way: fn()) {
    let mut tries = 0..SPINS + yields;
    while !is_done() {
        match tries.next() {
            Some(..SPINS) => spin_loop(),
            Some(_) => thread::yield_now(),
            None => give_way(),
        }
    }
}

/// Or the caller of an eager pool would be done before anyone else had woken.
fn give_way_if(is_eager: bool) {
    if is_eager {
        thread::yield_now();
    }
}

/// The items of a slice, each of which only one thread takes.
struct Disjoint<S>(*mut S);

// SAFETY: no two threads use the same item, and an item may be sent to another thread.
unsafe impl<S: Send> Sync for Disjoint<S> {}

impl<S> Disjoint<S> {
    fn at(&self, index: usize) -> *mut S {
        self.0.wrapping_add(index)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    /// Makes each of so many threads take one item, since none can go on until all have.
    fn meet(pool: &mut Pool, threads: usize, then: impl Fn() + Sync) {
        let barrier = Barrier::new(threads);
        pool.for_each(0..threads, |_| {
            barrier.wait();
            then();
        });
    }

    fn threads_that_meet(pool: &mut Pool, threads: usize) -> HashSet<thread::ThreadId> {
        let seen = Mutex::new(HashSet::new());
        meet(pool, threads, || _ = seen.lock().unwrap().insert(thread::current().id()));
        seen.into_inner().unwrap()
    }

    #[test]
    fn every_item_is_taken_once_with_a_space_of_the_threads_own() {
        let mut pool = Pool::new(7);
        pool.is_eager = true;
        for round in 0..300 {
            let mut spaces = vec![Vec::new(); 1 + round % 9];
            pool.for_each_with(&mut spaces, 0..round, |space, item| {
                space.push((item, thread::current().id()));
            });
            assert!(spaces.iter().all(|space| space.iter().all(|taken| taken.1 == space[0].1)));
            let mut taken = Vec::from_iter(spaces.iter().flatten().map(|taken| taken.0));
            taken.sort_unstable();
            assert!(taken.into_iter().eq(0..round));
        }
    }

    #[test]
    fn every_item_of_a_slice_is_taken_once_even_if_its_own_thread_is_held_up() {
        let mut pool = Pool::new(7);
        pool.is_eager = true;
        for round in 0..300 {
            let mut items = vec![0; round];
            pool.for_each_in(&mut vec![(); 1 + round % 9], &mut items, |(), index, item| {
                *item += index + 1
            });
            assert!(items.into_iter().eq(1..=round));
        }
        let left = AtomicUsize::new(49);
        pool.for_each_in(&mut [(); 2], &mut [(); 50], |(), index, ()| match index {
            0 => wait_until(|| left.load(SeqCst) == 0, 0, thread::yield_now),
            _ => _ = left.fetch_sub(1, SeqCst),
        });
    }

    #[test]
    fn the_same_threads_serve_each_job_and_wake_from_sleep() {
        let mut pool = Pool::new(5);
        let first = threads_that_meet(&mut pool, 5);
        thread::sleep(Duration::from_millis(50));
        assert_eq!((first.len(), &first), (5, &threads_that_meet(&mut pool, 5)));
        assert!(first.contains(&thread::current().id()));
    }

    #[test]
    fn no_more_threads_start_than_there_are_items() {
        let mut pool = Pool::new(64);
        for (items, workers) in [(0, 0), (1, 0), (3, 2), (2, 2)] {
            pool.for_each(0..items, drop);
            assert_eq!(pool.workers.len(), workers);
        }
    }

    #[test]
    fn a_job_outlives_its_slowest_worker() {
        let (caller, done) = (thread::current().id(), AtomicUsize::new(0));
        meet(&mut Pool::new(3), 3, || {
            if thread::current().id() != caller {
                thread::sleep(Duration::from_millis(30));
            }
            done.fetch_add(1, SeqCst);
        });
        assert_eq!(done.into_inner(), 3);
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller_and_spoils_nothing() {
        let (mut pool, caller) = (Pool::new(3), thread::current().id());
        for (on_caller, on_workers) in [(true, false), (false, true), (true, true)] {
            let panics = || if thread::current().id() == caller { on_caller } else { on_workers };
            let job = AssertUnwindSafe(|| meet(&mut pool, 3, || assert!(!panics())));
            assert!(catch_unwind(job).is_err());
            assert_eq!(threads_that_meet(&mut pool, 3).len(), 3);
        }
    }

    #[test]
    fn dropping_a_pool_ends_its_threads() {
        let mut pool = Pool::new(4);
        meet(&mut pool, 4, || {});
        let shared = Arc::clone(&pool.shared);
        drop(pool);
        assert_eq!(Arc::strong_count(&shared), 1);
    }

    #[test]
    #[cfg(unix)]
    fn the_child_of_a_fork_gets_threads_of_its_own_and_can_drop_the_pool() {
        let (mut used, mut unused) = (Pool::new(3), Pool::new(3));
        meet(&mut used, 3, || {});
        meet(&mut unused, 3, || {});
        // SAFETY: the child only uses the pools, and leaves without returning to the harness.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::alarm(60);
                let threads = threads_that_meet(&mut used, 3).len();
                drop((used, unused));
                libc::_exit(threads as i32);
            }
            let mut status = 0;
            libc::waitpid(child, &raw mut status, 0);
            assert_eq!((libc::WIFEXITED(status), libc::WEXITSTATUS(status)), (true, 3));
        }
    }
}
