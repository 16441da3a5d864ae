//! The 3MF reader. An input that is no archive is packed as one: a model, then a slicer's settings.
#![no_main]

use std::io::{Cursor, Write};

use trilane_formats::Format;
use trilane_fuzz::{check_model, two_files};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"PK") {
        return check_model(bytes, Format::ThreeMf);
    }
    let (model, settings) = two_files(bytes);
    let parts = [
        ("3D/3dmodel.model", model),
        ("Metadata/model_settings.config", settings),
        ("Metadata/Slic3r_PE.config", b"; filament_colour = #FF0000;#00FF00"),
        ("a.png", include_bytes!("../seeds/image/alpha.png")),
    ];
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    check_model(archive.finish().unwrap().get_ref(), Format::ThreeMf);
});
