//! What the text formats share of files that are not as they should be.

use super::Reading;
use crate::error::Result;
use crate::text::Scanner;

/// The text without its last line, unless that has its end.
pub(super) fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)]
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
