//! What is worked out from a mesh's positions when a frame first needs it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

use super::convex::Winding;

#[derive(Clone, Default)]
pub(super) struct Derived {
    pub corner_normals: Lazy<Vec<[[f32; 3]; 3]>>,
    pub face_quads: Lazy<Vec<[u32; 4]>>,
    pub convex_winding: Lazy<Option<Winding>>,
}

impl Derived {
    pub(super) fn memory_bytes(&self) -> usize {
        let winding = self.convex_winding.value.get().and_then(Option::as_ref);
        self.corner_normals.value.get().map_or(0, |normals| size_of_val(&normals[..]))
            + self.face_quads.value.get().map_or(0, |quads| size_of_val(&quads[..]))
            + winding.map_or(0, Winding::memory_bytes)
    }
}

/// A value that one thread makes while any others wait.
///
/// In a `OnceLock` alone, the child of a `fork` would wait for ever for a thread of its parent.
#[derive(Default)]
pub(super) struct Lazy<T> {
    value: OnceLock<T>,
    /// The process in which a thread is making it, or 0.
    maker: AtomicU32,
}

impl<T> Lazy<T> {
    #[inline]
    pub(super) fn get_or_make(&self, make: impl FnOnce() -> T) -> &T {
        self.value.get().unwrap_or_else(|| self.make_or_wait(make))
    }

    #[cold]
    fn make_or_wait(&self, make: impl FnOnce() -> T) -> &T {
        let process = if cfg!(unix) { std::process::id() } else { 1 };
        while self.maker.swap(process, Ordering::Acquire) == process {
            if let Some(value) = self.value.get() {
                return value;
            }
            thread::sleep(Duration::from_micros(20));
        }
        let _also_after_a_panic = Release(&self.maker);
        self.value.get().unwrap_or_else(|| {
            let made = make();
            self.value.get_or_init(|| made)
        })
    }
}

impl<T: Clone> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), maker: AtomicU32::new(0) }
    }
}

struct Release<'a>(&'a AtomicU32);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.0.store(0, Ordering::Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_made_once_and_no_other_process_is_waited_for() {
        let (lazy, count) = (Lazy::default(), AtomicU32::new(0));
        // As in the child of a process that was making it.
        lazy.maker.store(u32::MAX, Ordering::Relaxed);
        let make = || {
            thread::sleep(Duration::from_millis(5));
            count.fetch_add(1, Ordering::Relaxed) + 7
        };
        thread::scope(|scope| {
            (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(*lazy.get_or_make(make), 7)));
        });
        assert_eq!(count.into_inner(), 1);
    }
}
