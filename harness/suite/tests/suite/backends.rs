use std::path::Path;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

use trilane::{Object, Scene, Size};
use trilane_registry::Registry;
use trilane_suite::check::{self, Finding, PATIENCE, Verdict};
use trilane_suite::{Orbit, Workload, generated};

/// Set in a child, to the name or path of its backend.
const CHILD: &str = "TRILANE_SUITE_CHILD";

/// Checks a backend in a second run of the calling test, which gets no further than this call.
fn check(backend: impl AsRef<Path>, patience: Duration) -> Vec<Finding> {
    check_on(backend, None, patience)
}

fn check_on(
    backend: impl AsRef<Path>,
    workload: Option<Workload>,
    patience: Duration,
) -> Vec<Finding> {
    if let Some(backend) = env::var_os(CHILD) {
        check::serve_backend(&Registry::new().find(backend).unwrap(), &[], workload).unwrap();
        process::exit(0);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]).env(CHILD, backend.as_ref());
    check::backend("it", child, patience).unwrap()
}

fn check_fixture(name: &str, patience: Duration) -> Vec<Finding> {
    // A child is given the parent's library, and would leave its own behind.
    let library = env::var_os(CHILD).is_none().then(|| trilane_fixtures::build(name));
    check(library.as_ref().map_or(Path::new(""), |library| library.path()), patience)
}

fn on<'a>(scene: &str, findings: &'a [Finding]) -> &'a Finding {
    findings.iter().find(|finding| finding.scene == scene).unwrap_or_else(|| panic!("{findings:?}"))
}

fn assert_all(findings: &[Finding], holds: impl Fn(&Verdict) -> bool) {
    assert_eq!(findings.last().unwrap().scene, "many frames", "{findings:?}");
    for finding in findings {
        assert!(holds(&finding.verdict) && !finding.is_failure(), "{finding}");
    }
}

#[test]
fn our_backends_keep_to_their_tolerances() {
    for backend in Registry::new().backends() {
        let findings = check(backend.name(), PATIENCE);
        assert_all(&findings, |verdict| matches!(verdict, Verdict::Matches | Verdict::Within(_)));
    }
}

/// Large triangles that run through one another.
fn soup(size: Size) -> Option<Workload> {
    let scene = Scene::new([Object::new(generated::confetti(3000, 0.5).unwrap())]);
    Some(Workload::orbiting("soup", scene, Orbit { distance: 0.6, ..Orbit::new(1, size) }).unwrap())
}

#[test]
fn a_soup_passes_in_a_small_picture_and_planted_faults_do_not() {
    let libraries = env::var_os(CHILD)
        .is_none()
        .then(|| ["shifted", "no_depth_test"].map(trilane_fixtures::build));
    let verdict =
        |backend: &Path| check_on(backend, soup(Size::new(160, 120)), PATIENCE).remove(0).verdict;
    let sound = verdict(Path::new("svg"));
    assert!(matches!(sound, Verdict::Within(_)), "{sound}");
    for library in libraries.unwrap() {
        assert!(matches!(verdict(library.path()), Verdict::Differs(_)));
    }
}

#[test]
fn a_backend_that_refuses_the_size_is_checked_at_a_smaller_one_and_says_so() {
    let findings = check_on("tui", soup(Size::new(4097, 100)), PATIENCE);
    let line = findings[0].to_string();
    let start = "it on soup at 2049x50, as it cannot take 4097x100 (4097x100 cells is more than 4096 a side): matches";
    assert!(findings.len() == 1 && line.starts_with(start), "{line}");
}

#[test]
fn the_c_example_matches_bit_for_bit() {
    assert_all(&check_fixture("raster", PATIENCE), |verdict| *verdict == Verdict::Matches);
}

#[test]
fn handing_nothing_back_is_not_a_match() {
    assert_all(&check_fixture("idle", PATIENCE), |verdict| *verdict == Verdict::NothingHandedBack);
}

#[test]
fn a_shift_of_one_pixel_is_found() {
    let findings = check_fixture("shifted", PATIENCE);
    assert_eq!(on("empty", &findings).verdict, Verdict::Matches);
    let finding = on("intersecting", &findings);
    assert!(
        finding.to_string().starts_with("it on intersecting: DIFFERS in frame 0: pixel ("),
        "{finding}"
    );
    assert!(finding.is_failure() && finding.difference_png().is_some());
}

#[test]
fn a_missing_depth_test_is_found_with_its_face() {
    let line = on("intersecting", &check_fixture("no_depth_test", PATIENCE)).to_string();
    assert!(line.contains("), face ") && line.contains(", and the reference has "), "{line}");
}

#[test]
fn an_error_fails_its_scene_alone() {
    let findings = check_fixture("fail_second_frame", PATIENCE);
    let failures: Vec<_> = findings.iter().filter(|finding| finding.is_failure()).collect();
    assert_eq!(failures, [on("many frames", &findings)]);
}

#[test]
fn a_crash_is_a_failure() {
    let line = check_fixture("crash", PATIENCE).pop().unwrap().to_string();
    assert!(line.contains("FAILED: it crashed with signal"), "{line}");
}

#[test]
fn a_hang_is_a_failure() {
    let line = check_fixture("hang", Duration::from_millis(500)).pop().unwrap().to_string();
    assert!(line.contains("FAILED: it hung"), "{line}");
}

#[test]
fn a_child_that_leaves_without_a_word_is_a_failure() {
    let findings = check::backend("it", Command::new("true"), PATIENCE).unwrap();
    assert!(on("start-up", &findings).is_failure());
}
