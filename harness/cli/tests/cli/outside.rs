//! Tests that need Python's libraries.

use std::path::PathBuf;

use crate::sandbox::{Outcome, Sandbox, TRILANE};

#[test]
#[ignore = "needs python3 with NumPy, Pillow and OpenCV"]
fn numpy_pillow_and_opencv_read_what_is_written() {
    let (sandbox, package) = (Sandbox::new(), PathBuf::from(env!("CARGO_MANIFEST_DIR")));
    let mut python = sandbox.program("python3");
    python
        .arg(package.join("tests/cli/readers.py"))
        .arg(TRILANE)
        .arg(package.join("../../docs/calibrated-cameras.md"));
    let outcome = Outcome::of(&mut python);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}
