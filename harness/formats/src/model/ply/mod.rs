//! PLY: `vertex`, `face` and `tristrips` elements, in any order, among any others.

mod body;
mod header;

use self::body::{Ascii, Binary, Body};
use self::header::{Element, Encoding, Header, Property, Scalar};
use super::surface::Surface;
use crate::binary::Cursor;
use crate::error::{Result, bail, quoted};
use crate::text::{Scanner, without_bom};

pub(super) fn read(bytes: &[u8]) -> Result<Surface> {
    let file = without_bom(bytes);
    let mut scanner = Scanner::new(&file);
    let Header { encoding, elements } = Header::read(&mut scanner)?;
    let mut cursor = Cursor::new(&file);
    cursor.take((file.len() - scanner.rest().len()) as u64)?;
    match encoding {
        // Some writers add values that they do not declare, and others break lines anywhere.
        Encoding::Ascii => read_body(Ascii::<true>::new(scanner), &elements)
            .or_else(|error| read_body(Ascii::<false>::new(scanner), &elements).map_err(|_| error)),
        Encoding::LittleEndian => read_body(Binary::<false>(cursor), &elements),
        Encoding::BigEndian => read_body(Binary::<true>(cursor), &elements),
    }
}

fn read_body(mut body: impl Body, elements: &[Element]) -> Result<Surface> {
    let vertices: Vec<_> = elements.iter().filter(|element| element.name == "vertex").collect();
    let vertex_count = match vertices[..] {
        [] => 0,
        [vertices] => vertices.count,
        _ => bail!("the header declares the element `vertex` twice"),
    };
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
            "vertex" => read_vertices(&mut body, element, &mut surface)?,
            "face" | "tristrips" => read_faces(&mut body, element, vertex_count, &mut surface)?,
            _ if properties.is_empty() => {}
            _ => (0..*count).try_for_each(|_| finish_element(&mut body, properties))?,
        }
    }
    if body.has_more() {
        return Err(body.error("the file holds more than its header declares"));
    }
    Ok(surface)
}

fn read_vertices(body: &mut impl Body, element: &Element, surface: &mut Surface) -> Result<()> {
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
    surface.positions.reserve(element.count as usize);
    let mut values = [0.0; NAMES.len()];
    for _ in 0..element.count {
        for (property, slot) in element.properties.iter().zip(&slots) {
            match *slot {
                Some(slot) => values[slot] = body.value(property.scalar)?,
                None => skip(body, property)?,
            }
        }
        body.end_element();
        let [x, y, z, normal @ ..] = values;
        surface.positions.push([x, y, z].into());
        if has_normals {
            surface.normals.push(normal.map(|value| value as f32));
        }
    }
    Ok(())
}

fn read_faces(
    body: &mut impl Body,
    element: &Element,
    vertex_count: u64,
    surface: &mut Surface,
) -> Result<()> {
    let Element { name, count, properties } = element;
    let found = properties.iter().enumerate().find_map(|(at, property)| {
        let is_named = matches!(property.name.as_str(), "vertex_indices" | "vertex_index");
        Some((at, property.length.filter(|_| is_named)?, property.scalar))
    });
    let Some((at, length, scalar)) = found else {
        bail!("the header gives the element `{name}` no list `vertex_indices`");
    };
    let is_strips = name == "tristrips";
    if body.could_hold(*count, [length, scalar, scalar, scalar].into_iter()) {
        surface.reserve_triangles(*count as usize);
    }
    let mut corners = Vec::new();
    for _ in 0..*count {
        skip_all(body, &properties[..at])?;
        for _ in 0..list_length(body, length)? {
            match body.whole(scalar)? {
                Ok(index) if u64::from(index) < vertex_count => corners.push(index),
                Err(-1.0) | Ok(u32::MAX) if is_strips => {
                    surface.add_strip(&corners);
                    corners.clear();
                }
                index => {
                    let index = index.map_or_else(|other| other, f64::from);
                    return Err(body.error(format_args!(
                        "a face uses vertex {index}, but the file has {vertex_count}, from 0"
                    )));
                }
            }
        }
        if is_strips {
            surface.add_strip(&corners)
        } else {
            surface.add_face(&corners)
        }
        corners.clear();
        finish_element(body, &properties[at + 1..])?;
    }
    Ok(())
}

#[inline]
fn list_length(body: &mut impl Body, scalar: Scalar) -> Result<u32> {
    let length = body.whole(scalar)?;
    length.map_err(|value| body.error(format_args!("expected a list's length, found {value}")))
}

#[inline]
fn skip(body: &mut impl Body, property: &Property) -> Result<()> {
    let count = property.length.map_or(Ok(1), |scalar| list_length(body, scalar))?;
    body.skip(property.scalar, count)
}

#[inline]
fn skip_all(body: &mut impl Body, properties: &[Property]) -> Result<()> {
    properties.iter().try_for_each(|property| skip(body, property))
}

#[inline]
fn finish_element(body: &mut impl Body, unread: &[Property]) -> Result<()> {
    skip_all(body, unread)?;
    body.end_element();
    Ok(())
}
