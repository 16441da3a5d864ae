//! Files as bytes, and bounds-checked reading of binary ones.

use std::fmt::Display;
use std::path::Path;

use crate::error::{Error, Result, bail};

/// Reads a whole file. An empty one is usually a failed download or export, and is named as such.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let bytes = std::fs::read(path)?;
    if bytes.is_empty() {
        bail!("the file is empty");
    }
    Ok(bytes)
}

/// A position in a binary file. Numbers are little-endian.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    file_length: usize,
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(file: &'a [u8]) -> Self {
        Self { file_length: file.len(), rest: file }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        self.rest.split_off(..length).ok_or_else(|| self.cut_short())
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(|| self.cut_short())?;
        self.rest = rest;
        Ok(*bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    pub(crate) fn f64(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    /// Takes a string and the NUL that ends it, and returns the string.
    pub(crate) fn c_string(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(0, self.rest).ok_or_else(|| self.cut_short())?;
        Ok(&self.take(length as u64 + 1)?[..length])
    }

    #[cold]
    fn cut_short(self) -> Error {
        self.error(format_args!("the file is cut short: it ends after {} bytes", self.file_length))
    }

    /// An error at the current offset.
    #[cold]
    pub(crate) fn error(self, cause: impl Display) -> Error {
        Error::new(cause).at(format_args!("byte {}", self.file_length - self.rest.len()))
    }
}
