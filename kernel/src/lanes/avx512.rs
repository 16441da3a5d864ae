//! Lanes in one AVX-512 register.

#![allow(unsafe_code, reason = "intrinsics, which an `Avx512` proves that the CPU has")]

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::cast;

use super::avx2::Avx2;
use super::{Floats, LANES, Lanes, Line, Stage, Table, Vector, each};

/// Only [`Avx512::detect`] makes one.
#[derive(Clone, Copy)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let detected = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        Avx2::detect().filter(|_| detected).map(Self)
    }
}

type Raw = __m512i;

/// Defines operations that are one intrinsic.
macro_rules! intrinsics {
    ($($name:ident($($operand:ident),*) -> $Output:ty => $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: Raw),*) -> $Output {
            // SAFETY: `self` proves the instruction set.
            cast(unsafe { $intrinsic($(cast($operand)),*) })
        }
    )*};
}

/// As on AVX2, the intrinsic would be widened.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn mul_high(a: __m512i, b: __m512i) -> __m512i {
    let product;
    // SAFETY: it is one instruction of this function's own set, on registers alone.
    unsafe {
        asm!(
            "vpmulhuw {}, {}, {}",
            lateout(zmm_reg) product, in(zmm_reg) a, in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    product
}

impl Vector for Avx512 {
    const WIDTH: usize = LANES;

    type Raw = Raw;
    type RawMask = u16;

    intrinsics! {
        add_f32(a, b) -> Raw => _mm512_add_ps;
        sub_f32(a, b) -> Raw => _mm512_sub_ps;
        mul_f32(a, b) -> Raw => _mm512_mul_ps;
        div_f32(a, b) -> Raw => _mm512_div_ps;
        min_f32(a, b) -> Raw => _mm512_min_ps;
        max_f32(a, b) -> Raw => _mm512_max_ps;
        sqrt_f32(a) -> Raw => _mm512_sqrt_ps;
        lt_f32(a, b) -> u16 => _mm512_cmp_ps_mask::<_CMP_LT_OQ>;
        le_f32(a, b) -> u16 => _mm512_cmp_ps_mask::<_CMP_LE_OQ>;
        eq_f32(a, b) -> u16 => _mm512_cmp_ps_mask::<_CMP_EQ_OQ>;

        add_i32(a, b) -> Raw => _mm512_add_epi32;
        sub_i32(a, b) -> Raw => _mm512_sub_epi32;
        mul_i32(a, b) -> Raw => _mm512_mullo_epi32;
        and_i32(a, b) -> Raw => _mm512_and_si512;
        or_i32(a, b) -> Raw => _mm512_or_si512;
        xor_i32(a, b) -> Raw => _mm512_xor_si512;
        i32_to_f32(a) -> Raw => _mm512_cvtepi32_ps;
        truncate_f32(a) -> Raw => _mm512_cvttps_epi32;
        gt_i32(a, b) -> u16 => _mm512_cmpgt_epi32_mask;
        eq_i32(a, b) -> u16 => _mm512_cmpeq_epi32_mask;

        add_i16(a, b) -> Raw => _mm512_add_epi16;
        sub_i16(a, b) -> Raw => _mm512_sub_epi16;
        min_i16(a, b) -> Raw => _mm512_min_epi16;
        max_i16(a, b) -> Raw => _mm512_max_epi16;
        dot_i16(a, b) -> Raw => _mm512_madd_epi16;
        mul_high_u16(a, b) -> Raw => mul_high;
        saturating_sub_u16(a, b) -> Raw => _mm512_subs_epu16;
    }

    #[inline(always)]
    fn raw_splat(self, value: i32) -> Raw {
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm512_set1_epi32(value) }
    }

    #[inline(always)]
    fn shl_i32(self, a: Raw, bits: i32) -> Raw {
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm512_sll_epi32(a, _mm_cvtsi32_si128(bits)) }
    }

    #[inline(always)]
    fn shr_i32(self, a: Raw, bits: i32) -> Raw {
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm512_sra_epi32(a, _mm_cvtsi32_si128(bits)) }
    }

    #[inline(always)]
    fn and_mask(self, a: u16, b: u16) -> u16 {
        a & b
    }

    #[inline(always)]
    fn or_mask(self, a: u16, b: u16) -> u16 {
        a | b
    }

    #[inline(always)]
    fn not_mask(self, a: u16) -> u16 {
        !a
    }

    #[inline(always)]
    fn mask_to_ints(self, mask: u16) -> Raw {
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm512_movm_epi32(mask) }
    }

    #[inline(always)]
    fn mask_bits(self, mask: u16) -> u16 {
        mask
    }

    #[inline(always)]
    fn raw_select(self, mask: u16, yes: Raw, no: Raw) -> Raw {
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm512_mask_blend_epi32(mask, no, yes) }
    }

    #[inline(always)]
    fn raw_compress(self, keep: u16, values: Raw, into: &mut [i32]) {
        // Compressing straight to memory is very slow on Zen 4.
        // SAFETY: `self` proves the instruction set.
        let words: [i32; LANES] = cast(unsafe { _mm512_mask_compress_epi32(values, keep, values) });
        into[..LANES].copy_from_slice(&words);
    }

    #[inline(always)]
    fn transpose_within_quads(self, [a, b, c, d]: [Raw; 4]) -> [Raw; 4] {
        // SAFETY: `self` proves the instruction set.
        unsafe {
            let (ab01, ab23) = (_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
            let (cd01, cd23) = (_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
            [
                _mm512_unpacklo_epi64(ab01, cd01),
                _mm512_unpackhi_epi64(ab01, cd01),
                _mm512_unpacklo_epi64(ab23, cd23),
                _mm512_unpackhi_epi64(ab23, cd23),
            ]
        }
    }

    #[inline(always)]
    fn join_quads(self, quad: impl Fn(usize) -> [i32; 4]) -> Raw {
        let [low, high] = self.0.join_quads(quad);
        // SAFETY: `self` proves the instruction set.
        unsafe { _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high) }
    }

    /// Keeps the columns as they are, for `look_up` to permute.
    #[inline(always)]
    fn fill_table(self, table: &mut Table, batch: usize, columns: [Floats<Self>; 4]) {
        for (slot, column) in table.0[4 * (batch % 4)..][..4].iter_mut().zip(columns) {
            *slot = column.store();
        }
    }

    #[inline(always)]
    fn look_up(self, table: &Table, triangles: &[u32], corner: usize) -> [Floats<Self>; 4] {
        let vertices = self.load_first(triangles).bits() >> (8 * corner as i32 + 2);
        let in_first_half = (vertices & 32).eq(0);
        each!(column in [0, 1, 2, 3] => {
            let [a, b, c, d] = each!(batch in [0, 1, 2, 3] => cast(table.0[4 * batch + column]));
            // SAFETY: `self` proves the instruction set.
            let [first, second] = unsafe {
                [
                    _mm512_permutex2var_ps(a, vertices.raw, b),
                    _mm512_permutex2var_ps(c, vertices.raw, d),
                ]
            };
            self.load(&first).when(in_first_half, self.load(&second))
        })
    }
}

impl Lanes for Avx512 {
    type Native = Self;

    #[inline(always)]
    fn native(self) -> Self {
        self
    }

    #[inline(always)]
    fn run<S: Stage, R>(self, body: impl FnOnce() -> R) -> R {
        // SAFETY: `detect` found the features.
        unsafe { S::avx512(body) }
    }

    #[inline(always)]
    fn least_f32(self, a: Raw) -> f32 {
        self.0.least_f32(cast(a))
    }

    #[inline(always)]
    fn transpose_across_quads(self, [a, b, c, d]: [Raw; 4]) -> [Raw; 4] {
        // SAFETY: `self` proves the instruction set.
        unsafe {
            let (ab01, ab23) =
                (_mm512_shuffle_i32x4::<0x44>(a, b), _mm512_shuffle_i32x4::<0xee>(a, b));
            let (cd01, cd23) =
                (_mm512_shuffle_i32x4::<0x44>(c, d), _mm512_shuffle_i32x4::<0xee>(c, d));
            [
                _mm512_shuffle_i32x4::<0x88>(ab01, cd01),
                _mm512_shuffle_i32x4::<0xdd>(ab01, cd01),
                _mm512_shuffle_i32x4::<0x88>(ab23, cd23),
                _mm512_shuffle_i32x4::<0xdd>(ab23, cd23),
            ]
        }
    }

    #[inline(always)]
    fn load_repeating(self, line: &Line) -> Floats<Self> {
        self.load(line)
    }
}
