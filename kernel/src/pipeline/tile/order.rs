//! Puts a tile's nodes roughly in order from near to far, so that the near ones hide the rest.
//!
//! The order changes the speed alone: ties between triangles are broken by rank.

use crate::pipeline::geometry::bin::{Job, Node};
use crate::sort::counting_sort;

/// The finest that a tile's range of depths is cut.
const BUCKETS: usize = 512;

#[derive(Default)]
pub(crate) struct Order {
    unsorted: Vec<Node>,
    sorted: Vec<Node>,
}

impl Order {
    /// Makes room ahead, so that allocation does not depend on which thread gets the fullest tile.
    pub(crate) fn reserve(&mut self, nodes: usize) {
        for list in [&mut self.unsorted, &mut self.sorted] {
            list.reserve(nodes.saturating_sub(list.len()));
        }
    }

    pub(crate) fn near_to_far(&mut self, jobs: &[Job], tile: usize) -> &[Node] {
        self.unsorted.clear();
        for job in jobs {
            self.unsorted.extend(job.node_bins.of(tile).iter().map(|&at| job.nodes[at as usize]));
        }
        if self.unsorted.len() < 2 {
            return &self.unsorted;
        }

        let depths = self.unsorted.iter().map(|node| node.depth);
        let (near, far) =
            depths.fold((f32::MAX, f32::MIN), |(near, far), z| (near.min(z), far.max(z)));
        let last = (8 * self.unsorted.len()).min(BUCKETS) - 1;
        let per_depth = last as f32 / (far - near);
        let bucket = |node: &Node| (((node.depth - near) * per_depth) as u32 as usize).min(last);

        self.sorted.resize(self.unsorted.len(), Node::default());
        let entries = self.unsorted.iter().map(|node| (bucket(node), *node));
        counting_sort(entries, &mut [0; BUCKETS][..=last], &mut self.sorted);
        &self.sorted
    }
}
