use std::num::NonZeroU32;

use serde_json::{Value, json};
use trilane::glam::{DAffine3, DVec3};
use trilane::lens::{CameraModel, Distortion};
use trilane::{Intrinsics, Projection, Shading, Size};
use trilane_formats::{CameraOptions, Cameras, ErrorKind, Format, Result, View};
use trilane_support::png::{self, Channels};

use crate::common::*;

mod datasets;
mod poses;
mod rigs;

const RAMP: &str = "v -1 -2 1\nv 2 -2 4\nv 2 2 4\nv -1 2 1\nf 1 2 3 4\n";
const CAMERAS_TXT: &str = "# Camera list\n7 PINHOLE 8 8 8 8 4 4\n";
const IMAGES_TXT: &str = "# Image list\n2 1 0 0 0 0 0 0 7 b.jpg\n1.5 2 -1 3 4 12\n\
    1 0.5 0.5 0.5 0.5 1 2 3 7 sub/a.jpg\n\n";

fn frame() -> Value {
    json!({ "file_path": "images/a.png", "transform_matrix": [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]] })
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn nerfstudio(more: Value) -> Value {
    with(
        json!({ "w": 8, "h": 8.0, "fl_x": 8, "fl_y": 8, "cx": 4, "cy": 4, "frames": [frame()] }),
        more,
    )
}

fn open_json(file: &Value, options: &CameraOptions) -> Result<Vec<View>> {
    let folder = Folder::new();
    Ok(Cameras::open(folder.write("transforms.json", file.to_string()), options)?.views)
}

fn first_view(file: &Value) -> Result<View> {
    Ok(open_json(file, &CameraOptions::default())?.remove(0))
}

fn open_colmap(
    extension: &str,
    cameras: impl AsRef<[u8]>,
    images: impl AsRef<[u8]>,
) -> Result<Vec<View>> {
    let folder = Folder::new();
    folder.write(&format!("cameras.{extension}"), cameras);
    folder.write(&format!("images.{extension}"), images);
    Ok(Cameras::open(folder.path(""), &CameraOptions::default())?.views)
}

fn floats(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn cameras_bin(model: u32, parameters: &[f64]) -> Vec<u8> {
    let [count, side] = [1_u64, 8].map(u64::to_le_bytes);
    [&count[..], &7_u32.to_le_bytes(), &model.to_le_bytes(), &side, &side, &floats(parameters)]
        .concat()
}

/// The same views as `IMAGES_TXT`.
fn images_bin() -> Vec<u8> {
    let image = |id: u32, pose: [f64; 7], name: &[u8], keypoints: usize| {
        let (count, keypoints) = ((keypoints as u64).to_le_bytes(), vec![0; 24 * keypoints]);
        [&id.to_le_bytes()[..], &floats(&pose), &7_u32.to_le_bytes(), name, &count, &keypoints]
            .concat()
    };
    let b = image(2, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], b"b.jpg\0", 2);
    let a = image(1, [0.5, 0.5, 0.5, 0.5, 1.0, 2.0, 3.0], b"sub/a.jpg\0", 0);
    [&2_u64.to_le_bytes()[..], &b, &a].concat()
}

fn intrinsics(view: &View) -> [f64; 4] {
    let Projection::Pinhole(Intrinsics { fx, fy, cx, cy, size }) = view.camera.projection else {
        panic!("not a pinhole");
    };
    assert_eq!(size, view.size);
    [fx, fy, cx, cy]
}

#[test]
fn every_format_puts_the_pixel_centres_in_the_same_place() {
    let depth = |camera| render(parse(RAMP, Format::Obj), &camera, Shading::Flat).depth().to_vec();
    let expected = depth(small_camera(8.0));
    assert_near([expected[3].into(), expected[4].into(), 0.0], [1.882353, 2.133333, 0.0]);
    let views = [
        first_view(&nerfstudio(json!({}))).unwrap(),
        open_colmap("txt", CAMERAS_TXT, IMAGES_TXT).unwrap().remove(0),
        open_colmap("bin", cameras_bin(0, &[8.0, 4.0, 4.0]), images_bin()).unwrap().remove(0),
    ];
    for view in views {
        assert_eq!((depth(view.camera), view.distortion), (expected.clone(), None));
    }
}

#[test]
fn each_format_has_its_own_pose_convention() {
    // This COLMAP pose takes x to y, y to z and z to x, then adds (1, 2, 3). The kernel's y is up.
    let (point, seen) = (DVec3::new(10.0, 20.0, 30.0), [31.0, -12.0, 23.0]);
    let rows = json!([[0, -1, 0, -2], [0, 0, -1, -3], [1, 0, 0, -1]]);
    let frames = json!({ "frames": [{ "transform_matrix": rows }] });
    let views = [
        open_colmap("txt", CAMERAS_TXT, IMAGES_TXT).unwrap().remove(1),
        open_colmap("bin", cameras_bin(0, &[8.0, 4.0, 4.0]), images_bin()).unwrap().remove(1),
        first_view(&nerfstudio(frames)).unwrap(),
    ];
    for view in views {
        assert_near(view.camera.view.transform_point3(point), seen);
    }
}

#[test]
fn a_frames_own_settings_win_and_unknown_keys_are_ignored() {
    let own = json!({ "w": 16, "h": "4", "camera_angle_x": std::f64::consts::FRAC_PI_2, "cy": 1, "k1": 0.5, "note": [] });
    let file = nerfstudio(json!({ "aabb_scale": 16, "frames": [with(frame(), own), frame()] }));
    let views = open_json(&file, &CameraOptions::default()).unwrap();
    assert_eq!(intrinsics(&views[0]).map(|value| value as f32), [8.0, 8.0, 4.0, 1.0]);
    assert_eq!([views[0].size, views[1].size], [Size::new(16, 4), Size::new(8, 8)]);
    assert_eq!([views[0].distortion.is_some(), views[1].distortion.is_some()], [true, false]);
}

#[test]
fn the_size_comes_from_the_file_then_the_image_and_the_option_rescales_it() {
    let given = CameraOptions { size: Some(Size::new(20, 10)), ..Default::default() };
    let view = &open_json(&nerfstudio(json!({})), &given).unwrap()[0];
    assert_eq!(intrinsics(view), [20.0, 10.0, 10.0, 5.0]);

    let frames = [with(frame(), json!({ "file_path": "./train/r_0" }))];
    let nerf = json!({ "camera_angle_x": std::f64::consts::FRAC_PI_2, "frames": frames });
    let view = &open_json(&nerf, &given).unwrap()[0];
    assert_eq!(intrinsics(view).map(|value| value as f32), [10.0, 10.0, 10.0, 5.0]);
    assert_fails(first_view(&nerf), "r_0.png is missing");
    assert_eq!(first_view(&nerf).unwrap_err().kind(), ErrorKind::NoSize);

    let (folder, mut image) = (Folder::new(), Vec::new());
    png::write(&mut image, 6, 2, Channels::Grey, &[0_u8; 12]).unwrap();
    let files = [folder.write("a.json", nerf.to_string()), folder.write("train/r_0.png", image)];
    let cameras = Cameras::open(&files[0], &CameraOptions::default()).unwrap();
    assert_eq!((cameras.views[0].size, cameras.files), (Size::new(6, 2), files.to_vec()));
    let view = &Cameras::open(&files[0], &given).unwrap().views[0];
    assert_eq!(intrinsics(view).map(|value| value as f32), [10.0, 15.0, 10.0, 5.0]);
}

#[test]
fn downscaling_divides_size_and_intrinsics_together() {
    let by = |n| CameraOptions { downscale: NonZeroU32::new(n).unwrap(), ..Default::default() };
    let view = &open_json(&nerfstudio(json!({ "w": 9 })), &by(2)).unwrap()[0];
    assert_eq!((view.size, intrinsics(view)), (Size::new(4, 4), [4.0, 4.0, 2.0, 2.0]));
    assert_fails(open_json(&nerfstudio(json!({})), &by(9)), "frame 0: ");
}

#[test]
fn the_applied_transform_is_undone_only_on_request() {
    let applied = json!([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]]);
    let frames = json!([{ "transform_matrix": [[1, 0, 0, 2], [0, 0, -1, 6], [0, 1, 0, -4]] }]);
    let file =
        nerfstudio(json!({ "applied_transform": applied, "applied_scale": 2, "frames": frames }));
    assert_near(first_view(&file).unwrap().camera.view.inverse().translation, [2.0, 6.0, -4.0]);
    let original = CameraOptions { original_world: true, ..Default::default() };
    let expected = small_camera(8.0).view * DAffine3::from_translation(-DVec3::new(1.0, 2.0, 3.0));
    assert_eq!(open_json(&file, &original).unwrap()[0].camera.view, expected);
}

#[test]
fn distortion_coefficients_keep_each_formats_meaning() {
    let of = |radial, divisor, tangential| Some(Distortion { radial, divisor, tangential });
    let polynomial = of([1.0, 2.0, 3.0, 4.0], [0.0; 3], [7.0, 8.0]);
    let rational = of([1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0], [7.0, 8.0]);
    let keys = json!({ "k1": 1, "k2": 2, "k3": 3, "k4": 4, "p1": 7, "p2": 8 });
    let json_cases = [
        (keys.clone(), polynomial),
        (json!({ "distortion_params": [1, 2, 3, 4, 7, 8] }), polynomial),
        (with(keys, json!({ "k5": 5, "k6": 6 })), rational),
    ];
    for (keys, expected) in json_cases {
        let view = first_view(&nerfstudio(keys)).unwrap();
        assert_eq!(view.distortion, expected);
        assert_eq!(trilane::View::from(&view).camera.distorts(), expected.is_some());
    }
    let colmap_cases = [
        (2, "SIMPLE_RADIAL", "8 4 4 1", of([1.0, 0.0, 0.0, 0.0], [0.0; 3], [0.0; 2])),
        (3, "RADIAL", "8 4 4 1 2", of([1.0, 2.0, 0.0, 0.0], [0.0; 3], [0.0; 2])),
        (4, "OPENCV", "8 8 4 4 1 2 7 8", of([1.0, 2.0, 0.0, 0.0], [0.0; 3], [7.0, 8.0])),
        (6, "FULL_OPENCV", "8 8 4 4 1 2 7 8 3 4 5 6", rational),
    ];
    for (id, name, parameters, expected) in colmap_cases {
        let values: Vec<f64> = parameters.split(' ').map(|value| value.parse().unwrap()).collect();
        let text = open_colmap("txt", format!("7 {name} 8 8 {parameters}"), IMAGES_TXT);
        for views in [text, open_colmap("bin", cameras_bin(id, &values), images_bin())] {
            let view = &views.unwrap()[0];
            assert_eq!((intrinsics(view), view.distortion), ([8.0, 8.0, 4.0, 4.0], expected));
        }
    }
}

#[test]
fn every_colmap_model_reads_its_own_parameters() {
    // An id, its parameters, and where pycolmap 4.2.1 puts (-1.2, 0.7, 2).
    let cases: [(u32, &[f64], [f64; 2]); 7] = [
        (5, &[300.0, 310.0, 321.0, 238.0, -0.04, 0.01, -0.003, 0.0005], [165.80587, 331.547573]),
        (7, &[300.0, 310.0, 321.0, 238.0, 0.9], [150.820345, 340.580514]),
        (9, &[300.0, 321.0, 238.0, -0.04, 0.01], [165.78369, 328.542848]),
        (12, &[300.0, 321.0, 238.0, -0.2], [155.656465, 334.450395]),
        (15, &[300.0, 310.0, 321.0, 238.0], [163.677986, 332.830214]),
        (16, &[300.0, 310.0, 321.0, 238.0, 0.6, 1.1], [163.428822, 332.980404]),
        (17, &[640.0, 320.0], [264.953322, 189.698995]),
    ];
    for (id, parameters, [u, v]) in cases {
        let view = open_colmap("bin", cameras_bin(id, parameters), images_bin()).unwrap().remove(0);
        let (pixel, _) = view.camera.projector(view.size).project([-1.2, 0.7, 2.0].into()).unwrap();
        assert!(pixel.abs_diff_eq([u, v].into(), 1e-5), "{id}: {pixel}");
    }
    let counts = [3, 4, 4, 5, 8, 8, 12, 5, 4, 5, 12, 16, 4, 5, 3, 4, 6, 2];
    for ((id, count), (name, _)) in (0..).zip(counts).zip(CameraModel::NAMES) {
        let text = open_colmap("txt", format!("7 {name} 8 8{}", " 1".repeat(count)), IMAGES_TXT);
        let binary = open_colmap("bin", cameras_bin(id, &vec![1.0; count]), images_bin());
        assert_eq!(text.unwrap()[0].camera, binary.unwrap()[0].camera);
    }
    assert_fails(open_colmap("txt", "7 NEWER 8 8 1 2 3", IMAGES_TXT), "NEWER");
}

#[test]
fn nerfstudios_lenses_have_its_rays_and_are_saved_as_they_were() {
    let grid = json!({ "w": 640, "h": 480, "fl_x": 300, "fl_y": 310, "cx": 321, "cy": 238 });
    let radial = json!({ "k1": -0.04, "k2": 0.01, "k3": -0.003, "k4": 0.0005 });
    let twelve = [
        -0.04, 0.01, -0.003, 0.0005, 0.0001, -2e-5, 0.002, -0.001, 0.0015, -0.0004, -0.0007, 0.0002,
    ];
    let sphere = json!({ "h": 320, "fl_x": 320, "fl_y": 320, "cx": 320, "cy": 160 });
    // A point on the ray that nerfstudio gives the pixel (400.5, 100.5).
    let cases = [
        ("OPENCV_FISHEYE", radial.clone(), [0.25574, -0.428049, 0.866817]),
        (
            "OPENCV",
            with(radial.clone(), json!({ "is_fisheye": true })),
            [0.25574, -0.428049, 0.866817],
        ),
        (
            "OPENCV_FISHEYE",
            with(radial, json!({ "p1": 0.002, "p2": -0.001 })),
            [0.256543, -0.429479, 0.865872],
        ),
        ("FISHEYE624", json!({ "distortion_params": twelve }), [0.254446, -0.426913, 0.867757]),
        ("EQUIRECTANGULAR", sphere, [0.592748, -0.551482, 0.586957]),
        ("ORTHOPHOTO", json!({}), [0.265, -0.443548, 1.0]),
    ];
    for (model, keys, point) in cases {
        let keys = with(with(grid.clone(), keys), json!({ "camera_model": model }));
        let view = first_view(&nerfstudio(keys)).unwrap();
        let folder = Folder::new();
        let (path, views) = (folder.path("saved.json"), vec![view.clone()]);
        Cameras { views, files: Vec::new() }.save(&path, |_| "a.png".into()).unwrap();
        let saved = Cameras::open(&path, &CameraOptions::default()).unwrap().views.remove(0);
        for view in [view, saved] {
            let (pixel, _) = view.camera.projector(view.size).project(point.into()).unwrap();
            assert!(pixel.abs_diff_eq([400.5, 100.5].into(), 1e-3), "{model}: {pixel}");
        }
    }
    assert!(!first_view(&nerfstudio(json!({ "is_fisheye": true }))).unwrap().camera.distorts());
}

#[test]
fn a_pose_that_is_scaled_with_its_last_row_is_the_same_pose() {
    let view = |k: i32| {
        let rows = json!([[k, 0, 0, 0], [0, -k, 0, 0], [0, 0, -k, -k], [0, 0, 0, k]]);
        let frames = [with(frame(), json!({ "transform_matrix": rows }))];
        first_view(&nerfstudio(json!({ "frames": frames }))).unwrap().camera.view
    };
    assert_eq!(view(2), view(1));
}

#[test]
fn stereo_panoramas_are_refused_by_name() {
    for model in ["OMNIDIRECTIONALSTEREO_L", "VR180_R"] {
        for words in [model, "stereo panorama"] {
            assert_fails(first_view(&nerfstudio(json!({ "camera_model": model }))), words);
        }
    }
    assert_fails(first_view(&nerfstudio(json!({ "latlong": true }))), "latlong");
}

#[test]
fn views_are_named_after_their_images() {
    let paths = ["./images/été 1.JPG", "..\\a\\b.c.png", "train/frame.0001", "a/..", ""];
    let frames = paths.map(|path| with(frame(), json!({ "file_path": path })));
    let views = open_json(&nerfstudio(json!({ "frames": frames })), &CameraOptions::default());
    let names: Vec<_> = views.unwrap().into_iter().map(|view| view.name).collect();
    assert_eq!(names, ["été 1", "b.c", "frame.0001", "000003", "000004"]);
}

#[test]
fn colmap_views_are_sorted_by_name_with_or_without_keypoints() {
    let image = |name| format!("1 1 0 0 0 0 0 0 7 {name}\n");
    let images =
        [image("c d e.jpg"), image("b 1 2.jpg"), "1 2 3\n".into(), image("9"), image("10")];
    let views = open_colmap("txt", CAMERAS_TXT, images.concat()).unwrap();
    assert_eq!(
        views.iter().map(|view| &view.name).collect::<Vec<_>>(),
        ["10", "9", "b 1 2", "c d e"]
    );
}

#[test]
fn every_way_of_saving_gives_the_same_views() {
    let clean = format!("{:?}", open_colmap("txt", CAMERAS_TXT, IMAGES_TXT).unwrap());
    for (cameras, images) in
        resaved(&CAMERAS_TXT.to_lowercase()).into_iter().zip(resaved(IMAGES_TXT))
    {
        assert_eq!(format!("{:?}", open_colmap("txt", cameras, images).unwrap()), clean);
    }
    let (file, folder) = (nerfstudio(json!({})), Folder::new());
    for text in resaved(&format!("{file:#}\n")) {
        let cameras = Cameras::open(folder.write("a.json", text), &CameraOptions::default());
        assert_eq!(cameras.unwrap().views[0].camera, first_view(&file).unwrap().camera);
    }
}

#[test]
fn a_dataset_folder_is_searched_but_never_guessed_at() {
    let folder = Folder::new();
    let count =
        |name| Cameras::open(folder.path(name), &CameraOptions::default()).map(|c| c.views.len());
    assert_fails(count(""), "neither");
    folder.write("sparse/0/cameras.txt", CAMERAS_TXT);
    assert_fails(count(""), "images.txt: ");
    folder.write("sparse/0/images.txt", IMAGES_TXT);
    for name in ["", "sparse", "sparse/0", "sparse/0/images.txt"] {
        assert_eq!(count(name).unwrap(), 2);
    }
    folder.write("transforms.json", nerfstudio(json!({})).to_string());
    assert_fails(count(""), "name either");
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let posed = |rows| json!({ "frames": [frame(), { "transform_matrix": rows }] });
    let json_cases = [
        (json!({ "frames": [] }), "no views"),
        (json!({ "frames": null }), "no list of `frames`"),
        (json!({ "frames": [{}] }), "transforms.json: frame 0: there is no `transform_matrix`"),
        (json!({ "w": 8.5 }), "`w` is 8.5"),
        (json!({ "w": null }), "together"),
        (json!({ "w": 100_000 }), "16384"),
        (json!({ "fl_x": 0 }), "focal length"),
        (json!({ "cx": 1e300 }), "frame 0: the principal point"),
        (json!({ "fl_x": "NaN" }), "`fl_x`: expected a number"),
        (json!({ "fl_x": null, "fl_y": null }), "no focal length"),
        (json!({ "fl_x": null, "camera_angle_x": 60 }), "radians"),
        (posed(json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [1, 2, 3, 1]])), "transposed"),
    ];
    for (more, words) in json_cases {
        assert_fails(first_view(&nerfstudio(more)), words);
    }
    let colmap_cases = [
        ("7 PINHOLE 8 8 8 8 4\n", IMAGES_TXT, "cameras.txt: line 1: expected a number"),
        ("7 PINHOLE 8 8 8 8 4 4 1\n", IMAGES_TXT, "only 4 parameters"),
        ("7 PINHOLE 8 8 8 8 4 nan\n", IMAGES_TXT, "camera 7: "),
        (&CAMERAS_TXT.repeat(2), IMAGES_TXT, "listed twice"),
        ("1 PINHOLE 8 8 8 8 4 4\n", IMAGES_TXT, "images.txt: image \"b.jpg\": its camera 7"),
        (CAMERAS_TXT, "1 0 0 0 0 0 0 0 7 a\n", "quaternion"),
        (
            CAMERAS_TXT,
            "1 1 0 0 0 0 0 0 7 a\n\n2 1 0 0 0 0 0 0 7\n",
            "line 3: expected an image's name",
        ),
    ];
    for (cameras, images, words) in colmap_cases {
        assert_fails(open_colmap("txt", cameras, images), words);
    }
}

#[test]
fn every_truncation_and_hostile_count_is_an_error() {
    let (cameras, images) = (cameras_bin(1, &[8.0, 8.0, 4.0, 4.0]), images_bin());
    assert_fails(open_colmap("bin", "", &images), "cameras.bin: the file is empty");
    for length in 1..cameras.len() {
        assert_fails(open_colmap("bin", &cameras[..length], &images), "cameras.bin: byte ");
    }
    for length in 1..images.len() {
        assert_fails(open_colmap("bin", &cameras, &images[..length]), "cut short");
    }
    assert_fails(open_colmap("bin", &cameras, [&[0xff; 8], &images[8..]].concat()), "cut short");
    let (text, folder) = (nerfstudio(json!({})).to_string(), Folder::new());
    for length in 1..text.len() {
        let path = folder.write("a.json", &text[..length]);
        assert_fails(Cameras::open(path, &CameraOptions::default()), "cut short");
    }
}

#[test]
fn json_may_hold_what_python_and_instant_ngp_allow() {
    let folder = Folder::new();
    let open =
        |text: String| Cameras::open(folder.write("a.json", text), &CameraOptions::default());
    let clean = nerfstudio(
        json!({ "cx": 0.1 + 0.2, "frames": [with(frame(), json!({ "file_path": "NaN.png" }))] }),
    );
    for extra in [r#""sharpness": NaN,"#, r#""a": [Infinity, -Infinity, 1e999],"#, "// note\n"] {
        let view = &open(clean.to_string().replace('{', &format!("{{{extra}"))).unwrap().views[0];
        assert_eq!((view.name.as_str(), intrinsics(view)), ("NaN", [8.0, 8.0, 0.1 + 0.2, 4.0]));
    }
    assert_fails(open("[".repeat(100_000)), "nested more than 128 deep");
    assert_fails(open("{\n\"w\" 8}".into()), "line 2, column 5: this is not valid JSON");
}

#[test]
fn test_frames_follow_frames() {
    let test_frames = [with(frame(), json!({ "file_path": "images/0.png" }))];
    let names = |more| {
        let views = open_json(&nerfstudio(more), &CameraOptions::default()).unwrap();
        Vec::from_iter(views.into_iter().map(|view| view.name))
    };
    assert_eq!(names(json!({ "test_frames": test_frames })), ["a", "0"]);
    assert_eq!(names(json!({ "test_frames": test_frames, "frames": [] })), ["0"]);
}

#[test]
fn instant_ngps_own_keys_are_read() {
    let moving = json!({ "transform_matrix_start": frame()["transform_matrix"], "transform_matrix_end": [] });
    let view = first_view(&json!({ "w": 8, "h": 4, "x_fov": 90, "frames": [moving] })).unwrap();
    assert_eq!(intrinsics(&view).map(|value| value as f32), [4.0, 4.0, 4.0, 2.0]);
    assert_eq!(view.camera.view, small_camera(8.0).view);
    let view = first_view(&nerfstudio(json!({ "fl_y": null, "y_fov": 90 }))).unwrap();
    assert_eq!(intrinsics(&view).map(|value| value as f32), [8.0, 4.0, 4.0, 4.0]);
}

#[test]
fn a_camera_that_no_image_uses_may_be_of_any_model() {
    let unused = "1 OPENCV_FISHEYE 8 8 8 8 4 4 0 0 0 0\n2 NEWER 0 0 1\n3 PINHOLE 0 0 nan 0 0 0\n";
    assert_eq!(open_colmap("txt", [unused, CAMERAS_TXT].concat(), IMAGES_TXT).unwrap().len(), 2);
    let used = cameras_bin(0, &[8.0, 4.0, 4.0]);
    let counts = [3, 4, 4, 5, 8, 8, 12, 5, 4, 5, 12, 16, 4, 5, 3, 4, 6, 2];
    for (model, count) in (0..).zip(counts) {
        let mut cameras = [&cameras_bin(model, &vec![1.0; count]), &used[8..]].concat();
        (cameras[0], cameras[8]) = (2, 1);
        assert_eq!(open_colmap("bin", cameras, images_bin()).unwrap().len(), 2);
    }
}

#[test]
fn a_camera_path_is_read_and_nerfstudios_other_files_are_named() {
    let pose = [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, -3, 0, 0, 0, 1];
    let frames = [json!({ "camera_to_world": pose, "fov": 90, "aspect": 2 })];
    let path = json!({ "render_width": 16, "render_height": 8, "camera_path": frames });
    let view = first_view(&path).unwrap();
    assert_eq!(intrinsics(&view).map(|value| value as f32), [4.0, 4.0, 8.0, 4.0]);
    assert_near(view.camera.view.transform_point3(DVec3::Y), [0.0, -1.0, 3.0]);

    let panorama = first_view(&with(path.clone(), json!({ "camera_type": "equirectangular" })));
    assert_eq!(
        panorama.unwrap().camera.projection,
        Projection::Pinhole(Intrinsics::panorama(view.size))
    );

    let rows = &frame()["transform_matrix"];
    let others = [
        (with(path.clone(), json!({ "camera_type": "vr180" })), "stereo panorama"),
        (with(path, json!({ "render_width": null })), "camera path lacks `render_width`"),
        (
            json!([{ "file_path": "a.png", "transform": rows }]),
            "`ns-export cameras` writes, and it lacks the intrinsics",
        ),
        (json!([]), "bare list"),
        (json!({ "keyframes": [] }), "lacks the list `camera_path`"),
        (json!({ "transform": rows, "scale": 1 }), "dataparser_transforms.json"),
    ];
    for (file, words) in others {
        assert_fails(first_view(&file), words);
    }
}
