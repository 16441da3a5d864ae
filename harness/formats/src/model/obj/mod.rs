//! Wavefront OBJ: `v`, `vn` and `f`, and for a job that needs them `vt`, `usemtl` and vertex colours.
//! Groups, points and lines do not change the faces.

mod library;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use trilane::glam::DVec3;

use self::library::Library;
use super::channel::NO_VALUE;
use super::material::{MaterialDetail, Palette, decode_colors};
use super::repair::{whole_lines, with_either_decimal_sign};
use super::surface::Surface;
use super::{Contents, ModelOptions, Reading, named};
use crate::error::{Error, Result};
use crate::text::{Scanner, before_nuls, without_bom};

pub(super) fn read(bytes: &[u8], path: Option<&Path>, options: &ModelOptions) -> Result<Contents> {
    let text = without_bom(bytes);
    let lines = named::libraries(&text);
    let mut library = Library::read(&lines, path, options.materials);
    let wants = Wants {
        library: library.has_materials().then_some(&library),
        coordinates: library.has_maps(),
        colors: options.materials == MaterialDetail::Color,
    };
    let mut reading = read_trusted(&text, wants)?;
    library.note_undefined(&reading.undefined_materials);
    let recipes = Vec::from_iter(reading.materials.iter().map(|&number| library.recipe(number)));
    let mut palette = Palette::load_files(&recipes, options)?;
    palette.warnings.splice(..0, library.warnings);
    // Scanners write colours beside a texture as a coarse copy of it.
    if palette.has_base_texture() {
        reading.surface.colors.values.clear();
    }
    decode_colors(&mut reading.surface.colors.values, None);
    let side_files = path.map(|path| named::by_libraries(lines, path)).unwrap_or_default();
    Ok(Contents { palette, side_files, ..Contents::single(reading, path) })
}

/// What is read besides the faces. A fault in any of it is no error, since it harms no face.
#[derive(Clone, Copy)]
struct Wants<'a> {
    library: Option<&'a Library<'a>>,
    coordinates: bool,
    colors: bool,
}

fn read_trusted(text: &[u8], wants: Wants) -> Result<Reading> {
    /// A shorter run cannot have replaced a statement.
    const SHORTEST_STATEMENT: usize = "f 1 2 3".len();
    let (text, nuls) = before_nuls(text, |line, run| {
        let keyword = Scanner::new(line).word().first().map(u8::to_ascii_lowercase);
        run < SHORTEST_STATEMENT && matches!(keyword, Some(b'#' | b'g' | b'o' | b'u' | b'm'))
    });
    let is_bare = wants.library.is_none() && !wants.colors;
    let read = if is_bare { read_text::<true> } else { read_text::<false> };
    match with_either_decimal_sign(text, 0, |text| read(text, wants)) {
        Ok(reading) => Ok(reading.after(nuls)),
        Err(error) => Err(nuls.unwrap_or(error)),
    }
}

fn read_text<const BARE: bool>(text: &[u8], wants: Wants) -> Result<Reading> {
    let last_line = whole_lines(text).len();
    let mut reader = Reader::<BARE>::new(text, wants);
    let cut_short = match reader.statements() {
        Ok(()) => reader.cut_short(Scanner::at(text, last_line)),
        Err(error) if reader.scanner.is_at_last_word() && last_line < text.len() => Some(error),
        Err(error) => return Err(error),
    };
    if cut_short.is_some() {
        reader = Reader::new(&text[..last_line], wants);
        reader.statements().or_else(|error| match reader.scanner.is_at_last_word() {
            // The statement that was cut began on an earlier line.
            true => Ok(()),
            false => Err(error),
        })?;
    }
    Ok(reader.finish().after(cut_short))
}

/// With `BARE`, nothing but the faces is wanted, and the loops are compiled without the rest.
struct Reader<'a, const BARE: bool> {
    scanner: Scanner<'a>,
    surface: Surface,
    corners: Vec<u32>,
    corner_normals: Vec<u32>,
    corner_coordinates: Vec<u32>,
    wants: Wants<'a>,
    /// The name that `usemtl` last gave, and the face that came next.
    material: (Option<&'a [u8]>, u32),
    undefined_materials: BTreeSet<Vec<u8>>,
    /// The library's numbers for the materials that faces use, and the palette's for each of those.
    materials: Vec<usize>,
    palette_numbers: HashMap<usize, u32>,
    /// The highest index so far, from 1, and where it stands. A face may come before its vertices,
    /// so only the end of the file tells whether it is in range.
    highest_vertex: (u64, Scanner<'a>),
}

impl<'a, const BARE: bool> Reader<'a, BARE> {
    fn new(text: &'a [u8], wants: Wants<'a>) -> Self {
        let scanner = Scanner::new(text);
        Self {
            scanner,
            surface: Surface::default(),
            corners: Vec::new(),
            corner_normals: Vec::new(),
            corner_coordinates: Vec::new(),
            wants,
            material: (None, 0),
            undefined_materials: BTreeSet::new(),
            materials: Vec::new(),
            palette_numbers: HashMap::new(),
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
                if !BARE && self.wants.colors && self.scanner.more_on_line() {
                    self.color();
                }
                self.surface.positions.push(position);
            }
            [b'v' | b'V', b'n' | b'N'] => {
                let normal = self.vector()?;
                self.surface.normals.values.push(normal.as_vec3().to_array());
            }
            [b'v' | b'V', b't' | b'T'] if !BARE && self.wants.coordinates => {
                let coordinate = [(); 2].map(|()| self.optional_number().unwrap_or(0.0));
                self.surface.coordinates[0].values.push(coordinate);
            }
            b"f" | b"F" | b"fo" => self.face()?,
            b"surf" => {
                return Err(start.error("free-form surfaces are not supported: export polygons"));
            }
            word if is_mangled(word) => return Err(start.expected("`v` or `f`, then a space")),
            word if !BARE && word.eq_ignore_ascii_case(b"usemtl") => {
                self.end_material(None);
                self.material = (Some(self.scanner.rest_of_line()), self.surface.next_face);
            }
            _ => {}
        }
        self.scanner.rest_of_line();
        Ok(())
    }

    /// Gives the faces since the last `usemtl` their material, or `unnamed` if there was none.
    fn end_material(&mut self, unnamed: Option<usize>) {
        let (name, first_face) = self.material;
        let library = self.wants.library.filter(|_| first_face < self.surface.next_face);
        let material = library.and_then(|library| {
            let number = name.map_or(unnamed, |name| library.number(name));
            self.undefined_materials.extend(name.filter(|_| number.is_none()).map(Vec::from));
            number.filter(|&number| library.is_wanted(number))
        });
        let number = material.map(|material| {
            *self.palette_numbers.entry(material).or_insert_with(|| {
                self.materials.push(material);
                self.materials.len() as u32
            })
        });
        self.surface.paint(number.unwrap_or(0));
    }

    /// Three numbers after a position are its colour, and one alone is a weight.
    fn color(&mut self) {
        if let [Some(red), Some(green), Some(blue)] = [(); 3].map(|()| self.optional_number()) {
            let vertex = self.surface.positions.len();
            self.surface.colors.push_vertex(vertex, [red, green, blue, 1.0], [f32::NAN; 4]);
        }
    }

    /// It never leaves the line, so the statements that follow are read as they would be without it.
    #[inline]
    fn optional_number(&mut self) -> Option<f32> {
        self.scanner.more_on_line();
        let is_number = |byte: u8| byte.is_ascii_digit() || b"+-.".contains(&byte);
        self.scanner.peek().filter(|&byte| is_number(byte))?;
        // An error would count the lines, so it is not left to `Scanner::number`.
        fast_float2::parse(self.scanner.word().split(|&byte| byte == b'#').next()?).ok()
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
        self.corner_coordinates.clear();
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
        let triangles = self.surface.triangles().len();
        if !self.corner_normals.is_empty() {
            self.corner_normals.resize(self.corners.len(), NO_VALUE);
            self.surface.normals.index_face(triangles, &self.corner_normals);
        }
        if !BARE && !self.corner_coordinates.is_empty() {
            self.corner_coordinates.resize(self.corners.len(), NO_VALUE);
            self.surface.coordinates[0].index_face(triangles, &self.corner_coordinates);
        }
        self.surface.add_face(&self.corners);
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
            if !BARE
                && self.wants.coordinates
                && let Some(at) = index(&mut { *scanner }, surface.coordinates[0].values.len())
            {
                self.corner_coordinates.resize(self.corners.len(), NO_VALUE);
                self.corner_coordinates.push(at);
            }
            scanner.eat(b'-');
            scanner.digits();
            // Exporters write 0, -1, nothing or any number for a normal that they do not have.
            if scanner.eat(b'/')
                && let Some(normal) = index(scanner, surface.normals.values.len())
            {
                self.corner_normals.resize(self.corners.len(), NO_VALUE);
                self.corner_normals.push(normal);
            }
        }
        self.corners.push(vertex);
        scanner.at_word_end().then_some(())
    }

    /// The fault, if a last line that has no end shows signs of having been longer.
    ///
    /// OBJ does not state its length, and many whole files lack the last line end. But a program
    /// writes all the corners of a face alike, so a last one that falls short gives it away.
    fn cut_short(&self, line: Scanner) -> Option<Error> {
        let text = Some(line.rest()).filter(|text| !text.contains(&b'#'))?;
        let words: Vec<_> = text.split(|&byte| byte <= b' ').filter(|w| !w.is_empty()).collect();
        let slashes = |word: &[u8]| word.iter().filter(|&&byte| byte == b'/').count();
        let is_cut = match words[..] {
            [b"f" | b"v" | b"vn", .., b"\\"] | [b"vt"] | [b"vt", _] => true,
            [word] => word.len() < "usemtl".len() && b"usemtl".starts_with(word),
            [b"f", ref others @ .., last] => others.iter().all(|other| {
                slashes(last) < slashes(other) || last.ends_with(b"/") && !other.ends_with(b"/")
            }),
            _ => false,
        };
        is_cut.then(|| line.error("the file is cut short: it ends within a statement"))
    }

    fn finish(mut self) -> Reading {
        self.end_material(self.wants.library.and_then(Library::only_number));
        let ((highest, at), defined) = (self.highest_vertex, self.surface.positions.len());
        let damage = (highest > defined as u64).then(|| {
            self.surface.retain_faces(|_, vertex| (vertex as usize) < defined);
            at.error(format_args!("a face uses vertex {highest}, but the file has {defined}"))
        });
        // Some exporters write a normal or a coordinate after each vertex, and no indices.
        let Surface { normals, coordinates: [coordinates, _], .. } = &mut self.surface;
        normals.drop_unless_indexed_or(defined);
        coordinates.drop_unless_indexed_or(defined);
        let Self { surface, materials, undefined_materials, .. } = self;
        Reading { surface, materials, undefined_materials, damage }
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
