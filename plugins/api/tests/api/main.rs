//! Keeps `include/trilane.h` in step with the Rust records: the C compiler is given the size and
//! offset of every Rust field and the value of every constant, as static assertions.

use std::mem::offset_of;
use std::process::Command;

use trilane_api::{NO_ID, Traits, Wants, abi};

const HEADER: &str = include_str!("../../include/trilane.h");
const FIRST_HEADER: &str = include_str!("../../../fixtures/c/0.1.0/trilane.h");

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
        layout!("TrilaneRequest", Request: size width height frames fps format title options offers reserved),
        layout!("TrilaneTarget", Target: size width height aspect wants),
        layout!("TrilaneIntrinsics", Intrinsics: fx fy cx cy orthographic distorted),
        layout!("TrilaneFrame", Frame:
            size index time list luma coverage depth object_ids face_ids intrinsics normals
            rgba list_colors),
        layout!("TrilaneTolerance", Tolerance: luma depth outliers),
        layout!("TrilaneDrawing", Drawing: size luma depth tolerance rgba),
        layout!("TrilaneOption", Setting: key default_value help),
        layout!("TrilaneBackend", Backend:
            size abi_version name description extensions options option_count
            default_width default_height open close draw finish hand_back traits reserved),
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
        ("FORMAT_F32X3", abi::FORMAT_F32X3),
        ("FORMAT_U8X4", abi::FORMAT_U8X4),
        ("WANT_RGBA", Wants::RGBA.0),
        ("WANT_LIST_COLORS", Wants::LIST_COLORS.0),
        ("TRAIT_BINARY", Traits::BINARY.0),
        ("TRAIT_TERMINAL", Traits::TERMINAL.0),
        ("TRAIT_CELLS", Traits::CELLS.0),
        ("WANT_NORMALS", Wants::NORMALS.0),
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
    assert_eq!(HEADER.matches("#define TRILANE_WANT_").count() as u32, Wants::KNOWN.0.count_ones());
    assert!(HEADER.contains(&format!("TRILANE_EMPTY_DEPTH {:e}f", trilane_api::EMPTY_DEPTH)));
    assert!(HEADER.contains(&format!("const TrilaneBackend {};", abi::SYMBOL)));
}

/// A field that the first header has is where it was. Any other starts beyond that record's end,
/// since its padding held anything, and `TrilaneDrawing` ends in some.
#[test]
fn records_have_grown_only_past_their_first_ends() {
    let mut source = FIRST_HEADER.to_owned();
    for facts in records() {
        let record = facts[0].0.trim_start_matches("sizeof(").trim_end_matches(')');
        let Some((_, rest)) = FIRST_HEADER.split_once(&format!("struct {record} {{")) else {
            continue;
        };
        let body = rest.split_once(&format!("}} {record};")).unwrap().0;
        for [(place, offset), (length, size)] in facts[1..].as_chunks().0 {
            let field = place.rsplit(' ').next().unwrap().trim_end_matches(')');
            let claim =
                match [";", "[3];", ")("].iter().any(|end| body.contains(&format!("{field}{end}")))
                {
                    true => format!("{place} == {offset}u && {length} == {size}u"),
                    false => format!("sizeof({record}) <= {offset}u"),
                };
            source += &format!("_Static_assert({claim}, \"{place}\");\n");
        }
    }
    compile("-std=c11", &source);
}

/// Backends build these by literals, which a new field would break.
#[test]
fn the_records_that_backends_make_have_the_fields_they_had() {
    use trilane_api::{DrawList, Drawing, Target, Tolerance};

    let target = Target { width: 1, height: 1, aspect: 1.0, wants: Wants(2) };
    let tolerance = Tolerance { luma: 0.0, depth: 0.0, outliers: 0.0 };
    let drawing = Drawing { luma: vec![0.0], depth: None, tolerance };
    let ([x, y, depth, luma], [object_ids, face_ids]) = ([[&[][..]; 3]; 4], [&[][..]; 2]);
    let (width, height, orthographic, smooth) = (target.width, target.height, false, false);
    let list =
        DrawList { width, height, orthographic, smooth, x, y, depth, luma, object_ids, face_ids };
    assert!(
        list.is_empty() && target.wants == Wants::LUMA && drawing.tolerance == Tolerance::default()
    );
}

#[test]
fn the_header_is_plain_c99() {
    compile("-std=c99", HEADER);
}
