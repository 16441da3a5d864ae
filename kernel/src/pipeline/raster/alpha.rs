//! The alpha test, which takes fragments out before they reach the depth buffer.
//!
//! A queue comes here only if it has a triangle that alpha may cut, or one to blend. Even then alpha is
//! sampled only for such a triangle, and only in a block where it would win a pixel. Those blocks wait
//! until there are enough to find their `terms` together, and what passes is drawn then. Hi-Z needs no
//! care: it is made from what the depth buffer really holds.
//!
//! In a frame with colours, the fragments of blended surfaces go on to the k-buffer, as `blend` explains.

use std::cell::RefCell;

use bytemuck::Zeroable;

use super::depth_test::{DepthTest, Fragments, covered_only};
use super::queue::{CAPACITY, Queue};
use super::setup::Triangles;
use crate::lanes::{Floats, Lanes, Line, each, stage};
use crate::pipeline::frame::Frame;
use crate::pipeline::shade::blend::Blender;
use crate::pipeline::shade::channels::{Channels, RANK, triangle_of_rank};
use crate::pipeline::shade::color::ColorScratch;
use crate::pipeline::shade::parts::MOST_PARTS;
use crate::pipeline::shade::terms::{Shown, Wanted};
use crate::pipeline::tile::Framebuffer;
use crate::pipeline::tile::k_buffer::SortKey;
use crate::pipeline::tile::layout::STRIDE;
use crate::pipeline::tile::picture::Samples;
use crate::rule::TileSamples;

/// Which of the surfaces in a tile are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Peel {
    /// All of them.
    First,
    /// Those behind what is blended so far.
    Further,
}

/// What the test changes, besides the tile.
pub(crate) struct Scratch<'a> {
    pub untested: &'a mut Untested,
    pub coloring: &'a mut ColorScratch,
    /// Without it, blended surfaces are solid where they are not clear.
    pub blender: Option<&'a mut Blender>,
}

/// Blocks that wait for the test.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Untested {
    len: usize,
    /// Each one's triangle in the queue, its column and row, and the nearness of the pixels that it
    /// would win.
    triangles: [u16; MOST_PARTS],
    blocks: [[u8; 2]; MOST_PARTS],
    nearness: [Line; MOST_PARTS],
}

/// The alpha test of one queue.
pub(crate) struct AlphaTest<'a> {
    frame: &'a Frame<'a>,
    channels: Channels,
    lens: Option<&'a TileSamples>,
    peel: Peel,
    scratch: RefCell<Scratch<'a>>,
    /// For each triangle, the alpha below which it is left out. Nothing is below 0.
    cutoffs: [f32; CAPACITY],
    /// And whether it goes to the k-buffer.
    is_blended: [bool; CAPACITY],
    /// Whether any triangle is not just solid.
    pub is_needed: bool,
}

impl<'a> AlphaTest<'a> {
    /// Looks up the materials of a queue that has ranks, and drops what is not to be drawn at all.
    pub(crate) fn new(
        (frame, channels): (&'a Frame<'a>, Channels),
        lens: Option<&'a TileSamples>,
        peel: Peel,
        mut scratch: Scratch<'a>,
        queue: &mut Queue,
    ) -> Self {
        let (mut cutoffs, mut is_blended, mut is_needed) =
            ([0.0; CAPACITY], [false; CAPACITY], peel == Peel::Further);
        let mut instance = frame.instance(0);
        for index in 0..queue.len {
            let id = triangle_of_rank(queue.attributes[RANK][0].int(index)) as usize;
            if id.wrapping_sub(instance.first_triangle) >= instance.mesh.triangles().len() {
                instance = frame.instance(frame.placed.triangles.owner(id));
            }
            let material = instance.mesh.material_index(id - instance.first_triangle);
            let opacity = instance.mesh.material(material).1;
            if opacity.is_absent {
                queue.area.words()[index] = 0;
                continue;
            }
            let mut cutoff = opacity.cutoff;
            if let Some(blender) = scratch.blender.as_mut().filter(|_| opacity.blends) {
                blender.is_needed = true;
                // At first a surface that is mostly opaque hides what is behind it, until shown wrong.
                is_blended[index] = peel == Peel::Further || !opacity.is_mostly_opaque;
                cutoff = cutoff.filter(|_| peel == Peel::Further);
            }
            cutoffs[index] = cutoff.unwrap_or(0.0);
            is_needed |= cutoff.is_some() || is_blended[index];
        }
        scratch.coloring.surfaces.turn_to(frame);
        Self {
            frame,
            channels,
            lens,
            peel,
            scratch: scratch.into(),
            cutoffs,
            is_blended,
            is_needed,
        }
    }

    /// Draws fragments that have passed.
    #[inline(always)]
    fn draw_passed<L: Lanes>(
        &self,
        triangles: &Triangles,
        fragments: Fragments<L>,
        framebuffer: &mut Framebuffer,
        blender: &mut Option<&mut Blender>,
    ) -> Floats<L> {
        let Fragments { triangle, block, offset, nearness } = fragments;
        let Some(blender) = blender.as_deref_mut().filter(|_| self.is_blended[triangle]) else {
            return self.channels.draw_block(triangles, fragments, framebuffer);
        };
        let lanes = nearness.lanes;
        if nearness.is_number().any() {
            let values = blender.fragments.carried();
            for channel in self.channels.flat() {
                values[channel] =
                    lanes.splat_int(triangles.queue.attributes[channel][0].int(triangle)).store();
            }
            for channel in self.channels.smooth() {
                values[channel] = triangles.smooth(triangle, channel, offset, nearness).store();
            }
            blender.fragments.insert(block, nearness, self.channels, framebuffer);
        }
        lanes.load(&framebuffer.nearness[block])
    }

    /// Tests the blocks that wait, and draws what is left of them.
    pub(super) fn finish<L: Lanes>(
        &self,
        lanes: L,
        triangles: &Triangles,
        framebuffer: &mut Framebuffer,
    ) {
        let Scratch { untested, coloring, blender } = &mut *self.scratch.borrow_mut();
        let len = std::mem::take(&mut untested.len);
        let places = stage!(lanes, SetUpCutouts: self.set_up(triangles, &untested.triangles[..len], coloring));
        let samples = Samples { centers: framebuffer.centers, lens: self.lens };
        let mut first = 0;
        while first < len {
            first += self.cut(lanes, samples, (first, &places[first..len]), untested, coloring);
        }
        stage!(lanes, DrawCutouts: for at in 0..len.min(MOST_PARTS) {
            let (triangle, [column, row]) = (untested.triangles[at].into(), untested.blocks[at].map(usize::from));
            let plane = triangles.gradients.nearness(lanes, triangle);
            let position = samples.load(lanes, [column, row]).0;
            let offset = each!(axis in [0, 1] => plane.offset(axis, position[axis]));
            let (block, nearness) = (row * STRIDE + column, lanes.load(&untested.nearness[at]));
            self.draw_passed(triangles, Fragments { triangle, block, offset, nearness }, framebuffer, blender);
        });
    }

    /// Sets up the surfaces of some queued triangles, and returns their places.
    #[inline(always)]
    fn set_up(
        &self,
        triangles: &Triangles,
        queued: &[u16],
        ColorScratch { surfaces, .. }: &mut ColorScratch,
    ) -> [u32; MOST_PARTS] {
        // Most are the same as the one before, and need not be looked up again.
        let (mut distinct, mut which) = ([0; MOST_PARTS + 1], [0; MOST_PARTS]);
        let (mut count, mut last) = (0, u16::MAX);
        for (which, &triangle) in which.iter_mut().zip(queued) {
            distinct[count] =
                triangle_of_rank(triangles.queue.attributes[RANK][0].int(triangle.into()));
            count += usize::from(triangle != std::mem::replace(&mut last, triangle));
            *which = count - 1;
        }
        surfaces.give_places(&mut distinct[..count]);
        surfaces.set_up(self.frame);
        which.map(|which| distinct[which])
    }

    /// Takes what alpha cuts out of the blocks from the `first` on, whose triangles have `places`, for
    /// as long as they have one material. It returns how many that is.
    fn cut<L: Lanes>(
        &self,
        lanes: L,
        samples: Samples,
        (first, places): (usize, &[u32]),
        untested: &mut Untested,
        ColorScratch { surfaces, parts, terms }: &mut ColorScratch,
    ) -> usize {
        let owner @ [object, material] = surfaces.at(places[0]).owner;
        let count = places.iter().take_while(|&&place| surfaces.at(place).owner == owner).count();
        let nearness = &mut untested.nearness[first..][..count];
        parts.clear();
        stage!(lanes, ListCutouts: for ((&block, &place), nearness) in untested.blocks[first..].iter().zip(places).zip(&*nearness) {
            parts.push(block, place, lanes.load(nearness).is_number());
        });

        let mesh = &self.frame.objects[object as usize].mesh;
        let (material, cutoff) =
            (mesh.material(material).0, self.cutoffs[usize::from(untested.triangles[first])]);
        let (vertex_colors, map) =
            (mesh.appearance().colors.is_some(), material.base_texture.as_ref());
        let shown = Shown { parts, surfaces, samples, center: self.frame.uniforms.center };
        let wanted = Wanted { vertex_colors, maps: [map, None], color: false, alpha: true };
        terms.find(lanes, shown, wanted);
        stage!(lanes, TestAlpha: for (part, nearness) in nearness.iter_mut().enumerate() {
            let factor = lanes.splat(material.base_factor[3]);
            let alpha = terms.base(factor, [vertex_colors, map.is_some()], part, 3);
            *nearness = covered_only(lanes.load(nearness), alpha.lt(cutoff)).store();
        });
        count
    }
}

impl DepthTest for &AlphaTest<'_> {
    const DISCARDS: bool = true;

    #[inline(always)]
    fn channels(self) -> Channels {
        self.channels
    }

    #[inline(always)]
    fn is_closed(self, block: [usize; 2]) -> bool {
        self.peel == Peel::Further
            && self.scratch.borrow().blender.as_ref().is_some_and(|it| !it.is_open_at(block))
    }

    #[inline(always)]
    fn draw_block<L: Lanes>(
        self,
        triangles: &Triangles,
        fragments: Fragments<L>,
        framebuffer: &mut Framebuffer,
    ) -> Floats<L> {
        let Fragments { triangle, block, nearness, .. } = fragments;
        let (lanes, [column, row]) = (nearness.lanes, [block % STRIDE, block / STRIDE]);
        let old = lanes.load(&framebuffer.nearness[block]);
        if self.is_closed([column, row]) {
            return old;
        }
        let mut scratch = self.scratch.borrow_mut();
        let Scratch { untested, blender, .. } = &mut *scratch;
        let mut may_win = nearness.ge(old);
        if let (Peel::Further, Some(blender)) = (self.peel, &blender) {
            let rank = lanes.splat_int(triangles.queue.attributes[RANK][0].int(triangle));
            may_win = may_win
                & blender.takes(
                    [column, row],
                    SortKey { nearness, rank },
                    self.is_blended[triangle],
                );
        }
        let nearness = covered_only(nearness, !may_win);
        if self.cutoffs[triangle] <= 0.0 {
            let fragments = Fragments { nearness, ..fragments };
            return self.draw_passed(triangles, fragments, framebuffer, blender);
        }

        let at = untested.len % MOST_PARTS;
        (untested.triangles[at], untested.blocks[at]) =
            (triangle as u16, [column as u8, row as u8]);
        (untested.nearness[at], untested.len) = (nearness.store(), at + usize::from(may_win.any()));
        if untested.len == MOST_PARTS {
            drop(scratch);
            self.finish(lanes, triangles, framebuffer);
        }
        old
    }
}
