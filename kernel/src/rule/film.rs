//! What the film's steps are given.

use crate::Result;
use crate::error::require;

/// A picture with `factor` x `factor` samples for each pixel of another.
#[derive(Clone, Copy)]
pub(crate) struct Samples<'a> {
    pub values: &'a [f32],
    pub factor: usize,
}

/// How far a pixel is looked for, and by how much of its surroundings it is recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlowSearch {
    /// The greatest displacement along each axis, in pixels: at most 64, and 4 by default.
    pub radius: u32,
    /// How far the compared square reaches from its centre: at most 16, and 1 by default.
    pub patch: u32,
}

impl Default for FlowSearch {
    fn default() -> Self {
        Self { radius: 4, patch: 1 }
    }
}

impl FlowSearch {
    const MAX_RADIUS: u32 = 64;
    pub(crate) const MAX_PATCH: u32 = 16;

    pub(crate) fn check(self) -> Result<()> {
        require(self.radius <= Self::MAX_RADIUS, "the flow's radius", "at most 64")?;
        require(self.patch <= Self::MAX_PATCH, "the flow's patch", "at most 16")
    }
}
