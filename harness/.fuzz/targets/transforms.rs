//! The `transforms.json` reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let original_world = bytes.len().is_multiple_of(2);
    trilane_fuzz::check_cameras(&[("transforms.json", bytes)], original_world);
});
