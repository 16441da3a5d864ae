//! The times of a sequence's frames, and values that change over them.
//!
//! ```
//! use trilane::time::{Timeline, Track};
//!
//! let distance = Track::new([(0.0, 4.0), (2.0, 8.0)])?;
//! let frames: Vec<f64> = Timeline::new(2.0, 2.0)?.times().map(|t| distance.sample(t)).collect();
//! assert_eq!(frames, [4.0, 5.0, 6.0, 7.0]);
//! # Ok::<(), trilane::Error>(())
//! ```

use crate::error::{require, require_positive};
use crate::{Result, with_default_float_mode};

/// Evenly spaced frames from time 0 up to, but not at, a duration. So a loop repeats no frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeline {
    duration: f64,
    fps: f64,
}

impl Timeline {
    /// A timeline of `duration` seconds, at `fps` frames a second.
    ///
    /// # Errors
    ///
    /// If either is not finite and positive, or they make 2³² frames or more.
    pub fn new(duration: f64, fps: f64) -> Result<Self> {
        require_positive(duration, "the duration")?;
        require_positive(fps, "the frame rate")?;
        require(duration * fps <= u32::MAX.into(), "a sequence", "at most 4294967295 frames long")?;
        Ok(Self { duration, fps })
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// The number of frames, which is at least 1.
    pub fn frame_count(&self) -> u64 {
        // 0.28 seconds at 25 a second are 7 frames, though the product rounds to a little more.
        let frames =
            with_default_float_mode(|| self.duration * self.fps * (1.0 - 4.0 * f64::EPSILON));
        (frames.ceil() as u64).max(1)
    }

    /// The time of a frame in seconds, even of one past the end.
    pub fn time(&self, frame: u64) -> f64 {
        with_default_float_mode(|| frame as f64 / self.fps)
    }

    /// The share of the duration that has passed at a frame, from 0 to 1.
    pub fn progress(&self, frame: u64) -> f64 {
        with_default_float_mode(|| (self.time(frame) / self.duration).min(1.0))
    }

    /// The time of every frame.
    pub fn times(self) -> impl Iterator<Item = f64> {
        (0..self.frame_count()).map(move |frame| self.time(frame))
    }
}

/// A value that moves in straight lines between keyframes, and rests before and after them.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    keys: Vec<(f64, f64)>,
}

impl Track {
    /// A track through `keys` of (time, value). Two keys at one time make a jump just after it.
    ///
    /// # Errors
    ///
    /// If there are none, one is not finite, or they are out of order.
    pub fn new(keys: impl IntoIterator<Item = (f64, f64)>) -> Result<Self> {
        let keys: Vec<_> = keys.into_iter().collect();
        let is_finite = |(time, value): &(f64, f64)| time.is_finite() && value.is_finite();
        require(!keys.is_empty(), "a track", "at least one keyframe long")?;
        require(keys.iter().all(is_finite), "a track's keyframes", "finite")?;
        require(keys.is_sorted_by_key(|key| key.0), "a track's keyframes", "in order of time")?;
        Ok(Self { keys })
    }

    /// The value at `time`.
    pub fn sample(&self, time: f64) -> f64 {
        let (before, after) = self.keys.split_at(self.keys.partition_point(|key| key.0 < time));
        match (before.last(), after.first()) {
            (Some(&(start, from)), Some(&(end, to))) if time < end => {
                with_default_float_mode(|| from + (to - from) * ((time - start) / (end - start)))
            }
            _ => self.keys[before.len().min(self.keys.len() - 1)].1,
        }
    }
}
