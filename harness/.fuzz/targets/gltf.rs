//! The glTF reader. An input of two parts is packed as a GLB, so that its lengths stay right.
#![no_main]

use trilane_formats::Format;
use trilane_fuzz::{check_model, two_files};

fn with_length(kind: &[u8], bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (json, buffer) = two_files(bytes);
    if buffer.is_empty() {
        return check_model(bytes, Format::Gltf);
    }
    let chunks = [with_length(b"JSON", json), with_length(b"BIN\0", buffer)].concat();
    let length = (12 + chunks.len() as u32).to_le_bytes();
    check_model(&[b"glTF\x02\0\0\0", &length[..], &chunks].concat(), Format::Gltf);
});
