//! PLY: `vertex`, `face` and `tristrips` elements, in any order, among any others.

mod body;
mod bulk;
mod color;
mod header;
mod salvage;

use std::path::Path;

use trilane::glam::DVec3;

use self::body::{Ascii, Binary, Body, Whole};
use self::color::Record;
use self::header::{Element, Encoding, Header, Property, Scalar};
use super::material::{MaterialDetail, Palette};
use super::repair::{whole_lines, with_either_decimal_sign};
use super::surface::Surface;
use super::{Contents, ModelOptions, Reading, named};
use crate::binary::Cursor;
use crate::error::{Result, bail, quoted};
use crate::text::{Scanner, before_nuls, without_bom};

pub(super) fn read(bytes: &[u8], path: Option<&Path>, options: &ModelOptions) -> Result<Contents> {
    let file = without_bom(bytes);
    let mut scanner = Scanner::new(&file);
    let mut header = Header::read(&mut scanner)?;
    let palette = match options.materials {
        MaterialDetail::Color => color::prepare(&file, &mut header.elements, path, options)?,
        _ => Palette::default(),
    };
    let mut reading = read_elements(&file, file.len() - scanner.rest().len(), header)?;
    let [coordinates, _] = &reading.surface.coordinates;
    if !coordinates.values.is_empty() && coordinates.corners.is_empty() {
        reading.surface.paint(1);
    }
    let side_files = path.map(|path| named::by_ply_header(&file, path)).unwrap_or_default();
    Ok(Contents { palette, side_files, ..Contents::single(reading, path) })
}

/// Reads the body, which begins at `start`.
fn read_elements(file: &[u8], start: usize, header: Header) -> Result<Reading> {
    let Header { encoding, elements } = header;
    // A point cloud may be gigabytes long, and need not be read to be refused.
    if !elements.iter().any(|element| has_faces(element) && element.count > 0) {
        return Ok(Reading::new(Surface::default(), None));
    }
    let vertices: Vec<_> = elements.iter().filter(|element| element.name == "vertex").collect();
    let vertex_count = match vertices[..] {
        [] => 0,
        [vertices] => vertices.count,
        _ => bail!("the header declares the element `vertex` twice"),
    };
    let mut cursor = Cursor::new(file);
    cursor.take(start as u64)?;
    Ok(match encoding {
        Encoding::Ascii => {
            let is_comment = |line: &[u8], _| Scanner::new(line).eat_any_case("comment");
            let (text, nuls) = before_nuls(file, is_comment);
            let text = &file[..text.len().max(start)];
            let read = |text: &[u8]| Ok(read_ascii(text, start, &elements, vertex_count));
            with_either_decimal_sign(text, start, read)?.after(nuls)
        }
        Encoding::LittleEndian => read_binary(Binary::<false>(cursor), &elements, vertex_count),
        Encoding::BigEndian => read_binary(Binary::<true>(cursor), &elements, vertex_count),
    })
}

fn read_ascii(text: &[u8], start: usize, elements: &[Element], vertex_count: u64) -> Reading {
    // Some writers add values that they do not declare, and others break lines anywhere.
    let scanner = Scanner::at(text, start);
    let whole = read_body(Ascii::<true>::new(scanner), elements, vertex_count).or_else(|error| {
        // After a miscount, coordinates can pass for short faces until the values fall into step.
        let unbroken = read_body(Ascii::<false>::new(scanner), elements, vertex_count);
        unbroken.ok().filter(|surface| !surface.has_short_face()).ok_or(error)
    });
    or_salvage(whole, || {
        // A line that has no end may have lost digits.
        let lines = &text[..whole_lines(text).len().max(start)];
        salvage::read(Ascii::<true>::new(Scanner::at(lines, start)), elements, vertex_count)
    })
}

fn read_binary(body: impl Body, elements: &[Element], vertex_count: u64) -> Reading {
    let whole = read_body(body, elements, vertex_count).and_then(|surface| {
        // A vertex too many swallows all of a triangle but a zero, which passes for an empty face.
        match surface.has_short_face().then(|| salvage::vertices_held(body, elements)).flatten() {
            Some(held) if held < vertex_count => {
                bail!("the header is wrong: it declares {vertex_count} vertices, and holds {held}")
            }
            _ => Ok(surface),
        }
    });
    or_salvage(whole, || salvage::read(body, elements, vertex_count))
}

fn or_salvage(whole: Result<Surface>, salvage: impl FnOnce() -> Surface) -> Reading {
    match whole {
        Ok(surface) => Reading::new(surface, None),
        Err(error) => Reading::new(salvage(), Some(error)),
    }
}

fn has_faces(element: &Element) -> bool {
    matches!(element.name.as_str(), "face" | "tristrips")
}

fn read_body(mut body: impl Body, elements: &[Element], vertex_count: u64) -> Result<Surface> {
    let mut surface = Surface::default();
    for element in elements.iter().filter(|element| element.count > 0) {
        let Element { name, count, properties } = element;
        // After this, the count is safe to reserve memory by.
        if !body.could_hold(*count, properties.iter().map(|p| p.length.unwrap_or(p.scalar))) {
            let name = quoted(name);
            return Err(body.error(format_args!(
                "the file is cut short: it cannot hold the {count} {name} elements that it declares"
            )));
        }
        match name.as_str() {
            "vertex" => read_vertices(&mut body, element, *count, &mut surface)?,
            _ if has_faces(element) => read_faces(&mut body, element, vertex_count, &mut surface)?,
            _ if properties.is_empty() => {}
            _ => (0..*count).try_for_each(|_| finish_element(&mut body, properties))?,
        }
    }
    if body.has_more() {
        return Err(body.error("the file holds more than its header declares"));
    }
    Ok(surface)
}

fn read_vertices(
    body: &mut impl Body,
    element: &Element,
    count: u64,
    surface: &mut Surface,
) -> Result<()> {
    match Record::of(element) {
        None => read_vertex_records::<true>(body, element, count, surface, None),
        record => read_vertex_records::<false>(body, element, count, surface, record),
    }
}

/// With `BARE` there is no record of colours or coordinates, and the loop is compiled without one.
fn read_vertex_records<const BARE: bool>(
    body: &mut impl Body,
    element: &Element,
    count: u64,
    surface: &mut Surface,
    mut record: Option<Record>,
) -> Result<()> {
    const NAMES: [&str; 6] = ["x", "y", "z", "nx", "ny", "nz"];
    let slot_of = |property: &Property| {
        let name = property.name.replace("normal_", "n");
        NAMES.iter().position(|&known| known == name).filter(|_| property.length.is_none())
    };
    let slots: Vec<_> = element.properties.iter().map(slot_of).collect();
    let has = |slot| slots.contains(&Some(slot));
    if let Some(missing) = (0..3).find(|&slot| !has(slot)) {
        bail!("the header gives a vertex no property `{}`", NAMES[missing]);
    }
    let has_normals = (3..6).all(has);
    let count = count as usize;
    (surface.positions, surface.normals.values) = (Vec::new(), Vec::new());
    if BARE {
        bulk::read_vertices(body, &element.properties, &slots, count, surface, has_normals);
    }
    let unread = surface.positions.len()..count;
    surface.positions.resize(count, DVec3::ZERO);
    surface.normals.values.resize(if has_normals { count } else { 0 }, [0.0; 3]);
    for vertex in unread {
        for (property, slot) in element.properties.iter().zip(&slots) {
            match *slot {
                Some(axis @ 0..3) => {
                    surface.positions[vertex][axis] = body.value(property.scalar)?
                }
                Some(slot) if has_normals => {
                    surface.normals.values[vertex][slot - 3] = body.value(property.scalar)? as f32;
                }
                _ => match record.as_mut().filter(|_| !BARE) {
                    Some(record) => record.read(body, property)?,
                    None => skip(body, property)?,
                },
            }
        }
        body.end_element();
        record.iter().filter(|_| !BARE).for_each(|record| record.end_vertex(surface));
    }
    record.iter().for_each(|record| record.end_vertices(surface));
    Ok(())
}

/// Which property of a face lists its vertices, and in what types.
#[derive(Clone, Copy)]
struct IndexList {
    at: usize,
    length: Scalar,
    scalar: Scalar,
}

impl IndexList {
    fn of(Element { name, properties, .. }: &Element) -> Result<Self> {
        let found = properties.iter().enumerate().find_map(|(at, property)| {
            let is_named = matches!(property.name.as_str(), "vertex_indices" | "vertex_index");
            Some(Self {
                at,
                length: property.length.filter(|_| is_named)?,
                scalar: property.scalar,
            })
        });
        match found {
            Some(list) => Ok(list),
            None => bail!("the header gives the element `{name}` no list `vertex_indices`"),
        }
    }
}

fn read_faces(
    body: &mut impl Body,
    element: &Element,
    vertex_count: u64,
    surface: &mut Surface,
) -> Result<()> {
    let Element { name, count, properties } = element;
    let IndexList { at, length, scalar } = IndexList::of(element)?;
    let is_strips = name == "tristrips";
    if body.could_hold(*count, [length, scalar, scalar, scalar].into_iter()) {
        surface.reserve_triangles(*count as usize);
    }
    if let Some(record) = Record::of(element) {
        return record.read_faces(body, element, vertex_count, surface);
    }
    let indices = Indices { scalar, vertex_count };
    let mut corners = Vec::new();
    let read =
        if is_strips { 0 } else { bulk::read_triangles(body, element, vertex_count, surface) };
    for _ in read..*count {
        skip_all(body, &properties[..at])?;
        match list_length(body, length)? {
            length if is_strips => read_strips(body, length, indices, surface)?,
            3 => surface.add_face(&[indices.read(body)?, indices.read(body)?, indices.read(body)?]),
            length => {
                corners.clear();
                for _ in 0..length {
                    corners.push(indices.read(body)?);
                }
                surface.add_face(&corners);
            }
        }
        finish_element(body, &properties[at + 1..])?;
    }
    Ok(())
}

/// One list holds many strips, with -1 between them.
fn read_strips(
    body: &mut impl Body,
    length: u32,
    indices: Indices,
    surface: &mut Surface,
) -> Result<()> {
    let mut strip = Vec::new();
    for _ in 0..length {
        match body.whole(indices.scalar)? {
            Err(-1.0) | Ok(u32::MAX) => {
                surface.add_strip(&strip);
                strip.clear();
            }
            index => strip.push(indices.check(body, index)?),
        }
    }
    surface.add_strip(&strip);
    Ok(())
}

/// The type and the range of vertex indices.
#[derive(Clone, Copy)]
struct Indices {
    scalar: Scalar,
    vertex_count: u64,
}

impl Indices {
    #[inline(always)]
    fn read(self, body: &mut impl Body) -> Result<u32> {
        let index = body.whole(self.scalar)?;
        self.check(body, index)
    }

    #[inline(always)]
    fn check(self, body: &impl Body, index: Whole) -> Result<u32> {
        match index {
            Ok(index) if u64::from(index) < self.vertex_count => Ok(index),
            _ => {
                let (index, count) =
                    (index.map_or_else(|other| other, f64::from), self.vertex_count);
                Err(body.error(format_args!(
                    "a face uses vertex {index}, but the file has {count}, from 0"
                )))
            }
        }
    }
}

#[inline(always)]
fn list_length(body: &mut impl Body, scalar: Scalar) -> Result<u32> {
    let length = body.whole(scalar)?;
    length.map_err(|value| body.error(format_args!("expected a list's length, found {value}")))
}

#[inline(always)]
fn skip(body: &mut impl Body, property: &Property) -> Result<()> {
    let count = property.length.map_or(Ok(1), |scalar| list_length(body, scalar))?;
    body.skip(property.scalar, count)
}

#[inline(always)]
fn skip_all(body: &mut impl Body, properties: &[Property]) -> Result<()> {
    properties.iter().try_for_each(|property| skip(body, property))
}

#[inline(always)]
fn finish_element(body: &mut impl Body, unread: &[Property]) -> Result<()> {
    skip_all(body, unread)?;
    body.end_element();
    Ok(())
}
