//! What the image backend writes, read back by independent decoders.

use png::{BitDepth, ColorType};
use trilane::film::Film;
use trilane::{Shading, Size};

use crate::common::{FPS, Job, SIZE, decode_png, reference, shades, tangle};

fn expected<const N: usize>(time: f64, pixel: impl Fn(Option<u16>) -> [u8; N]) -> Vec<u8> {
    shades(&reference(&tangle(time), SIZE), 255).into_iter().flat_map(pixel).collect()
}

fn grey(shade: Option<u16>) -> [u8; 1] {
    [shade.unwrap_or(0) as u8]
}

fn orange(shade: u16) -> [u8; 3] {
    [shade as u8, (f64::from(shade) * 128.0 / 255.0).round() as u8, 0]
}

fn assert_png(job: Job, colors: ColorType, depth: BitDepth, expected: Vec<u8>) {
    let (info, samples) = decode_png(&job.bytes());
    assert_eq!(Size::new(info.width, info.height), SIZE);
    assert_eq!((info.color_type, info.bit_depth), (colors, depth));
    assert!(samples == expected, "{:?}", job.request.options);
}

#[test]
fn a_png_is_the_quantized_reference() {
    let job = Job::new("image", "PNG");
    assert_png(job.clone(), ColorType::Grayscale, BitDepth::Eight, expected(0.0, grey));
    let deep = shades(&reference(&tangle(0.0), SIZE), 65535);
    let deep = deep.into_iter().flat_map(|shade| shade.unwrap_or(0).to_be_bytes()).collect();
    assert_png(job.set("bits", "16"), ColorType::Grayscale, BitDepth::Sixteen, deep);
}

#[test]
fn a_png_takes_a_tint_and_a_background() {
    let job = |tint, behind| Job::new("image", "png").set("tint", tint).set("background", behind);
    let check = |job, colors, expected| assert_png(job, colors, BitDepth::Eight, expected);
    let on_white = expected(0.0, |shade| grey(shade.or(Some(255))));
    check(job("white", "white"), ColorType::Grayscale, on_white);
    let cut_out = expected(0.0, |shade| {
        shade.map_or([0; 4], |shade| [shade as u8, shade as u8, shade as u8, 255])
    });
    check(job("white", "transparent"), ColorType::Rgba, cut_out);
    let on_blue = expected(0.0, |shade| shade.map_or([0, 0, 99], orange));
    check(job("#ff8000", "0,0,99"), ColorType::Rgb, on_blue);
    let with_alpha = |[red, green, blue]: [u8; 3]| [red, green, blue, 255];
    let cut_out = expected(0.0, |shade| shade.map(orange).map_or([0; 4], with_alpha));
    check(job("#ff8000", "transparent"), ColorType::Rgba, cut_out);
}

#[test]
fn a_smoothed_edge_has_no_dark_fringe() {
    let evenly_lit = |time| {
        let (mut scene, camera) = tangle(time);
        scene.ambient = 1.0;
        (scene, camera)
    };
    let job = Job::new("image", "png").film(Film::default().with_supersample(3));
    let samples =
        |behind| decode_png(&job.clone().set("background", behind).run(evenly_lit).unwrap().0).1;
    assert!(samples("white").iter().all(|&grey| grey == 255));
    let cut_out = samples("transparent");
    assert!(cut_out.chunks(4).any(|pixel| (1..255).contains(&pixel[3])));
    assert!(cut_out.chunks(4).all(|pixel| pixel[0] == 255 || pixel[3] == 0));
}

#[test]
fn npy_holds_the_luma_itself() {
    let luma = |time| reference(&tangle(time), SIZE).luma().to_vec();
    for (job, shape, values) in [
        (Job::new("image", "npy"), "(61, 97)", luma(0.0)),
        (Job::new("image", "npy").frames(1), "(1, 61, 97)", luma(0.0)),
        (Job::new("image", "npy").frames(2), "(2, 61, 97)", [luma(0.0), luma(1.0 / FPS)].concat()),
    ] {
        let file = job.bytes();
        assert!(String::from_utf8_lossy(&file[..128]).contains(&format!("'shape': {shape}")));
        assert!(file[128..] == values.into_iter().flat_map(f32::to_ne_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn y4m_holds_every_shade_at_the_rate_asked_for() {
    let header = b"YUV4MPEG2 W97 H61 F29970:1000 Ip A1:1 Cmono XCOLORRANGE=FULL\n".to_vec();
    let frames = [0.0, 1.0 / FPS].map(|time| [b"FRAME\n".to_vec(), expected(time, grey)].concat());
    assert!(
        Job::new("image", "y4m").sequence(2, 29.97).bytes() == [header, frames.concat()].concat()
    );

    let red = Job::new("image", "y4m").size(1, 1).set("tint", "black").set("background", "#f00");
    let file = red.run(|_| (trilane::Scene::default(), tangle(0.0).1)).unwrap().0;
    assert!(file.ends_with(b"C444 XCOLORRANGE=FULL\nFRAME\n\x4c\x55\xff"));
}

/// Each frame's delay and its pixels as RGBA.
pub(crate) fn decode_gif(file: &[u8]) -> Vec<(u16, Vec<u8>)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(file).unwrap().into_iter().map(Result::unwrap);
    frames.map(|frame| (frame.delay, frame.buffer.into_owned())).collect()
}

#[test]
fn a_gif_holds_every_shade_and_keeps_time() {
    let frames = decode_gif(&Job::new("image", "gif").sequence(3, 30.0).bytes());
    assert_eq!(frames.iter().map(|frame| frame.0).collect::<Vec<_>>(), [3, 4, 3]);
    let opaque = |shade| grey(shade).map(|grey| [grey, grey, grey, 255])[0];
    assert!(frames[2].1 == expected(2.0 / FPS, opaque));
}

#[test]
fn a_gif_over_a_color_is_near_the_png() {
    let film = Film::default().with_supersample(2);
    let job = |format| Job::new("image", format).set("background", "#369").film(film).bytes();
    let (gif, png) = (&decode_gif(&job("gif"))[0].1, decode_png(&job("png")).1);
    let error =
        |(a, b): (&[u8], &[u8])| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    let errors: Vec<_> = gif.chunks(4).zip(png.chunks(3)).map(error).collect();
    assert!(errors.iter().all(|&error| error <= 34));
    assert!(errors.iter().filter(|&&error| error > 1).count() < errors.len() / 20);
}

#[test]
fn every_format_hands_back_within_its_tolerance() {
    let (mut scene, camera) = tangle(0.0);
    scene.shading = Shading::Smooth;
    for (job, at_most) in [
        (Job::new("image", "png"), 0.002),
        (Job::new("image", "png").set("bits", "16"), 0.00001),
        (Job::new("image", "png").set("background", "transparent"), 0.004),
        (Job::new("image", "y4m"), 0.002),
        (Job::new("image", "gif"), 0.002),
        (Job::new("image", "gif").set("background", "white"), 0.14),
        (Job::new("image", "npy"), 0.0),
    ] {
        job.assert_hands_back(&(scene.clone(), camera), at_most);
    }
}
