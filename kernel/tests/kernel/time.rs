//! Timelines and tracks.

use trilane::time::{Timeline, Track};

#[test]
fn a_timeline_counts_and_times_its_frames() {
    let timeline = Timeline::new(2.0, 30.0).unwrap();
    assert_eq!((timeline.frame_count(), timeline.time(15), timeline.progress(15)), (60, 0.5, 0.25));
    assert_eq!((timeline.time(90), timeline.progress(90)), (3.0, 1.0));
}

#[test]
fn rounding_adds_no_frame() {
    let frames = |duration, fps| Timeline::new(duration, fps).unwrap().frame_count();
    for hundredths in 1..1000_u32 {
        assert_eq!(frames(f64::from(hundredths) / 100.0, 25.0), hundredths.div_ceil(4).into());
    }
    assert_eq!(frames(1e-300, 1e-300), 1);
}

#[test]
fn a_track_is_linear_between_keys_and_rests_outside_them() {
    let track = Track::new([(0.0, 10.0), (2.0, 30.0)]).unwrap();
    assert_eq!([1.0, -1.0, 3.0].map(|time| track.sample(time)), [20.0, 10.0, 30.0]);

    let track = Track::new([(0.0, 4.0), (2.0, 8.0)]).unwrap();
    let times = Timeline::new(2.0, 2.0).unwrap().times();
    assert!(times.map(|time| track.sample(time)).eq([4.0, 5.0, 6.0, 7.0]));
}

#[test]
fn the_earlier_of_two_keys_holds_at_their_time() {
    let track = Track::new([(0.0, 0.0), (1.0, 5.0), (1.0, 9.0)]).unwrap();
    assert_eq!([1.0, 1.001].map(|time| track.sample(time)), [5.0, 9.0]);
}
