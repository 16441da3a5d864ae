//! What a triangle leaves in a pixel besides its nearness.

use crate::lanes::{Ints, Lanes, Line, set_bits};
use crate::rule::MAX_PIECES;
use crate::{MAX_TRIANGLES, NO_ID, Outputs, Shading};

// The channels of a tile, the commonest first.
pub(crate) const LUMA: usize = 0;
/// A triangle's place in scene order, which breaks ties.
pub(crate) const RANK: usize = 1;
pub(crate) const FACE: usize = 2;
pub(crate) const OBJECT: usize = 3;
/// For per-pixel shadows: the cosine of the plane that a triangle takes them by, unless that is just
/// its Lambert term.
pub(crate) const COSINE: usize = 4;
/// And how far that plane is in front of the pixel, if shading is smooth.
pub(crate) const HEIGHT: usize = 5;
/// The first of x, y and z.
pub(crate) const NORMAL: usize = 6;
pub(crate) const CHANNELS: usize = 9;

/// What each channel resolves to where nothing is drawn.
pub(crate) const fn blank(channel: usize) -> i32 {
    if channel == FACE || channel == OBJECT { NO_ID as i32 } else { 0 }
}

/// A rank has this many low bits, to number the pieces of a clipped triangle. Its top bit is
/// flipped, so that it compares as a signed number.
pub(crate) const PIECE_BITS: i32 = 3;
const _: () = assert!(MAX_PIECES <= 1 << PIECE_BITS && MAX_TRIANGLES <= 1 << (32 - PIECE_BITS));

/// For 16 triangles, each channel's value at each corner. A flat channel uses only the first.
pub(crate) type Attributes = [[Line; 3]; CHANNELS];

/// Which channels a frame draws, as sets of bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Channels {
    pub flat: u16,
    pub smooth: u16,
}

impl Channels {
    pub(crate) const NONE: Self = Self { flat: 0, smooth: 0 };
    pub(crate) const FLAT_LUMA: Self = Self { flat: 1 << LUMA, smooth: 0 };

    pub(crate) fn new(outputs: Outputs, shading: Shading) -> Self {
        let wanted = |output: Outputs, bits: u16| if outputs.intersects(output) { bits } else { 0 };
        let ids = wanted(Outputs::FACE_IDS, 1 << FACE) | wanted(Outputs::OBJECT_IDS, 1 << OBJECT);
        let ids = ids
            | wanted(Outputs::TRIANGLE_IDS, 1 << RANK)
            | wanted(Outputs::BARYCENTRICS, 1 << RANK);
        let shaded = wanted(Outputs::LIT, 1 << LUMA) | wanted(Outputs::NORMALS, 0b111 << NORMAL);
        match shading {
            Shading::Flat => Self { flat: ids | shaded, smooth: 0 },
            Shading::Smooth => Self { flat: ids, smooth: shaded },
        }
    }

    /// Adds a flat channel.
    pub(crate) fn with(self, channel: usize) -> Self {
        Self { flat: self.flat | 1 << channel, ..self }
    }

    /// Adds a smooth channel.
    pub(crate) fn with_smooth(self, channel: usize) -> Self {
        Self { smooth: self.smooth | 1 << channel, ..self }
    }

    #[inline(always)]
    pub(crate) fn has(self, channel: usize) -> bool {
        (self.flat | self.smooth) & 1 << channel != 0
    }

    /// Adds ranks, unless there is no value for a tie to change.
    pub(crate) fn with_ranks(self) -> Self {
        if self == Self::NONE { self } else { self.with(RANK) }
    }

    /// Whether there is no channel but flat luma.
    #[inline(always)]
    pub(crate) fn is_plain(self) -> bool {
        self == Self::NONE || self == Self::FLAT_LUMA
    }

    #[inline(always)]
    pub(crate) fn is_smooth(self) -> bool {
        self.smooth != 0
    }

    /// Whether drawing needs the positions of a triangle's corners in its mesh.
    #[inline(always)]
    pub(crate) fn needs_face_normal(self) -> bool {
        self.flat & (1 << LUMA | 1 << COSINE | 1 << NORMAL) != 0
    }

    #[inline(always)]
    pub(crate) fn flat(self) -> impl Iterator<Item = usize> {
        set_bits(self.flat)
    }

    #[inline(always)]
    pub(crate) fn smooth(self) -> impl Iterator<Item = usize> {
        set_bits(self.smooth)
    }

    #[inline(always)]
    pub(crate) fn all(self) -> impl Iterator<Item = usize> {
        set_bits(self.flat | self.smooth)
    }

    /// Each channel and corner of the [`Attributes`] that is in use.
    #[inline(always)]
    pub(crate) fn slots(self) -> impl Iterator<Item = (usize, usize)> {
        let corners = self.smooth().flat_map(|channel| [(channel, 0), (channel, 1), (channel, 2)]);
        self.flat().map(|channel| (channel, 0)).chain(corners)
    }

    /// One more than the last channel in use.
    pub(crate) fn end(self) -> usize {
        (u16::BITS - (self.flat | self.smooth).leading_zeros()) as usize
    }
}

/// The ranks of whole triangles, from their places in scene order.
#[inline(always)]
pub(crate) fn rank<L: Lanes>(places: Ints<L>) -> Ints<L> {
    (places << PIECE_BITS) ^ i32::MIN
}

/// [`place_of_rank`] for one triangle.
#[inline(always)]
pub(crate) fn triangle_of_rank(rank: i32) -> u32 {
    (rank ^ i32::MIN) as u32 >> PIECE_BITS
}

/// The places in scene order of the triangles that have these ranks.
#[inline(always)]
pub(crate) fn place_of_rank<L: Lanes>(ranks: Ints<L>) -> Ints<L> {
    (ranks >> PIECE_BITS) - (i32::MIN >> PIECE_BITS)
}
