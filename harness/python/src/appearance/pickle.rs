//! A mesh's appearance as plain values and arrays, and back.

use std::sync::Arc;

use pyo3::prelude::*;
use trilane::{Alpha, Appearance, Attribute, Filter, Material, Sampler, Texture, TextureMap, Wrap};

use super::attribute;
use super::texture::SharedTexture;
use crate::arrays::{Numbers, snapshot};
use crate::error::value_error;

const WRAPS: [Wrap; 3] = [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];

type Array<'py> = Bound<'py, PyAny>;
/// The texture's number, the set of coordinates, the transform, which filters are linear, and wraps.
type MapState = (usize, usize, [[f32; 3]; 2], (bool, bool, Option<bool>), [usize; 2]);
/// The two factors, the two maps, whether it is unlit, whether it blends, and any cutoff.
type MaterialState = ([f32; 4], [f32; 3], [Option<MapState>; 2], bool, bool, Option<f32>);
/// Colours, coordinates, each triangle's material, the materials and their textures.
pub(crate) type State<'py> = (
    Option<Array<'py>>,
    [Option<Array<'py>>; 2],
    Option<Array<'py>>,
    Vec<MaterialState>,
    Vec<Bound<'py, SharedTexture>>,
);

pub(crate) fn save<'py>(py: Python<'py>, appearance: &Appearance) -> PyResult<State<'py>> {
    let Appearance { colors, coordinates: [first, second], materials, triangle_materials, .. } =
        appearance;
    let mut textures = Vec::new();
    let materials =
        materials.iter().map(|material| save_material(material, &mut textures)).collect();
    let indices = triangle_materials.as_ref().map(|it| snapshot::<u32>(py, it, [it.len()]));
    Ok((
        save_attribute(py, colors.as_ref())?,
        [save_attribute(py, first.as_ref())?, save_attribute(py, second.as_ref())?],
        indices.transpose()?.map(Bound::into_any),
        materials,
        textures.into_iter().map(|it| SharedTexture::of(py, it)).collect::<PyResult<_>>()?,
    ))
}

fn save_attribute<'py, const N: usize>(
    py: Python<'py>,
    attribute: Option<&Attribute<[f32; N]>>,
) -> PyResult<Option<Array<'py>>> {
    let Some(attribute) = attribute else { return Ok(None) };
    let shape = match attribute {
        Attribute::PerVertex(rows) => vec![rows.len(), N],
        Attribute::PerCorner(rows) => vec![rows.len(), 3, N],
    };
    Ok(Some(snapshot::<f32>(py, attribute.values().as_flattened(), shape)?.into_any()))
}

fn save_material(material: &Material, textures: &mut Vec<Arc<Texture>>) -> MaterialState {
    let mut save_map = |map: &TextureMap| {
        let known = textures.iter().position(|it| Arc::ptr_eq(it, &map.texture));
        let number = known.unwrap_or_else(|| {
            textures.push(Arc::clone(&map.texture));
            textures.len() - 1
        });
        let Sampler { magnify, minify, mipmap, wrap } = map.sampler;
        let is_linear = |filter| filter == Filter::Linear;
        let filters = (is_linear(magnify), is_linear(minify), mipmap.map(is_linear));
        let wraps = wrap.map(|wrap| WRAPS.iter().position(|&it| it == wrap).unwrap_or(0));
        (number, map.coordinate_set, map.transform, filters, wraps)
    };
    let maps = [&material.base_texture, &material.emissive_texture]
        .map(|map| map.as_ref().map(&mut save_map));
    let cutoff = if let Alpha::Mask { cutoff } = material.alpha { Some(cutoff) } else { None };
    let blends = material.alpha == Alpha::Blend;
    (material.base_factor, material.emissive_factor, maps, material.unlit, blends, cutoff)
}

pub(crate) fn restore(state: State<'_>) -> PyResult<Appearance> {
    let (colors, [first, second], indices, materials, textures) = state;
    let textures = Vec::from_iter(textures.iter().map(|it| Arc::clone(&it.get().0)));
    let floats =
        |array: Option<_>| array.map(|it| Numbers::<f32>::new("appearance", &it)).transpose();
    let mut appearance = Appearance::default();
    appearance.colors = floats(colors)?.as_ref().map(attribute);
    appearance.coordinates =
        [floats(first)?, floats(second)?].map(|set| set.as_ref().map(attribute));
    let indices = indices.map(|it| Numbers::<u32>::new("appearance", &it)).transpose()?;
    appearance.triangle_materials = indices.map(|it| it.values().to_vec());
    let materials = materials.into_iter().map(|it| restore_material(it, &textures));
    appearance.materials = materials
        .collect::<Option<_>>()
        .ok_or_else(|| value_error!("a pickled material is damaged"))?;
    Ok(appearance)
}

fn restore_material(state: MaterialState, textures: &[Arc<Texture>]) -> Option<Material> {
    let restore_map = |state: Option<MapState>| {
        let Some((number, set, transform, (magnify, minify, mipmap), [u, v])) = state else {
            return Some(None);
        };
        let filter = |is_linear| if is_linear { Filter::Linear } else { Filter::Nearest };
        let (magnify, minify, mipmap) = (filter(magnify), filter(minify), mipmap.map(filter));
        let mut map = TextureMap::new(Arc::clone(textures.get(number)?));
        map.sampler = Sampler { magnify, minify, mipmap, wrap: [*WRAPS.get(u)?, *WRAPS.get(v)?] };
        (map.coordinate_set, map.transform) = (set, transform);
        Some(Some(map))
    };
    let (base_factor, emissive_factor, [base, emissive], unlit, blends, cutoff) = state;
    let mut material = Material::new(base_factor);
    (material.base_texture, material.emissive_texture) =
        (restore_map(base)?, restore_map(emissive)?);
    (material.emissive_factor, material.unlit) = (emissive_factor, unlit);
    material.alpha = match cutoff {
        Some(cutoff) => Alpha::Mask { cutoff },
        None if blends => Alpha::Blend,
        None => Alpha::Opaque,
    };
    Some(material)
}
