//! A mesh's colours, texture coordinates and texture, from arrays.

pub(crate) mod pickle;
pub(crate) mod texture;

use numpy::prelude::*;
use pyo3::prelude::*;
use trilane::{Alpha, Appearance, Attribute, Material, TextureMap, srgb};

use crate::arrays::{Numbers, real_array};
use crate::error::require;

/// `None` if nothing is given. `counts` are those of the vertices and the triangles.
pub(crate) fn of_arrays(
    counts: (usize, usize),
    colors: Option<&Bound<'_, PyAny>>,
    uv: Option<&Bound<'_, PyAny>>,
    texture: Option<&Bound<'_, PyAny>>,
) -> PyResult<Option<Appearance>> {
    require!(texture.is_none() || uv.is_some(), "texture needs uv");
    if colors.is_none() && uv.is_none() {
        return Ok(None);
    }
    let mut material = Material::default();
    if let Some(texture) = texture {
        let mut map = TextureMap::new(texture::of_array(texture)?);
        // These coordinates have v up, and the kernel's have it down.
        map.transform[1] = [0.0, -1.0, 1.0];
        material.base_texture = Some(map);
    }
    // Alpha that is 1 everywhere costs nothing.
    material.alpha = Alpha::Blend;
    let mut appearance = Appearance::new(material);
    appearance.colors = colors.map(|colors| linear_colors(colors, counts)).transpose()?;
    appearance.coordinates[0] = uv.map(|uv| coordinates(uv, counts)).transpose()?;
    Ok(Some(appearance))
}

/// The numbers of an argument of colours, and the number that stands for full brightness.
fn shades<'py>(
    name: &'static str,
    value: &Bound<'py, PyAny>,
) -> PyResult<(Numbers<'py, f32>, f32)> {
    let array = real_array(name, value)?;
    let full = if b"iu".contains(&array.dtype().kind()) { 255.0 } else { 1.0 };
    let numbers = Numbers::<f32>::new(name, &array)?;
    require!(
        numbers.values().iter().all(|value| (-ROUNDING..=full + ROUNDING).contains(value)),
        "{name} must hold integers from 0 to 255, or floats from 0 to 1"
    );
    Ok((numbers, full))
}

/// How far arithmetic may have taken a colour out of its range.
const ROUNDING: f32 = 1e-3;

fn linear_colors(
    value: &Bound<'_, PyAny>,
    (vertices, triangles): (usize, usize),
) -> PyResult<Attribute<[f32; 4]>> {
    let (numbers, full) = shades("colors", value)?;
    let decode = |value: f32| match full {
        255.0 => srgb::decode_byte(value as u8),
        _ => srgb::decode(value),
    };
    let color = |row: &[f32]| {
        [
            decode(row[0]),
            decode(row[1]),
            decode(row[2]),
            row.get(3).map_or(1.0, |alpha| alpha / full),
        ]
    };
    let rows = |channels| Vec::from_iter(numbers.values().chunks(channels).map(color));
    match *numbers.shape() {
        [count, channels @ (3 | 4)] if count == vertices => {
            Ok(Attribute::PerVertex(rows(channels)))
        }
        [count, 3, channels @ (3 | 4)] if count == triangles => {
            Ok(Attribute::PerCorner(rows(channels).as_chunks().0.to_vec()))
        }
        _ => {
            Err(numbers
                .wrong_shape(format_args!("({vertices}, 3 or 4) or ({triangles}, 3, 3 or 4)")))
        }
    }
}

fn coordinates(
    value: &Bound<'_, PyAny>,
    (vertices, triangles): (usize, usize),
) -> PyResult<Attribute<[f32; 2]>> {
    let numbers = Numbers::<f32>::new("uv", value)?;
    match *numbers.shape() {
        [count, 2] if count == vertices => Ok(attribute(&numbers)),
        [count, 3, 2] if count == triangles => Ok(attribute(&numbers)),
        _ => Err(numbers.wrong_shape(format_args!("({vertices}, 2) or ({triangles}, 3, 2)"))),
    }
}

/// From an array that is (V, N) or (T, 3, N).
fn attribute<const N: usize>(numbers: &Numbers<'_, f32>) -> Attribute<[f32; N]> {
    let rows: &[[f32; N]] = numbers.values().as_chunks().0;
    match numbers.shape().len() {
        2 => Attribute::PerVertex(rows.to_vec()),
        _ => Attribute::PerCorner(rows.as_chunks().0.to_vec()),
    }
}
