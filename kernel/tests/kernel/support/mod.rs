//! What the tests share.

mod materials;
mod picture;
mod rays;
mod scenes;

use std::cell::RefCell;
use std::f64::consts::TAU;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner, contextualize_config};
use trilane::glam::DAffine3;
use trilane::strategies::eager_renderer;
use trilane::transforms::euler;
use trilane::{Engine, Renderer};

pub(crate) use self::materials::*;
pub(crate) use self::picture::{Picture, same_lists, subsets};
pub(crate) use self::rays::RayCaster;
pub(crate) use self::scenes::*;

/// Checks a property on so many seeded `cases`, unless the environment asks for others.
pub(crate) fn for_all<S: Strategy>(
    cases: u32,
    strategy: S,
    property: impl FnMut(S::Value) -> TestCaseResult,
) {
    let config = contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 600,
        ..Config::default()
    });
    let property = RefCell::new(property);
    if let Err(failure) = TestRunner::new(config).run(&strategy, |case| property.borrow_mut()(case))
    {
        panic!("{failure}");
    }
}

/// Every SIMD engine that this CPU has, at 1, 2 and 7 threads. On 2, it shares work out as users'
/// renderers do. On 7, it cuts even the smallest frame into many tiles and jobs.
pub(crate) fn simd_renderers() -> Vec<Renderer> {
    let engines = Engine::available().filter(|&engine| engine != Engine::Scalar);
    let renderers = engines.flat_map(|engine| {
        [Renderer::with(engine, 1), Renderer::with(engine, 2), eager_renderer(engine, 7)]
    });
    renderers.map(Result::unwrap).collect()
}

/// Each engine that this CPU has, on one thread.
pub(crate) fn each_engine() -> impl Iterator<Item = Renderer> {
    Engine::available().map(|engine| Renderer::with(engine, 1).unwrap())
}

/// Fails unless `actual` is within a share of 1e-5 of `expected`.
#[track_caller]
pub(crate) fn assert_close(actual: impl Into<f64>, expected: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= 1e-5 * expected.abs(), "{actual} is not {expected}");
}

/// A number from 0 to 1 that depends on `seed` alone.
pub(crate) fn noise(seed: usize) -> f64 {
    let mixed =
        (0..3).fold(seed as u64 + 1, |x, _| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    (mixed >> 11) as f64 / (1_u64 << 53) as f64
}

/// A rotation that depends on `seed` alone.
pub(crate) fn turn(seed: usize) -> DAffine3 {
    let [x, y, z] = [0, 1, 2].map(|axis| TAU * noise(3 * seed + axis));
    euler(x, y, z)
}
