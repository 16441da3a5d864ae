//! Gives the vertices of a cluster numbers of their own, in the order in which they first appear.
//!
//! A vertex's hash is a product that no other vertex has. Its upper bits choose a slot in a table, and
//! the slot holds the others, above the serial number of the vertex that was last there. Serial numbers
//! run on from one cluster to the next. So if a corner takes its own bits and its cluster's first serial
//! number from the slot, the difference is small only for the same vertex in the same cluster, and is
//! then its number. Two vertices that take turns in a slot get a new number each time, which does no harm.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::partition::CLUSTER_TRIANGLES;
use crate::lanes::{Table, each, three};

/// More than the numbers that are given at a time: two triangles may be too many.
const NUMBERS: u32 = 256;
const _: () =
    assert!(Table::VERTICES + 6 < NUMBERS as usize && CLUSTER_TRIANGLES.is_multiple_of(2));

/// The bits of a slot's index, and so of a serial number.
const BITS: u32 = 12;

/// Scratch space, which starts as zeros.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Numbering {
    /// For each triangle: its vertices, their numbers, and how many there are with it.
    vertices: [[u32; 3]; CLUSTER_TRIANGLES],
    numbers: [[u8; 4]; CLUSTER_TRIANGLES],
    /// The last serial number that was given. An empty slot has 0.
    serial: u32,
    slots: [u32; 1 << BITS],
    found: [u32; NUMBERS as usize],
}

impl Numbering {
    /// Numbers the vertices of the mesh's `triangles` at `sources`, from the first on. Returns how many of
    /// those triangles have few enough for a cluster.
    pub(super) fn fit(&mut self, triangles: &[[u32; 3]], sources: &[u32]) -> usize {
        let Self { vertices, numbers, serial, slots, .. } = self;
        for (corners, &source) in vertices.iter_mut().zip(sources) {
            *corners = triangles[source as usize];
        }
        if *serial + 2 * NUMBERS > 1 << BITS {
            slots.fill(0);
            *serial = 0;
        }
        let (first, mut count) = (*serial + 1, 0);
        // A load may wait until the core knows where earlier stores go. So two triangles are
        // hashed before either is stored, though the second may be a spare one.
        let pairs = vertices.as_chunks::<2>().0.iter().zip(numbers.as_chunks_mut::<2>().0);
        let mut len = 0;
        for (vertices, numbers) in pairs.take(sources.len().div_ceil(2)) {
            let hashes = each!(k in [0, 1] => vertices[k].map(|it| it.wrapping_mul(0x9e37_79b9)));
            each!(k in [0, 1] => {
                three!(corner => {
                    let hash = hashes[k][corner];
                    let slot = &mut slots[(hash >> (u32::BITS - BITS)) as usize];
                    let key = (hash << BITS) + first;
                    let known = slot.wrapping_sub(key);
                    let number = select_unpredictable(known < NUMBERS, known, count);
                    count += u32::from(known >= NUMBERS);
                    (*slot, numbers[k][corner]) = (key + number, number as u8);
                });
                numbers[k][3] = count as u8;
            });
            if count as usize > Table::VERTICES {
                len += usize::from(usize::from(numbers[0][3]) <= Table::VERTICES);
                break;
            }
            len += 2;
        }
        *serial += count;
        len.min(sources.len())
    }

    /// Fills `packed` with as many of the triangles, and returns their vertices.
    pub(super) fn pack(&mut self, packed: &mut [u32]) -> &[u32] {
        for (packed, &[a, b, c, _]) in packed.iter_mut().zip(&self.numbers) {
            *packed = Table::triangle([a, b, c]);
        }
        let pairs = self.numbers.as_chunks::<2>().0.iter().zip(self.vertices.as_chunks::<2>().0);
        for (&numbers, vertices) in pairs.take(packed.len().div_ceil(2)) {
            each!(k in [0, 1] => three!(corner => self.found[usize::from(numbers[k][corner])] = vertices[k][corner]));
        }
        &self.found[..self.numbers[packed.len() - 1][3].into()]
    }
}
