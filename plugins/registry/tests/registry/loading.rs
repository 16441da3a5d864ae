//! Finding and loading backends, through the system's real loader.

use std::fs;

use trilane::Size;
use trilane_fixtures::{build, dependency};
use trilane_registry::{Backend, Registry, Request};

use crate::common::{Job, built_in, tangle};

#[test]
fn each_backend_loaded_writes_what_it_does_linked_in() {
    for name in ["tui", "canvas", "svg", "image"] {
        let loaded = Backend::load(dependency(&format!("trilane-{name}-loadable"))).unwrap();
        assert!(loaded.path().is_some() && built_in(name).path().is_none());
        assert_eq!((loaded.name(), loaded.options()), (name, built_in(name).options()));
        for format in loaded.extensions() {
            let frames = if ["png", "jpg", "jpeg", "svg", "tuiimg"].contains(&format.as_str()) {
                1
            } else {
                3
            };
            let linked = Job::new(name, format).frames(frames);
            let loaded = Job { backend: loaded.clone(), ..linked.clone() };
            assert!(linked.run(tangle).unwrap() == loaded.run(tangle).unwrap(), "{name}: {format}");
        }
    }
}

#[test]
fn the_two_examples_write_the_same_picture() {
    let rust = Job::of(Backend::load(dependency("trilane-example-backend")).unwrap());
    assert!(rust.bytes().starts_with(b"P5\n97 61\n255\n"));
    assert!(rust.bytes() == Job::of(Backend::load(build("raster").path()).unwrap()).bytes());
    rust.set("white", "15").assert_hands_back(&tangle(0.0), 0.04);
}

#[test]
fn failed_loads_have_their_own_messages_with_the_path() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("text.so"), "no library, but a longer text ".repeat(9)).unwrap();
    let libraries = ["no_symbol", "other_version", "null_draw"].map(build);
    for (path, reason) in [
        (&*folder.path().join("missing.so"), "No such file"),
        (folder.path(), "it is not a file"),
        (&*folder.path().join("text.so"), "it is not a usable shared library ("),
        (libraries[0].path(), "it is not a backend, since it does not export `trilane_backend`"),
        (libraries[1].path(), "it is built for ABI version 2, but this host has 1"),
        (libraries[2].path(), "its table lacks the required function `draw`"),
    ] {
        let message = Registry::new().find(path).unwrap_err().to_string();
        let start = format!("cannot load {}: {reason}", path.display());
        assert!(message.starts_with(&start), "{message}");
    }
}

#[test]
fn tables_a_slot_shorter_and_longer_both_run() {
    for (fixture, hands_back) in [("short_table", false), ("long_table", true)] {
        let job = Job::of(Backend::load(build(fixture).path()).unwrap());
        let (bytes, drawing) = job.run(tangle).unwrap();
        assert_eq!((&bytes[..], drawing.is_some()), (&b"frame\nend\n"[..], hands_back));
    }
}

#[test]
fn discovery_adds_what_loads_and_says_why_the_rest_does_not() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(build("raster").path(), folder.path().join("a.so")).unwrap();
    fs::copy(build("raster").path(), folder.path().join("b.so")).unwrap();
    fs::copy(build("null_draw").path(), folder.path().join("c.so")).unwrap();
    fs::write(folder.path().join("notes.txt"), "not looked at").unwrap();

    let mut registry = Registry::new();
    registry.discover(folder.path());
    registry.discover(folder.path().join("absent"));
    let names: Vec<_> = registry.backends().iter().map(Backend::name).collect();
    assert_eq!(names, ["image", "canvas", "svg", "tui", "raster"]);
    assert!(registry.for_extension("PGM").unwrap().path().unwrap().ends_with("a.so"));

    let reasons = ["b.so: another backend is already named raster", "c.so: its table", "absent: "];
    assert_eq!(registry.refused().len(), reasons.len());
    for (error, reason) in registry.refused().iter().zip(reasons) {
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn extensions_go_to_their_backends() {
    for (name, extensions) in [
        ("image", "png jpg jpeg gif y4m npy"),
        ("canvas", "html"),
        ("svg", "SVG"),
        ("tui", "txt tuiimg tui3d"),
    ] {
        for extension in extensions.split(' ') {
            assert_eq!(Registry::new().for_extension(extension).unwrap().name(), name);
        }
    }
}

#[test]
fn an_unknown_name_extension_or_option_lists_the_choices() {
    let registry = Registry::new();
    assert_eq!(
        registry.find("png").unwrap_err().to_string(),
        "there is no backend named \"png\": choose canvas, image, svg, tui, or give a library's path"
    );
    assert!(registry.for_extension("bmp").unwrap_err().to_string().contains("npy, png, svg"));
    assert_eq!(
        Job::new("canvas", "").set("colour", "red").error(),
        "backend canvas has no option \"colour\": it has background, levels, tint"
    );
}

#[test]
fn one_host_goes_on_after_another_has_closed() {
    let path = dependency("trilane-tui-loadable");
    let (first, second) = (Backend::load(&path).unwrap(), Job::of(Backend::load(&path).unwrap()));
    let before = second.bytes();
    drop(first.open(&Request::new(Size::new(8, 8)), Vec::new()).unwrap());
    drop(first);
    assert_eq!(second.bytes(), before);
}
