//! One thread's way through one tile.
//!
//! ```text
//! draw the clipped pieces, or the rows of a draw list, that touch the tile
//! for each group or cluster that touches it, from near to far:
//!     skip it if Hi-Z hides its box; of a group, skip each cluster that Hi-Z hides
//!     when eight clusters are waiting: assemble them into a queue, and rasterize that
//! if two triangles tied for a pixel: clear the tile, and draw it again with ranks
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
use crate::lanes::{Lanes, set_bits, stage};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::geometry::assemble::{Assembler, Context, MAX_CLUSTERS, Pending};
use crate::pipeline::geometry::bin::{Node, Part};
use crate::pipeline::geometry::columns::{Columns, enqueue};
use crate::pipeline::geometry::footprint::Footprints;
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::raster::irregular::LensSamples;
use crate::pipeline::raster::queue::CAPACITY;
use crate::pipeline::shade::channels::Channels;
use crate::pipeline::shade::resolve::Resolver;
use crate::rule::Screen;
use crate::scene::mesh::Cluster;

/// A thread's scratch space.
pub(crate) struct Worker {
    order: Order,
    assembler: Box<Assembler>,
    rasterizer: Box<Rasterizer>,
    resolver: Box<Resolver>,
    tile: Box<Tile>,
}

impl Worker {
    pub(crate) fn new() -> Self {
        Self {
            order: Order::default(),
            assembler: zeroed_box(),
            rasterizer: zeroed_box(),
            resolver: zeroed_box(),
            tile: Tile::new(),
        }
    }

    /// Allocates all that `picture` can need, when no tile has more than `nodes`.
    pub(crate) fn prepare(&mut self, picture: &Picture, nodes: usize) {
        self.order.reserve(nodes);
        self.tile.prepare(&picture.screen, picture.channels.with_ranks());
    }

    #[inline(always)]
    pub(crate) fn draw_tile<L: Lanes>(&mut self, lanes: L, picture: &Picture, regions: Regions) {
        let Self { order, assembler, rasterizer, resolver, tile } = self;
        tile.move_to(lanes, regions.rect);
        for channels in [picture.channels, picture.channels.with_ranks()] {
            for plane in picture.planes_of(regions.tile) {
                let screen = plane.frame().map_or(&picture.screen, |frame| &frame.uniforms.screen);
                let nodes = order.near_to_far(plane.binned.jobs, regions.tile);
                let waiting = Waiting::default();
                let mut attempt = Attempt {
                    lanes,
                    screen,
                    channels,
                    plane,
                    assembler,
                    rasterizer,
                    tile,
                    waiting,
                };
                attempt.draw(regions.tile, nodes);
            }
            if !std::mem::take(&mut tile.has_tie) {
                break;
            }
            for row in tile.rows() {
                tile.clear_row(lanes, row, tile.touched_in(lanes, row));
            }
        }
        resolver.resolve(lanes, picture, tile, regions);
    }
}

/// One try at a tile, which is given up at a tie that it has no ranks to break.
struct Attempt<'a, L> {
    lanes: L,
    screen: &'a Screen,
    channels: Channels,
    plane: TilePlane<'a>,
    assembler: &'a mut Assembler,
    rasterizer: &'a mut Rasterizer,
    tile: &'a mut Tile,
    waiting: Waiting,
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
                Geometry::List(list) => &list.columns[..],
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
        let (lanes, context) = (
            self.lanes,
            Context { frame, tile: self.tile.rect, lens: self.plane.lens, channels: self.channels },
        );
        let clusters = &self.waiting.clusters[..std::mem::take(&mut self.waiting.len)];
        self.assembler.assemble(lanes, context, clusters, self.rasterizer.queue());
        self.rasterize();
    }

    fn draw_rows(&mut self, columns: &Columns, rows: &[u32]) {
        let Self { lanes, screen, channels, .. } = *self;
        stage!(lanes, Enqueue: enqueue(lanes, screen, channels, columns, rows, self.rasterizer.queue()));
        self.rasterize();
    }

    fn rasterize(&mut self) {
        let Self { lanes, screen, channels, .. } = *self;
        let lens = self.plane.lens.zip(self.plane.frame());
        let lens = lens.map(|(samples, frame)| LensSamples { samples, uniforms: frame.uniforms });
        self.rasterizer.draw(lanes, screen, channels, lens, self.tile);
    }
}
