//! trilane beside llvmpipe and Embree. Run it with `--help`.

use std::alloc::System;
use std::process::ExitCode;

use cap::Cap;
use clap::Parser;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

fn main() -> ExitCode {
    match trilane_benches::compare(&Parser::parse(), || HEAP.allocated()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
