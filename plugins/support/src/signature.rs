//! The mark by which trilane knows the pictures that it wrote, which a later run may replace.

/// The keyword and the text of a PNG's first `tEXt` chunk.
pub const SOFTWARE: [&str; 2] = ["Software", "trilane"];

/// A signed file has its mark within so many bytes. An editor that copies it puts its own first.
pub const SIGNED_BYTES: usize = 64;

/// The mark as that chunk holds it, and as other formats hold it too.
pub fn mark() -> Vec<u8> {
    SOFTWARE.join("\0").into_bytes()
}

/// Whether trilane wrote the file that starts with these bytes.
pub fn is_signed(start: &[u8]) -> bool {
    let mark = mark();
    start[..start.len().min(SIGNED_BYTES)].windows(mark.len()).any(|bytes| bytes == mark)
}
