//! A few small triangles that follow each other in a mesh and touch, which are sorted as one.
//!
//! Most files list a quad's halves, a strip or a subdivided face together. To keep those together
//! spares most of the sorting, and a mesh in no order just has packets of one. To cut whole clusters
//! in a file's order would be faster still, but only a sort makes them round enough to cull well.

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Ints, Vector};

const LEN_BITS: i32 = 3;
const _: () = assert!(Packet::TRIANGLES < 1 << LEN_BITS);
const _: () = assert!(crate::MAX_TRIANGLES <= (u32::MAX >> LEN_BITS) as usize);

/// Its first triangle, above the number of its triangles. So no packet is 0, to add 1 takes in the
/// next triangle, and to add [`Packet::offset`] moves it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Packet(pub u32);

impl Packet {
    /// The most that one holds: two quads, or a face that was subdivided once.
    pub(super) const TRIANGLES: usize = 4;

    /// The packets of so many triangles fit half a word.
    pub(super) const IN_HALF_A_WORD: usize = 1 << (16 - LEN_BITS);

    pub(super) fn offset(triangles: usize) -> u32 {
        (triangles as u32) << LEN_BITS
    }

    pub(super) fn single(triangle: usize) -> Self {
        Self(Self::offset(triangle) + 1)
    }

    /// [`Packet::single`] in lanes.
    #[inline(always)]
    pub(super) fn singles<L: Vector>(triangles: Ints<L>) -> Ints<L> {
        (triangles << LEN_BITS) + 1
    }

    #[inline(always)]
    pub(super) fn first(self) -> usize {
        self.0 as usize >> LEN_BITS
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.0 as usize % (1 << LEN_BITS)
    }
}
