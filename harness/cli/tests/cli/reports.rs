//! `info`, `backends`, `check`, `bench`, help and completions.

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox};

fn records(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn info_gives_counts_bounds_and_objects() {
    let sandbox = Sandbox::new();
    let info = &records(&sandbox.ok("info ramp.obj --json"))[0];
    assert_eq!([&info["triangles"], &info["faces"]], [2, 1]);
    assert_eq!([&info["min"], &info["max"]], [&json!([-1.0, -2.0, 1.0]), &json!([2.0, 2.0, 4.0])]);
    assert_eq!(info["objects"], json!([{"id": 0, "name": "ramp"}]));
    let table = sandbox.ok("info ramp.obj");
    assert!(
        table.starts_with("triangles  2\n") && table.contains("size       3, 4, 3\n"),
        "{table}"
    );
}

#[test]
fn backends_lists_origins_options_and_refusals() {
    let sandbox = Sandbox::new();
    sandbox.plugin("sound");
    sandbox.plugin("other_version");
    let built_in = sandbox.ok("backends");
    assert!(
        built_in.contains("svg (built in)")
            && built_in.contains("--set tui.mode")
            && !built_in.contains("sound")
    );

    let found = sandbox.ok("backends --plugin-dir .");
    assert!(
        found.contains("sound.so)") && found.contains("refused: cannot load ./other_version.so"),
        "{found}"
    );
    let mut by_variable = sandbox.command("backends");
    assert_eq!(Outcome::of(by_variable.env("TRILANE_PLUGIN_PATH", ".")).stdout, found.as_bytes());

    let used = sandbox.run("render cube.obj --plugin-dir . -o a.sound");
    assert!(
        used.status == Some(0) && used.stderr.starts_with("note: cannot load"),
        "{}",
        used.stderr
    );
}

#[test]
fn check_covers_every_engine_and_backend() {
    let report =
        Sandbox::new().ok("check --demo torus --size 64x48 --fps 1 --shadows pixel --shutter 1/30");
    for subject in ["portable", "image", "canvas", "svg", "tui"] {
        assert!(report.contains(&format!("{subject} on torus: matches")), "{report}");
    }
    assert!(report.lines().last().unwrap().starts_with("passed"));
}

#[test]
fn check_passes_a_right_backend_and_tells_why_it_fails_a_wrong_one() {
    let sandbox = Sandbox::new();
    let check = |name: &str| {
        sandbox.plugin(name);
        let outcome =
            sandbox.run(&format!("check wall.obj ramp.obj --size 64x48 --backend ./{name}.so"));
        (outcome.status.unwrap(), String::from_utf8(outcome.stdout).unwrap())
    };
    for (name, status, words) in [
        ("raster", 0, "matches bit for bit"),
        ("idle", 0, "had nothing to compare"),
        ("crash", 1, "crashed"),
        ("shifted", 1, "trilane-differences/shifted-wall.png"),
    ] {
        let (found, report) = check(name);
        assert!(found == status && report.contains(words), "{name}: {report}");
    }
    assert_eq!(sandbox.png("trilane-differences/shifted-wall.png").width, 64);
}

#[test]
fn bench_prints_records_and_compares_with_a_baseline() {
    let sandbox = Sandbox::new();
    let call = "bench cube.obj --size 16x16 --engine portable --threads 1";
    let before = sandbox.ok(&format!("{call} --json"));
    let [record] = &records(&before)[..] else { panic!("{before}") };
    assert_eq!([&record["scene"], &record["engine"]], ["cube", "portable"]);
    assert_eq!([&record["threads"], &record["width"]], [1, 16]);
    assert!(["ms_per_frame", "prepare_ms"].iter().all(|key| record[key].as_f64().unwrap() > 0.0));

    sandbox.write("before.json", &before);
    assert_eq!(
        records(&sandbox.ok(&format!("{call} --json --baseline before.json")))[0]["same_output"],
        true
    );
    assert!(
        sandbox
            .ok(&format!("{call} --fov 20 --baseline before.json"))
            .contains("the output changed")
    );
    assert_eq!(records(&sandbox.ok(&format!("{call} --json --backend svg")))[0]["backend"], "svg");
    sandbox.fails(1, &format!("{call} --baseline cube.obj"), "cube.obj");
}

#[test]
fn every_command_has_help_with_examples_and_is_completed() {
    let sandbox = Sandbox::new();
    let scripts = ["bash", "zsh", "fish"].map(|shell| sandbox.ok(&format!("completions {shell}")));
    for command in
        ["", "render", "view", "play", "check", "bench", "backends", "info", "completions"]
    {
        assert!(sandbox.ok(&format!("{command} --help")).contains("Examples:"), "{command}");
        assert!(
            scripts.iter().all(|script| script.contains(command) && script.contains("hitchcock"))
        );
    }
    assert_eq!(sandbox.run("").status, Some(2));
}

#[test]
fn the_manual_names_every_option() {
    let manual = include_str!("../../../../docs/cli.md");
    for command in ["render", "view", "play", "check", "bench", "backends", "info"] {
        let help = Sandbox::new().ok(&format!("{command} --help"));
        let words = help.split(|c: char| !c.is_ascii_alphabetic() && c != '-');
        words
            .filter(|word| word.starts_with("--"))
            .for_each(|option| assert!(manual.contains(option), "{option}"));
    }
}

#[test]
fn bench_and_check_draw_the_chosen_outputs() {
    let sandbox = Sandbox::new();
    let call = "bench cube.obj --size 16x16 --engine portable --threads 1 --json";
    let usual = records(&sandbox.ok(call)).remove(0);
    let chosen = records(&sandbox.ok(&format!("{call} --outputs normals,depth"))).remove(0);
    assert_eq!(chosen["outputs"], "depth,normals");
    assert!(usual["outputs"].is_null() && usual["hash"] != chosen["hash"]);
    let report = sandbox.ok("check cube.obj --size 16x16 --engine portable --outputs mask");
    assert!(report.contains("passed 1 check"), "{report}");
    sandbox.fails(2, "bench --outputs depth,colour", "face_ids");
}
