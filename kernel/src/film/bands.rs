//! Shares a picture among threads.

/// About how many pixels a thread takes at a time. Fewer are not worth waking one for.
pub(super) const BAND_PIXELS: usize = 1 << 14;

/// Cuts a picture into bands of whole rows, each with the number of its first row.
pub(super) fn bands<T>(picture: &mut [T], width: usize) -> impl Iterator<Item = (usize, &mut [T])> {
    let rows = BAND_PIXELS.div_ceil(width);
    picture.chunks_mut(rows * width).enumerate().map(move |(band, pixels)| (band * rows, pixels))
}
