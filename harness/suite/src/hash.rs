//! Hashes of pictures, which stand in for them where only equality matters.

use bytemuck::{NoUninit, cast_slice};
use trilane::Buffers;
use trilane::layers::Layer;
use twox_hash::XxHash3_64;

/// The XXH3 hash of the values' bytes.
pub fn hash<T: NoUninit>(values: &[T]) -> u64 {
    XxHash3_64::oneshot(cast_slice(values))
}

/// The hash of each buffer that was asked for.
pub(crate) fn layer_hashes(buffers: &Buffers) -> impl Iterator<Item = (Layer, u64)> {
    buffers.outputs().layers().map(|layer| (layer, hash(buffers.bytes(layer))))
}
