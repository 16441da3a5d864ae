//! What a preview does for a model with no options, and what it leaves alone.

use std::collections::BTreeSet;
use std::io::Cursor;

use crate::sandbox::Sandbox;

/// Four faces that meet at a gentle angle.
const ROOF: &str =
    "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv 0 0.4 0\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";

fn painted(sandbox: &Sandbox, color: &str, more: &str) {
    let ground = "newmtl ground\nKd 1 1 1\nd 0.02\n";
    sandbox.write("roof.mtl", format!("newmtl roof\nKd {color}\n{ground}"));
    sandbox.write("roof.obj", format!("mtllib roof.mtl\nusemtl roof\n{ROOF}{more}"));
}

fn colors(sandbox: &Sandbox, arguments: &str) -> BTreeSet<Vec<u8>> {
    sandbox.ok(&format!("render {arguments} --size 64x48 --supersample 1 -o a.png"));
    pixels(sandbox, "a.png").into_iter().collect()
}

fn pixels(sandbox: &Sandbox, name: &str) -> Vec<Vec<u8>> {
    let mut reader = png::Decoder::new(Cursor::new(sandbox.read(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let channels = reader.next_frame(&mut bytes).unwrap().color_type.samples();
    bytes.chunks(channels).map(<[u8]>::to_vec).collect()
}

fn write_grey(sandbox: &Sandbox, name: &str, width: u32, greys: &[u8]) {
    let mut file = Vec::new();
    let encoder = png::Encoder::new(&mut file, width, greys.len() as u32 / width);
    encoder.write_header().unwrap().write_image_data(greys).unwrap();
    sandbox.write(name, file);
}

#[test]
fn a_preview_is_smooth_and_data_beside_it_stays_flat() {
    let sandbox = Sandbox::new();
    sandbox.write("roof.obj", ROOF);
    assert!(colors(&sandbox, "roof.obj --normals beside.npy").len() > 20);
    assert!(colors(&sandbox, "roof.obj --shading flat --normals flat.npy").len() <= 5);
    assert!(sandbox.read("beside.npy") == sandbox.read("flat.npy"));
}

#[test]
fn a_preview_has_the_files_colors_and_a_black_model_shows() {
    let sandbox = Sandbox::new();
    painted(&sandbox, "1 0 0", "");
    let red = colors(&sandbox, "roof.obj");
    assert!(red.last().unwrap()[0] > 200 && red.iter().all(|color| color[1..] == [0, 0]));
    assert!(colors(&sandbox, "roof.obj --materials ignore").iter().all(|grey| grey.len() == 1));
    painted(&sandbox, "0 0 0", "");
    let black = colors(&sandbox, "roof.obj --shading smooth");
    assert!(black.len() > 10 && (60..110).contains(&black.last().unwrap()[0]), "{black:?}");
}

#[test]
fn a_faint_ground_does_not_decide_the_framing_of_any_output() {
    let sandbox = Sandbox::new();
    let ground = "o ground\nusemtl ground\nv -50 -0.1 -50\nv 0 -0.1 50\nv 50 -0.1 -50\nf 6 7 8\n";
    let middle = |more, arguments: &str| {
        painted(&sandbox, "1 0 0", more);
        sandbox.depth(&format!("roof.obj --size 64x48 {arguments}"))[24 * 64 + 32]
    };
    let alone = middle("", "");
    assert_eq!([middle(ground, ""), middle(ground, "-o a.png")], [alone; 2]);
    assert_eq!(middle(ground, "--normalize --views 1"), middle("", "--normalize --views 1"));
}

#[test]
fn a_background_reaches_each_backend_that_has_one() {
    let sandbox = Sandbox::new();
    assert!(
        colors(&sandbox, "cube.obj --background 1,2,3 -o a.svg -o a.txt").contains(&vec![1, 2, 3])
    );
    assert!(String::from_utf8(sandbox.read("a.svg")).unwrap().contains("#010203"));
    assert!(colors(&sandbox, "cube.obj --background transparent").contains(&vec![0; 4]));
    sandbox.fails(2, "render cube.obj --background white -o b.txt", "--background needs a picture");
    sandbox.fails(2, "render cube.obj --background mauve -o b.png", "expected #rrggbb");
}

#[test]
fn a_jpeg_is_near_the_png() {
    let sandbox = Sandbox::new();
    painted(&sandbox, "1 0.5 0", "");
    // Halved colours blur the outline, so that picture needs twice the size to be as near.
    let halved = "--resolution 133,89 -b white --set image.quality=89";
    for look in ["--resolution 64,48 -b white", halved, "--resolution 67,45 --materials ignore"] {
        sandbox.ok(&format!("render roof.obj {look} -o a.png -o a.JPG"));
        let file = Cursor::new(sandbox.read("a.JPG"));
        let jpeg = zune_jpeg::JpegDecoder::new(file).decode().unwrap();
        let png = pixels(&sandbox, "a.png");
        let png = Vec::from_iter(png.iter().flat_map(|pixel| pixel.iter().cycle().take(3)));
        let error: usize = jpeg.iter().zip(&png).map(|(a, b)| usize::from(a.abs_diff(**b))).sum();
        assert!(jpeg.len() == png.len() && error < 2 * png.len(), "{look}: {error}");
    }
    sandbox.fails(2, "render roof.obj --background transparent -o a.jpeg", "no alpha");
    sandbox.fails(2, "render roof.obj --set image.quality=0 -o a.jpeg", "1 to 100");
}

#[test]
fn the_thumbnailer_writes_a_png_under_any_name() {
    let sandbox = Sandbox::new();
    let mut lines = include_str!("../../trilane.thumbnailer").lines();
    let call = lines.find_map(|line| line.strip_prefix("Exec=trilane ")).unwrap();
    for name in ["a.png", ".thumbnail.XK3F", "thumbnail"] {
        sandbox.write(name, "");
        sandbox.ok(&call.replace("%i", "cube.obj").replace("%s", "32").replace("%o", name));
        let pixels = pixels(&sandbox, name);
        assert_eq!((pixels.len(), pixels[0][3], pixels[16 * 32 + 16][3]), (32 * 32, 0, 255));
    }
}

#[test]
fn a_shallow_step_shows_and_a_crease_or_a_plane_has_no_line() {
    let sandbox = Sandbox::new();
    let strips = |heights: [f64; 4]| {
        let ends = [-1.0, 0.0, 0.0, 1.0].into_iter().zip(heights);
        let vertices = String::from_iter(ends.map(|(x, z)| format!("v {x} -1 {z}\nv {x} 1 {z}\n")));
        sandbox.write("a.obj", vertices + "f 1 3 4 2\nf 5 7 8 6\n");
    };
    let middle_row = |arguments: &str| {
        sandbox.ok(&format!("render a.obj --view front --size 64 {arguments} -o a.png"));
        pixels(&sandbox, "a.png")[32 * 64..][16..48].concat()
    };
    for camera in ["", "--ortho fit"] {
        strips([0.0, 0.0, -0.01, -0.01]);
        let row = middle_row(camera);
        assert!(row[..14].iter().chain(&row[18..]).all(|&grey| grey == row[0]), "{row:?}");
        assert!(row[14..18].iter().any(|&grey| grey < row[0] - 40), "{row:?}");
        assert_eq!(middle_row(&format!("{camera} --shading flat")), [row[0]; 32]);
        strips([-0.9, 0.0, 0.0, -0.6]);
        assert_eq!(middle_row(camera), middle_row(&format!("{camera} --shading smooth")));
    }
}

#[test]
fn a_model_shows_on_a_background_of_its_own_shade() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    for color in ["0 0 0", "1 1 1"] {
        sandbox.write("a.mtl", format!("newmtl a\nKd {color}\n"));
        let grey = colors(&sandbox, "a.obj --shading flat").last().unwrap()[0];
        let shown = colors(&sandbox, &format!("a.obj --background {grey},{grey},{grey}"));
        assert!(shown.iter().any(|pixel| pixel[0].abs_diff(grey) > 40), "{shown:?}");
    }
}

#[test]
fn the_live_view_is_a_preview_too() {
    let sandbox = Sandbox::new();
    sandbox.write("roof.obj", ROOF);
    let shown = |shading| sandbox.ok(&format!("view roof.obj --size 60x20 {shading}"));
    assert!(shown("") == shown("--shading smooth") && shown("") != shown("--shading flat"));
}

#[test]
fn nor_does_a_ground_that_holds_only_a_baked_shadow() {
    let sandbox = Sandbox::new();
    sandbox.write("roof.mtl", "newmtl roof\nnewmtl ground\nmap_d shadow.png\n");
    let ground = "usemtl ground\nv -5 -0.1 -5\nv 0 -0.1 5\nv 5 -0.1 -5\nf 6 7 8\n";
    let middle = |more, darkest| {
        let mut alphas = [0; 64];
        alphas[27] = darkest;
        write_grey(&sandbox, "shadow.png", 8, &alphas);
        sandbox.write("roof.obj", format!("mtllib roof.mtl\n{ROOF}{more}"));
        sandbox.depth("roof.obj --size 64x48")[24 * 64 + 32]
    };
    assert_eq!(middle(ground, 100), middle("", 100));
    assert_ne!(middle(ground, 200), middle("", 200));
}

#[test]
fn a_model_that_glows_is_not_dark_and_a_black_thread_is() {
    let sandbox = Sandbox::new();
    painted(&sandbox, "0 0 0\nKe 1 0 0", "");
    assert!(colors(&sandbox, "roof.obj").iter().all(|color| color[1..] == [0, 0]));
    sandbox.write("a.mtl", "newmtl a\nKd 0 0 0\n");
    let threads = "v 0 0 0\nv 1 0 0\nv 0 100 0\nv 30 0 0\nv 31 0 0\nv 30 100 0\nf 1 2 3\nf 4 5 6\n";
    sandbox.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{threads}"));
    sandbox.ok("render a.obj -o a.png");
    assert!(pixels(&sandbox, "a.png").iter().any(|pixel| pixel[0] > 40));
}

#[test]
fn a_lost_cutout_is_named_in_a_picture_and_fails_depth() {
    let sandbox = Sandbox::new();
    painted(&sandbox, "1 0 0\nmap_d leaf.tga", "");
    let outcome = sandbox.run("render roof.obj --size 32 -o a.png");
    assert!(outcome.status == Some(0) && outcome.stderr.contains("leaf.tga"), "{}", outcome.stderr);
    assert!(pixels(&sandbox, "a.png").iter().any(|pixel| pixel[0] > 100 && pixel[1] == 0));
    for more in ["--depth d.npy", "--rgba b.png", "-o b.npy"] {
        sandbox.fails(1, &format!("render roof.obj -o b.jpg {more}"), "leaf.tga");
    }
}

const TWO_TRIANGLES: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 2 0 0\nv 3 0 0\nv 2 1 0\n\
    usemtl left\nf 1 2 3\nusemtl right\nf 4 5 6\n";

#[test]
fn a_black_part_shows_and_the_other_colors_stay() {
    let sandbox = Sandbox::new();
    write_grey(&sandbox, "a.png", 1, &[255]);
    sandbox.write("a.obj", TWO_TRIANGLES);
    sandbox.write("a.mtl", "newmtl left\nKd 0 0 0\nnewmtl right\nKd 1 0 0\nmap_Kd a.png\n");
    sandbox.ok("render a.obj --view front --size 64x32 -o b.png");
    let pixels = pixels(&sandbox, "b.png");
    let half = |half: usize| pixels.chunks(32).skip(half).step_by(2).flatten();
    assert!(half(0).filter(|pixel| pixel[0] > 40).count() > 100);
    assert!(half(1).any(|pixel| pixel[0] > 200) && half(1).all(|pixel| pixel[1] == 0));
}

#[test]
fn a_textured_model_is_outlined_only_on_its_own_shade() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", TWO_TRIANGLES);
    let shown = |color: &str, arguments: &str| {
        let material = format!("Kd {color}\nmap_Kd t.png\n");
        sandbox.write("a.mtl", format!("newmtl left\n{material}newmtl right\n{material}"));
        colors(&sandbox, &format!("a.obj --view front {arguments}"))
    };
    for texel in [120, 235] {
        write_grey(&sandbox, "t.png", 1, &[texel]);
        let plain = shown("1 1 1", "");
        let grey = plain.last().unwrap()[0];
        assert_eq!(plain.len(), 2);
        for option in ["--background ", "--set image.background="] {
            let outlined = shown("1 1 1", &format!("{option}{grey},{grey},{grey}"));
            assert!(outlined.iter().any(|pixel| pixel[0].abs_diff(grey) > 40), "{outlined:?}");
        }
    }
    write_grey(&sandbox, "t.png", 1, &[255]);
    assert_eq!(shown("1 0.5 0", "").len(), 2, "orange is not nearly white");
}

#[test]
fn an_opacity_map_that_cannot_be_joined_is_named_in_a_picture_and_fails_depth() {
    let sandbox = Sandbox::new();
    write_grey(&sandbox, "wide.png", 16384, &[200; 16384]);
    write_grey(&sandbox, "high.png", 1, &[0, 255].repeat(8192));
    painted(&sandbox, "1 0 0\nmap_Kd wide.png\nmap_d high.png", "");
    let outcome = sandbox.run("render roof.obj --size 32 -o a.png");
    assert!(outcome.status == Some(0) && outcome.stderr.contains("high.png"), "{}", outcome.stderr);
    assert!(pixels(&sandbox, "a.png").iter().any(|pixel| pixel[0] > 100 && pixel[1] == 0));
    sandbox.fails(
        1,
        "render roof.obj --depth d.npy",
        "(to draw it solid, set --materials to ignore)",
    );
}
