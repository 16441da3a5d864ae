//! Pins the bytes, so that the reference and the engines cannot drift together.
//!
//! A hash changes only in a commit that says why, with a line in the changelog. To rewrite them:
//! `cargo run -p trilane-suite --bin hashes scalar > harness/suite/tests/hashes.txt`

use std::collections::{BTreeMap, BTreeSet};

use trilane::Engine;
use trilane_suite::check;

const COMMITTED: &str = include_str!("../hashes.txt");

#[test]
fn every_engine_gives_the_committed_hashes() {
    let committed: BTreeSet<_> = COMMITTED.lines().map(String::from).collect();
    for engine in Engine::available() {
        let hashes = check::fingerprint(engine, 2).unwrap();
        let found = hashes.iter().map(|(name, hash)| format!("{hash:016x}  {name}")).collect();
        let changed: Vec<_> = committed.symmetric_difference(&found).collect();
        assert!(changed.is_empty(), "{engine} and hashes.txt differ in {changed:#?}");
    }
}

#[test]
fn the_hashes_tell_every_picture_apart() {
    let mut pictures = BTreeMap::<_, Vec<_>>::new();
    for line in COMMITTED.lines() {
        let (hash, name) = line.split_once("  ").unwrap();
        pictures.entry(name.split_once(':').unwrap().0).or_default().push(hash);
    }
    assert_eq!(pictures.values().collect::<BTreeSet<_>>().len(), pictures.len());
}
