use trilane::glam::DVec3;
use trilane_formats::Format::Ply;
use trilane_formats::Model;

use crate::common::*;

const XYZ: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";
pub(crate) const ENCODINGS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// A file whose body is runs of values of one type.
pub(crate) fn file(encoding: &str, elements: &str, body: &[(&str, &[f64])]) -> Vec<u8> {
    let mut file = format!("ply\nformat {encoding} 1.0\n{elements}end_header\n").into_bytes();
    for &(scalar, values) in body {
        for (i, &value) in values.iter().enumerate() {
            let space = if i % 3 == 2 { "\n" } else { " " };
            let mut bytes = match scalar {
                _ if encoding == "ascii" => format!("{value}{space}").into_bytes(),
                "float" | "float32" => (value as f32).to_le_bytes().to_vec(),
                "double" | "float64" => value.to_le_bytes().to_vec(),
                "char" | "uchar" | "int8" | "uint8" => (value as i8).to_le_bytes().to_vec(),
                "short" | "ushort" | "int16" | "uint16" => (value as i16).to_le_bytes().to_vec(),
                "int64" | "uint64" => (value as i64).to_le_bytes().to_vec(),
                _ => (value as i32).to_le_bytes().to_vec(),
            };
            if encoding == "binary_big_endian" {
                bytes.reverse();
            }
            file.extend(bytes);
        }
    }
    file
}

pub(crate) fn triangle(encoding: &str) -> Vec<u8> {
    let body = [("float", T.as_flattened()), ("uchar", &[3.0]), ("int", &[0.0, 1.0, 2.0])];
    file(encoding, &format!("{XYZ}{FACE}"), &body)
}

fn ascii(elements: &str, rest: &str) -> String {
    format!("ply\nformat ascii 1.0\ncomment a b\n{elements}end_header\n0 0 0\n1 0 0\n0 1 0\n{rest}")
}

#[test]
fn every_type_is_read_in_every_encoding() {
    let scalars = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 \
        uint32 int64 uint64 float32 float64";
    for (encoding, scalar) in ENCODINGS.iter().flat_map(|e| scalars.split(' ').map(move |s| (e, s)))
    {
        let face = format!("element face 1\nproperty list {scalar} {scalar} vertex_index\n");
        let sign = if scalar.starts_with('u') { 1.0 } else { -1.0 };
        let expected = T.map(|corner| corner.map(|value| sign * 100.0 * value));
        let body = [(scalar, expected.as_flattened()), (scalar, &[3.0, 0.0, 1.0, 2.0])];
        let file = file(encoding, &(XYZ.replace("float", scalar) + &face), &body);
        assert_eq!(triangles(parse(file, Ply)), [expected], "{encoding} {scalar}");
    }
}

#[test]
fn other_elements_and_properties_are_read_past_in_any_order() {
    let elements = "element nothing 4000000000\nelement face 1\nproperty short flags\n\
        property list short short vertex_indices\nproperty list short short texcoord\n\
        element edge 2\nproperty list short short ends\nelement vertex 3\nproperty short z\n\
        property list short short x\nproperty short y\nproperty short x\n";
    let body = [
        9, 3, 0, 1, 2, 2, 9, 9, /**/ 0, 1, 9, /**/ 0, 0, 0, 0, 0, 1, 9, 0, 1, 0, 0, 1, 0,
    ];
    for encoding in ENCODINGS {
        let file = file(encoding, elements, &[("short", &body.map(f64::from))]);
        assert_eq!(triangles(parse(file, Ply)), [T], "{encoding}");
    }
}

/// Little-endian files are read in bulk as far as they can be, and big-endian ones never are.
#[test]
fn both_byte_orders_give_the_same_mesh_or_the_same_error() {
    let layouts = [
        "x y z",
        "w x y z w",
        "y x z",
        "x y z x",
        "x y z nx ny nz",
        "nx ny nz w x y z",
        "x y z nz ny nx",
        "x y z nx",
    ];
    for (names, last) in layouts.iter().flat_map(|it| [3.0, 4.0, -1.0].map(|last| (it, last))) {
        let floats = String::from_iter(names.split(' ').map(|it| format!("property float {it}\n")));
        let elements = format!("element vertex 4\n{floats}{}", FACE.replace('1', "4"));
        let values =
            Vec::from_iter((0..4 * floats.lines().count()).map(|at| (at * at % 11) as f64));
        let faces: [&[f64]; 4] =
            [&[0.0, 1.0, 2.0], &[2.0, 1.0, last], &[0.0, 1.0, 3.0, 2.0], &[3.0, 1.0, 0.0]];
        let mut body = vec![("float", &values[..])];
        for face in faces {
            body.extend([
                ("uchar", if face.len() == 3 { &[3.0][..] } else { &[4.0] }),
                ("int", face),
            ]);
        }
        // The comment makes both headers equally long.
        let [little, big] =
            [(ENCODINGS[1], ""), (ENCODINGS[2], "...")].map(|(encoding, filler)| {
                let file = file(encoding, &format!("comment {filler}\n{elements}"), &body);
                let model = Model::parse(&file, Ply).map_err(|error| error.to_string());
                model.map(|model| format!("{:?}", objects(model)[0].mesh.data()))
            });
        assert_eq!(little.is_ok(), last == 3.0, "{names}: {little:?}");
        assert_eq!(little, big, "{names}");
    }
}

#[test]
fn strips_restart_and_keep_their_winding() {
    let elements =
        XYZ.replace('3', "4") + "element tristrips 1\nproperty list int int vertex_indices\n";
    let text = ascii(&elements, "1 1 0\n8 0 1 2 3 -1 0 1 2\n");
    assert_eq!(
        triangles(parse(&text, Ply)).iter().map(area_vector).collect::<Vec<_>>(),
        [DVec3::Z; 3]
    );
    assert_eq!(faces(parse(text, Ply)), [0, 1, 2]);
}

#[test]
fn every_way_of_saving_gives_the_same_triangles() {
    assert_same_when_resaved(&ascii(&format!("{XYZ}{FACE}"), "3 0 1 2\n"), Ply);
}

#[test]
fn decimal_commas_are_read() {
    let text = ascii(&format!("{XYZ}{FACE}"), "3 0 1 2\n").replace("1 0 0", "1,5 0,0 0,0");
    assert_eq!(triangles(parse(text, Ply))[0][1], [1.5, 0.0, 0.0]);
}

#[test]
fn ascii_elements_may_share_lines_or_have_undeclared_values() {
    let text = ascii(&format!("{XYZ}{FACE}"), "3 0 1 2\n");
    assert_eq!(triangles(parse(text.replace("0\n1", "0 1"), Ply)), [T]);
    assert_eq!(triangles(parse(text.replace(" 0\n", " 0 255 255\n"), Ply)), [T]);
    assert_refused(text.replace("1 0 0", "1.00 0"), Ply, "line 12: expected a number");
}

#[test]
fn the_headers_line_ends_do_not_shift_a_binary_body() {
    // The body's first byte is itself a line feed.
    let elements =
        format!("comment caf\u{e9} end_header\nelement pad 1\nproperty uchar n\n{XYZ}{FACE}");
    let body = [
        ("uchar", &[10.0][..]),
        ("float", T.as_flattened()),
        ("uchar", &[3.0]),
        ("int", &[0.0, 1.0, 2.0]),
    ];
    let header = String::from_utf8(file("binary_little_endian", &elements, &[])).unwrap();
    let body = &file("binary_little_endian", &elements, &body)[header.len()..];
    let headers = [
        header.clone(),
        header.replace('\n', "\r\n"),
        header.replace('\n', "\r"),
        format!("{}\r\n", header.trim_end()),
        format!("\u{feff}{header}"),
    ];
    for header in headers {
        assert_eq!(triangles(parse([header.as_bytes(), body].concat(), Ply)), [T], "{header:?}");
    }
}

#[test]
fn the_files_normals_are_used_for_smooth_shading() {
    let elements = format!("{XYZ}property float nx\nproperty float ny\nproperty float nz\n{FACE}");
    let body: Vec<f64> = T.iter().flat_map(|&corner| [corner, [0.0, 0.6, 0.8]].concat()).collect();
    let file = file("ascii", &elements, &[("float", &body), ("int", &[3.0, 0.0, 1.0, 2.0])]);
    assert_near(smooth_normal(parse(file, Ply)), [0.0, 0.6, 0.8]);
}

#[test]
fn hostile_counts_are_refused_before_anything_is_reserved() {
    for encoding in ENCODINGS {
        for count in ["4000000000", "18446744073709551615"] {
            let body = [("float", T.as_flattened())];
            assert_refused(
                file(encoding, &(XYZ.replace('3', count) + FACE), &body),
                Ply,
                "cannot hold",
            );
            let elements = XYZ.to_owned() + &FACE.replace('1', count);
            assert_refused(file(encoding, &elements, &body), Ply, "cannot hold");
        }
        let elements = XYZ.to_owned() + &FACE.replace("uchar", "int");
        let body = [("float", T.as_flattened()), ("int", &[2e9]), ("int", &[0.0, 1.0])];
        assert_refused(file(encoding, &elements, &body), Ply, "cut short");
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let both = format!("{XYZ}{FACE}");
    let cases = [
        (ascii(&both, "3 0 1 3\n"), "line 14: a face uses vertex 3, but the file has 3"),
        (ascii(&both, "3 0 1 -1\n"), "vertex -1"),
        (ascii(&both, "3 0 1 1.5\n"), "vertex 1.5"),
        (ascii(&both, "-3 0 1 2\n"), "a list's length"),
        (ascii(&both, "3 0 1 2\n3 0 1 2\n"), "line 15: the file holds more than its header"),
        (ascii(XYZ, ""), "no faces"),
        (ascii(&both.replace(" z", " w"), ""), "no property `z`"),
        (ascii(&both.replace("float", "real"), ""), "line 5: expected a property type"),
        (ascii(&both.replace("property list", "list"), ""), "line 9: expected `element`"),
        (ascii(&both.replace("vertex_", ""), "3 0 1 2"), "no list `vertex_indices`"),
        ("OFF\n".to_owned(), "expected `ply`"),
    ];
    for (text, words) in cases {
        assert_refused(text, Ply, words);
    }
    let mut binary = triangle("binary_big_endian");
    *binary.last_mut().unwrap() = 9;
    assert_refused(&binary, Ply, &format!("byte {}: a face uses vertex 9", binary.len()));
}
