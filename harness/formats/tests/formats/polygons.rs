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
fn a_scribble_past_the_limit_is_refused() {
    let scribble = (0..=MAX_CONCAVE_CORNERS as i32).map(|i| [i * i % 8009, i * i % 7993, 0]);
    assert_refused(as_obj(scribble), Obj, "face 0: a face that crosses itself has 16385 corners");
}

/// Checks that the triangles have the outline's own area, and that none is turned over.
#[track_caller]
fn assert_covered(outline: &[[i32; 2]]) {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let cross = |(a, b): (&[i32; 2], &[i32; 2])| {
        f64::from(a[0]) * f64::from(b[1]) - f64::from(a[1]) * f64::from(b[0])
    };
    let (area, model) = (sides.map(cross).sum::<f64>() / 2.0, flat(outline));
    assert_eq!(model.triangle_count(), outline.len() as u64 - 2);
    assert_eq!(covered_area(model, DVec3::Z * area.signum()), area.abs());
}

fn polar(corners: i32, radius: impl Fn(i32) -> f64) -> Vec<[i32; 2]> {
    let corner = |i| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(i) / f64::from(corners));
        [cos, sin].map(|value| (radius(i) * value).round() as i32)
    };
    (0..corners).map(corner).collect()
}

#[test]
fn a_long_outline_that_rounding_made_concave_is_drawn() {
    for radius in [1e6, 1e4, 1e3] {
        assert_covered(&polar(17_000, |_| radius));
    }
    let decimals = |[x, y]: [i32; 2]| format!("v {x}e-6 {y}e-6 0\n");
    let vertices: String = polar(17_000, |_| 1e6).into_iter().map(decimals).collect();
    let indices: String = (1..=17_000).map(|i| format!(" {i}")).collect();
    let all = triangles(parse(format!("{vertices}f{indices}\n"), Obj));
    let area: f64 = all.iter().map(|triangle| area_vector(triangle).length() / 2.0).sum();
    assert!((area - std::f64::consts::PI).abs() < 1e-4, "{area}");
}

#[test]
fn long_stars_combs_and_keyholes_are_drawn_whichever_way_they_lie() {
    let star = polar(17_000, |i| 1e5 + f64::from(i * i % 7993) * 100.0);
    let teeth = (0..4200).flat_map(|y| [[1, 2 * y], [9, 2 * y], [9, 2 * y + 1], [1, 2 * y + 1]]);
    let comb: Vec<_> = teeth.chain([[0, 8399], [0, 0]]).collect();
    let hole = |x| [[x, 0], [x, 2], [x - 1, 3], [x, 4], [x + 1, 3], [x, 2], [x, 0]];
    let holes = (1..2500).flat_map(|i| hole(4 * i));
    let keyholes: Vec<_> = holes.chain([[10_000, 0], [10_000, 5], [0, 5], [0, 0]]).collect();
    for outline in [star, comb, keyholes] {
        for [a, b, c, d] in
            [[1, 0, 0, 1], [0, 1, 1, 0], [-1, 0, 0, 1], [0, -1, 1, 0], [1, 1, -1, 1]]
        {
            let turned = outline.iter().map(|[x, y]| [a * x + b * y, c * x + d * y]);
            assert_covered(&turned.collect::<Vec<_>>());
        }
    }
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
