//! Vertices and triangles as nearly all writers spell them, which are most of a file's bytes.
//!
//! To match their text directly is several times as fast as to parse it as XML. Whatever is spelt in
//! any other way, or is wrong, is left to the parser.

use trilane::glam::DVec3;

use super::package::Tag;
use crate::text::Scanner;

/// Takes the element that `text` starts with, after any space, if it is one of those.
#[inline(always)]
pub(super) fn take(text: &mut &[u8]) -> Option<Tag<'static>> {
    let mut rest = text.trim_ascii_start();
    let tag = if let Some(values) = rest.strip_prefix(b"<triangle v1=\"") {
        rest = values;
        let first = index(&mut rest, b"\" v2=\"")?;
        Tag::Triangle([first, index(&mut rest, b"\" v3=\"")?, index(&mut rest, b"\"")?])
    } else {
        rest = rest.strip_prefix(b"<vertex x=\"")?;
        let (x, y) = (number(&mut rest, b"\" y=\"")?, number(&mut rest, b"\" z=\"")?);
        Tag::Vertex(DVec3::new(x, y, number(&mut rest, b"\"")?))
    };
    *text = rest.strip_prefix(b" ").unwrap_or(rest).strip_prefix(b"/>")?;
    Some(tag)
}

#[inline(always)]
fn index(text: &mut &[u8], then: &[u8]) -> Option<u32> {
    let mut scanner = Scanner::new(text);
    let index = scanner.digits()?.try_into().ok()?;
    *text = scanner.rest().strip_prefix(then)?;
    Some(index)
}

#[inline(always)]
fn number(text: &mut &[u8], then: &[u8]) -> Option<f64> {
    let (number, length) = fast_float2::parse_partial(*text).ok()?;
    *text = text[length..].strip_prefix(then)?;
    Some(number)
}
