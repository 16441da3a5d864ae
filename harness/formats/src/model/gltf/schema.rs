//! The parts of glTF's JSON that bear on geometry. Those on materials are kept as plain values.
//!
//! The `gltf` crate is not used, because it holds node transforms in `f32`, which collapses map
//! coordinates, and refuses files for faults in parts that are never drawn.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::error::{Error, Result};

/// A count, an offset or an index. glTF allows one to be written as `3.0` or `3e0`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> std::result::Result<Self, String> {
        match f64::from(value as u32) == value {
            true => Ok(Self(value as u32)),
            false => {
                Err(format!("expected a whole number from 0 to {}, found {value:?}", u32::MAX))
            }
        }
    }
}

impl Whole {
    pub(super) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub(super) fn get(self) -> usize {
        self.0 as usize
    }

    /// The item that this index refers to. `what` names its kind in the error.
    pub(super) fn pick<'a, T>(self, items: &'a [T], what: &str) -> Result<&'a T> {
        let missing = || Error::new(format_args!("{what} {} does not exist", self.0));
        items.get(self.get()).ok_or_else(missing)
    }
}

/// As much as every version of glTF has in common.
#[derive(Deserialize)]
pub(super) struct AnyVersion {
    pub asset: Asset,
}

/// The parts that name files. They are taken loosely, since a fault in an image harms no face.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Resources {
    pub buffers: Value,
    pub images: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asset {
    pub version: Option<String>,
    pub min_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a glTF object")]
pub(super) struct Document {
    pub asset: Asset,
    pub extensions_required: Vec<String>,
    pub scene: Option<Whole>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Value>,
    pub skins: Vec<Skin>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Buffer>,
    pub images: Value,
    pub textures: Value,
    pub samplers: Value,
    pub animations: Option<Vec<IgnoredAny>>,
}

impl Document {
    pub(super) fn is_vec4(&self, accessor: Whole) -> bool {
        self.accessors
            .get(accessor.get())
            .is_some_and(|json| json.shape.eq_ignore_ascii_case("VEC4"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Whole>,
}

/// Large fields are boxed, since a file may have millions of nodes that use none of them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<Box<str>>,
    pub children: Box<[Whole]>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Box<[f64]>>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<Box<[f64; 3]>>,
    pub rotation: Option<Box<[f64; 4]>>,
    pub scale: Option<Box<[f64; 3]>>,
    pub extensions: Option<Box<NodeExtensions>>,
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub(super) struct Visibility {
    pub visible: Option<bool>,
}

/// Accessors by semantic, such as `POSITION`.
pub(super) type Attributes = BTreeMap<String, Whole>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub name: Option<Box<str>>,
    pub primitives: Vec<Primitive>,
    pub weights: Box<[f64]>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    pub material: Option<Whole>,
    pub targets: Vec<Attributes>,
    pub extensions: Option<PrimitiveExtensions>,
}

impl Primitive {
    /// Whether it is anything but points or lines.
    pub(super) fn has_faces(&self) -> bool {
        self.mode.is_none_or(|mode| mode.get() > 3)
    }
}

#[derive(Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: Whole,
    /// Ids within the stream, rather than accessors.
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseArray,
    pub values: SparseArray,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseArray {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Of the indices. The values have the accessor's type.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    #[serde(default)]
    pub byte_stride: Whole,
    pub extensions: Option<Box<BufferExtensions>>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
    pub extensions: Option<Box<BufferExtensions>>,
}

/// Of a buffer or a buffer view.
#[derive(Deserialize)]
pub(super) struct BufferExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Meshopt {
    /// Set on a buffer that is there only for readers without the extension. The rest is a view's.
    pub fallback: bool,
    pub buffer: Whole,
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}
