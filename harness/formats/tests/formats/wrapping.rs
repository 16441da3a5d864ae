//! Other files under a model's name.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use trilane_formats::{Format, Model, ModelOptions};

use crate::common::*;
use crate::gltf_builder::Gltf;
use crate::{ply, stl};

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_read_with_or_without_its_extension() {
    let folder = Folder::new();
    let obj = [gzip("v 0 0 0\nv 1 0"), gzip(" 0\nv 0 1 0\nf 1 2 3\n"), vec![0; 9]].concat();
    let files = [
        ("obj", obj),
        ("stl", gzip(stl::binary("", 1, &[T]))),
        ("ply", gzip(ply::triangle("ascii"))),
        ("glb", gzip(Gltf::new(&T).glb())),
    ];
    for (extension, bytes) in files {
        for name in [format!("part.{extension}"), format!("part.{extension}.GZ")] {
            let model = Model::open(folder.write(&name, &bytes)).unwrap();
            assert!(extension == "glb" || model.names() == ["part"]);
            assert_eq!(triangles(model), [T]);
        }
    }
    assert_eq!(Format::of(Path::new("part.gz")), None);
}

#[test]
fn gzip_may_not_inflate_without_bound() {
    assert_refused(gzip(vec![b' '; 1 << 20]).repeat(100), Format::Obj, "inflates past its limit");
}

#[test]
fn a_page_or_an_archive_is_named_for_what_it_is() {
    for format in [Format::Obj, Format::Stl, Format::Ply, Format::Gltf] {
        assert_refused("\u{feff}\n<!DOCTYPE html>\n<title>404</title>", format, "an HTML page");
        assert_refused(gzip("<!-- a --><HTML lang=en>"), format, "an HTML page");
        assert_refused(b"PK\x03\x04\x14\0", format, "a ZIP archive");
    }
    assert_eq!(triangles(parse(stl::binary("<html>", 1, &[T]), Format::Stl)), [T]);
}

#[test]
fn a_given_format_overrides_the_extension() {
    let folder = Folder::new();
    let options = ModelOptions { format: Some(Format::Ply), ..Default::default() };
    let model = Model::open_with(folder.write("part.obj", ply::triangle("ascii")), &options);
    assert_eq!(triangles(model.unwrap()), [T]);
}

#[test]
fn a_model_with_no_extension_is_told_by_its_content() {
    let gltf = crate::gltf_builder::Gltf::new(&T);
    let files = [
        (Format::Obj, b"# a\nmtllib a.mtl\no a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".to_vec()),
        (Format::Stl, crate::stl::ascii().into()),
        (Format::Stl, crate::stl::binary("ply\n", 1, &[T])),
        (Format::Ply, ply::triangle("binary_big_endian")),
        (Format::Gltf, gltf.glb()),
        (Format::Gltf, gltf.embedded().into()),
        (Format::ThreeMf, crate::three_mf::triangle()),
    ];
    let (folder, options) = (Folder::new(), ModelOptions::default());
    for (format, plain) in files {
        for bytes in [gzip(&plain), plain] {
            assert_eq!(Model::parse_with(&bytes, &options).unwrap().format(), format);
            assert_eq!(Model::open(folder.write("download", bytes)).unwrap().format(), format);
        }
    }
    for other in
        ["", "v is for vertex", "solid advice\n", "plywood", "{\"frames\": []}", "OFF\n3 1 0"]
    {
        assert_fails(Model::parse_with(other.as_bytes(), &options), "unknown kind of model file");
    }
    assert_fails(Model::open(folder.write("page", "<html>")), "an HTML page");
    assert_fails("fbx".parse::<Format>(), "expected obj, stl, ply, gltf, glb or 3mf");
    assert_eq!(".3MF".parse::<Format>().unwrap(), Format::ThreeMf);
}
