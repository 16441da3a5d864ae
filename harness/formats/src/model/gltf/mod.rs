//! glTF 2 and GLB.
//!
//! A small file can describe an enormous scene by using its data again and again. So the scene is
//! first planned from the JSON alone and held against the limits, and only then decoded.

mod accessor;
mod buffers;
mod draco;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod plan;
mod schema;
mod vertices;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use trilane::glam::DAffine3;

pub(super) use self::buffers::json_end;
use self::buffers::{Buffers, Container, is_data};
use self::material::Materials;
use self::mesh::{Faces, Gatherer};
pub use self::nodes::MAX_NODE_DEPTH;
use self::nodes::Placement;
pub use self::plan::MAX_INSTANCES;
use self::plan::Plan;
use self::schema::{AnyVersion, Asset, Document, Resources, Whole};
use super::{Contents, Instance, ModelOptions, named};
use crate::error::{Error, Result, bail, quoted};
use crate::json;

/// The starts of the names of extensions that we implement, or that leave geometry alone.
const HARMLESS_EXTENSIONS: [&str; 17] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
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
    /// The same before any gzip was undone, so that its limit and a stream's do not multiply.
    stored_bytes: usize,
    /// The size of what Draco and meshopt streams were decoded to.
    unpacked_bytes: usize,
    /// The first sign that a buffer is cut short. What lies past its end reads as NaN.
    damage: OnceCell<Error>,
}

impl Gltf<'_> {
    fn drawn_meshes(&self) -> BTreeSet<usize> {
        let nodes = self.document.nodes.iter().zip(&self.placements);
        let meshes = nodes.filter(|(_, at)| at.is_drawn()).filter_map(|(node, _)| node.mesh);
        meshes.map(Whole::get).filter(|&mesh| mesh < self.document.meshes.len()).collect()
    }

    /// Adds bytes that were decompressed, and returns their buffer's index.
    fn add_buffer(&mut self, bytes: Vec<u8>) -> Whole {
        self.unpacked_bytes += bytes.len();
        self.buffers.push(bytes)
    }
}

/// The file took `stored_bytes` before any gzip was undone.
pub(super) fn read(
    file: &[u8],
    stored_bytes: usize,
    path: Option<&Path>,
    options: &ModelOptions,
) -> Result<Contents> {
    let Container { json, binary, damage } = Container::split(file)?;
    let document = parse(json)?;
    let placements = nodes::place(&document)?;
    let buffers = Buffers::load(&document.buffers, binary, path)?;
    let bytes = json.len() + buffers.total_bytes();
    let damage = damage.map_or_else(OnceCell::new, OnceCell::from);
    let stored_bytes = (bytes + stored_bytes).saturating_sub(file.len()).max(stored_bytes);
    let mut gltf =
        Gltf { bytes, stored_bytes, unpacked_bytes: 0, document, placements, buffers, damage };
    let decoded = decode_scene(&mut gltf, path, options);
    let (document, damage) = (gltf.document, gltf.damage.into_inner());
    let contents = match decoded {
        Ok(contents) => contents,
        Err(error) => return Err(damage.unwrap_or(error)),
    };
    let buffers = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let uris = file_uris(buffers.chain(uris_in(&document.images)));
    let side_files = path.map(|path| named::by_uris(&uris, path)).unwrap_or_default();
    let has_animations = document.animations.is_some_and(|all| !all.is_empty());
    Ok(Contents { side_files, damage, has_animations, ..contents })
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

fn decode_scene(gltf: &mut Gltf, path: Option<&Path>, options: &ModelOptions) -> Result<Contents> {
    meshopt::unpack(gltf)?;
    draco::unpack(gltf)?;
    let materials = Materials::load(gltf, path, options)?;
    let meshes = gltf.document.meshes.iter().enumerate().map(|(i, mesh)| {
        Faces::of(&gltf.document, &materials, mesh)
            .map_err(|error| error.at(format_args!("mesh {i}")))
    });
    let meshes = meshes.collect::<Result<Vec<_>>>()?;
    let (mut palette, mut gatherer) = (materials.palette, Gatherer::default());
    let contents = decode(gltf, &Plan::new(gltf, &meshes)?, &mut gatherer)?;
    let warning = |fault| Error::new(fault).at("colours or texture coordinates are left out");
    palette.warnings.extend(gatherer.faults.into_iter().map(warning));
    Ok(Contents { palette, ..contents })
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
    if !HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start)) {
        let name = quoted(name);
        bail!("the required extension {name} is not supported: export the model without it");
    }
    Ok(())
}

fn decode(gltf: &Gltf, plan: &Plan, gatherer: &mut Gatherer) -> Result<Contents> {
    let (mut surfaces, mut instances, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut surfaces_of_shape = Vec::new();
    for (object, planned) in (0..).zip(&plan.objects) {
        let node = &gltf.document.nodes[planned.node];
        let mut add = || {
            // Shapes are numbered in the order of their first use.
            if planned.shape == surfaces_of_shape.len() {
                let start = surfaces.len();
                surfaces.extend(plan.shapes[planned.shape].decode(gltf, gatherer)?);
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
    Ok(Contents { surfaces, instances, names, ..Contents::default() })
}
