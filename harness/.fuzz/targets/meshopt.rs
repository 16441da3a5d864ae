//! A meshopt stream in a glTF file, after three bytes that give its kind, its stride and its count.
#![no_main]

const KINDS: [(&str, &str); 7] = [
    ("ATTRIBUTES", "NONE"),
    ("ATTRIBUTES", "OCTAHEDRAL"),
    ("ATTRIBUTES", "QUATERNION"),
    ("ATTRIBUTES", "EXPONENTIAL"),
    ("ATTRIBUTES", "COLOR"),
    ("TRIANGLES", "NONE"),
    ("INDICES", "NONE"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[kind, stride, count], stream)) = bytes.split_first_chunk() else { return };
    let ((mode, filter), length) = (KINDS[usize::from(kind) % KINDS.len()], stream.len());
    let view = format!(
        r#", {{ "buffer": 1, "byteLength": {}, "extensions": {{ "KHR_meshopt_compression": {{
        "byteLength": {length}, "byteStride": {stride}, "count": {count},
        "mode": "{mode}", "filter": "{filter}" }} }} }}"#,
        u32::from(stride) * u32::from(count)
    );
    let accessors =
        r#""accessors": [{ "bufferView": 1, "type": "VEC3", "componentType": 5121, "count": 3 }]"#;
    trilane_fuzz::check_stream(r#"{ "attributes": { "POSITION": 0 } }"#, &view, accessors, stream);
});
