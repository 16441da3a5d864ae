//! What the user is told, and the exit status. All text that may hold a file's or a user's own
//! words passes through [`printable`].

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle, WeakProgressBar};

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
pub(crate) fn error(error: &Error) {
    let can_salvage = error.downcast_ref().is_some_and(trilane_formats::Error::can_salvage);
    let hint = if can_salvage { " (--salvage reads what there is)" } else { "" };
    message("error", format_args!("{error:#}{hint}"));
}

fn message(kind: &str, text: impl Display) {
    let line = format!("{kind}: {}\n", printable(text));
    // There is nowhere left to tell of a failure to write this.
    let write = || _ = io::stderr().write_all(line.as_bytes());
    PROGRESS.get().and_then(WeakProgressBar::upgrade).map_or_else(write, |bar| bar.suspend(write));
}

/// A bar that counts `things` if standard error is a terminal, and leaves it when dropped.
pub(crate) fn progress(count: u64, things: &'static str) -> ProgressBar {
    if is_dumb_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}, {eta} left");
    let bar = ProgressBar::new(count)
        .with_style(style.expect("the template is valid"))
        .with_message(things);
    PROGRESS.get_or_init(|| bar.downgrade());
    bar
}

/// Tells why the run failed, and gives its status.
pub(crate) fn failure(failure: Error) -> ExitCode {
    if !is_closed_pipe(&failure) {
        error(&failure);
    }
    ExitCode::from(if is_wrong_call(&failure) { 2 } else { 1 })
}

/// Whether the reader of our output has left, as `head` does. That needs no message.
pub(crate) fn is_closed_pipe(error: &Error) -> bool {
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    error.downcast_ref().is_some_and(is_closed)
        || error.downcast_ref().is_some_and(trilane_formats::Error::is_broken_pipe)
        || error.downcast_ref().is_some_and(trilane_registry::Error::is_broken_pipe)
}

fn is_wrong_call(error: &Error) -> bool {
    use trilane_registry::Error as Registry;
    let is_setting =
        |error: &_| matches!(error, trilane::Error::Invalid { .. } | trilane::Error::Size(_));
    match error.downcast_ref() {
        Some(Registry::Render(error)) => is_setting(error),
        Some(
            Registry::UnknownBackend { .. }
            | Registry::UnknownExtension { .. }
            | Registry::UnknownOption { .. },
        ) => true,
        _ => error.is::<WrongCall>() || error.downcast_ref().is_some_and(is_setting),
    }
}

/// A count and its noun, such as "1 view" or "2 views".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
