use trilane::glam::DVec3;
use trilane_formats::Format::Stl;
use trilane_formats::{Model, ModelOptions};

use crate::common::*;

const FACET: &str = "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 1.0e+00 0 0\n  \
    vertex 0 1 0\n endloop\nendfacet\n";

pub(crate) fn ascii() -> String {
    format!("solid first\n{FACET}endsolid first\nsolid\n{FACET}endsolid\n")
}

pub(crate) fn binary(comment: &str, declared: u32, triangles: &[Triangle]) -> Vec<u8> {
    let mut file = format!("{comment:80}").into_bytes();
    file.extend(declared.to_le_bytes());
    for triangle in triangles {
        file.extend([0; 12]);
        file.extend(triangle.as_flattened().iter().flat_map(|&value| (value as f32).to_le_bytes()));
        file.extend([0; 2]);
    }
    file
}

#[test]
fn a_binary_file_may_start_with_solid() {
    // The count's first byte is a line feed when there are ten triangles.
    for (comment, count) in [("solid part", 1), ("solid part", 10), ("solid\nfacet normal", 3)] {
        let file = binary(comment, count, &vec![T; count as usize]);
        assert_eq!(triangles(parse(&file, Stl)), vec![T; count as usize]);
        assert_refused(&file[..file.len() - 1], Stl, "byte 84: the binary STL file is cut short");
    }
}

#[test]
fn a_zero_count_or_a_trailer_loses_nothing() {
    assert_eq!(triangles(parse(binary("", 0, &[T, T]), Stl)), [T, T]);
    for trailer in [&b"\n"[..], &[0; 100], &[b'x'; 70]] {
        assert_eq!(triangles(parse([&binary("", 1, &[T]), trailer].concat(), Stl)), [T]);
    }
}

/// Triangles that all differ, with the round numbers that hide a misalignment best.
pub(crate) fn row(count: u32) -> Vec<Triangle> {
    (0..count).map(|i| T.map(|[x, y, _]| [x, y, i.into()])).collect()
}

#[test]
fn joined_files_are_all_read() {
    let all = row(30);
    for first in 0..30 {
        let (a, b) = all.split_at(first);
        let file = [binary("a", a.len() as u32, a), binary("solid b", b.len() as u32, b)].concat();
        assert_eq!(triangles(parse(file, Stl)), all, "{first}");
    }
}

#[test]
fn attribute_bytes_are_stepped_over_but_colors_are_not() {
    let with = |declared, field: u16, extra: &[u8]| {
        let file = binary("", declared, &row(12));
        let records =
            file[84..].chunks(50).map(|r| [&r[..48], &field.to_le_bytes(), extra].concat());
        [file[..84].to_vec(), records.flatten().collect()].concat()
    };
    for trailer in [&b""[..], b"\n"] {
        for length in [1, 2, 3, 4, 12, 25, 50, 100] {
            for (declared, byte) in [(12, 0), (12, 0x41), (12, 0xff), (0, 0x41)] {
                let file = [&with(declared, length, &vec![byte; length.into()]), trailer].concat();
                assert_eq!(triangles(parse(file, Stl)), row(12), "{length} {declared} {byte}");
            }
        }
        for color in [1, 2, 4, 50, 0x2020, 0xffff] {
            assert_eq!(triangles(parse([&with(12, color, &[]), trailer].concat(), Stl)), row(12));
        }
    }
}

#[test]
fn a_wrong_count_is_refused() {
    assert_refused(binary("", 1, &[T, T]), Stl, "it declares 1 triangles, and holds 2");
    assert_refused(binary("", u32::MAX, &[T]), Stl, "cut short");
    assert_refused(binary("", 0, &[]), Stl, "no faces");
}

#[test]
fn every_way_of_saving_gives_the_same_triangles() {
    assert_eq!(triangles(parse(ascii(), Stl)), [T, T]);
    assert_same_when_resaved(&ascii(), Stl);
}

#[test]
fn loose_ascii_files_are_read() {
    let files = [
        format!("solid facet vertex endsolid\n{FACET}endsolid facet"),
        format!("solid pièce\n{FACET}end solid\n"),
        format!("solid one line {FACET}endsolid").replace('\n', " "),
        FACET.replace("0 0 1", "-1.#IND00 nan -nan(ind)"),
        FACET.replace("0 0 1", ""),
        format!("solid\n{FACET}endsolid\n").replace("end", "end "),
        FACET.replace("loop\n", "loop of vertex list 7\n").replace("endfacet", "endfacet # 1"),
        format!("solid a\0\0b\0\n{FACET}endsolid a\0\0b\0\n"),
        FACET.replace("1.0e", "1,0e"),
    ];
    for file in files {
        assert_eq!(triangles(parse(&file, Stl)), [T], "{file}");
    }
}

#[test]
fn stored_normals_are_not_trusted() {
    for normal in ["0 0 0", "1 0 0", "0 0 -1"] {
        assert_near(smooth_normal(parse(FACET.replace("0 0 1", normal), Stl)), DVec3::Z);
    }
}

#[test]
fn equal_corners_are_welded() {
    let other = [[1.0, -0.0, 0.0], [1.0, 1.0, 0.0], [-0.0, 1.0, 0.0]];
    let model = parse(binary("", 2, &[T, other]), Stl);
    assert_eq!((model.vertex_count(), model.up()), (4, DVec3::Z));
}

#[test]
fn a_distant_model_keeps_every_bit() {
    for distance in [1e2, 1e5, -3e7] {
        let far = T.map(|corner| corner.map(|value| f64::from((value * 3.3 + distance) as f32)));
        assert_eq!(triangles(parse(binary("", 1, &[far]), Stl)), [far]);
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    assert_refused(ascii().replace("1.0e", "1;0e"), Stl, "line 5: expected a number");
    assert_refused(FACET.replace("vertex 0 1 0", ""), Stl, "line 6: expected `vertex`");
    assert_refused(&FACET[..53], Stl, "cut short");
    assert_refused("<mesh>", Stl, "line 1: expected `solid`");
}

#[test]
fn round_coordinates_after_too_low_a_count_are_no_further_file() {
    let corner = |at: usize| [1, 2, 4].map(|bit| if (at * 5 / 3) & bit == 0 { -0.5 } else { 0.5 });
    let all = Vec::from_iter((0..12).map(|face| [0, 1, 2].map(|k| corner(3 * face + k))));
    let options = ModelOptions { salvage: true, format: Some(Stl), ..Default::default() };
    for declared in 1..12 {
        let file = binary("", declared, &all);
        assert_refused(&file, Stl, &format!("declares {declared} triangles, and holds 12"));
        assert_eq!(triangles(Model::parse_with(&file, &options).unwrap()), all);
    }
}

#[test]
fn joined_files_are_read_though_their_bytes_pass_for_records_out_of_step() {
    let all = vec![[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]]; 200];
    let joined = binary("", 200, &all).repeat(3);
    let options = ModelOptions { format: Some(Stl), ..Default::default() };
    assert_eq!(triangles(Model::parse_with(&joined, &options).unwrap()), all.repeat(3));
}
