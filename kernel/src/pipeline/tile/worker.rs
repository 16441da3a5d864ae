//! One thread's way through one tile.
//!
//! ```text
//! draw the clipped pieces, or the rows of a draw list, that touch the tile
//! for each group or cluster that touches it, from near to far:
//!     skip it if Hi-Z hides its box; of a group, skip each cluster that Hi-Z hides
//!     when eight clusters are waiting: assemble them into a queue, and rasterize that
//! if two triangles tied for a pixel: clear the tile, and draw it again with ranks
//! if it has blended surfaces: blend them
//! resolve it into the caller's buffers
//! ```
//!
//! Clusters wait so that their memory has time to arrive, and so that the queue's loops are long.

use bytemuck::zeroed_box;

use super::Tile;
use super::order::Order;
use super::picture::{Binned, Geometry, Picture, TilePlane};
use super::rect::Rect;
use super::regions::Regions;
use crate::DrawList;
use crate::lanes::{Lanes, set_bits, stage};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::geometry::assemble::{Assembler, Context, MAX_CLUSTERS, Pending};
use crate::pipeline::geometry::bin::{Node, Part};
use crate::pipeline::geometry::columns::{Columns, enqueue};
use crate::pipeline::geometry::footprint::Footprints;
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::raster::alpha::{AlphaTest, Peel, Scratch, Untested};
use crate::pipeline::raster::irregular::LensSamples;
use crate::pipeline::raster::queue::CAPACITY;
use crate::pipeline::shade::blend::Blender;
use crate::pipeline::shade::channels::{Channels, RANK};
use crate::pipeline::shade::color::ColorScratch;
use crate::pipeline::shade::resolve::Resolver;
use crate::rule::Screen;
use crate::scene::mesh::{Cluster, Needs};

/// A thread's scratch space.
pub(crate) struct Worker {
    order: Order,
    assembler: Box<Assembler>,
    rasterizer: Box<Rasterizer>,
    untested: Box<Untested>,
    resolver: Box<Resolver>,
    /// It is large, so it waits for the first frame that blends.
    blender: Option<Box<Blender>>,
    tile: Box<Tile>,
}

impl Worker {
    pub(crate) fn new() -> Self {
        Self {
            order: Order::default(),
            assembler: zeroed_box(),
            rasterizer: zeroed_box(),
            untested: zeroed_box(),
            resolver: zeroed_box(),
            blender: None,
            tile: Tile::new(),
        }
    }

    /// Allocates all that `picture` can need, when no tile has more than `nodes`.
    pub(crate) fn prepare(&mut self, picture: &Picture, nodes: usize) {
        self.order.reserve(nodes);
        self.tile.prepare(&picture.screen, picture.channels.with_ranks());
        let blends =
            |plane: &Binned| matches!(plane.geometry, Geometry::Scene(it) if it.needs.blending);
        if picture.planes.iter().any(blends) {
            let blender = self.blender.get_or_insert_with(Blender::new);
            blender.prepare(&picture.screen, picture.channels);
        }
    }

    pub(crate) fn draw_tile<L: Lanes>(
        &mut self,
        lanes: L,
        picture: &Picture,
        mut regions: Regions,
    ) {
        self.resolver.clear();
        stage!(lanes, MoveTile: self.tile.move_to(lanes, regions.rect));
        let mut blender = self.blender.take();
        self.draw_surfaces(lanes, picture, regions.tile, Peel::First, blender.as_deref_mut());
        if let Some(blender) = blender.as_deref_mut().filter(|it| it.is_needed) {
            self.blend(lanes, picture, &mut regions, blender);
        }
        self.blender = blender;
        self.resolver.resolve(lanes, picture, &mut self.tile, &mut regions);
    }

    /// Writes the colours, and leaves in the tile what the other buffers show.
    fn blend<L: Lanes>(
        &mut self,
        lanes: L,
        picture: &Picture,
        regions: &mut Regions,
        blender: &mut Blender,
    ) {
        self.resolver.blend(lanes, picture, (&mut self.tile, regions), blender, true);
        while blender.is_open(&self.tile) {
            stage!(lanes, ClosePixels: blender.close_pixels(lanes, &mut self.tile));
            self.draw_surfaces(lanes, picture, regions.tile, Peel::Further, Some(blender));
            self.resolver.blend(lanes, picture, (&mut self.tile, regions), blender, false);
        }
        for (layer, region) in [regions.albedo.take(), regions.rgba.take()].iter_mut().enumerate() {
            if let Some(region) = region {
                stage!(lanes, WriteBlended: blender.write(lanes, &self.tile, layer, region));
            }
        }
        blender.finish(&mut self.tile);
    }

    fn draw_surfaces<L: Lanes>(
        &mut self,
        lanes: L,
        picture: &Picture,
        index: usize,
        peel: Peel,
        mut blender: Option<&mut Blender>,
    ) {
        let Self { order, assembler, rasterizer, untested, resolver, tile, .. } = self;
        stage!(lanes, VisitNodes: for channels in [picture.channels, picture.channels.with_ranks()] {
            for plane in picture.planes_of(index) {
                let screen = plane.frame().map_or(&picture.screen, |frame| &frame.uniforms.screen);
                let nodes = order.near_to_far(plane.binned.jobs, index);
                let mut attempt = Attempt {
                    lanes,
                    screen,
                    channels,
                    plane,
                    peel,
                    assembler,
                    rasterizer,
                    untested,
                    coloring: &mut resolver.coloring,
                    tile,
                    waiting: Waiting::default(),
                    blender: blender.as_deref_mut(),
                };
                attempt.draw(index, nodes);
            }
            if !std::mem::take(&mut tile.has_tie) {
                break;
            }
            count!(TilesRedrawn, 1);
            for row in tile.rows() {
                tile.clear_row(lanes, row, tile.touched_in(lanes, row));
            }
        });
    }
}

/// One try at a tile, which is given up at a tie that it has no ranks to break.
struct Attempt<'a, L> {
    lanes: L,
    screen: &'a Screen,
    channels: Channels,
    plane: TilePlane<'a>,
    peel: Peel,
    assembler: &'a mut Assembler,
    rasterizer: &'a mut Rasterizer,
    untested: &'a mut Untested,
    coloring: &'a mut ColorScratch,
    tile: &'a mut Tile,
    waiting: Waiting,
    blender: Option<&'a mut Blender>,
}

/// Clusters that may be seen, and are not drawn yet.
#[derive(Default)]
struct Waiting {
    clusters: [Pending; MAX_CLUSTERS],
    len: usize,
}

impl<L: Lanes> Attempt<'_, L> {
    #[inline(always)]
    fn draw(&mut self, tile: usize, nodes: &[Node]) {
        let Binned { geometry, jobs } = *self.plane.binned;
        if self.plane.lens.is_some() {
            self.tile.lens_hi_z.clear(self.tile.empty);
        }
        // Clipped triangles come first: they are close, and hide a lot.
        for job in jobs {
            let columns = match geometry {
                Geometry::Scene(_) => &job.pieces[..],
                Geometry::List(list) => &list.columns[..DrawList::COLOR],
            };
            for rows in job.row_bins.of(tile).chunks(CAPACITY) {
                if self.tile.has_tie {
                    return;
                }
                self.draw_rows(columns, rows);
            }
        }
        if let Geometry::Scene(frame) = geometry {
            for node in nodes {
                if self.tile.has_tie {
                    return;
                }
                self.visit(frame, node);
            }
            self.draw_waiting(frame);
        }
    }

    #[inline(always)]
    fn visit(&mut self, frame: &Frame, node: &Node) {
        if self.is_hidden(node.rect, node.depth) {
            return;
        }
        let instance = frame.instance(node.object as usize);
        let group = &instance.mesh.clusters().groups[node.group as usize];
        if let Part::Cluster { lane, is_cut } = node.part {
            return self.add(frame, instance, group.clusters[usize::from(lane)], is_cut);
        }
        let clusters = Footprints::new(
            self.lanes,
            frame.uniforms,
            instance.placement,
            &group.boxes,
            group.len,
        );
        for lane in set_bits(clusters.visible) {
            if !self.is_hidden(clusters.rect(lane), clusters.depth(lane)) {
                self.add(frame, instance, group.clusters[lane], false);
            }
        }
    }

    /// Whether all of the tile that is in `rect` is nearer than `depth` already.
    #[inline(always)]
    fn is_hidden(&mut self, rect: Rect, depth: f32) -> bool {
        count!(BoxesTried, 1);
        let (lanes, nearness) = (self.lanes, self.screen.invert(depth));
        let Tile { hi_z, lens_hi_z, nearness: pixels, rect: tile, .. } = self.tile;
        if let Some(samples) = self.plane.lens {
            return lens_hi_z.hides(lanes, samples, pixels, rect.on_plane(self.screen), nearness);
        }
        let rect = rect.within(*tile);
        rect.is_empty() || hi_z.hides(lanes, pixels, rect, nearness)
    }

    #[inline(always)]
    fn add(&mut self, frame: &Frame, instance: Instance, cluster: Cluster, is_cut: bool) {
        instance.mesh.clusters().prefetch(cluster, !self.channels.is_plain());
        self.waiting.clusters[self.waiting.len] =
            Pending { object: instance.index, cluster, is_cut };
        self.waiting.len += 1;
        if self.waiting.len == MAX_CLUSTERS {
            self.draw_waiting(frame);
        }
    }

    fn draw_waiting(&mut self, frame: &Frame) {
        let clusters = &self.waiting.clusters[..std::mem::take(&mut self.waiting.len)];
        let needs = |pending: &Pending| frame.objects[pending.object].mesh.needs();
        let tests_alpha =
            self.tests_alpha(|| clusters.iter().map(needs).fold(Needs::default(), Needs::union));
        let channels = if tests_alpha { self.channels.with(RANK) } else { self.channels };
        let context = Context { frame, tile: self.tile.rect, lens: self.plane.lens, channels };
        self.assembler.assemble(self.lanes, context, clusters, self.rasterizer.queue());
        self.rasterize(tests_alpha);
    }

    fn draw_rows(&mut self, columns: &Columns, rows: &[u32]) {
        let Self { lanes, screen, .. } = *self;
        let tests_alpha = self.plane.frame().is_some_and(|frame| self.tests_alpha(|| frame.needs));
        let channels = if tests_alpha { self.channels.with(RANK) } else { self.channels };
        stage!(lanes, Enqueue: enqueue(lanes, screen, channels, columns, rows, self.rasterizer.queue()));
        self.rasterize(tests_alpha);
    }

    /// Whether the materials of a queue must be looked up, given what its meshes need.
    fn tests_alpha(&self, of_meshes: impl Fn() -> Needs) -> bool {
        let Some(&Frame { needs, .. }) = self.plane.frame() else { return false };
        self.peel != Peel::First
            || (needs.alpha_test && of_meshes().alpha_test)
            || (needs.blending && of_meshes().blending)
    }

    fn rasterize(&mut self, tests_alpha: bool) {
        let Self { lanes, screen, channels, plane, peel, .. } = *self;
        let lens = plane.lens.zip(plane.frame());
        let lens = lens.map(|(samples, frame)| LensSamples { samples, uniforms: frame.uniforms });
        let Some(frame) = plane.frame().filter(|_| tests_alpha) else {
            return self.rasterizer.draw(lanes, screen, channels, lens, None, self.tile);
        };
        let blender = self.blender.as_deref_mut().filter(|_| frame.needs.blending);
        let scratch = Scratch { untested: self.untested, coloring: self.coloring, blender };
        let alpha =
            AlphaTest::new((frame, channels), plane.lens, peel, scratch, self.rasterizer.queue());
        let alpha = alpha.is_needed.then_some(&alpha);
        self.rasterizer.draw(lanes, screen, channels, lens, alpha, self.tile);
    }
}
