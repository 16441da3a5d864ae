use trilane::film::{Exposure, Film};
use trilane::{Buffers, EMPTY_DEPTH, Engine, Outputs, Renderer, Size};
use trilane_suite::check::{self, Finding, THREADS, Verdict};
use trilane_suite::generated::Kind;
use trilane_suite::{Demo, View, Workload};

fn assert_all_match(findings: &[Finding]) {
    assert_eq!(findings.len(), Engine::available().count());
    for finding in findings {
        assert!(finding.verdict == Verdict::Matches, "{finding}");
    }
}

#[test]
fn every_engine_matches_on_the_built_in_scenes() {
    let engines: Vec<_> = Engine::available().collect();
    for workload in check::built_in().unwrap() {
        assert_all_match(&check::engines(&workload, &engines, &THREADS).unwrap());
        assert_all_match(&check::film(&workload, &engines).unwrap());
        assert_all_match(&check::queries(&workload, &engines).unwrap());
    }
}

#[test]
fn every_engine_matches_on_a_views_own_film() {
    let (scene, camera) = Demo::Hitchcock.stage().unwrap().at(0.0).unwrap();
    let film =
        Film::default().with_supersample(2).with_exposure(Exposure::new(0.1).with_samples(2));
    let workload =
        Workload::new("blur", scene, vec![View::new(camera, Size::new(200, 150)).with_film(film)]);
    assert_all_match(
        &check::engines(&workload, &Engine::available().collect::<Vec<_>>(), &[3]).unwrap(),
    );
}

/// A check or a benchmark of a blank picture would prove nothing.
#[test]
fn every_view_of_every_scene_shows_something() {
    let generated = Kind::ALL.map(|kind| kind.workload().unwrap());
    let mut buffers = Buffers::new(Size::new(64, 36), Outputs::DEPTH).unwrap();
    let mut renderer = Renderer::new();
    for workload in check::built_in().unwrap().iter().chain(&generated) {
        for (index, view) in workload.views.iter().enumerate() {
            renderer
                .render(&workload.scene_in(index).unwrap(), &view.camera, &mut buffers)
                .unwrap();
            let covered = buffers.depth().iter().filter(|&&depth| depth < EMPTY_DEPTH).count();
            assert_eq!(
                covered > 50,
                workload.name != "empty",
                "{} covers {covered}",
                workload.name
            );
        }
    }
}
