//! Writes a finished tile to the caller's buffers, once, and leaves it clear.
//!
//! What is needed only for the pixels that are seen is done here: the division that gives depth,
//! per-pixel shadows, and the scaling of normals.

use super::paint::{FACE, LUMA, NORMAL, OBJECT, blank};
use super::shade::scaled_to;
use super::shadow::PixelShadows;
use super::tile::{BLOCK, CELL, PATCH_WIDTH, STRIDE, Tile};
use super::tiling::{Window, Windows};
use super::transform::invert;
use crate::EMPTY_DEPTH;
use crate::lanes::{Floats, LANES, Lanes, Line, each, enabled, three};
use crate::setup::Screen;

#[inline(always)]
pub(super) fn resolve<L: Lanes>(
    lanes: L,
    screen: &Screen,
    shadows: Option<&PixelShadows>,
    tile: &mut Tile,
    mut windows: Windows,
) {
    for patch_row in 0..(windows.rect.height() as usize).div_ceil(CELL) {
        let touched = tile.touched[patch_row];
        if let Some(shadows) = shadows {
            enabled!(lanes, shadows.shade_row(lanes, tile, patch_row));
        }
        for row in [2 * patch_row, 2 * patch_row + 1] {
            let strip = Strip { lanes, tile, row, touched, width: windows.rect.width() as usize };
            if let Some(window) = &mut windows.depth {
                strip.write_depth(screen, window);
            }
            let Windows { luma, face_ids, object_ids, .. } = &mut windows;
            for (plane, window) in [(LUMA, luma), (FACE, face_ids), (OBJECT, object_ids)] {
                if let Some(window) = window {
                    strip.write_plane(plane, window);
                }
            }
            if let Some(window) = &mut windows.normals {
                enabled!(lanes, strip.write_normals(window));
            }
        }
        tile.clear_row(lanes, patch_row);
    }
}

/// A row of blocks.
struct Strip<'a, L> {
    lanes: L,
    tile: &'a Tile,
    row: usize,
    touched: u16,
    width: usize,
}

impl<L: Lanes> Strip<'_, L> {
    #[inline(always)]
    fn write_depth(&self, screen: &Screen, window: &mut Window<i32>) {
        for patch in 0..self.width.div_ceil(PATCH_WIDTH) {
            let mut rows = [self.lanes.splat(EMPTY_DEPTH); 4];
            if self.touched >> patch & 1 != 0 {
                let nearness = self.load(&self.tile.nearness, patch);
                rows = self
                    .lanes
                    .blocks_to_rows(each!(k in [0, 1, 2, 3] => invert(screen, nearness[k])));
            }
            self.write(window, patch, each!(k in [0, 1, 2, 3] => rows[k].store()));
        }
    }

    #[inline(always)]
    fn write_plane(&self, plane: usize, window: &mut Window<i32>) {
        for patch in 0..self.width.div_ceil(PATCH_WIDTH) {
            let rows = self.rows(plane, patch);
            self.write(window, patch, each!(k in [0, 1, 2, 3] => rows[k].store()));
        }
    }

    #[inline(always)]
    fn write_normals(&self, window: &mut Window<[i32; 3]>) {
        for patch in 0..self.width.div_ceil(PATCH_WIDTH) {
            let axes = three!(axis => self.rows(NORMAL + axis, patch));
            let mut rows = [[[0; 3]; LANES]; BLOCK];
            for (k, row) in rows.iter_mut().enumerate().filter(|_| self.touched >> patch & 1 != 0) {
                let unit = scaled_to(self.lanes.splat(1.0), three!(axis => axes[axis][k]));
                // Adding zero turns -0 into 0.
                let unit: [Line; 3] = three!(axis => (unit[axis] + 0.0).store());
                for (lane, normal) in row.iter_mut().enumerate() {
                    *normal = three!(axis => unit[axis].0[lane]);
                }
            }
            self.write(window, patch, rows);
        }
    }

    /// A plane's four rows of 16 pixels in a patch, blank where nothing was drawn.
    #[inline(always)]
    fn rows(&self, plane: usize, patch: usize) -> [Floats<L>; 4] {
        let blank = self.lanes.splat_int(blank(plane)).as_floats();
        if self.touched >> patch & 1 == 0 {
            return [blank; 4];
        }
        let nearness = self.load(&self.tile.nearness, patch);
        let values = self.load(&self.tile.planes[plane], patch);
        let blocks =
            each!(k in [0, 1, 2, 3] => values[k].when(nearness[k].gt(self.tile.empty), blank));
        self.lanes.blocks_to_rows(blocks)
    }

    #[inline(always)]
    fn load(&self, plane: &[Line], patch: usize) -> [Floats<L>; 4] {
        let blocks = &plane[self.row * STRIDE + 4 * patch..][..4];
        each!(k in [0, 1, 2, 3] => self.lanes.load(&blocks[k]))
    }

    #[inline(always)]
    fn write<T: Copy>(&self, window: &mut Window<T>, patch: usize, rows: [[T; LANES]; BLOCK]) {
        each!(k in [0, 1, 2, 3] => {
            if let Some(rest) = window.row(self.row * BLOCK + k).get_mut(patch * PATCH_WIDTH..) {
                match rest.first_chunk_mut() {
                    Some(whole) => *whole = rows[k],
                    None => write_part(rest, rows[k]),
                }
            }
        });
    }
}

/// Writes the start of a row, at the right edge of a target.
#[cold]
fn write_part<T: Copy>(into: &mut [T], row: [T; LANES]) {
    into.copy_from_slice(&row[..into.len()]);
}
