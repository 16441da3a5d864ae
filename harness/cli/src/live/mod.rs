//! The commands that take over the terminal: `view` and `play`.

mod display;
mod frame_rate;
mod orbit;
mod play;
mod screen;
mod smoothing;
mod view;
mod viewer;

pub(crate) use play::run as play;
pub(crate) use screen::leave as restore_terminal;
pub(crate) use view::run as view;
