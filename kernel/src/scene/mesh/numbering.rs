//! Gives the vertices of a cluster numbers of their own, in the order in which they first appear.
//!
//! The usual hash table reads a slot and then writes it, so that each corner waits for the last. Here
//! one loop only writes the table and the next only reads it:
//!
//! ```text
//! every corner writes itself to its vertex's slot, from the last to the first
//! every corner reads that slot, and so learns its deputy: the first corner with the same vertex
//! the corners that are their own deputies are counted off, and the others take their deputies' numbers
//! ```
//!
//! Of two vertices with one slot, the later gets a number for each of its corners, which does no harm.

use bytemuck::Zeroable;

use super::partition::CLUSTER_TRIANGLES;
use crate::lanes::{LANES, LEAST_WIDTH, Table, Vector, three};

/// The corners of a cluster are counted in bytes.
const CORNERS: usize = 256;
const _: () = assert!(3 * CLUSTER_TRIANGLES + LANES <= CORNERS);

/// In so many slots, a cluster of 56 vertices has one chance in five that any two meet.
const SLOT_BITS: i32 = 13;

/// Scratch space, none of which needs to be cleared.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Numbering {
    /// For each corner: its vertex, and the upper bits of that one's hash.
    vertices: [u32; CORNERS],
    slots: [u32; CORNERS],
    /// For each corner: the other bits of the hash, above the corner itself. Different vertices have
    /// different hashes, so in one slot these bits tell them apart.
    tags: [u32; CORNERS],
    /// For each corner: the tag in its slot, and later its deputy.
    deputies: [u32; CORNERS],
    /// For each deputy, its number.
    numbers: [u8; CORNERS],
    /// For each number, its deputy.
    firsts: [u32; CORNERS],
    table: [u32; 1 << SLOT_BITS],
}

impl Numbering {
    /// Numbers the vertices of the mesh's `triangles` at `sources`, and returns how many they are.
    #[inline(always)]
    pub(super) fn count<L: Vector>(
        &mut self,
        lanes: L,
        triangles: &[[u32; 3]],
        sources: &[u32],
    ) -> usize {
        let Self { vertices, slots, tags, deputies, firsts, table, .. } = self;
        let corners = 3 * sources.len();
        assert!(sources.len() <= CLUSTER_TRIANGLES);
        for (corners, &source) in vertices.as_chunks_mut().0.iter_mut().zip(sources) {
            *corners = triangles[source as usize];
        }
        let batches = (0..corners.div_ceil(L::WIDTH)).map(|batch| batch * L::WIDTH);
        for first in batches.clone() {
            let hash = lanes.load_first(&vertices[first..]).bits() * 0x9e37_79b9_u32 as i32;
            (hash >> (32 - SLOT_BITS)).as_floats().store_first(&mut slots[first..]);
            let tag = (hash << SLOT_BITS) | (lanes.indices() + first as i32);
            tag.as_floats().store_first(&mut tags[first..]);
        }
        // Spare corners come after all others, and so are no other's deputy.
        for first in batches.clone().rev() {
            let mut own = [0; LANES];
            own[..L::WIDTH].copy_from_slice(&slots[first..][..L::WIDTH]);
            for lane in (0..L::WIDTH).rev() {
                table[own[lane] as usize % table.len()] = tags[first + lane];
            }
        }
        for first in batches.clone() {
            for corner in (0..L::WIDTH).map(|lane| first + lane) {
                deputies[corner] = table[slots[corner] as usize % table.len()];
            }
        }
        let mut are_first = [0; CORNERS / LEAST_WIDTH];
        for (first, are_first) in batches.clone().zip(&mut are_first) {
            let own = lanes.load_first(&tags[first..]).bits();
            let other = lanes.load_first(&deputies[first..]).bits();
            let deputy = other.when(((own ^ other) >> SLOT_BITS).eq(0), own);
            deputy.as_floats().store_first(&mut deputies[first..]);
            *are_first = (deputy.eq(own) & lanes.first(corners - first)).bits();
        }
        let mut count = 0;
        for (first, are_first) in batches.zip(are_first) {
            lanes.load_first(&tags[first..]).bits().compress(are_first, &mut firsts[count..]);
            count += are_first.count_ones() as usize;
        }
        count
    }

    /// If they were too many for a cluster: how many of the triangles, from the first on, have few enough.
    pub(super) fn fitting(&self) -> usize {
        corner_of(self.firsts[Table::VERTICES]) / 3
    }

    /// Fills `packed` with as many of the triangles, and adds those of all `count` vertices that they use
    /// to `found`.
    pub(super) fn pack(&mut self, count: usize, packed: &mut [u32], found: &mut Vec<u32>) {
        let Self { vertices, deputies, numbers, firsts, .. } = self;
        let mut firsts = &firsts[..count];
        if count > Table::VERTICES {
            firsts = &firsts[..firsts.partition_point(|&tag| corner_of(tag) < 3 * packed.len())];
        }
        found.extend(firsts.iter().map(|&tag| vertices[corner_of(tag)]));
        firsts.iter().zip(0..).for_each(|(&tag, number)| numbers[corner_of(tag)] = number);
        for (packed, deputies) in packed.iter_mut().zip(deputies.as_chunks::<3>().0) {
            *packed = Table::triangle(three!(k => numbers[corner_of(deputies[k])]));
        }
    }
}

fn corner_of(tag: u32) -> usize {
    tag as usize % CORNERS
}
