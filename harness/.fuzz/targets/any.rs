//! Bytes with no name: gzip, and the telling of formats by their content.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| trilane_fuzz::check_model(bytes, None));
