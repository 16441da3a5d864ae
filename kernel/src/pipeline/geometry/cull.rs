//! Finds the groups and clusters that are in view, and sends on what must be clipped.
//!
//! A mesh is a tree of boxes with 16 children each, so one vector tests one node's children. This stage
//! goes only as deep as it must to say which tiles something touches:
//!
//! ```text
//! a group that is small on the screen       is binned whole, and opened by the tiles that it touches
//! a cluster that is small                   is binned by its box
//! a cluster that is large, or too close     is binned by its projected vertices
//!     and its triangles that cross a plane  are clipped here, once for all tiles
//! ```
//!
//! What is hidden is not known yet. The tiles find that out as they draw.

use std::ops::Range;

use super::bin::{Job, Node, Part};
use super::clip::Clipper;
use super::columns::Columns;
use super::footprint::Footprints;
use super::transform::{Projected, transform};
use crate::lanes::{LANES, Lanes, Table, each, first_lanes, set_bits, stage, three};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::shade::channels::RANK;
use crate::pipeline::tile::rect::{Rect, pixels_under};
use crate::scene::mesh::Cluster;

/// A group that is wider or taller than this many pixels is binned cluster by cluster, so that
/// those can be sorted by depth.
const SMALL_GROUP: u32 = 128;

/// A cluster that is wider or taller than this is measured by its vertices rather than its box.
/// That costs about as much as visiting one tile in vain.
const SMALL_CLUSTER: u32 = 96;

/// Marks a vertex that is not inside, beside the bits of its outcode.
const OUTSIDE: i32 = 1 << 8;

/// Bins what can be seen of some of the scene's vectors of group boxes.
#[inline(always)]
pub(crate) fn cull<L: Lanes>(lanes: L, frame: &Frame, numbers: Range<usize>, job: &mut Job) {
    let mut table = Table::default();
    for (object, span) in frame.placed.boxes.spans(numbers) {
        let instance = frame.instance(object);
        let clusters = instance.mesh.clusters();
        for vector in span {
            let (boxes, first) = (&clusters.boxes[vector], vector * LANES);
            let len = clusters.groups.len() - first;
            let groups = Footprints::new(lanes, frame.uniforms, instance.placement, boxes, len);
            for lane in set_bits(groups.visible) {
                let group = first + lane;
                // A lone cluster has its group's box.
                let (part, limit) = match clusters.groups[group].len {
                    1 => (Part::Cluster { lane: 0, is_cut: false }, SMALL_CLUSTER),
                    _ => (Part::Group, SMALL_GROUP),
                };
                if groups.is_small(lane, limit) {
                    let node = Node::new(instance, group, part, groups.depth(lane));
                    job.add(node, groups.rect(lane));
                } else {
                    stage!(lanes, CullClusters: cull_clusters(lanes, frame, instance, group, &mut table, job));
                }
            }
        }
    }
}

#[inline(always)]
fn cull_clusters<L: Lanes>(
    lanes: L,
    frame: &Frame,
    instance: Instance,
    index: usize,
    table: &mut Table,
    job: &mut Job,
) {
    let group = &instance.mesh.clusters().groups[index];
    let clusters =
        Footprints::new(lanes, frame.uniforms, instance.placement, &group.boxes, group.len);
    for lane in set_bits(clusters.visible) {
        if clusters.is_small(lane, SMALL_CLUSTER) {
            let part = Part::Cluster { lane: lane as u8, is_cut: false };
            job.add(Node::new(instance, index, part, clusters.depth(lane)), clusters.rect(lane));
        } else {
            let cluster = Measured { frame, instance, cluster: group.clusters[lane] };
            let (rect, depth, is_cut) = cluster.measure(lanes, table);
            job.add(
                Node::new(instance, index, Part::Cluster { lane: lane as u8, is_cut }, depth),
                rect,
            );
            if is_cut {
                cluster.clip(lanes, table, &mut job.pieces);
            }
        }
    }
}

/// A cluster that is too large, or too close, to be judged by its box.
#[derive(Clone, Copy)]
struct Measured<'a> {
    frame: &'a Frame<'a>,
    instance: Instance<'a>,
    cluster: Cluster,
}

impl Measured<'_> {
    /// Returns the pixels and the least depth of the vertices that are inside, and whether there
    /// are others. Leaves each vertex's u, v, depth and outcode in `table`.
    #[inline(always)]
    fn measure<L: Lanes>(self, lanes: L, table: &mut Table) -> (Rect, f32, bool) {
        let (uniforms, Instance { mesh, placement, .. }) = (self.frame.uniforms, self.instance);
        let mut least = [lanes.splat(f32::INFINITY); 3];
        let mut most = [lanes.splat(f32::NEG_INFINITY); 2];
        let mut is_cut = false;
        for (batch, points) in mesh.clusters().positions(lanes, self.cluster).enumerate() {
            let moved =
                transform(&placement.position, three!(axis => lanes.load_first(points[axis])));
            let vertices = Projected::new(uniforms, moved);
            let is_inside = vertices.is_inside(uniforms);
            let exists = lanes.first(usize::from(self.cluster.vertices) - batch * LANES);
            let (at, counts) = ([vertices.x, vertices.y, vertices.depth], is_inside & exists);
            least = three!(axis => at[axis].min(least[axis]).when(counts, least[axis]));
            most = each!(axis in [0, 1] => at[axis].max(most[axis]).when(counts, most[axis]));
            is_cut |= (exists & !is_inside).any();

            let codes = vertices.outcode(uniforms) | lanes.splat_int(0).when(is_inside, OUTSIDE);
            lanes.fill_table(table, batch, [moved[0], moved[1], moved[2], codes.as_floats()]);
        }

        let [left, top, right, bottom] = pixels_under(&uniforms.screen, [least[0], least[1]], most);
        let [left, top] = each!(edge in [left, top] => edge.to_floats().least() as u32);
        let [right, bottom] = each!(edge in [right, bottom] => edge.to_floats().greatest() as u32);
        (Rect { left, top, right, bottom }, least[2].least(), is_cut)
    }

    /// Adds to `pieces` what is left of the triangles that are not wholly inside.
    #[inline(always)]
    fn clip<L: Lanes>(self, lanes: L, table: &Table, pieces: &mut Columns) {
        let Self { frame, instance, cluster } = self;
        let mut clipper = Clipper::new(frame, instance, frame.channels.with(RANK));
        for (batch, (packed, sources)) in
            instance.mesh.clusters().triangles(lanes, cluster).enumerate()
        {
            let corners = three!(corner => lanes.look_up(table, packed, corner));
            let [a, b, c] = three!(corner => corners[corner][3].bits());
            let is_cut = (a | b | c).gt(OUTSIDE - 1) & (a & b & c & (OUTSIDE - 1)).eq(0);
            let exists = first_lanes(usize::from(cluster.triangles) - batch * LANES);
            let moved = three!(corner => three!(axis => corners[corner][axis].store()));
            clipper.clip(lanes, sources, &moved, is_cut.bits() & exists, pieces);
        }
        clipper.flush(lanes, pieces);
    }
}
