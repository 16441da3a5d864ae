//! Wavefront OBJ: `v`, `vn` and `f`. Groups, materials, points and lines do not change the faces.

use trilane::glam::DVec3;

use super::Reading;
use super::repair::{before_nuls, whole_lines, with_either_decimal_sign};
use super::surface::{NO_NORMAL, Surface};
use crate::error::{Error, Result};
use crate::text::{Scanner, without_bom};

pub(super) fn read(bytes: &[u8]) -> Result<Reading> {
    /// A shorter run cannot have replaced a statement.
    const SHORTEST_STATEMENT: usize = "f 1 2 3".len();
    let text = without_bom(bytes);
    let (text, nuls) = before_nuls(&text, |line, run| {
        let keyword = Scanner::new(line).word().first().map(u8::to_ascii_lowercase);
        run < SHORTEST_STATEMENT && matches!(keyword, Some(b'#' | b'g' | b'o' | b'u' | b'm'))
    });
    match with_either_decimal_sign(text, 0, read_text) {
        Ok(reading) => Ok(reading.after(nuls)),
        Err(error) => Err(nuls.unwrap_or(error)),
    }
}

fn read_text(text: &[u8]) -> Result<Reading> {
    let last_line = whole_lines(text).len();
    let mut reader = Reader::new(text);
    let cut_short = match reader.statements() {
        Ok(()) => reader.cut_short(Scanner::at(text, last_line)),
        Err(error) if reader.scanner.is_at_last_word() && last_line < text.len() => Some(error),
        Err(error) => return Err(error),
    };
    if cut_short.is_some() {
        reader = Reader::new(&text[..last_line]);
        reader.statements().or_else(|error| match reader.scanner.is_at_last_word() {
            // The statement that was cut began on an earlier line.
            true => Ok(()),
            false => Err(error),
        })?;
    }
    Ok(reader.finish().after(cut_short))
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    surface: Surface,
    corners: Vec<u32>,
    corner_normals: Vec<u32>,
    /// The highest index so far, from 1, and where it stands. A face may come before its vertices,
    /// so only the end of the file tells whether it is in range.
    highest_vertex: (u64, Scanner<'a>),
}

impl<'a> Reader<'a> {
    fn new(text: &'a [u8]) -> Self {
        let scanner = Scanner::new(text);
        Self {
            scanner,
            surface: Surface::default(),
            corners: Vec::new(),
            corner_normals: Vec::new(),
            highest_vertex: (0, scanner),
        }
    }

    fn statements(&mut self) -> Result<()> {
        while self.scanner.more() {
            self.statement()?;
        }
        Ok(())
    }

    #[inline(always)]
    fn statement(&mut self) -> Result<()> {
        let start = self.scanner;
        match self.scanner.word() {
            b"v" | b"V" => {
                let position = self.vector()?;
                self.surface.positions.push(position);
            }
            [b'v' | b'V', b'n' | b'N'] => {
                let normal = self.vector()?;
                self.surface.normals.push(normal.as_vec3().to_array());
            }
            b"f" | b"F" | b"fo" => self.face()?,
            b"surf" => {
                return Err(start.error("free-form surfaces are not supported: export polygons"));
            }
            word if is_mangled(word) => return Err(start.expected("`v` or `f`, then a space")),
            _ => {}
        }
        self.scanner.rest_of_line();
        Ok(())
    }

    /// Moves to the statement's next word, across continued lines, and tells whether there is one.
    #[inline(always)]
    fn more(&mut self) -> bool {
        while self.scanner.more_on_line() {
            if self.scanner.peek() != Some(b'\\') {
                return self.scanner.peek() != Some(b'#');
            }
            let mut next = self.scanner;
            next.eat(b'\\');
            if next.more_on_line() {
                return true;
            }
            next.more();
            self.scanner = next;
        }
        false
    }

    /// The first three numbers. A weight or a colour may follow them.
    #[inline(always)]
    fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.number()?, self.number()?, self.number()?))
    }

    #[inline(always)]
    fn number(&mut self) -> Result<f64> {
        self.more();
        self.scanner.number()
    }

    fn face(&mut self) -> Result<()> {
        self.corners.clear();
        self.corner_normals.clear();
        while self.more() {
            let start = self.scanner;
            if self.corner().is_none() {
                let defined = self.surface.positions.len();
                return Err(start.expected(format_args!("the index of one of {defined} vertices")));
            }
        }
        if self.corners.len() < 3 && self.scanner.rest().is_empty() {
            return Err(self.scanner.expected("three corners"));
        }
        if self.corner_normals.is_empty() {
            self.surface.add_face(&self.corners);
        } else {
            self.corner_normals.resize(self.corners.len(), NO_NORMAL);
            self.surface.add_face_with_normals(&self.corners, &self.corner_normals);
        }
        Ok(())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    #[inline(always)]
    fn corner(&mut self) -> Option<()> {
        let Self { scanner, surface, .. } = self;
        let vertex = index(scanner, surface.positions.len())?;
        if u64::from(vertex) >= self.highest_vertex.0 {
            self.highest_vertex = (u64::from(vertex) + 1, *scanner);
        }
        if scanner.eat(b'/') {
            scanner.eat(b'-');
            scanner.digits();
            // Exporters write 0, -1, nothing or any number for a normal that they do not have.
            if scanner.eat(b'/')
                && let Some(normal) = index(scanner, surface.normals.len())
            {
                self.corner_normals.resize(self.corners.len(), NO_NORMAL);
                self.corner_normals.push(normal);
            }
        }
        self.corners.push(vertex);
        scanner.at_word_end().then_some(())
    }

    /// The fault, if a last line that has no end shows signs of having been longer.
    ///
    /// OBJ does not state its length, and many whole files lack the last line end. But a program
    /// writes all the numbers of a statement alike, so a last one that falls short gives it away.
    fn cut_short(&self, line: Scanner) -> Option<Error> {
        let text = Some(line.rest()).filter(|text| !text.contains(&b'#'))?;
        let words: Vec<_> = text.split(|&byte| byte <= b' ').filter(|w| !w.is_empty()).collect();
        let has_spare_vertices = self.highest_vertex.0 < self.surface.positions.len() as u64;
        let slashes = |word: &[u8]| word.iter().filter(|&&byte| byte == b'/').count();
        let decimals = |word: &[u8]| word.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
        let is_cut = match words[..] {
            [b"f" | b"v" | b"vn", .., b"\\"] | [b"vt"] | [b"vt", _] => true,
            [word] => word.len() < "usemtl".len() && b"usemtl".starts_with(word),
            [b"f", ref others @ .., last] => others.iter().all(|other| {
                slashes(last) < slashes(other)
                    || last.ends_with(b"/") && !other.ends_with(b"/")
                    || has_spare_vertices && slashes(other) == 0 && last.len() < other.len()
            }),
            [b"v" | b"vn" | b"vt", first, ref others @ .., last] => {
                has_spare_vertices
                    && decimals(first) > decimals(last).max(3)
                    && others.iter().all(|other| decimals(other) == decimals(first))
            }
            _ => false,
        };
        is_cut.then(|| line.error("the file is cut short: it ends within a statement"))
    }

    fn finish(mut self) -> Reading {
        let ((highest, at), defined) = (self.highest_vertex, self.surface.positions.len());
        let damage = (highest > defined as u64).then(|| {
            self.surface.retain_faces(|_, vertex| (vertex as usize) < defined);
            at.error(format_args!("a face uses vertex {highest}, but the file has {defined}"))
        });
        // Some exporters write a normal after each vertex, and no indices.
        if !self.surface.has_corner_normals() && self.surface.normals.len() != defined {
            self.surface.normals.clear();
        }
        Reading { surface: self.surface, damage }
    }
}

/// Reads an index, which counts from 1, or back from the last of `defined` if it is negative.
#[inline(always)]
fn index(scanner: &mut Scanner, defined: usize) -> Option<u32> {
    let from_zero = if scanner.eat(b'-') {
        (defined as u64).checked_sub(scanner.digits().filter(|&back| back > 0)?)?
    } else {
        scanner.eat(b'+');
        scanner.digits()?.checked_sub(1)?
    };
    from_zero.try_into().ok()
}

/// Whether a word is a `v` or an `f` that has run into something else, such as a no-break space.
/// Skipping it like other unknown statements would lose a face, or shift every later index.
fn is_mangled(word: &[u8]) -> bool {
    let ascii = word.iter().position(u8::is_ascii).unwrap_or(word.len());
    match word[ascii..] {
        [b'v' | b'V' | b'f' | b'F'] => true,
        [b'v' | b'V' | b'f' | b'F', next, ..] => !next.is_ascii_alphabetic(),
        _ => false,
    }
}
