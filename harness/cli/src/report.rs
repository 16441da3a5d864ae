//! What the user is told, and the exit status. All text that may hold a file's or a user's own
//! words passes through [`printable`].

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::sync::OnceLock;

use anyhow::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle, WeakProgressBar};
use trilane_jobs::{Message, Observer, Unit};

use crate::text::is_dumb_terminal;

/// The run's progress bar, which steps aside for messages.
static PROGRESS: OnceLock<WeakProgressBar> = OnceLock::new();

/// A mistake in the call itself, which ends with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongCall(String);

/// Makes any error, or message, a [`WrongCall`].
pub(crate) fn wrong_call(cause: impl Display) -> Error {
    WrongCall(cause.to_string()).into()
}

/// Returns a [`WrongCall`] unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err($crate::report::wrong_call(format_args!($($message)*)));
        }
    };
}
pub(crate) use require;

/// Escapes whatever could steer a terminal or reorder a line. The escapes are JSON's, so that JSON
/// stays valid.
pub(crate) fn printable(text: impl Display) -> String {
    let mut line = String::new();
    for character in text.to_string().chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            _ = write!(line, "\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line
}

/// Writes our own text to standard output. Unlike `print!`, it does not panic at a closed pipe.
pub(crate) fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.to_string().as_bytes())?;
    Ok(stdout.flush()?)
}

/// Writes anyone's text to standard output, as one line.
pub(crate) fn line(text: impl Display) -> Result<()> {
    print(printable(text) + "\n")
}

/// Tells of something that does not stop the job.
pub(crate) fn note(text: impl Display) {
    message("note", text);
}

/// Tells of a failure, with its causes.
fn error(error: &Error) {
    let causes = error.chain().map(|cause| match cause.downcast_ref::<trilane_jobs::Error>() {
        Some(error) => with_flags(error.message()),
        None => cause.to_string(),
    });
    message("error", Vec::from_iter(causes).join(": "));
}

/// Spells each option of a job as the flag that sets it.
fn with_flags(message: &Message) -> String {
    message.spelled(|field| match field {
        "pictures" => "-o".to_owned(),
        "settings" => "--set".to_owned(),
        "plugin_dirs" => "--plugin-dir".to_owned(),
        _ => format!("--{}", field.replace('_', "-")),
    })
}

fn message(kind: &str, text: impl Display) {
    let line = format!("{kind}: {}\n", printable(text));
    // There is nowhere left to tell of a failure to write this.
    let write = || _ = io::stderr().write_all(line.as_bytes());
    PROGRESS.get().and_then(WeakProgressBar::upgrade).map_or_else(write, |bar| bar.suspend(write));
}

/// Passes a job's notes and failures on to standard error. If that is a terminal, it can show a
/// progress bar there too, until it is dropped.
#[derive(Default)]
pub(crate) struct Reporter {
    shows_progress: bool,
    bar: OnceLock<ProgressBar>,
}

impl Reporter {
    pub(crate) fn new(shows_progress: bool) -> Self {
        Self { shows_progress: shows_progress && !is_dumb_terminal(), bar: OnceLock::new() }
    }
}

impl Observer for Reporter {
    fn note(&self, text: &Message) {
        note(with_flags(text));
    }

    fn failure(&self, error: &trilane_jobs::Error) {
        message("error", with_flags(error.message()));
    }

    fn start(&self, count: u64, unit: Unit) {
        if self.shows_progress && count > 1 {
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {eta} left");
            let bar = ProgressBar::new(count)
                .with_style(style.expect("the template is valid"))
                .with_message(unit.name());
            PROGRESS.get_or_init(|| bar.downgrade());
            self.bar.get_or_init(|| bar);
        }
    }

    fn advance(&self) {
        self.bar.get().inspect(|bar| bar.inc(1));
    }
}

/// Tells why the run failed, and gives its status.
pub(crate) fn failure(failure: Error) -> u8 {
    // This is how clap gives help and the version.
    if let Some(text) = failure.downcast_ref::<clap::Error>() {
        _ = text.print();
        return text.exit_code() as u8;
    }
    if !is_closed_pipe(&failure) {
        error(&failure);
    }
    if is_wrong_call(&failure) { 2 } else { 1 }
}

/// Whether the reader of our output has left, as `head` does. That needs no message.
fn is_closed_pipe(error: &Error) -> bool {
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    error.downcast_ref().is_some_and(is_closed)
        || matches!(error.downcast_ref(), Some(trilane_jobs::Error::ClosedPipe(_)))
}

fn is_wrong_call(error: &Error) -> bool {
    use trilane_jobs::Error::{OutOfRange, WrongCall as WrongJob};
    error.is::<WrongCall>() || matches!(error.downcast_ref(), Some(WrongJob(_) | OutOfRange(_)))
}
