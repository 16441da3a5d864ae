use trilane::Engine;
use trilane_registry::Registry;
use trilane_suite::bench::{self, Baseline, Expected, Record, Table, milliseconds};
use trilane_suite::generated::Kind;
use trilane_suite::timer::Subject;
use trilane_suite::{Error, Workload};

fn tiny() -> Workload {
    Kind::Tiny.workload().unwrap()
}

#[test]
fn engines_share_a_hash_and_the_scalar_one_has_one_thread() {
    let records = bench::engines(&tiny(), &[Engine::Scalar, Engine::Portable], &[1, 2]).unwrap();
    let runs: Vec<_> =
        records.iter().map(|record| (record.engine.as_str(), record.threads)).collect();
    assert_eq!(runs, [("scalar", 1), ("portable", 1), ("portable", 2)]);
    assert!(records.iter().all(|record| record.hash == records[0].hash && record.triangles == 960));
}

#[test]
fn a_picture_that_is_not_the_references_is_refused() {
    let workload = tiny();
    let expected = Expected::new(&workload).unwrap();
    let mut frames = expected.frames(Engine::best(), 1, workload.outputs).unwrap();
    frames.frame(0).unwrap();
    frames.verify(0).unwrap();
    assert!(matches!(frames.verify(1), Err(Error::WrongPicture { view: 1, .. })));
}

#[test]
fn a_baseline_compares_only_like_runs() {
    let backend = Registry::new().find("image").unwrap();
    let record = bench::backend(&tiny(), &backend, &[], Engine::best(), 1).unwrap();
    let earlier = Record { ms_per_frame: 2.0 * record.ms_per_frame, ..record.clone() };
    let saved = format!("\u{feff}{}\r\n\r\n", serde_json::to_string(&earlier).unwrap());
    let table = Table::new(Some(Baseline::parse(&saved).unwrap()));
    assert!(table.row(&record).ends_with("  -50% time"));
    assert!(
        table.row(&Record { hash: "0".into(), ..record.clone() }).ends_with("the output changed")
    );
    assert!(table.row(&Record { backend: None, ..record }).ends_with("not in it"));
}

#[test]
fn what_is_not_a_baseline_is_refused() {
    for text in ["", "scene  triangles", "{\"scene\": \"tiny\"}"] {
        assert!(matches!(Baseline::parse(text), Err(Error::Baseline(_))), "{text}");
    }
}

#[test]
fn times_have_three_digits() {
    assert_eq!([1860.4, 54.32, 2.1, 0.0321].map(milliseconds), ["1860", "54.3", "2.10", "0.0321"]);
}
