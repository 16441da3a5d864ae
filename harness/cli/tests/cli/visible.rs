//! `trilane visible`.

use crate::sandbox::{SMALL, Sandbox, assert_close};

/// An npy of version 1.
fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}  \n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn doubles(shape: &str, values: &[f64]) -> Vec<u8> {
    npy("<f8", false, shape, &Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes())))
}

fn answers(sandbox: &Sandbox, call: &str) -> (Vec<usize>, Vec<u8>) {
    sandbox.ok(&format!("visible {call} -o seen.npy"));
    let array = sandbox.array("seen.npy");
    assert!(array.header.contains("|b1"), "{}", array.header);
    (array.shape(), array.bytes)
}

#[test]
fn a_cube_shows_seven_corners_and_each_view_has_a_row() {
    let sandbox = Sandbox::new();
    let (shape, seen) = answers(&sandbox, "cube.obj --eye 4,5,6");
    assert_eq!((shape, seen.iter().sum::<u8>()), (vec![1, 8], 7));

    let turn = "cube.obj --eye 4,5,6 --turntable --duration 1 --fps 40";
    let (shape, seen) = answers(&sandbox, &format!("{turn} --threads 2"));
    assert_eq!(shape, [40, 8]);
    assert_ne!(seen[..8], seen[80..88]);
    assert_eq!(
        answers(&sandbox, &format!("{turn} --frames 10..30 --engine scalar")).1,
        seen[80..240]
    );
}

#[test]
fn points_and_boxes_are_read_as_numpy_saves_them() {
    let sandbox = Sandbox::new();
    sandbox.wall("wall.obj", 2.0);
    let columns = [0_i16, 0, 0, 0, 0, 0, 1, 2, 3].map(i16::to_be_bytes);
    for file in [
        doubles("(3, 3)", &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 3.0]),
        npy(">i2", true, "(3, 3)", columns.as_flattened()),
    ] {
        sandbox.write("points.npy", file);
        let call = format!("wall.obj {SMALL} --points points.npy");
        assert_eq!(answers(&sandbox, &call).1, [1, 1, 0]);
        assert_eq!(answers(&sandbox, &format!("{call} --tolerance 1.5")).1, [1, 1, 1]);
    }
    let boxes = [1.0, 3.0].map(|z| [-0.2, -0.2, z, 0.2, 0.2, z + 0.5]);
    sandbox.write("boxes.npy", doubles("(2, 2, 3)", boxes.as_flattened()));
    assert_eq!(answers(&sandbox, &format!("wall.obj {SMALL} --boxes boxes.npy")).1, [1, 0]);

    sandbox.transforms("transforms.json", &["a.png", "b.png"], "");
    assert_eq!(answers(&sandbox, "wall.obj --cameras transforms.json --boxes boxes.npy").0, [2, 2]);
    sandbox.write("none.npy", doubles("(0, 3)", &[]));
    assert_eq!(answers(&sandbox, "wall.obj --points none.npy").0, [1, 0]);
}

#[test]
fn a_panoramas_boxes_are_judged_at_the_size_that_it_is_rendered() {
    let sandbox = Sandbox::new();
    // The slit between them holds a column of pixels at 1024 across, and none at 640.
    for (name, [a, b]) in [("left.obj", [-2.0, 0.005]), ("right.obj", [0.007, 2.0])] {
        sandbox.polygon(name, &[[a, -2.0, 2.0], [b, -2.0, 2.0], [b, 2.0, 2.0], [a, 2.0, 2.0]]);
    }
    sandbox.write("boxes.npy", doubles("(1, 6)", &[0.0, -0.05, 4.0, 0.02, 0.05, 4.1]));
    let call = "left.obj right.obj --camera-model EQUIRECTANGULAR --boxes boxes.npy";
    for (size, expected) in [("--size 640x480", 0), ("--size 1024x512", 1), ("", 1)] {
        assert_eq!(answers(&sandbox, &format!("{call} {size}")).1, [expected], "{size}");
    }
}

#[test]
fn wrong_files_are_named_and_nothing_is_written() {
    let (sandbox, good) = (Sandbox::new(), doubles("(1, 3)", &[0.0; 3]));
    for (file, words) in [
        (b"0 0 1".to_vec(), "not a whole .npy"),
        (good[..good.len() - 1].to_vec(), "23 bytes are not an array"),
        (doubles("(9999999999999, 9999999999999)", &[]), "0 bytes are not an array"),
        (doubles("(3,)", &[0.0; 3]), "points must have shape (P, 3), not (3)"),
        (npy("<U1", false, "(1, 3)", &[0; 12]), "not float32"),
    ] {
        sandbox.write("p.npy", file);
        sandbox.fails(1, "visible cube.obj --points p.npy -o seen.npy", words);
    }
    sandbox.write("p.npy", &good);
    sandbox.fails(1, "visible cube.obj --boxes p.npy -o seen.npy", "boxes must have shape");
    sandbox.fails(2, "visible cube.obj --points p.npy -o p.npy", "p.npy");
    sandbox.fails(2, "visible cube.obj -o seen.png", ".npy");
    sandbox.fails(2, "visible cube.obj --tolerance -1 -o seen.npy", "--tolerance");
    assert_eq!(sandbox.read("p.npy"), good);
    assert!(!sandbox.path("seen.npy").exists());
}

#[test]
fn a_gpus_matrix_is_a_camera() {
    let sandbox = Sandbox::new();
    // At z = 4, looking along -z with 90 degrees: reversed z from a near plane of 0.5.
    let matrix = "--view-projection 1,0,0,0,0,1,0,-0.5,0,0,0,0.5,0,0,-1,4 --size 16";
    let gpu = sandbox.depth(&format!("cube.obj {matrix} --clip-space direct3d --reversed-z"));
    let own = sandbox.depth("cube.obj --size 16 --eye 0,0.5,4 --target 0,0.5,0 --fov 90");
    assert!(own.iter().any(|&depth| depth > 0.0));
    assert_close(&gpu, &own);
    sandbox.fails(2, &format!("visible cube.obj {matrix} -o a.npy"), "clip space");
}

#[test]
fn values_go_to_the_pixels_and_back() {
    let sandbox = Sandbox::new();
    let read = |name: &str| {
        let array = sandbox.array(name);
        let values = array.bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes));
        (array.shape(), Vec::from_iter(values))
    };
    let files = "ramp.obj --triangle-ids ids.npy --barycentrics w.npy";
    let depth = sandbox.depth(&format!("{files} {SMALL}"));
    let covered = depth.iter().filter(|&&depth| depth > 0.0).count();
    sandbox.write("z.npy", doubles("(4, 1)", &[1.0, 4.0, 4.0, 1.0]));
    sandbox.ok(&format!("interpolate {files} --values z.npy -o pixels.npy"));
    let (shape, pixels) = read("pixels.npy");
    assert_eq!(shape, [8, 8, 1]);
    assert_close(&Vec::from_iter(pixels.iter().map(|&z| z as f32)), &depth);

    sandbox.ok(&format!("interpolate {files} --values z.npy --nearest --fill -1 -o labels.npy"));
    let back = format!("accumulate {files} --values labels.npy -o sums.npy --weights n.npy");
    sandbox.ok(&format!("{back} --onto nearest"));
    let ((shape, sums), (_, counts)) = (read("sums.npy"), read("n.npy"));
    assert_eq!((shape, counts.iter().sum::<f64>()), (vec![4, 1], covered as f64));
    assert_eq!(sums, [counts[0], 4.0 * counts[1], 4.0 * counts[2], counts[3]]);

    let call = format!("interpolate {files} --values labels.npy -o");
    sandbox.fails(1, &format!("{call} a.npy"), "must have shape (4, ...), not (8, 8, 1)");
    sandbox.fails(2, &format!("{call} ids.npy"), "overwrite an input");
    sandbox.write("none.npy", doubles("(0,)", &[]));
    sandbox.write("wide.npy", doubles("(0, 4611686018427387904)", &[]));
    let wide = "accumulate ramp.obj --triangle-ids none.npy --values wide.npy --onto triangles";
    sandbox.fails(1, &format!("{wide} -o a.npy --weights b.npy"), "wide.npy");
    sandbox.fails(2, &back.replace("--barycentrics w.npy", ""), "--barycentrics");
}
