//! NumPy's `.npy` format, version 1.0: a header, then values that may be streamed.
//!
//! ```
//! use trilane_support::npy;
//!
//! let mut file = Vec::new();
//! npy::write_header::<f32>(&mut file, &[2, 1, 3])?;
//! npy::write_values(&mut file, &[0.0f32, 0.5, 1.0])?;
//! npy::write_values(&mut file, &[1.0f32, 0.5, 0.0])?;
//! assert_eq!(file.len(), 128 + 6 * 4);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::io::{self, Write};

const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The values start at a multiple of this many bytes.
const ALIGNMENT: usize = 64;

/// A type that an array can hold.
pub trait Element: bytemuck::NoUninit {
    /// NumPy's letter for the kind of number.
    const KIND: char;
}

impl Element for f32 {
    const KIND: char = 'f';
}

impl Element for f64 {
    const KIND: char = 'f';
}

impl Element for i32 {
    const KIND: char = 'i';
}

impl Element for u8 {
    const KIND: char = 'u';
}

impl Element for bool {
    const KIND: char = 'b';
}

/// Writes the header of a row-major array. Exactly as many values as `shape` holds must follow.
pub fn write_header<T: Element>(mut out: impl Write, shape: &[u64]) -> io::Result<()> {
    let order = match size_of::<T>() {
        1 => '|',
        _ if cfg!(target_endian = "little") => '<',
        _ => '>',
    };
    let sides: Vec<_> = shape.iter().map(u64::to_string).collect();
    let dictionary = format!(
        "{{'descr': '{order}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
        T::KIND,
        size_of::<T>(),
        sides.join(", "),
        if shape.len() == 1 { "," } else { "" },
    );
    let start = MAGIC.len() + size_of::<u16>();
    let length = (start + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - start;
    out.write_all(MAGIC)?;
    out.write_all(&u16::try_from(length).map_err(io::Error::other)?.to_le_bytes())?;
    out.write_all(format!("{dictionary:<0$}\n", length - 1).as_bytes())
}

/// Appends values to an array whose header has been written.
pub fn write_values<T: Element>(mut out: impl Write, values: &[T]) -> io::Result<()> {
    out.write_all(bytemuck::cast_slice(values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_is_what_numpy_writes() {
        let mut file = Vec::new();
        write_header::<bool>(&mut file, &[3, 480, 640]).unwrap();
        let dictionary = "{'descr': '|b1', 'fortran_order': False, 'shape': (3, 480, 640), }";
        assert_eq!(file[..10], *b"\x93NUMPY\x01\x00\x76\x00");
        assert_eq!(file[10..], *format!("{dictionary:117}\n").as_bytes());
    }
}
