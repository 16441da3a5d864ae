//! An output's name, which may stand for a file for each frame, view or model.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

const NUMBER: &str = "{}";
const NAME: &str = "{name}";
const PATH: &str = "{path}";
const FILE: &str = "{file}";

#[derive(Clone, Debug)]
pub(crate) struct Template(PathBuf);

/// What the placeholders stand for.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub number: u64,
    /// The stem of the view's image or of the model, after the folders that tell it from others.
    pub path: &'a Path,
    /// The model's file name, which tells `a.obj` from `a.stl`.
    pub file: &'a OsStr,
}

impl Template {
    pub(crate) fn new(name: impl Into<PathBuf>) -> Self {
        Self(name.into())
    }

    /// In lower case, and empty if there is none.
    pub(crate) fn extension(&self) -> String {
        self.0.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(crate) fn is_standard_output(&self) -> bool {
        self.0 == Path::new("-") || self.0 == Path::new("/dev/stdout")
    }

    pub(crate) fn has_placeholder(&self) -> bool {
        self.has_number() || self.has_name() || self.has_file()
    }

    pub(super) fn has_number(&self) -> bool {
        self.text().contains(NUMBER)
    }

    /// Whether it names the view or model, with or without its folders.
    pub(super) fn has_name(&self) -> bool {
        self.text().contains(NAME) || self.has_path()
    }

    pub(super) fn has_path(&self) -> bool {
        self.text().contains(PATH)
    }

    pub(super) fn has_file(&self) -> bool {
        self.text().contains(FILE)
    }

    /// A name that is not Unicode has no placeholders.
    fn text(&self) -> &str {
        self.0.to_str().unwrap_or_default()
    }

    /// Fills in the placeholders in one sweep, so that braces in a user's own names stay braces.
    pub(super) fn fill(&self, fields: Fields) -> PathBuf {
        let Some(mut rest) = self.0.to_str() else { return self.0.clone() };
        let number = format!("{:06}", fields.number);
        let values = [
            (NUMBER, OsStr::new(&number)),
            (NAME, fields.path.file_name().unwrap_or_default()),
            (PATH, fields.path.as_os_str()),
            (FILE, fields.file),
        ];
        let mut path = OsString::new();
        while let Some(brace) = rest.find('{') {
            let known = values.into_iter().find(|(key, _)| rest[brace..].starts_with(key));
            let (key, value) = known.unwrap_or(("{", OsStr::new("{")));
            path.extend([OsStr::new(&rest[..brace]), value]);
            rest = &rest[brace + key.len()..];
        }
        path.push(rest);
        path.into()
    }
}

impl fmt::Display for Template {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == Path::new("-") {
            formatter.write_str("standard output")
        } else {
            self.0.display().fmt(formatter)
        }
    }
}

/// A model's file name without its extension, or both of those of `part.stl.gz`. It is never `..`.
pub(crate) fn model_stem(path: &Path) -> &OsStr {
    let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let inner = path.file_stem().filter(|_| is_gzip).map_or(path, Path::new);
    let stem = inner.file_stem().filter(|&stem| stem != "." && stem != "..");
    stem.or(path.file_name()).unwrap_or_default()
}
