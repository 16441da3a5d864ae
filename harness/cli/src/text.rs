//! The sizes and styles of pictures made of character cells.

use std::env;
use std::io::{self, IsTerminal};

use anyhow::Result;
use trilane::Size;
use trilane_jobs::Setting;
use trilane_registry::Backend;
use trilane_tui::{MAX_SIDE, Mode, Style, Tui};

use crate::report::{note, wrong_call};

/// The backend whose options are a [`Style`].
pub(crate) fn own_backend() -> Backend {
    Backend::linked::<Tui>()
}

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

/// The pixels that so many cells have, if the terminal tells.
pub(crate) fn pixels_of(cells: Size) -> Option<Size> {
    let window = io::stdout().is_terminal().then(crossterm::terminal::window_size)?.ok()?;
    let across = u32::from(window.width.checked_div(window.columns)?);
    let down = u32::from(window.height.checked_div(window.rows)?);
    (across > 0 && down > 0).then(|| Size::new(cells.width * across, cells.height * down))
}

/// Applies each `--set tui.KEY=VALUE` to a style.
pub(crate) fn styled(mut style: Style, settings: &[Setting]) -> Result<Style> {
    for (key, value) in Setting::all_for(&own_backend(), settings) {
        style.set(&key, &value).map_err(wrong_call)?;
    }
    Ok(style)
}
