//! Wavefront OBJ: `v`, `vn` and `f`. Groups, materials, points and lines do not change the faces.

use trilane::glam::DVec3;

use super::surface::{NO_NORMAL, Surface};
use crate::error::Result;
use crate::text::{Scanner, without_bom};

pub(super) fn read(bytes: &[u8]) -> Result<Surface> {
    let text = without_bom(bytes);
    let scanner = Scanner::new(&text);
    let mut reader = Reader {
        scanner,
        surface: Surface::default(),
        corners: Vec::new(),
        corner_normals: Vec::new(),
        highest_vertex: (0, scanner),
    };
    while reader.scanner.more() {
        reader.statement()?;
    }
    reader.finish()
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

impl Reader<'_> {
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

    fn finish(mut self) -> Result<Surface> {
        let ((highest, at), defined) = (self.highest_vertex, self.surface.positions.len());
        if highest > defined as u64 {
            return Err(
                at.error(format_args!("a face uses vertex {highest}, but the file has {defined}"))
            );
        }
        // Some exporters write a normal after each vertex, and no indices.
        if !self.surface.has_corner_normals() && self.surface.normals.len() != defined {
            self.surface.normals.clear();
        }
        Ok(self.surface)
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
