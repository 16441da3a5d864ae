//! The host's side of the ABI, behind safe types.
//!
//! All of it trusts a backend to keep the contract of `trilane.h`, as a host in the same process
//! must. What can be checked, such as versions, sizes, formats and null pointers, is checked.

mod float_mode;
mod instance;
mod services;
mod table;

pub(crate) use instance::Instance;
pub(crate) use services::{Failure, Services};
pub(crate) use table::Table;

/// Copies a record that starts with its size, taking the fields that it lacks as zero.
///
/// # Safety
/// `record` must point to as many bytes as its first `u32` says, and all zeros must be a `T`.
unsafe fn read_record<T>(record: *const T) -> T {
    let mut copy = std::mem::MaybeUninit::<T>::zeroed();
    // SAFETY: the caller's promises. Rounding down leaves no pointer half copied.
    unsafe {
        let size = (record.cast::<u32>().read() as usize).min(size_of::<T>());
        let size = size - size % size_of::<usize>();
        record.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), size);
        copy.assume_init()
    }
}
