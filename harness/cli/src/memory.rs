//! Running out of memory as a failed job, where Rust and the C library would abort; and huge pages.

#![allow(unsafe_code, reason = "an allocator and a signal handler cannot be written without")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, thread};

use trilane_formats::OutputFile;

use crate::live;

const MESSAGE: &str = "error: ran out of memory: a smaller model, --size or --threads needs less\n";
/// How long tidying up may take. It could wait forever for a lock that a failed thread holds.
const PATIENCE: Duration = Duration::from_secs(2);

/// The system's allocator, which ends the process with a message instead of returning null.
#[derive(Debug)]
pub struct Allocator;

// SAFETY: every call is passed on to `System` as it is, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's duties are the same.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's duties are the same.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's duties are the same, and `System` made the block.
        or_exit(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same, and `System` made the block.
        unsafe { System.dealloc(block, layout) }
    }
}

fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        ran_out();
    }
    ask_for_huge_pages(block, size);
    block
}

/// A short run touches most of its memory once, and so spends a third of its time on page faults.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(block: *mut u8, size: usize) {
    use rustix::mm::{Advice, madvise};
    /// The least that surely holds a whole huge page.
    const LEAST_BYTES: usize = 4 << 20;
    if size >= LEAST_BYTES {
        // With the first page left out, the mapping would be split, and could not grow in place.
        let offset = block.addr() % rustix::param::page_size();
        let start = block.wrapping_sub(offset).cast();
        // SAFETY: the pages are mapped, and this advice changes nothing that they hold.
        _ = unsafe { madvise(start, size + offset, Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: *mut u8, _: usize) {}

/// Covers the memory that does not come from [`Allocator`]. A new thread panics if it cannot map
/// its signal stack, and the C library or a plugin aborts if its own allocation fails. Either way
/// the thread's last error still tells why.
pub(crate) fn watch_other_allocations() {
    #[cfg(target_os = "linux")]
    reserve_stack();
    let exit_if_out = || {
        if io::Error::last_os_error().kind() == io::ErrorKind::OutOfMemory {
            ran_out();
        }
    };
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        exit_if_out();
        usual_hook(info);
    }));
    #[cfg(unix)]
    {
        use signal_hook::{consts::SIGABRT, low_level};
        let on_abort = move || {
            exit_if_out();
            _ = low_level::emulate_default_handler(SIGABRT);
        };
        // SAFETY: the handler never returns to the code that it interrupted, which has given up.
        _ = unsafe { low_level::register(SIGABRT, on_abort) };
    }
}

/// Under a cap, takes the main thread's stack while there is room. It grows on demand, and a
/// failure to grow is a segmentation fault.
#[cfg(target_os = "linux")]
fn reserve_stack() {
    use rustix::process::{Resource, getrlimit};
    /// A render needs less than half of this.
    const BYTES: usize = 1 << 20;
    #[inline(never)]
    fn touch() {
        std::hint::black_box(&mut [0u8; BYTES]);
    }
    let fits = getrlimit(Resource::Stack).current.is_none_or(|most| most >= 2 * BYTES as u64);
    if fits && getrlimit(Resource::As).current.is_some() {
        touch();
    }
}

/// The first thread to come here tidies up. Any other, or the same again, gives it time to.
#[cold]
fn ran_out() -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    if IS_ENDING.swap(true, Ordering::SeqCst) {
        thread::sleep(PATIENCE);
    } else {
        OutputFile::abandon_all();
        live::restore_terminal();
    }
    _ = io::stderr().write_all(MESSAGE.as_bytes());
    // Exit handlers may allocate, and other threads are still running.
    #[cfg(unix)]
    signal_hook::low_level::exit(1);
    #[cfg(not(unix))]
    std::process::exit(1);
}
