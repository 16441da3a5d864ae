//! The text header of a PLY file, which declares the layout of the body.

use super::color::Role;
use crate::error::Result;
use crate::text::Scanner;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub(super) fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn read(scanner: &mut Scanner) -> Result<Self> {
        let start = *scanner;
        Ok(match lower_case_word(scanner).as_str() {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(start.expected("a property type")),
        })
    }
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    pub scalar: Scalar,
    /// The type of a list's length.
    pub length: Option<Scalar>,
    /// Set only on those that the job needs.
    pub role: Option<Role>,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
}

impl Header {
    /// Reads the header, and leaves the scanner on the first byte of the body.
    pub(super) fn read(scanner: &mut Scanner) -> Result<Self> {
        if !(scanner.more() && scanner.eat_any_case("ply")) {
            return Err(scanner.expected("`ply`, which starts a PLY file"));
        }
        scanner.rest_of_line();
        let lines_end_in_cr =
            matches!(scanner.rest(), [b'\r', next, ..] if !b"\r\n".contains(next));
        let (mut encoding, mut elements) = (None, Vec::<Element>::new());
        loop {
            scanner.more();
            let start = *scanner;
            match (lower_case_word(scanner).as_str(), elements.last_mut()) {
                ("end_header", _) => break,
                ("format", _) => encoding = Some(read_encoding(scanner)?),
                ("element", _) => elements.push(read_element(scanner)?),
                ("property", Some(element)) => element.properties.push(read_property(scanner)?),
                ("property", None) => return Err(start.expected("`element`")),
                ("", _) => return Err(start.expected("`end_header`")),
                // Before the first element, some exporters leave out the word `comment`.
                ("comment" | "obj_info", _) | (_, None) => {}
                _ => return Err(start.expected("`element`, `property` or `end_header`")),
            }
            scanner.rest_of_line();
        }
        let encoding = encoding.ok_or_else(|| scanner.error("the header has no `format` line"))?;
        // A binary body may start with any byte, so exactly one line end is taken.
        while scanner.eat(b' ') || scanner.eat(b'\t') {}
        if !(scanner.eat(b'\r') && lines_end_in_cr) {
            scanner.eat(b'\n');
        }
        Ok(Self { encoding, elements })
    }
}

fn lower_case_word(scanner: &mut Scanner) -> String {
    String::from_utf8_lossy(scanner.word()).to_ascii_lowercase()
}

fn read_encoding(scanner: &mut Scanner) -> Result<Encoding> {
    let start = *scanner;
    match lower_case_word(scanner).as_str() {
        "ascii" => Ok(Encoding::Ascii),
        "binary_little_endian" => Ok(Encoding::LittleEndian),
        "binary_big_endian" => Ok(Encoding::BigEndian),
        _ => Err(start.expected("`ascii`, `binary_little_endian` or `binary_big_endian`")),
    }
}

fn read_element(scanner: &mut Scanner) -> Result<Element> {
    let name = lower_case_word(scanner);
    let count = scanner.whole_number("the number of elements")?;
    Ok(Element { name, count, properties: Vec::new() })
}

fn read_property(scanner: &mut Scanner) -> Result<Property> {
    let is_list = scanner.more_on_line() && scanner.eat_any_case("list");
    let length = is_list.then(|| Scalar::read(scanner)).transpose()?;
    let scalar = Scalar::read(scanner)?;
    Ok(Property { name: lower_case_word(scanner), scalar, length, role: None })
}
