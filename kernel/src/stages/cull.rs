//! Finds where on the screen each group or cluster can draw, and clips what must be clipped.
//!
//! No box is padded for rounding. Each operation of the transform is monotonic in each operand,
//! rounding included, so the same operations on a box's extremes bound its vertices exactly.

use std::ops::Range;

use super::bin::{Job, Node, Part, Rect, pixels};
use super::frame::{Frame, Instance};
use super::loose::Clipper;
use super::paint::RANK;
use super::transform::{Projected, invert, transform, transform_row};
use crate::lanes::{LANES, Lanes, Line, Table, each, enabled, first_lanes, set_bits, three};
use crate::mesh::Boxes;
use crate::setup::{Placement, View};

/// A group that is wider or taller than this many pixels is binned cluster by cluster, so that
/// those can be sorted by depth.
const SMALL_GROUP: u32 = 128;

/// A cluster that is wider or taller than this is measured by its vertices rather than its box.
/// That costs about as much as visiting one tile in vain.
const SMALL_CLUSTER: u32 = 96;

/// Where 16 boxes fall on the screen.
pub(super) struct Footprints {
    /// Left, top, right and bottom.
    edges: [Line; 4],
    /// The least depth.
    depth: Line,
    /// The boxes that may cover a pixel.
    pub visible: u16,
    /// The boxes that may have vertices that need clipping.
    unsure: u16,
}

impl Footprints {
    /// Projects the first `len` of `boxes`.
    #[inline(always)]
    pub(super) fn new<L: Lanes>(
        lanes: L,
        view: &View,
        placement: &Placement,
        boxes: &Boxes,
        len: usize,
    ) -> Self {
        let [low, high] = each!(is_high in [false, true] => three!(row => {
            let row = &placement.position[row];
            let corner = three!(axis => lanes.load(&boxes.0[usize::from(is_high == (row[axis] > 0.0))][axis]));
            transform_row(row, corner)
        }));

        let [mut left, mut top, mut right, mut bottom] = [low[0], low[1], high[0], high[1]];
        if view.screen.is_perspective() {
            let most = invert(&view.screen, low[2].max(view.near));
            let least = invert(&view.screen, high[2]);
            [left, top] = each!(at in [left, top] => (at * most).min(at * least));
            [right, bottom] = each!(at in [right, bottom] => (at * most).max(at * least));
        }
        let [x, y] = view.center;
        let first = Projected { x: left + x, y: top + y, depth: low[2], nearness: low[2] };
        let last = Projected { x: right + x, y: bottom + y, depth: high[2], nearness: high[2] };
        let sure = (first.is_inside(view) & last.is_inside(view)).bits();

        let ([left, top], [right, bottom]) = view.padded_target();
        let outside = (last.depth.lt(view.near) | first.depth.gt(view.far))
            | (last.x.lt(left) | first.x.gt(right))
            | (last.y.lt(top) | first.y.gt(bottom));
        let [left, top] = pixels(view.screen.size, first.x, first.y);
        let [right, bottom] = pixels(view.screen.size, last.x, last.y);
        let has_pixels = (right.gt(left) & bottom.gt(top)).bits();
        Self {
            edges: each!(edge in [left, top, right, bottom] => edge.store()),
            depth: first.depth.store(),
            visible: first_lanes(len) & (sure & has_pixels | !sure & !outside.bits()),
            unsure: !sure,
        }
    }

    #[inline(always)]
    pub(super) fn rect(&self, lane: usize) -> Rect {
        let [left, top, right, bottom] =
            each!(edge in [0, 1, 2, 3] => self.edges[edge].0[lane] as u32);
        Rect { left, top, right, bottom }
    }

    #[inline(always)]
    pub(super) fn depth(&self, lane: usize) -> f32 {
        self.depth.float(lane)
    }

    #[inline(always)]
    fn is_small(&self, lane: usize, limit: u32) -> bool {
        let rect = self.rect(lane);
        self.unsure >> lane & 1 == 0 && rect.width().max(rect.height()) <= limit
    }
}

/// Bins what can be seen of some of the scene's vectors of group boxes.
#[inline(always)]
pub(super) fn cull<L: Lanes>(lanes: L, frame: &Frame, numbers: Range<usize>, job: &mut Job) {
    let mut table = Table::default();
    for (object, span) in frame.placed.boxes.spans(numbers) {
        let instance = frame.instance(object);
        let clusters = instance.mesh.clusters();
        for vector in span {
            let (boxes, first) = (&clusters.boxes[vector], vector * LANES);
            let len = clusters.groups.len() - first;
            let groups = Footprints::new(lanes, frame.view, instance.placement, boxes, len);
            for lane in set_bits(groups.visible) {
                let group = first + lane;
                if groups.is_small(lane, SMALL_GROUP) && clusters.groups[group].len > 1 {
                    let node = Node::new(instance, group, Part::Group, groups.depth(lane));
                    job.add(node, groups.rect(lane));
                } else {
                    enabled!(lanes, cull_clusters(lanes, frame, instance, group, &mut table, job));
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
    let clusters = Footprints::new(lanes, frame.view, instance.placement, &group.boxes, group.len);
    for lane in set_bits(clusters.visible) {
        if clusters.is_small(lane, SMALL_CLUSTER) {
            let part = Part::Cluster { lane: lane as u8, is_cut: false };
            job.add(Node::new(instance, index, part, clusters.depth(lane)), clusters.rect(lane));
        } else {
            measure_cluster(lanes, frame, instance, (index, lane), table, job);
        }
    }
}

/// Bins a cluster by its vertices that are inside, and clips the triangles that have others.
#[inline(always)]
fn measure_cluster<L: Lanes>(
    lanes: L,
    frame: &Frame,
    instance: Instance,
    (group, lane): (usize, usize),
    table: &mut Table,
    job: &mut Job,
) {
    /// Marks a vertex that is not inside, beside the bits of its outcode.
    const OUTSIDE: i32 = 1 << 8;
    let (view, clusters) = (frame.view, instance.mesh.clusters());
    let cluster = clusters.groups[group].clusters[lane];

    let mut least = [lanes.splat(f32::INFINITY); 3];
    let mut most = [lanes.splat(f32::NEG_INFINITY); 2];
    let mut is_cut = false;
    for (batch, points) in clusters.positions(cluster).enumerate() {
        let points = three!(axis => lanes.load(points[axis]));
        let moved = transform(&instance.placement.position, points);
        let vertices = Projected::new(view, moved);
        let is_inside = vertices.is_inside(view);
        let exists = lanes
            .splat_int(i32::from(cluster.vertices) - (batch * LANES) as i32)
            .gt(lanes.indices());
        let (at, counts) = ([vertices.x, vertices.y, vertices.depth], is_inside & exists);
        least = three!(axis => at[axis].min(least[axis]).when(counts, least[axis]));
        most = each!(axis in [0, 1] => at[axis].max(most[axis]).when(counts, most[axis]));
        is_cut |= (exists & !is_inside).any();

        let codes = vertices.outcode(view) | lanes.splat_int(0).when(is_inside, OUTSIDE);
        lanes.fill_table(table, batch, [moved[0], moved[1], moved[2], codes.as_floats()]);
    }

    let [left, top] = pixels(view.screen.size, least[0], least[1]);
    let [right, bottom] = pixels(view.screen.size, most[0], most[1]);
    let [left, top] = each!(edge in [left, top] => edge.to_floats().least() as u32);
    let [right, bottom] = each!(edge in [right, bottom] => edge.to_floats().greatest() as u32);
    let part = Part::Cluster { lane: lane as u8, is_cut };
    job.add(Node::new(instance, group, part, least[2].least()), Rect { left, top, right, bottom });
    if !is_cut {
        return;
    }

    let mut clipper = Clipper::new(frame, instance, frame.planes.with(RANK));
    for (first, (packed, sources)) in (0..).step_by(LANES).zip(clusters.triangles(cluster)) {
        let corners = three!(corner => lanes.look_up(table, packed, corner));
        let [a, b, c] = three!(corner => corners[corner][3].bits());
        let is_cut = (a | b | c).gt(OUTSIDE - 1) & (a & b & c & (OUTSIDE - 1)).eq(0);
        let moved: [[Line; 3]; 3] = three!(corner => three!(axis => corners[corner][axis].store()));
        for lane in set_bits(is_cut.bits() & first_lanes(usize::from(cluster.triangles) - first)) {
            let corners = moved.each_ref().map(|corner| corner.each_ref().map(|at| at.float(lane)));
            clipper.push(lanes, sources[lane], corners, &mut job.pieces);
        }
    }
    clipper.flush(lanes, &mut job.pieces);
}
