//! Sensors, focal lengths and angles of view.

use trilane::glam::DAffine3;
use trilane::lens::{Lens, Sensor, WorldUnit};
use trilane::*;

use crate::support::*;

const VGA: Size = Size::new(640, 480);

fn full_frame(focal_length: f64) -> Lens {
    Lens::new(focal_length, Sensor::FULL_FRAME).unwrap()
}

#[test]
fn angles_of_view_are_those_of_lens_catalogues() {
    let cases =
        [(24.0, [73.7, 53.1, 84.1]), (50.0, [39.6, 27.0, 46.8]), (200.0, [10.3, 6.9, 12.3])];
    for (focal_length, degrees) in cases {
        let lens = full_frame(focal_length);
        let angles = [lens.horizontal_angle(), lens.vertical_angle(), lens.diagonal_angle()];
        assert_eq!(angles.map(|angle| (angle.to_degrees() * 10.0).round() / 10.0), degrees);
    }
}

#[test]
fn the_sensor_fills_the_height_of_the_picture() {
    for (lens, pixels) in
        [(Lens::NORMAL, 1000.0), (full_frame(100.0), 2000.0), (full_frame(24.0), 480.0)]
    {
        assert_close(Camera::new(DAffine3::IDENTITY, lens.projection()).intrinsics(VGA).fy, pixels);
    }
}

#[test]
fn a_dolly_zoom_holds_the_subject_and_enlarges_what_is_behind() {
    for (distance, heights) in [(4.0, [240.0, 96.0]), (8.0, [240.0, 137.0])] {
        let lens = full_frame(24.0).dolly_zoom(4.0, distance).unwrap();
        let scene = Scene::new([square(1.0, 0.0), square(1.0, 6.0)]);
        let list = list_of(&scene, &facing_origin(distance, lens.projection()), VGA);
        let height = |row| list.get(row).map(|triangle| (triangle.y[0] - triangle.y[2]).round());
        assert_eq!([height(0), height(2)], heights.map(Some));
    }
}

#[test]
fn a_world_unit_converts_millimetres() {
    assert_eq!(WorldUnit::new(0.001).unwrap().length(Lens::NORMAL.focal_length()), 50.0);
}

#[test]
fn sensors_are_read_by_name_or_by_their_sides() {
    assert_eq!("full_frame".parse(), Ok(Sensor::FULL_FRAME));
    assert_eq!("APS-C".parse(), Ok(Sensor::APS_C));
    assert_eq!("medium-format".parse(), Ok(Sensor::MEDIUM_FORMAT));
    assert_eq!("17.3x13".parse(), Ok(Sensor { width: 17.3, height: 13.0 }));
    for text in ["", "huge", "36x", "36x-24", "0x24", "nanx24"] {
        assert!(text.parse::<Sensor>().is_err(), "{text}");
    }
}
