//! A Draco stream, as the one primitive of a glTF file.
#![no_main]

const PRIMITIVE: &str = r#"{ "attributes": { "POSITION": 0 }, "extensions": {
    "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } } }"#;
const ACCESSORS: &str = r#""accessors": [{ "type": "VEC3", "componentType": 5126, "count": 3 }]"#;

libfuzzer_sys::fuzz_target!(|stream: &[u8]| {
    trilane_fuzz::check_stream(PRIMITIVE, "", ACCESSORS, stream);
});
