//! The commands that take over the terminal: `view` and `play`.

mod frame_rate;
mod orbit;
mod play;
mod screen;
mod view;
mod viewer;

pub(crate) use play::run as play;
pub(crate) use view::run as view;
