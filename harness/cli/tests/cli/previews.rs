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
    let mut reader = png::Decoder::new(Cursor::new(sandbox.read("a.png"))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let channels = reader.next_frame(&mut bytes).unwrap().color_type.samples();
    bytes.chunks(channels).map(<[u8]>::to_vec).collect()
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
    let black = colors(&sandbox, "roof.obj");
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
