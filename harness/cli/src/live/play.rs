//! `trilane play`: reads a frame at a time, and shows each when it is due.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossterm::event::KeyCode;
use trilane_tui::{Grid, Header, Reader, Timing};

use super::screen::{Input, Screen};
use crate::args::PlayArgs;
use crate::report::{print, require};
use crate::text::has_screen;

const STANDARD_INPUT: &str = "-";

pub(crate) fn run(args: &PlayArgs) -> Result<()> {
    let path = args.file.as_path();
    require!(
        !args.repeat || path != STANDARD_INPUT,
        "--loop needs a file, which can be read again"
    );
    let (header, mut frames) = open(path)?;
    let timing = match header.sequence {
        // A still is read to its end, so that nothing is shown of a malformed one.
        None => return print(frames.collect::<Result<String>>()?),
        Some(timing) if !args.once && timing.frames > 0 => timing,
        Some(_) => {
            return print(
                frames
                    .next()
                    .with_context(|| format!("{}: it has no frames", path.display()))??,
            );
        }
    };
    let mut screen = has_screen().then(|| Screen::open(false)).transpose()?;
    let mut clock = Clock { timing, due: Instant::now() };
    let mut last = String::new();
    'playing: loop {
        for (number, frame) in (1..).zip(frames) {
            let gap = if last.is_empty() { "" } else { "\n" };
            last = frame?;
            clock.tick();
            if let Some(screen) = &mut screen {
                if !hold(screen, &mut clock, header, &last, number)? {
                    break 'playing;
                }
            } else {
                print(format_args!("{gap}{last}"))?;
                thread::sleep(clock.due.saturating_duration_since(Instant::now()));
            }
        }
        if !args.repeat {
            break;
        }
        frames = open(path)?.1;
    }
    // The screen takes its picture with it, so the last one is printed to stay.
    screen.map(drop).map_or(Ok(()), |()| print(last))
}

fn open(path: &Path) -> Result<(Header, impl Iterator<Item = Result<String>>)> {
    let name = || path.display().to_string();
    let input: Box<dyn BufRead> = if path == STANDARD_INPUT {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(path).with_context(name)?))
    };
    let reader = Reader::new(input).with_context(name)?;
    Ok((reader.header(), reader.map(move |frame| frame.with_context(name))))
}

struct Clock {
    timing: Timing,
    /// When the frame that is shown gives way to the next.
    due: Instant,
}

impl Clock {
    fn tick(&mut self) {
        self.due = (self.due + Duration::from_secs(1) / self.timing.fps).max(Instant::now());
    }
}

/// Shows a frame until its time is up. It gives false if the user quits first.
fn hold(
    screen: &mut Screen,
    clock: &mut Clock,
    header: Header,
    frame: &str,
    number: u64,
) -> Result<bool> {
    let (mut grid, mut is_paused) = (Grid::default(), false);
    loop {
        let room = screen.room();
        grid.set_text(header.columns.min(room.width), header.rows.min(room.height), frame);
        let Timing { fps, frames } = clock.timing;
        let space = if is_paused { "play" } else { "pause" };
        screen
            .show(&mut grid, &format!(" {number}/{frames} at {fps} fps | q quit  space {space}"))?;
        match screen.wait((!is_paused).then_some(clock.due))? {
            None => return Ok(true),
            Some(Input::Quit) => return Ok(false),
            Some(Input::Key(key)) if key.code == KeyCode::Char(' ') => is_paused ^= true,
            Some(_) => {}
        }
    }
}
