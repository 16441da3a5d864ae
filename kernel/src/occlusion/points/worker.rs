//! Draws a scene on to one neighbourhood of points.
//!
//! Clusters are taken nearest first, and one is skipped unless a point behind it is still thought
//! to be visible. So the back of an object, and all that is far from any point, costs little.

use super::grid::{Grid, halve};
use super::queue::{Occluders, Queue, Targets};
use super::rule::{Face, Occluder, Sample};
use crate::lanes::{Floats, LANES, Lanes, Table, each, first_lanes, set_bits, stage, three};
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
                if self.has_points_behind(lanes, &candidate) {
                    let (mesh, placement) = (&*scene.objects[object].mesh, &placements[object]);
                    let targets =
                        Targets { samples, cutouts: Cutouts::of(scene, mesh, face, placement) };
                    stage!(lanes, SetUpOccluders: self.draw(lanes, face, placement, mesh, cluster, targets));
                    samples = self.grid.drop_hidden(samples);
                }
            }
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
    fn has_points_behind<L: Lanes>(&self, lanes: L, candidate: &Candidate) -> bool {
        let (&Candidate { low, high, nearness, .. }, points) = (candidate, self.grid.points());
        for run in self.grid.runs(low, high) {
            for first in run.step_by(LANES) {
                let [x, y, q] = points.load(lanes, first);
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
        mut targets: Targets,
    ) {
        let uniforms = &face.uniforms;
        for (batch, positions) in mesh.clusters().positions(lanes, cluster).enumerate() {
            let moved =
                transform(&placement.position, three!(axis => lanes.load_first(positions[axis])));
            let (at, [u, v, depth]) = (Projected::new(uniforms, moved), moved);
            let reach = (u.abs() + v.abs()) * face.per_focal + depth.abs();
            let reach = reach.when(at.is_inside(uniforms), f32::INFINITY);
            lanes.fill_table(&mut self.table, batch, [at.x, at.y, at.nearness, reach]);
        }

        let [scale, base] = face.margin(placement);
        for (batch, (triangles, sources)) in mesh.clusters().triangles(lanes, cluster).enumerate() {
            let present = first_lanes(usize::from(cluster.triangles) - LANES * batch);
            let corners = three!(corner => lanes.look_up(&self.table, triangles, corner));
            let [x, y, q, reach] =
                each!(it in [0, 1, 2, 3] => three!(corner => corners[corner][it]));
            let [_, reach] = range(reach);
            let is_whole = reach.lt(f32::INFINITY).bits();
            let (occluders, facing) = set_up(face, placement, [x, y, q], reach * scale + base);
            self.queue.push(
                lanes,
                occluders,
                sources,
                present & is_whole & facing,
                &mut self.grid,
                &mut targets,
            );
            for lane in set_bits(present & !is_whole) {
                let (pieces, present) = cut(face, placement, mesh.corners(sources[lane] as usize));
                stage!(lanes, QueuePieces: self.queue.push(lanes, pieces, &[sources[lane]; LANES], present, &mut self.grid, &mut targets));
            }
        }
        self.queue.finish(lanes, &mut self.grid, &mut targets);
    }
}

#[inline(always)]
fn project<L: Lanes>(lanes: L, face: &Face, placement: &Placement, boxes: &Boxes) -> Footprints<L> {
    let corners = each!(side in [0, 1] => three!(axis => lanes.load(&boxes.0[side][axis])));
    stage!(lanes, ProjectClusters: Footprints::new(&face.uniforms, &placement.position, corners))
}

/// `Face::occluder` in lanes, and which of the triangles are not culled.
#[inline(always)]
fn set_up<L: Lanes>(
    face: &Face,
    placement: &Placement,
    [x, y, q]: [[Floats<L>; 3]; 3],
    margin: Floats<L>,
) -> (Occluders, u16) {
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
    let lines = each!(it in [x, y, nearness] => {
        let [a, b, c] = it;
        [a.store(), b.when(is_positive, c).store(), c.when(is_positive, b).store()]
    });
    (Occluders(lines), is_facing(area, one * placement.culled_sign).bits())
}

/// The pieces of a triangle that needs clipping, and the lanes that they are in.
#[inline(never)]
fn cut(face: &Face, placement: &Placement, corners: [[f32; 3]; 3]) -> (Occluders, u16) {
    let (mut pieces, mut count) = (Occluders::default(), 0);
    face.for_each_occluder(placement, corners, |Occluder { x, y, nearness }| {
        let values = [x, y, nearness];
        for (line, value) in pieces.0.as_flattened_mut().iter_mut().zip(values.as_flattened()) {
            line.0[count] = bytemuck::cast(*value);
        }
        count += 1;
    });
    (pieces, first_lanes(count))
}
