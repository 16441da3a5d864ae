//! What the canvas backend writes, without a browser, and what both pages have in common.

use base64::Engine;
use trilane::{Camera, Cull, Object, Projection, Scene, primitives};

use crate::common::{FPS, Job, SIZE, reference, shades, tangle};

/// Each pixel's shade, from runs that are either empty or fully covered.
fn decode(frame: &str) -> Vec<Option<u16>> {
    let mut bytes = base64::engine::general_purpose::STANDARD.decode(frame).unwrap().into_iter();
    let (mut pixels, mut number, mut shift) = (Vec::new(), 0, 0);
    while let Some(byte) = bytes.next() {
        (number, shift) = (number | usize::from(byte & 0x7f) << shift, shift + 7);
        if byte < 0x80 {
            let shade = (number % 4 == 1).then(|| bytes.next().unwrap().into());
            assert_ne!(pixels.last(), Some(&shade), "a run is not as long as it could be");
            pixels.resize(pixels.len() + number / 4, shade);
            (number, shift) = (0, 0);
        }
    }
    pixels
}

#[test]
fn the_runs_are_the_quantized_reference() {
    for levels in [256, 5] {
        let page = Job::new("canvas", "html").frames(2).set("levels", &levels.to_string()).text();
        let frames =
            page.lines().filter_map(|line| line.strip_prefix("<script type=\"text/plain\">"));
        let frames: Vec<_> =
            frames.map(|line| decode(line.trim_end_matches("</script>"))).collect();
        let expected =
            [0.0, 1.0 / FPS].map(|time| shades(&reference(&tangle(time), SIZE), levels - 1));
        assert!(frames == expected);
    }
    Job::new("canvas", "html").assert_hands_back(&tangle(0.0), 0.002);
}

#[test]
fn ninety_torus_frames_make_a_page_of_under_3_mb_that_needs_no_network() {
    let torus = Object::new(primitives::torus(2.1, 0.72, 28, 16).unwrap()).with_cull(Cull::Back);
    let lens = Projection::Perspective { fov_y: 1.0 };
    let camera = Camera::look_at_lh([0.0, 0.0, -6.8], [0.0; 3], [0.0, 1.0, 0.0], lens).unwrap();
    let shot = |time: f64| {
        let turn = trilane::transforms::euler(0.5 * time, 0.35 * time, 0.2 * time);
        (Scene::new([torus.clone().with_transform(turn)]), camera)
    };
    for name in ["canvas", "svg"] {
        let page = Job::new(name, "html").size(640, 480).frames(90).run(shot).unwrap().0;
        assert!(page.len() < 3_000_000, "{name}: {} bytes", page.len());
        let page = String::from_utf8(page).unwrap().replace("xmlns=\"http://www.w3.org/", "");
        let page = page.replace("src=\"data:image/png;base64,", "");
        assert!(
            !page.contains("http:") && !page.contains("https:") && !page.contains("src="),
            "{name}"
        );
    }
}
