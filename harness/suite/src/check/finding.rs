//! What a check found.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of checking one engine or backend on one scene. It displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The engine's or backend's name.
    pub subject: String,
    /// The workload's name.
    pub scene: String,
    /// How it went.
    pub verdict: Verdict,
}

/// How a subject compares with the scalar reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// Bit for bit.
    Matches,
    /// A backend keeps to the tolerance that it declared, which the text states.
    Within(String),
    /// A backend ran, but gave nothing to compare.
    NothingHandedBack,
    /// It drew something else.
    Differs(Mismatch),
    /// It returned an error, crashed or hung.
    Failed(String),
}

/// The first place where a subject departs from the reference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mismatch {
    pub(super) text: String,
    pub(super) png: Option<Vec<u8>>,
}

impl Mismatch {
    /// Says which run it was in.
    pub(super) fn during(self, run: impl fmt::Display) -> Self {
        Self { text: format!("{run}: {}", self.text), ..self }
    }
}

impl Finding {
    /// Whether the check as a whole fails because of it.
    pub fn is_failure(&self) -> bool {
        matches!(self.verdict, Verdict::Differs(_) | Verdict::Failed(_))
    }

    /// If pixels differ, a PNG of the reference in grey with those pixels in red.
    pub fn difference_png(&self) -> Option<&[u8]> {
        match &self.verdict {
            Verdict::Differs(mismatch) => mismatch.png.as_deref(),
            _ => None,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} on {}: {}",
            self.subject.escape_debug(),
            self.scene.escape_debug(),
            self.verdict
        )
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Matches => f.write_str("matches bit for bit"),
            Self::Within(tolerance) => write!(f, "matches within {tolerance}"),
            Self::NothingHandedBack => f.write_str("ran, but hands nothing back to compare"),
            Self::Differs(mismatch) => write!(f, "DIFFERS in {}", mismatch.text),
            Self::Failed(reason) => write!(f, "FAILED: {reason}"),
        }
    }
}
