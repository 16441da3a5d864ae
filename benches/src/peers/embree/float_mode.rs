//! The floating-point mode that Embree asks of the threads that cast its rays.

/// Runs `work` with subnormal inputs and results taken as zero. The mode is then restored, since
/// trilane draws on this thread too, and its bytes depend on it.
#[cfg(target_arch = "x86_64")]
pub(super) fn flushing_to_zero<T>(work: impl FnOnce() -> T) -> T {
    use std::arch::asm;

    const FLUSH_TO_ZERO: u32 = 1 << 15;
    const DENORMALS_ARE_ZERO: u32 = 1 << 6;

    // SAFETY: only those two bits ever change, and no safety here rests on a subnormal's value.
    let set = |mode: u32| unsafe { asm!("ldmxcsr [{}]", in(reg) &mode, options(nostack)) };
    let mut usual = 0u32;
    // SAFETY: the instruction writes the four bytes that it is given.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut usual, options(nostack)) };
    set(usual | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    let result = work();
    set(usual);
    result
}

/// Embree asks for it on x86 alone.
#[cfg(not(target_arch = "x86_64"))]
pub(super) fn flushing_to_zero<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn subnormals_are_flushed_during_the_work_alone() {
        let subnormal = || black_box(black_box(f32::MIN_POSITIVE) / 2.0).to_bits();
        assert_eq!((flushing_to_zero(subnormal), subnormal()), (0, 1 << 22));
    }
}
