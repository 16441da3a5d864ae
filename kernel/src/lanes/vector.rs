//! The vectors that stages compute with.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Shl, Shr, Sub};

use bytemuck::{Pod, Zeroable, cast};

use super::{LANES, Lanes, Line, Vector};

/// At this magnitude a float's last bit is worth 1, so to add it does the rounding.
const WHOLE: f32 = (3 << 22) as f32;

/// [`Floats::round`] for one value. A loop of these can become vectors, where one of casts cannot.
#[inline(always)]
pub(crate) fn round(value: f32) -> i32 {
    ((value + WHOLE).to_bits() as i32).wrapping_sub(WHOLE.to_bits() as i32)
}

/// An `f32` in each lane. An operand may also be one `f32` for all lanes.
#[derive(Clone, Copy)]
pub(crate) struct Floats<L: Vector> {
    pub(super) raw: L::Raw,
    pub lanes: L,
}

/// An `i32` in each lane, whose arithmetic wraps. An operand may also be one `i32` for all lanes.
#[derive(Clone, Copy)]
pub(crate) struct Ints<L: Vector> {
    pub(super) raw: L::Raw,
    pub lanes: L,
}

/// An x and a y of 16 bits each in one word, with x in the low half.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Pair(i32);

/// A [`Pair`] in each lane, so that one instruction works on both axes. Each half wraps by itself. An
/// operand may also be one pair for all lanes.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<L: Vector> {
    raw: L::Raw,
    lanes: L,
}

/// A `bool` in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Mask<L: Vector> {
    raw: L::RawMask,
    lanes: L,
}

/// A vector of `T`, or one `T` for all lanes.
pub(crate) trait Operand<L: Vector, T>: Copy {
    fn raw(self, lanes: L) -> L::Raw;
}

macro_rules! vector {
    (
        $Vector:ident of $Scalar:ty;
        operators { $($Trait:ident $operator:ident $operator_op:ident),* }
        methods { $($(#[$doc:meta])* $method:ident $method_op:ident -> $Output:ident),* }
    ) => {
        impl<L: Vector> Operand<L, $Scalar> for $Vector<L> {
            #[inline(always)]
            fn raw(self, _: L) -> L::Raw {
                self.raw
            }
        }

        impl<L: Vector> Operand<L, $Scalar> for $Scalar {
            #[inline(always)]
            fn raw(self, lanes: L) -> L::Raw {
                lanes.raw_splat(cast(self))
            }
        }

        $(impl<L: Vector, T: Operand<L, $Scalar>> $Trait<T> for $Vector<L> {
            type Output = Self;

            #[inline(always)]
            fn $operator(self, other: T) -> Self {
                Self { raw: self.lanes.$operator_op(self.raw, other.raw(self.lanes)), ..self }
            }
        })*

        impl<L: Vector> $Vector<L> {
            $($(#[$doc])*
            #[inline(always)]
            pub(crate) fn $method(self, other: impl Operand<L, $Scalar>) -> $Output<L> {
                let lanes = self.lanes;
                $Output { raw: lanes.$method_op(self.raw, other.raw(lanes)), lanes }
            })*

            /// `self` where `mask` is set, and `other` elsewhere.
            #[inline(always)]
            pub(crate) fn when(self, mask: Mask<L>, other: impl Operand<L, $Scalar>) -> Self {
                let raw = self.lanes.raw_select(mask.raw, self.raw, other.raw(self.lanes));
                Self { raw, ..self }
            }

            /// The lanes as anything of their size, such as a `Line` or an array.
            #[inline(always)]
            pub(crate) fn store<T: Pod>(self) -> T {
                cast(self.raw)
            }
        }
    };
}

vector! {
    Floats of f32;
    operators { Add add add_f32, Sub sub sub_f32, Mul mul mul_f32, Div div div_f32 }
    methods {
        /// `if self < other { self } else { other }`, so NaN in `self` gives `other`.
        min min_f32 -> Floats,
        /// `if self > other { self } else { other }`, so NaN in `self` gives `other`.
        max max_f32 -> Floats,
        lt lt_f32 -> Mask,
        le le_f32 -> Mask,
        eq eq_f32 -> Mask
    }
}

vector! {
    Ints of i32;
    operators {
        Add add add_i32, Sub sub sub_i32, Mul mul mul_i32,
        BitAnd bitand and_i32, BitOr bitor or_i32, BitXor bitxor xor_i32
    }
    methods {
        gt gt_i32 -> Mask,
        eq eq_i32 -> Mask
    }
}

vector! {
    Pairs of Pair;
    operators {
        Add add add_i16, Sub sub sub_i16,
        BitAnd bitand and_i32, BitOr bitor or_i32, BitXor bitxor xor_i32
    }
    methods {
        /// The lesser x and the lesser y.
        min min_i16 -> Pairs,
        /// The greater x and the greater y.
        max max_i16 -> Pairs,
        /// `x * other.x + y * other.y`, in 32 bits.
        dot dot_i16 -> Ints,
        /// The high 16 bits of each product, with the halves taken as unsigned.
        mul_high mul_high_u16 -> Pairs,
        /// Each difference, or 0 for a negative one, with the halves taken as unsigned.
        saturating_sub saturating_sub_u16 -> Pairs,
        eq eq_i32 -> Mask,
        /// Whether it comes later in reading order, if no x is negative.
        is_after gt_i32 -> Mask
    }
}

impl Pair {
    #[inline(always)]
    pub(crate) const fn new(x: i32, y: i32) -> Self {
        Self(x & 0xffff | y << 16)
    }

    /// The same value for x and y.
    #[inline(always)]
    pub(crate) const fn both(value: i32) -> Self {
        Self::new(value, value)
    }

    /// Its x and y, which must not be negative.
    #[inline(always)]
    pub(crate) fn unpack(self) -> [usize; 2] {
        [self.0 as usize & 0xffff, self.0 as usize >> 16]
    }
}

impl<L: Vector> Pairs<L> {
    /// Keeps the low 16 bits of each.
    #[inline(always)]
    pub(crate) fn new(x: Ints<L>, y: Ints<L>) -> Self {
        ((x & 0xffff) | (y << 16)).as_pairs()
    }

    /// The low 16 bits of each, as both x and y.
    #[inline(always)]
    pub(crate) fn both(value: Ints<L>) -> Self {
        Self::new(value, value)
    }

    /// The x, which must not be negative.
    #[inline(always)]
    pub(crate) fn x(self) -> Ints<L> {
        self.bits() & 0xffff
    }

    #[inline(always)]
    pub(crate) fn signed_x(self) -> Ints<L> {
        (self.bits() << 16) >> 16
    }

    #[inline(always)]
    pub(crate) fn y(self) -> Ints<L> {
        self.bits() >> 16
    }

    /// Divides x and y, which must not be negative, by a power of two.
    #[inline(always)]
    pub(crate) fn divided_by(self, divisor: usize) -> Self {
        let bits = divisor.ilog2() as i32;
        (self.bits() >> bits).as_pairs() & Pair::both(0xffff >> bits)
    }

    /// All ones in each half that is negative, and zeros in the others.
    #[inline(always)]
    pub(crate) fn negative_halves(self) -> Self {
        Self::new((self.bits() << 16) >> 31, self.bits() >> 31)
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> Ints<L> {
        Ints { raw: self.raw, lanes: self.lanes }
    }
}

impl<L: Vector> Floats<L> {
    #[inline(always)]
    pub(crate) fn gt(self, other: impl Operand<L, f32>) -> Mask<L> {
        Self { raw: other.raw(self.lanes), ..self }.lt(self)
    }

    #[inline(always)]
    pub(crate) fn ge(self, other: impl Operand<L, f32>) -> Mask<L> {
        Self { raw: other.raw(self.lanes), ..self }.le(self)
    }

    /// Whether it is not NaN.
    #[inline(always)]
    pub(crate) fn is_number(self) -> Mask<L> {
        self.eq(self)
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        (self.bits() & i32::MAX).as_floats()
    }

    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        Self { raw: self.lanes.sqrt_f32(self.raw), ..self }
    }

    /// Writes the lanes to the start of a slice of words that is long enough.
    #[inline(always)]
    pub(crate) fn store_first<T: Pod>(self, into: &mut [T]) {
        let into: &mut [u8] = bytemuck::cast_slice_mut(&mut into[..L::WIDTH]);
        into.copy_from_slice(bytemuck::bytes_of(&self.raw));
    }

    /// Writes as many of the lanes as `into` has room for.
    #[inline(always)]
    pub(crate) fn store_into<T: Pod>(self, into: &mut [T]) {
        if into.len() >= L::WIDTH {
            return self.store_first(into);
        }
        let into: &mut [u8] = bytemuck::cast_slice_mut(into);
        into.copy_from_slice(&bytemuck::bytes_of(&self.raw)[..into.len()]);
    }

    /// The whole part of a value that fits an `i32`.
    #[inline(always)]
    pub(crate) fn truncate(self) -> Ints<L> {
        Ints { raw: self.lanes.truncate_f32(self.raw), lanes: self.lanes }
    }

    /// The nearest integer, with ties to even, of a value within ±2²².
    #[inline(always)]
    pub(crate) fn round(self) -> Ints<L> {
        (self + WHOLE).bits() - WHOLE.to_bits() as i32
    }

    /// The same, as floats.
    #[inline(always)]
    pub(crate) fn rounded(self) -> Self {
        (self + WHOLE) - WHOLE
    }

    #[inline(always)]
    pub(crate) fn bits(self) -> Ints<L> {
        Ints { raw: self.raw, lanes: self.lanes }
    }
}

impl<L: Vector> Ints<L> {
    /// The nearest floats.
    #[inline(always)]
    pub(crate) fn to_floats(self) -> Floats<L> {
        Floats { raw: self.lanes.i32_to_f32(self.raw), lanes: self.lanes }
    }

    /// The floats that have these bits.
    #[inline(always)]
    pub(crate) fn as_floats(self) -> Floats<L> {
        Floats { raw: self.raw, lanes: self.lanes }
    }

    /// The pairs that have these bits.
    #[inline(always)]
    pub(crate) fn as_pairs(self) -> Pairs<L> {
        Pairs { raw: self.raw, lanes: self.lanes }
    }

    /// The product of numbers from 0 to 32767, which is twice as fast as that of any two.
    #[inline(always)]
    pub(crate) fn mul_small(self, other: impl Operand<L, i32>) -> Self {
        Self { raw: self.lanes.dot_i16(self.raw, other.raw(self.lanes)), ..self }
    }

    /// Whether it is 0 or more.
    #[inline(always)]
    pub(crate) fn is_not_negative(self) -> Mask<L> {
        self.gt(-1)
    }

    /// Writes the lanes that `keep` names to the front of `into`, and anything to the rest of its
    /// first vector.
    #[inline(always)]
    pub(crate) fn compress<T: Pod>(self, keep: u16, into: &mut [T]) {
        self.lanes.raw_compress(keep, self.raw, bytemuck::cast_slice_mut(&mut into[..L::WIDTH]));
    }
}

impl<L: Lanes> Floats<L> {
    /// Replaces the lanes of `line` where `mask` is set.
    #[inline(always)]
    pub(crate) fn store_where(self, mask: Mask<L>, line: &mut Line) {
        self.lanes.raw_store_where(mask.raw, self.raw, line);
    }

    /// The least lane, if none is NaN.
    #[inline(always)]
    pub(crate) fn least(self) -> f32 {
        self.lanes.least_f32(self.raw)
    }

    /// The greatest lane, if none is NaN.
    #[inline(always)]
    pub(crate) fn greatest(self) -> f32 {
        -(self.bits() ^ i32::MIN).as_floats().least()
    }
}

impl<L: Lanes> Ints<L> {
    /// The low byte of each lane.
    #[inline(always)]
    pub(crate) fn narrow(self) -> [u8; LANES] {
        let mut bytes = [0; LANES];
        for (byte, word) in bytes.iter_mut().zip(self.store::<[i32; LANES]>()) {
            *byte = word as u8;
        }
        bytes
    }

    /// The word at each of these indices, or `outside` where that is out of range.
    #[inline(always)]
    pub(crate) fn gather_or<T: Pod>(self, from: &[T], outside: T) -> Floats<L> {
        let mut words: [u32; LANES] = self.store();
        for word in &mut words {
            *word = cast(*from.get(*word as usize).unwrap_or(&outside));
        }
        self.lanes.load(&words)
    }
}

impl<L: Vector> Shl<i32> for Ints<L> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, bits: i32) -> Self {
        Self { raw: self.lanes.shl_i32(self.raw, bits), ..self }
    }
}

impl<L: Vector> Shr<i32> for Ints<L> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, bits: i32) -> Self {
        Self { raw: self.lanes.shr_i32(self.raw, bits), ..self }
    }
}

impl<L: Vector> Mask<L> {
    /// A bit for each lane.
    #[inline(always)]
    pub(crate) fn bits(self) -> u16 {
        self.lanes.mask_bits(self.raw)
    }

    /// All ones in the lanes that are set, and zeros in the others.
    #[inline(always)]
    pub(crate) fn to_ints(self) -> Ints<L> {
        Ints { raw: self.lanes.mask_to_ints(self.raw), lanes: self.lanes }
    }

    #[inline(always)]
    pub(crate) fn any(self) -> bool {
        self.bits() != 0
    }
}

impl<L: Vector> BitAnd for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self { raw: self.lanes.and_mask(self.raw, other.raw), ..self }
    }
}

impl<L: Vector> BitOr for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { raw: self.lanes.or_mask(self.raw, other.raw), ..self }
    }
}

impl<L: Vector> Not for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self { raw: self.lanes.not_mask(self.raw), ..self }
    }
}
