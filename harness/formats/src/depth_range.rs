//! Depth as a shade, for looking at.

use trilane::EMPTY_DEPTH;

/// The luma at the far end, which keeps distant surfaces apart from the empty background.
const DARKEST: f32 = 0.2;

/// One in this many depths may lie beyond the range, so that a far speck does not flatten the rest.
const OUTLIER_SHARE: usize = 200;

/// Depths that differ by less than this share are one depth, but for rounding.
const ROUNDING: f32 = 1e-6;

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
        let mut survey = DepthSurvey::default();
        survey.add(&Vec::from_iter(depths));
        survey.range()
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

/// Finds one [`DepthRange`] that shows each of many frames well. Their order does not matter.
///
/// ```
/// use trilane_formats::{DepthRange, DepthSurvey};
///
/// let mut survey = DepthSurvey::default();
/// survey.add(&[2.0, 3.0]);
/// survey.add(&[5.0, trilane::EMPTY_DEPTH]);
/// assert_eq!(survey.range(), Some(DepthRange { near: 2.0, far: 5.0 }));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct DepthSurvey {
    near: f32,
    /// The greatest depth, but for each frame's outliers.
    far: f32,
    farthest: f32,
}

impl Default for DepthSurvey {
    fn default() -> Self {
        Self { near: EMPTY_DEPTH, far: f32::MIN, farthest: f32::MIN }
    }
}

impl DepthSurvey {
    /// Takes in one frame's depths.
    pub fn add(&mut self, depths: &[f32]) {
        let (mut covered, mut beyond) = (0, Vec::new());
        for &depth in depths.iter().filter(|&&depth| depth != EMPTY_DEPTH) {
            covered += 1;
            if depth < self.near {
                self.near = depth;
            }
            if depth > self.far {
                beyond.push(depth);
            }
        }
        self.farthest = beyond.iter().copied().fold(self.farthest, f32::max);
        if let Some(last) = beyond.len().checked_sub(1 + covered / OUTLIER_SHARE) {
            self.far = *beyond.select_nth_unstable_by(last, f32::total_cmp).1;
        }
    }

    /// The survey of both sets of frames.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let (far, farthest) = (self.far.max(other.far), self.farthest.max(other.farthest));
        Self { near: self.near.min(other.near), far, farthest }
    }

    /// The range, unless every frame was empty.
    pub fn range(self) -> Option<DepthRange> {
        // If all else is at one depth, the outliers are what there is to see.
        let is_flat = self.far - self.near <= ROUNDING * self.near.abs();
        let far = if is_flat { self.farthest } else { self.far };
        (self.near != EMPTY_DEPTH).then_some(DepthRange { near: self.near, far })
    }
}
