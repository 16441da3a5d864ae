//! What is said of `.npy` files that do not fit a job.

use std::path::Path;

use crate::error::require;
use crate::{Error, Result};

pub(crate) fn require_npy(output: &Path) -> Result<()> {
    let is_npy = output.extension().is_none_or(|it| it.eq_ignore_ascii_case("npy"));
    require!(is_npy, format!("{}: the answers are written as .npy", output.display()));
    Ok(())
}

pub(crate) fn wrong_shape(path: &Path, shape: &[usize], items: &str, expected: &str) -> Error {
    let found = axes(shape, "");
    Error::failed(format_args!("{items} must have shape {expected}, not {found}"))
        .at(path.display())
}

/// A shape as text, with `more` after its last axis.
pub(crate) fn axes(shape: &[usize], more: &str) -> String {
    format!("({}{more})", Vec::from_iter(shape.iter().map(usize::to_string)).join(", "))
}
