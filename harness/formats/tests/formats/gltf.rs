use std::sync::Arc;

use serde_json::json;
use trilane::glam::{DAffine3, DMat4, DVec3};
use trilane::{Cull, Shading};
use trilane_formats::{Format, Model};

use crate::common::*;
use crate::gltf_builder::*;

const SQUARE: [[f64; 3]; 4] = [T[0], T[1], T[2], [1.0, 1.0, 0.0]];

fn moved(by: [f64; 3]) -> Triangle {
    T.map(|corner| (DVec3::from(corner) + DVec3::from(by)).to_array())
}

#[test]
fn glb_embedded_and_external_buffers_agree() {
    let (gltf, folder) = (Gltf::new(&T), Folder::new());
    assert_eq!(triangles(gltf.model()), [T]);
    assert_eq!(triangles(parse(gltf.embedded(), Format::Gltf)), [T]);
    let buffer = folder.write("données/a b.bin", &gltf.buffer).canonicalize().unwrap();
    for uri in ["données/a b.bin", "./donn%C3%A9es/a%20b.bin", "données\\a b.bin"] {
        let path = folder.write("model.GLTF", gltf.with_uri(uri));
        let model = Model::open(&path).unwrap();
        assert_eq!(model.files(), [path, buffer.clone()]);
        assert_eq!(triangles(model), [T]);
    }
}

#[test]
fn picking_extensions_are_harmless_and_a_later_min_version_is_not() {
    let picking = json!(["KHR_node_selectability", "KHR_node_hoverability"]);
    let gltf =
        Gltf::new(&T).with("extensionsRequired", picking).with("asset/version", json!("2.1"));
    assert_eq!(triangles(gltf.with("asset/minVersion", json!("2.0")).model()), [T]);
    gltf.with("asset/minVersion", json!("2.1")).assert_refused("minVersion is \"2.1\"");
}

#[test]
fn every_way_of_saving_gives_the_same_triangles() {
    let gltf = Gltf::new(&T).with("accessors/0/count", json!(3.0));
    assert_same_when_resaved(&gltf.embedded(), Format::Gltf);
}

#[test]
fn transforms_compose_from_the_root_in_f64() {
    let to_map = DMat4::from_translation(DVec3::new(4_000_000.125, 0.0, 0.0)).to_cols_array();
    let child = json!({ "mesh": 0, "translation": [0, 0, 1], "rotation": [0, 0, 1, 0], "scale": [2, 3, 1] });
    let gltf = Gltf::new(&T).with("nodes", json!([child, { "children": [0], "matrix": to_map }]));
    let expected =
        [[4_000_000.125, 0.0, 1.0], [3_999_998.125, 0.0, 1.0], [4_000_000.125, -3.0, 1.0]];
    assert_eq!(triangles(gltf.model()), [expected]);
}

#[test]
fn bounds_are_tight_under_rotation() {
    let eighth_turn = [0.0, 0.0, 0.382_683_432_365, 0.923_879_532_511];
    let bounds =
        Gltf::new(&T).with("nodes/0/rotation", json!(eighth_turn)).model().bounds().unwrap();
    assert_near(bounds.max, [0.5_f64.sqrt(), 0.5_f64.sqrt(), 0.0]);
}

#[test]
fn each_drawn_node_is_an_object_and_instances_share_a_mesh() {
    let mut gltf = Gltf::new(&T).with("meshes/0/name", json!("leaf"));
    gltf.push("meshes", gltf.json["meshes"][0].clone());
    gltf.json["nodes"] = json!([
        { "mesh": 0, "name": "first" },
        { "mesh": 0, "name": "in another scene" },
        { "children": [3, 0, 4] },
        { "mesh": 1, "translation": [0, 0, 1] },
        { "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } },
    ]);
    gltf.json["scenes"] = json!([{ "nodes": [1] }, { "nodes": [2] }]);
    gltf.json["scene"] = json!(1);
    assert_eq!(gltf.model().names(), ["first", "leaf"]);
    assert_eq!(triangles(gltf.model()), [T, moved([0.0, 0.0, 1.0])]);
    let objects = gltf.model().into_objects(5, DAffine3::IDENTITY).unwrap();
    assert_eq!([objects[0].id, objects[1].id], [Some(5), Some(6)]);
    assert!(Arc::ptr_eq(&objects[0].mesh, &objects[1].mesh));
}

#[test]
fn gpu_instances_are_drawn_under_their_nodes_id() {
    let mut gltf = Gltf::new(&T).with("nodes/0/translation", json!([1, 0, 0]));
    let offsets = gltf.accessor("VEC3", F32, &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0]);
    let path = "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION";
    let gltf = gltf.with(path, json!(offsets));
    assert_eq!(triangles(gltf.model()), [moved([1.0, 0.0, 1.0]), moved([1.0, 0.0, 2.0])]);
    assert!(objects(gltf.model()).iter().all(|object| object.id == Some(0)));
}

#[test]
fn culling_follows_each_primitives_material() {
    let mut gltf = Gltf::new(&T).with("materials", json!([{ "doubleSided": true }]));
    let one_sided = gltf.primitive().clone();
    let two_sided = json!({ "attributes": { "POSITION": 0 }, "material": 0 });
    let points = json!({ "attributes": { "POSITION": 0 }, "mode": 0 });
    gltf.json["meshes"][0]["primitives"] = json!([one_sided, points, two_sided, one_sided]);
    let found: Vec<_> = objects(gltf.model()).iter().map(|o| (o.id, o.cull)).collect();
    assert_eq!(found, [(Some(0), Cull::Back), (Some(0), Cull::None)]);
    assert_eq!(faces(gltf.model()), [0, 2, 1]);
}

#[test]
fn a_mirrored_node_is_not_inside_out() {
    let cube = trilane::primitives::cube(1.0).unwrap();
    let corner = |&i: &u32| cube.positions()[i as usize].map(|value| f64::from(value.signum()));
    let corners: Vec<_> = cube.triangles().as_flattened().iter().map(corner).collect();
    let gltf = Gltf::new(&corners).with("nodes/0/translation", json!([0, 0, 5]));
    let [plain, mirrored] = [1, -1].map(|x| {
        let model = gltf.with("nodes/0/scale", json!([x, 1, 1])).model();
        render(model, &small_camera(8.0), Shading::Flat)
    });
    assert_eq!(mirrored.depth()[4 * 8 + 4], 4.0);
    assert_eq!(mirrored.luma(), plain.luma());
}

#[test]
fn a_node_may_be_scaled_to_nothing() {
    let nodes = json!([{ "mesh": 0, "scale": [0, 0, 0] }, { "mesh": 0, "scale": [1, 1, 0] }]);
    assert_near(smooth_normal(Gltf::new(&T).with("nodes", nodes).model()), DVec3::Z);
}

#[test]
fn lists_strips_and_fans_keep_their_winding_with_any_index_type() {
    let cases: [(u32, &[f64]); 3] = [
        (4, &[0.0, 1.0, 2.0, 1.0, 3.0, 2.0]),
        (5, &[0.0, 1.0, 2.0, 3.0]),
        (6, &[0.0, 1.0, 3.0, 2.0]),
    ];
    for (mode, indices) in cases {
        for component in [U8, U16, U32] {
            let mut gltf = Gltf::new(&SQUARE);
            gltf.primitive()["indices"] = gltf.accessor("SCALAR", component, indices).into();
            gltf.primitive()["mode"] = mode.into();
            let areas: Vec<_> = triangles(gltf.model()).iter().map(area_vector).collect();
            assert_eq!((areas, faces(gltf.model())), (vec![DVec3::Z; 2], vec![0, 1]));
        }
    }
}

#[test]
fn quantized_positions_are_scaled_if_normalized() {
    for (component, stored, normalized) in [
        (I8, -128.0, -1.0),
        (I8, 127.0, 1.0),
        (U8, 255.0, 1.0),
        (I16, -32767.0, -1.0),
        (U16, 65535.0, 1.0),
    ] {
        let times = |factor: f64| T.map(|corner| corner.map(|value| value * factor));
        let mut gltf = Gltf::new(&T).with("extensionsRequired", json!(["KHR_mesh_quantization"]));
        let positions = gltf.accessor("VEC3", component, times(stored).as_flattened());
        gltf.primitive()["attributes"]["POSITION"] = positions.into();
        assert_eq!(triangles(gltf.model()), [times(stored)]);
        let gltf = gltf.with("accessors/1/normalized", json!(true));
        assert_eq!(triangles(gltf.model()), [times(normalized)]);
    }
}

#[test]
fn interleaved_positions_and_normals_are_read() {
    let normal = [0.6, 0.0, 0.8];
    let mut gltf = Gltf::new(&[normal, T[0], normal, T[1], normal, T[2]]);
    gltf.json["bufferViews"][0]["byteStride"] = json!(24);
    gltf.json["accessors"][0]["count"] = json!(3);
    gltf.primitive()["attributes"]["NORMAL"] =
        gltf.push("accessors", gltf.json["accessors"][0].clone()).into();
    gltf.json["accessors"][0]["byteOffset"] = json!(12);
    assert_eq!(triangles(gltf.model()), [T]);
    assert_near(smooth_normal(gltf.model()), normal);
}

/// Replaces the last two positions with those of `T`.
pub(crate) fn sparse(base: &Triangle) -> Gltf {
    let mut gltf = Gltf::new(base);
    let indices = gltf.accessor("SCALAR", U8, &[1.0, 2.0]);
    let values = gltf.accessor("VEC3", F32, T[1..].as_flattened());
    let indices = json!({ "bufferView": indices, "componentType": U8 });
    gltf.with(
        "accessors/0/sparse",
        json!({ "count": 2, "indices": indices, "values": { "bufferView": values } }),
    )
}

#[test]
fn sparse_values_replace_a_base_or_zeros() {
    let gltf = sparse(&[[7.0; 3]; 3]);
    assert_eq!(triangles(gltf.model()), [[[7.0; 3], T[1], T[2]]]);
    assert_eq!(triangles(gltf.with("accessors/0/bufferView", json!(null)).model()), [T]);
}

#[test]
fn morph_targets_take_the_nodes_weights_or_else_the_meshs() {
    let mut gltf = Gltf::new(&T);
    let targets = [[4.0, 0.0, 0.0], [0.0, 0.0, 8.0]]
        .map(|offset| json!({ "POSITION": gltf.accessor("VEC3", F32, &offset.repeat(3)) }));
    gltf.primitive()["targets"] = json!(targets);
    assert_eq!(triangles(gltf.model()), [T]);
    gltf.json["meshes"][0]["weights"] = json!([0.5, 0.25]);
    gltf.push("nodes", json!({ "mesh": 0, "weights": [0, 1] }));
    assert_eq!(triangles(gltf.model()), [moved([2.0, 0.0, 2.0]), moved([0.0, 0.0, 8.0])]);
}

/// A triangle whose corners follow the first joint, the second, and both alike.
pub(crate) fn skinned() -> Gltf {
    let mut gltf = Gltf::new(&T);
    let joints = gltf.accessor("VEC4", U8, &[0.0, 1.0, 0.0, 0.0].repeat(3));
    let weights = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]];
    let weights = gltf.accessor("VEC4", F32, weights.as_flattened());
    let binds = [DMat4::IDENTITY, DMat4::from_translation(-DVec3::Z)].map(|m| m.to_cols_array());
    let binds = gltf.accessor("MAT4", F32, binds.as_flattened());
    gltf.primitive()["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [99, 99, 99] },
        { "translation": [10, 0, 0], "children": [2] },
        { "translation": [0, 0, 5] },
    ]);
    gltf
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    assert_eq!(
        triangles(skinned().model()),
        [[[10.0, 0.0, 0.0], [11.0, 0.0, 4.0], [10.0, 1.0, 2.0]]]
    );
    skinned().with("skins/0/joints", json!([1])).assert_refused("uses joint 1, but the skin has 1");
}

#[test]
fn unknown_extensions_are_refused_by_name() {
    let require = |name| Gltf::new(&T).with("extensionsRequired", json!([name]));
    require("ACME_bend").assert_refused("ACME_bend");
    assert_eq!(triangles(require("KHR_texture_basisu").model()), [T]);
    let draco = Gltf::new(&T)
        .with("meshes/0/primitives/0/extensions/KHR_draco_mesh_compression", json!({}));
    assert_eq!(triangles(draco.model()), [T], "an uncompressed fallback serves");
    draco.with("accessors/0/bufferView", json!(null)).assert_refused("Draco");
}

#[test]
fn errors_name_the_part_and_the_cause() {
    let mut gltf = Gltf::new(&SQUARE);
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", U8, &[0.0, 1.0, 3.0]).into();
    let cases = [
        ("accessors/0/count", json!(3), "node 0: a face uses vertex 3, but its primitive has 3"),
        ("accessors/0/count", json!(5), "accessor 0: 5 elements reach past the end"),
        ("accessors/0/count", json!(-1), "line 1, column "),
        ("accessors/0/type", json!("VEC2"), "accessor 0: expected the type VEC3"),
        ("accessors/0/componentType", json!(1), "unknown componentType 1"),
        ("accessors/0/bufferView", json!(9), "buffer view 9 does not exist"),
        ("accessors/1/count", json!(0), "no faces"),
        ("bufferViews/0/byteLength", json!(999), "buffer 0 is cut short"),
        ("bufferViews/0/byteStride", json!(4), "overlap"),
        ("buffers/0/uri", json!("data:;base64,!"), "bad base64"),
        ("meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9 does not exist"),
        ("meshes/0/primitives/0/mode", json!(1), "no faces"),
        ("nodes/0/scale", json!([1e308, 1, 1]), "node 0: its transform"),
        ("nodes/0/mesh", json!(1), "mesh 1 does not exist"),
        ("nodes/0/children", json!([1]), "node 1 does not exist"),
        ("scenes", json!([{ "nodes": [1] }]), "node 1 does not exist"),
        ("asset", json!({}), "not a glTF file"),
    ];
    for (path, value, words) in cases {
        gltf.with(path, value).assert_refused(words);
    }
    sparse(&T).with("accessors/0/sparse/indices/bufferView", json!(0)).assert_refused("must rise");
    assert_refused(
        r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#,
        Format::Gltf,
        "version \"1.0\"",
    );
}
