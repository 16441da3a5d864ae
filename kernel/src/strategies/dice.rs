//! Random choices from a seed. A mesh has too many to shrink one by one, so its size shrinks
//! instead, and its seed stays.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub(super) type Seed = u128;

pub(super) fn seeds() -> impl Strategy<Value = Seed> {
    any::<Seed>().no_shrink()
}

pub(super) struct Dice(TestRng);

impl Dice {
    pub(super) fn new(seed: Seed) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::XorShift, &seed.to_le_bytes()))
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(super) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    /// As likely in each octave as in any other.
    pub(super) fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        libm::exp2(self.between(libm::log2(low), libm::log2(high)))
    }

    pub(super) fn sign(&mut self) -> f64 {
        self.pick(&[-1.0, 1.0])
    }

    /// An id with any bits, even those of a NaN or of no id at all.
    pub(super) fn id(&mut self) -> u32 {
        let any = self.0.random();
        self.pick(&[any, any, any % 4, 0x7fa0_0000, u32::MAX])
    }

    /// A point of the cube from -1 to 1.
    pub(super) fn vector(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    /// Often none at all, which leaves faces exactly edge-on.
    pub(super) fn rotation(&mut self) -> DQuat {
        if self.one_in(4) { DQuat::IDENTITY } else { DQuat::from_scaled_axis(self.vector() * 3.0) }
    }
}
