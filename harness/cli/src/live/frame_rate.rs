//! The frame rate, as the viewer's status line shows it.

use std::time::{Duration, Instant};

/// Long enough to be steady, and for the figure to be read.
const PERIOD: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct FrameRate {
    /// When the frames began to be counted, and how many there have been since.
    counting: Option<(Instant, u32)>,
    pub text: String,
}

impl FrameRate {
    /// Counts a frame that `took` so long to draw. A still picture has no rate, so it shows the
    /// one that it could keep.
    pub(super) fn count(&mut self, took: Duration, is_moving: bool) {
        match &mut self.counting {
            Some((since, frames)) if is_moving => {
                *frames += 1;
                if since.elapsed() >= PERIOD {
                    self.text =
                        format!("{:.0} fps", f64::from(*frames) / since.elapsed().as_secs_f64());
                    self.counting = Some((Instant::now(), 0));
                }
            }
            _ => {
                self.text = format!("up to {:.0} fps", 1.0 / took.as_secs_f64());
                self.counting = is_moving.then(|| (Instant::now(), 0));
            }
        }
    }
}
