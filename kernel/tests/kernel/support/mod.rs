//! What the tests share.

mod picture;

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner, contextualize_config};
use trilane::{Engine, Renderer};

pub(crate) use self::picture::{Picture, same_lists, subsets};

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

/// Every SIMD engine that this CPU has, at 1, 2 and 7 threads.
pub(crate) fn simd_renderers() -> Vec<Renderer> {
    let engines = Engine::available().filter(|&engine| engine != Engine::Scalar);
    let renderers = engines.flat_map(|engine| [1, 2, 7].map(|count| Renderer::with(engine, count)));
    renderers.map(Result::unwrap).collect()
}
