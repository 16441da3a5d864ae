//! Lanes in one AVX2 register, and in two.

#![allow(unsafe_code, reason = "intrinsics, which an `Avx2` proves that the CPU has")]

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Floats, Lanes, Line, Stage, Vector, each};

/// Only [`Avx2::detect`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

/// One register of it.
#[derive(Clone, Copy)]
pub(crate) struct Half(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let detected = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        detected.then_some(Self(()))
    }
}

/// Defines operations that are one intrinsic on each of the registers that are listed.
macro_rules! halfwise {
    ($halves:tt; $($name:ident($($operand:ident),*) => $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: Self::Raw),*) -> Self::Raw {
            // SAFETY: `self` proves the instruction set.
            each!(half in $halves => cast(unsafe { $intrinsic($(cast($operand[half])),*) }))
        }
    )*};
}

/// For each mask of eight lanes, the lanes that it keeps.
static KEPT_LANES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (mask, lane) = (entry / 8_usize, entry % 8);
        if mask >> lane & 1 == 1 {
            table[mask][(mask % (1 << lane)).count_ones() as usize] = lane as u8;
        }
        entry += 1;
    }
    table
};

/// The compiler widens a chain of the intrinsic to 32 bits and back, which takes twice as long.
#[inline]
#[target_feature(enable = "avx2")]
fn mul_high(a: __m256i, b: __m256i) -> __m256i {
    let product;
    // SAFETY: it is one instruction of this function's own set, on registers alone.
    unsafe {
        asm!(
            "vpmulhuw {}, {}, {}",
            lateout(ymm_reg) product, in(ymm_reg) a, in(ymm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    product
}

/// Defines a vector of the registers that are listed.
macro_rules! vector {
    ($Vector:ty, $halves:tt) => { impl Vector for $Vector {
        const WIDTH: usize = 8 * $halves.len();

        type Raw = [__m256i; $halves.len()];
        type RawMask = Self::Raw;

        halfwise! {
            $halves;
            add_f32(a, b) => _mm256_add_ps;
            sub_f32(a, b) => _mm256_sub_ps;
            mul_f32(a, b) => _mm256_mul_ps;
            div_f32(a, b) => _mm256_div_ps;
            min_f32(a, b) => _mm256_min_ps;
            max_f32(a, b) => _mm256_max_ps;
            sqrt_f32(a) => _mm256_sqrt_ps;
            lt_f32(a, b) => _mm256_cmp_ps::<_CMP_LT_OQ>;
            le_f32(a, b) => _mm256_cmp_ps::<_CMP_LE_OQ>;
            eq_f32(a, b) => _mm256_cmp_ps::<_CMP_EQ_OQ>;

            add_i32(a, b) => _mm256_add_epi32;
            sub_i32(a, b) => _mm256_sub_epi32;
            mul_i32(a, b) => _mm256_mullo_epi32;
            and_i32(a, b) => _mm256_and_si256;
            or_i32(a, b) => _mm256_or_si256;
            xor_i32(a, b) => _mm256_xor_si256;
            i32_to_f32(a) => _mm256_cvtepi32_ps;
            truncate_f32(a) => _mm256_cvttps_epi32;
            gt_i32(a, b) => _mm256_cmpgt_epi32;
            eq_i32(a, b) => _mm256_cmpeq_epi32;

            add_i16(a, b) => _mm256_add_epi16;
            sub_i16(a, b) => _mm256_sub_epi16;
            min_i16(a, b) => _mm256_min_epi16;
            max_i16(a, b) => _mm256_max_epi16;
            dot_i16(a, b) => _mm256_madd_epi16;
            mul_high_u16(a, b) => mul_high;
            saturating_sub_u16(a, b) => _mm256_subs_epu16;

            and_mask(a, b) => _mm256_and_si256;
            or_mask(a, b) => _mm256_or_si256;
            mask_to_ints(a) => _mm256_castps_si256;
        }

        #[inline(always)]
        fn raw_splat(self, value: i32) -> Self::Raw {
            // SAFETY: `self` proves the instruction set.
            [unsafe { _mm256_set1_epi32(value) }; _]
        }

        #[inline(always)]
        fn shl_i32(self, a: Self::Raw, bits: i32) -> Self::Raw {
            // SAFETY: `self` proves the instruction set.
            unsafe { each!(half in $halves => _mm256_sll_epi32(a[half], _mm_cvtsi32_si128(bits))) }
        }

        #[inline(always)]
        fn shr_i32(self, a: Self::Raw, bits: i32) -> Self::Raw {
            // SAFETY: `self` proves the instruction set.
            unsafe { each!(half in $halves => _mm256_sra_epi32(a[half], _mm_cvtsi32_si128(bits))) }
        }

        #[inline(always)]
        fn not_mask(self, a: Self::Raw) -> Self::Raw {
            self.xor_i32(a, self.raw_splat(-1))
        }

        #[inline(always)]
        fn mask_bits(self, mask: Self::Raw) -> u16 {
            let mut bits = 0;
            // SAFETY: `self` proves the instruction set.
            each!(half in $halves => bits |= unsafe { _mm256_movemask_ps(cast(mask[half])) } << (8 * half));
            bits as u16
        }

        #[inline(always)]
        fn raw_select(self, mask: Self::Raw, yes: Self::Raw, no: Self::Raw) -> Self::Raw {
            // SAFETY: `self` proves the instruction set.
            each!(half in $halves => cast(unsafe {
                _mm256_blendv_ps(cast(no[half]), cast(yes[half]), cast(mask[half]))
            }))
        }

        #[inline(always)]
        fn raw_compress(self, keep: u16, values: Self::Raw, into: &mut [i32]) {
            let keep = keep.to_le_bytes();
            each!(half in $halves => {
                let kept: i64 = cast(KEPT_LANES[usize::from(keep[half])]);
                // SAFETY: `self` proves the instruction set.
                let words: [i32; 8] = cast(unsafe {
                    let lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kept));
                    _mm256_permutevar8x32_epi32(values[half], lanes)
                });
                into[half * keep[0].count_ones() as usize..][..8].copy_from_slice(&words);
            });
        }

        #[inline(always)]
        fn transpose_within_quads(self, [a, b, c, d]: [Self::Raw; 4]) -> [Self::Raw; 4] {
            // SAFETY: `self` proves the instruction set.
            let halves = each!(half in $halves => unsafe {
                let [a, b, c, d] = [a[half], b[half], c[half], d[half]];
                let (ab01, ab23) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
                let (cd01, cd23) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
                [
                    _mm256_unpacklo_epi64(ab01, cd01),
                    _mm256_unpackhi_epi64(ab01, cd01),
                    _mm256_unpacklo_epi64(ab23, cd23),
                    _mm256_unpackhi_epi64(ab23, cd23),
                ]
            });
            each!(column in [0, 1, 2, 3] => each!(half in $halves => halves[half][column]))
        }

        #[inline(always)]
        fn join_quads(self, quad: impl Fn(usize) -> [i32; 4]) -> Self::Raw {
            each!(half in $halves => {
                let (low, high) = (quad(8 * half), quad(8 * half + 4));
                // SAFETY: `self` proves the instruction set.
                unsafe { _mm256_set_m128i(cast(high), cast(low)) }
            })
        }
    } };
}

vector!(Half, [0]);
vector!(Avx2, [0, 1]);

type Raw = [__m256i; 2];

impl Lanes for Avx2 {
    type Native = Half;

    #[inline(always)]
    fn native(self) -> Half {
        Half(())
    }

    #[inline(always)]
    fn run<S: Stage, R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `detect` found the features.
        unsafe { S::avx2(body) }
    }

    #[inline(always)]
    fn least_f32(self, [low, high]: Raw) -> f32 {
        // SAFETY: `self` proves the instruction set.
        unsafe {
            let eight = _mm256_min_ps(cast(low), cast(high));
            let four = _mm_min_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps::<1>(eight));
            let two = _mm_min_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)))
        }
    }

    /// The compiler would make this a `vmaskmovps`, which is very slow before Zen 4.
    #[inline(always)]
    fn raw_store_where(self, mask: Raw, values: Raw, line: &mut Line) {
        let blended = self.raw_select(mask, values, cast(*line));
        for (half, value) in bytemuck::cast_mut::<_, Raw>(line).iter_mut().zip(blended) {
            // SAFETY: the pointer comes from a reference.
            unsafe { std::ptr::write_volatile(half, value) };
        }
    }

    #[inline(always)]
    fn transpose_across_quads(self, [a, b, c, d]: [Raw; 4]) -> [Raw; 4] {
        // SAFETY: `self` proves the instruction set.
        let [[first, second], [third, fourth]] = unsafe {
            each!(half in [0, 1] => [
                [_mm256_permute2x128_si256::<0x20>(a[half], b[half]),
                 _mm256_permute2x128_si256::<0x20>(c[half], d[half])],
                [_mm256_permute2x128_si256::<0x31>(a[half], b[half]),
                 _mm256_permute2x128_si256::<0x31>(c[half], d[half])],
            ])
        };
        [first, second, third, fourth]
    }

    #[inline(always)]
    fn load_repeating(self, line: &Line) -> Floats<Self> {
        self.load(&[cast::<_, Raw>(*line)[0]; 2])
    }
}
