//! The values of options. Each parser's error says what it expected.

use std::ops::Range;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use trilane::glam::{DAffine3, DMat4, DVec3, DVec4};
use trilane::{Engine, MAX_THREADS, Size};

type Parsed<T> = Result<T, String>;

fn expect<T>(value: Option<T>, expected: &str) -> Parsed<T> {
    value.ok_or_else(|| format!("expected {expected}"))
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Finite numbers between commas or spaces. Brackets may stay, as NumPy and JSON print them.
fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let words = text.split([',', ';', '[', ']', '(', ')']).flat_map(str::split_whitespace);
    words.map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(super) fn number(text: &str) -> Parsed<f64> {
    expect(finite(text), "a finite number")
}

pub(super) fn positive(text: &str) -> Parsed<f64> {
    expect(finite(text).filter(|&number| number > 0.0), "a positive number")
}

pub(super) fn share(text: &str) -> Parsed<f32> {
    expect(text.parse().ok().filter(|share| (0.0..=1.0).contains(share)), "a number from 0 to 1")
}

/// Reads degrees, and gives radians.
pub(super) fn angle(text: &str) -> Parsed<f64> {
    let degrees = finite(text).filter(|&degrees| degrees > 0.0 && degrees < 180.0);
    expect(degrees.map(f64::to_radians), "degrees, between 0 and 180")
}

pub(super) fn ratio(text: &str) -> Parsed<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let ratio = finite(above).zip(finite(below)).map(|(above, below)| above / below);
    let ratio = ratio.filter(|ratio| ratio.is_finite() && *ratio > 0.0);
    expect(ratio, "a positive number or fraction, such as 0.5 or 1/30")
}

pub(super) fn point(text: &str) -> Parsed<DVec3> {
    expect(numbers(text).map(DVec3::from), "three finite numbers, X,Y,Z")
}

pub(super) fn direction(text: &str) -> Parsed<DVec3> {
    expect(Some(point(text)?).filter(|&vector| vector != DVec3::ZERO), "a direction, not zero")
}

pub(super) fn intrinsics(text: &str) -> Parsed<[f64; 4]> {
    let values = numbers(text).filter(|&[fx, fy, ..]: &[f64; 4]| fx > 0.0 && fy > 0.0);
    expect(values, "four finite numbers, FX,FY,CX,CY, with positive focal lengths")
}

pub(super) fn depth_range(text: &str) -> Parsed<[f64; 2]> {
    expect(numbers(text).filter(|[near, far]: &[f64; 2]| near < far), "NEAR,FAR, the lesser first")
}

/// A 3x4 matrix by rows, or a 4x4 one that ends in 0,0,0,1.
pub(super) fn matrix(text: &str) -> Parsed<DAffine3> {
    let entries = numbers::<16>(text).or_else(|| numbers(&format!("{text},0,0,0,1")));
    let entries = expect(entries, "a 3x4 matrix: twelve finite numbers, by rows")?;
    let matrix = DMat4::from_cols_array(&entries).transpose();
    let affine = (matrix.row(3) == DVec4::W).then(|| DAffine3::from_mat4(matrix));
    expect(affine, "a last row of 0,0,0,1: is the matrix given by columns?")
}

pub(super) fn size(text: &str) -> Parsed<Size> {
    let sides = text.split_once(['x', 'X', '×']);
    let size =
        sides.and_then(|(w, h)| Some(Size::new(w.trim().parse().ok()?, h.trim().parse().ok()?)));
    let size = expect(size, "WIDTHxHEIGHT, such as 640x480")?;
    size.pixels().map(|_| size).map_err(|error| error.to_string())
}

/// `A..B`, where either end may be left out.
pub(super) fn frames(text: &str) -> Parsed<Range<u64>> {
    let end = |text: &str, open: u64| if text.is_empty() { Some(open) } else { text.parse().ok() };
    let range = text.split_once("..").and_then(|(a, b)| Some(end(a, 0)?..end(b, u64::MAX)?));
    expect(range.filter(|range| !range.is_empty()), "A..B with A less than B, such as 0..100")
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    let count = text.parse().ok().filter(|count| (1..=MAX_THREADS).contains(count));
    expect(count, &format!("a count from 1 to {MAX_THREADS}"))
}

/// Offers the engines that this CPU can run.
pub(super) fn engine() -> impl TypedValueParser<Value = Engine> {
    let names = ["auto"].into_iter().chain(Engine::available().map(Engine::name));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Engine>())
}

/// One of some named values, which help and completions list.
pub(super) fn choice<T, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |chosen| {
        choices.iter().find(|(name, _)| *name == chosen).expect("clap checked the name").1
    })
}

/// `--set BACKEND.KEY=VALUE`.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub backend: String,
    pub key: String,
    pub value: String,
}

pub(super) fn setting(text: &str) -> Parsed<Setting> {
    let setting = text.split_once('=').and_then(|(name, value)| {
        let (backend, key) = name.split_once('.')?;
        Some(Setting { backend: backend.into(), key: key.into(), value: value.into() })
    });
    expect(setting, "BACKEND.KEY=VALUE, such as tui.mode=braille")
}
