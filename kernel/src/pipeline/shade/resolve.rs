//! Writes a finished tile to the caller's buffers, once, and leaves it clear.
//!
//! What is needed only for the pixels that are seen is done here: the division that gives depth,
//! per-pixel shadows, and the scaling of normals.

use bytemuck::Pod;

use super::channels::{FACE, LUMA, NORMAL, OBJECT, blank};
use super::light::scaled_to;
use super::shadow::{PixelShadows, Probes};
use crate::EMPTY_DEPTH;
use crate::lanes::{Floats, LANES, Lanes, Line, Stream, each, enabled, prefetch, streaming, three};
use crate::pipeline::geometry::transform::invert;
use crate::pipeline::tile::regions::{Region, Regions};
use crate::pipeline::tile::{BLOCK, PATCH, STRIDE, TILE_WIDTH, Tile, TileBuffer};
use crate::rule::Screen;

const PATCH_WIDTH: usize = PATCH * BLOCK;
const PATCHES: usize = TILE_WIDTH / PATCH_WIDTH;

#[inline(always)]
pub(crate) fn resolve<L: Lanes>(
    lanes: L,
    screen: &Screen,
    shadows: Option<(&PixelShadows, &mut Probes)>,
    tile: &mut Tile,
    regions: Regions,
) {
    if regions.outgrows_cache {
        streaming(|stream| {
            enabled!(lanes, write_tile(lanes, screen, shadows, tile, regions, Some(stream)))
        });
    } else {
        enabled!(lanes, write_tile(lanes, screen, shadows, tile, regions, None));
    }
}

#[inline(always)]
fn write_tile<'a, L: Lanes>(
    lanes: L,
    screen: &Screen,
    mut shadows: Option<(&PixelShadows, &mut Probes)>,
    tile: &mut Tile,
    mut regions: Regions<'a>,
    stream: Option<&Stream<'a>>,
) {
    for row in tile.rows() {
        let touched = tile.touched_in(lanes, row);
        if let Some((shadows, probes)) = &mut shadows {
            enabled!(lanes, shadows.shade_row(lanes, tile, (row, touched), probes));
        }
        if let Some(region) = &mut regions.depth {
            let nearness = Strip::new(lanes, &tile.nearness, row);
            write(Depth { screen: *screen, nearness }, touched, region, stream);
        }
        let Regions { luma, face_ids, object_ids, .. } = &mut regions;
        each!(output in [(LUMA, luma), (FACE, face_ids), (OBJECT, object_ids)] => {
            if let (channel, Some(region)) = output {
                write(Channel::new(lanes, tile, channel, row), touched, region, stream);
            }
        });
        if let Some(region) = &mut regions.normals {
            let normals = Normals(three!(axis => Channel::new(lanes, tile, NORMAL + axis, row)));
            enabled!(lanes, write(normals, touched, region, stream));
        }
        tile.clear_row(lanes, row, touched);
    }
}

/// One row of blocks, as a buffer holds it.
trait Pixels<T>: Copy {
    /// The value where nothing was drawn, 16 times.
    fn blank(self) -> [T; LANES];

    /// The four rows of 16 pixels that lie in a patch.
    fn rows(self, patch: usize) -> [[T; LANES]; BLOCK];
}

/// Writes the region's next row of blocks, of whose patches only those in `touched` hold anything.
#[inline(always)]
fn write<'a, T: Pod>(
    pixels: impl Pixels<T>,
    touched: u16,
    region: &mut Region<'a, T>,
    stream: Option<&Stream<'a>>,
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
fn store<'a, T: Pod>(
    [a, b, c, d]: [&'a mut T; BLOCK],
    values: [T; BLOCK],
    stream: Option<&Stream<'a>>,
) {
    each!(row in [(a, 0), (b, 1), (c, 2), (d, 3)] => match stream {
        Some(stream) => stream.store(row.0, values[row.1]),
        None => *row.0 = values[row.1],
    });
}

/// One row of blocks of one channel.
#[derive(Clone, Copy)]
struct Strip<'a, L> {
    lanes: L,
    patches: &'a [[Line; 4]; PATCHES],
}

impl<'a, L: Lanes> Strip<'a, L> {
    #[inline(always)]
    fn new(lanes: L, channel: &'a TileBuffer, row: usize) -> Self {
        Self { lanes, patches: &bytemuck::cast_slice(&channel[row * STRIDE..][..4 * PATCHES])[0] }
    }

    #[inline(always)]
    fn blocks(self, patch: usize) -> [Floats<L>; 4] {
        each!(k in [0, 1, 2, 3] => self.lanes.load(&self.patches[patch % PATCHES][k]))
    }
}

#[derive(Clone, Copy)]
struct Depth<'a, L> {
    screen: Screen,
    nearness: Strip<'a, L>,
}

impl<L: Lanes> Pixels<i32> for Depth<'_, L> {
    #[inline(always)]
    fn blank(self) -> [i32; LANES] {
        self.nearness.lanes.splat(EMPTY_DEPTH).store()
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[i32; LANES]; BLOCK] {
        let rows = self.nearness.lanes.blocks_to_rows(self.nearness.blocks(patch));
        each!(k in [0, 1, 2, 3] => invert(&self.screen, rows[k]).store())
    }
}

/// A channel of attributes, which means nothing where nearness is empty.
#[derive(Clone, Copy)]
struct Channel<'a, L> {
    values: Strip<'a, L>,
    nearness: Strip<'a, L>,
    empty: f32,
    blank: i32,
}

impl<'a, L: Lanes> Channel<'a, L> {
    #[inline(always)]
    fn new(lanes: L, tile: &'a Tile, channel: usize, row: usize) -> Self {
        let [values, nearness] = each!(channel in [&tile.channels[channel], &tile.nearness] => Strip::new(lanes, channel, row));
        Self { values, nearness, empty: tile.empty, blank: blank(channel) }
    }
}

impl<L: Lanes> Pixels<i32> for Channel<'_, L> {
    #[inline(always)]
    fn blank(self) -> [i32; LANES] {
        self.values.lanes.splat_int(self.blank).store()
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[i32; LANES]; BLOCK] {
        let (values, nearness) = (self.values.blocks(patch), self.nearness.blocks(patch));
        let blocks = each!(k in [0, 1, 2, 3] => {
            values[k].bits().when(nearness[k].gt(self.empty), self.blank).as_floats()
        });
        let rows = self.values.lanes.blocks_to_rows(blocks);
        each!(k in [0, 1, 2, 3] => rows[k].store())
    }
}

#[derive(Clone, Copy)]
struct Normals<'a, L>([Channel<'a, L>; 3]);

impl<L: Lanes> Pixels<[i32; 3]> for Normals<'_, L> {
    #[inline(always)]
    fn blank(self) -> [[i32; 3]; LANES] {
        [[0; 3]; LANES]
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[[i32; 3]; LANES]; BLOCK] {
        let (lanes, axes) = (self.0[0].values.lanes, three!(axis => self.0[axis].rows(patch)));
        each!(k in [0, 1, 2, 3] => {
            let unit = scaled_to(lanes.splat(1.0), three!(axis => lanes.load(&axes[axis][k])));
            // Adding zero turns -0 into 0.
            let unit: [Line; 3] = three!(axis => (unit[axis] + 0.0).store());
            let mut row = self.blank();
            for (lane, normal) in row.iter_mut().enumerate() {
                *normal = three!(axis => unit[axis].0[lane]);
            }
            row
        })
    }
}
