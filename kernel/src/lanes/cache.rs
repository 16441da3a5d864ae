//! Hints about the cache, which change the speed alone. Only x86-64 takes them.

#![allow(unsafe_code, reason = "intrinsics")]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128i, _MM_HINT_T0, _mm_prefetch, _mm_sfence, _mm_stream_si128};
use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Lanes, Line};

/// Asks for `COUNT` items from `first` on to be brought into the cache, if they exist.
#[inline(always)]
pub(crate) fn prefetch<const COUNT: usize, T>(items: &[T], first: usize) {
    let start = items.as_ptr().wrapping_add(first).cast::<u8>();
    let last_byte = COUNT * size_of::<T>() - 1;
    // The compiler does not unroll a loop over an inclusive range.
    for line in 0..last_byte.div_ceil(size_of::<Line>()) + 1 {
        let _address = start.wrapping_add((line * size_of::<Line>()).min(last_byte));
        // SAFETY: it cannot fault, whatever the address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(_address.cast());
        }
    }
}

/// Writes straight to memory. It keeps what it is given until [`streaming`] returns.
pub(crate) struct Stream<'a, L>(PhantomData<(&'a mut &'a (), L)>);

/// Calls `write` with a stream, and then waits for what that wrote.
#[inline(always)]
pub(crate) fn streaming<'a, L: Lanes, R>(_: L, write: impl FnOnce(&Stream<'a, L>) -> R) -> R {
    struct Fence;
    impl Drop for Fence {
        fn drop(&mut self) {
            // SAFETY: it has no conditions.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                _mm_sfence();
            }
        }
    }
    let _fence = Fence;
    write(&Stream(PhantomData))
}

impl<'a, L: Lanes> Stream<'a, L> {
    /// Stores `value` without first reading its place into the cache, if that is aligned.
    #[inline(always)]
    pub(crate) fn store<T: Pod>(&self, place: &'a mut T, value: T) {
        #[cfg(target_arch = "x86_64")]
        if let Ok(quads) =
            bytemuck::try_cast_slice_mut::<u8, __m128i>(bytemuck::bytes_of_mut(place))
        {
            for (quad, bytes) in quads.iter_mut().zip(bytemuck::bytes_of(&value).chunks_exact(16)) {
                let value = bytemuck::pod_read_unaligned(bytes);
                // SAFETY: the reference lives past the fence, and a register of more than a quad
                // proves AVX.
                unsafe {
                    match <L::Native as super::Vector>::WIDTH {
                        4 => _mm_stream_si128(quad, value),
                        _ => stream_with_avx(quad, value),
                    }
                }
            }
            return;
        }
        *place = value;
    }
}

/// The intrinsic is always the SSE instruction, and some of Intel's CPUs stall on that amid AVX ones.
///
/// # Safety
///
/// As for `_mm_stream_si128`, a fence must come before the place is next used.
#[cfg(target_arch = "x86_64")]
#[inline]
#[target_feature(enable = "avx")]
unsafe fn stream_with_avx(place: &mut __m128i, value: __m128i) {
    // SAFETY: it writes the place alone, which is aligned.
    unsafe {
        std::arch::asm!(
            "vmovntdq [{}], {}",
            in(reg) place, in(xmm_reg) value,
            options(nostack, preserves_flags),
        );
    }
}
