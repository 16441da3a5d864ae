//! Both pages in headless Chromium: what they show, and how their controls behave.

use std::fs;
use std::path::Path;
use std::process::Command;

use trilane::film::Film;
use trilane::{Shading, Size};

use crate::common::{
    FPS, Job, agreement, decode_png, page_colors, pinholes, reference, tangle, within_two,
};

const SIZE: Size = Size::new(320, 240);
const WINDOW: Size = Size::new(800, 600);
/// Moves the picture to the top left corner.
const PIN: &str =
    "<style>#picture, #poster { position: fixed; left: 0; top: 0; z-index: 1 }</style>";

fn job(name: &str) -> Job {
    Job::new(name, "html").size(SIZE.width, SIZE.height).frames(20)
}

/// Opens `page` with more arguments, and returns what the browser prints.
fn chromium(page: &str, folder: &Path, arguments: &[&str]) -> String {
    let file = folder.join("page.html");
    fs::write(&file, page).unwrap();
    let mut command = Command::new("chromium");
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    command.arg(format!("--user-data-dir={}", folder.join("profile").display()));
    command.arg(format!("--window-size={},{}", WINDOW.width, WINDOW.height));
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&file).unwrap()) == 0 {
        command.arg("--no-sandbox"); // It does not start as root otherwise.
    }
    let output = command.args(arguments).arg(file).output().expect("chromium on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The picture on the screen after `seek(time)`.
fn screenshot(page: Vec<u8>, time: f64) -> Vec<[u8; 3]> {
    screenshot_of(&format!(
        "{}{PIN}<script>seek({time})</script>",
        String::from_utf8(page).unwrap()
    ))
}

/// The top left corner of the screen.
fn screenshot_of(page: &str) -> Vec<[u8; 3]> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("screen.png");
    chromium(page, folder.path(), &[&format!("--screenshot={}", file.display())]);
    let (info, samples) = decode_png(&fs::read(file).unwrap());
    let rows = samples.chunks(info.line_size).take(SIZE.height as usize);
    let pixels =
        rows.flat_map(|row| row.chunks(info.color_type.samples()).take(SIZE.width as usize));
    pixels.map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}

#[test]
#[ignore = "needs chromium"]
fn the_canvas_shows_the_quantized_reference() {
    let expected = page_colors(&reference(&tangle(7.0 / FPS), SIZE));
    assert!(screenshot(job("canvas").bytes(), 7.0 / FPS) == expected);
}

#[test]
#[ignore = "needs chromium"]
fn the_canvas_blends_edges_as_a_png_does() {
    let film = Film::default().with_supersample(3);
    let png = Job::new("image", "png").set("tint", "#70e2ff").set("background", "#070c16");
    let expected = decode_png(&png.size(SIZE.width, SIZE.height).film(film).bytes()).1;
    let shown = screenshot(job("canvas").frames(1).film(film).bytes(), 0.0);
    assert!(shown.into_iter().zip(expected.as_chunks().0).all(|(a, &b)| within_two(a, b)));
}

#[test]
#[ignore = "needs chromium"]
fn the_svg_page_shows_the_reference() {
    for shading in [Shading::Flat, Shading::Smooth] {
        let shot = |time| {
            let (mut scene, camera) = tangle(time);
            scene.shading = shading;
            (scene, camera)
        };
        let shown = screenshot(job("svg").run(shot).unwrap().0, 7.0 / FPS);
        let expected = reference(&shot(7.0 / FPS), SIZE);
        assert_eq!(pinholes(&shown, &expected), 0, "{shading:?}");
        let share = agreement(&shown, &expected);
        assert!(share > 0.999, "{shading:?}: {share}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn every_control_works_in_both_pages() {
    for name in ["canvas", "svg"] {
        let mut job = job(name);
        job.request.title = "</script><b>".to_owned();
        let script = format!("<head><script>{}</script>", include_str!("controls.js"));
        let page = job.text().replacen("<head>", &script, 1);
        let page = page.replace(
            "<script>window.trilane",
            "<script>whileLoading();</script><script>window.trilane",
        );
        assert_eq!(verdict(&page), "passed", "{name}");
    }
}

/// What the page's script has put in `data-verdict`.
fn verdict(page: &str) -> String {
    let document = chromium(page, tempfile::tempdir().unwrap().path(), &["--dump-dom"]);
    let rest = document.split("data-verdict=\"").nth(1).expect("a verdict");
    rest.split('"').next().unwrap().to_owned()
}

/// A frame is a window of any size, and can have its scripts off.
fn framed(page: &str, window: Size, attributes: &str) -> String {
    let page = page.replace('&', "&amp;").replace('"', "&quot;");
    let Size { width, height } = window;
    format!(
        "<body style='margin: 0'><iframe width={width} height={height} style='border: 0' {attributes} srcdoc=\"{page}\"></iframe>"
    )
}

#[test]
#[ignore = "needs chromium"]
fn the_first_frame_shows_while_a_page_loads_and_where_scripts_are_off() {
    let expected = reference(&tangle(0.0), SIZE);
    for name in ["canvas", "svg"] {
        let (still, sequence) = (job(name).frames(1).text(), job(name).text());
        let half_loaded = &sequence[..sequence.len() / 2];
        for (what, page) in [
            ("loading", half_loaded.replacen("</head>", &format!("{PIN}</head>"), 1)),
            ("a still", framed(&(still + PIN), WINDOW, "sandbox")),
            ("a sequence", framed(&(sequence.clone() + PIN), WINDOW, "sandbox")),
        ] {
            let share = agreement(&screenshot_of(&page), &expected);
            assert!(share > 0.999, "{name}, {what}: {share}");
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_player_fits_a_phone_and_a_desktop() {
    for name in ["canvas", "svg"] {
        let page = job(name).size(1280, 960).frames(2).text();
        let windows = [(320, 568), (844, 390), (1440, 900)];
        let frames = windows.map(|(width, height)| framed(&page, Size::new(width, height), ""));
        let script = format!("<script>{}</script>", include_str!("layout.js"));
        assert_eq!(verdict(&(frames.concat() + &script)), "passed", "{name}");
    }
}
