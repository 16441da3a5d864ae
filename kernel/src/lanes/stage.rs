//! Enters an instruction set, once for each stage.
//!
//! Rust enables instructions by function, so generic code gets them only when it is inlined into a
//! function that has them. [`stage!`] makes such a function for each instruction set, under the
//! stage's own name, which is then what a profile shows.

#![allow(unsafe_code, reason = "a function with instructions enabled is unsafe to call")]

use super::portable::Portable;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};
use crate::Engine;

/// An instruction set that this CPU has.
#[derive(Clone, Copy)]
pub(crate) enum Simd {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Simd {
    pub(crate) const PORTABLE: Self = Self::Portable(Portable);

    pub(crate) fn best() -> Self {
        Self::new(Engine::best()).unwrap_or(Self::PORTABLE)
    }

    pub(crate) fn new(engine: Engine) -> Option<Self> {
        match engine {
            Engine::Portable => Some(Self::PORTABLE),
            #[cfg(target_arch = "x86_64")]
            Engine::Avx2 => Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Engine::Avx512 => Avx512::detect().map(Self::Avx512),
            _ => None,
        }
    }
}

/// The entry points of one stage. Each calls `body` with its instructions enabled.
pub(crate) trait Stage {
    fn portable<R>(body: impl FnOnce() -> R) -> R;

    /// # Safety
    ///
    /// The CPU must have what [`Avx2::detect`] looks for.
    #[cfg(target_arch = "x86_64")]
    unsafe fn avx2<R>(body: impl FnOnce() -> R) -> R;

    /// # Safety
    ///
    /// The CPU must have what [`Avx512::detect`] looks for.
    #[cfg(target_arch = "x86_64")]
    unsafe fn avx512<R>(body: impl FnOnce() -> R) -> R;
}

/// `stage!(lanes, Name: body)` compiles `body` as a function of its own, with the instructions of
/// `lanes` enabled, and calls it.
macro_rules! stage {
    ($lanes:expr, $Name:ident: $body:expr) => {{
        struct $Name;

        #[allow(unsafe_code, reason = "only `Lanes::run` calls these")]
        impl $crate::lanes::Stage for $Name {
            #[inline(never)]
            fn portable<R>(body: impl FnOnce() -> R) -> R {
                body()
            }

            #[cfg(target_arch = "x86_64")]
            #[inline(never)]
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            unsafe fn avx2<R>(body: impl FnOnce() -> R) -> R {
                body()
            }

            #[cfg(target_arch = "x86_64")]
            #[inline(never)]
            #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
            unsafe fn avx512<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
        }

        $crate::lanes::Lanes::run::<$Name, _>(
            $lanes,
            #[inline(always)]
            || $body,
        )
    }};
}

/// `with_lanes!(simd, lanes => Name: body)` compiles a [`stage!`] for each instruction set, and runs
/// it on the one that `simd` holds.
macro_rules! with_lanes {
    ($simd:expr, $lanes:ident => $Name:ident: $body:expr) => {
        match $simd {
            $crate::lanes::Simd::Portable($lanes) => $crate::lanes::stage!($lanes, $Name: $body),
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::Simd::Avx2($lanes) => $crate::lanes::stage!($lanes, $Name: $body),
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::Simd::Avx512($lanes) => $crate::lanes::stage!($lanes, $Name: $body),
        }
    };
}

pub(crate) use {stage, with_lanes};
