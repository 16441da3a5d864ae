//! What each backend makes of a scene's own colours.

use std::sync::Arc;

use base64::Engine;
use png::ColorType;
use trilane::{Alpha, Appearance, Material, Mesh};
use trilane_fixtures::build_as_first_released;
use trilane_registry::Backend;

use crate::common::{Job, SIZE, Shot, decode_png, reference, tangle};
use crate::image::decode_gif;
use crate::svg::rasterize;

const ORANGE_GLASS_AND_BLUE: [[f32; 4]; 3] =
    [[1.0, 0.2, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [0.0, 0.1, 0.8, 1.0]];

fn painted(factors: [[f32; 4]; 3]) -> Shot {
    let (mut scene, camera) = tangle(0.0);
    for (object, factor) in scene.objects.iter_mut().zip(factors) {
        let mut material = Material::new(factor);
        material.alpha = Alpha::Blend;
        let mesh = Mesh::clone(&object.mesh).with_appearance(Appearance::new(material));
        object.mesh = Arc::new(mesh.unwrap());
    }
    (scene, camera)
}

fn bytes(job: Job) -> Vec<u8> {
    job.in_color().run(|_| painted(ORANGE_GLASS_AND_BLUE)).unwrap().0
}

fn rgba() -> Vec<[u8; 4]> {
    reference(&painted(ORANGE_GLASS_AND_BLUE), SIZE).rgba().to_vec()
}

/// The greatest difference from the reference, laid over a grey.
fn error<'a>(pixels: impl ExactSizeIterator<Item = &'a [u8]>, behind: f64) -> f64 {
    assert_eq!(pixels.len(), rgba().len());
    let errors = pixels.zip(rgba()).flat_map(|(found, expected)| {
        let alpha = f64::from(expected[3]) / 255.0;
        let shown = |k: usize| f64::from(expected[k]) * alpha + behind * (1.0 - alpha);
        [0, 1, 2].map(|k| (f64::from(found[k]) - shown(k)).abs())
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn a_png_is_the_rgba_layer() {
    let png = |behind| decode_png(&bytes(Job::new("image", "png").set("background", behind)));
    let (info, samples) = png("transparent");
    assert!(info.color_type == ColorType::Rgba && samples == rgba().as_flattened());
    assert!(error(png("white").1.chunks(3), 255.0) <= 1.0);
    let deep = decode_png(&bytes(Job::new("image", "png").set("bits", "16"))).1;
    assert!(deep == Vec::from_iter(png("black").1.into_iter().flat_map(|byte| [byte; 2])));
}

#[test]
fn video_has_color() {
    let gif = decode_gif(&bytes(Job::new("image", "gif").set("background", "#888")));
    assert!(error(gif[0].1.chunks(4), 136.0) <= 24.0);
    let y4m = bytes(Job::new("image", "y4m"));
    assert!(String::from_utf8_lossy(&y4m[..60]).contains("C444"));
    let count = rgba().len();
    let planes = &y4m[y4m.len() - 3 * count..];
    let decoded = Vec::from_iter((0..count).map(|at| {
        let [y, u, v] = [0, 1, 2].map(|plane| f64::from(planes[plane * count + at]));
        let (u, v) = (u - 128.0, v - 128.0);
        [y + 1.402 * v, y - 0.344 * u - 0.714 * v, y + 1.772 * u].map(|it| it.round() as u8)
    }));
    assert!(error(decoded.as_flattened().chunks(3), 0.0) <= 2.0);
}

#[test]
fn a_canvas_holds_runs_of_color() {
    let page = String::from_utf8(bytes(Job::new("canvas", "html").set("background", "white")));
    let page = page.unwrap();
    let text = page.split_once("<script type=\"text/plain\">").unwrap().1.split('<').next();
    let mut runs =
        base64::engine::general_purpose::STANDARD.decode(text.unwrap()).unwrap().into_iter();
    let (mut pixels, mut length, mut shift) = (Vec::new(), 0, 0);
    while let Some(byte) = runs.next() {
        (length, shift) = (length | usize::from(byte & 0x7f) << shift, shift + 7);
        if byte < 0x80 {
            pixels.extend(Vec::from_iter(runs.by_ref().take(3)).repeat(length));
            (length, shift) = (0, 0);
        }
    }
    assert!(error(pixels.chunks(3), 255.0) <= 1.0);
}

#[test]
fn a_canvas_poster_takes_the_tint_and_the_levels() {
    let poster = |key, value| {
        let page = bytes(Job::new("canvas", "html").set("background", "black").set(key, value));
        let page = String::from_utf8(page).unwrap();
        let text = page.split_once("image/png;base64,").unwrap().1.split('"').next();
        decode_png(&base64::engine::general_purpose::STANDARD.decode(text.unwrap()).unwrap()).1
    };
    let plain = poster("tint", "white");
    assert!(error(plain.chunks(3), 0.0) <= 1.0);
    assert!(poster("tint", "#f00") == Vec::from_iter(plain.chunks(3).flat_map(|it| [it[0], 0, 0])));
    assert!(poster("levels", "2") == Vec::from_iter(plain.iter().map(|byte| byte / 128 * 255)));
}

#[test]
fn polygons_have_their_own_colors_and_absent_ones_hide_nothing() {
    let shot = painted([[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]]);
    let svg = Job::new("svg", "svg").in_color().run(|_| shot.clone()).unwrap().0;
    let svg = String::from_utf8(svg).unwrap();
    let fills = Vec::from_iter(svg.split("z\" fill=\"#").skip(1).map(|rest| &rest[..6]));
    assert!(fills.iter().all(|fill| &fill[2..4] == "00"));
    assert!(
        fills.iter().any(|fill| &fill[..2] > "80") && fills.iter().any(|fill| &fill[4..] > "40")
    );
}

#[test]
fn polygons_show_through_glass() {
    let svg = String::from_utf8(bytes(Job::new("svg", "svg").set("background", "black"))).unwrap();
    let pairs = rasterize(&svg, SIZE).into_iter().zip(rgba());
    // Only the torus has red and only the glass has more green than that.
    let is_behind_glass = |color: &[u8]| color[0] > 10 && color[1] > color[0];
    let (mut behind_glass, mut misses) = (0, 0);
    for (found, expected) in pairs.filter(|(_, expected)| is_behind_glass(expected)) {
        behind_glass += 1;
        misses += usize::from((0..3).any(|k| found[k].abs_diff(expected[k]) > 2));
    }
    assert!(behind_glass > 50 && misses < behind_glass / 5, "{misses} of {behind_glass}");
}

#[test]
fn half_blocks_are_near_their_colors() {
    let job = Job::new("tui", "txt").set("mode", "half-block").size(SIZE.width, 30).in_color();
    let shot = painted(ORANGE_GLASS_AND_BLUE);
    let drawing = job.run(|_| shot.clone()).unwrap().1.unwrap();
    let expected = reference(&shot, drawing.size);
    let solid = drawing.rgba.unwrap().into_iter().zip(expected.rgba()).filter(|it| it.1[3] == 255);
    let errors =
        solid.flat_map(|(found, expected)| [0, 1, 2].map(|k| found[k].abs_diff(expected[k])));
    assert!(errors.max().unwrap() <= 47);
}

#[test]
fn sheen_shows_the_shape_of_a_black_scene() {
    let mut job = Job::new("image", "png").in_color();
    job.request.presentation.sheen = 0.4;
    let shot = painted([[0.0, 0.0, 0.0, 1.0]; 3]);
    let pixels = decode_png(&job.run(|_| shot.clone()).unwrap().0).1;
    let expected = reference(&shot, SIZE);
    let mut pairs = pixels.chunks(3).zip(expected.luma());
    assert!(pairs.all(|(pixel, luma)| (f32::from(pixel[0]) - 102.0 * luma).abs() <= 0.51));
}

#[test]
fn a_shadow_has_no_sheen() {
    let shot = painted([[0.0, 0.0, 0.0, 0.2]; 3]);
    for (backend, format) in [("image", "png"), ("svg", "svg")] {
        let mut job = Job::new(backend, format).in_color();
        job.request.presentation.sheen = 0.4;
        let drawing = job.run(|_| shot.clone()).unwrap().1.unwrap();
        assert!(drawing.rgba.unwrap().iter().all(|color| color[..3] == [0; 3]), "{backend}");
    }
}

#[test]
fn a_released_backend_is_given_luma_as_before() {
    let job = Job::of(Backend::load(build_as_first_released("raster").path()).unwrap());
    let shot = painted([[1.0, 0.0, 0.0, 1.0]; 3]);
    assert!(job.clone().in_color().run(|_| shot.clone()).unwrap() == job.run(tangle).unwrap());
}
