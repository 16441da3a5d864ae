//! The `trilane` command. It parses a call, reports how it goes, and runs the live terminal. The
//! work is done by `trilane-jobs` and `trilane-suite`.
//!
//! It is a library only so that another program, such as Python, can serve as its `main`.

mod args;
mod backends;
mod bench;
mod check;
mod info;
mod live;
mod memory;
mod render;
mod report;
mod text;

use std::ffi::OsString;
use std::{io, process};

use anyhow::Result;
use clap::CommandFactory;
use trilane_formats::OutputFile;

use crate::args::{Call, Command};
pub use crate::memory::Allocator;

/// Runs the command, and gives its exit status. `args` leave out the program's name.
///
/// `restart` gives a process that would run this command again, to which arguments are added.
/// `check` runs each backend in one.
///
/// Call it once, as all that the process does: it prints, and installs signal handlers and a panic
/// hook.
pub fn run(
    args: impl IntoIterator<Item = impl Into<OsString>>,
    restart: impl Fn() -> io::Result<process::Command>,
) -> u8 {
    memory::watch_other_allocations();
    OutputFile::clean_up_on_signals();
    // With a handler, passing `ulimit -f` is a failed write like a full disk, not a core dump.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());

    let args = Vec::from_iter(args.into_iter().map(Into::into));
    let outcome = trilane::with_default_float_mode(|| dispatch(&args, &restart));
    outcome.map_or_else(report::failure, |()| 0)
}

fn dispatch(words: &[OsString], restart: check::Restart) -> Result<()> {
    match Call::parse_words(words)?.command {
        Command::Render(args) => render::run(&args),
        Command::Visible(args) => Ok(args.job()?.run_with(&report::Reporter::new(true))?),
        Command::Interpolate(args) => args.run(),
        Command::Accumulate(args) => args.run(),
        Command::View(args) => live::view(&args),
        Command::Play(args) => live::play(&args),
        Command::Check(args) => check::run(&args, &words[1..], restart),
        Command::Bench(args) => bench::run(&args),
        Command::Backends(args) => backends::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Call::command(), "trilane", &mut script);
            report::print(String::from_utf8(script)?)
        }
    }
}
