//! Tells the edges at which two painted triangles meet from those of an outline.
//!
//! It is a Bloom filter with one hash, since an exact table would slow every frame for the sake of
//! the few triangles that ask. A false answer only makes one edge overlap what it need not.

use crate::geometry::{GridPoint, scramble};
use crate::triangle::Triangle;

/// So at most one edge of an outline in 32 is taken for a seam.
const BITS_PER_TRIANGLE: usize = 96;
const LEAST_BITS: usize = 1 << 18;

pub(crate) struct Seams(Vec<u64>);

impl Seams {
    pub(crate) fn new<'a>(painted: impl ExactSizeIterator<Item = &'a Triangle>) -> Self {
        let bits = (painted.len() * BITS_PER_TRIANGLE).next_power_of_two().max(LEAST_BITS);
        let mut seams = Self(vec![0; bits / 64]);
        for &Triangle { corners: [a, b, c], .. } in painted {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let (word, bit) = seams.place(from, to);
                seams.0[word] |= bit;
            }
        }
        seams
    }

    /// Whether a triangle runs the other way along this edge, and so lies on its other side.
    pub(crate) fn has_neighbour(&self, triangle: &Triangle, edge: usize) -> bool {
        let (word, bit) = self.place(triangle.corners[(edge + 1) % 3], triangle.corners[edge]);
        self.0[word] & bit != 0
    }

    #[inline]
    fn place(&self, from: GridPoint, to: GridPoint) -> (usize, u64) {
        let hash = scramble(from) ^ scramble(to).rotate_left(29);
        ((hash >> 6) as usize & (self.0.len() - 1), 1 << (hash & 63))
    }
}
