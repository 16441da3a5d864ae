//! Hashes of pictures, which stand in for them where only equality matters.

use bytemuck::{NoUninit, cast_slice};
use trilane::Buffers;
use twox_hash::XxHash3_64;

/// The XXH3 hash of the values' bytes.
pub fn hash<T: NoUninit>(values: &[T]) -> u64 {
    XxHash3_64::oneshot(cast_slice(values))
}

/// The name of each buffer with its words, which are empty if it was not asked for.
pub(crate) fn planes(buffers: &Buffers) -> [(&'static str, &[u32]); 5] {
    [
        ("depth", cast_slice(buffers.depth())),
        ("luma", cast_slice(buffers.luma())),
        ("face id", buffers.face_ids()),
        ("object id", buffers.object_ids()),
        ("normal", cast_slice(buffers.normals())),
    ]
}

/// The hash of each buffer that was asked for.
pub(crate) fn plane_hashes(buffers: &Buffers) -> [Option<u64>; 5] {
    planes(buffers).map(|(_, words)| (!words.is_empty()).then(|| hash(words)))
}
