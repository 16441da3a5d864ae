//! The values of options. Each parser's error says what it expected.

use std::ops::Range;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use trilane::glam::{DAffine3, DMat4, DVec3, DVec4};
use trilane::{DepthKind, Engine, MAX_THREADS, Size};
use trilane_formats::rigid_pose;
use trilane_jobs::{Setting, Side};

type Parsed<T> = Result<T, String>;

fn expect<T>(value: Option<T>, expected: &str) -> Parsed<T> {
    value.ok_or_else(|| format!("expected {expected}"))
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Finite numbers between commas or spaces. Brackets may stay, as NumPy and JSON print them.
fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    list(text)?.try_into().ok()
}

fn list(text: &str) -> Option<Vec<f64>> {
    let words = text.split([',', ';', '[', ']', '(', ')']).flat_map(str::split_whitespace);
    words.map(finite).collect()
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

/// A direction, or an axis such as `z` or `-y`.
pub(super) fn up(text: &str) -> Parsed<DVec3> {
    let (sign, name) = text.strip_prefix('-').map_or((1.0, text), |name| (-1.0, name));
    let name = name.trim_start_matches('+');
    match ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(name)) {
        Some(axis) => Ok(DVec3::AXES[axis] * sign + 0.0),
        None => direction(text).map_err(|expected| format!("{expected}, or an axis such as z")),
    }
}

pub(super) fn side() -> impl TypedValueParser<Value = Side> {
    use Side::*;
    choice([
        ("front", Front),
        ("back", Back),
        ("left", Left),
        ("right", Right),
        ("top", Top),
        ("bottom", Bottom),
    ])
}

/// What an orthographic projection shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Height {
    Given(f64),
    Fit,
}

pub(super) fn height(text: &str) -> Parsed<Height> {
    if text == "fit" {
        return Ok(Height::Fit);
    }
    positive(text).map(Height::Given).map_err(|expected| format!("{expected}, or fit"))
}

/// `FX,FY,CX,CY`, or the camera matrix that holds them.
pub(super) fn intrinsics(text: &str) -> Parsed<[f64; 5]> {
    let values = match numbers(text) {
        Some([fx, skew, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]) => Some([fx, fy, cx, cy, skew]),
        Some(_) => return expect(None, "FX,S,CX,0,FY,CY,0,0,1: is the matrix given by columns?"),
        None => numbers(text).map(|[fx, fy, cx, cy]| [fx, fy, cx, cy, 0.0]),
    };
    let values = expect(values, "four finite numbers, FX,FY,CX,CY, or a 3x3 matrix by rows")?;
    let has_focus = values[0] != 0.0 && values[1] != 0.0;
    expect(has_focus.then_some(values), "negative or positive focal lengths, not 0")
}

pub(super) fn coefficients(text: &str) -> Parsed<Box<[f64]>> {
    expect(list(text).map(Vec::into), "a list of finite numbers")
}

pub(super) fn depth_kind() -> impl TypedValueParser<Value = DepthKind> {
    choice([("z", DepthKind::Z), ("range", DepthKind::Range)])
}

pub(super) fn pixel_center(text: &str) -> Parsed<f64> {
    expect(finite(text).filter(|&center| center == 0.0 || center == 0.5), "0 or 0.5")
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

pub(super) fn view_projection(text: &str) -> Parsed<DMat4> {
    let entries = expect(numbers(text), "a 4x4 matrix: sixteen finite numbers, by rows")?;
    Ok(DMat4::from_cols_array(&entries).transpose())
}

/// A [`matrix`] that is a camera's pose.
pub(super) fn extrinsics(text: &str) -> Parsed<DAffine3> {
    let order = "give [R | t] by rows, as R11,R12,R13,T1,R21,...";
    rigid_pose(matrix(text)?).map_err(|error| format!("{error}: {order}"))
}

pub(super) fn size(text: &str) -> Parsed<Size> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    let size = sides.map(|(width, height)| Size::new(width, height));
    let size = expect(size, "WIDTHxHEIGHT, such as 640x480, or a square's side")?;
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

/// `BACKEND.KEY=VALUE`.
pub(super) fn setting(text: &str) -> Parsed<Setting> {
    let setting = text.split_once('=').and_then(|(name, value)| {
        let (backend, key) = name.split_once('.')?;
        Some(Setting::new(backend, key, value))
    });
    expect(setting, "BACKEND.KEY=VALUE, such as tui.mode=braille")
}
