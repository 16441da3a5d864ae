//! Both pages in headless Chromium: what they show, and how their controls behave.

use std::fs;
use std::path::Path;
use std::process::Command;

use trilane::film::Film;
use trilane::{Shading, Size};

use crate::common::{
    FPS, Job, agreement, decode_png, page_colours, pinholes, reference, tangle, within_two,
};

const SIZE: Size = Size::new(320, 240);
const WINDOW: Size = Size::new(800, 600);

fn job(name: &str) -> Job {
    Job::new(name, "html").size(SIZE.width, SIZE.height).frames(20)
}

/// Opens `page` with one more argument, and returns what the browser prints.
fn chromium(page: &str, folder: &Path, action: &str) -> String {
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
    let output = command.arg(action).arg(file).output().expect("chromium on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The picture on the screen after `seek(time)`.
fn screenshot(page: Vec<u8>, time: f64) -> Vec<[u8; 3]> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("screen.png");
    let pin = "<style>#picture { position: fixed; left: 0; top: 0; z-index: 1 }</style>";
    let page = format!("{}{pin}<script>seek({time})</script>", String::from_utf8(page).unwrap());
    chromium(&page, folder.path(), &format!("--screenshot={}", file.display()));
    let (info, samples) = decode_png(&fs::read(file).unwrap());
    let rows = samples.chunks(info.line_size).take(SIZE.height as usize);
    let pixels =
        rows.flat_map(|row| row.chunks(info.color_type.samples()).take(SIZE.width as usize));
    pixels.map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}

#[test]
#[ignore = "needs chromium"]
fn the_canvas_shows_the_quantized_reference() {
    let expected = page_colours(&reference(&tangle(7.0 / FPS), SIZE));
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
        let document = chromium(&page, tempfile::tempdir().unwrap().path(), "--dump-dom");
        let verdict =
            document.split("data-verdict=\"").nth(1).and_then(|rest| rest.split('"').next());
        assert_eq!(verdict, Some("passed"), "{name}");
    }
}
