//! The size of a picture.

use std::fmt;

use crate::{Error, MAX_SIDE, Result};

/// A picture's size in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// A size, which is checked where it is used.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    ///
    /// # Errors
    ///
    /// If a side is zero, or longer than [`MAX_SIDE`].
    pub fn pixels(self) -> Result<usize> {
        let fits = [self.width, self.height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        if fits { Ok(self.width as usize * self.height as usize) } else { Err(Error::Size(self)) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}
