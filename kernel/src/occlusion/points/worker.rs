//! Draws a scene on to one neighbourhood of points.
//!
//! Clusters are taken nearest first, and one is skipped unless a point behind it is still thought
//! to be visible. So the back of an object, and all that is far from any point, costs little.

use super::grid::{Grid, halve};
use super::queue::{Occluders, Queue, Targets};
use super::rule::{Face, Occluder, Sample};
use crate::lanes::{
    Floats, LANES, Lanes, Table, Vector, each, first_lanes, set_bits, stage, three,
};
use crate::occlusion::footprint::Footprints;
use crate::pipeline::geometry::snap::is_facing;
use crate::pipeline::geometry::transform::{Projected, invert, range, transform};
use crate::reference::occlusion::Cutouts;
use crate::rule::Placement;
use crate::scene::mesh::{Boxes, Cluster};
use crate::{Mesh, Scene};

/// A cluster whose box touches the grid.
#[derive(Clone, Copy)]
struct Candidate {
    object: usize,
    cluster: Cluster,
    low: [f32; 2],
    high: [f32; 2],
    /// The greatest of its box.
    nearness: f32,
}

/// One thread's memory.
#[derive(Default)]
pub(super) struct Worker {
    grid: Grid,
    candidates: Vec<Candidate>,
    /// The x, y, nearness and reach of a cluster's vertices. The reach of one that needs clipping
    /// is infinite.
    table: Table,
    queue: Queue,
}

impl Worker {
    /// Marks those of `samples` that the scene hides.
    #[inline(always)]
    pub(super) fn hide<L: Lanes>(
        &mut self,
        lanes: L,
        scene: &Scene,
        face: &Face,
        placements: &[Placement],
        samples: &mut [Sample],
    ) {
        let (mut whole, mut later) = (Some(samples), Vec::new());
        while let Some(mut samples) = whole.take().or_else(|| later.pop()) {
            self.grid.fill(samples);
            if self.grid.is_crowded()
                && let Some(middle) = halve(samples)
            {
                later.extend(<[_; 2]>::from(samples.split_at_mut(middle)));
                continue;
            }
            self.candidates.clear();
            for (index, (object, placement)) in scene.objects.iter().zip(placements).enumerate() {
                self.find_candidates(lanes, face, placement, &object.mesh, index);
            }
            self.candidates.sort_unstable_by(|a, b| b.nearness.total_cmp(&a.nearness));
            for next in 0..self.candidates.len() {
                let candidate @ Candidate { object, cluster, .. } = self.candidates[next];
                if let Some(after) = self.candidates.get(next + 1) {
                    scene.objects[after.object].mesh.clusters().prefetch(after.cluster, true);
                }
                if self.has_points_behind(lanes.native(), &candidate) {
                    let (mesh, placement) = (&*scene.objects[object].mesh, &placements[object]);
                    let cutouts = Cutouts::of(scene, mesh, face, placement);
                    stage!(lanes, SetUpOccluders: self.draw(lanes, face, placement, mesh, cluster, cutouts));
                    samples = self.grid.drop_hidden(samples);
                }
            }
            self.grid.report(samples);
        }
    }

    #[inline(always)]
    fn find_candidates<L: Lanes>(
        &mut self,
        lanes: L,
        face: &Face,
        placement: &Placement,
        mesh: &Mesh,
        object: usize,
    ) {
        let (clusters, grid, uniforms) = (mesh.clusters(), &self.grid, &face.uniforms);
        for (boxes, groups) in clusters.boxes.iter().zip(clusters.groups.chunks(LANES)) {
            let touching = project(lanes, face, placement, boxes).touching(grid.low, grid.high);
            for group in set_bits(touching & first_lanes(groups.len())) {
                let group = &groups[group];
                let found = project(lanes, face, placement, &group.boxes);
                let nearness = invert(&uniforms.screen, found.depth.max(uniforms.near));
                let [left, top, right, bottom, nearness] = each!(
                    it in [found.low[0], found.low[1], found.high[0], found.high[1], nearness]
                        => it.store::<[f32; LANES]>()
                );
                for lane in set_bits(found.touching(grid.low, grid.high) & first_lanes(group.len)) {
                    self.candidates.push(Candidate {
                        object,
                        cluster: group.clusters[lane],
                        low: [left[lane], top[lane]],
                        high: [right[lane], bottom[lane]],
                        nearness: nearness[lane],
                    });
                }
            }
        }
    }

    /// Whether a point that nothing has hidden yet is behind the front of a cluster's box.
    #[inline(always)]
    fn has_points_behind<L: Vector>(&self, lanes: L, candidate: &Candidate) -> bool {
        let (&Candidate { low, high, nearness, .. }, points) = (candidate, self.grid.points());
        for run in self.grid.runs(low, high) {
            for first in run.step_by(L::WIDTH) {
                let [x, y, q, _] = points.load(lanes, first);
                let is_under = (x.ge(low[0]) & x.le(high[0])) & (y.ge(low[1]) & y.le(high[1]));
                if (is_under & q.lt(nearness)).any() {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        face: &Face,
        placement: &Placement,
        mesh: &Mesh,
        cluster: Cluster,
        cutouts: Option<Cutouts>,
    ) {
        let (uniforms, native, width) = (&face.uniforms, lanes.native(), L::Native::WIDTH);
        for (batch, positions) in mesh.clusters().positions(native, cluster).enumerate() {
            let moved =
                transform(&placement.position, three!(axis => native.load_first(positions[axis])));
            let (at, [u, v, depth]) = (Projected::new(uniforms, moved), moved);
            let reach = (u.abs() + v.abs()) * face.per_focal + depth.abs();
            let reach = reach.when(at.is_inside(uniforms), f32::INFINITY);
            native.fill_table(&mut self.table, batch, [at.x, at.y, at.nearness, reach]);
        }

        let [scale, base] = face.margin(placement);
        let mut targets = Targets { grid: &mut self.grid, cutouts };
        for (batch, (triangles, sources)) in mesh.clusters().triangles(native, cluster).enumerate()
        {
            let present = first_lanes((usize::from(cluster.triangles) - width * batch).min(width));
            let corners = three!(corner => native.look_up(&self.table, triangles, corner));
            let [x, y, q, reach] =
                each!(it in [0, 1, 2, 3] => three!(corner => corners[corner][it]));
            let [_, reach] = range(reach);
            let is_whole = reach.lt(f32::INFINITY).bits();
            let (occluders, facing) = set_up(face, placement, [x, y, q], reach * scale + base);
            self.queue.push(lanes, occluders, sources, present & is_whole & facing, &mut targets);
            for source in set_bits(present & !is_whole).map(|lane| sources[lane]) {
                face.for_each_occluder(placement, mesh.corners(source as usize), |piece| {
                    push_piece(lanes, &mut self.queue, piece, source, &mut targets);
                });
            }
        }
        self.queue.finish(lanes, &mut targets);
    }
}

#[inline(always)]
fn project<L: Lanes>(lanes: L, face: &Face, placement: &Placement, boxes: &Boxes) -> Footprints<L> {
    let corners = each!(side in [0, 1] => three!(axis => lanes.load(&boxes.0[side][axis])));
    stage!(lanes, ProjectClusters: Footprints::new(&face.uniforms, &placement.position, corners))
}

/// `Face::occluder` in lanes, and which of the triangles are not culled.
#[inline(always)]
fn set_up<L: Vector>(
    face: &Face,
    placement: &Placement,
    [x, y, q]: [[Floats<L>; 3]; 3],
    margin: Floats<L>,
) -> (Occluders<L>, u16) {
    let one = margin.lanes.splat(1.0);
    let [dx, dy, dq] = each!(it in [x, y, q] => [it[1] - it[0], it[2] - it[0]]);
    let area = dx[0] * dy[1] - dx[1] * dy[0];
    let per_area = one / area;
    let across = (dq[0] * dy[1] - dq[1] * dy[0]) * per_area;
    let down = (dq[1] * dx[0] - dq[0] * dx[1]) * per_area;
    let sideways = (across.abs() + down.abs()) * face.focal;
    let nearness = if face.uniforms.screen.is_perspective() {
        let length = sideways + (q[0] - across * x[0] - down * y[0]).abs();
        let scale = one / (margin * length + 1.0);
        three!(corner => q[corner] * scale)
    } else {
        three!(corner => q[corner] - margin * (sideways + 1.0))
    };
    let is_positive = area.gt(0.0);
    let occluders = each!(it in [x, y, nearness] => {
        let [a, b, c] = it;
        [a, b.when(is_positive, c), c.when(is_positive, b)]
    });
    (occluders, is_facing(area, one * placement.culled_sign).bits())
}

/// Queues one piece of a triangle that needed clipping.
fn push_piece<L: Lanes>(
    lanes: L,
    queue: &mut Queue,
    piece: Occluder,
    source: u32,
    targets: &mut Targets,
) {
    stage!(lanes, QueuePiece: {
        let occluders =
            each!(it in [piece.x, piece.y, piece.nearness] => three!(k => lanes.native().splat(it[k])));
        queue.push(lanes, occluders, &[source; LANES], 1, targets);
    });
}
