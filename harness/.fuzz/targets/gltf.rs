//! The glTF reader. An input of two parts is packed as a GLB, so that its lengths stay right.
#![no_main]

use trilane_formats::Format;
use trilane_fuzz::{check_glb, check_model, two_files};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match two_files(bytes) {
        (_, []) => check_model(bytes, Format::Gltf),
        (json, buffer) => check_glb(json, buffer),
    }
});
