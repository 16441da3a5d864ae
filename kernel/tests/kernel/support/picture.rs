//! Compares buffers and lists bit for bit, and says where they first differ.

use std::fmt::Debug;

use bytemuck::{cast, cast_slice_mut};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use trilane::{DrawList, Outputs, Size, Target};

const BUFFERS: [(Outputs, &str, usize); 5] = [
    (Outputs::DEPTH, "depth", 1),
    (Outputs::LUMA, "luma", 1),
    (Outputs::FACE_IDS, "face id", 1),
    (Outputs::OBJECT_IDS, "object id", 1),
    (Outputs::NORMALS, "normal", 3),
];

/// What a buffer holds until it is drawn into. As a depth it is nearer than anything.
const STALE: u32 = 0x0123_4567;

/// Any set of buffers, even none.
pub(crate) fn subsets() -> impl Strategy<Value = Outputs> {
    any::<[bool; 5]>().prop_map(|wanted| {
        let chosen = BUFFERS.iter().zip(wanted).filter(|(_, wanted)| *wanted);
        chosen.fold(Outputs::NONE, |outputs, (buffer, _)| outputs | buffer.0)
    })
}

/// A caller's own slices: stale, and starting a word past the allocator's alignment.
pub(crate) struct Picture {
    size: Size,
    buffers: [Vec<u32>; 5],
}

impl Picture {
    pub(crate) fn new(size: Size, outputs: Outputs) -> Self {
        let pixels = size.pixels().unwrap();
        let buffers = BUFFERS.map(|(output, _, words)| {
            vec![STALE; if outputs.contains(output) { 1 + pixels * words } else { 0 }]
        });
        Self { size, buffers }
    }

    pub(crate) fn target(&mut self) -> Target<'_> {
        let [depth, luma, face_ids, object_ids, normals] =
            self.buffers.each_mut().map(|words| words.get_mut(1..));
        let mut target = Target::new(self.size);
        (target.depth, target.luma) = (depth.map(cast_slice_mut), luma.map(cast_slice_mut));
        (target.face_ids, target.object_ids) = (face_ids, object_ids);
        target.normals = normals.map(cast_slice_mut);
        target
    }

    /// The buffers that a list can be drawn into.
    pub(crate) fn list_target(&mut self) -> Target<'_> {
        let mut target = self.target();
        target.normals = None;
        target
    }

    /// Fails unless each buffer that both have is the same. `who` drew this one.
    pub(crate) fn matches(&self, expected: &Self, who: impl Debug) -> TestCaseResult {
        let pairs = self.buffers.iter().zip(&expected.buffers);
        for ((actual, wanted), (_, name, words)) in pairs.zip(BUFFERS) {
            if actual == wanted {
                continue;
            }
            let mut wrong =
                (1..actual.len().min(wanted.len())).filter(|&at| actual[at] != wanted[at]);
            let Some(at) = wrong.next() else { continue };
            let (pixel, width) = ((at - 1) / words, self.size.width as usize);
            let show = |word: u32| match name.ends_with("id") {
                true => word.to_string(),
                false => format!("{:e} ({word:#010x})", f32::from_bits(word)),
            };
            let ids = [3, 2].map(|ids| expected.buffers[ids].get(1 + pixel));
            return Err(TestCaseError::fail(format!(
                "{who:?}: the {name} of pixel ({}, {}) of {} is {}, not {}, and {} more differ; \
                 its object and face should be {ids:?}",
                pixel % width,
                pixel / width,
                self.size,
                show(actual[at]),
                show(wanted[at]),
                wrong.count(),
            )));
        }
        Ok(())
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
