//! Binary records as nearly all writers lay them out, which are read with no look at their types.
//!
//! Each function reads as many as it can, and leaves the rest, and every error, to the general loops.

use trilane::glam::Vec3;

use super::body::Body;
use super::header::{Element, Property, Scalar};
use crate::model::surface::Surface;

/// Reads vertices of one size whose position, and normal if that is wanted, are three floats in a row.
/// `slots` has what each property is: 0 to 2 for x to z, and 3 to 5 for the normal's.
pub(super) fn read_vertices(
    body: &mut impl Body,
    properties: &[Property],
    slots: &[Option<usize>],
    count: usize,
    surface: &mut Surface,
    has_normals: bool,
) {
    let bytes = |some: &[Property]| some.iter().map(|it| it.scalar.bytes() as usize).sum::<usize>();
    let offset_of = |first: usize| {
        let own = first..first + 3;
        let at = slots.iter().position(|slot| slot.is_some_and(|slot| own.contains(&slot)))?;
        let found = slots.iter().flatten().filter(|slot| own.contains(slot));
        let is_plain = found.count() == 3
            && slots[at..].starts_with(&[first, first + 1, first + 2].map(Some))
            && properties[at..at + 3].iter().all(|it| matches!(it.scalar, Scalar::F32));
        is_plain.then(|| bytes(&properties[..at]))
    };
    let (Some(position), normal) = (offset_of(0), offset_of(3)) else { return };
    if normal.is_some() != has_normals || properties.iter().any(|it| it.length.is_some()) {
        return;
    }
    body.take_little_endian(|rest| {
        let records = rest.chunks_exact(bytes(properties)).take(count);
        let floats = |offset: usize| {
            records.clone().map(move |record| words(&record[offset..]).map(f32::from_bits))
        };
        surface.positions.extend(floats(position).map(|it| Vec3::from(it).as_dvec3()));
        normal.into_iter().for_each(|offset| surface.normals.values.extend(floats(offset)));
        records.len() * bytes(properties)
    });
}

/// Reads the triangles that faces start with, if those are only a byte and indices of 32 bits. Returns
/// how many they were.
pub(super) fn read_triangles(
    body: &mut impl Body,
    Element { count, properties, .. }: &Element,
    vertex_count: u64,
    surface: &mut Surface,
) -> u64 {
    const BYTES: usize = 13;
    let [Property { length: Some(Scalar::U8), scalar: Scalar::I32 | Scalar::U32, .. }] =
        properties[..]
    else {
        return 0;
    };
    // Past this, a signed index is negative.
    let (end, mut read) = (vertex_count.min(1 << 31) as u32, 0);
    body.take_little_endian(|rest| {
        let is_triangle = |record: &&[u8; BYTES]| {
            record[0] == 3 && words(&record[1..]).iter().all(|&index| index < end)
        };
        let records = rest.as_chunks().0.iter();
        read = records.clone().take(*count as usize).take_while(is_triangle).count();
        surface.add_triangles(records.take(read).map(|record| words(&record[1..])));
        read * BYTES
    });
    read as u64
}

#[inline(always)]
fn words(bytes: &[u8]) -> [u32; 3] {
    let words = &bytes.as_chunks().0[..3];
    std::array::from_fn(|k| u32::from_le_bytes(words[k]))
}
