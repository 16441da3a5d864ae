//! From a job's input and view to what the kernel draws, for a program that shows frames itself.
//!
//! A [`Subject`] is what is drawn, and a [`Schedule`] says when, or from which calibrated views. A
//! [`Shot`] aims a camera at the subject for one shape of picture.

mod faint;
mod field_of_view;
mod preflight;
mod preview_look;
mod schedule;
mod shot;
mod subject;

pub(crate) use field_of_view::clear_slopes;
pub use preflight::check_view;
pub use schedule::{Schedule, ScheduledFrame};
pub use shot::{Shot, about};
pub use subject::Subject;
use trilane::Size;

/// The size of a picture when neither the user, a camera file nor a backend has one.
pub(crate) const DEFAULT_SIZE: Size = Size::new(640, 480);
pub(crate) const DEFAULT_FPS: f64 = 30.0;

/// The width of a picture of square pixels, divided by its height.
pub fn aspect_of(size: Size) -> f64 {
    f64::from(size.width) / f64::from(size.height)
}

/// The most cells within `room` that have the shape of a picture of `pixels`. `cell_aspect` is a
/// cell's width divided by its height.
pub fn fit_cells(pixels: Size, room: Size, cell_aspect: f32) -> Size {
    let columns_per_row = aspect_of(pixels) / f64::from(cell_aspect);
    let rows = f64::from(room.height).min(f64::from(room.width) / columns_per_row);
    let [columns, rows] = [rows * columns_per_row, rows].map(|side| (side.round() as u32).max(1));
    Size::new(columns, rows)
}
