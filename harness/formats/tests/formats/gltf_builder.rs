//! Small glTF files, made to order.

use base64::Engine;
use serde_json::{Value, json};
use trilane_formats::{Format, Model};

use crate::common::{assert_refused, parse};

pub(crate) const I8: u32 = 5120;
pub(crate) const U8: u32 = 5121;
pub(crate) const I16: u32 = 5122;
pub(crate) const U16: u32 = 5123;
pub(crate) const U32: u32 = 5125;
pub(crate) const F32: u32 = 5126;

#[derive(Clone)]
pub(crate) struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node with one mesh, whose positions are accessor 0.
    pub(crate) fn new(positions: &[[f64; 3]]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.accessor("VEC3", F32, positions.as_flattened());
        gltf
    }

    /// Adds an accessor with a buffer view of its own, and returns the index of both.
    pub(crate) fn accessor(&mut self, shape: &str, component: u32, values: &[f64]) -> usize {
        let start = self.buffer.len();
        for &value in values {
            match component {
                I8 | U8 => self.buffer.push(value as i64 as u8),
                I16 | U16 => self.buffer.extend((value as i64 as u16).to_le_bytes()),
                U32 => self.buffer.extend((value as u32).to_le_bytes()),
                _ => self.buffer.extend((value as f32).to_le_bytes()),
            }
        }
        let width = match shape {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            _ => 16,
        };
        let bytes = self.buffer.split_off(start);
        let view = self.view(&bytes);
        let count = values.len() / width;
        self.push("accessors", json!({ "bufferView": view, "type": shape, "componentType": component, "count": count }))
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let (start, length) = (self.buffer.len(), bytes.len());
        self.buffer.extend(bytes);
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": start, "byteLength": length }))
    }

    pub(crate) fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// A copy in which the value at a path such as `nodes/0/mesh` is set.
    pub(crate) fn with(&self, path: &str, value: Value) -> Self {
        let mut copy = self.clone();
        *path.split('/').fold(&mut copy.json, |at, step| match step.parse::<usize>() {
            Ok(index) => &mut at[index],
            Err(_) => &mut at[step],
        }) = value;
        copy
    }

    /// As JSON that refers to its buffer by `uri`.
    pub(crate) fn with_uri(&self, uri: &str) -> String {
        format!("{:#}\n", self.with("buffers/0/uri", uri.into()).json)
    }

    pub(crate) fn embedded(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.with_uri(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let chunk =
            |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
        let chunks =
            [chunk(b"JSON", self.json.to_string().as_bytes()), chunk(b"BIN\0", &self.buffer)]
                .concat();
        [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()
    }

    pub(crate) fn model(&self) -> Model {
        parse(self.glb(), Format::Gltf)
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, words: &str) {
        assert_refused(self.glb(), Format::Gltf, words);
    }
}
