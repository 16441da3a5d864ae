//! Supersampling and exposure, and the film's agreement with its reference.

use proptest::prelude::*;
use trilane::film::{Darkroom, Exposure, Film, FlowSearch};
use trilane::glam::{DAffine3, DVec3};
use trilane::strategies::{Frame, Load, films, frames};
use trilane::*;

use crate::support::*;

/// A fully lit card whose right edge is at `edge` pixels at time 0, and moves right at `speed`.
fn sliding_card(size: Size, edge: f64, speed: f64) -> impl Fn(f64) -> (Scene, Camera) {
    move |time| {
        let center = edge + speed * time - 0.5 * f64::from(size.width) - 256.0;
        let pose = DAffine3::from_translation(DVec3::X * center);
        let mut scene = Scene::new([square(256.0, 1.0).with_transform(pose)]);
        scene.light = Light::Camera(DVec3::NEG_Z);
        (scene, pinhole(1.0, size))
    }
}

#[test]
fn every_engine_develops_the_reference_frame() {
    let (mut scalar, mut renderers) =
        (Renderer::with(Engine::Scalar, 1).unwrap(), simd_renderers());
    let mut darkroom = Darkroom::default();
    // Now and then the picture is large enough for threads.
    let larger = prop::option::weighted(0.03, Just(Size::new(283, 61)));
    let cases = (frames(Load::Light), larger, films(), subsets(), any::<bool>());
    for_all(200, cases, |(Frame { scene, camera, size }, larger, mut film, subset, covers)| {
        film.distortion.take_if(|_| camera.projection.kind() == ProjectionKind::Orthographic);
        let size = larger.unwrap_or(size);
        let rolling = |time| {
            let mut camera = camera;
            camera.view = DAffine3::from_rotation_z(time) * camera.view;
            Ok::<_, Error>((&scene, camera))
        };
        let develop = |darkroom: &mut Darkroom, renderer: &mut _, outputs, covers: bool| {
            let [mut picture, mut coverage] =
                [outputs, if covers { Outputs::LUMA } else { Outputs::NONE }]
                    .map(|outputs| Picture::new(size, outputs));
            darkroom
                .develop(renderer, &film, rolling, 0.0, picture.target(), coverage.target().luma)
                .map(|()| (picture, coverage))
        };

        let expected = develop(&mut Darkroom::default(), &mut scalar, Outputs::ALL, true);
        let expected = expected?;
        for renderer in &mut renderers {
            let (picture, coverage) =
                develop(&mut Darkroom::default(), renderer, Outputs::ALL, true)?;
            picture.matches(&expected.0, &renderer)?;
            coverage.matches(&expected.1, (&renderer, "coverage as luma"))?;
            let (picture, coverage) = develop(&mut darkroom, renderer, subset, covers)?;
            picture.matches(&expected.0, (&renderer, subset))?;
            coverage.matches(&expected.1, (&renderer, subset, "coverage as luma"))?;
        }
        Ok(())
    });
}

#[test]
fn a_plain_film_is_a_plain_render() {
    let (scene, size) = (still_life(0), Size::new(50, 30));
    let mut plain = Buffers::new(size, Outputs::ALL).unwrap();
    Renderer::new().render(&scene, &pinhole(30.0, size), &mut plain).unwrap();
    let idle = Film::default()
        .with_exposure(Exposure::new(1.0).with_samples(1))
        .with_distortion(lens::Distortion::default());
    assert!(idle.with_distortion(None).is_plain());
    let (picture, coverage) = develop(&idle, |_| (scene.clone(), pinhole(30.0, size)), size);
    assert!(picture == plain);
    assert!(plain.object_ids().iter().map(|&id| f32::from(id != NO_ID)).eq(coverage));
    assert!(plain.mask().iter().map(|&mask| f32::from(mask)).eq(plain.coverage().iter().copied()));
}

#[test]
fn a_film_that_takes_away_the_cameras_lens_is_not_plain() {
    let (scene, size) = (still_life(0), Size::new(50, 30));
    let (straight, film) =
        (pinhole(30.0, size), Film::default().with_distortion(lens::Distortion::default()));
    let bent = straight.with_model(lens::Fisheye::default());
    let (picture, _) = develop(&film, |_| (scene.clone(), bent), size);
    assert!(picture == draw(&scene, &straight, size) && picture != draw(&scene, &bent, size));
    assert!(!film.is_plain());
}

#[test]
fn only_luma_and_coverage_are_blended() {
    let size = Size::new(50, 30);
    let shot = |time: f64| (still_life(time.abs() as usize), pinhole(30.0, size));
    let (sharp, _) = develop(&Film::default(), shot, size);
    let blur = Exposure::new(2.0).with_samples(3);
    for film in [Film::default().with_supersample(2), Film::default().with_exposure(blur)] {
        let (blended, _) = develop(&film, shot, size);
        assert!(blended.luma() != sharp.luma());
        assert!(blended.depth() == sharp.depth() && blended.normals() == sharp.normals());
        assert!(
            blended.face_ids() == sharp.face_ids() && blended.object_ids() == sharp.object_ids()
        );
    }
}

#[test]
fn supersampling_measures_the_covered_share_of_a_pixel() {
    let size = Size::new(19, 2);
    for factor in 1..=16 {
        let (share, film) = (f64::from(factor / 2) / f64::from(factor), Film::default());
        let card = sliding_card(size, 17.0 + share, 0.0);
        let (picture, coverage) = develop(&film.with_supersample(factor), card, size);
        assert_eq!(coverage, [&[1.0; 17][..], &[share as f32, 0.0]].concat().repeat(2));
        assert_eq!(picture.luma(), coverage);
    }
}

#[test]
fn an_unlit_face_still_covers() {
    let mut scene = Scene::new([wall(2.0)]);
    scene.light = Light::Camera(DVec3::Z);
    let film = Film::default().with_supersample(3);
    let (picture, coverage) = develop(&film, |_| (scene.clone(), small_camera()), EIGHT);
    assert_eq!((picture.luma(), &coverage[..]), (&[0.0; 64][..], &[1.0; 64][..]));
}

#[test]
fn a_blur_is_as_long_as_speed_times_shutter() {
    let size = Size::new(100, 1);
    for (speed, shutter, length) in
        [(600.0, 1.0 / 30.0, 20), (600.0, 1.0 / 60.0, 10), (90.0, 0.5, 45)]
    {
        for samples in [2, 12, 50] {
            let film = Film::default().with_exposure(Exposure::new(shutter).with_samples(samples));
            let (picture, coverage) = develop(&film, sliding_card(size, 80.0, speed), size);
            let blurred = (0..100).filter(|&x| 0.0 < coverage[x] && coverage[x] < 1.0);
            assert!(blurred.eq(80 - length..80), "{coverage:?}");
            assert!(picture.luma() == coverage && coverage.iter().rev().is_sorted());
        }
    }
}

#[test]
fn an_exposure_is_a_mean() {
    let mut lit = Scene::new([wall(2.0)]);
    lit.light = Light::Camera(DVec3::new(3.0, 0.0, -4.0));
    let blinking =
        |time| (if time == 0.0 { lit.clone() } else { Scene::default() }, small_camera());
    let film = Film::default().with_exposure(Exposure::new(1.0).with_samples(2));
    let (picture, coverage) = develop(&film, blinking, EIGHT);
    assert_eq!((picture.luma()[9], coverage[9], picture.depth()[9]), (0.4, 0.5, 2.0));

    let standing = |_| (still_life(1), small_camera());
    let long = Film::default().with_exposure(Exposure::new(9.0));
    assert!(develop(&long, standing, EIGHT) == develop(&Film::default(), standing, EIGHT));
}

#[test]
fn flow_takes_a_small_blur_out_again() {
    let size = Size::new(40, 8);
    let blur = Exposure::new(1.0).with_samples(4);
    let films = [None, Some(blur), Some(blur.with_flow(FlowSearch::default()))];
    let [sharp, blurred, aligned] = films.map(|exposure| {
        develop(&Film::default().with_exposure(exposure), sliding_card(size, 20.0, 3.0), size)
    });
    assert!(blurred != sharp && aligned == sharp);
}

#[test]
fn a_shot_is_asked_once_for_each_sample_that_shows() {
    let scene = Scene::new([wall(2.0)]);
    let film =
        Film::default().with_supersample(2).with_exposure(Exposure::new(0.5).with_samples(3));
    for (outputs, expected) in [(Outputs::ALL, &[2.0, 1.75, 1.5][..]), (Outputs::DEPTH, &[2.0])] {
        let (mut times, mut buffers) = (Vec::new(), Buffers::new(EIGHT, outputs).unwrap());
        let shot = |time| {
            times.push(time);
            Ok::<_, Error>((&scene, small_camera()))
        };
        Darkroom::default()
            .develop(&mut Renderer::new(), &film, shot, 2.0, &mut buffers, None)
            .unwrap();
        assert_eq!(times, expected);
    }
}
