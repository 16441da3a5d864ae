//! A PNG, JPEG or WebP, as the texture of a glTF file.
#![no_main]

const PRIMITIVE: &str = r#"{ "attributes": { "POSITION": 0 }, "material": 0 }"#;
const REST: &str = r#""accessors": [{ "type": "VEC3", "componentType": 5126, "count": 3 }],
    "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
    "textures": [{ "source": 0 }], "images": [{ "bufferView": 0 }]"#;

libfuzzer_sys::fuzz_target!(|image: &[u8]| {
    trilane_fuzz::check_stream(PRIMITIVE, "", REST, image);
});
