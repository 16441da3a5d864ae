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

/// Control characters count as space, since old tools end files with NULs or a Ctrl-Z.
fn is_space(byte: u8) -> bool {
    byte <= b' '
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// A position in a text.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { text, rest: text }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    /// Steps over `byte` if it is next.
    #[inline]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Steps over `text`, in any letter case, if it is next.
    #[inline]
    pub(crate) fn eat_any_case(&mut self, text: &str) -> bool {
        match self.rest.split_at_checked(text.len()) {
            Some((next, rest))
                if next == text.as_bytes() || next.eq_ignore_ascii_case(text.as_bytes()) =>
            {
                self.rest = rest;
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| !wanted(byte)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Moves to the next word on any line, and tells whether there is one.
    #[inline]
    pub(crate) fn more(&mut self) -> bool {
        self.take_while(is_space);
        !self.rest.is_empty()
    }

    /// Moves to the next word on this line, and tells whether there is one.
    #[inline]
    pub(crate) fn more_on_line(&mut self) -> bool {
        self.take_while(|byte| is_space(byte) && !is_line_end(byte));
        self.peek().is_some_and(|byte| !is_line_end(byte))
    }

    /// The next word on this line, which is empty if there is none.
    #[inline]
    pub(crate) fn word(&mut self) -> &'a [u8] {
        self.more_on_line();
        self.take_while(|byte| !is_space(byte))
    }

    /// Takes what is left of the line, but not its end.
    #[inline]
    pub(crate) fn rest_of_line(&mut self) -> &'a [u8] {
        if !self.more_on_line() {
            return &[];
        }
        let length = memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(length);
        self.rest = rest;
        line.trim_ascii_end()
    }

    /// Steps over one line end.
    pub(crate) fn end_line(&mut self) {
        self.eat(b'\r');
        self.eat(b'\n');
    }

    /// Whether a number may stop here: at a space, or at OBJ's comment or continuation sign.
    #[inline]
    pub(crate) fn at_word_end(&self) -> bool {
        self.peek().is_none_or(|byte| is_space(byte) || byte == b'#' || byte == b'\\')
    }

    /// The number that starts here. It may be infinite or NaN.
    #[inline]
    pub(crate) fn number(&mut self) -> Result<f64> {
        if let Ok((value, length)) = fast_float2::parse_partial(self.rest) {
            let (digits, rest) = self.rest.split_at(length);
            let after = Self { rest, ..*self };
            if after.at_word_end() && !(rest.starts_with(b"#") && digits.ends_with(b".")) {
                *self = after;
                return Ok(value);
            }
        }
        self.windows_non_finite()
    }

    /// Microsoft's C library prints `1.#INF00`, `-1.#IND00`, `1.#QNAN0` and `-nan(ind)`.
    #[cold]
    fn windows_non_finite(&mut self) -> Result<f64> {
        let start = *self;
        let word = self.word();
        let word = word.strip_prefix(b"-").unwrap_or(word);
        let forms: [&[u8]; 4] = [b"1.#IN", b"1.#QNAN", b"1.#SNAN", b"nan("];
        match forms.iter().any(|form| word.starts_with(form)) {
            true => Ok(f64::NAN),
            false => Err(start.expected("a number")),
        }
    }

    /// The digits that start here, if any do. Too many give `u64::MAX`.
    #[inline]
    pub(crate) fn digits(&mut self) -> Option<u64> {
        let (mut value, mut length) = (0_u64, 0);
        while let Some(digit @ 0..=9) = self.rest.get(length).map(|byte| byte.wrapping_sub(b'0')) {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            length += 1;
        }
        self.rest = &self.rest[length..];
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
        let found = match (self.word(), self.rest) {
            ([], []) => "the end of the file, which may be cut short".to_owned(),
            ([], _) => "the end of the line".to_owned(),
            (word, []) => {
                format!("{} at the end of the file, which may be cut short", quoted(word))
            }
            (word, _) => quoted(word),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    /// An error on the current line.
    #[cold]
    pub(crate) fn error(&self, cause: impl Display) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let ends = memchr::memchr2_iter(b'\n', b'\r', read)
            .filter(|&at| !self.text[at..].starts_with(b"\r\n"))
            .count();
        Error::new(cause).at(format_args!("line {}", ends + 1))
    }
}
