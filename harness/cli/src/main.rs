//! The `trilane` command. It parses a call, and wires the kernel, the file formats, the backends
//! and the suite together.

mod args;
mod backends;
mod bench;
mod check;
mod info;
mod live;
mod memory;
mod render;
mod report;
mod stage;
mod text;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::args::{Call, Command};

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

fn main() -> ExitCode {
    memory::watch_other_allocations();
    // With a handler, passing `ulimit -f` is a failed write like a full disk, not a core dump.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());

    Call::from_command_line().and_then(run).map_or_else(report::failure, |()| ExitCode::SUCCESS)
}

fn run(call: Call) -> Result<()> {
    match call.command {
        Command::Render(args) => render::run(&args),
        Command::View(args) => live::view(&args),
        Command::Play(args) => live::play(&args),
        Command::Check(args) => check::run(&args),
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
