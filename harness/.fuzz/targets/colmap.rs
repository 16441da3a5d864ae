//! The COLMAP readers. An input is the cameras and the images, in binary if it holds a NUL.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (cameras, images) = trilane_fuzz::two_files(bytes);
    let files = match cameras.contains(&0) {
        true => [("cameras.bin", cameras), ("images.bin", images)],
        false => [("cameras.txt", cameras), ("images.txt", images)],
    };
    trilane_fuzz::check_cameras(&files, false);
});
