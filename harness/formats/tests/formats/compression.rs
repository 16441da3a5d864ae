//! glTF with Draco or meshopt.

use base64::Engine;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use serde_json::json;

use crate::common::*;
use crate::gltf_builder::{F32, Gltf, U8, U32};

/// A red unit square, as Google's encoder writes it. Its colours have id 0, and its positions id 1.
const SQUARE: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQICAwEAAQEACQMAAQIBAQEAAgMBQAEA\
    AQAAAAAA/wAAAAEBAQADAwEwARADACiCmAAAAAAA/wAAAAAAAAAAAAAAAAAAAAAAgD8I";

fn square() -> Vec<u8> {
    base64::engine::general_purpose::STANDARD.decode(SQUARE).unwrap()
}

fn with_draco(stream: &[u8]) -> Gltf {
    let mut gltf = Gltf::new(&[]);
    let draco =
        json!({ "bufferView": gltf.view(stream), "attributes": { "POSITION": 1, "COLOR_0": 0 } });
    *gltf.primitive() = json!({
        "attributes": { "POSITION": 0, "COLOR_0": 1 },
        "extensions": { "KHR_draco_mesh_compression": draco },
    });
    // The counts are stale, as exporters leave them.
    let accessor = |kind| json!({ "type": "VEC3", "componentType": kind, "count": 9, "normalized": kind == U8 });
    gltf.with("accessors", json!([accessor(F32), accessor(U8)]))
        .with("extensionsRequired", json!(["KHR_draco_mesh_compression"]))
}

pub(crate) fn draco() -> Gltf {
    with_draco(&square())
}

pub(crate) fn meshopt(version: u8) -> Gltf {
    let workspace = &mut Workspace::default();
    let mut gltf = Gltf::new(&T);
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", U32, &[0.0, 1.0, 2.0]).into();
    let (plain, encoding) =
        (std::mem::take(&mut gltf.buffer), VertexEncoding::new(version, 2).unwrap());
    let streams = [
        ("ATTRIBUTES", 12, codec::encode_vertex_buffer(&plain[..36], 3, 12, encoding, workspace)),
        ("TRIANGLES", 4, codec::encode_index_buffer(&[0, 1, 2], IndexEncoding::DEFAULT, workspace)),
    ];
    let name = ["EXT_meshopt_compression", "KHR_meshopt_compression"][usize::from(version)];
    for (i, (mode, stride, stream)) in streams.into_iter().enumerate() {
        let (stream, view) = (stream.unwrap(), &mut gltf.json["bufferViews"][i]);
        view["buffer"] = json!(1);
        view["extensions"][name] = json!({ "buffer": 0, "byteOffset": gltf.buffer.len(),
            "byteLength": stream.len(), "byteStride": stride, "count": 3, "mode": mode });
        gltf.buffer.extend(stream);
    }
    gltf.push(
        "buffers",
        json!({ "uri": "unsent.bin", "extensions": { name: { "fallback": true } } }),
    );
    gltf.with("extensionsRequired", json!([name]))
}

#[test]
fn a_draco_stream_gives_faces_and_attributes() {
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    assert_eq!(triangles(draco().model()), [[d, a, c], [a, b, c]]);
    assert_eq!(appearance(in_color(draco().glb())).colors.unwrap().values(), [RED; 4]);
}

#[test]
fn every_truncation_of_a_stream_is_an_error() {
    let square = square();
    (0..square.len())
        .for_each(|length| with_draco(&square[..length]).assert_refused("Draco stream"));
    let gltf = meshopt(0);
    for view in 0..2 {
        let path = format!("bufferViews/{view}/extensions/EXT_meshopt_compression/byteLength");
        for length in 0..gltf.json.pointer(&format!("/{path}")).unwrap().as_u64().unwrap() {
            gltf.with(&path, json!(length)).assert_refused("meshopt stream is broken");
        }
    }
}

#[test]
fn both_meshopt_extensions_are_read() {
    assert_eq!([0, 1].map(|version| triangles(meshopt(version).model())), [[T]; 2]);
}

#[test]
fn implausible_claims_are_refused() {
    let count = "bufferViews/0/extensions/EXT_meshopt_compression/count";
    meshopt(0).with(count, json!(100_000_000)).assert_refused("claim 1200000012 bytes");
    // The header's counts of vertices and faces, as 2^28 each.
    let (square, huge) = (square(), [0x80, 0x80, 0x80, 0x80, 1]);
    with_draco(&[&square[..12], &huge, &huge, &square[14..]].concat())
        .assert_refused("Draco stream");
}

#[test]
fn padding_that_gzip_takes_out_raises_no_limit() {
    let count = "bufferViews/0/extensions/EXT_meshopt_compression/count";
    let padded =
        meshopt(0).with(count, json!(10_000_000)).with("extras", json!(" ".repeat(1 << 20)));
    assert_refused(
        crate::wrapping::gzip(padded.glb()),
        trilane_formats::Format::Gltf,
        "claim 120000012",
    );
}
