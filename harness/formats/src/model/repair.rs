//! What the text formats share of files that are not as they should be.

use super::Reading;
use crate::error::{Error, Result};
use crate::text::Scanner;

/// The text without its last line, unless that has its end.
pub(super) fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)]
}

/// The text as far as it can be trusted, and the fault if NUL bytes stand where some of it was.
///
/// A crash or a broken download leaves runs of them. Harmless ones pad the file's end, or stand in a
/// name: `is_name` tells that from the line so far and the length of the run.
pub(super) fn before_nuls(
    text: &[u8],
    is_name: impl Fn(&[u8], usize) -> bool,
) -> (&[u8], Option<Error>) {
    /// A longer run may have been the last lines.
    const PADDING: usize = 16;
    let (mut end, mut line_start) = (0, 0);
    while let Some(start) = memchr::memchr(0, &text[end..]).map(|at| end + at) {
        if let Some(at) = memchr::memrchr2(b'\n', b'\r', &text[end..start]) {
            line_start = end + at + 1;
        }
        let run = text[start..].iter().take_while(|&&byte| byte == 0).count();
        end = start + run;
        if is_name(&text[line_start..start], run) {
            continue;
        }
        if run < PADDING && !Scanner::new(&text[end..]).more() {
            return (&text[..start], None);
        }
        let cause = match run {
            1 => {
                "the text holds a NUL byte: it is damaged, or UTF-16 with no byte-order mark".into()
            }
            _ => format!("the file is damaged: {run} NUL bytes stand in place of text"),
        };
        return (&text[..line_start], Some(Scanner::at(text, start).error(cause)));
    }
    (text, None)
}

/// Reads a text, and if that fails, reads it again with its decimal commas as points.
///
/// The numbers start at `body`. Files with points, which are nearly all, pay nothing for this.
pub(super) fn with_either_decimal_sign(
    text: &[u8],
    body: usize,
    read: impl Fn(&[u8]) -> Result<Reading>,
) -> Result<Reading> {
    let first = read(text);
    if first.as_ref().is_ok_and(|reading| reading.damage.is_none()) {
        return first;
    }
    let (mut scanner, mut commas, mut is_certain) = (Scanner::at(text, body), Vec::new(), false);
    while scanner.more() {
        let start = text.len() - scanner.rest().len();
        let word = scanner.word();
        let number = word.split(|&byte| byte == b'#').next().unwrap_or(word);
        if let Some(at) = decimal_comma(number) {
            commas.push(start + at);
            is_certain |= !could_group_thousands(number, at);
        }
        if number.len() < word.len() || matches!(word, b"solid" | b"endsolid" | b"o" | b"g") {
            scanner.rest_of_line();
        }
    }
    let Some(&comma) = commas.first() else { return first };
    let mut pointed = text.to_vec();
    commas.iter().for_each(|&at| pointed[at] = b'.');
    match read(&pointed) {
        second if is_certain => second,
        Ok(Reading { damage: None, .. }) => Err(Scanner::at(text, comma).error(
            "the commas in this file's numbers could be decimal signs, or could group thousands: \
             save it with decimal points",
        )),
        _ => first,
    }
}

/// The place of the comma in a word such as `-1,5` or `1,5e+03`.
fn decimal_comma(word: &[u8]) -> Option<usize> {
    let at = word.iter().position(|&byte| byte == b',')?;
    let is_sign_or_digit = |byte: &u8| byte.is_ascii_digit() || b"+-".contains(byte);
    let (whole, fraction) = (&word[..at], &word[at + 1..]);
    let is_number = whole.iter().all(is_sign_or_digit)
        && fraction.first().is_some_and(u8::is_ascii_digit)
        && fraction.iter().all(|byte| is_sign_or_digit(byte) || b"eE".contains(byte));
    is_number.then_some(at)
}

/// As in `12,500`, but not `0,500`, `1234,500` or `12,50`.
fn could_group_thousands(word: &[u8], comma: usize) -> bool {
    let whole = word[..comma].strip_prefix(b"-").unwrap_or(&word[..comma]);
    let fraction = &word[comma + 1..];
    matches!(whole, [b'1'..=b'9', rest @ ..] if rest.len() < 3)
        && fraction.len() == 3
        && fraction.iter().all(u8::is_ascii_digit)
}
