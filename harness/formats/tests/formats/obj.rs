use trilane::glam::{DAffine3, DVec3};
use trilane::{Cull, EMPTY_DEPTH, Shading};
use trilane_formats::Format::Obj;
use trilane_formats::Model;

use crate::common::*;

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

pub(crate) const SAMPLE: &str = "# A roof\nmtllib missing.mtl\no roof\nv 0 0 0\nv 1.5 0 0\n\
    v 1.5 1 2e-1\nv 0 1 .2\nv 0.75 -1 0\nvt 0 0\nvn 0 0 1\ns off\nf 1/1/1 2/1/1 3/1/1 4/1/1\nf 1 5 2\n";

#[test]
fn every_way_of_saving_gives_the_same_triangles() {
    assert_same_when_resaved(SAMPLE, Obj);
    assert_same_when_resaved(&format!("{VERTICES}f 1 2 3\n"), Obj);
}

#[test]
fn every_way_of_writing_a_face_gives_the_same_triangle() {
    let spellings: [&[u8]; 11] = [
        b"f 1 2 3 # a comment",
        b"f 1 2 3#4",
        b"f -3 -2 -1",
        b"f 1 \\\n 2\\\r\n3",
        b"f 1/1 2/2 3/3",
        b"f 1// 2// 3//",
        b"f 1//1 2//1 3//1",
        b"f 1/0/0 2/0/0 3/0/0",
        b"# caf\xe9\ng pi\xe8ce\nf 1 2 3",
        b"# from C:\\models\\\nf 1 2 3",
        b"l 1 2\np 3\nvp 0.5\nf 1 2 3",
    ];
    for face in spellings {
        let model = parse([VERTICES.as_bytes(), face].concat(), Obj);
        assert_eq!(triangles(model), [T], "{}", face.escape_ascii());
    }
}

#[test]
fn weights_colors_and_signs_are_read_past() {
    let text = "v 0 -0.0 0e+000 1\nv +1. 0 \\\n0 0.5 0.5 0.5\nv 0 1 0# note\nf 1 2 3";
    assert_eq!(triangles(parse(text, Obj)), [T]);
}

#[test]
fn decimal_commas_are_read_where_they_leave_no_doubt() {
    let with = |vertex| format!("# 1,2\nv 0 0 0\nv {vertex}\nv 0 1 0\nf 1 2 3\n");
    for vertex in ["1,5 0,0 0,0", "1,500 0,000 -0,000", "0,15e+01 0 0# note"] {
        assert_eq!(triangles(parse(with(vertex), Obj))[0][1], [1.5, 0.0, 0.0]);
    }
    assert_refused(with("1,500 0 0"), Obj, "line 3: the commas in this file's numbers could be");
    for vertex in ["1, 5, 0", "1,5,0", "1,5 0", "1,500.5 0 0"] {
        assert_refused(with(vertex), Obj, "line 3: expected a number");
    }
}

#[test]
fn nul_bytes_may_pad_a_name_or_the_file() {
    for rest in ["g part\0\nf 1 2 3\n", "f 1 2 3\0", "f 1 2 3\n\0\0\0\0\0\0\0\0\0"] {
        assert_eq!(triangles(parse(format!("{VERTICES}{rest}"), Obj)), [T]);
    }
}

#[test]
fn a_whole_last_line_needs_no_end() {
    for last in ["v 9.25 9.5 9", "v 1.000000 1.000000 1.000000", "# v 1", "s off", "g", "vt 0 1"] {
        assert_eq!(triangles(parse(format!("{VERTICES}f 1 2 3\n{last}"), Obj)), [T], "{last}");
    }
}

#[test]
fn a_face_may_come_before_its_vertices() {
    assert_eq!(triangles(parse(format!("f 1 2 3\n{VERTICES}"), Obj)), [T]);
}

#[test]
fn face_ids_count_the_files_own_faces() {
    let text = format!("{VERTICES}v -1 1 0\nf 1 2 3 4\nf 1 2\nf 1 2 3\n");
    assert_eq!(faces(parse(text, Obj)), [0, 0, 2]);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let cases = [
        ("f 1 2 4\nv2", "line 5: expected `v` or `f`"),
        ("f 1 2 3\r\nf 1 2 4\r\n", "line 5: a face uses vertex 4, but the file has 3"),
        ("f 1 2 99999999999999999999999\n", "line 4: expected the index of one of 3 vertices"),
        ("f 0 1 2\n", "line 4: expected the index of one of 3 vertices, found \"0\""),
        ("f -1 -2 -4\n", "found \"-4\""),
        ("f 1 2 3x\n", "found \"3x\""),
        ("v 1,2,3\n", "line 4: expected a number, found \"1,2,3\""),
        ("v 1 2\nv 1 2 3\n", "line 4: expected a number, found the end of the line"),
        ("v\u{a0}1 2 3\n", "line 4: expected `v` or `f`"),
        ("f 1 2 3\nf 1 2", "cut short"),
        ("surf 0 1 0 1 1 2 3\n", "free-form"),
        ("l 1 2 3\n", "no faces"),
        ("v 1e300 1 0\nf 1 2 4\n", "too large"),
    ];
    for (rest, words) in cases {
        assert_refused(format!("{VERTICES}{rest}"), Obj, words);
    }
}

#[test]
fn faces_with_non_finite_corners_are_counted_and_left_out_of_the_bounds() {
    for bad in ["nan", "-inf", "1e999", "-1.#IND00", "1.#INF", "-nan(ind)"] {
        let model = parse(format!("{VERTICES}v 9 9 9\nv 0 0 {bad}\nf 1 2 3\nf 1 4 5\n"), Obj);
        assert_eq!((model.triangle_count(), model.non_finite_triangles()), (2, 1));
        assert_eq!(model.bounds().unwrap().max, DVec3::new(1.0, 1.0, 0.0));
    }
}

#[test]
fn the_files_normals_are_used_for_smooth_shading() {
    let tilted = [0.6, 0.0, 0.8];
    let cases = [
        ("vn 0 1 0\nvn 3 0 4\nf 1//2 2//2 3//-1\n", tilted),
        ("vn 3 0 4\nvn 3 0 4\nvn 3 0 4\nf 1 2 3\n", tilted),
        ("vn 3 0 4\nf 1 1 1\nf 1//1 2//1 3//1\nf 2 2 2\n", tilted),
        ("vn 3 0 4\nf 1//1 1//1 1//1\nf 1 2 3\n", [0.0, 0.0, 1.0]),
        ("vn 3 0 4\nf 1//2 2//2 3//2\n", [0.0, 0.0, 1.0]),
        ("vn 0 0 0\nf 1//1 2//1 3//1\n", [0.0, 0.0, 1.0]),
    ];
    for (rest, normal) in cases {
        assert_near(smooth_normal(parse(format!("{VERTICES}{rest}"), Obj)), normal);
    }
}

#[test]
fn map_coordinates_do_not_collapse() {
    for offset in [DVec3::ZERO, DVec3::new(500_000.0, 4_000_000.0, 0.0)] {
        let corners = [(-0.05, -0.05), (0.05, -0.05), (0.05, 0.05), (-0.05, 0.05)];
        let dot = corners.map(|(x, y)| format!("v {} {} 2\n", offset.x + x, offset.y + y));
        let model = parse(dot.concat() + "f 1 2 3 4\n", Obj);
        assert_eq!(model.bounds().unwrap().min, offset + DVec3::new(-0.05, -0.05, 2.0));
        let mut camera = small_camera(128.0);
        camera.view *= DAffine3::from_translation(-offset);
        let buffers = render(model, &camera, Shading::Flat);
        let covered: Vec<_> = buffers.depth().iter().filter(|&&z| z != EMPTY_DEPTH).collect();
        assert_eq!(covered, [&2.0; 36]);
    }
}

#[test]
fn a_file_is_one_two_sided_object_named_after_it() {
    let folder = Folder::new();
    let path = folder.write("pièce détachée.OBJ", SAMPLE);
    let model = Model::open(&path).unwrap();
    assert_eq!(model.names(), ["pièce détachée"]);
    assert_eq!(model.files(), [path]);
    let pose = DAffine3::from_translation(DVec3::X);
    let [object] = &model.into_objects(7, pose).unwrap()[..] else { panic!("not one object") };
    assert_eq!((object.id, object.cull, object.transform), (Some(7), Cull::None, pose));
}

#[test]
fn errors_name_the_file_on_one_harmless_line() {
    let folder = Folder::new();
    assert_fails(Model::open(folder.path("missing.obj")), "missing.obj: ");
    let kind = |path| Model::open(path).err().unwrap().io_kind();
    assert_eq!(kind(folder.path("missing.obj")), Some(std::io::ErrorKind::NotFound));
    assert_eq!(kind(folder.write("bad.obj", "v")), None);
    assert_fails(Model::open(folder.path("a\nb\x1b.obj")), "a\\nb\\u{1b}.obj: ");
    assert_fails(Model::open(folder.write("a.fbx", "")), "a.fbx: unknown kind of model file");
    assert_fails(Model::open(folder.path("")), "folder");
    assert_fails(Model::open(folder.write("a.obj", "v 1 2 \u{9b}2J")), "a.obj: line 1: ");
    assert_refused("version https://git-lfs.github.com/spec/v1\n", Obj, "Git LFS");
}
