//! The `trilane` command, for the package's console script.

use std::ffi::OsString;
use std::process::Command;

use pyo3::prelude::*;

/// Runs the command as all that the process does, and gives its exit status. The `interpreter`
/// starts it again by running `script`.
#[pyfunction]
pub(crate) fn run_command(
    py: Python<'_>,
    arguments: Vec<OsString>,
    interpreter: OsString,
    script: OsString,
) -> u8 {
    let restart = || {
        let mut command = Command::new(&interpreter);
        command.arg(&script);
        Ok(command)
    };
    py.detach(|| trilane_cli::run(arguments, restart))
}
