//! Arrays of numbers from NumPy's `.npy` files.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use trilane::with_default_float_mode;

use crate::error::{bail, in_file, quoted};
use crate::{Error, Result};

/// An array of real numbers, such as a list of points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Row-major, whatever order the file has.
    pub values: Vec<f64>,
}

#[derive(Deserialize)]
struct Header {
    descr: String,
    fortran_order: bool,
    shape: Vec<usize>,
}

impl Array {
    /// Reads an `.npy` file of `float32`, `float64` or integers, in either order of bytes and axes.
    ///
    /// # Errors
    /// If it cannot be read, is of another format or type, or is not as long as it says.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        in_file(path.as_ref(), || with_default_float_mode(|| Self::parse(&fs::read(&path)?)))
    }

    fn parse(file: &[u8]) -> Result<Self> {
        let Some((header, data)) = split(file) else { bail!("this is not a whole .npy file") };
        // Python's literal differs from JSON5 only in its tuples, and in how it spells truth.
        let text = String::from_utf8_lossy(header).replace('(', "[").replace(')', "]");
        let Header { descr, fortran_order, shape } = json5::from_str(
            &text.replace("True", "true").replace("False", "false"),
        )
        .map_err(|_| Error::new(format_args!("{} is no array of numbers", quoted(header))))?;

        let (size, number) = number_type(&descr)?;
        if shape.iter().try_fold(size, |bytes, &side| bytes.checked_mul(side)) != Some(data.len()) {
            bail!("{} bytes are not an array of {descr} with the shape {shape:?}", data.len());
        }
        let value = |index: usize| {
            let place = if fortran_order { transposed(index, &shape) } else { index };
            let mut bytes = [0; 8];
            bytes[..size].copy_from_slice(&data[place * size..][..size]);
            if descr.starts_with('>') {
                bytes[..size].reverse();
            }
            number(u64::from_le_bytes(bytes))
        };
        Ok(Self { values: (0..data.len() / size).map(value).collect(), shape })
    }
}

/// The header's text, and the values.
fn split(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = match *file.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ref rest @ ..] => ([a, b, 0, 0], rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => ([a, b, c, d], rest),
        _ => return None,
    };
    rest.split_at_checked(u32::from_le_bytes(length) as usize)
}

/// What the bits of a number mean.
type Decode = fn(u64) -> f64;

/// The bytes in a number, and how to read them.
fn number_type(descr: &str) -> Result<(usize, Decode)> {
    Ok(match descr.trim_start_matches(['<', '>', '|']) {
        "f4" => (4, |bits| f32::from_bits(bits as u32).into()),
        "f8" => (8, f64::from_bits),
        "i1" => (1, |bits| (bits as i8).into()),
        "i2" => (2, |bits| (bits as i16).into()),
        "i4" => (4, |bits| (bits as i32).into()),
        "i8" => (8, |bits| bits as i64 as f64),
        "u1" => (1, |bits| bits as f64),
        "u2" => (2, |bits| bits as f64),
        "u4" => (4, |bits| bits as f64),
        "u8" => (8, |bits| bits as f64),
        _ => bail!("it holds {}, and not float32, float64 or integers", quoted(descr)),
    })
}

/// From a place in row-major order to that in column-major order.
fn transposed(index: usize, shape: &[usize]) -> usize {
    let step = |(rest, place), &side| (rest / side, place * side + rest % side);
    shape.iter().rev().fold((index, 0), step).1
}
