//! Small files that describe too much, or reach too far.

use serde_json::{Value, json};
use trilane_formats::{Format, MAX_NODE_DEPTH, Model};

use crate::common::*;
use crate::gltf_builder::*;

/// A chain of nodes with the mesh at its end.
fn chain(levels: usize, children: impl Fn(usize) -> String) -> String {
    let nodes: String =
        (1..levels).map(|next| format!("{{\"children\":[{}]}},", children(next))).collect();
    let text = Gltf::new(&T).with("nodes", json!("NODES")).embedded();
    text.replace("\"NODES\"", &format!("[{nodes}{{\"mesh\":0}}]"))
}

#[test]
fn nodes_nest_as_far_as_the_limit() {
    let nested = |levels| chain(levels, |next| next.to_string());
    assert_eq!(triangles(parse(nested(MAX_NODE_DEPTH), Format::Gltf)), [T]);
    assert_refused(nested(MAX_NODE_DEPTH + 1), Format::Gltf, "deeper than the limit");
    assert_refused(nested(1_000_000), Format::Gltf, "deeper than the limit");
}

#[test]
fn cycles_are_refused() {
    let cycles = [
        json!([{ "mesh": 0, "children": [0] }]),
        json!([{ "mesh": 0, "children": [1] }, { "children": [0] }]),
        json!([{ "children": [1] }, { "children": [2] }, { "mesh": 0, "children": [1] }]),
    ];
    for nodes in cycles {
        Gltf::new(&T).with("nodes", nodes).assert_refused("cycle");
    }
}

#[test]
fn nodes_cannot_double_at_every_level() {
    assert_refused(chain(64, |next| format!("{next},{next}")), Format::Gltf, "child twice");
}

fn many(item: &Value, count: usize) -> Value {
    vec![item.clone(); count].into()
}

#[test]
fn too_many_instances_or_triangles_are_refused() {
    let mut gltf = Gltf::new(&T);
    let bytes = gltf.accessor("VEC3", U8, &[0.0; 3 * 30_000]);
    let copies = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": bytes } } });
    let nodes = many(&json!({ "mesh": 0, "extensions": copies }), 1000);
    gltf.with("nodes", nodes).assert_refused("limit of 4000000 instances");

    *gltf.primitive() = json!({ "attributes": { "POSITION": bytes }, "mode": 5 });
    gltf.with("nodes", many(&json!({ "mesh": 0 }), 100_000))
        .assert_refused(&format!("limit of {} triangles", trilane::MAX_TRIANGLES));
}

#[test]
fn a_file_cannot_unfold_into_far_more_than_it_holds() {
    let mut gltf = Gltf::new(&[[0.0; 3]; 30_000]);
    let primitives = many(gltf.primitive(), 10_000);
    gltf.with("meshes/0/primitives", primitives).assert_refused("far more data than");

    let posed: Vec<_> = (0..10_000).map(|i| json!({ "mesh": 0, "weights": [i] })).collect();
    gltf.with("nodes", posed.into()).assert_refused("far more data than");

    let zeros = Gltf::new(&T).with("accessors/0/bufferView", json!(null));
    zeros.with("accessors/0/count", json!(4_000_000_000_u32)).assert_refused("far more data than");
    zeros
        .with("accessors/0/count", json!(3_000_000))
        .assert_refused("more than the file could hold");
}

#[test]
fn meshes_that_share_one_accessor_take_only_the_vertices_that_they_use() {
    let mut gltf = Gltf::new(&T.repeat(1000));
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", U16, &[0.0, 1000.0, 2999.0]).into();
    assert_eq!(gltf.model().vertex_count(), 3);
    assert_eq!(triangles(gltf.model()), [T]);
}

#[test]
fn buffers_come_only_from_the_models_folder_and_below() {
    let (gltf, folder) = (Gltf::new(&T), Folder::new());
    let outside = folder.write("outside.bin", &gltf.buffer).display().to_string();
    let open = |uri: &str| Model::open(folder.write("model/a.gltf", gltf.with_uri(uri)));
    let file_uri = format!("file://{outside}");
    for uri in [
        "../outside.bin",
        "%2e%2e%2foutside.bin",
        "a/../../outside.bin",
        "..\\outside.bin",
        &outside,
        &file_uri,
    ] {
        assert_fails(open(uri), "only from its own folder");
    }
    assert_fails(open("missing.bin"), "a.gltf: buffer 0, \"missing.bin\": ");
    assert_fails(open("."), "not a regular file");
    assert_refused(gltf.with_uri("a.bin"), Format::Gltf, "in memory");
}

#[test]
#[cfg(unix)]
fn a_link_may_lead_to_a_buffer_only_beside_the_real_model() {
    use std::os::unix::fs::symlink;
    let (gltf, folder) = (Gltf::new(&T), Folder::new());
    let plain = folder.write("model/plain.gltf", gltf.with_uri("a.bin"));
    symlink(folder.write("store/1", &gltf.buffer), folder.path("model/a.bin")).unwrap();
    assert_fails(Model::open(plain), "a link that leads out");
    symlink(folder.write("store/2", gltf.with_uri("a.bin")), folder.path("model/a.gltf")).unwrap();
    assert_eq!(triangles(Model::open(folder.path("model/a.gltf")).unwrap()), [T]);
}
