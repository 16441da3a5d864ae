//! COLMAP's `rigs` and `frames`.

use super::*;

/// Camera 1 is the reference. Camera 7 is a quarter turn about z from it, and a unit along x.
const RIGS_TXT: &str = "# Rigs\n4 3 CAMERA 1 IMU 7 0 CAMERA 7 1 1 0 0 1 1 0 0\n5 1 CAMERA 7\n";
/// Image 2 is in rig 4, and image 1 in rig 5.
const FRAMES_TXT: &str = "8 4 1 0 0 0 0 2 0 2 IMU 7 1 CAMERA 7 2\n9 5 1 0 0 0 0 0 3 1 CAMERA 7 1\n";

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn rigs_bin() -> Vec<u8> {
    let pose = floats(&[1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
    let parts = [words(&[2, 0, 4, 3, 0, 1, 1, 7]), vec![0], words(&[0, 7]), vec![1], pose];
    [parts.concat(), words(&[5, 1, 0, 7])].concat()
}

fn frames_bin() -> Vec<u8> {
    let pose = |y, z| floats(&[1.0, 0.0, 0.0, 0.0, 0.0, y, z]);
    let first = [words(&[8, 4]), pose(2.0, 0.0), words(&[2, 1, 7, 1, 0, 0, 7, 2, 0])];
    let second = [words(&[9, 5]), pose(0.0, 3.0), words(&[1, 0, 7, 1, 0])];
    [words(&[2, 0]), first.concat(), second.concat()].concat()
}

fn open(extension: &str, files: [&[u8]; 4]) -> Result<Vec<View>> {
    let folder = Folder::new();
    for (stem, bytes) in ["cameras", "images", "rigs", "frames"].into_iter().zip(files) {
        folder.write(&format!("{stem}.{extension}"), bytes);
    }
    Ok(Cameras::open(folder.path(""), &CameraOptions::default())?.views)
}

fn open_text(rigs: &str, frames: &str) -> Result<Vec<View>> {
    open("txt", [CAMERAS_TXT, IMAGES_TXT, rigs, frames].map(str::as_bytes))
}

fn open_binary(rigs: &[u8], frames: &[u8]) -> Result<Vec<View>> {
    open("bin", [&cameras_bin(0, &[8.0, 4.0, 4.0]), &images_bin(), rigs, frames])
}

#[test]
fn frames_and_rigs_overrule_the_poses_of_images() {
    for views in [open_text(RIGS_TXT, FRAMES_TXT), open_binary(&rigs_bin(), &frames_bin())] {
        let views = views.unwrap();
        assert_near(views[0].camera.view.transform_point3(DVec3::X), [-1.0, -1.0, 0.0]);
        assert_near(views[1].camera.view.transform_point3(DVec3::X), [1.0, 0.0, 3.0]);
    }
}

#[test]
fn without_frames_the_poses_of_images_stand() {
    let expected = open_colmap("txt", CAMERAS_TXT, IMAGES_TXT).unwrap()[1].camera;
    for views in [open_text("", ""), open_text("#\n", "#\n"), open_binary(&[0; 8], &[0; 8])] {
        assert_eq!(views.unwrap()[1].camera, expected);
    }
}

#[test]
fn rigs_that_do_not_fit_the_images_are_named() {
    let first_frame = FRAMES_TXT.lines().next().unwrap();
    assert_fails(open_text(RIGS_TXT, first_frame), "\"sub/a.jpg\": no frame holds it");
    assert_fails(open_text("5 1 CAMERA 7", FRAMES_TXT), "no rig 4");
    assert_fails(open_text(RIGS_TXT, &FRAMES_TXT.repeat(2)), "frames.txt: image 2 is listed twice");
    assert_fails(open_text("5 1 CAMERA 7 CAMERA 8", FRAMES_TXT), "rigs.txt: line 1");
    let views = open_text("4 2 CAMERA 1 CAMERA 7 0\n5 1 CAMERA 7", FRAMES_TXT).unwrap();
    assert!(views[0].fault.is_some() && views[1].fault.is_none());

    let (rigs, frames) = (rigs_bin(), frames_bin());
    (1..rigs.len()).for_each(|end| assert_fails(open_binary(&rigs[..end], &frames), "cut short"));
    (1..frames.len()).for_each(|end| assert_fails(open_binary(&rigs, &frames[..end]), "cut short"));
}
