//! Times frames, alone or side by side.
//!
//! A subject draws its views in turn. Its time is the mean, over the views, of each view's median.
//! Subjects that are compared take short turns, so that a change in the machine's mood reaches
//! them all.
//!
//! ```
//! use std::{hint::black_box, time::Duration};
//! use trilane_suite::timer::{self, Subject};
//!
//! let fill = |view| Ok(drop(black_box(vec![view; 1000])));
//! let mut subjects: [Box<dyn Subject>; 1] = [Box::new(fill)];
//! let timings = timer::time(&mut subjects, 4, Duration::from_millis(1))?;
//! println!("{} ms", timings[0].ms);
//! # Ok::<(), trilane_suite::Error>(())
//! ```

use std::time::{Duration, Instant};

use crate::{Error, Result};

/// The fewest samples of a view: enough for a median to drop one that was disturbed.
const MIN_PASSES: usize = 3;
/// The turns into which a subject's budget is cut.
const TURNS: u32 = 8;

/// Something that draws numbered views. A closure from the view's number will do.
pub trait Subject {
    /// Draws one view. This is what is timed.
    fn frame(&mut self, view: usize) -> Result<()>;

    /// Checks what was just drawn, off the clock.
    fn verify(&self, _view: usize) -> Result<()> {
        Ok(())
    }
}

impl<F: FnMut(usize) -> Result<()>> Subject for F {
    fn frame(&mut self, view: usize) -> Result<()> {
        self(view)
    }
}

/// How long a frame takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// The mean of the views' medians, in milliseconds.
    pub ms: f64,
    /// The mean of the views' interquartile ranges, as a fraction of `ms`.
    pub spread: f64,
}

/// Times each subject for about `budget`, or for as long as three passes over the views take.
pub fn time(
    subjects: &mut [Box<dyn Subject + '_>],
    views: usize,
    budget: Duration,
) -> Result<Vec<Timing>> {
    if views == 0 {
        return Err(Error::NoViews);
    }
    let mut logs =
        vec![Log { samples: vec![Vec::new(); views], spent: Duration::ZERO }; subjects.len()];
    while logs.iter().any(|log| log.wants_more(budget)) {
        for (subject, log) in subjects.iter_mut().zip(&mut logs) {
            if log.wants_more(budget) {
                log.take_turn(subject.as_mut(), budget / TURNS)?;
            }
        }
    }
    Ok(logs.into_iter().map(|log| summarize(log.samples)).collect())
}

/// The samples of one subject, by view, in milliseconds.
#[derive(Clone)]
struct Log {
    samples: Vec<Vec<f64>>,
    spent: Duration,
}

impl Log {
    fn wants_more(&self, budget: Duration) -> bool {
        self.spent < budget || self.samples[0].len() < MIN_PASSES
    }

    /// Makes whole passes over the views until `length` is up.
    fn take_turn(&mut self, subject: &mut dyn Subject, length: Duration) -> Result<()> {
        let turn = Instant::now();
        loop {
            for (view, samples) in self.samples.iter_mut().enumerate() {
                let start = Instant::now();
                subject.frame(view)?;
                samples.push(start.elapsed().as_secs_f64() * 1e3);
                subject.verify(view)?;
            }
            if turn.elapsed() >= length {
                self.spent += turn.elapsed();
                return Ok(());
            }
        }
    }
}

fn summarize(views: Vec<Vec<f64>>) -> Timing {
    let count = views.len() as f64;
    let (mut medians, mut ranges) = (0.0, 0.0);
    for mut samples in views {
        samples.sort_by(f64::total_cmp);
        medians += quantile(&samples, 0.5);
        ranges += quantile(&samples, 0.75) - quantile(&samples, 0.25);
    }
    Timing { ms: medians / count, spread: if medians > 0.0 { ranges / medians } else { 0.0 } }
}

/// The value `fraction` of the way through a sorted list that is not empty, interpolated.
pub fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let rank = fraction * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn a_time_is_the_mean_of_medians() {
        let timing = summarize(vec![vec![3.0, 1.0, 100.0, 2.0, 4.0], vec![7.0; 5]]);
        assert_eq!(timing, Timing { ms: 5.0, spread: 0.2 });
    }

    #[test]
    fn subjects_take_turns_at_whole_passes() {
        let calls = RefCell::new(String::new());
        let subject = |name: char| -> Box<dyn Subject + '_> {
            let calls = &calls;
            Box::new(move |view| {
                calls.borrow_mut().push_str(&format!("{name}{view} "));
                Ok(())
            })
        };
        time(&mut [subject('a'), subject('b')], 2, Duration::ZERO).unwrap();
        assert_eq!(calls.take(), "a0 a1 b0 b1 ".repeat(MIN_PASSES));
    }
}
