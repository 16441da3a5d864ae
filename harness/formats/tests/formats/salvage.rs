//! A damaged file is an error, and salvage reads the faces that it still has.

use trilane_formats::Format::{Obj, Ply, Stl};
use trilane_formats::{ErrorKind, Format, Model, ModelOptions};

use crate::common::*;
use crate::gltf_builder::{Gltf, U16};
use crate::stl::row;
use crate::wrapping::gzip;
use crate::{ply, stl};

fn salvage(bytes: &[u8], format: Format) -> trilane_formats::Result<Model> {
    Model::parse_with(
        bytes,
        &ModelOptions { salvage: true, format: Some(format), ..Default::default() },
    )
}

#[track_caller]
fn assert_salvaged(bytes: impl AsRef<[u8]>, format: Format, words: &str, expected: &[Triangle]) {
    let error = Model::parse(bytes.as_ref(), format).err().expect("the damage went unseen");
    assert!(error.kind() == ErrorKind::Salvageable && error.to_string().contains(words), "{error}");
    let model = salvage(bytes.as_ref(), format).unwrap();
    let note = model.salvaged().unwrap();
    assert!(note.starts_with(&format!("{error}; {} triangle", expected.len())), "{note}");
    assert_eq!(triangles(model), expected, "{error}");
}

fn as_ply(encoding: &str, [vertices, faces]: [usize; 2], all: &[Triangle]) -> Vec<u8> {
    let elements = format!(
        "element vertex {vertices}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {faces}\nproperty list uchar int vertex_indices\n"
    );
    let indices: Vec<_> = (0..3 * all.len()).map(|i| i as f64).collect();
    let mut body = vec![("float", all.as_flattened().as_flattened())];
    body.extend(indices.chunks(3).flat_map(|face| [("uchar", &[3.0][..]), ("int", face)]));
    ply::file(encoding, &elements, &body)
}

#[test]
fn a_miscounted_binary_stl_file_gives_all_that_it_holds() {
    for declared in [1, 2, 11, 13, 15, 1000] {
        for trailer in [&b""[..], b"\n", b"\r\n"] {
            let file = [&stl::binary("", declared, &row(12)), trailer].concat();
            let words = format!("declares {declared} triangles, and holds 12");
            assert_salvaged(file, Stl, &words, &row(12));
        }
    }
    let with_text = [stl::binary("", 2, &row(2)), stl::ascii().into()].concat();
    assert_salvaged(with_text, Stl, "unknown bytes", &row(2));
}

#[test]
fn a_miscounted_ply_file_gives_all_that_it_holds() {
    for encoding in ply::ENCODINGS {
        for counts in
            [[36, 9], [36, 11], [36, 13], [36, 900], [35, 12], [31, 12], [37, 12], [40, 14]]
        {
            assert_salvaged(as_ply(encoding, counts, &row(12)), Ply, "", &row(12));
        }
    }
}

#[test]
fn an_ascii_stl_solid_must_end() {
    let text = stl::ascii();
    assert_salvaged(text.trim_end_matches("endsolid\n"), Stl, "`endsolid` is missing", &[T, T]);
    assert_salvaged(text.replace("endsolid first\n", ""), Stl, "`endsolid` is missing", &[T, T]);
    assert_salvaged(&text[..text.len() - 30], Stl, "cut short", &[T]);
}

#[test]
fn text_that_nul_bytes_replaced_is_missed() {
    let start = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let nuls = |count| "\0".repeat(count);
    for (before, run, after) in
        [("", 8, "f 1 2 3\n"), ("# a", 40, "\n"), ("f 1 2", 2, " 3\n"), ("", 16, "")]
    {
        assert_salvaged(
            format!("{start}{before}{}{after}", nuls(run)),
            Obj,
            "line 5: the file is damaged",
            &[T],
        );
    }
    for (line, words) in [("# a\0f 1 2 3\n", "a NUL byte"), ("g a\0\0\0\0 2 3\n", "4 NUL bytes")] {
        assert_salvaged(format!("{start}{line}"), Obj, words, &[T]);
    }
    assert_salvaged(format!("{start:511}\n{}", nuls(8)), Obj, "8 NUL bytes", &[T]);
    let text = stl::ascii().replace("endsolid first", &(nuls(99) + "endsolid"));
    assert_salvaged(text, Stl, "99 NUL bytes", &[T]);
}

#[test]
fn an_obj_file_that_ends_within_a_statement_is_cut_short() {
    let start = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let ends = [
        "v",
        "v 1 2",
        "v 1 2 -",
        "vt 0.5",
        "usem",
        "f 1 2",
        "f 1 2 3 \\",
        "f 1/1/1 2/1/1 3/1",
        "f 1//1 2//1 3//",
        "f 1/1 2/1 3",
        "f 1 \\\n2",
    ];
    for end in ends {
        assert_salvaged(format!("{start}{end}"), Obj, "cut short", &[T]);
    }
    // A last number that is shorter than the others is no sign.
    for end in ["f 10 11 1", "v 0.1234 0.5678 1.0"] {
        let whole = format!("{start}{}{end}", "v 1 1 1\n".repeat(9));
        assert!(trilane_formats::Model::parse(whole.as_bytes(), Obj).is_ok(), "{end}");
    }
    assert_salvaged(format!("f 1 2 3 4\n{start}"), Obj, "uses vertex 4", &[T]);
    assert_eq!(faces(salvage(format!("f 1 2 3 4\n{start}").as_bytes(), Obj).unwrap()), [1]);
}

#[test]
fn a_file_cut_anywhere_gives_its_first_faces_and_no_others() {
    let all = row(5);
    let mut indexed = Gltf::new(all.as_flattened());
    let indices: Vec<_> = (0..15).map(f64::from).collect();
    indexed.primitive()["indices"] = indexed.accessor("SCALAR", U16, &indices).into();
    let files = [
        (Stl, stl::binary("", 5, &all)),
        (Stl, gzip(stl::binary("", 5, &all))),
        (Ply, as_ply("ascii", [15, 5], &all)[..].trim_ascii_end().to_vec()),
        (Ply, as_ply("binary_big_endian", [15, 5], &all)),
        (Format::Gltf, Gltf::new(all.as_flattened()).glb()),
        (Format::Gltf, indexed.glb()),
    ];
    for (format, file) in files {
        // An ASCII PLY file that loses only its last digit is a whole file of another model.
        let cuts = (0..file.len() - 1).filter_map(|length| salvage(&file[..length], format).ok());
        let mut counts = Vec::new();
        for model in cuts {
            assert!(model.salvaged().is_some());
            let found = triangles(model);
            assert_eq!(found, all[..found.len()], "{format:?}");
            counts.push(found.len());
        }
        assert!(counts.is_sorted() && counts.contains(&1) && counts.contains(&4), "{counts:?}");
    }
}
