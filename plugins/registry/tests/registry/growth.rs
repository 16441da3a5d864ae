//! Old backends on this host, new backends on an old host, and what has been added in between.

use std::path::Path;
use std::process::Command;

use trilane::film::Film;
use trilane::glam::DAffine3;
use trilane::lens::Distortion;
use trilane::{Camera, Intrinsics, Mesh, Object, Projection, Scene, Size};
use trilane_api::Wants;
use trilane_fixtures::{build, build_as_first_released, dependency, first_host};
use trilane_registry::{Backend, Registry, Traits};

use crate::common::{Job, built_in, tangle};

#[test]
fn backends_built_against_the_first_header_run_as_they_did() {
    for name in ["raster", "sound"] {
        let [old, new] = [build_as_first_released(name), build(name)]
            .map(|library| Job::of(Backend::load(library.path()).unwrap()).frames(2));
        assert!(old.run(tangle).unwrap() == new.run(tangle).unwrap(), "{name}");
        // What follows the table of `sound` is not zero, and must not be read as its traits.
        assert_eq!(old.backend.traits(), Traits::NONE);
    }
}

#[test]
fn new_backends_keep_within_the_records_of_the_first_host() {
    let host = first_host();
    let run = |library: &Path, wants: &str| {
        let output = Command::new(host.path()).arg(library).arg(wants).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let rust = dependency("trilane-probe");
    for library in [&rust, build("probe").path()] {
        assert_eq!(run(library, "0"), (Some(0), "offers 63\n0 triangles\n".to_owned()));
    }
    let refusal = "offers 63\nfailed: it wants a part of the frame that this host does not have\n";
    for wants in [Wants::LUMA | Wants::NORMALS, Wants::KNOWN] {
        assert_eq!(run(&rust, &wants.0.to_string()), (Some(1), refusal.to_owned()));
    }
    assert_eq!(run(&rust, &Wants::ALL.0.to_string()).0, Some(0));
}

#[test]
fn a_frame_has_the_intrinsics_of_its_target_and_normals_with_y_down() {
    // In OpenCV's axes this ramp rises away from the eye, so that it faces up.
    let corners = [[-9.0, 0.8, 1.4], [9.0, 0.8, 1.4], [0.0, -8.0, 8.0]];
    let scene = Scene::new([Object::new(Mesh::new(&corners, &[[0, 1, 2]]).unwrap())]);
    let pinhole = Projection::Pinhole(Intrinsics::from_opencv(8.0, 6.0, 1.0, 2.0, Size::new(3, 5)));
    let lens = Distortion { radial: [0.01, 0.0, 0.0, 0.0], ..Distortion::default() };
    let cases = [
        (pinhole, None, "24.00 18.00 4.50 7.50 0 0"),
        (pinhole, Some(lens), "24.00 18.00 4.50 7.50 0 1"),
        (Projection::Orthographic { height: 3.0 }, None, "5.00 5.00 4.50 7.50 1 0"),
    ];
    let rust = Backend::load(dependency("trilane-probe")).unwrap();
    let c = Backend::load(build("probe").path()).unwrap();
    for (projection, distortion, intrinsics) in cases {
        let shot = (scene.clone(), Camera::from_opencv(DAffine3::IDENTITY, projection));
        // The twin in C wants the list and no luma, so it is refused a lens.
        for backend in [&rust, &c].into_iter().take(if distortion.is_some() { 1 } else { 2 }) {
            let job = Job::of(backend.clone())
                .size(9, 15)
                .film(Film::default().with_distortion(distortion));
            let text = String::from_utf8(job.run(|_| shot.clone()).unwrap().0).unwrap();
            let expected = format!(
                "offers 127\nintrinsics {intrinsics}\nnormal 0.00 -0.60 -0.80\n1 triangles\n"
            );
            assert_eq!(text.replace("-0.00", "0.00"), expected);
        }
    }
    assert!(!Job::of(rust).set("wants", "2").text().contains("normal"));
}

#[test]
fn backends_say_what_kind_of_output_they_write() {
    let traits = ["image", "canvas", "svg", "tui"].map(|name| built_in(name).traits());
    assert_eq!(
        traits,
        [Traits::BINARY, Traits::NONE, Traits::NONE, Traits::TERMINAL.and(Traits::CELLS)]
    );
    assert_eq!(Registry::new().for_terminal().name(), "tui");
    assert_eq!(Backend::load(build("probe").path()).unwrap().traits(), Traits::TERMINAL);
}
