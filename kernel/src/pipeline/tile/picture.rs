//! What the tiles of a picture are drawn from.

use super::Centers;
use crate::DrawList;
use crate::lanes::{Floats, LANES, Lanes, Line, Mask};
use crate::pipeline::frame::Frame;
use crate::pipeline::geometry::bin::Job;
use crate::pipeline::shade::channels::Channels;
use crate::rule::{Screen, TileSamples};

/// What is the same for all tiles of a picture.
pub(crate) struct Picture<'a> {
    /// The target's.
    pub screen: Screen,
    pub channels: Channels,
    /// There are several only through a wide lens.
    pub planes: &'a [Binned<'a>],
}

/// The triangles on one plane, binned by tile.
pub(crate) struct Binned<'a> {
    pub geometry: Geometry<'a>,
    pub jobs: &'a [Job],
}

/// Where the binned triangles come from.
#[derive(Clone, Copy)]
pub(crate) enum Geometry<'a> {
    Scene(&'a Frame<'a>),
    List(&'a DrawList),
}

/// One plane's part in one tile.
#[derive(Clone, Copy)]
pub(crate) struct TilePlane<'a> {
    pub binned: &'a Binned<'a>,
    /// The tile's samples on the plane, unless they are the centres of its pixels.
    pub lens: Option<&'a TileSamples>,
}

impl<'a> Picture<'a> {
    /// The planes on which a tile has samples.
    pub(crate) fn planes_of(&self, tile: usize) -> impl Iterator<Item = TilePlane<'a>> {
        self.planes.iter().filter_map(move |binned| {
            let lens = match binned.geometry {
                Geometry::Scene(Frame { lens: Some(lens), .. }) => {
                    Some(lens.tiles[tile].as_deref()?)
                }
                _ => None,
            };
            Some(TilePlane { binned, lens })
        })
    }
}

impl<'a> TilePlane<'a> {
    /// `None` for a draw list.
    #[inline(always)]
    pub(crate) fn frame(self) -> Option<&'a Frame<'a>> {
        match self.binned.geometry {
            Geometry::Scene(frame) => Some(frame),
            Geometry::List(_) => None,
        }
    }

    /// Where its samples lie, given the tile's `centers`.
    #[inline(always)]
    pub(crate) fn samples(self, centers: Centers<'a>) -> Samples<'a> {
        Samples { centers, lens: self.lens }
    }
}

/// The samples that a tile has on one plane.
#[derive(Clone, Copy)]
pub(crate) struct Samples<'a> {
    pub centers: Centers<'a>,
    pub lens: Option<&'a TileSamples>,
}

impl<'a> Samples<'a> {
    /// The x and y of those of a block. A pixel that has its own on another plane has NaN.
    #[inline(always)]
    pub(crate) fn of(self, [column, row]: [usize; 2]) -> [&'a Line; 2] {
        static NOWHERE: Line = Line([f32::NAN.to_bits() as i32; LANES]);
        match self.lens.map(|lens| lens.of_block(column, row)) {
            None => [&self.centers.x[column], &self.centers.y[row]],
            Some(Some([x, y])) => [x, y],
            Some(None) => [&NOWHERE; 2],
        }
    }

    /// The same in lanes, and which of the pixels have theirs on this plane.
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(self, lanes: L, block: [usize; 2]) -> ([Floats<L>; 2], Mask<L>) {
        let [x, y] = self.of(block);
        ([lanes.load(x), lanes.load(y)], lanes.load(x).is_number())
    }
}
