//! STL, ASCII and binary. Equal corners are welded, and the stored normals are never trusted.

mod ascii;
mod binary;
mod welder;

pub(super) use self::ascii::starts_with_facet as is_ascii;
use self::binary::{HEADER_BYTES, RECORD_BYTES};
use super::Reading;
use crate::error::Result;
use crate::text::without_bom;

/// Whether a file that starts so is exactly as long as a binary one with its count of facets.
pub(super) fn has_binary_length(start: &[u8], length: u64) -> bool {
    let body = |count: usize| count as u64 * RECORD_BYTES as u64;
    binary::count(start)
        .is_some_and(|count| count > 0 && HEADER_BYTES as u64 + body(count) == length)
}

pub(super) fn read(bytes: &[u8]) -> Result<Reading> {
    // Binary files often start with `solid` too, so their length is what tells them apart.
    if binary::exact_records(bytes).is_none() {
        let text = without_bom(bytes);
        let has_nul = text.iter().take(HEADER_BYTES + RECORD_BYTES).any(|&byte| byte == 0);
        if !has_nul || ascii::starts_with_facet(&text) {
            return ascii::read(&text);
        }
    }
    binary::read(bytes)
}
