use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trilane::glam::DVec3;
use trilane_formats::Format::Obj;
use trilane_formats::{MAX_CONCAVE_CORNERS, Model};

use crate::common::*;

const U: [[i32; 2]; 8] = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];

fn as_obj(outline: impl IntoIterator<Item = [i32; 3]>) -> String {
    let vertices: Vec<_> =
        outline.into_iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    let indices: Vec<_> = (1..=vertices.len()).map(|i| i.to_string()).collect();
    format!("{}f {}\n", vertices.concat(), indices.join(" "))
}

fn flat(outline: &[[i32; 2]]) -> Model {
    parse(as_obj(outline.iter().map(|&[x, y]| [x, y, 0])), Obj)
}

/// The area covered, having checked that no triangle is turned against `normal`.
fn covered_area(model: Model, normal: DVec3) -> f64 {
    let areas: Vec<_> = triangles(model).iter().map(|t| area_vector(t).dot(normal) / 2.0).collect();
    assert!(areas.iter().all(|&area| area >= 0.0), "{areas:?}");
    areas.iter().sum()
}

#[test]
fn a_concave_face_keeps_its_area_and_its_one_id() {
    assert_eq!(covered_area(flat(&U), DVec3::Z), 7.0);
    assert_eq!(faces(flat(&U)), [0; 6]);
}

#[test]
fn a_concave_face_keeps_its_winding_in_every_plane() {
    for axis in 0..3 {
        for sign in [1, -1] {
            let turn = |[x, y]: [i32; 2]| {
                let mut point = [0, sign * x, y];
                point.rotate_right(axis);
                point
            };
            let normal = DVec3::AXES[axis] * f64::from(sign);
            assert_eq!(covered_area(parse(as_obj(U.map(turn)), Obj), normal), 7.0);
        }
    }
}

#[test]
fn a_keyhole_leaves_its_hole_open() {
    let ring = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    assert_eq!(covered_area(flat(&ring), DVec3::Z), 8.0);
}

#[test]
fn corners_on_a_straight_side_stay_in_the_mesh() {
    let outline = [[4, 0], [4, 4], [2, 1], [0, 4], [0, 2], [0, 1], [0, 0], [1, 0], [2, 0]];
    let corners = triangles(flat(&outline)).concat();
    assert!(outline.iter().all(|&[x, y]| corners.contains(&[x.into(), y.into(), 0.0])));
}

#[test]
fn faces_with_no_area_still_count_their_triangles() {
    for outline in [[[0, 0], [3, 0], [1, 0], [2, 0]], [[0, 0], [1, 1], [1, 0], [0, 1]], [[5, 5]; 4]]
    {
        assert_eq!(flat(&outline).triangle_count(), 2);
    }
}

#[test]
fn a_long_outline_is_cut_properly_unless_it_is_a_scribble() {
    let comb = (0..500).flat_map(|y| [[1, 2 * y], [9, 2 * y], [9, 2 * y + 1], [1, 2 * y + 1]]);
    let comb: Vec<_> = comb.chain([[0, 999], [0, 0]]).collect();
    assert_eq!(covered_area(flat(&comb), DVec3::Z), 500.0 * 8.0 + 999.0);

    let scribble: Vec<_> = (1..8000).map(|i| [i * i % 8009 % 9, i * i % 7993 % 9]).collect();
    assert!(triangles(flat(&scribble)).iter().all(|fan| fan[0] == [1.0, 1.0, 0.0]));
}

#[test]
fn a_concave_face_past_the_limit_is_refused() {
    let saw = (0..MAX_CONCAVE_CORNERS as i32).map(|x| [x, 1 + x % 2, 0]);
    assert_refused(as_obj(saw.chain([[0, -9, 0]])), Obj, "face 0: a concave face has");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_skyline_keeps_its_area(heights in prop::collection::vec(1..5_i32, 1..30), start in 0..99_usize) {
        let roofs = (0..).zip(&heights).flat_map(|(x, &y)| [[x, y], [x + 1, y]]);
        let mut outline: Vec<_> = roofs.chain([[heights.len() as i32, 0], [0, 0]]).collect();
        let corners = outline.len();
        outline.rotate_left(start % corners);
        prop_assert_eq!(flat(&outline).triangle_count(), corners as u64 - 2);
        prop_assert_eq!(covered_area(flat(&outline), -DVec3::Z), f64::from(heights.iter().sum::<i32>()));
    }
}
