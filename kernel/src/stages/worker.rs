//! One thread's way through one tile.

use bytemuck::zeroed_box;

use super::assemble::{Assembler, MAX_CLUSTERS, Pending, Subject};
use super::bin::{Job, Node, Part};
use super::footprint::Footprints;
use super::frame::{Frame, Instance};
use super::loose::{Columns, enqueue};
use super::order::Order;
use super::paint::Planes;
use super::queue::CAPACITY;
use super::raster::Rasterizer;
use super::rect::Rect;
use super::resolve::resolve;
use super::shadow::{PixelShadows, Probes};
use super::tile::Tile;
use super::tiling::Windows;
use crate::DrawList;
use crate::lanes::{Lanes, enabled, set_bits};
use crate::mesh::Cluster;
use crate::setup::Screen;

/// Where the binned triangles come from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Scene(&'a Frame<'a>),
    List(&'a DrawList),
}

/// What is the same for all tiles of a picture.
pub(super) struct Picture<'a> {
    pub screen: Screen,
    pub planes: Planes,
    pub source: Source<'a>,
    pub jobs: &'a [Job],
    pub shadows: Option<PixelShadows<'a>>,
}

/// A thread's scratch space.
pub(super) struct Worker {
    order: Order,
    assembler: Box<Assembler>,
    rasterizer: Box<Rasterizer>,
    probes: Box<Probes>,
    tile: Box<Tile>,
}

impl Worker {
    pub(super) fn new() -> Self {
        Self {
            order: Order::default(),
            assembler: zeroed_box(),
            rasterizer: zeroed_box(),
            probes: zeroed_box(),
            tile: Tile::new(),
        }
    }

    /// Allocates all that `picture` can need, when no tile has more than `nodes`.
    pub(super) fn prepare(&mut self, picture: &Picture, nodes: usize) {
        self.order.reserve(nodes);
        self.tile.prepare(&picture.screen, picture.planes.with_ranks());
    }

    #[inline(always)]
    pub(super) fn draw_tile<L: Lanes>(&mut self, lanes: L, picture: &Picture, windows: Windows) {
        let Self { order, assembler, rasterizer, probes, tile } = self;
        let nodes = order.near_to_far(picture.jobs, windows.tile);
        tile.move_to(lanes, windows.rect);
        for planes in [picture.planes, picture.planes.with_ranks()] {
            let (screen, waiting) = (&picture.screen, Waiting::default());
            let mut pass = Pass { lanes, screen, planes, assembler, rasterizer, tile, waiting };
            pass.draw(picture, windows.tile, nodes);
            if !std::mem::take(&mut tile.has_tie) {
                break;
            }
            for row in tile.rows() {
                tile.clear_row(lanes, row, tile.touched_in(lanes, row));
            }
        }
        let shadows = picture.shadows.as_ref().zip(Some(&mut **probes));
        resolve(lanes, &picture.screen, shadows, tile, windows);
    }
}

/// One try at a tile, which is given up at a tie that it has no ranks to break.
struct Pass<'a, L> {
    lanes: L,
    screen: &'a Screen,
    planes: Planes,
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

impl<L: Lanes> Pass<'_, L> {
    #[inline(always)]
    fn draw(&mut self, picture: &Picture, tile: usize, nodes: &[Node]) {
        // Clipped triangles come first: they are close, and hide a lot.
        for job in picture.jobs {
            let columns = match picture.source {
                Source::Scene(_) => &job.pieces[..],
                Source::List(list) => &list.columns[..],
            };
            for rows in job.loose_bins.of(tile).chunks(CAPACITY) {
                if self.tile.has_tie {
                    return;
                }
                self.draw_loose(columns, rows);
            }
        }
        if let Source::Scene(frame) = picture.source {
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
        let clusters =
            Footprints::new(self.lanes, frame.view, instance.placement, &group.boxes, group.len);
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
        rect.is_empty() || self.tile.hides(self.lanes, rect, self.screen.invert(depth))
    }

    #[inline(always)]
    fn add(&mut self, frame: &Frame, instance: Instance, cluster: Cluster, is_cut: bool) {
        instance.mesh.clusters().prefetch(cluster, !self.planes.is_plain());
        self.waiting.clusters[self.waiting.len] =
            Pending { object: instance.index, cluster, is_cut };
        self.waiting.len += 1;
        if self.waiting.len == MAX_CLUSTERS {
            self.draw_waiting(frame);
        }
    }

    fn draw_waiting(&mut self, frame: &Frame) {
        let (lanes, subject) =
            (self.lanes, Subject { frame, tile: self.tile.rect, planes: self.planes });
        let clusters = &self.waiting.clusters[..std::mem::take(&mut self.waiting.len)];
        enabled!(lanes, self.assembler.assemble(lanes, subject, clusters, self.rasterizer.queue()));
        self.rasterize();
    }

    fn draw_loose(&mut self, columns: &Columns, rows: &[u32]) {
        let Self { lanes, screen, planes, .. } = *self;
        enabled!(lanes, enqueue(lanes, screen, planes, columns, rows, self.rasterizer.queue()));
        self.rasterize();
    }

    fn rasterize(&mut self) {
        let Self { lanes, screen, planes, .. } = *self;
        enabled!(lanes, self.rasterizer.draw(lanes, screen, planes, self.tile));
    }
}
