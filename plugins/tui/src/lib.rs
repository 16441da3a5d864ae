//! The tui backend of trilane: pictures as character cells, and the `.tuiimg` and `.tui3d` files.
//!
//! A live viewer can use the [`Grid`] by itself, and send the terminal only what changed:
//!
//! ```
//! use trilane_tui::{Grid, Style};
//!
//! let (mut shown, mut next) = (Grid::default(), Grid::default());
//! shown.paint(&Style::default(), 3, 1, &[0.0, 0.5, 1.0], |sample| sample > 0);
//! next.paint(&Style::default(), 3, 1, &[0.0, 1.0, 1.0], |sample| sample > 0);
//!
//! let mut text = String::new();
//! next.write_changes(&shown, &mut text);
//! assert_eq!(text, "\x1b[1;2H@");
//! ```

mod backend;
mod cell;
mod file;
mod grid;
mod ink;
mod reader;
mod style;

pub use backend::Tui;
pub use file::{Header, MAX_SIDE, Timing};
pub use grid::Grid;
pub use reader::{ReadError, Reader};
pub use style::{Background, Mode, Ramp, Style};
