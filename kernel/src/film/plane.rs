//! Memory for pictures, and ways to walk it in bands and vectors.

use bytemuck::Pod;

use crate::lanes::{Floats, Ints, LANES, Lanes, Line};
use crate::{Error, Result, Size};

/// About how many pixels a thread takes at a time. Fewer are not worth waking one for.
pub(super) const BAND_PIXELS: usize = 1 << 14;

/// Scratch memory for a picture. It only ever grows, and its contents do not survive that.
#[derive(Default)]
pub(super) struct Plane {
    lines: Vec<Line>,
    bytes: usize,
}

impl Plane {
    /// Room for a `T` in each pixel of `size`.
    pub(super) fn fit<T: Pod>(&mut self, size: Size) -> Result<&mut [T]> {
        let bytes = size.width as usize * size.height as usize * size_of::<T>();
        let lines = bytes.div_ceil(size_of::<Line>());
        if lines > self.lines.len() {
            *self = Self::default();
            self.lines = bytemuck::try_zeroed_vec(lines).map_err(|()| Error::OutOfMemory(size))?;
        }
        self.bytes = bytes;
        let all: &mut [u8] = bytemuck::cast_slice_mut(&mut self.lines);
        Ok(bytemuck::cast_slice_mut(&mut all[..bytes]))
    }

    /// As [`Plane::fit`], if the picture is `wanted`.
    pub(super) fn fit_if<T: Pod>(&mut self, wanted: bool, size: Size) -> Result<Option<&mut [T]>> {
        wanted.then(|| self.fit(size)).transpose()
    }

    /// The picture that it was last fitted to.
    pub(super) fn get<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.lines)[..self.bytes])
    }
}

/// Cuts a picture into bands of whole rows, each with the number of its first row.
pub(super) fn bands<T>(picture: &mut [T], width: usize) -> impl Iterator<Item = (usize, &mut [T])> {
    let rows = BAND_PIXELS.div_ceil(width);
    picture.chunks_mut(rows * width).enumerate().map(move |(band, pixels)| (band * rows, pixels))
}

/// The first 16 words of `from`, with zeros for any that it lacks.
#[inline(always)]
pub(super) fn read<L: Lanes, T: Pod>(lanes: L, from: &[T]) -> Floats<L> {
    if from.len() >= LANES {
        return lanes.load_first(from);
    }
    let mut words = [0_u32; LANES];
    words[..from.len()].copy_from_slice(bytemuck::cast_slice(from));
    lanes.load(&words)
}

/// Writes as many of the lanes as `into` has room for.
#[inline(always)]
pub(super) fn write<L: Lanes, T: Pod>(values: Floats<L>, into: &mut [T]) {
    let (words, into): ([u32; LANES], &mut [u32]) =
        (values.store(), bytemuck::cast_slice_mut(into));
    match into.first_chunk_mut() {
        Some(whole) => *whole = words,
        None => into.copy_from_slice(&words[..into.len()]),
    }
}

/// The word at each of 16 indices, or `outside` where that is out of range.
#[inline(always)]
pub(super) fn gather_or<L: Lanes, T: Pod>(from: &[T], indices: Ints<L>, outside: T) -> Floats<L> {
    let mut words: [u32; LANES] = indices.store();
    for word in &mut words {
        *word = bytemuck::cast(*from.get(*word as usize).unwrap_or(&outside));
    }
    indices.lanes.load(&words)
}
