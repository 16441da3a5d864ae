//! How finely the viewer samples: smoothly, unless that would cost a moving picture its frame rate.

use std::time::Duration;

/// The samples along each side of a pixel in a smooth picture.
pub(super) const SMOOTH: u32 = 3;
/// One slow frame may be the system's doing, so it takes this many in a row to give up.
const MOST_SLOW_FRAMES: u32 = 3;
/// A smooth frame is at worst a plain one for its depth, and then all its samples.
const SMOOTH_COST: u32 = 1 + SMOOTH * SMOOTH;

pub(super) struct Smoothing {
    /// The time that a frame may take.
    budget: Duration,
    slow_frames: u32,
}

impl Smoothing {
    pub(super) fn new(budget: Duration) -> Self {
        Self { budget, slow_frames: 0 }
    }

    /// Whether smooth frames can keep up with motion.
    pub(super) fn keeps_up(&self) -> bool {
        self.slow_frames < MOST_SLOW_FRAMES
    }

    /// Learns from a frame that `took` so long to draw.
    pub(super) fn count(&mut self, took: Duration, was_smooth: bool) {
        let smooth_time = if was_smooth { took } else { took * SMOOTH_COST };
        self.slow_frames =
            if smooth_time > self.budget { self.slow_frames.saturating_add(1) } else { 0 };
    }
}
