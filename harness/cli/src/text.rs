//! What the terminal is, and how large.

use std::env;
use std::io::{self, IsTerminal};

use trilane::Size;
use trilane_tui::MAX_SIDE;

/// Whether the terminal, if there is one, shows escape sequences instead of obeying them.
pub(crate) fn is_dumb_terminal() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// Whether standard output is a terminal that can be drawn on.
pub(crate) fn has_screen() -> bool {
    io::stdout().is_terminal() && !is_dumb_terminal()
}

/// The columns and rows of standard output, if it is a terminal that knows them.
pub(crate) fn terminal_size() -> Option<Size> {
    let window = io::stdout().is_terminal().then(crossterm::terminal::window_size)?.ok()?;
    let [columns, rows] = [window.columns, window.rows].map(|side| u32::from(side).min(MAX_SIDE));
    (columns > 0 && rows > 0).then_some(Size::new(columns, rows))
}

/// The pixels that so many cells have, if the terminal tells.
pub(crate) fn pixels_of(cells: Size) -> Option<Size> {
    let window = io::stdout().is_terminal().then(crossterm::terminal::window_size)?.ok()?;
    let across = u32::from(window.width.checked_div(window.columns)?);
    let down = u32::from(window.height.checked_div(window.rows)?);
    (across > 0 && down > 0).then(|| Size::new(cells.width * across, cells.height * down))
}
