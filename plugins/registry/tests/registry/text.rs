//! What the tui backend writes.

use trilane::*;
use trilane_tui::{Grid, Reader, Style};

use crate::common::{FPS, Job, SIZE, reference, shades, tangle};

fn expected_text(time: f64) -> String {
    let (scene, camera) = tangle(time);
    let shades = shades(&reference(&(scene, camera.with_pixel_aspect(0.5)), SIZE), 9);
    let glyph =
        |shade: &Option<u16>| shade.map_or('.', |shade| b" .:-=+*#%@"[shade as usize] as char);
    shades.chunks(SIZE.width as usize).flat_map(|row| row.iter().map(glyph).chain(['\n'])).collect()
}

#[test]
fn text_is_the_quantized_reference() {
    assert_eq!(Job::new("tui", "").text(), expected_text(0.0));
    let sequence = format!("{}\n{}", expected_text(0.0), expected_text(1.0 / FPS));
    assert_eq!(Job::new("tui", "txt").frames(2).text(), sequence);
}

#[test]
fn the_files_are_geometry3ds_byte_for_byte() {
    let frames = [0.0, 1.0 / FPS].map(expected_text);
    let image = format!("GEOMETRY3D_TUI_IMAGE v1\nwidth=97\nheight=61\n---image---\n{}", frames[0]);
    assert_eq!(Job::new("tui", "tuiimg").text(), image);
    assert_eq!(Job::new("tui", "").set("format", "tuiimg").text(), image);

    let file = Job::new("tui", "tui3d").frames(2).text();
    let header = "GEOMETRY3D_TUI_SEQUENCE v1\nwidth=97\nheight=61\nfps=10\nframes=2\n";
    assert_eq!(file, format!("{header}---frame---\n{}---frame---\n{}", frames[0], frames[1]));
    let read: Result<Vec<_>, _> = Reader::new(file.as_bytes()).unwrap().collect();
    assert_eq!(read.unwrap(), frames);
}

#[test]
fn a_wide_terminal_does_not_stretch_a_sphere_in_any_mode() {
    let size = Size::new(200, 50);
    let mut scene = Scene::new([Object::new(primitives::sphere(2.0, 40, 80).unwrap())]);
    scene.ambient = 1.0;
    for (mode, marks) in [("ramp", "@"), ("half-block", "▀▄"), ("braille", "⣿")] {
        let job = Job::new("tui", "txt").size(size.width, size.height).set("mode", mode);
        let text =
            String::from_utf8(job.run(|_| (scene.clone(), tangle(0.0).1)).unwrap().0).unwrap();
        let widths = text.lines().map(|row| row.chars().filter(|&c| marks.contains(c)).count());
        let (columns, rows) = (widths.clone().max().unwrap(), widths.filter(|&n| n > 0).count());
        assert!(rows > 30 && columns.abs_diff(2 * rows) <= 2, "{mode}: {columns} by {rows}");
    }
}

#[test]
fn every_mode_hands_back_within_its_tolerance() {
    let (mut scene, camera) = tangle(0.0);
    scene.shading = Shading::Smooth;
    for (mode, at_most) in [("ramp", 0.056), ("half-block", 0.034), ("braille", 0.47)] {
        let job = Job::new("tui", "txt").set("mode", mode).set("cell-aspect", "0.45");
        job.assert_hands_back(&(scene.clone(), camera), at_most);
    }
}

#[test]
fn single_triangles_are_geometry3ds() {
    let text = |size: Size, x: [f32; 3], y: [f32; 3], luma: f32| {
        let mut list = DrawList::new(size, ProjectionKind::Perspective, Shading::Flat);
        list.push(DrawTriangle { x, y, depth: [1.0; 3], luma: [luma; 3], object: 0, face: 0 })
            .unwrap();
        let mut buffers = Buffers::new(size, Outputs::DEPTH | Outputs::LUMA).unwrap();
        Renderer::new().rasterize(&list, &mut buffers).unwrap();

        let (mut grid, mut text) = (Grid::default(), String::new());
        let covered = |sample: usize| buffers.depth()[sample] != EMPTY_DEPTH;
        grid.paint(&Style::default(), size.width, size.height, buffers.luma(), covered);
        grid.write_text(&mut text);
        text
    };
    assert_eq!(text(Size::new(4, 2), [0.0, 4.0, 0.0], [0.0, 0.0, 2.0], 0.78), "###.\n#...\n");
    // geometry3d squeezes rows 0 to 8 into 1 to 5.
    let squeezed = text(Size::new(10, 4), [0.0, 10.0, 0.0], [1.0, 1.0, 5.0], 1.0);
    assert_eq!(squeezed, "..........\n@@@@@@@@@.\n@@@@@@....\n@@@@......\n");
}

#[test]
fn a_cells_aspect_does_what_geometry3ds_squeeze_does() {
    // A step of 10 columns is 5 rows, so what would be at row 20 of 20 is at row 15.
    let camera = Camera::new(glam::DAffine3::IDENTITY, Projection::Orthographic { height: 40.0 });
    let camera = camera.with_pixel_aspect(Style::default().sample_aspect().into());
    let Intrinsics { fx, fy, cy, .. } = camera.intrinsics(Size::new(20, 20));
    assert_eq!((10.0 * fx, cy + 10.0 * fy), (10.0, 15.0));
}
