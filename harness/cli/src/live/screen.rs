//! The terminal as a screen with a status line. It is put back as it was however the program
//! ends: by returning, by a panic or by a signal.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;
use std::{mem, panic, thread};

use anyhow::{Context, Result};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEvent};
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use trilane::Size;
use trilane_tui::Grid;

use crate::text::terminal_size;

/// For a terminal that does not know its size.
pub(super) const DEFAULT_SIZE: Size = Size::new(80, 24);
const NO_THREAD: &str = "ran out of memory or threads to watch the terminal with";

pub(super) enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// The screen has a new size or has been lost, and must be drawn again.
    Redraw,
    Quit,
}

pub(super) struct Screen {
    inputs: Receiver<Input>,
    size: Size,
    shown: Grid,
    status: String,
}

impl Screen {
    /// With `mouse`, the terminal reports drags instead of selecting text.
    pub(super) fn open(mouse: bool) -> Result<Self> {
        let (sender, inputs) = mpsc::channel();
        let usual_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            leave();
            usual_hook(info);
        }));
        #[cfg(unix)]
        watch_signals(mouse, sender.clone()).context(NO_THREAD)?;
        let size = terminal_size().unwrap_or(DEFAULT_SIZE);
        let screen = Self { inputs, size, shown: Grid::default(), status: String::new() };
        enter(mouse).context("cannot take over the terminal")?;
        thread::Builder::new().spawn(move || forward_events(&sender)).context(NO_THREAD)?;
        Ok(screen)
    }

    /// The cells that a picture can fill.
    pub(super) fn room(&self) -> Size {
        Size::new(self.size.width, (self.size.height - 1).max(1))
    }

    /// Sends what differs from the last picture, and leaves that one in `grid` to be reused.
    pub(super) fn show(&mut self, grid: &mut Grid, status: &str) -> Result<()> {
        let mut changes = String::new();
        grid.write_changes(&self.shown, &mut changes);
        mem::swap(grid, &mut self.shown);
        self.send(changes.into_bytes(), status)
    }

    /// Shows a backend's own picture, from the top left corner.
    pub(super) fn show_bytes(&mut self, picture: &[u8], status: &str) -> Result<()> {
        let mut bytes = Vec::new();
        queue!(bytes, cursor::MoveTo(0, 0))?;
        // A raw terminal does not return at a line's end, and a last one could scroll it.
        let lines = picture.strip_suffix(b"\n").unwrap_or(picture).split(|&byte| byte == b'\n');
        bytes.extend(Vec::from_iter(lines).join(b"\r\n".as_slice()));
        queue!(bytes, SetAttribute(Attribute::Reset))?;
        self.send(bytes, status)
    }

    fn send(&mut self, mut bytes: Vec<u8>, status: &str) -> Result<()> {
        if status != self.status && self.size.height > 1 {
            let width = self.size.width as usize;
            queue!(
                bytes,
                cursor::MoveTo(0, self.size.height as u16 - 1),
                SetAttribute(Attribute::Reverse)
            )?;
            queue!(
                bytes,
                Print(format_args!("{status:width$.width$}")),
                SetAttribute(Attribute::Reset)
            )?;
            status.clone_into(&mut self.status);
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(&bytes)?;
        Ok(stdout.flush()?)
    }

    /// Blanks the screen, so that the next picture is sent whole.
    pub(super) fn clear(&mut self) -> Result<()> {
        (self.shown, self.status) = Default::default();
        Ok(queue!(io::stdout(), Clear(ClearType::All))?)
    }

    /// Sleeps until there is input, or until the deadline if there is one.
    pub(super) fn wait(&mut self, deadline: Option<Instant>) -> Result<Option<Input>> {
        let input = match deadline {
            Some(deadline) => {
                self.inputs.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
            }
            None => Some(self.inputs.recv()?),
        };
        if let Some(Input::Redraw) = input {
            self.size = terminal_size().unwrap_or(DEFAULT_SIZE);
            self.clear()?;
        }
        Ok(input)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn enter(mouse: bool) -> io::Result<()> {
    terminal::enable_raw_mode()?;
    if mouse {
        queue!(io::stdout(), event::EnableMouseCapture)?;
    }
    execute!(
        io::stdout(),
        terminal::EnterAlternateScreen,
        terminal::DisableLineWrap,
        cursor::Hide,
        Clear(ClearType::All)
    )
}

/// Undoes [`enter`], once. A terminal that has gone cannot be put back, so errors are passed over.
pub(crate) fn leave() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        _ = queue!(io::stdout(), event::DisableMouseCapture, SetAttribute(Attribute::Reset));
        _ = execute!(
            io::stdout(),
            cursor::Show,
            terminal::EnableLineWrap,
            terminal::LeaveAlternateScreen
        );
        _ = terminal::disable_raw_mode();
    }
}

fn forward_events(sender: &Sender<Input>) {
    while let Ok(event) = event::read() {
        let input = match event {
            Event::Key(key) if !key.is_release() => key_input(key),
            Event::Mouse(mouse) => Some(Input::Mouse(mouse)),
            Event::Resize(..) => Some(Input::Redraw),
            _ => None,
        };
        _ = input.map(|input| sender.send(input));
    }
    _ = sender.send(Input::Quit);
}

/// A raw terminal sends the control keys like any other, so their usual meanings are given here.
fn key_input(key: KeyEvent) -> Option<Input> {
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Char('q' | 'Q') | KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => {
            Some(Input::Quit)
        }
        (KeyCode::Char('l'), true) => Some(Input::Redraw),
        #[cfg(unix)]
        (KeyCode::Char('z'), true) => {
            _ = signal_hook::low_level::raise(signal_hook::consts::SIGTSTP);
            None
        }
        _ => Some(Input::Key(key)),
    }
}

/// Gives the terminal back before a signal ends or stops the process, even within a slow frame.
#[cfg(unix)]
fn watch_signals(mouse: bool, sender: Sender<Input>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            // The lock keeps any further frame off the screen that the shell gets back.
            let _stdout = io::stdout().lock();
            leave();
            _ = signal_hook::low_level::emulate_default_handler(signal);
            // Only a process that was stopped, and has been continued, comes here.
            _ = sender.send(enter(mouse).map_or(Input::Quit, |()| Input::Redraw));
        }
    })?;
    Ok(())
}
