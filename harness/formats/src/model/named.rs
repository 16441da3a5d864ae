//! The files that a model names: materials, textures and buffers.
//!
//! They are found so that no output replaces them. One too many does no harm, so each name is taken
//! in every way that some importer takes it, and whatever cannot be found or read is passed over.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::folder::folder_of;
use super::lookup::Lookup;
use super::{Format, gltf, wrapping};
use crate::text::{Scanner, without_bom};

/// More than any real header of a PLY file.
const HEADER_BYTES: u64 = 1 << 20;
/// No more is read of a material library.
pub(super) const LIBRARY_BYTES: u64 = 64 << 20;
/// More than all the options of a texture map and a long name have together.
const MOST_WORDS: usize = 48;

/// The files that the model in this file names, having read as little of it as will do.
pub(super) fn by_file(model: &Path, format: Format) -> Vec<PathBuf> {
    if matches!(format, Format::Stl | Format::ThreeMf) {
        return Vec::new();
    }
    let start = read_start(model, HEADER_BYTES);
    let file = match gltf::json_end(&start) {
        Some(end) => read_start(model, end),
        None if (start.len() as u64) < HEADER_BYTES || start.starts_with(b"ply") => start,
        None => read_start(model, u64::MAX),
    };
    let Ok((bytes, _)) = wrapping::unzip(&file) else { return Vec::new() };
    match format {
        Format::Gltf => by_uris(&gltf::uris(&bytes), model),
        Format::Obj => by_libraries(libraries(&without_bom(&bytes)), model),
        _ => by_ply_header(&without_bom(&bytes), model),
    }
}

/// The files that a glTF file's URIs stand for.
pub(super) fn by_uris(uris: &[String], model: &Path) -> Vec<PathBuf> {
    let mut lookup = Lookup::default();
    let find = |uri: &String| {
        lookup.find(&[folder_of(model)], &names_of_uri(uri).each_ref().map(|it| &**it))
    };
    uris.iter().flat_map(find).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A URI's path, and then the same as it is spelled, since some writers escape nothing.
pub(super) fn names_of_uri(uri: &str) -> [Cow<'_, [u8]>; 2] {
    let uri = uri.strip_prefix("file://").unwrap_or(uri);
    [percent_encoding::percent_decode_str(uri).into(), uri.as_bytes().into()]
}

/// The libraries that these `mtllib` lines name, and their maps.
pub(super) fn by_libraries(lines: BTreeSet<&[u8]>, model: &Path) -> Vec<PathBuf> {
    let lookup = &mut Lookup::default();
    let mut files = by_lines(lookup, &[folder_of(model)], lines);
    for library in files.clone() {
        let text = read_start(&library, LIBRARY_BYTES);
        let folders = [folder_of(&library), folder_of(model)];
        files.extend(by_lines(lookup, &folders, maps(&without_bom(&text))));
    }
    files.into_iter().collect()
}

pub(super) fn by_ply_header(text: &[u8], model: &Path) -> Vec<PathBuf> {
    let lines = texture_files(text).into_iter().collect();
    by_lines(&mut Lookup::default(), &[folder_of(model)], lines).into_iter().collect()
}

fn by_lines(lookup: &mut Lookup, folders: &[&Path], lines: BTreeSet<&[u8]>) -> BTreeSet<PathBuf> {
    lines.into_iter().flat_map(|line| lookup.find(folders, &names_in(line))).collect()
}

/// Only a regular file is opened, since a pipe would block, or lose what is read from it.
pub(crate) fn read_start(path: &Path, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) {
        let length = metadata.len().min(most);
        _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    }
    bytes
}

/// What follows each `mtllib`. The letter is rare in OBJ, so this is far quicker than going by line.
pub(super) fn libraries(text: &[u8]) -> BTreeSet<&[u8]> {
    let (mut scanner, mut lines) = (Scanner::new(text), BTreeSet::new());
    while let Some(at) = memchr::memchr2(b'm', b'M', scanner.rest()) {
        scanner = Scanner::new(&scanner.rest()[at..]);
        if scanner.word().eq_ignore_ascii_case(b"mtllib") {
            lines.extend(continued_lines(&mut scanner));
        }
    }
    lines
}

/// What follows the keyword of each texture map in a material library.
fn maps(text: &[u8]) -> BTreeSet<&[u8]> {
    const KEYWORDS: [&str; 6] = ["map", "bump", "disp", "decal", "refl", "norm"];
    let (mut scanner, mut lines) = (Scanner::new(text), BTreeSet::new());
    while scanner.more() {
        let mut keyword = Scanner::new(scanner.word());
        if KEYWORDS.iter().any(|start| keyword.eat_any_case(start)) {
            lines.extend(continued_lines(&mut scanner));
        }
        scanner.rest_of_line();
    }
    lines
}

/// The rest of this line, and the lines that a backslash joins to it.
fn continued_lines<'a>(scanner: &mut Scanner<'a>) -> Vec<&'a [u8]> {
    let mut lines = vec![scanner.rest_of_line()];
    while lines.last().is_some_and(|line| line.ends_with(b"\\")) && scanner.more() {
        lines.push(scanner.rest_of_line());
    }
    lines
}

/// What follows each `comment TextureFile` in a PLY header.
pub(super) fn texture_files(text: &[u8]) -> Vec<&[u8]> {
    let (mut scanner, mut lines) = (Scanner::new(text), Vec::new());
    while scanner.more() && !scanner.word().eq_ignore_ascii_case(b"end_header") {
        let is_texture = scanner.more_on_line() && scanner.eat_any_case("TextureFile");
        let rest = scanner.rest_of_line();
        lines.extend(is_texture.then_some(rest));
    }
    lines
}

/// Each run of words in a line. Names hold spaces, and stand among options, comments and each other.
pub(super) fn names_in(line: &[u8]) -> Vec<&[u8]> {
    let words = words(line);
    let longest = if words.len() <= MOST_WORDS { MOST_WORDS } else { 1 };
    let runs = words.iter().enumerate().flat_map(|(i, first)| {
        words[i..].iter().take(longest).map(|last| &line[first.start..last.end])
    });
    runs.chain([line]).collect()
}

/// What the name that starts a line may be, from the longest: quotes, options or a comment may follow.
pub(super) fn leading_names(line: &[u8]) -> Vec<&[u8]> {
    let words = words(line);
    let runs = words.iter().take(MOST_WORDS).rev().map(|last| &line[words[0].start..last.end]);
    runs.chain([line]).collect()
}

fn words(line: &[u8]) -> Vec<Range<usize>> {
    let is_gap = |byte: &u8| *byte <= b' ' || b"\"'#".contains(byte);
    let mut words = Vec::new();
    let mut start = 0;
    for word in line.split(is_gap) {
        words.extend((!word.is_empty()).then_some(start..start + word.len()));
        start += word.len() + 1;
    }
    words
}
