//! One thread's way through one tile.

use super::assemble::{Assembler, draw_loose};
use super::bin::{Job, Node, Part, Rect};
use super::cull::Footprints;
use super::frame::{Frame, Instance};
use super::order::Order;
use super::paint::{Planes, RANK};
use super::raster::Rasterizer;
use super::resolve::resolve;
use super::shadow::PixelShadows;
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
    painter: Painter,
}

struct Painter {
    assembler: Assembler,
    raster: Rasterizer,
}

impl Worker {
    pub(super) fn new(screen: Screen) -> Self {
        let painter = Painter { assembler: Assembler::new(), raster: Rasterizer::new(screen) };
        Self { order: Order::default(), painter }
    }

    /// Allocates all that `picture` can need, when no tile has more than `nodes`.
    pub(super) fn prepare(&mut self, picture: &Picture, nodes: usize) {
        self.order.reserve(nodes);
        self.painter.raster.screen = picture.screen;
        self.painter.raster.tile.prepare(&picture.screen, picture.planes.with_ranks());
    }

    #[inline(always)]
    pub(super) fn draw_tile<L: Lanes>(&mut self, lanes: L, picture: &Picture, windows: Windows) {
        let Self { order, painter } = self;
        let nodes = order.near_to_far(picture.jobs, windows.tile);
        painter.raster.tile.move_to(lanes, windows.rect);
        for planes in [picture.planes, picture.planes.with(RANK)] {
            painter.raster.planes = planes;
            painter.draw(lanes, picture, windows.tile, nodes);
            if !std::mem::take(&mut painter.raster.tile.has_tie) {
                break;
            }
            painter.raster.tile.clear(lanes);
        }
        let tile = &mut painter.raster.tile;
        enabled!(lanes, resolve(lanes, &picture.screen, picture.shadows.as_ref(), tile, windows));
    }
}

impl Painter {
    /// Draws all that was binned to `tile`, but gives up at a tie that it cannot break.
    #[inline(always)]
    fn draw<L: Lanes>(&mut self, lanes: L, picture: &Picture, tile: usize, nodes: &[Node]) {
        // Clipped triangles come first: they are close, and hide a lot.
        for job in picture.jobs {
            let columns = match picture.source {
                Source::Scene(_) => &job.pieces[..],
                Source::List(list) => &list.columns[..],
            };
            let rows = job.loose_bins.of(tile);
            if !rows.is_empty() && !self.raster.tile.has_tie {
                enabled!(lanes, draw_loose(lanes, columns, rows, &mut self.raster));
            }
        }
        let Source::Scene(frame) = picture.source else { return };
        for node in nodes {
            if self.raster.tile.has_tie {
                return;
            }
            let Some(rect) = self.visible_part(lanes, node.rect, node.depth) else { continue };
            self.raster.tile.touch(rect);

            let instance = frame.instance(node.object as usize);
            let group = &instance.mesh.clusters().groups[node.group as usize];
            if let Part::Cluster { lane, is_cut } = node.part {
                self.draw_cluster(
                    lanes,
                    frame,
                    instance,
                    group.clusters[usize::from(lane)],
                    is_cut,
                );
                continue;
            }
            let clusters =
                Footprints::new(lanes, frame.view, instance.placement, &group.boxes, group.len);
            for lane in set_bits(clusters.visible) {
                if self.visible_part(lanes, clusters.rect(lane), clusters.depth(lane)).is_some() {
                    self.draw_cluster(lanes, frame, instance, group.clusters[lane], false);
                }
            }
        }
    }

    /// The part of `rect` in the tile, unless all of that is nearer than `depth` already.
    #[inline(always)]
    fn visible_part<L: Lanes>(&mut self, lanes: L, rect: Rect, depth: f32) -> Option<Rect> {
        let Rasterizer { screen, tile, .. } = &mut self.raster;
        let rect = rect.within(tile.rect);
        if rect.is_empty() || tile.hides(lanes, rect, screen.invert(depth)) {
            None
        } else {
            Some(rect)
        }
    }

    #[inline(always)]
    fn draw_cluster<L: Lanes>(
        &mut self,
        lanes: L,
        frame: &Frame,
        instance: Instance,
        cluster: Cluster,
        is_cut: bool,
    ) {
        draw_cluster(lanes, self, frame, instance, cluster, is_cut);
    }
}

/// One copy serves both callers.
fn draw_cluster<L: Lanes>(
    lanes: L,
    painter: &mut Painter,
    frame: &Frame,
    instance: Instance,
    cluster: Cluster,
    is_cut: bool,
) {
    let Painter { assembler, raster } = painter;
    enabled!(lanes, assembler.draw_cluster(lanes, (frame, instance), (cluster, is_cut), raster));
}
