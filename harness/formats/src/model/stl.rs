//! STL, ASCII and binary. Equal corners are welded, and the stored normals are never trusted.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trilane::glam::DVec3;

use super::surface::Surface;
use crate::binary::Cursor;
use crate::error::Result;
use crate::text::{Scanner, without_bom};

/// A binary file has 80 bytes of free text, the number of triangles, and a record for each.
const COMMENT_BYTES: usize = 80;
const HEADER_BYTES: usize = COMMENT_BYTES + 4;
const RECORD_BYTES: usize = 50;

pub(super) fn read(bytes: &[u8]) -> Result<Surface> {
    let mut header = Cursor::new(bytes);
    let count = header.take(COMMENT_BYTES as u64).and_then(|_| header.u32());
    // Binary files often start with `solid` too, so their length is what tells them apart.
    let fits = |&count: &u32| u64::from(count) * RECORD_BYTES as u64 == header.rest().len() as u64;
    if !count.as_ref().is_ok_and(fits) {
        let text = without_bom(bytes);
        if !text.iter().take(HEADER_BYTES + RECORD_BYTES).any(|&byte| byte == 0) {
            return read_ascii(Scanner::new(&text));
        }
    }
    Ok(read_binary(records(header, count? as usize)?))
}

/// The records after the header. Streaming writers leave the count at zero, and some pad the file.
fn records(header: Cursor<'_>, count: usize) -> Result<&[[u8; RECORD_BYTES]]> {
    let (held, partial) = header.rest().as_chunks();
    let mismatch = |fault: &str| {
        let held = held.len();
        header.error(format_args!("{fault}: it declares {count} triangles, and holds {held}"))
    };
    match held.split_at_checked(count) {
        None => Err(mismatch("the binary STL file is cut short")),
        Some((declared, extra)) if extra.as_flattened().iter().all(|&b| b == 0) => Ok(declared),
        Some((declared, _)) if !partial.is_empty() && count > 0 => Ok(declared),
        Some(([], _)) if partial.is_empty() => Ok(held),
        Some(_) => Err(mismatch("the binary STL header is wrong")),
    }
}

fn read_binary(records: &[[u8; RECORD_BYTES]]) -> Surface {
    let mut welder = Welder::for_triangles(records.len());
    for record in records {
        // A normal, three corners, and two bytes of attributes.
        let (floats, _) = record.as_chunks();
        let value = |i: usize| f64::from(f32::from_le_bytes(floats[i]));
        let corners =
            [3, 6, 9].map(|i| welder.index(DVec3::new(value(i), value(i + 1), value(i + 2))));
        welder.surface.add_face(&corners);
    }
    welder.surface
}

fn read_ascii(mut scanner: Scanner) -> Result<Surface> {
    const USUAL_FACET_BYTES: usize = 200;
    let mut welder = Welder::for_triangles(scanner.rest().len() / USUAL_FACET_BYTES);
    let mut corners = Vec::new();
    while scanner.more() {
        if eat(&mut scanner, "facet") {
            facet(&mut scanner, &mut welder, &mut corners)?;
        } else if ["solid", "endsolid", "end solid", "color", "#"]
            .iter()
            .any(|k| eat(&mut scanner, k))
        {
            skip_name(&mut scanner);
        } else {
            return Err(scanner.expected("`solid`, `facet` or `endsolid`"));
        }
    }
    Ok(welder.surface)
}

/// A name runs to the end of the line, or to the first facet of a file that is all on one line.
fn skip_name(scanner: &mut Scanner) {
    while scanner.more_on_line() {
        let mut ahead = *scanner;
        if eat(&mut ahead, "facet") && ahead.more_on_line() && eat(&mut ahead, "normal") {
            return;
        }
        scanner.word();
    }
}

fn facet(scanner: &mut Scanner, welder: &mut Welder, corners: &mut Vec<u32>) -> Result<()> {
    if eat(scanner, "normal") {
        // The values are skipped unread, since exporters spell a NaN in many ways.
        for _ in 0..3 {
            if scanner.more() && !eat(&mut scanner.clone(), "outer") {
                scanner.word();
            }
        }
    }
    require(scanner, "outer")?;
    require(scanner, "loop")?;
    corners.clear();
    while eat(scanner, "vertex") {
        let mut position = [0.0; 3];
        for value in &mut position {
            scanner.more();
            *value = scanner.number()?;
        }
        corners.push(welder.index(position.into()));
    }
    if corners.len() < 3 {
        return Err(scanner.expected("`vertex`"));
    }
    welder.surface.add_face(corners);
    require(scanner, "endloop")?;
    require(scanner, "endfacet")
}

/// Steps over a keyword in any letter case, if it comes next.
#[inline(always)]
fn eat(scanner: &mut Scanner, keyword: &str) -> bool {
    scanner.more() && scanner.eat_any_case(keyword)
}

#[inline(always)]
fn require(scanner: &mut Scanner, keyword: &str) -> Result<()> {
    match eat(scanner, keyword) {
        true => Ok(()),
        false => Err(scanner.expected(format_args!("`{keyword}`"))),
    }
}

/// Numbers distinct positions in the order in which they first appear.
struct Welder {
    surface: Surface,
    /// Indices into the surface's positions, so that the table is small enough for the cache.
    seen: HashTable<u32>,
    hasher: RandomState,
}

impl Welder {
    fn for_triangles(count: usize) -> Self {
        // A closed surface has about half as many vertices as triangles.
        let vertices = count / 2 + 2;
        let mut surface = Surface::default();
        surface.positions.reserve(vertices);
        surface.reserve_triangles(count);
        Self { surface, seen: HashTable::with_capacity(vertices), hasher: RandomState::default() }
    }

    #[inline(always)]
    fn index(&mut self, position: DVec3) -> u32 {
        // Adding zero turns -0 into 0.
        let position = position + 0.0;
        let bits = |position: DVec3| position.to_array().map(f64::to_bits);
        let hash = |[x, y, z]: [u64; 3]| self.hasher.hash_one((x, y, z));
        let (positions, key) = (&mut self.surface.positions, bits(position));
        if let Some(&index) = self.seen.find(hash(key), |&i| bits(positions[i as usize]) == key) {
            return index;
        }
        let index = positions.len() as u32;
        positions.push(position);
        self.seen.insert_unique(hash(key), index, |&i| hash(bits(positions[i as usize])));
        index
    }
}
