//! Lanes of 32 bits, on any instruction set.
//!
//! The stages are written once, generic over [`Lanes`], with the operators of [`Floats`], [`Ints`]
//! and [`Mask`]. A value of a `Lanes` type proves that the CPU has its instructions. Every
//! operation gives the same bits on all of them: there is no fused multiply-add and nothing
//! approximate.
//!
//! `Lanes` are sixteen, so that a vector is a block of 4 x 4 pixels or a node's 16 boxes. It takes one
//! register on AVX-512, two on AVX2 and four elsewhere. A loop over vertices or triangles has many
//! values alive at once, which at that width would not fit the registers. So those loops are generic
//! over any [`Vector`], and are given the [`Lanes::Native`] one.
//!
//! Generic code gets the instructions only when it is inlined into a [`stage!`]. So mark it
//! `#[inline(always)]`, and keep vectors out of closures and of `map`: [`three!`] does that job.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod cache;
mod column;
mod gather;
mod portable;
mod stage;
mod vector;

use bytemuck::{Pod, Zeroable, cast};

pub(crate) use self::cache::{Stream, prefetch, streaming};
pub(crate) use self::column::Column;
pub(crate) use self::gather::{gather_pairs, gather_points};
pub(crate) use self::stage::{Simd, Stage, stage, with_lanes};
pub(crate) use self::vector::{Floats, Ints, Mask, Pair, Pairs, round};

pub(crate) const LANES: usize = 16;

/// The fewest lanes of any [`Vector`].
pub(crate) const LEAST_WIDTH: usize = 4;

/// A vector in memory, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line(pub [i32; LANES]);

impl Line {
    #[inline(always)]
    pub(crate) fn float(&self, lane: usize) -> f32 {
        cast(self.0[lane])
    }
}

/// Four values for each of 64 vertices, laid out as the instruction set likes to look them up.
#[derive(Clone, Copy, Default, Zeroable)]
pub(crate) struct Table([Line; 17]);

impl Table {
    pub(crate) const VERTICES: usize = 64;

    /// A triangle as [`Vector::look_up`] takes it: a byte for each corner, which counts words.
    pub(crate) fn triangle([a, b, c]: [u8; 3]) -> u32 {
        u32::from_ne_bytes([4 * a, 4 * b, 4 * c, 0])
    }

    /// The vertices that [`Table::triangle`] was given.
    pub(crate) fn corners(triangle: u32) -> [usize; 3] {
        let [a, b, c, _] = triangle.to_ne_bytes();
        [a, b, c].map(|words| usize::from(words / 4))
    }
}

/// The operations that differ between instruction sets, at any width. Stages use them through
/// [`Floats`], [`Ints`] and [`Mask`], which say what they do.
pub(crate) trait Vector: Copy + Send + Sync {
    /// How many lanes it has: 4, 8 or 16.
    const WIDTH: usize;

    /// So many floats or integers.
    type Raw: Pod;
    type RawMask: Copy;

    fn raw_splat(self, value: i32) -> Self::Raw;

    fn add_f32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub_f32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul_f32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn div_f32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn min_f32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn max_f32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sqrt_f32(self, a: Self::Raw) -> Self::Raw;
    fn lt_f32(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask;
    fn le_f32(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask;
    fn eq_f32(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask;

    fn add_i32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub_i32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul_i32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn and_i32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn or_i32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn xor_i32(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn shl_i32(self, a: Self::Raw, bits: i32) -> Self::Raw;
    fn shr_i32(self, a: Self::Raw, bits: i32) -> Self::Raw;
    fn i32_to_f32(self, a: Self::Raw) -> Self::Raw;
    fn truncate_f32(self, a: Self::Raw) -> Self::Raw;
    fn gt_i32(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask;
    fn eq_i32(self, a: Self::Raw, b: Self::Raw) -> Self::RawMask;

    fn add_i16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub_i16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn min_i16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn max_i16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn dot_i16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul_high_u16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn saturating_sub_u16(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;

    fn and_mask(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn or_mask(self, a: Self::RawMask, b: Self::RawMask) -> Self::RawMask;
    fn not_mask(self, a: Self::RawMask) -> Self::RawMask;
    fn mask_to_ints(self, mask: Self::RawMask) -> Self::Raw;
    fn mask_bits(self, mask: Self::RawMask) -> u16;
    fn raw_select(self, mask: Self::RawMask, yes: Self::Raw, no: Self::Raw) -> Self::Raw;
    fn raw_compress(self, keep: u16, values: Self::Raw, into: &mut [i32]);

    /// Transposes the 4 x 4 matrix that the vectors' first quads (four neighbouring lanes) make, and
    /// likewise the others.
    fn transpose_within_quads(self, vectors: [Self::Raw; 4]) -> [Self::Raw; 4];
    /// The vector whose quads are `quad(0)`, `quad(4)` and so on.
    fn join_quads(self, quad: impl Fn(usize) -> [i32; 4]) -> Self::Raw;

    /// Sets four values of one vector of vertices.
    #[inline(always)]
    fn fill_table(self, table: &mut Table, batch: usize, columns: [Floats<Self>; 4]) {
        let vertices: &mut [[i32; 4]] = bytemuck::cast_slice_mut(&mut table.0);
        let vertices = &mut vertices[batch * Self::WIDTH % Table::VERTICES..][..Self::WIDTH];
        self.columns_to_rows(
            columns,
            #[inline(always)]
            |lane, row| vertices[lane] = row,
        );
    }

    /// The four values of one corner of a vector of triangles, each made by [`Table::triangle`].
    ///
    /// Hardware gathers are slow, so this loads a vertex for each lane and transposes.
    #[inline(always)]
    fn look_up(self, table: &Table, triangles: &[u32], corner: usize) -> [Floats<Self>; 4] {
        let words: &[i32; 17 * LANES] = bytemuck::cast_ref(&table.0);
        let bytes: &[[u8; 4]] = bytemuck::cast_slice(&triangles[..Self::WIDTH]);
        self.rows_to_columns(
            #[inline(always)]
            |lane| {
                let at = usize::from(bytes[lane][corner]);
                bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[at..at + 4]))
            },
        )
    }

    /// Turns a row of four words for each lane into four vectors.
    #[inline(always)]
    fn rows_to_columns(self, row: impl Fn(usize) -> [i32; 4]) -> [Floats<Self>; 4] {
        let [a, b, c, d] = self.transpose_within_quads(each!(k in [0, 1, 2, 3] => self.join_quads(
            #[inline(always)]
            |first| row(first + k),
        )));
        [self.load(&a), self.load(&b), self.load(&c), self.load(&d)]
    }

    /// Calls `put` with each lane, and its row of four words.
    #[inline(always)]
    fn columns_to_rows(
        self,
        [a, b, c, d]: [Floats<Self>; 4],
        mut put: impl FnMut(usize, [i32; 4]),
    ) {
        let rows = self.transpose_within_quads([a.raw, b.raw, c.raw, d.raw]);
        for quad in 0..Self::WIDTH / 4 {
            each!(k in [0, 1, 2, 3] => put(4 * quad + k, bytemuck::cast_slice(&rows[k..=k])[quad]));
        }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Floats<Self> {
        Floats { raw: self.raw_splat(cast(value)), lanes: self }
    }

    #[inline(always)]
    fn splat_int(self, value: i32) -> Ints<Self> {
        Ints { raw: self.raw_splat(value), lanes: self }
    }

    /// Reads anything of a vector's size, such as a [`Line`] or a `[f32; 16]`, as floats.
    #[inline(always)]
    fn load(self, from: &impl Pod) -> Floats<Self> {
        Floats { raw: cast(*from), lanes: self }
    }

    /// Reads anything of a vector's size as integers.
    #[inline(always)]
    fn load_ints(self, from: &impl Pod) -> Ints<Self> {
        Ints { raw: cast(*from), lanes: self }
    }

    /// Reads a vector from the start of a slice of words that is long enough.
    #[inline(always)]
    fn load_first<T: Pod>(self, from: &[T]) -> Floats<Self> {
        let raw = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&from[..Self::WIDTH]));
        Floats { raw, lanes: self }
    }

    /// The first `count` lanes.
    #[inline(always)]
    fn first(self, count: usize) -> Mask<Self> {
        self.splat_int(count as i32).gt(self.indices())
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    fn indices(self) -> Ints<Self> {
        self.load_first(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]).bits()
    }
}

/// An instruction set, as vectors of 16 lanes.
pub(crate) trait Lanes: Vector {
    /// The same instructions, on vectors of one register.
    type Native: Vector;

    fn native(self) -> Self::Native;

    /// Calls `body` through the entry point of `S` that has these instructions.
    fn run<S: Stage, R>(self, body: impl FnOnce() -> R) -> R;

    fn least_f32(self, a: Self::Raw) -> f32;

    #[inline(always)]
    fn raw_store_where(self, mask: Self::RawMask, values: Self::Raw, line: &mut Line) {
        *line = cast(self.raw_select(mask, values, cast(*line)));
    }

    /// Seen as a 4 x 4 matrix of quads, transposes the vectors.
    fn transpose_across_quads(self, vectors: [Self::Raw; 4]) -> [Self::Raw; 4];

    /// Reads a line whose four quads are alike. It takes one register, and so does what is computed
    /// from it alone.
    fn load_repeating(self, line: &Line) -> Floats<Self>;

    /// Turns four blocks of 4 x 4 pixels that lie side by side into four rows of 16.
    #[inline(always)]
    fn blocks_to_rows(self, [a, b, c, d]: [Floats<Self>; 4]) -> [Floats<Self>; 4] {
        let [a, b, c, d] = self.transpose_across_quads([a.raw, b.raw, c.raw, d.raw]);
        [self.load(&a), self.load(&b), self.load(&c), self.load(&d)]
    }

    /// Reads the first 16 words of a slice, with zeros for any that it lacks.
    #[inline(always)]
    fn load_padded<T: Pod>(self, from: &[T]) -> Floats<Self> {
        if from.len() >= LANES {
            return self.load_first(from);
        }
        let mut words = [0_u32; LANES];
        words[..from.len()].copy_from_slice(bytemuck::cast_slice(from));
        self.load(&words)
    }

    /// Reads the word at each of 16 indices.
    #[inline(always)]
    fn gather<T: Pod>(self, from: &[T], indices: &[u32; LANES]) -> Floats<Self> {
        let mut words = [0_u32; LANES];
        for (word, &index) in words.iter_mut().zip(indices) {
            *word = cast(from[index as usize]);
        }
        self.load(&words)
    }
}

/// Tells the compiler that a branch is rarely taken.
#[cold]
#[inline(always)]
pub(crate) fn rarely() {}

/// The bits of the first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> u16 {
    ((1_u32 << count.min(LANES)) - 1) as u16
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(bits: impl Into<u32>) -> impl Iterator<Item = usize> {
    let mut bits = bits.into();
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// `three!(k => value)` is `[0, 1, 2].map(|k| value)` without the closure.
macro_rules! three {
    ($index:ident => $value:expr) => {
        $crate::lanes::each!($index in [0, 1, 2] => $value)
    };
}

/// `each!(k in [a, b] => value)` is `[a, b].map(|k| value)` without the closure.
macro_rules! each {
    ($name:ident in [$($item:expr),*] => $value:expr) => {
        [$({ let $name = $item; $value }),*]
    };
}

pub(crate) use {each, three};
