//! Runs the stages from `cull` and `bin` on across the threads, and owns their memory.

use arrayvec::ArrayVec;

use super::frame::{Frame, share};
use super::geometry::bin::{Job, Tiling};
use super::geometry::cull::cull;
use super::shade::channels::Channels;
use super::tile::grid::Grid;
use super::tile::picture::{Binned, Geometry, Picture};
use super::tile::regions::Schedule;
use super::tile::worker::Worker;
use crate::lanes::{Simd, stage, with_lanes};
use crate::pool::Pool;
use crate::rule::{LENS_TILE, MAX_PLANES, Screen};
use crate::{DrawList, MAX_THREADS, Target};

/// A thread is worth waking for this many triangles, or eight times as many pixels, or as
/// many in colour: about 100 microseconds of work.
pub(crate) const WORK_PER_THREAD: usize = 8_000;

/// Before the tiles, each thread gets about this many jobs, since they cost unevenly.
const JOBS_PER_THREAD: usize = 4;

/// Every tile looks in the bins of every job, so on many threads more jobs cost more than they gain.
const MOST_BINNING_JOBS: usize = 64;

/// The instructions and the threads that do a frame's work.
pub(crate) struct Executor<'a> {
    pub simd: Simd,
    pub pool: &'a mut Pool,
}

/// What an executor keeps from frame to frame.
#[derive(Default)]
pub(crate) struct Scratch {
    pub jobs: Jobs,
    tiles: Tiles,
}

#[derive(Default)]
pub(crate) struct Jobs(Vec<Job>);

#[derive(Default)]
struct Tiles {
    schedule: Schedule,
    workers: Vec<Worker>,
    /// How many of each were binned to each tile.
    nodes: Vec<u32>,
    rows: Vec<u32>,
}

impl Jobs {
    /// The first `count` jobs, emptied.
    pub(crate) fn take(&mut self, count: usize) -> &mut [Job] {
        self.0.resize_with(self.0.len().max(count), Job::default);
        self.0[..count].iter_mut().for_each(Job::clear);
        &mut self.0[..count]
    }
}

impl Executor<'_> {
    /// Draws a scene, given as a frame for each plane, on to the target's `screen`.
    pub(crate) fn draw_scene(
        &mut self,
        scratch: &mut Scratch,
        screen: Screen,
        channels: Channels,
        frames: &[Frame],
        target: Target,
    ) {
        let placed = frames.first().map(|frame| frame.placed);
        let [triangles, boxes] =
            placed.map_or([0; 2], |it| [it.triangles.total(), it.boxes.total()]);
        let has_color = frames.iter().any(|frame| frame.needs.color);
        let (simd, work) = (self.simd, triangles + screen.pixels() / if has_color { 1 } else { 8 });
        let grid = match frames.iter().any(|frame| frame.lens.is_some()) {
            true => Grid::with_tiles(screen.size, self.threads(work), LENS_TILE),
            false => self.grid(screen, work),
        };
        let count = self.jobs(triangles.max(work / 8)).min(boxes).clamp(1, MOST_BINNING_JOBS);
        let jobs = scratch.jobs.take(frames.len() * count);
        self.pool.for_each_in(&mut [(); MAX_THREADS], jobs, |(), index, job| {
            let frame = &frames[index / count];
            let tiling = Tiling { grid: &grid, screen: &frame.uniforms.screen, lens: frame.lens };
            with_lanes!(simd, lanes => CullGroups: {
                cull(lanes, frame, share(boxes, index % count, count), job);
                stage!(lanes, Bin: job.bin(lanes, tiling, None));
            });
        });

        let planes = frames.iter().zip(jobs.chunks(count));
        let planes = planes.map(|(frame, jobs)| Binned { geometry: Geometry::Scene(frame), jobs });
        let planes: ArrayVec<_, MAX_PLANES> = planes.collect();
        self.draw_tiles(
            &mut scratch.tiles,
            grid,
            &Picture { screen, channels, planes: &planes },
            target,
        );
    }

    pub(crate) fn rasterize_list(
        &mut self,
        scratch: &mut Scratch,
        screen: Screen,
        channels: Channels,
        list: &DrawList,
        target: Target,
    ) {
        let (simd, count) = (self.simd, self.jobs(list.len()).min(MOST_BINNING_JOBS));
        let grid = self.grid(screen, list.len() + screen.pixels() / 8);
        let jobs = scratch.jobs.take(count);
        self.pool.for_each_in(&mut [(); MAX_THREADS], jobs, |(), index, job| {
            let rows = share(list.len(), index, count);
            let tiling = Tiling { grid: &grid, screen: &screen, lens: None };
            with_lanes!(simd, lanes => Bin: job.bin(lanes, tiling, Some((list, rows))));
        });
        let planes = &[Binned { geometry: Geometry::List(list), jobs }];
        let picture = Picture { screen, channels, planes };
        self.draw_tiles(&mut scratch.tiles, grid, &picture, target);
    }

    fn draw_tiles(&mut self, tiles: &mut Tiles, grid: Grid, picture: &Picture, target: Target) {
        let Tiles { schedule, workers, nodes, rows } = tiles;
        for counts in [&mut *nodes, &mut *rows] {
            counts.clear();
            counts.resize(grid.len(), 0);
        }
        for job in picture.planes.iter().flat_map(|plane| plane.jobs) {
            job.node_bins.count_into(nodes);
            job.row_bins.count_into(rows);
        }
        // One thread does best to keep to neighbouring tiles, which share clusters.
        schedule.plan(grid, |tile| {
            if grid.threads > 1 { 32 * nodes[tile] as usize + rows[tile] as usize } else { 0 }
        });
        let (simd, most_nodes) = (self.simd, nodes.iter().copied().fold(0, u32::max) as usize);
        let threads = grid.threads.min(grid.len());
        workers.resize_with(workers.len().max(threads), Worker::new);
        let workers = &mut workers[..threads];
        workers.iter_mut().for_each(|worker| worker.prepare(picture, most_nodes));
        schedule.for_each((self.pool, workers), grid, target, |worker, regions| {
            with_lanes!(simd, lanes => DrawTile: worker.draw_tile(lanes, picture, regions));
        });
    }

    fn grid(&self, screen: Screen, work: usize) -> Grid {
        Grid::new(screen.size, self.threads(work), self.pool.is_eager)
    }

    /// How many threads `work`, counted in triangles, is worth.
    fn threads(&self, work: usize) -> usize {
        (work / self.pool.grain(WORK_PER_THREAD)).clamp(1, self.pool.threads())
    }

    /// How many jobs `work` is cut into.
    pub(crate) fn jobs(&self, work: usize) -> usize {
        match self.threads(work) {
            1 => 1,
            threads => threads * JOBS_PER_THREAD,
        }
    }
}
