//! The values of a PLY body, one after another, whatever their encoding.

use std::fmt::Display;

use super::header::Scalar;
use crate::binary::Cursor;
use crate::error::{Error, Result};
use crate::text::Scanner;

/// A list's length or an index, or else the value that cannot be one.
pub(super) type Whole = std::result::Result<u32, f64>;

pub(super) trait Body: Copy {
    /// The next value. An `f64` holds every index and coordinate exactly.
    fn value(&mut self, scalar: Scalar) -> Result<f64>;

    fn whole(&mut self, scalar: Scalar) -> Result<Whole>;

    fn skip(&mut self, scalar: Scalar, count: u32) -> Result<()>;

    fn end_element(&mut self) {}

    /// If what is left is binary and little-endian, steps over as many bytes of it as `read` returns.
    fn take_little_endian(&mut self, _read: impl FnOnce(&[u8]) -> usize) {}

    /// Whether what is left could hold `count` records of these types.
    fn could_hold(&self, count: u64, record: impl Iterator<Item = Scalar>) -> bool;

    /// Whether more is left than a line end or padding.
    fn has_more(&mut self) -> bool;

    fn error(&self, cause: impl Display) -> Error;
}

#[inline(always)]
fn to_whole(value: f64) -> Whole {
    let whole = value as u32;
    if f64::from(whole) == value { Ok(whole) } else { Err(value) }
}

/// With `BY_LINE`, each element has a line to itself, and anything after its values is passed over.
/// Without, line ends are spaces like any other.
#[derive(Clone, Copy)]
pub(super) struct Ascii<'a, const BY_LINE: bool>(Scanner<'a>);

impl<'a, const BY_LINE: bool> Ascii<'a, BY_LINE> {
    pub(super) fn new(mut scanner: Scanner<'a>) -> Self {
        scanner.more();
        Self(scanner)
    }

    #[inline(always)]
    fn next_word(&mut self) -> bool {
        if BY_LINE { self.0.more_on_line() } else { self.0.more() }
    }
}

impl<const BY_LINE: bool> Body for Ascii<'_, BY_LINE> {
    #[inline(always)]
    fn value(&mut self, _: Scalar) -> Result<f64> {
        self.next_word();
        self.0.number()
    }

    #[inline(always)]
    fn whole(&mut self, _: Scalar) -> Result<Whole> {
        self.next_word();
        let mut ahead = self.0;
        match ahead.digits().map(u32::try_from) {
            Some(Ok(whole)) if ahead.at_word_end() => {
                self.0 = ahead;
                Ok(Ok(whole))
            }
            _ => self.0.number().map(to_whole),
        }
    }

    #[inline(always)]
    fn skip(&mut self, _: Scalar, count: u32) -> Result<()> {
        for _ in 0..count {
            if !self.next_word() {
                return Err(self.0.expected("a number"));
            }
            self.0.word();
        }
        Ok(())
    }

    #[inline(always)]
    fn end_element(&mut self) {
        if BY_LINE {
            self.0.rest_of_line();
            self.0.more();
        }
    }

    fn could_hold(&self, count: u64, record: impl Iterator<Item = Scalar>) -> bool {
        // Each value takes a digit, and all but the last a space.
        count.saturating_mul(2 * record.count() as u64) <= self.0.rest().len() as u64 + 1
    }

    fn has_more(&mut self) -> bool {
        self.0.more()
    }

    fn error(&self, cause: impl Display) -> Error {
        self.0.error(cause)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Binary<'a, const BIG_ENDIAN: bool>(pub Cursor<'a>);

impl<const BIG_ENDIAN: bool> Binary<'_, BIG_ENDIAN> {
    #[inline(always)]
    fn little_endian<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = self.0.array()?;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Body for Binary<'_, BIG_ENDIAN> {
    #[inline(always)]
    fn value(&mut self, scalar: Scalar) -> Result<f64> {
        Ok(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.little_endian()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.little_endian()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.little_endian()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.little_endian()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.little_endian()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.little_endian()?).into(),
            Scalar::I64 => i64::from_le_bytes(self.little_endian()?) as f64,
            Scalar::U64 => u64::from_le_bytes(self.little_endian()?) as f64,
            Scalar::F32 => f32::from_le_bytes(self.little_endian()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.little_endian()?),
        })
    }

    #[inline(always)]
    fn whole(&mut self, scalar: Scalar) -> Result<Whole> {
        // Nearly every file uses these types, which need not go through `f64`.
        Ok(match scalar {
            Scalar::U8 => Ok(u8::from_le_bytes(self.little_endian()?).into()),
            Scalar::U32 => Ok(u32::from_le_bytes(self.little_endian()?)),
            Scalar::I32 => {
                let value = i32::from_le_bytes(self.little_endian()?);
                u32::try_from(value).map_err(|_| value.into())
            }
            _ => to_whole(self.value(scalar)?),
        })
    }

    #[inline(always)]
    fn skip(&mut self, scalar: Scalar, count: u32) -> Result<()> {
        self.0.take(u64::from(count) * scalar.bytes()).map(drop)
    }

    fn take_little_endian(&mut self, read: impl FnOnce(&[u8]) -> usize) {
        if !BIG_ENDIAN {
            let bytes = read(self.0.rest());
            self.0.take(bytes as u64).expect("they were just read");
        }
    }

    fn could_hold(&self, count: u64, record: impl Iterator<Item = Scalar>) -> bool {
        count.saturating_mul(record.map(Scalar::bytes).sum()) <= self.0.rest().len() as u64
    }

    fn has_more(&mut self) -> bool {
        self.0.rest().iter().any(|byte| !b"\0\t\n\r \x1a".contains(byte))
    }

    fn error(&self, cause: impl Display) -> Error {
        self.0.error(cause)
    }
}
