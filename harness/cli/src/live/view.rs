//! `trilane view`: draws a frame only when something has changed, and sleeps in between.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use trilane::Size;
use trilane_jobs::shots::{Schedule, Subject, check_view};
use trilane_jobs::{Setting, Side};
use trilane_tui::{Background, Grid, Mode, Style};

use super::display::Display;
use super::frame_rate::FrameRate;
use super::screen::{self, Input, Screen};
use super::smoothing::Smoothing;
use super::viewer::{HELP, Viewer};
use crate::args::{LiveArgs, ViewArgs};
use crate::report::{Reporter, note, print, printable, require, wrong_call};
use crate::text::{self, terminal_size};

const DEFAULT_FPS: f64 = 60.0;
/// The seconds that a model takes to turn once.
const DEFAULT_TURN: f64 = 10.0;
/// How long a rough picture stands still before it is drawn again, smoothly.
const REST: Duration = Duration::from_millis(150);

pub(crate) fn run(args: &LiveArgs) -> Result<()> {
    let ViewArgs { camera, file, look, time } = &args.view;
    require!(
        time.frames.is_none() || file.cameras.is_some(),
        "in a live view, --frames chooses among --cameras"
    );
    require!(camera.views.is_none(), "a live view is turned by its keys: leave out --views");
    let backends = args.backends.options();
    let display = Display::chosen(&backends)?;
    let is_live = text::has_screen();
    let own_settings = if display.is_none() { &backends.settings[..] } else { &[] };
    let style = style(is_live, own_settings)?;

    let mut view = args.view.options()?;
    check_view(&view)?;
    // A model has no motion of its own, so playing it turns it.
    let moves = time.turntable || args.scene.demo.is_some();
    let is_vertical = matches!(camera.side, Some(Side::Top | Side::Bottom));
    view.time.turntable |= args.scene.demo.is_none() && !is_vertical;
    view.time.duration = time.duration.or(Some(DEFAULT_TURN));
    let frames = Schedule::new(&view, &Reporter::default())?;
    view.viewpoint.up = camera.up.or(frames.up());
    let cells = camera.size.or_else(terminal_size).unwrap_or(screen::DEFAULT_SIZE);
    let (width, height) = style.samples(cells.width, cells.height);
    let film = frames.first().film.with_supersample(look.supersample.unwrap_or(1));
    // On a screen, the picture is no larger than the terminal.
    let checked = if is_live { film.check() } else { film.check_size(Size::new(width, height)) };
    checked.map_err(trilane_jobs::Error::from)?;
    let mut subject =
        Subject::open(&args.scene.input_on(args.speed.threads)?, &view, &Reporter::default())?;
    if !is_live {
        subject.pose_for_still();
    }
    let renderer = args.speed.options().renderer()?;
    let mut viewer = Viewer::new(&view, &subject, &frames, renderer, style)?;

    if let Some(display) = display.as_ref().filter(|_| !is_live) {
        let size = camera.size.unwrap_or_else(|| display.size_for(viewer.cells(cells)));
        io::stdout().write_all(&viewer.draw_on(display, size, true)?)?;
        return Ok(io::stdout().flush()?);
    }
    if !is_live {
        let (mut grid, mut text) = (Grid::default(), String::new());
        viewer.paint(viewer.cells(cells), true, &mut grid)?;
        grid.write_text(&mut text);
        return print(text);
    }
    viewer.is_playing = moves;
    let interval = Duration::from_secs_f64(1.0 / time.fps.unwrap_or(DEFAULT_FPS).max(0.001));
    let (screen, rate, grid) = (Screen::open(true)?, FrameRate::default(), Grid::default());
    let smoothing = Smoothing::new(interval);
    Session {
        viewer,
        display,
        screen,
        rate,
        smoothing,
        grid,
        size: camera.size,
        cells,
        showed_help: false,
    }
    .run(interval, time.duration)
}

/// The style of the view's own cells. Half blocks look best, but are nothing without their colours.
fn style(is_live: bool, settings: &[Setting]) -> Result<Style> {
    let has_colors = is_live && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let mode = if has_colors { Mode::HalfBlock } else { Mode::Ramp };
    let mut style = Style { mode, background: Background::Fill(' '), ..Style::default() };
    let mut settings = Vec::from_iter(settings);
    settings.sort_by_key(|setting| Style::KEYS.iter().position(|&key| key == setting.key));
    for Setting { key, value, .. } in settings {
        style.set(key, value).map_err(wrong_call)?;
    }
    if style.mode == Mode::HalfBlock && io::stdout().is_terminal() && text::is_dumb_terminal() {
        note("half blocks need colours, which TERM=dumb rules out, so these are characters");
        style.mode = Mode::Ramp;
    }
    Ok(style)
}

struct Session<'a> {
    viewer: Viewer<'a>,
    display: Option<Display>,
    screen: Screen,
    rate: FrameRate,
    smoothing: Smoothing,
    grid: Grid,
    /// The most cells to use, if the user set that.
    size: Option<Size>,
    /// Those of the picture on the screen.
    cells: Size,
    showed_help: bool,
}

impl Session<'_> {
    /// Shows at most a frame an `interval`. The time starts again after each `period`.
    fn run(mut self, interval: Duration, period: Option<f64>) -> Result<()> {
        let (mut due, mut is_at_rest) = (Instant::now(), true);
        loop {
            let (drawn, was_playing) = (Instant::now(), self.viewer.is_playing);
            let is_smooth = is_at_rest || self.smoothing.keeps_up();
            self.draw(is_smooth)?;
            // Counting from when it was due keeps the rate exact; a late frame is not made up for.
            due = (due + interval).max(drawn);
            let mut is_stale = was_playing;
            let rested = (!is_smooth).then(|| Instant::now() + REST);
            while let Some(input) = self.screen.wait(is_stale.then_some(due).or(rested))? {
                is_stale |= match input {
                    Input::Key(key) => self.viewer.press(key),
                    Input::Mouse(mouse) => self.viewer.point(mouse),
                    Input::Redraw => true,
                    Input::Quit => return Ok(()),
                };
            }
            is_at_rest = !is_stale;
            if was_playing && self.viewer.is_playing {
                self.viewer.time = (self.viewer.time + drawn.elapsed().as_secs_f64())
                    % period.unwrap_or(f64::INFINITY);
            }
        }
    }

    fn draw(&mut self, is_smooth: bool) -> Result<()> {
        let room = self.screen.room();
        let limit = self.size.unwrap_or(room);
        let within = Size::new(limit.width.min(room.width), limit.height.min(room.height));
        let cells = if self.viewer.shows_help { room } else { self.viewer.cells(within) };
        let turns_page = std::mem::replace(&mut self.showed_help, self.viewer.shows_help)
            != self.viewer.shows_help;
        // The screen does not know what a backend has drawn on it.
        if std::mem::replace(&mut self.cells, cells) != cells
            || (turns_page && self.display.is_some())
        {
            self.screen.clear()?;
        }
        if self.viewer.shows_help {
            self.grid.set_text(cells.width, cells.height, HELP);
            return self.screen.show(&mut self.grid, " any key goes back");
        }
        let started = Instant::now();
        let picture = match &self.display {
            Some(display) => {
                let pixels = self.size.filter(|_| !display.counts_cells());
                let size = pixels.unwrap_or_else(|| display.size_for(cells));
                Some(self.viewer.draw_on(display, size, is_smooth)?)
            }
            None => self.viewer.paint(cells, is_smooth, &mut self.grid).map(|()| None)?,
        };
        self.smoothing.count(started.elapsed(), is_smooth);
        self.rate.count(started.elapsed(), self.viewer.is_playing);
        let status = self.status();
        match picture {
            Some(bytes) => self.screen.show_bytes(&bytes, &status),
            None => self.screen.show(&mut self.grid, &status),
        }
    }

    fn status(&self) -> String {
        let viewer = &self.viewer;
        let name = viewer
            .view_name()
            .map_or(String::new(), |name| format!("{} (n, p) | ", printable(name)));
        let space = if viewer.is_playing { "pause" } else { "play" };
        let other = if viewer.shows_depth { "luma" } else { "depth" };
        let depth = if self.display.is_none() { format!("  d {other}") } else { String::new() };
        format!(
            " {} | {name}q quit  ? help  arrows orbit  +/- zoom  space {space}{depth}",
            self.rate.text
        )
    }
}
