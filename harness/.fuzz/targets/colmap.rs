//! The COLMAP readers. An input is the cameras, the images, and perhaps the rigs and the frames,
//! in binary if it holds a NUL.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (cameras, rest) = trilane_fuzz::two_files(bytes);
    let (images, rest) = trilane_fuzz::two_files(rest);
    let (rigs, frames) = trilane_fuzz::two_files(rest);
    let names = match cameras.contains(&0) {
        true => ["cameras.bin", "images.bin", "rigs.bin", "frames.bin"],
        false => ["cameras.txt", "images.txt", "rigs.txt", "frames.txt"],
    };
    let files = Vec::from_iter(names.into_iter().zip([cameras, images, rigs, frames]));
    trilane_fuzz::check_cameras(&files, false);
});
