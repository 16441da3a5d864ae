//! Copies a tile's blocks of 4 x 4 pixels to the rows of a caller's buffer.

use bytemuck::Pod;

use crate::lanes::{LANES, Lanes, Stream, each, prefetch};
use crate::pipeline::tile::layout::{BLOCK, PATCH, TILE_WIDTH};
use crate::pipeline::tile::regions::Region;

const PATCH_WIDTH: usize = PATCH * BLOCK;
pub(super) const PATCHES: usize = TILE_WIDTH / PATCH_WIDTH;

/// One row of blocks, as a buffer holds it.
pub(super) trait Pixels<T>: Copy {
    /// The value where nothing was drawn, 16 times.
    fn blank(self) -> [T; LANES];

    /// The four rows of 16 pixels that lie in a patch.
    fn rows(self, patch: usize) -> [[T; LANES]; BLOCK];
}

/// Writes the region's next row of blocks, of whose patches only those in `touched` hold anything.
#[inline(always)]
pub(super) fn write<'a, L: Lanes, T: Pod>(
    pixels: impl Pixels<T>,
    touched: u16,
    region: &mut Region<'a, T>,
    stream: Option<&Stream<'a, L>>,
) {
    let Some([a, b, c, d]) = region.take_rows() else {
        let rows = std::array::from_fn(|_| region.take_rows().map_or(&mut [][..], |[row]| row));
        return write_edge(pixels, 0, rows);
    };
    let [(a, a_rest), (b, b_rest), (c, c_rest), (d, d_rest)] =
        each!(row in [a, b, c, d] => row.as_chunks_mut());
    let (whole, next_rows) = (a.len(), BLOCK * region.stride() * size_of::<T>());
    for (patch, (((a, b), c), d)) in a.iter_mut().zip(b).zip(c).zip(d).enumerate() {
        if stream.is_none() {
            each!(place in [&*a, &*b, &*c, &*d] => {
                prefetch::<1, u8>(bytemuck::bytes_of(place), next_rows)
            });
        }
        if touched >> (patch % PATCHES) & 1 == 0 {
            store([a, b, c, d], [pixels.blank(); BLOCK], stream);
        } else {
            store([a, b, c, d], pixels.rows(patch), stream);
        }
    }
    if !a_rest.is_empty() {
        write_edge(pixels, whole, [a_rest, b_rest, c_rest, d_rest]);
    }
}

/// Writes patches from the `first` on, where the right or bottom edge of a target cuts them.
#[inline(always)]
fn write_edge<T: Pod>(pixels: impl Pixels<T>, first: usize, mut rows: [&mut [T]; BLOCK]) {
    for patch in 0..rows[0].len().div_ceil(PATCH_WIDTH) {
        for (row, values) in rows.iter_mut().zip(pixels.rows(first + patch)) {
            if let Some(part) = row.chunks_mut(PATCH_WIDTH).nth(patch) {
                part.copy_from_slice(&values[..part.len()]);
            }
        }
    }
}

#[inline(always)]
fn store<'a, L: Lanes, T: Pod>(
    [a, b, c, d]: [&'a mut T; BLOCK],
    values: [T; BLOCK],
    stream: Option<&Stream<'a, L>>,
) {
    each!(row in [(a, 0), (b, 1), (c, 2), (d, 3)] => match stream {
        Some(stream) => stream.store(row.0, values[row.1]),
        None => *row.0 = values[row.1],
    });
}
