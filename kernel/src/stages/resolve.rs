//! Writes a finished tile to the caller's buffers, once, and leaves it clear.
//!
//! What is needed only for the pixels that are seen is done here: the division that gives depth,
//! per-pixel shadows, and the scaling of normals.

use bytemuck::Pod;

use super::paint::{FACE, LUMA, NORMAL, OBJECT, blank};
use super::shade::scaled_to;
use super::shadow::{PixelShadows, Probes};
use super::tile::{BLOCK, PATCH, Plane, STRIDE, TILE_WIDTH, Tile};
use super::tiling::{Window, Windows};
use super::transform::invert;
use crate::EMPTY_DEPTH;
use crate::lanes::{Floats, LANES, Lanes, Line, each, enabled, prefetch, three};
use crate::setup::Screen;

const PATCH_WIDTH: usize = PATCH * BLOCK;
const PATCHES: usize = TILE_WIDTH / PATCH_WIDTH;

#[inline(always)]
pub(super) fn resolve<L: Lanes>(
    lanes: L,
    screen: &Screen,
    mut shadows: Option<(&PixelShadows, &mut Probes)>,
    tile: &mut Tile,
    mut windows: Windows,
) {
    for row in tile.rows() {
        let touched = tile.touched_in(lanes, row);
        if let Some((shadows, probes)) = &mut shadows {
            enabled!(lanes, shadows.shade_row(lanes, tile, (row, touched), probes));
        }
        if let Some(window) = &mut windows.depth {
            let nearness = Strip::new(lanes, &tile.nearness, row);
            write(Depth { screen: *screen, nearness }, window, row, touched);
        }
        let Windows { luma, face_ids, object_ids, .. } = &mut windows;
        each!(output in [(LUMA, luma), (FACE, face_ids), (OBJECT, object_ids)] => {
            if let (plane, Some(window)) = output {
                write(Painted::new(lanes, tile, plane, row), window, row, touched);
            }
        });
        if let Some(window) = &mut windows.normals {
            let normals = Normals(three!(axis => Painted::new(lanes, tile, NORMAL + axis, row)));
            enabled!(lanes, write(normals, window, row, touched));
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

/// Writes a `row` of blocks, of whose patches only those in `touched` hold anything.
#[inline(always)]
fn write<T: Pod>(pixels: impl Pixels<T>, window: &mut Window<T>, row: usize, touched: u16) {
    let (mut whole, next_blocks) = (0, BLOCK * window.stride() * size_of::<T>());
    if let Some([a, b, c, d]) = window.rows(row * BLOCK) {
        let [a, b, c, d] = each!(row in [a, b, c, d] => row.as_chunks_mut().0);
        whole = a.len();
        for (patch, (((a, b), c), d)) in a.iter_mut().zip(b).zip(c).zip(d).enumerate() {
            each!(pixels in [&a[..], &b[..], &c[..], &d[..]] => {
                prefetch::<1, u8>(bytemuck::cast_slice(pixels), next_blocks)
            });
            if touched >> (patch % PATCHES) & 1 == 0 {
                [*a, *b, *c, *d] = [pixels.blank(); BLOCK];
            } else {
                [*a, *b, *c, *d] = pixels.rows(patch);
            }
        }
    }
    // The right and bottom edges of a target can cut through patches.
    for patch in whole..window.width().div_ceil(PATCH_WIDTH) {
        for (y, values) in (row * BLOCK..).zip(pixels.rows(patch)) {
            let Some([row]) = window.rows(y) else { break };
            let rest = &mut row[patch * PATCH_WIDTH..];
            let len = rest.len().min(PATCH_WIDTH);
            rest[..len].copy_from_slice(&values[..len]);
        }
    }
}

/// One row of blocks of one plane.
#[derive(Clone, Copy)]
struct Strip<'a, L> {
    lanes: L,
    patches: &'a [[Line; 4]; PATCHES],
}

impl<'a, L: Lanes> Strip<'a, L> {
    #[inline(always)]
    fn new(lanes: L, plane: &'a Plane, row: usize) -> Self {
        Self { lanes, patches: &bytemuck::cast_slice(&plane[row * STRIDE..][..4 * PATCHES])[0] }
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

/// A plane of paint, which means nothing where nearness is empty.
#[derive(Clone, Copy)]
struct Painted<'a, L> {
    values: Strip<'a, L>,
    nearness: Strip<'a, L>,
    empty: f32,
    blank: i32,
}

impl<'a, L: Lanes> Painted<'a, L> {
    #[inline(always)]
    fn new(lanes: L, tile: &'a Tile, plane: usize, row: usize) -> Self {
        let [values, nearness] =
            each!(plane in [&tile.planes[plane], &tile.nearness] => Strip::new(lanes, plane, row));
        Self { values, nearness, empty: tile.empty, blank: blank(plane) }
    }
}

impl<L: Lanes> Pixels<i32> for Painted<'_, L> {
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
struct Normals<'a, L>([Painted<'a, L>; 3]);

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
