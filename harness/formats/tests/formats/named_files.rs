//! Every file that a model names is found, so that no output replaces it.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;
use trilane_formats::Model;

use crate::common::*;
use crate::gltf_builder::Gltf;
use crate::ply;
use crate::wrapping::gzip;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[track_caller]
fn assert_names(model: &Path, folder: &Folder, expected: &[&str]) {
    let files = Model::named_files(model);
    assert_eq!(files, Model::open(model).unwrap().files());
    assert_eq!(files[0], model);
    let found: BTreeSet<_> = files[1..].iter().map(|file| file.canonicalize().unwrap()).collect();
    assert_eq!(found, expected.iter().map(|n| folder.path(n).canonicalize().unwrap()).collect());
}

#[test]
fn an_obj_file_names_libraries_and_their_maps() {
    let maps: [(&[u8], &str); 9] = [
        (b"map_Kd plain.png", "m/plain.png"),
        (b"\tMAP_KS -s 1 1 1 -clamp on old oak.png # worn", "m/old oak.png"),
        (b"bump tex\\\\Bump.PNG -bm 0.5", "m/Tex/bump.png"),
        (b"map_d \"it's #2.png\"", "m/it's #2.png"),
        (b"norm C:\\Users\\me\\My Maps\\normal.png", "m/normal.png"),
        (b"refl -type sphere ../sky.png", "sky.png"),
        (b"disp h\xf6he.png", "m/h\u{f6}he.png"),
        (b"decal -o 1 1 \\\r\n next.png", "m/next.png"),
        (b"map_Ke missing.png", "m/b.mtl"),
    ];
    let folder = Folder::new();
    let mut expected = maps.map(|(_, file)| file).to_vec();
    expected.extend(["m/my chair.mtl", "m/lib/c.mtl", "m/lib/c.png"]);
    expected.iter().chain(&["m/unnamed.png"]).for_each(|file| _ = folder.write(file, "x"));
    folder.write("m/my chair.mtl", maps.map(|(line, _)| line).join(&b"\r\n"[..]));
    folder.write("m/lib/c.mtl", "\u{feff}map_Kd c.png");
    let text = format!("mtllib My Chair.mtl\n{TRIANGLE}MTLLIB b.mtl .\\lib\\c.mtl gone.mtl\n");
    let wide = resaved(&text).pop().unwrap();
    for bytes in [text.replace('\n', "\r").into_bytes(), wide, gzip(&text)] {
        assert_names(&folder.write("m/chair.obj", bytes), &folder, &expected);
    }
}

#[test]
fn a_ply_file_names_textures() {
    let folder = Folder::new();
    folder.write("scan 0.jpg", "x");
    for encoding in ply::ENCODINGS {
        let file = [b"ply\ncomment TextureFile scan 0.jpg", &ply::triangle(encoding)[3..]].concat();
        assert_names(&folder.write("scan.ply", file), &folder, &["scan 0.jpg"]);
    }
}

#[test]
fn a_gltf_file_names_buffers_and_images() {
    let folder = Folder::new();
    let images = json!([{ "uri": "../a%20b.png" }, { "uri": "gone.png" }, { "uri": 7 }, null]);
    let gltf = Gltf::new(&T).with("images", images);
    folder.write("a b.png", "x");
    folder.write("m/a.bin", &gltf.buffer);
    assert_names(
        &folder.write("m/a.gltf", gltf.with_uri("a.bin")),
        &folder,
        &["a b.png", "m/a.bin"],
    );
    assert_names(&folder.write("m/a.glb", gltf.glb()), &folder, &["a b.png"]);
}

#[test]
fn a_broken_model_still_names_its_files() {
    let folder = Folder::new();
    let files = [folder.write("a.obj", "v oops\nmtllib a.mtl\n"), folder.write("a.mtl", "x")];
    assert_eq!(Model::named_files(&files[0]), files);
}

#[test]
#[cfg(unix)]
fn a_library_that_is_a_pipe_or_a_folder_is_not_read() {
    let folder = Folder::new();
    let made = std::process::Command::new("mkfifo").arg(folder.path("pipe.mtl")).status();
    assert!(made.unwrap().success());
    folder.write("folder.mtl/a", "x");
    let model = folder.write("a.obj", format!("mtllib pipe.mtl folder.mtl\n{TRIANGLE}"));
    assert_names(&model, &folder, &["pipe.mtl"]);
}
