//! Lends each tile its own region of the caller's buffers.

#![allow(
    unsafe_code,
    reason = "the rows of side-by-side tiles interleave, so slices cannot be split"
)]

use std::cmp::Reverse;
use std::marker::PhantomData;

use super::grid::Grid;
use super::rect::Rect;
use crate::layers::{Conventions, Layer, with_layers};
use crate::pool::Pool;
use crate::{Size, Target};

/// Buffers that are larger than this together are written past the cache, which saves reading them
/// first. With 32 MB of it, that measured a third faster at 66 MB, and slower at 17 MB.
const CACHED_BYTES: usize = 24 << 20;

/// The order in which tiles are handed out.
#[derive(Default)]
pub(crate) struct Schedule(Vec<(Reverse<usize>, u32)>);

impl Schedule {
    /// Puts the costliest tiles first, so that the threads finish together.
    pub(crate) fn plan(&mut self, grid: Grid, cost: impl Fn(usize) -> usize) {
        self.0.clear();
        self.0.extend((0..grid.len()).map(|tile| (Reverse(cost(tile)), tile as u32)));
        self.0.sort_unstable();
    }

    /// Calls `draw` once with each tile's regions of `target`, on the worker of any thread.
    ///
    /// Only the first worker, which is the calling thread's, writes into the cache. The caller goes on to
    /// read the buffers, so that is where their lines are at the next frame, and another thread may be
    /// on another die. To fetch them from there took all of a second thread's gain on a short frame.
    pub(crate) fn for_each<'a, W: Send>(
        &mut self,
        (pool, workers): (&mut Pool, &mut [W]),
        grid: Grid,
        target: Target<'a>,
        draw: impl Fn(&mut W, Regions<'a>) + Sync,
    ) {
        assert_eq!(self.0.len(), grid.len());
        let outputs = target.outputs().unwrap_or_default();
        let pixel_size: usize = outputs.layers().map(Layer::pixel_size).sum();
        let pixels = grid.size.width as usize * grid.size.height as usize;
        let outgrows_cache = pixel_size.saturating_mul(pixels) > CACHED_BYTES;
        let (regions, first) = (Regions::cut(target, grid), workers.as_ptr().addr());
        pool.for_each_in(workers, &mut self.0, |worker, _, &mut (_, tile)| {
            let is_caller = std::ptr::from_mut(worker).addr() == first;
            draw(worker, regions(tile, outgrows_cache || !is_caller))
        });
    }
}

macro_rules! define_regions {
    ($($(#[$doc:meta])* $Layer:ident {
        names: [$name:ident, $with:ident, $SET:ident], summary: $summary:literal,
        pixel: $Pixel:ty, $($rest:tt)*
    })*) => {
        /// One tile's part of each buffer.
        pub(crate) struct Regions<'a> {
            pub tile: usize,
            pub rect: Rect,
            pub conventions: Conventions,
            /// Whether they are best written straight to memory.
            pub bypasses_cache: bool,
            $(pub $name: Option<Region<'a, $Pixel>>,)*
        }

        impl<'a> Regions<'a> {
            /// What gives a tile's regions. It must not be called twice for one tile.
            fn cut(target: Target<'a>, grid: Grid) -> impl Fn(u32, bool) -> Self + Sync {
                let conventions = target.conventions;
                $(let $name = target.$name.map(|pixels| Buffer::new(pixels, grid.size));)*
                move |tile, bypasses_cache| {
                    let rect = grid.rect(tile);
                    $(let $name = $name.as_ref().map(|buffer| buffer.region(rect));)*
                    Self { tile: tile as usize, rect, conventions, bypasses_cache, $($name),* }
                }
            }
        }
    };
}
with_layers!(define_regions);

/// A whole buffer, which is borrowed for as long as its regions live.
struct Buffer<'a, T> {
    first: *mut T,
    stride: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it stands for a `&mut [T]`, and gives each thread other parts of that.
unsafe impl<T: Send> Sync for Buffer<'_, T> {}

impl<'a, T> Buffer<'a, T> {
    fn new(pixels: &'a mut [T], size: Size) -> Self {
        assert_eq!(pixels.len(), size.width as usize * size.height as usize);
        Self { first: pixels.as_mut_ptr(), stride: size.width as usize, borrow: PhantomData }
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
        // SAFETY: `Schedule::for_each` makes one region for each tile. Tiles lie inside the buffer,
        // whose length was checked, and do not overlap. The region then moves past these rows.
        let row =
            |y: usize| unsafe { std::slice::from_raw_parts_mut(first.add(y * stride), width) };
        let rows = std::array::from_fn(row);
        self.buffer.first = first.wrapping_add(N * stride);
        Some(rows)
    }
}
