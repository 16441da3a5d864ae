//! What keeps a small file from taking the process down: a bound on unpacking, and a net for panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Result, bail};

/// The most bytes that gzip, ZIP or meshopt may make of a file. Models shrink some 3 to 30 times,
/// and a file of nothing but zeros 1,000 times.
pub(super) fn most_unpacked(file_bytes: usize) -> u64 {
    const FREE_BYTES: u64 = 64 << 20;
    const BYTES_PER_BYTE: u64 = 100;
    FREE_BYTES + BYTES_PER_BYTE * file_bytes as u64
}

/// Runs another crate's decoder, so that one bad file fails alone even if it finds a bug there.
pub(super) fn without_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| bail!("its decoder failed"))
}
