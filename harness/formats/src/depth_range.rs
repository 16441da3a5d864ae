//! Depth as a shade, for looking at.

use trilane::EMPTY_DEPTH;

/// The luma at the far end, which keeps distant surfaces apart from the empty background.
const DARKEST: f32 = 0.2;

/// One in this many depths may lie beyond the range, so that a far speck does not flatten the rest.
const OUTLIER_SHARE: usize = 200;

/// The depths that a picture spreads its shades over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthRange {
    /// The depth that is white.
    pub near: f32,
    /// The depth that is dark grey.
    pub far: f32,
}

impl DepthRange {
    /// The range that shows these depths well, unless they are all empty.
    pub fn of(depths: impl IntoIterator<Item = f32>) -> Option<Self> {
        let mut covered: Vec<_> = depths.into_iter().filter(|&z| z != EMPTY_DEPTH).collect();
        let near = covered.iter().copied().reduce(f32::min)?;
        let last = covered.len() - 1 - covered.len() / OUTLIER_SHARE;
        Some(Self { near, far: *covered.select_nth_unstable_by(last, f32::total_cmp).1 })
    }

    /// The shade of a depth, from 1 down to dark grey, or 0 if it is empty.
    #[inline]
    pub fn luma(self, depth: f32) -> f32 {
        if depth == EMPTY_DEPTH {
            return 0.0;
        }
        let span = (self.far - self.near).max(f32::MIN_POSITIVE);
        1.0 - (1.0 - DARKEST) * ((depth - self.near) / span).clamp(0.0, 1.0)
    }
}
