//! The sizes and styles of pictures made of character cells.

use std::env;
use std::io::{self, IsTerminal};

use anyhow::Result;
use trilane::Size;
use trilane_tui::{MAX_SIDE, Mode, Style};

use crate::args::Setting;
use crate::report::{note, wrong_call};
use crate::stage::aspect_of;

/// The name of the backend that draws text.
pub(crate) const BACKEND: &str = "tui";

/// Whether the terminal, if there is one, shows escape sequences instead of obeying them.
pub(crate) fn is_dumb_terminal() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// Whether standard output is a terminal that can be drawn on.
pub(crate) fn has_screen() -> bool {
    io::stdout().is_terminal() && !is_dumb_terminal()
}

/// Whether `style` must give way to characters, if it goes to standard output. A note says so.
pub(crate) fn lacks_greys_for(style: &Style) -> bool {
    let lacks = style.mode == Mode::HalfBlock && io::stdout().is_terminal() && is_dumb_terminal();
    if lacks {
        note("half blocks need colours, which TERM=dumb rules out, so these are characters");
    }
    lacks
}

/// The columns and rows of standard output, if it is a terminal that knows them.
pub(crate) fn terminal_size() -> Option<Size> {
    let window = io::stdout().is_terminal().then(crossterm::terminal::window_size)?.ok()?;
    let [columns, rows] = [window.columns, window.rows].map(|side| u32::from(side).min(MAX_SIDE));
    (columns > 0 && rows > 0).then_some(Size::new(columns, rows))
}

/// The most cells within `room` that have the shape of a picture of `pixels`.
pub(crate) fn fit_cells(pixels: Size, room: Size, style: &Style) -> Size {
    let columns_per_row = aspect_of(pixels) / f64::from(style.cell_aspect);
    let rows = f64::from(room.height).min(f64::from(room.width) / columns_per_row);
    let [columns, rows] = [rows * columns_per_row, rows].map(|side| (side.round() as u32).max(1));
    Size::new(columns, rows)
}

/// Applies each `--set tui.KEY=VALUE` to a style.
pub(crate) fn styled(mut style: Style, settings: &[Setting]) -> Result<Style> {
    for Setting { key, value, .. } in settings.iter().filter(|setting| setting.backend == BACKEND) {
        style.set(key, value).map_err(wrong_call)?;
    }
    Ok(style)
}
