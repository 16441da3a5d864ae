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
use super::rect::Rect;
use super::regions::Regions;
use crate::DrawList;
use crate::lanes::{Lanes, set_bits, stage};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::geometry::assemble::{Assembler, Context, MAX_CLUSTERS, Pending};
use crate::pipeline::geometry::bin::{Job, Node, Part};
use crate::pipeline::geometry::columns::{Columns, enqueue};
use crate::pipeline::geometry::footprint::Footprints;
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::raster::queue::CAPACITY;
use crate::pipeline::shade::channels::Channels;
use crate::pipeline::shade::resolve::resolve;
use crate::pipeline::shade::shadow::{PixelShadows, Probes};
use crate::rule::Screen;
use crate::scene::mesh::Cluster;

/// Where the binned triangles come from.
#[derive(Clone, Copy)]
pub(crate) enum Geometry<'a> {
    Scene(&'a Frame<'a>),
    List(&'a DrawList),
}

/// What is the same for all tiles of a picture.
pub(crate) struct Picture<'a> {
    pub screen: Screen,
    pub channels: Channels,
    pub geometry: Geometry<'a>,
    pub jobs: &'a [Job],
    pub shadows: Option<PixelShadows<'a>>,
}

/// A thread's scratch space.
pub(crate) struct Worker {
    order: Order,
    assembler: Box<Assembler>,
    rasterizer: Box<Rasterizer>,
    probes: Box<Probes>,
    tile: Box<Tile>,
}

impl Worker {
    pub(crate) fn new() -> Self {
        Self {
            order: Order::default(),
            assembler: zeroed_box(),
            rasterizer: zeroed_box(),
            probes: zeroed_box(),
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
        let Self { order, assembler, rasterizer, probes, tile } = self;
        let nodes = order.near_to_far(picture.jobs, regions.tile);
        tile.move_to(lanes, regions.rect);
        for channels in [picture.channels, picture.channels.with_ranks()] {
            let (screen, waiting) = (&picture.screen, Waiting::default());
            let mut attempt =
                Attempt { lanes, screen, channels, assembler, rasterizer, tile, waiting };
            attempt.draw(picture, regions.tile, nodes);
            if !std::mem::take(&mut tile.has_tie) {
                break;
            }
            for row in tile.rows() {
                tile.clear_row(lanes, row, tile.touched_in(lanes, row));
            }
        }
        let shadows = picture.shadows.as_ref().zip(Some(&mut **probes));
        resolve(lanes, &picture.screen, shadows, tile, regions);
    }
}

/// One try at a tile, which is given up at a tie that it has no ranks to break.
struct Attempt<'a, L> {
    lanes: L,
    screen: &'a Screen,
    channels: Channels,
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
    fn draw(&mut self, picture: &Picture, tile: usize, nodes: &[Node]) {
        // Clipped triangles come first: they are close, and hide a lot.
        for job in picture.jobs {
            let columns = match picture.geometry {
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
        if let Geometry::Scene(frame) = picture.geometry {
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
        let rect = rect.within(self.tile.rect);
        let Tile { hi_z, nearness, .. } = self.tile;
        rect.is_empty() || hi_z.hides(self.lanes, nearness, rect, self.screen.invert(depth))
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
        let (lanes, context) =
            (self.lanes, Context { frame, tile: self.tile.rect, channels: self.channels });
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
        self.rasterizer.draw(lanes, screen, channels, self.tile);
    }
}
