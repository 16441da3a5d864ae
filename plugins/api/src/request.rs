//! Opening a backend: what it is asked for, and what it answers.

use std::ffi::CStr;
use std::fmt::Display;
use std::ops::BitOr;
use std::str::FromStr;

use crate::{Result, abi};

/// An option that a backend declares, for `--set NAME.KEY=VALUE`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct Setting(pub(crate) abi::Setting);

impl Setting {
    /// Declares `key`, with its value when the user gives none and one line of help.
    pub const fn new(key: &'static CStr, default: &'static CStr, help: &'static CStr) -> Self {
        let (key, default_value, help) = (key.as_ptr(), default.as_ptr(), help.as_ptr());
        Self(abi::Setting { key, default_value, help })
    }
}

/// The length and rate of a sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sequence {
    /// The number of frames, at least 1.
    pub frames: u64,
    /// Frames a second.
    pub fps: f64,
}

/// The job, as the user asked for it.
#[derive(Clone, Debug)]
pub struct Request {
    /// The width in the backend's own unit, such as pixels or cells. At least 1.
    pub width: u32,
    /// The height, likewise.
    pub height: u32,
    /// `None` for a still.
    pub sequence: Option<Sequence>,
    /// The file's extension in lower case, or empty if there is no file name.
    pub format: String,
    /// The user's text, perhaps empty. It needs escaping wherever it is written.
    pub title: String,
    /// The wants that this host has for this scene. To want any other is an error.
    pub offers: Wants,
    pub(crate) options: Vec<(String, String)>,
}

impl Request {
    /// Parses the value of a declared option. The error names the key and the value.
    pub fn option<T: FromStr<Err: Display>>(&self, key: &str) -> Result<T> {
        let (_, value) = (self.options.iter().find(|(declared, _)| declared == key))
            .ok_or_else(|| format!("the option `{key}` was never declared"))?;
        value.parse().map_err(|why| format!("option {key}={value:?}: {why}").into())
    }

    /// A target of square samples at the requested size.
    pub fn target(&self, wants: Wants) -> Target {
        Target { width: self.width, height: self.height, aspect: 1.0, wants }
    }
}

/// What the host is to render for a backend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// Samples across.
    pub width: u32,
    /// Samples down.
    pub height: u32,
    /// A sample's width divided by its height.
    pub aspect: f32,
    /// The parts of a [`Frame`](crate::Frame) to fill in. Nothing else is computed.
    pub wants: Wants,
}

/// A set of the parts of a [`Frame`](crate::Frame). Combine them with `|`.
///
/// Motion blur, lens distortion and per-pixel shadows are in no draw list, so a backend that wants
/// the list but neither luma nor RGBA is refused for them. A list has no cut-outs either: its
/// triangles are whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wants(pub u32);

impl Wants {
    /// The triangles.
    pub const DRAW_LIST: Self = Self(1);
    /// The luma plane.
    pub const LUMA: Self = Self(2);
    /// The coverage plane.
    pub const COVERAGE: Self = Self(4);
    /// The depth plane.
    pub const DEPTH: Self = Self(8);
    /// The plane of object ids.
    pub const OBJECT_IDS: Self = Self(16);
    /// The plane of face ids.
    pub const FACE_IDS: Self = Self(32);
    /// The plane of normals. Older hosts lack it: see [`Request::offers`].
    pub const NORMALS: Self = Self(64);
    /// The picture in colour. It is offered only if the scene has colours: otherwise luma is the
    /// whole picture.
    pub const RGBA: Self = Self(128);
    /// With the triangles, a colour for each. It is offered when [`Wants::RGBA`] is.
    pub const LIST_COLORS: Self = Self(256);
    /// The six parts that all hosts have, for every scene. To want all that this one has, use
    /// [`Request::offers`].
    pub const ALL: Self = Self(63);
    /// Every part that this version knows. No request offers more.
    pub const KNOWN: Self = Self(511);

    /// Whether all of `parts` are in the set.
    pub fn contains(self, parts: Self) -> bool {
        self.0 & parts.0 == parts.0
    }
}

impl BitOr for Wants {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
