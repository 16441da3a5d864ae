//! Every reader meets every truncation of a file, and damage to every byte.

use trilane::glam::DAffine3;
use trilane_formats::{ErrorKind, Format, MaterialDetail, Model, ModelOptions};

use crate::common::{T, reading};
use crate::{compression, gltf, materials, obj, ply, stl, three_mf};

/// Files whose format tells that an end is missing.
fn self_delimiting() -> Vec<(Format, Vec<u8>)> {
    vec![
        (Format::Stl, stl::binary("solid", 2, &[T, T])),
        (Format::Ply, ply::triangle("ascii").trim_ascii_end().to_vec()),
        (Format::Ply, ply::triangle("binary_little_endian")),
        (Format::Ply, ply::triangle("binary_big_endian")),
        (Format::Gltf, gltf::skinned().glb()),
        (Format::Gltf, gltf::sparse(&T).embedded().trim_end().into()),
        (Format::Gltf, compression::draco().glb()),
        (Format::Gltf, compression::meshopt(1).glb()),
        (Format::Gltf, materials::leaf().glb()),
        (Format::Ply, materials::colored_faces("binary_little_endian")),
        (Format::ThreeMf, three_mf::triangle()),
    ]
}

fn open_ended() -> Vec<(Format, Vec<u8>)> {
    vec![(Format::Obj, obj::SAMPLE.into()), (Format::Stl, stl::ascii().into())]
}

/// Whatever a reader accepts, the kernel accepts, and an error knows whether salvage helps.
fn is_accepted(bytes: &[u8], format: Format) -> bool {
    let mut options = ModelOptions { format: Some(format), ..reading(MaterialDetail::Color) };
    let strict = Model::parse_with(bytes, &options);
    options.salvage = true;
    let salvaged = Model::parse_with(bytes, &options);
    assert_eq!(
        strict.as_ref().err().is_none_or(|it| it.kind() == ErrorKind::Salvageable),
        salvaged.is_ok()
    );
    let Ok(model) = salvaged else { return false };
    assert_eq!(model.salvaged().is_none(), strict.is_ok());
    model.bounds();
    model.into_objects(0, DAffine3::IDENTITY).unwrap();
    strict.is_ok()
}

#[test]
fn every_truncation_is_an_error_where_the_format_can_tell() {
    for (format, file) in self_delimiting() {
        assert!(is_accepted(&file, format));
        for length in 0..file.len() {
            assert!(!is_accepted(&file[..length], format), "{format:?} cut to {length} bytes");
        }
    }
}

#[test]
fn open_ended_formats_lose_only_the_faces_that_were_cut_off() {
    for (format, file) in open_ended() {
        let read = |length| Model::parse(&file[..length], format).ok();
        let counts: Vec<_> = (0..=file.len()).filter_map(read).map(|m| m.face_count()).collect();
        assert!(counts.is_sorted() && counts.last() == Some(&2), "{format:?}: {counts:?}");
    }
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    for (format, file) in self_delimiting().into_iter().chain(open_ended()) {
        let damaged = |at: usize, byte| [&file[..at], &[byte], &file[at + 1..]].concat();
        let all = (0..file.len()).flat_map(|at| b"\0\n-09\x7f\xff".map(|byte| damaged(at, byte)));
        assert!(all.filter(|file| !is_accepted(file, format)).count() > 0);
    }
}
