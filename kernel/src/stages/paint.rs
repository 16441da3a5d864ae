//! What a triangle leaves in a pixel besides its nearness.

use crate::lanes::{Line, set_bits};
use crate::setup::MAX_PIECES;
use crate::{MAX_TRIANGLES, NO_ID, Outputs, Shading};

// The planes of a tile, the commonest first.
pub(super) const LUMA: usize = 0;
/// A triangle's place in scene order, which breaks ties.
pub(super) const RANK: usize = 1;
pub(super) const FACE: usize = 2;
pub(super) const OBJECT: usize = 3;
/// The flat face's Lambert term, for per-pixel shadows when luma is smooth.
pub(super) const INCIDENCE: usize = 4;
/// The first of x, y and z.
pub(super) const NORMAL: usize = 5;
pub(super) const PLANES: usize = 8;

/// What each plane resolves to where nothing is drawn.
pub(super) const fn blank(plane: usize) -> i32 {
    if plane == FACE || plane == OBJECT { NO_ID as i32 } else { 0 }
}

/// A rank has this many low bits, to number the pieces of a clipped triangle. Its top bit is
/// flipped, so that it compares as a signed number.
pub(super) const PIECE_BITS: i32 = 3;
const _: () = assert!(MAX_PIECES <= 1 << PIECE_BITS && MAX_TRIANGLES <= 1 << (32 - PIECE_BITS));

/// For 16 triangles, each plane's value at each corner. A flat plane uses only the first.
pub(super) type Paint = [[Line; 3]; PLANES];

/// Which planes a frame draws, as sets of bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Planes {
    pub flat: u8,
    pub smooth: u8,
}

impl Planes {
    pub(super) const NONE: Self = Self { flat: 0, smooth: 0 };
    pub(super) const FLAT_LUMA: Self = Self { flat: 1 << LUMA, smooth: 0 };

    pub(super) fn new(outputs: Outputs, shading: Shading) -> Self {
        let wanted = |output: Outputs, bits: u8| if outputs.contains(output) { bits } else { 0 };
        let ids = wanted(Outputs::FACE_IDS, 1 << FACE) | wanted(Outputs::OBJECT_IDS, 1 << OBJECT);
        let shaded = wanted(Outputs::LUMA, 1 << LUMA) | wanted(Outputs::NORMALS, 0b111 << NORMAL);
        match shading {
            Shading::Flat => Self { flat: ids | shaded, smooth: 0 },
            Shading::Smooth => Self { flat: ids, smooth: shaded },
        }
    }

    /// Adds a flat plane.
    pub(super) fn with(self, plane: usize) -> Self {
        Self { flat: self.flat | 1 << plane, ..self }
    }

    #[inline(always)]
    pub(super) fn has(self, plane: usize) -> bool {
        (self.flat | self.smooth) & 1 << plane != 0
    }

    /// Adds ranks, unless there is no paint for a tie to change.
    pub(super) fn with_ranks(self) -> Self {
        if self == Self::NONE { self } else { self.with(RANK) }
    }

    /// Whether there is nothing to paint but flat luma.
    #[inline(always)]
    pub(super) fn is_plain(self) -> bool {
        self == Self::NONE || self == Self::FLAT_LUMA
    }

    #[inline(always)]
    pub(super) fn is_smooth(self) -> bool {
        self.smooth != 0
    }

    /// Whether drawing needs the positions of a triangle's corners in its mesh.
    #[inline(always)]
    pub(super) fn needs_face_normal(self) -> bool {
        self.flat & (1 << LUMA | 1 << INCIDENCE | 1 << NORMAL) != 0
    }

    #[inline(always)]
    pub(super) fn flat(self) -> impl Iterator<Item = usize> {
        set_bits(self.flat)
    }

    #[inline(always)]
    pub(super) fn smooth(self) -> impl Iterator<Item = usize> {
        set_bits(self.smooth)
    }

    /// Each plane and corner of a [`Paint`] that is in use.
    #[inline(always)]
    pub(super) fn slots(self) -> impl Iterator<Item = (usize, usize)> {
        let corners = self.smooth().flat_map(|plane| [(plane, 0), (plane, 1), (plane, 2)]);
        self.flat().map(|plane| (plane, 0)).chain(corners)
    }

    /// One more than the last plane in use.
    pub(super) fn end(self) -> usize {
        (u8::BITS - (self.flat | self.smooth).leading_zeros()) as usize
    }
}
