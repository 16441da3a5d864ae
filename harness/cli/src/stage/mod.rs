//! From the SCENE and VIEW options to what the kernel draws.
//!
//! A [`Subject`] is what is drawn, and [`Frames`] says when, or from which calibrated views. A
//! [`Shot`] aims a camera at the subject for one shape of picture.

mod frames;
mod framing;
mod preflight;
mod shot;
mod subject;
mod workload;

pub(crate) use frames::{Frame, Frames};
pub(crate) use preflight::{check_film, check_trial, check_view};
pub(crate) use shot::{Shot, about};
pub(crate) use subject::{Subject, read_model};
pub(crate) use workload::workload;

use trilane::Size;

/// The size of a picture when neither the user, a camera file nor a backend has one.
pub(crate) const DEFAULT_SIZE: Size = Size::new(640, 480);

/// The width of a picture of square pixels, divided by its height.
pub(crate) fn aspect_of(size: Size) -> f64 {
    f64::from(size.width) / f64::from(size.height)
}
