//! STL, ASCII and binary. Equal corners are welded, and the stored normals are never trusted.

mod ascii;
mod binary;
mod welder;

use self::binary::{HEADER_BYTES, RECORD_BYTES};
use super::Reading;
use crate::error::Result;
use crate::text::without_bom;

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
