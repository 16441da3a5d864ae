//! The thread's floating-point mode, which foreign code may change: `-ffast-math` turns on
//! flush-to-zero as soon as its library is loaded. That would change the bits of every later frame.

use std::ffi::c_int;

/// Room for C's `fenv_t`, which has at most 32 bytes on the systems that Rust supports.
#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub(super) struct FloatMode([u8; 128]);

unsafe extern "C" {
    fn fegetenv(mode: *mut FloatMode) -> c_int;
    fn fesetenv(mode: *const FloatMode) -> c_int;
}

impl FloatMode {
    pub(super) fn current() -> Self {
        let mut mode = Self([0; 128]);
        // SAFETY: there is room for a `fenv_t`.
        unsafe { fegetenv(&mut mode) };
        mode
    }

    pub(super) fn restore(&self) {
        // SAFETY: `fegetenv` filled it in.
        unsafe { fesetenv(self) };
    }

    /// Runs `work`, and then undoes any change that it made to the mode.
    pub(super) fn kept<T>(work: impl FnOnce() -> T) -> T {
        let before = Self::current();
        let result = work();
        before.restore();
        result
    }
}
