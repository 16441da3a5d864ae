//! Memory for pictures.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::lanes::Line;
use crate::{Error, Result, Size};

/// Bytes that start on a cache line, so that no vector store straddles two. The memory only ever
/// grows, and its contents do not survive that.
#[derive(Clone, Default)]
pub(crate) struct Aligned {
    lines: Vec<Line>,
    len: usize,
}

impl Aligned {
    /// Room for a `T` in each pixel of `size`.
    pub(crate) fn fit<T: Pod>(&mut self, size: Size) -> Result<&mut [T]> {
        self.fit_pixels(size, bytemuck::bytes_of(&T::zeroed()))?;
        Ok(self.get_mut())
    }

    /// Makes room for a picture of `size`. New memory is filled with `empty` pixels, whose channels
    /// must be alike.
    pub(crate) fn fit_pixels(&mut self, size: Size, empty: &[u8]) -> Result<()> {
        let len = (size.width as usize * size.height as usize).checked_mul(empty.len());
        let len = len.ok_or(Error::OutOfMemory(size))?;
        let lines = len.div_ceil(size_of::<Line>());
        if lines > self.lines.len() {
            *self = Self::default();
            self.lines.try_reserve_exact(lines).map_err(|_| Error::OutOfMemory(size))?;
            let line: [u8; size_of::<Line>()] = std::array::from_fn(|at| empty[at % empty.len()]);
            self.lines.resize(lines, bytemuck::cast(line));
        }
        self.len = len;
        Ok(())
    }

    /// The picture that it was last fitted to.
    pub(crate) fn get<T: Pod>(&self) -> &[T] {
        cast_slice(&cast_slice::<_, u8>(&self.lines)[..self.len])
    }

    pub(crate) fn get_mut<T: Pod>(&mut self) -> &mut [T] {
        cast_slice_mut(&mut cast_slice_mut::<_, u8>(&mut self.lines)[..self.len])
    }
}
