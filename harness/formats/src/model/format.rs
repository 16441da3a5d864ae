//! The kinds of model file, and how to tell them by name or by content.

use std::path::Path;
use std::str::FromStr;

use super::wrapping::{GZIP_SIGNATURE, refuse_impostor};
use super::{named, stl};
use crate::error::{Error, Result, bail, quoted};
use crate::text::{Scanner, without_bom};

/// A kind of model file.
///
/// It parses from any of [`Format::EXTENSIONS`], in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Wavefront OBJ.
    Obj,
    /// STL, ASCII or binary.
    Stl,
    /// PLY, ASCII or binary in either byte order.
    Ply,
    /// glTF 2, as JSON or as GLB.
    Gltf,
    /// The 3D Manufacturing Format, which slicers also save their projects in.
    ThreeMf,
}

/// So much of a file's start tells its format.
const TELLING_BYTES: usize = 1 << 16;

impl Format {
    /// The extensions of model files, without their dots.
    pub const EXTENSIONS: &[&str] = &["obj", "stl", "ply", "gltf", "glb", "3mf"];

    /// The format that a file's extension stands for, in any letter case. A last `.gz` is passed over.
    pub fn of(path: &Path) -> Option<Self> {
        Self::of_extension(without_gz(path).extension()?.to_str()?)
    }

    fn of_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "gltf" | "glb" => Some(Self::Gltf),
            "3mf" => Some(Self::ThreeMf),
            _ => None,
        }
    }

    /// The format that a file's start shows, so that a large file of another kind is not read whole.
    /// It is `None` for a pipe or a gzip file, which has to be read first.
    pub(super) fn of_file(path: &Path) -> Result<Option<Self>> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            bail!("this is a folder, not a model file");
        }
        let start = named::read_start(path, TELLING_BYTES as u64);
        if !metadata.is_file() || start.starts_with(GZIP_SIGNATURE) {
            return Ok(None);
        }
        Self::of_content(&start, metadata.len()).map(Some)
    }

    /// The format of a file that starts so and is so long, where that leaves no doubt.
    pub(super) fn of_content(start: &[u8], length: u64) -> Result<Self> {
        let text = without_bom(&start[..start.len().min(TELLING_BYTES)]);
        let mut scanner = Scanner::new(&text);
        scanner.more();
        let has = |words: &[u8]| memchr::memmem::find(&text, words).is_some();
        Ok(match &scanner.word().to_ascii_lowercase()[..] {
            _ if stl::has_binary_length(start, length) => Self::Stl,
            _ if start.starts_with(b"PK\x03\x04") => Self::ThreeMf,
            _ if start.starts_with(b"glTF") => Self::Gltf,
            [b'{', ..] if has(b"\"asset\"") || has(b"\"accessors\"") => Self::Gltf,
            b"ply" if !scanner.more_on_line() => Self::Ply,
            _ if stl::is_ascii(&text) => Self::Stl,
            _ if is_obj(&text) => Self::Obj,
            _ => {
                refuse_impostor(start, None)?;
                bail!("unknown kind of model file: expected {}", extensions("."))
            }
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::of_extension(name.trim_start_matches('.')) {
            Some(format) => Ok(format),
            None => bail!("unknown model format {}: expected {}", quoted(name), extensions("")),
        }
    }
}

/// The known extensions, as a message lists them.
fn extensions(dot: &str) -> String {
    let (last, others) = Format::EXTENSIONS.split_last().unwrap_or((&"", &[]));
    format!("{dot}{} or {dot}{last}", others.join(&format!(", {dot}")))
}

/// OBJ has no signature. But no other text has only its opening statements before a vertex.
fn is_obj(text: &[u8]) -> bool {
    let mut scanner = Scanner::new(text);
    while scanner.more() {
        match &scanner.word().to_ascii_lowercase()[..] {
            b"v" => return scanner.more_on_line() && scanner.peek().is_some_and(starts_number),
            [b'#', ..] | b"mtllib" | b"usemtl" | b"o" | b"g" | b"s" | b"vn" | b"vt" => {}
            _ => return false,
        }
        scanner.rest_of_line();
    }
    false
}

fn starts_number(byte: u8) -> bool {
    byte.is_ascii_digit() || b"+-.".contains(&byte)
}

pub(super) fn without_gz(path: &Path) -> &Path {
    let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    path.file_stem().filter(|_| is_gzip).map_or(path, Path::new)
}
