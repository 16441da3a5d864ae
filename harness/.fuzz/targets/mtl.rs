//! An OBJ file and its material library, `a.mtl`, beside a texture, `a.png`.
#![no_main]

use std::fs;

use tempfile::TempDir;
use trilane::glam::DAffine3;
use trilane_formats::{MaterialDetail, Model, ModelOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    thread_local!(static FOLDER: TempDir = TempDir::new().unwrap());
    let path = |name| FOLDER.with(|folder| folder.path().join(name));
    let (model, library) = trilane_fuzz::two_files(bytes);
    let texture = &include_bytes!("../seeds/image/alpha.png")[..];
    for (name, bytes) in [("a.obj", model), ("a.mtl", library), ("a.png", texture)] {
        fs::write(path(name), bytes).unwrap();
    }
    let triangles = [MaterialDetail::Cutouts, MaterialDetail::Color].map(|materials| {
        let options = ModelOptions { materials, ..Default::default() };
        let model = Model::open_with(path("a.obj"), &options).ok()?;
        let objects = model.into_objects(0, DAffine3::IDENTITY).unwrap();
        Some(objects[0].mesh.triangles().to_vec())
    });
    assert_eq!(triangles[0], triangles[1]);
});
