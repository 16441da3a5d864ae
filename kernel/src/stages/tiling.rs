//! Cuts a target into tiles, and lends each its own window on the caller's buffers.

#![allow(
    unsafe_code,
    reason = "the rows of side-by-side tiles interleave, so slices cannot be split"
)]

use std::cmp::Reverse;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::rect::Rect;
use super::tile::{TILE_HEIGHT, TILE_WIDTH};
use crate::{Size, Target};

/// With several threads, tiles are made smaller until each thread has about this many.
const TILES_PER_THREAD: usize = 12;

/// Below this size, a cluster would be transformed by too many tiles.
const LEAST_SIDE: u32 = 64;

/// Buffers that are larger than this together are written past the cache, which saves reading them
/// first. With 32 MB of it, that measured a third faster at 66 MB, and slower at 17 MB.
const CACHED_BYTES: usize = 24 << 20;

/// The tiles of a target, numbered row by row.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub size: Size,
    /// The threads that it is made for.
    pub threads: usize,
    pub columns: u32,
    rows: u32,
    /// The logarithms of a tile's width and height.
    shifts: [u32; 2],
}

impl Grid {
    pub(super) fn new(size: Size, threads: usize) -> Self {
        let (mut width, mut height) = (TILE_WIDTH as u32, TILE_HEIGHT as u32);
        loop {
            let (columns, rows) = (size.width.div_ceil(width), size.height.div_ceil(height));
            let grid =
                Self { size, threads, columns, rows, shifts: [width.ilog2(), height.ilog2()] };
            if threads == 1 || grid.len() >= threads * TILES_PER_THREAD || width == LEAST_SIDE {
                return grid;
            }
            *(if width > height { &mut width } else { &mut height }) /= 2;
        }
    }

    pub(super) fn len(&self) -> usize {
        (self.columns * self.rows) as usize
    }

    /// The columns and rows of the tiles under a rectangle that is not empty.
    #[inline(always)]
    pub(super) fn tiles_under(&self, rect: Rect) -> (Range<u32>, Range<u32>) {
        let [x, y] = self.shifts;
        (rect.left >> x..((rect.right - 1) >> x) + 1, rect.top >> y..((rect.bottom - 1) >> y) + 1)
    }

    fn rect(&self, tile: u32) -> Rect {
        let [x, y] = self.shifts;
        let (left, top) = ((tile % self.columns) << x, (tile / self.columns) << y);
        let right = (left + (1 << x)).min(self.size.width);
        Rect { left, top, right, bottom: (top + (1 << y)).min(self.size.height) }
    }
}

/// The order in which tiles are handed out.
#[derive(Default)]
pub(super) struct Schedule(Vec<(Reverse<usize>, u32)>);

impl Schedule {
    /// Every tile of `target` once, the costliest first, so that the threads finish together.
    pub(super) fn windows<'a>(
        &'a mut self,
        grid: Grid,
        target: Target<'a>,
        cost: &mut dyn FnMut(usize) -> usize,
    ) -> impl Iterator<Item = Windows<'a>> + Send + use<'a> {
        self.0.clear();
        self.0.extend((0..grid.len()).map(|tile| (Reverse(cost(tile)), tile as u32)));
        self.0.sort_unstable();

        let planes = [
            target.depth.is_some(),
            target.luma.is_some(),
            target.face_ids.is_some(),
            target.object_ids.is_some(),
        ];
        let words = planes.into_iter().map(usize::from).sum::<usize>()
            + 3 * usize::from(target.normals.is_some());
        let outgrows_cache =
            4 * words * grid.size.width as usize * grid.size.height as usize > CACHED_BYTES;

        let depth = Buffer::new(target.depth, grid.size);
        let luma = Buffer::new(target.luma, grid.size);
        let face_ids = Buffer::new(target.face_ids, grid.size);
        let object_ids = Buffer::new(target.object_ids, grid.size);
        let normals = Buffer::new(target.normals, grid.size);
        self.0.iter().map(move |&(_, tile)| {
            let rect = grid.rect(tile);
            Windows {
                tile: tile as usize,
                rect,
                outgrows_cache,
                depth: depth.as_ref().map(|buffer| buffer.window(rect)),
                luma: luma.as_ref().map(|buffer| buffer.window(rect)),
                face_ids: face_ids.as_ref().map(|buffer| buffer.window(rect)),
                object_ids: object_ids.as_ref().map(|buffer| buffer.window(rect)),
                normals: normals.as_ref().map(|buffer| buffer.window(rect)),
            }
        })
    }
}

/// One tile's part of each buffer.
pub(super) struct Windows<'a> {
    pub tile: usize,
    pub rect: Rect,
    /// Whether the whole buffers are too large to stay in the cache.
    pub outgrows_cache: bool,
    pub depth: Option<Window<'a, i32>>,
    pub luma: Option<Window<'a, i32>>,
    pub face_ids: Option<Window<'a, i32>>,
    pub object_ids: Option<Window<'a, i32>>,
    pub normals: Option<Window<'a, [i32; 3]>>,
}

/// A whole buffer, which is borrowed for as long as its windows live.
struct Buffer<'a, T> {
    first: *mut T,
    stride: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it stands for a `&mut [T]`.
unsafe impl<T: Send> Send for Buffer<'_, T> {}

impl<'a, T: Pod> Buffer<'a, T> {
    fn new(pixels: Option<&'a mut [impl Pod]>, size: Size) -> Option<Self> {
        let pixels: &mut [T] = bytemuck::cast_slice_mut(pixels?);
        assert_eq!(pixels.len(), size.width as usize * size.height as usize);
        Some(Self { first: pixels.as_mut_ptr(), stride: size.width as usize, borrow: PhantomData })
    }

    fn window(&self, rect: Rect) -> Window<'a, T> {
        let first = self.first.wrapping_add(rect.top as usize * self.stride + rect.left as usize);
        let (width, height) = (rect.width() as usize, rect.height() as usize);
        Window { buffer: Self { first, ..*self }, width, height }
    }
}

/// A rectangle of a buffer that no other window overlaps.
pub(super) struct Window<'a, T> {
    /// It starts at the window's corner.
    buffer: Buffer<'a, T>,
    width: usize,
    height: usize,
}

impl<'a, T> Window<'a, T> {
    /// The pixels from one row to the next.
    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        self.buffer.stride
    }

    /// Gives up the window's top `N` rows, if it has so many.
    #[inline(always)]
    pub(super) fn take_rows<const N: usize>(&mut self) -> Option<[&'a mut [T]; N]> {
        let (Buffer { first, stride, .. }, width) = (&self.buffer, self.width);
        self.height = self.height.checked_sub(N)?;
        // SAFETY: `Schedule::windows` makes one window for each tile. Tiles lie inside the buffer,
        // whose length was checked, and do not overlap. The window then moves past these rows.
        let row =
            |y: usize| unsafe { std::slice::from_raw_parts_mut(first.add(y * stride), width) };
        let rows = std::array::from_fn(row);
        self.buffer.first = first.wrapping_add(N * stride);
        Some(rows)
    }
}
