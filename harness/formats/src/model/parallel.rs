//! Shares the textures or the meshes of one model among threads.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// So many `threads`, or else one for each core.
pub(super) fn or_all_cores(threads: Option<usize>) -> usize {
    threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))
}

/// Calls `work` for each item, on this thread and as many more as there are to be had.
pub(super) fn in_parallel<T>(
    items: impl ExactSizeIterator<Item = T> + Send,
    threads: Option<usize>,
    work: impl Fn(T) + Sync,
) {
    let threads = if items.len() < 2 { 1 } else { or_all_cores(threads).min(items.len()) };
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let run = || std::iter::from_fn(next).for_each(&work);
    thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, run));
        run();
    });
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn as_many_threads_work_as_are_asked_for() {
        for threads in [1, 3] {
            let (barrier, seen) = (Barrier::new(threads), Mutex::new(HashSet::new()));
            in_parallel(0..6, Some(threads), |_| {
                barrier.wait();
                seen.lock().unwrap().insert(thread::current().id());
            });
            assert_eq!(seen.into_inner().unwrap().len(), threads);
        }
    }
}
