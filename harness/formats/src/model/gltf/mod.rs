//! glTF 2 and GLB.
//!
//! A small file can describe an enormous scene by using its data again and again. So the scene is
//! first planned from the JSON alone and held against the limits, and only then decoded.

mod accessor;
mod buffers;
mod mesh;
mod nodes;
mod plan;
mod schema;
mod vertices;

use std::cell::OnceCell;
use std::path::Path;

use serde_json::Value;
use trilane::glam::DAffine3;

pub(super) use self::buffers::json_end;
use self::buffers::{Buffers, Container, is_data};
use self::mesh::{Faces, Gatherer};
pub use self::nodes::MAX_NODE_DEPTH;
use self::nodes::Placement;
pub use self::plan::MAX_INSTANCES;
use self::plan::Plan;
use self::schema::{AnyVersion, Asset, Document, Resources};
use super::{Contents, Instance, named};
use crate::error::{Error, Result, bail, quoted};
use crate::json;

/// The starts of the names of extensions that we implement, or that leave geometry alone.
const HARMLESS_EXTENSIONS: [&str; 14] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_node_selectability",
    "KHR_node_hoverability",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_techniques_",
    "KHR_animation_",
    "KHR_xmp",
];

struct Gltf<'a> {
    document: Document,
    placements: Vec<Placement>,
    buffers: Buffers<'a>,
    /// The size of the JSON and the buffers together.
    bytes: usize,
    /// The first sign that a buffer is cut short. What lies past its end reads as NaN.
    damage: OnceCell<Error>,
}

pub(super) fn read(file: &[u8], path: Option<&Path>) -> Result<Contents> {
    let Container { json, binary, damage } = Container::split(file)?;
    let document = parse(json)?;
    let placements = nodes::place(&document)?;
    let buffers = Buffers::load(&document.buffers, binary, path)?;
    let bytes = json.len() + buffers.total_bytes();
    let damage = damage.map_or_else(OnceCell::new, OnceCell::from);
    let gltf = Gltf { bytes, document, placements, buffers, damage };
    let decoded = decode_scene(&gltf);
    let (document, damage) = (gltf.document, gltf.damage.into_inner());
    let contents = match decoded {
        Ok(contents) => contents,
        Err(error) => return Err(damage.unwrap_or(error)),
    };
    let buffers = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let uris = file_uris(buffers.chain(uris_in(&document.images)));
    let side_files = path.map(|path| named::by_uris(&uris, path)).unwrap_or_default();
    Ok(Contents { side_files, damage, ..contents })
}

/// The URIs of the files that hold buffers and images, if the JSON can be read.
pub(super) fn uris(file: &[u8]) -> Vec<String> {
    let resources = Container::split(file).and_then(|container| json::parse(container.json));
    let Resources { buffers, images } = resources.unwrap_or_default();
    file_uris(uris_in(&buffers).chain(uris_in(&images)))
}

fn uris_in(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(|item| item["uri"].as_str())
}

fn file_uris<'a>(uris: impl Iterator<Item = &'a str>) -> Vec<String> {
    uris.filter(|uri| !is_data(uri)).map(str::to_owned).collect()
}

fn decode_scene(gltf: &Gltf) -> Result<Contents> {
    let meshes = gltf.document.meshes.iter().enumerate().map(|(i, mesh)| {
        Faces::of(&gltf.document, mesh).map_err(|error| error.at(format_args!("mesh {i}")))
    });
    let meshes = meshes.collect::<Result<Vec<_>>>()?;
    decode(gltf, &Plan::new(gltf, &meshes)?)
}

fn parse(text: &[u8]) -> Result<Document> {
    // glTF 1 does not parse as glTF 2, and its version is the better message.
    let document: Document = json::parse(text).or_else(|error| {
        json::parse(text).map_or(Ok(()), |old: AnyVersion| check_version(&old.asset))?;
        Err(error)
    })?;
    check_version(&document.asset)?;
    document.extensions_required.iter().try_for_each(|name| check_extension(name))?;
    Ok(document)
}

fn check_version(asset: &Asset) -> Result<()> {
    if let Some(least) = asset
        .min_version
        .as_ref()
        .filter(|least| !matches!(least.as_str(), "2" | "2.0") && !least.starts_with("2.0."))
    {
        bail!("the file's minVersion is {}, and only glTF 2.0 is supported", quoted(least));
    }
    match &asset.version {
        Some(version) if version.split('.').next() == Some("2") => Ok(()),
        Some(version) => bail!("glTF version {} is not supported, only 2", quoted(version)),
        None => bail!("this is not a glTF file: it has no asset.version"),
    }
}

fn check_extension(name: &str) -> Result<()> {
    const ADVICE: &str = "is not supported: export the model without it";
    match name {
        _ if HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start)) => Ok(()),
        "KHR_draco_mesh_compression" => bail!("Draco compression ({name}) {ADVICE}"),
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            bail!("meshopt compression ({name}) {ADVICE}")
        }
        _ => bail!("the required extension {} {ADVICE}", quoted(name)),
    }
}

fn decode(gltf: &Gltf, plan: &Plan) -> Result<Contents> {
    let (mut surfaces, mut instances, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut surfaces_of_shape = Vec::new();
    let mut gatherer = Gatherer::default();
    for (object, planned) in (0..).zip(&plan.objects) {
        let node = &gltf.document.nodes[planned.node];
        let mut add = || {
            // Shapes are numbered in the order of their first use.
            if planned.shape == surfaces_of_shape.len() {
                let start = surfaces.len();
                surfaces.extend(plan.shapes[planned.shape].decode(gltf, &mut gatherer)?);
                surfaces_of_shape.push(start..surfaces.len());
            }
            for copy in nodes::copies(gltf, node)? {
                let transform = planned.to_world * copy;
                if copy.is_nan() && gltf.damage.get().is_some() {
                    continue;
                }
                if !transform.abs_diff_eq(DAffine3::ZERO, f32::MAX.into()) {
                    bail!("its transform is not finite, or too large to draw");
                }
                let used = surfaces_of_shape[planned.shape].clone();
                instances.extend(used.map(|surface| Instance { surface, object, transform }));
            }
            Ok(())
        };
        add().map_err(|error| error.at(format_args!("node {}", planned.node)))?;
        names.push(planned.name.to_owned());
    }
    Ok(Contents { surfaces, instances, names, side_files: Vec::new(), damage: None })
}
