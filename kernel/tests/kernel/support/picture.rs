//! Compares buffers and lists bit for bit, and says where they first differ.

use std::fmt::Debug;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::TestCaseResult;
use trilane::layers::Layer;
use trilane::{Buffers, DrawList, Outputs, Size, Target};

/// What a buffer holds until it is drawn into. As a depth it is nearer than anything.
const STALE: u32 = 0x0123_4567;

/// Any set of buffers, even none.
pub(crate) fn subsets() -> impl Strategy<Value = Outputs> {
    subsequence(Layer::ALL, 0..=Layer::ALL.len()).prop_map(Outputs::from_iter)
}

/// A caller's own slices: stale, and starting a word past the allocator's alignment.
pub(crate) struct Picture {
    size: Size,
    buffers: Vec<(Layer, Vec<u32>)>,
}

impl Picture {
    pub(crate) fn new(size: Size, outputs: Outputs) -> Self {
        let words = |layer: Layer| 1 + (size.pixels().unwrap() * layer.pixel_size()).div_ceil(4);
        Self { size, buffers: outputs.layers().map(|it| (it, vec![STALE; words(it)])).collect() }
    }

    pub(crate) fn target(&mut self) -> Target<'_> {
        let (mut target, pixels) = (Target::new(self.size), self.size.pixels().unwrap());
        for (layer, words) in &mut self.buffers {
            let bytes = &mut cast_slice_mut(&mut words[1..])[..pixels * layer.pixel_size()];
            target.insert(*layer, bytes).unwrap();
        }
        target
    }

    /// Fails unless each of its buffers is the expected one. `who` drew it.
    pub(crate) fn matches(&self, expected: &Self, who: impl Debug) -> TestCaseResult {
        if self.buffers.iter().all(|buffer| expected.buffers.contains(buffer)) {
            return Ok(());
        }
        let difference = self.to_buffers().matches(&expected.to_buffers());
        Err(TestCaseError::fail(format!("{who:?} at {}: {difference:?}", self.size)))
    }

    fn to_buffers(&self) -> Buffers {
        let outputs = self.buffers.iter().map(|buffer| buffer.0).collect();
        let mut buffers = Buffers::new(self.size, outputs).unwrap();
        for (layer, words) in &self.buffers {
            let bytes = buffers.target().remove(*layer).unwrap();
            bytes.copy_from_slice(&cast_slice(&words[1..])[..bytes.len()]);
        }
        buffers
    }
}

/// Fails unless the list that `who` made is the expected one.
pub(crate) fn same_lists(
    actual: &DrawList,
    expected: &DrawList,
    who: impl Debug,
) -> TestCaseResult {
    if actual == expected {
        return Ok(());
    }
    let bits = |list: &DrawList, row| list.get(row).map(cast::<_, [u32; 14]>);
    let [heading, wanted] =
        [actual, expected].map(|list| (list.size(), list.kind(), list.shading(), list.len()));
    let row = (0..=actual.len()).find(|&row| bits(actual, row) != bits(expected, row));
    let [triangle, right] = [actual, expected].map(|list| list.get(row?));
    Err(TestCaseError::fail(format!(
        "{who:?}: the list is {heading:?} and should be {wanted:?}; \
         row {row:?} is\n{triangle:?}, not\n{right:?}"
    )))
}
