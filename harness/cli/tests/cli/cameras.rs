//! The ways to give a camera, and the depths and ids that they lead to.

use crate::sandbox::{SMALL, Sandbox, assert_close, extent};

#[test]
fn intrinsics_put_the_first_pixels_centre_at_zero() {
    let depth = Sandbox::new().depth(&format!("ramp.obj {SMALL}"));
    depth.chunks(8).for_each(|row| assert_close(&row[3..5], &[1.882353, 2.133333]));
}

/// The camera is a quarter turn about z and moved, with unequal focal lengths and an off-centre
/// principal point, so that no convention can be confused with another.
#[test]
fn intrinsics_and_both_camera_formats_give_the_same_depth() {
    let sandbox = Sandbox::new();
    let scene = "ramp.obj cube.obj --pose 0.25,0,0,0.5,0,0.25,0,-0.25,0,0,0.25,1";
    let expected = sandbox.depth(&format!(
        "{scene} --size 40x30 --intrinsics 32,36,20.5,13.5 --extrinsics 0,-1,0,0.5,1,0,0,-0.25,0,0,1,2"
    ));
    assert!(expected.contains(&0.0) && expected.contains(&2.75));

    sandbox.write("colmap/cameras.txt", "1 PINHOLE 40 30 32 36 21 14\n");
    sandbox.write(
        "colmap/images.txt",
        format!("1 {0} 0 0 {0} 0.5 -0.25 2 1 a.jpg\n\n", 0.5f64.sqrt()),
    );
    assert_close(&sandbox.depth(&format!("{scene} --cameras colmap")), &expected);

    sandbox.write(
        "transforms.json",
        r#"{"w": 40, "h": 30.0, "fl_x": 32, "fl_y": 36, "cx": 21, "cy": 14, "frames": [{"file_path": "a.jpg",
            "transform_matrix": [[0,-1,0,0.25],[-1,0,0,0.5],[0,0,-1,-2],[0,0,0,1]]}]}"#,
    );
    assert_eq!(sandbox.depth(&format!("{scene} --cameras transforms.json")), expected);
    assert_eq!(sandbox.array("depth.npy").shape(), [1, 30, 40]);
}

#[test]
fn colmaps_pixel_centre_is_not_taken_for_opencvs() {
    let sandbox = Sandbox::new();
    sandbox.write("colmap/cameras.txt", "1 PINHOLE 8 8 8 8 4 4\n");
    sandbox.write("colmap/images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n\n");
    assert_eq!(
        sandbox.depth("ramp.obj --cameras colmap"),
        sandbox.depth(&format!("ramp.obj {SMALL}"))
    );
}

#[test]
fn depth_is_along_the_axis_with_no_far_plane_but_the_one_given() {
    let sandbox = Sandbox::new();
    sandbox.wall("far.obj", 700.0);
    assert_close(&sandbox.depth(&format!("wall.obj {SMALL}")), &[2.0; 64]);
    assert_close(&sandbox.depth(&format!("far.obj {SMALL}")), &[700.0; 64]);

    let cut = sandbox.run(&format!("render far.obj {SMALL} --far 100 --depth cut.npy"));
    assert_eq!((cut.status, sandbox.array("cut.npy").floats()), (Some(0), vec![0.0; 64]));
    assert!(cut.stderr.contains("the view is empty"));
}

#[test]
fn orthographic_depth_is_linear_and_cut_at_the_near_plane() {
    let sandbox = Sandbox::new();
    sandbox.polygon(
        "slope.obj",
        &[[-1.0, -1.0, 0.0], [1.0, -1.0, 2.0], [1.0, 1.0, 2.0], [-1.0, 1.0, 0.0]],
    );
    let depth = sandbox
        .depth("slope.obj --size 8x8 --ortho 2 --near 1 --eye 0,0,0 --target 0,0,1 --up 0,-1,0");
    depth
        .chunks(8)
        .for_each(|row| assert_close(row, &[0.0, 0.0, 0.0, 0.0, 1.125, 1.375, 1.625, 1.875]));
}

#[test]
fn looking_along_the_up_vector_is_not_blank() {
    let depth = Sandbox::new().depth("cube.obj --size 9x9 --eye 0,0,5 --target 0,0,0 --up 0,0,1");
    assert_close(&depth[40..41], &[4.0]);
}

#[test]
fn map_coordinates_do_not_collapse() {
    let sandbox = Sandbox::new();
    let dot = |[x, y]: [f64; 2]| {
        let corners = [[-0.05, -0.05], [0.05, -0.05], [0.05, 0.05], [-0.05, 0.05]];
        sandbox.polygon("dot.obj", &corners.map(|[across, down]| [x + across, y + down, 2.0]));
        let extrinsics = format!("1,0,0,{},0,1,0,{},0,0,1,0", -x, -y);
        sandbox.depth(&format!(
            "dot.obj --size 8x8 --intrinsics 128,128,3.5,3.5 --extrinsics {extrinsics}"
        ))
    };
    let moved = dot([500_000.0, 4_000_000.0]);
    assert_eq!(moved.iter().filter(|&&depth| depth == 2.0).count(), 36);
    assert_eq!(moved, dot([0.0, 0.0]));
}

#[test]
fn a_floor_that_passes_behind_the_camera_is_drawn() {
    let sandbox = Sandbox::new();
    let corners =
        [[-100.0, 1.0, -100.0], [100.0, 1.0, -100.0], [100.0, 1.0, 100.0], [-100.0, 1.0, 100.0]];
    sandbox.polygon("floor.obj", &corners);
    let column =
        Vec::from_iter(sandbox.depth(&format!("floor.obj {SMALL}")).into_iter().step_by(8));
    assert_close(&column, &[0.0, 0.0, 0.0, 0.0, 16.0, 5.333333, 3.2, 2.285714]);
}

#[test]
fn a_lens_is_an_angle_of_view_and_values_may_be_negative() {
    let sandbox = Sandbox::new();
    let through =
        |projection| sandbox.depth(&format!("cube.obj --size 16x16 --eye -2,-3,4 {projection}"));
    assert_close(&through("--lens 12"), &through("--fov 90"));
    assert_close(&through("--lens 5 --sensor 20x10"), &through("--fov 90"));
    assert_ne!(through("--fov 60"), through("--fov 90"));
}

#[test]
fn a_pose_places_the_model_before_it() {
    let sandbox = Sandbox::new();
    let nearer = "--pose [[1,0,0,0],[0,1,0,0],[0,0,1,-0.5],[0,0,0,1]]";
    for (models, id) in
        [(format!("wall.obj {nearer} wall.obj"), 0), (format!("wall.obj wall.obj {nearer}"), 1)]
    {
        assert_close(&sandbox.depth(&format!("{models} {SMALL} --object-ids ids.npy")), &[1.5; 64]);
        assert_eq!(sandbox.array("ids.npy").ids(), [id; 64]);
    }
}

#[test]
fn ids_and_depth_are_never_blended() {
    let sandbox = Sandbox::new();
    let scene = format!("wall.obj ramp.obj {SMALL}");
    let smoothed = sandbox
        .depth(&format!("{scene} --supersample 4 -o a.png --object-ids o.npy --face-ids f.npy"));
    assert_eq!(smoothed, sandbox.depth(&scene));
    assert_eq!(sandbox.array("o.npy").ids(), [1, 1, 1, 1, 0, 0, 0, 0].repeat(8));
    assert_eq!(sandbox.array("f.npy").ids(), [0; 64]);
}

#[test]
fn files_are_two_sided_unless_culled() {
    let sandbox = Sandbox::new();
    let centre = |cull| sandbox.depth(&format!("cube.obj --size 1x1 --eye 0,0,5 {cull}"))[0];
    assert_eq!(["", "--cull back", "--cull front"].map(centre), [4.0, 4.0, 6.0]);
    assert_eq!(sandbox.depth("cube.obj --size 1x1 --eye 0,0,0 --target 0,0,1"), [1.0]);
}

#[test]
fn distortion_moves_points_as_opencv_does_unless_ignored() {
    let sandbox = Sandbox::new();
    let corners = [[0.59, 0.39], [0.61, 0.39], [0.61, 0.41], [0.59, 0.41]];
    sandbox.polygon("dot.obj", &corners.map(|[x, y]| [x, y, 1.0]));
    sandbox.write("colmap/cameras.txt", "1 SIMPLE_RADIAL 400 300 200 200 150 0.2\n");
    sandbox.write("colmap/images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n\n");
    for (option, stretch) in [("", 1.0 + 0.2 * (0.36 + 0.16)), ("--distortion ignore", 1.0)] {
        let depth = sandbox.depth(&format!("dot.obj --cameras colmap {option}"));
        let [left, right, top, bottom] = extent(400, depth.iter().map(|&depth| depth > 0.0));
        let [x, y] = [left + right + 1, top + bottom + 1].map(|twice| twice as f64 / 2.0);
        assert!((x - 200.0 - 120.0 * stretch).abs() <= 0.5, "{option}: {x}");
        assert!((y - 150.0 - 80.0 * stretch).abs() <= 0.5, "{option}: {y}");
    }
}

#[test]
fn a_lens_by_name_is_that_of_a_camera_file() {
    let sandbox = Sandbox::new();
    sandbox.write("colmap/cameras.txt", "1 RADIAL_FISHEYE 8 8 9 4 4 -0.04 0.01\n");
    sandbox.write("colmap/images.txt", "1 1 0 0 0 0 0 0 1 a.jpg\n\n");
    let pinhole = "ramp.obj --size 8 --intrinsics 9,9,3.5,3.5";
    let fisheye = format!("{pinhole} --camera-model radial_fisheye --coefficients -0.04,0.01");
    assert_eq!(sandbox.depth(&fisheye), sandbox.depth("ramp.obj --cameras colmap"));
    assert_ne!(sandbox.depth(&fisheye), sandbox.depth(pinhole));

    // In the last row, a skew of 9 / 3.5 moves every pixel by one.
    let skewed = sandbox.depth("ramp.obj --size 8 --intrinsics 9,2.5714285714,3.5,0,9,3.5,0,0,1");
    for (skewed, straight) in skewed[57..].iter().zip(&sandbox.depth(pinhole)[56..]) {
        assert!((skewed - straight).abs() < 1e-5, "{skewed} is not {straight}");
    }
}

#[test]
fn rays_that_point_backwards_have_a_range_and_no_z() {
    let sandbox = Sandbox::new();
    let panorama = "cube.obj --size 4x1 --camera-model EQUIRECTANGULAR";
    assert!(sandbox.depth(panorama).iter().all(|range| (range - 2_f32.sqrt()).abs() < 1e-3));
    sandbox.fails(2, &format!("render {panorama} --depth-kind z --depth z.npy"), "--depth-kind");
    sandbox.ok("check cube.obj --size 16 --intrinsics 4,4,7.5,7.5 --camera-model FISHEYE");
}

#[test]
fn a_camera_files_views_can_be_rescaled() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a.jpg"], "");
    for (size, intrinsics) in [("16x4", "16,4,7.5,1.5"), ("2", "2,2,0.5,0.5")] {
        let expected = sandbox.depth(&format!("ramp.obj --size {size} --intrinsics {intrinsics}"));
        assert_eq!(sandbox.depth(&format!("ramp.obj --cameras t.json --size {size}")), expected);
    }
    assert_eq!(sandbox.array("depth.npy").shape(), [1, 2, 2]);
    let halved = sandbox.depth("ramp.obj --cameras t.json --downscale 2");
    assert_eq!(halved, sandbox.depth("ramp.obj --size 4x4 --intrinsics 4,4,1.5,1.5"));
}

#[test]
fn the_original_world_undoes_nerfstudios_transform() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a.jpg"], "");
    let saved = String::from_utf8(sandbox.read("t.json")).unwrap();
    sandbox.write(
        "t.json",
        saved.replacen('{', r#"{"applied_transform": [[1,0,0,0],[0,1,0,0],[0,0,1,1]],"#, 1),
    );
    assert_close(&sandbox.depth("wall.obj --cameras t.json"), &[2.0; 64]);
    assert_close(&sandbox.depth("wall.obj --cameras t.json --world original"), &[3.0; 64]);
}

#[test]
fn errors_name_the_option_that_gets_round_them() {
    const SWAP: &str = "--pose 0,1,0,0,1,0,0,0,0,0,-1,0";
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a.jpg"], "");
    let call = "render wall.obj --depth d.npy --cameras t.json";
    for words in ["no `applied_transform`", SWAP] {
        sandbox.fails(1, &format!("{call} --world original"), words);
    }
    sandbox.fails(2, &format!("{call} --world orignal"), "saved, original or a file");
    sandbox.fails(1, &format!("{call} --world t.json"), "not a dataparser_transforms.json");

    let swapped = r#"{"fl_x":8,"frames":[{"transform_matrix":[[0,-1,0,0],[1,0,0,0],[0,0,1,0]]}]}"#;
    sandbox.write("t.json", swapped);
    sandbox.fails(1, call, "give --size");
    let depth = sandbox.depth(&format!("ramp.obj {SWAP} --cameras t.json --size 8"));
    assert_eq!(depth, sandbox.depth(&format!("ramp.obj {SMALL}")));
}

#[test]
fn an_exported_mesh_gives_the_datasets_depths_normals_and_shadows() {
    let sandbox = Sandbox::new();
    sandbox.transforms("t.json", &["a.jpg"], "");
    sandbox.write("w.json", r#"{"transform": [[1,0,0,0],[0,1,0,0],[0,0,1,-1]], "scale": 0.5}"#);
    let render = |pose: &str, world: &str| {
        let outputs = "--shadows pixel --normals n.npy -o luma.npy";
        let depth = sandbox
            .depth(&format!("ramp.obj {pose} wall.obj {pose} --cameras t.json {world} {outputs}"));
        (depth, sandbox.read("n.npy"), sandbox.read("luma.npy"))
    };
    assert_eq!(render("--pose 0.5,0,0,0,0,0.5,0,0,0,0,0.5,-0.5", "--world w.json"), render("", ""));
}

#[test]
fn extrinsics_must_be_a_rotation_or_a_mirror_at_some_scale() {
    let sandbox = Sandbox::new();
    let call = |matrix| format!("wall.obj {SMALL} --extrinsics {matrix}");
    let cases = [
        ("2,0,0,0,0,2,0,0,0,0,2,-1", 1.5),
        ("-1,0,0,0,0,1,0,0,0,0,1,0", 2.0),
        ("1,0,0,0,0,1,0,0,0,0,1.01,0", 2.02),
    ];
    for (matrix, depth) in cases {
        assert_close(&sandbox.depth(&call(matrix)), &[depth; 64]);
    }
    for r_then_t in ["1,0,0,0,1,0,0,0,1,0,0,4", "0.6,0,0.8,0,1,0,-0.8,0,0.6,0.1,0.2,4"] {
        sandbox.fails(2, &format!("render {} --depth d.npy", call(r_then_t)), "no rotation");
    }
}

#[test]
fn intrinsics_may_be_a_matrix_and_have_either_pixel_centre() {
    let sandbox = Sandbox::new();
    let expected = sandbox.depth("ramp.obj --size 8 --intrinsics 8,6,3.5,2.5");
    for same in [
        "[[8,0,3.5],[0,6,2.5],[0,0,1]]",
        "8,6,4,3 --pixel-center 0.5",
        "8,6,3.5,2.5 --pixel-center 0",
    ] {
        assert_eq!(sandbox.depth(&format!("ramp.obj --size 8 --intrinsics {same}")), expected);
    }
    let refused = [
        ("--intrinsics 8,8,4,4 --camera-model NEWER", "OPENCV_FISHEYE"),
        ("--intrinsics 8,8,4,4 --camera-model FOV --coefficients 1,2", "takes 1"),
        ("--camera-model FISHEYE", "--intrinsics"),
        ("--intrinsics 8,0,0,0,8,0,4,4,1", "by columns"),
        ("--intrinsics 8,8,4,4 --pixel-center 1", "0 or 0.5"),
        ("--pixel-center 0.5", "--intrinsics"),
    ];
    for (options, words) in refused {
        sandbox.fails(2, &format!("render ramp.obj --size 8 {options}"), words);
    }
}

#[test]
fn a_negative_focal_length_turns_the_picture_over() {
    let sandbox = Sandbox::new();
    sandbox.polygon("corner.obj", &[[-0.9, -0.8, 2.0], [0.7, -0.6, 3.0], [-0.4, 0.3, 2.5]]);
    sandbox.transforms("t.json", &["a.jpg"], r#""fl_y": -8,"#);
    let turned = |depth: Vec<f32>| Vec::from_iter(depth.chunks(8).rev().flatten().copied());
    let upright = sandbox.depth(&format!("corner.obj {SMALL}"));
    for camera in ["--size 8 --intrinsics 8,-8,3.5,3.5", "--cameras t.json"] {
        assert_close(&turned(sandbox.depth(&format!("corner.obj {camera}"))), &upright);
    }
    let framed =
        |fy| sandbox.depth(&format!("cube.obj --size 8 --intrinsics 16,{fy},3.5,3.5 --up 0,1,0"));
    assert_close(&turned(framed(-24)), &framed(24));
}

#[test]
fn photographs_are_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("ds/cameras.txt", "1 PINHOLE 8 8 8 8 4 4\n");
    sandbox.write("ds/images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    sandbox.write("ds/images/a.png", "a photograph");
    let call = |folder| format!("render wall.obj --cameras ds --mask ds/{folder}/{{name}}.png");
    sandbox.fails(2, &call("images"), "overwrite an input");
    assert_eq!(sandbox.read("ds/images/a.png"), b"a photograph");
    // An earlier run's outputs have the photographs' names too.
    sandbox.ok(&call("masks"));
    sandbox.ok(&call("masks"));
}

#[test]
fn check_and_bench_leave_out_a_view_with_a_fault() {
    let sandbox = Sandbox::new();
    let frame = |z| format!(r#"{{"transform_matrix":[[1,0,0,0],[0,-1,0,0],[0,0,-1,{z}]]}}"#);
    let frames = [frame("-Infinity"), frame("0")].join(",");
    sandbox.write("t.json", format!(r#"{{"w":8,"h":8,"fl_x":8,"frames":[{frames}]}}"#));
    for command in ["check", "bench"] {
        let call = format!("{command} wall.obj --cameras t.json --engine auto --threads 1");
        let outcome = sandbox.run(&call);
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        assert!(outcome.stderr.contains("view 0 (000000) is left out: the pose is not finite"));
        assert_eq!(sandbox.run(&format!("{call} --frames 0..1")).status, Some(1));
    }
}

#[test]
fn faces_that_are_never_drawn_decide_no_framing() {
    let sandbox = Sandbox::new();
    let triangle = "v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n";
    sandbox.write("clean.obj", triangle);
    // These are within the triangle's box, but outside its outline.
    sandbox.write("strays.obj", format!("{triangle}v 1 1 0\nv 0 1 1\nv 1 0 1\nf 4 4 4\nf 5 6 6\n"));
    assert_eq!(sandbox.depth("strays.obj --size 32"), sandbox.depth("clean.obj --size 32"));
}
