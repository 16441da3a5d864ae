//! The `trilane` program.

use std::env;
use std::process::{Command, ExitCode};

#[global_allocator]
static ALLOCATOR: trilane_cli::Allocator = trilane_cli::Allocator;

fn main() -> ExitCode {
    trilane_cli::run(env::args_os().skip(1), || env::current_exe().map(Command::new)).into()
}
