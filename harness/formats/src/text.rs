//! Words and numbers out of text files.
//!
//! The readers work on bytes, so comments and names may be in any 8-bit encoding. Lines end in LF,
//! CRLF or CR, and are counted only when there is an error to report.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8};

use crate::error::{Error, Result, quoted};

/// The text that follows a byte-order mark, as UTF-8. Other bytes are left as they are.
pub(crate) fn without_bom(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        None => bytes.into(),
        // Not decoded, since a binary PLY body may follow.
        Some((encoding, length)) if encoding == UTF_8 => bytes[length..].into(),
        Some((utf16, _)) => utf16.decode(bytes).0.into_owned().into_bytes().into(),
    }
}

/// The text as far as it can be trusted, and the fault if NUL bytes stand where some of it was.
///
/// A crash or a broken download leaves runs of them. Harmless ones pad the file's end, or stand in a
/// name: `is_name` tells that from the line so far and the length of the run. If more words follow,
/// the run may have replaced a line's end, and they are the next statement.
pub(crate) fn before_nuls(
    text: &[u8],
    is_name: impl Fn(&[u8], usize) -> bool,
) -> (&[u8], Option<Error>) {
    /// A longer run may have been the last lines.
    const PADDING: usize = 16;
    /// A crash loses whole blocks, so a run that starts one is no padding.
    const BLOCK: usize = 512;
    let (mut end, mut line_start, mut word_end) = (0, 0, 0);
    while let Some(start) = memchr::memchr(0, &text[end..]).map(|at| end + at) {
        if let Some(at) = memchr::memrchr2(b'\n', b'\r', &text[end..start]) {
            line_start = end + at + 1;
        }
        let run = text[start..].iter().take_while(|&&byte| byte == 0).count();
        end = start + run;
        if start >= word_end {
            let word = text[end..].iter().take_while(|&&byte| byte == 0 || !is_space(byte));
            word_end = end + word.count();
        }
        if !Scanner::at(text, word_end).more_on_line() && is_name(&text[line_start..start], run) {
            continue;
        }
        if run < PADDING
            && (run == 1 || !start.is_multiple_of(BLOCK))
            && !Scanner::new(&text[end..]).more()
        {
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

/// Control characters count as space, since old tools end files with NULs or a Ctrl-Z.
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// A position in a text. It is cheap to copy, for looking ahead or for an error to point at.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0 }
    }

    pub(crate) fn at(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    #[inline(always)]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    /// Steps over `byte` if it is next.
    #[inline(always)]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        if found {
            self.at += 1;
        }
        found
    }

    /// Steps over `text`, in any letter case, if it is next.
    #[inline(always)]
    pub(crate) fn eat_any_case(&mut self, text: &str) -> bool {
        let (text, next) = (text.as_bytes(), self.rest().get(..text.len()));
        let found = next.is_some_and(|next| next == text || next.eq_ignore_ascii_case(text));
        if found {
            self.at += text.len();
        }
        found
    }

    #[inline(always)]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let mut end = self.at;
        while self.text.get(end).is_some_and(|&byte| wanted(byte)) {
            end += 1;
        }
        &self.text[std::mem::replace(&mut self.at, end)..end]
    }

    /// Moves to the next word on any line, and tells whether there is one.
    #[inline(always)]
    pub(crate) fn more(&mut self) -> bool {
        self.take_while(is_space);
        self.peek().is_some()
    }

    /// Moves to the next word on this line, and tells whether there is one.
    #[inline(always)]
    pub(crate) fn more_on_line(&mut self) -> bool {
        self.take_while(|byte| is_space(byte) && !is_line_end(byte));
        self.peek().is_some_and(|byte| !is_line_end(byte))
    }

    /// The next word on this line, which is empty if there is none.
    #[inline(always)]
    pub(crate) fn word(&mut self) -> &'a [u8] {
        self.more_on_line();
        self.take_while(|byte| !is_space(byte))
    }

    /// Takes what is left of the line, but not its end.
    #[inline(always)]
    pub(crate) fn rest_of_line(&mut self) -> &'a [u8] {
        if !self.more_on_line() {
            return &[];
        }
        let rest = self.rest();
        let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        self.at += length;
        rest[..length].trim_ascii_end()
    }

    /// Whether at most one word is left, as when an error is due to a file's being cut short.
    pub(crate) fn is_at_last_word(mut self) -> bool {
        self.word();
        !self.more()
    }

    /// Steps over one line end.
    pub(crate) fn end_line(&mut self) {
        self.eat(b'\r');
        self.eat(b'\n');
    }

    /// Whether a number may stop here: at a space, or at OBJ's comment or continuation sign.
    #[inline(always)]
    pub(crate) fn at_word_end(&self) -> bool {
        self.peek().is_none_or(|byte| is_space(byte) || byte == b'#' || byte == b'\\')
    }

    /// The number that starts here. It may be infinite or NaN.
    #[inline(always)]
    pub(crate) fn number(&mut self) -> Result<f64> {
        if let Ok((value, length)) = fast_float2::parse_partial(self.rest()) {
            let after = Self { at: self.at + length, ..*self };
            let is_windows_form = after.peek() == Some(b'#') && self.text[after.at - 1] == b'.';
            if after.at_word_end() && !is_windows_form {
                self.at = after.at;
                return Ok(value);
            }
        }
        self.at = self.after_windows_non_finite()?.at;
        Ok(f64::NAN)
    }

    /// Microsoft's C library prints `1.#INF00`, `-1.#IND00`, `1.#QNAN0` and `-nan(ind)`.
    #[cold]
    fn after_windows_non_finite(mut self) -> Result<Self> {
        let start = self;
        let word = self.word();
        let word = word.strip_prefix(b"-").unwrap_or(word);
        let forms: [&[u8]; 4] = [b"1.#IN", b"1.#QNAN", b"1.#SNAN", b"nan("];
        match forms.iter().any(|form| word.starts_with(form)) {
            true => Ok(self),
            false => Err(start.expected("a number")),
        }
    }

    /// The digits that start here, if any do. Too many give `u64::MAX`.
    #[inline(always)]
    pub(crate) fn digits(&mut self) -> Option<u64> {
        let (mut value, mut end) = (0_u64, self.at);
        while let Some(digit @ 0..=9) = self.text.get(end).map(|byte| byte.wrapping_sub(b'0')) {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        let length = end - std::mem::replace(&mut self.at, end);
        (length > 0).then_some(if length > u64::MAX.ilog10() as usize { u64::MAX } else { value })
    }

    /// The next word on this line, as a number from 0 up. `what` names it in the error.
    pub(crate) fn whole_number(&mut self, what: &str) -> Result<u64> {
        self.more_on_line();
        let start = *self;
        self.digits().filter(|_| self.at_word_end()).ok_or_else(|| start.expected(what))
    }

    /// The error that the next word is not `what`.
    #[cold]
    pub(crate) fn expected(mut self, what: impl Display) -> Error {
        const FILE_END: &str = "the end of the file, which may be cut short";
        let found = match (self.word(), self.rest()) {
            ([], []) => FILE_END.to_owned(),
            ([], _) => "the end of the line".to_owned(),
            (word, []) => format!("{} at {FILE_END}", quoted(word)),
            (word, _) => quoted(word),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    /// An error on the current line.
    #[cold]
    pub(crate) fn error(self, cause: impl Display) -> Error {
        let ends = memchr::memchr2_iter(b'\n', b'\r', &self.text[..self.at])
            .filter(|&at| !self.text[at..].starts_with(b"\r\n"))
            .count();
        Error::new(cause).at(format_args!("line {}", ends + 1))
    }
}
