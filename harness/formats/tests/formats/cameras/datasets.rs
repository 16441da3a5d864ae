//! The files around a camera file: which are inputs, and what their sizes and folders decide.

use std::path::Path;

use super::*;

fn write_model(folder: &Folder, model: &str) {
    folder.write(&format!("{model}/cameras.txt"), CAMERAS_TXT);
    folder.write(&format!("{model}/images.txt"), IMAGES_TXT);
}

fn write_image(folder: &Folder, name: &str, width: u32, height: u32) {
    let (mut image, pixels) = (Vec::new(), vec![0_u8; (width * height) as usize]);
    png::write(&mut image, width, height, Channels::Grey, &pixels).unwrap();
    folder.write(name, image);
}

/// Both lists are of names between spaces, and their files are written first.
#[track_caller]
fn assert_inputs(folder: &Folder, cameras: &str, inputs: &str, others: &str) {
    let write = |names: &str| Vec::from_iter(names.split(' ').map(|name| folder.write(name, "")));
    let (inputs, others) = (write(inputs), write(others));
    let files = Cameras::open(folder.path(cameras), &CameraOptions::default()).unwrap().files;
    let real = |path: &Path| path.canonicalize().unwrap();
    let is_input = |path: &Path| files.iter().any(|file| real(file) == real(path));
    inputs.iter().for_each(|path| assert!(is_input(path), "{path:?} is not in {files:?}"));
    others.iter().for_each(|path| assert!(!is_input(path), "{path:?} is in {files:?}"));
}

#[test]
fn colmaps_photographs_are_inputs_wherever_the_dataset_keeps_them() {
    let layouts = [
        ("ds", "ds", "ds/images/b.jpg ds/images/sub/a.jpg ds/points3D.txt ds/points3D.bin"),
        (
            "ds/sparse/0",
            "ds",
            "ds/images/b.jpg ds/images_4/sub/a.jpg ds/images_8/b.png ds/input/b.jpg",
        ),
        ("ds/sparse/0", "ds/sparse/0/images.txt", "ds/images_2/a.jpg ds/sparse/0/rigs.bin"),
        ("ds/colmap/sparse/0", "ds/colmap", "ds/images/b.jpg"),
        ("ds/dense/sparse", "ds/dense", "ds/dense/images/b.jpg ds/images/b.jpg"),
        ("ds/colmap", "ds/colmap", "ds/resized_images/b.jpg ds/undistorted_images/b.jpg"),
        ("ds/model", "ds/model", "ds/images/b.jpg"),
        ("ds/sparse", "ds", "ds/MyPhotos/b.jpg"),
        ("ds/sparse", "ds", "ds/b.jpg"),
    ];
    for (model, given, inputs) in layouts {
        let folder = Folder::new();
        write_model(&folder, model);
        assert_inputs(&folder, given, inputs, "ds/depth/b.jpg ds/masks/b.jpg ds/images/b.png");
    }
    let folder = Folder::new();
    write_model(&folder, "ds/sparse/0");
    folder.write("ds/sparse/0/project.ini", format!("image_path={}\n", folder.path("x").display()));
    assert_inputs(&folder, "ds", "x/b.jpg ds/images/b.jpg", "ds/rgb/b.jpg");
}

#[test]
fn every_file_that_a_transforms_json_names_is_an_input() {
    let folder = Folder::new();
    let named = json!({ "mask_path": "masks/m.png", "depth_file_path": "z\\d.png", "normal_path": "n.npy" });
    let tested = with(frame(), json!({ "file_path": "./test/r_0" }));
    let more = json!({ "frames": [with(frame(), named)], "test_frames": [tested], "ply_file_path": "p.ply" });
    folder.write("ds/transforms.json", nerfstudio(more).to_string());
    let inputs = "ds/images/a.png ds/images_2/a.png ds/masks/m.png ds/masks_4/m.png ds/z/d.png \
        ds/depths_2/d.png ds/z_2/d.png ds/n.npy ds/p.ply ds/test/r_0.png ds/test/r_0.exr";
    assert_inputs(&folder, "ds", inputs, "ds/masks/a.png ds/depth/a.png ds/out_2/a.png");

    let bare = with(frame(), json!({ "file_path": "D1.JPG", "mask_path": "D1.png" }));
    folder.write(
        "dslr/nerfstudio/transforms.json",
        nerfstudio(json!({ "frames": [bare] })).to_string(),
    );
    let inputs = "dslr/resized_images/D1.JPG dslr/resized_anon_masks/D1.png";
    assert_inputs(&folder, "dslr/nerfstudio", inputs, "dslr/render_depth/D1.png");
}

#[test]
fn a_downscaled_view_has_its_photographs_size() {
    let folder = Folder::new();
    folder.write("sparse/0/cameras.txt", "7 PINHOLE 50 30 100 60 25 15\n");
    folder.write("sparse/0/images.txt", IMAGES_TXT);
    let json = json!({ "w": 50, "h": 30, "fl_x": 100, "fl_y": 60, "cx": 25, "cy": 15 });
    folder.write("t.json", nerfstudio(json).to_string());
    write_image(&folder, "images_4/b.jpg", 13, 8);
    write_image(&folder, "images_4/a.png", 13, 8);
    write_image(&folder, "images/b.jpg", 17, 10);
    let last = |cameras, n, size| {
        let downscale = NonZeroU32::new(n).unwrap();
        let options = CameraOptions { downscale, size, ..Default::default() };
        let view = Cameras::open(folder.path(cameras), &options).unwrap().views.pop().unwrap();
        (view.size, intrinsics(&view).map(|value| value as f32))
    };
    for cameras in ["sparse", "t.json"] {
        assert_eq!(last(cameras, 4, None), (Size::new(13, 8), [26.0, 16.0, 6.5, 4.0]));
        assert_eq!(last(cameras, 8, None), (Size::new(6, 3), [12.5, 7.5, 3.125, 1.875]));
        let asked = Size::new(5, 6);
        assert_eq!(last(cameras, 4, Some(asked)), (asked, [10.0, 12.0, 2.5, 3.0]));
    }
    assert_eq!(last("sparse", 3, None).0, Size::new(17, 10));
}

#[test]
fn paths_keep_the_folders_below_the_images_and_lead_nowhere_else() {
    let cases: [(&[&str], &[&str]); 6] = [
        (&["./images/left/1.jpg", "images\\right\\1.jpg", ""], &["left/1", "right/1", "000002"]),
        (&["/data/scan/images_2/a/1.jpg", "/data/scan/images_2/2.jpg"], &["a/1", "2"]),
        (&["left/images/1.jpg", "right/images/1.jpg"], &["left/images/1", "right/images/1"]),
        (&["./train/r_0", "images.png"], &["train/r_0", "images"]),
        (&["../../a/../1.jpg", "/2.jpg", "C:\\b\\3.jpg"], &["a/1", "2", "b/3"]),
        (&["a/...jpg", "a/.."], &["a/000000", "a/000001"]),
    ];
    for (images, expected) in cases {
        let frames =
            Vec::from_iter(images.iter().map(|path| with(frame(), json!({ "file_path": path }))));
        let views = open_json(&nerfstudio(json!({ "frames": frames })), &CameraOptions::default());
        let paths = Vec::from_iter(views.unwrap().into_iter().map(|view| view.path));
        assert_eq!(paths, Vec::from_iter(expected.iter().map(Path::new)));
    }
    assert_eq!(open_colmap("txt", CAMERAS_TXT, IMAGES_TXT).unwrap()[1].path, Path::new("sub/a"));
}

#[test]
fn a_view_that_nul_bytes_replaced_is_missed() {
    let images = format!("{}\n{IMAGES_TXT}", "\0".repeat(30));
    let error = open_colmap("txt", CAMERAS_TXT, images).unwrap_err().to_string();
    assert!(error.contains("line 1: the file is damaged"), "{error}");
}
