//! The alpha test, which takes fragments out before they reach the depth buffer.
//!
//! A queue comes here only if it has a triangle that alpha may cut, or is drawn for a layer behind the
//! first. Even then alpha is sampled only for such a triangle, and only in a block where it would win
//! a pixel. Hi-Z needs no care: it is made from what the depth buffer really holds.

use std::cell::RefCell;

use super::depth_test::{DepthTest, Fragments};
use super::queue::{CAPACITY, Queue};
use super::setup::Triangles;
use crate::lanes::{Floats, Lanes, Line, Mask, each, stage};
use crate::pipeline::frame::Frame;
use crate::pipeline::shade::blend::Blender;
use crate::pipeline::shade::channels::{Channels, RANK, triangle_of_rank};
use crate::pipeline::shade::material::{BlockSamples, Points};
use crate::pipeline::shade::ring::{Ring, Seen};
use crate::pipeline::tile::layout::{BLOCK, BLOCK_X, BLOCK_Y, STRIDE};
use crate::pipeline::tile::rect::Rect;
use crate::rule::{Surface, TileSamples};

/// Which layer of a tile's pixels is drawn.
#[derive(Clone, Copy)]
pub(crate) enum Peel<'a> {
    First,
    /// The one behind those that are blended so far.
    Next(&'a Blender),
    /// The same, without any blended surface, since there is no room for more.
    Last(&'a Blender),
}

/// The alpha test of one queue.
pub(crate) struct AlphaTest<'a> {
    frame: &'a Frame<'a>,
    tile: Rect,
    lens: Option<&'a TileSamples>,
    peel: Peel<'a>,
    surfaces: RefCell<&'a mut Ring<Surface>>,
    /// For each triangle, the alpha below which it does not exist. Nothing is below 0.
    cutoffs: [f32; CAPACITY],
    has_cutouts: bool,
    /// Whether the queue has a blended triangle.
    pub has_blended: bool,
}

impl<'a> AlphaTest<'a> {
    /// Looks up the materials of a queue that has ranks, and drops what cannot be seen at all.
    pub(crate) fn new(
        frame: &'a Frame<'a>,
        (tile, lens): (Rect, Option<&'a TileSamples>),
        peel: Peel<'a>,
        surfaces: &'a mut Ring<Surface>,
        queue: &mut Queue,
    ) -> Self {
        let (mut cutoffs, mut has_cutouts, mut has_blended) = ([0.0; CAPACITY], false, false);
        let mut instance = frame.instance(0);
        for (index, cutoff) in cutoffs[..queue.len].iter_mut().enumerate() {
            let id = triangle_of_rank(queue.attributes[RANK][0].int(index)) as usize;
            if id.wrapping_sub(instance.first_triangle) >= instance.mesh.triangles().len() {
                instance = frame.instance(frame.placed.triangles.owner(id));
            }
            let material = instance.mesh.material_index(id - instance.first_triangle);
            let opacity = instance.mesh.material(material).1;
            if opacity.is_absent || (opacity.blends && matches!(peel, Peel::Last(_))) {
                queue.area.words()[index] = 0;
            } else {
                *cutoff = opacity.cutoff.unwrap_or(0.0);
                has_cutouts |= opacity.cutoff.is_some();
                has_blended |= opacity.blends;
            }
        }
        surfaces.turn_to(frame);
        Self {
            frame,
            tile,
            lens,
            peel,
            surfaces: surfaces.into(),
            cutoffs,
            has_cutouts,
            has_blended,
        }
    }

    /// Whether any fragment could fail.
    pub(crate) fn is_needed(&self) -> bool {
        self.has_cutouts || !matches!(self.peel, Peel::First)
    }

    /// Which of the `wanted` samples of a block a triangle has an alpha of `cutoff` or more at.
    fn passes<L: Lanes>(
        &self,
        lanes: L,
        rank: i32,
        [column, row]: [usize; 2],
        cutoff: f32,
        wanted: Mask<L>,
    ) -> Mask<L> {
        stage!(lanes, TestAlpha: {
            let at = match self.lens.and_then(|lens| lens.of_block(column, row)) {
                Some([x, y]) => [lanes.load(x), lanes.load(y)],
                None => each!(axis in [(BLOCK_X, self.tile.left, column), (BLOCK_Y, self.tile.top, row)] => {
                    (lanes.load_ints(&axis.0) + (axis.1 as usize + axis.2 * BLOCK) as i32).to_floats() + 0.5
                }),
            };
            let (center, is_irregular) = (self.frame.uniforms.center, self.lens.is_some());
            let mut surfaces = self.surfaces.borrow_mut();
            let surface = surfaces.get(self.frame, triangle_of_rank(rank));
            let mesh = &self.frame.objects[surface.owner[0] as usize].mesh;
            let points = Points::new(lanes, Seen::One(surface), BlockSamples { at, center, is_irregular });
            wanted & points.alpha(mesh, surface.material(), wanted).ge(cutoff)
        })
    }
}

impl DepthTest for (Channels, &AlphaTest<'_>) {
    const DISCARDS: bool = true;

    #[inline(always)]
    fn channels(self) -> Channels {
        self.0
    }

    #[inline(always)]
    fn discard<L: Lanes>(
        self,
        triangles: &Triangles,
        fragments: &Fragments<L>,
        old: &Line,
    ) -> Floats<L> {
        let (test, Fragments { triangle, block, nearness, .. }) = (self.1, *fragments);
        let (lanes, place) = (nearness.lanes, [block % STRIDE, block / STRIDE]);
        let rank = triangles.queue.attributes[RANK][0].int(triangle);
        let mut keep = nearness.ge(lanes.load(old));
        if let Peel::Next(blender) | Peel::Last(blender) = test.peel {
            keep = keep & blender.is_behind(place, nearness, rank);
        }
        if test.cutoffs[triangle] > 0.0 && keep.any() {
            keep = test.passes(lanes, rank, place, test.cutoffs[triangle], keep);
        }
        nearness.when(keep, f32::NAN)
    }
}
