//! Lanes on `wide`: SSE2, NEON, or whatever else the build enables.

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, u16x8};

use super::{Floats, Lanes, Line, Stage, Vector, each};

#[derive(Clone, Copy)]
pub(crate) struct Portable;

/// One register of it.
#[derive(Clone, Copy)]
pub(crate) struct Quarter;

/// Defines operations that treat each of the registers that are listed alike, as a vector of the
/// type that is named.
macro_rules! quarterwise {
    ($quarters:tt; $($name:ident($($operand:ident),*): $Quarter:ty => $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($operand: Self::Raw),*) -> Self::Raw {
            each!(quarter in $quarters => {
                $(let $operand: $Quarter = cast($operand[quarter]);)*
                cast($result)
            })
        }
    )*};
}

/// Only x86's own minimum and maximum treat NaN and -0 as comparing and selecting does.
const IS_X86: bool = cfg!(target_feature = "sse2");

/// Defines a vector of the registers that are listed.
macro_rules! vector {
    ($Vector:ty, $quarters:tt) => { impl Vector for $Vector {
        const WIDTH: usize = 4 * $quarters.len();

        type Raw = [i32x4; $quarters.len()];
        type RawMask = Self::Raw;

        quarterwise! {
            $quarters;
            add_f32(a, b): f32x4 => a + b;
            sub_f32(a, b): f32x4 => a - b;
            mul_f32(a, b): f32x4 => a * b;
            div_f32(a, b): f32x4 => a / b;
            min_f32(a, b): f32x4 => if IS_X86 { a.fast_min(b) } else { a.simd_lt(b).select(a, b) };
            max_f32(a, b): f32x4 => if IS_X86 { a.fast_max(b) } else { a.simd_gt(b).select(a, b) };
            sqrt_f32(a): f32x4 => a.sqrt();
            lt_f32(a, b): f32x4 => a.simd_lt(b);
            le_f32(a, b): f32x4 => a.simd_le(b);
            eq_f32(a, b): f32x4 => a.simd_eq(b);

            add_i32(a, b): i32x4 => a + b;
            sub_i32(a, b): i32x4 => a - b;
            mul_i32(a, b): i32x4 => a * b;
            and_i32(a, b): i32x4 => a & b;
            or_i32(a, b): i32x4 => a | b;
            xor_i32(a, b): i32x4 => a ^ b;
            i32_to_f32(a): i32x4 => a.round_float();
            truncate_f32(a): f32x4 => a.fast_trunc_int();
            gt_i32(a, b): i32x4 => a.simd_gt(b);
            eq_i32(a, b): i32x4 => a.simd_eq(b);

            add_i16(a, b): i16x8 => a + b;
            sub_i16(a, b): i16x8 => a - b;
            min_i16(a, b): i16x8 => a.min(b);
            max_i16(a, b): i16x8 => a.max(b);
            dot_i16(a, b): i16x8 => a.dot(b);
            mul_high_u16(a, b): u16x8 => a.mul_keep_high(b);
            saturating_sub_u16(a, b): u16x8 => a.saturating_sub(b);

            and_mask(a, b): i32x4 => a & b;
            or_mask(a, b): i32x4 => a | b;
            not_mask(a): i32x4 => !a;
            mask_to_ints(a): i32x4 => a;
            raw_select(mask, yes, no): i32x4 => mask.bitselect(yes, no);
        }

        #[inline(always)]
        fn raw_splat(self, value: i32) -> Self::Raw {
            [i32x4::splat(value); _]
        }

        #[inline(always)]
        fn shl_i32(self, a: Self::Raw, bits: i32) -> Self::Raw {
            each!(quarter in $quarters => a[quarter] << bits)
        }

        #[inline(always)]
        fn shr_i32(self, a: Self::Raw, bits: i32) -> Self::Raw {
            each!(quarter in $quarters => a[quarter] >> bits)
        }

        #[inline(always)]
        fn mask_bits(self, mask: Self::Raw) -> u16 {
            let mut bits = 0;
            each!(quarter in $quarters => bits |= mask[quarter].to_bitmask() << (4 * quarter));
            bits as u16
        }

        #[inline(always)]
        fn raw_compress(self, keep: u16, values: Self::Raw, into: &mut [i32]) {
            let mut kept = 0;
            for (lane, &value) in bytemuck::cast_slice(&values).iter().enumerate() {
                into[kept] = value;
                kept += usize::from(keep >> lane & 1);
            }
        }

        #[inline(always)]
        fn transpose_within_quads(self, [a, b, c, d]: [Self::Raw; 4]) -> [Self::Raw; 4] {
            let quads = each!(k in $quarters => i32x4::transpose([a[k], b[k], c[k], d[k]]));
            each!(column in [0, 1, 2, 3] => each!(k in $quarters => quads[k][column]))
        }

        #[inline(always)]
        fn join_quads(self, quad: impl Fn(usize) -> [i32; 4]) -> Self::Raw {
            each!(quarter in $quarters => cast(quad(4 * quarter)))
        }
    } };
}

vector!(Quarter, [0]);
vector!(Portable, [0, 1, 2, 3]);

type Raw = [i32x4; 4];

impl Lanes for Portable {
    type Native = Quarter;

    #[inline(always)]
    fn native(self) -> Quarter {
        Quarter
    }

    #[inline(always)]
    fn run<S: Stage, R>(self, body: impl FnOnce() -> R) -> R {
        S::portable(body)
    }

    #[inline(always)]
    fn least_f32(self, a: Raw) -> f32 {
        let [a, b, c, d]: [f32x4; 4] = cast(a);
        a.fast_min(b).fast_min(c.fast_min(d)).fast_reduce_min()
    }

    #[inline(always)]
    fn transpose_across_quads(self, [a, b, c, d]: [Raw; 4]) -> [Raw; 4] {
        each!(quad in [0, 1, 2, 3] => [a[quad], b[quad], c[quad], d[quad]])
    }

    #[inline(always)]
    fn load_repeating(self, line: &Line) -> Floats<Self> {
        self.load(&[cast::<_, Raw>(*line)[0]; 4])
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;
    use crate::lanes::LANES;

    /// `wide` does not promise this of `fast_min` and `fast_max`, and the depth test relies on it.
    #[test]
    fn of_equal_or_unordered_operands_min_and_max_give_the_second() {
        for [a, b] in [[f32::NAN, 1.0], [1.0, f32::NAN], [0.0, -0.0], [-0.0, 0.0]] {
            let [a_lanes, b_lanes] = [a, b].map(|value| Portable.splat(black_box(value)));
            for result in [a_lanes.min(b_lanes), a_lanes.max(b_lanes)] {
                assert_eq!(result.store::<[u32; LANES]>(), [b.to_bits(); LANES], "{a} and {b}");
            }
        }
    }
}
