//! STL repeats a vertex for each of its facets. Equal ones are made one again.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trilane::glam::DVec3;

use crate::model::surface::Surface;

/// Numbers distinct positions in the order in which they first appear.
pub(super) struct Welder {
    pub surface: Surface,
    /// Indices into the surface's positions, so that the table is small enough for the cache.
    seen: HashTable<u32>,
    hasher: RandomState,
}

impl Welder {
    pub(super) fn for_triangles(count: usize) -> Self {
        // A closed surface has about half as many vertices as triangles.
        let vertices = count / 2 + 2;
        let mut surface = Surface::default();
        surface.positions.reserve(vertices);
        surface.reserve_triangles(count);
        Self { surface, seen: HashTable::with_capacity(vertices), hasher: RandomState::default() }
    }

    #[inline(always)]
    pub(super) fn index(&mut self, position: DVec3) -> u32 {
        // Adding zero turns -0 into 0.
        let position = position + 0.0;
        let bits = |position: DVec3| position.to_array().map(f64::to_bits);
        let hash = |[x, y, z]: [u64; 3]| self.hasher.hash_one((x, y, z));
        let (positions, key) = (&mut self.surface.positions, bits(position));
        if let Some(&index) = self.seen.find(hash(key), |&i| bits(positions[i as usize]) == key) {
            return index;
        }
        let index = positions.len() as u32;
        positions.push(position);
        self.seen.insert_unique(hash(key), index, |&i| hash(bits(positions[i as usize])));
        index
    }
}
