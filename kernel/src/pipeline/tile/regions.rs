//! Lends each tile its own region of the caller's buffers.

#![allow(
    unsafe_code,
    reason = "the rows of side-by-side tiles interleave, so slices cannot be split"
)]

use std::cmp::Reverse;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::grid::Grid;
use super::rect::Rect;
use crate::{Size, Target};

/// Buffers that are larger than this together are written past the cache, which saves reading them
/// first. With 32 MB of it, that measured a third faster at 66 MB, and slower at 17 MB.
const CACHED_BYTES: usize = 24 << 20;

/// The order in which tiles are handed out.
#[derive(Default)]
pub(crate) struct Schedule(Vec<(Reverse<usize>, u32)>);

impl Schedule {
    /// Every tile of `target` once, the costliest first, so that the threads finish together.
    pub(crate) fn regions<'a>(
        &'a mut self,
        grid: Grid,
        target: Target<'a>,
        cost: &mut dyn FnMut(usize) -> usize,
    ) -> impl Iterator<Item = Regions<'a>> + Send + use<'a> {
        self.0.clear();
        self.0.extend((0..grid.len()).map(|tile| (Reverse(cost(tile)), tile as u32)));
        self.0.sort_unstable();

        let channels = [
            target.depth.is_some(),
            target.luma.is_some(),
            target.face_ids.is_some(),
            target.object_ids.is_some(),
        ];
        let words = channels.into_iter().map(usize::from).sum::<usize>()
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
            Regions {
                tile: tile as usize,
                rect,
                outgrows_cache,
                depth: depth.as_ref().map(|buffer| buffer.region(rect)),
                luma: luma.as_ref().map(|buffer| buffer.region(rect)),
                face_ids: face_ids.as_ref().map(|buffer| buffer.region(rect)),
                object_ids: object_ids.as_ref().map(|buffer| buffer.region(rect)),
                normals: normals.as_ref().map(|buffer| buffer.region(rect)),
            }
        })
    }
}

/// One tile's part of each buffer.
pub(crate) struct Regions<'a> {
    pub tile: usize,
    pub rect: Rect,
    /// Whether the whole buffers are too large to stay in the cache.
    pub outgrows_cache: bool,
    pub depth: Option<Region<'a, i32>>,
    pub luma: Option<Region<'a, i32>>,
    pub face_ids: Option<Region<'a, i32>>,
    pub object_ids: Option<Region<'a, i32>>,
    pub normals: Option<Region<'a, [i32; 3]>>,
}

/// A whole buffer, which is borrowed for as long as its regions live.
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

    fn region(&self, rect: Rect) -> Region<'a, T> {
        let first = self.first.wrapping_add(rect.top as usize * self.stride + rect.left as usize);
        let (width, height) = (rect.width() as usize, rect.height() as usize);
        Region { buffer: Self { first, ..*self }, width, height }
    }
}

/// A rectangle of a buffer that no other region overlaps.
pub(crate) struct Region<'a, T> {
    /// It starts at the region's corner.
    buffer: Buffer<'a, T>,
    width: usize,
    height: usize,
}

impl<'a, T> Region<'a, T> {
    /// The pixels from one row to the next.
    #[inline(always)]
    pub(crate) fn stride(&self) -> usize {
        self.buffer.stride
    }

    /// Gives up the region's top `N` rows, if it has so many.
    #[inline(always)]
    pub(crate) fn take_rows<const N: usize>(&mut self) -> Option<[&'a mut [T]; N]> {
        let (Buffer { first, stride, .. }, width) = (&self.buffer, self.width);
        self.height = self.height.checked_sub(N)?;
        // SAFETY: `Schedule::regions` makes one region for each tile. Tiles lie inside the buffer,
        // whose length was checked, and do not overlap. The region then moves past these rows.
        let row =
            |y: usize| unsafe { std::slice::from_raw_parts_mut(first.add(y * stride), width) };
        let rows = std::array::from_fn(row);
        self.buffer.first = first.wrapping_add(N * stride);
        Some(rows)
    }
}
