//! What counts as a pose, and the worlds that poses are in.

use trilane::glam::DMat3;
use trilane_formats::rigid_pose;

use super::*;

#[test]
fn a_poses_uniform_scale_moves_nothing() {
    for s in [2.0, 0.001, 1.03, 1000.0] {
        let rows = json!([[0, -s, 0, -2], [0, 0, -s, -3], [s, 0, 0, -1]]);
        let view = first_view(&nerfstudio(json!({ "frames": [{ "transform_matrix": rows }] })));
        let seen = view.unwrap().camera.view.transform_point3(DVec3::new(10.0, 20.0, 30.0));
        assert_near(seen, [31.0, -12.0, 23.0]);
    }
}

#[test]
fn poses_within_two_percent_of_rigid_are_used_as_given_and_others_refused() {
    let turn = DAffine3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 1.0);
    let stretched = |by: [f64; 3]| {
        DAffine3::from_translation(DVec3::ONE) * turn * DAffine3::from_scale(by.into()) * turn
    };
    for by in [[1.02; 3], [0.98; 3], [1.019, 0.981, 1.0], [-1.0, 1.0, 1.0]] {
        assert_eq!(rigid_pose(stretched(by)).unwrap(), stretched(by));
    }
    let mirror = rigid_pose(stretched([-3.0, 3.0, 3.0])).unwrap();
    assert!(mirror.matrix3.abs_diff_eq(stretched([-1.0, 1.0, 1.0]).matrix3, 1e-12));

    let shear =
        DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::new(0.1, 1.0, 0.0), DVec3::Z));
    for pose in [stretched([1.05, 1.0, 0.95]), stretched([2.0, 2.0, 1.0]), shear, DAffine3::ZERO] {
        assert_fails(rigid_pose(pose), "no rotation");
    }
}

#[test]
fn a_bad_pose_spoils_only_its_own_view() {
    let folder = Folder::new();
    let lost = format!("[{}]", ["[-Infinity, -Infinity, -Infinity, -Infinity]"; 4].join(","));
    let cases = [
        (lost.as_str(), "not finite"),
        ("[[1, 0, 0, NaN], [0, 1, 0, 0], [0, 0, 1, 0]]", "not finite"),
        ("[[1, 0, 0, null], [0, 1, 0, 0], [0, 0, 1, 0]]", "not finite"),
        ("[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]", "no rotation"),
        ("[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 2, 0]]", "no rotation"),
    ];
    let open = |frames: Value, rows| {
        let text = nerfstudio(json!({ "frames": frames })).to_string().replace("\"?\"", rows);
        Cameras::open(folder.write("a.json", text), &CameraOptions::default())
    };
    for (rows, words) in cases {
        let views = open(json!([{ "transform_matrix": "?" }, frame()]), rows).unwrap().views;
        assert!(views[0].fault.as_ref().unwrap().contains(words), "{:?}", views[0].fault);
        assert!(!views[0].camera.view.is_finite() && views[1].fault.is_none());
        assert_fails(open(json!([{ "transform_matrix": "?" }]), rows), words);
    }
    for pose in ["nan 0 0 0 0 0 0", "1 0 0 0 -inf 0 0", "0 0 0 0 0 0 0"] {
        let views = open_colmap("txt", CAMERAS_TXT, format!("{IMAGES_TXT}3 {pose} 7 c.jpg\n"));
        let faults = Vec::from_iter(views.unwrap().iter().map(|view| view.fault.is_some()));
        assert_eq!(faults, [false, true, false]);
    }
}

#[test]
fn the_original_world_needs_an_applied_transform() {
    let original = CameraOptions { original_world: true, ..Default::default() };
    let error = open_json(&nerfstudio(json!({})), &original).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoAppliedTransform);
}

#[test]
fn an_exported_mesh_is_seen_where_the_dataset_has_it() {
    let rows = |matrix: DAffine3| trilane::glam::DMat4::from(matrix).transpose().to_cols_array_2d();
    let moved = DAffine3::from_translation(DVec3::X) * DAffine3::from_rotation_y(0.7);
    let turned = DAffine3::from_rotation_x(1.0);
    let swapped = DAffine3::from_cols(DVec3::Y, DVec3::X, DVec3::NEG_Z, DVec3::ZERO);
    let point = DVec3::new(1.0, 2.0, 4.0);
    let exported = moved.transform_point3(point) * 0.25;

    let folder = Folder::new();
    let seen = |cameras: &str, applied: DAffine3, applied_scale: f64| {
        let world =
            json!({ "transform": rows(moved * applied)[..3], "scale": 0.25 * applied_scale });
        let world = folder.write("dataparser_transforms.json", world.to_string());
        let options = CameraOptions::default();
        let cameras = Cameras::open_exported(folder.path(cameras), &world, &options).unwrap();
        assert!(cameras.files.contains(&world));
        assert_near(cameras.views[0].camera.view.transform_point3(exported), [1.0, -2.0, 4.0]);
    };
    folder.write("plain.json", nerfstudio(json!({})).to_string());
    seen("plain.json", DAffine3::IDENTITY, 1.0);
    let applied = json!({ "applied_transform": rows(turned), "applied_scale": 3 });
    folder.write("applied.json", nerfstudio(applied).to_string());
    seen("applied.json", turned, 3.0);

    let mut pose = moved * DAffine3::from_scale(DVec3::new(1.0, -1.0, -1.0));
    pose.translation *= 0.25;
    let frames = [json!({ "camera_to_world": rows(pose).as_flattened(), "fov": 50 })];
    let path = json!({ "render_width": 8, "render_height": 8, "camera_path": frames });
    folder.write("path.json", path.to_string());
    seen("path.json", turned, 1.0);

    folder.write("colmap/sparse/0/cameras.txt", CAMERAS_TXT);
    folder.write("colmap/sparse/0/images.txt", IMAGES_TXT);
    seen("colmap", DAffine3::IDENTITY, 1.0);
    // With that folder, nerfstudio takes a file that records nothing for an older one.
    seen("plain.json", swapped, 1.0);
}
