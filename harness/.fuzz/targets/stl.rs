//! The STL reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    trilane_fuzz::check_model(bytes, trilane_formats::Format::Stl);
});
