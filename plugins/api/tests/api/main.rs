//! Keeps `include/trilane.h` in step with the Rust records: the C compiler is given the size and
//! offset of every Rust field and the value of every constant, as static assertions.

use std::mem::offset_of;
use std::process::Command;

use trilane_api::{NO_ID, Wants, abi};

const HEADER: &str = include_str!("../../include/trilane.h");

fn field_size<Record, Field>(_: fn(Record) -> Field) -> usize {
    size_of::<Field>()
}

/// Pairs of a C expression and its value in Rust. The pattern fails to compile if a field is left out.
macro_rules! layout {
    ($c:literal, $rust:ident: $($field:ident)*) => {{
        let _ = |abi::$rust { $($field: _),* }: abi::$rust| ();
        let mut facts = vec![(format!("sizeof({})", $c), size_of::<abi::$rust>())];
        $(
            let name = stringify!($field);
            facts.push((format!("offsetof({}, {name})", $c), offset_of!(abi::$rust, $field)));
            let size = field_size(|record: abi::$rust| record.$field);
            facts.push((format!("sizeof((({} *)0)->{name})", $c), size));
        )*
        facts
    }};
}

fn records() -> Vec<Vec<(String, usize)>> {
    vec![
        layout!("TrilanePlane", Plane: format width height data),
        layout!("TrilaneDrawList", DrawList:
            size width height orthographic smooth count x y depth luma object_ids face_ids),
        layout!("TrilaneHost", Host: size context write fail rasterize),
        layout!("TrilaneRequest", Request: size width height frames fps format title options),
        layout!("TrilaneTarget", Target: size width height aspect wants),
        layout!("TrilaneFrame", Frame: size index time list luma coverage depth object_ids face_ids),
        layout!("TrilaneTolerance", Tolerance: luma depth outliers),
        layout!("TrilaneDrawing", Drawing: size luma depth tolerance),
        layout!("TrilaneOption", Setting: key default_value help),
        layout!("TrilaneBackend", Backend:
            size abi_version name description extensions options option_count
            default_width default_height open close draw finish hand_back),
    ]
}

fn constants() -> impl Iterator<Item = (String, usize)> {
    let values = [
        ("ABI_VERSION", abi::ABI_VERSION),
        ("OK", abi::OK as u32),
        ("FAILED", abi::FAILED as u32),
        ("NO_ID", NO_ID),
        ("FORMAT_F32", abi::FORMAT_F32),
        ("FORMAT_U32", abi::FORMAT_U32),
        ("WANT_DRAW_LIST", Wants::DRAW_LIST.0),
        ("WANT_LUMA", Wants::LUMA.0),
        ("WANT_COVERAGE", Wants::COVERAGE.0),
        ("WANT_DEPTH", Wants::DEPTH.0),
        ("WANT_OBJECT_IDS", Wants::OBJECT_IDS.0),
        ("WANT_FACE_IDS", Wants::FACE_IDS.0),
    ];
    values.into_iter().map(|(name, value)| (format!("TRILANE_{name}"), value as usize))
}

fn compile(standard: &str, source: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("header.c");
    std::fs::write(&file, source).unwrap();
    let flags = [standard, "-fsyntax-only", "-pedantic", "-Wall", "-Wextra", "-Werror"];
    let output = Command::new("cc").args(flags).arg(file).output().expect("a C compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_header_has_the_layout_and_constants_of_the_rust_side() {
    let mut source = HEADER.to_owned();
    for (expression, value) in records().into_iter().flatten().chain(constants()) {
        source += &format!("_Static_assert({expression} == {value}u, \"{expression}\");\n");
    }
    compile("-std=c11", &source);
}

#[test]
fn the_header_has_nothing_that_the_rust_side_lacks() {
    assert_eq!(HEADER.matches("typedef struct").count(), records().len());
    assert_eq!(HEADER.matches("#define TRILANE_WANT_").count() as u32, Wants::ALL.0.count_ones());
    assert!(HEADER.contains(&format!("TRILANE_EMPTY_DEPTH {:e}f", trilane_api::EMPTY_DEPTH)));
    assert!(HEADER.contains(&format!("const TrilaneBackend {};", abi::SYMBOL)));
}

#[test]
fn the_header_is_plain_c99() {
    compile("-std=c99", HEADER);
}
