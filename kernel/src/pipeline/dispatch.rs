//! Runs the stages from `cull` and `bin` on across the threads, and owns their memory.

use super::frame::{Frame, share};
use super::geometry::bin::Job;
use super::geometry::cull::cull;
use super::shade::channels::Channels;
use super::shade::shadow::PixelShadows;
use super::tile::grid::Grid;
use super::tile::regions::Schedule;
use super::tile::worker::{Geometry, Picture, Worker};
use crate::lanes::{Simd, stage, with_lanes};
use crate::pool::Pool;
use crate::rule::Screen;
use crate::{DrawList, Target};

/// A thread is worth waking for this many triangles, or eight times as many pixels: some tens
/// of microseconds of work.
pub(crate) const WORK_PER_THREAD: usize = 16_000;

/// Before the tiles, each thread gets about this many jobs, since they cost unevenly.
const JOBS_PER_THREAD: usize = 4;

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
    pub(crate) fn draw_scene(
        &mut self,
        scratch: &mut Scratch,
        frame: &Frame,
        shadows: Option<PixelShadows>,
        target: Target,
    ) {
        let (simd, screen) = (self.simd, frame.uniforms.screen);
        let work = frame.placed.triangles.total() + screen.pixels() / 8;
        let (grid, boxes) = (self.grid(screen, work), frame.placed.boxes.total());
        let count = self.jobs(work).min(boxes).max(1);
        let jobs = scratch.jobs.take(count);
        self.pool.for_each(jobs.iter_mut().enumerate(), |(index, job)| {
            with_lanes!(simd, lanes => CullGroups: {
                cull(lanes, frame, share(boxes, index, count), job);
                stage!(lanes, Bin: job.bin(lanes, &grid, None));
            });
        });
        let (channels, geometry) = (frame.channels, Geometry::Scene(frame));
        self.draw_tiles(
            &mut scratch.tiles,
            grid,
            &Picture { screen, channels, geometry, jobs, shadows },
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
        let (simd, count) = (self.simd, self.jobs(list.len()));
        let grid = self.grid(screen, list.len() + screen.pixels() / 8);
        let jobs = scratch.jobs.take(count);
        self.pool.for_each(jobs.iter_mut().enumerate(), |(index, job)| {
            let rows = share(list.len(), index, count);
            with_lanes!(simd, lanes => Bin: job.bin(lanes, &grid, Some((list, rows))));
        });
        let picture =
            Picture { screen, channels, geometry: Geometry::List(list), jobs, shadows: None };
        self.draw_tiles(&mut scratch.tiles, grid, &picture, target);
    }

    fn draw_tiles(&mut self, tiles: &mut Tiles, grid: Grid, picture: &Picture, target: Target) {
        let (simd, mut most_nodes) = (self.simd, 0);
        let regions = tiles.schedule.regions(grid, target, &mut |tile| {
            let nodes = picture.jobs.iter().map(|job| job.node_bins.of(tile).len()).sum();
            let rows: usize = picture.jobs.iter().map(|job| job.row_bins.of(tile).len()).sum();
            most_nodes = most_nodes.max(nodes);
            // One thread does best to keep to neighbouring tiles, which share clusters.
            if grid.threads > 1 { 32 * nodes + rows } else { 0 }
        });
        let threads = grid.threads.min(grid.len());
        tiles.workers.resize_with(tiles.workers.len().max(threads), Worker::new);
        let workers = &mut tiles.workers[..threads];
        workers.iter_mut().for_each(|worker| worker.prepare(picture, most_nodes));
        self.pool.for_each_with(workers, regions, |worker, regions| {
            with_lanes!(simd, lanes => VisitNodes: worker.draw_tile(lanes, picture, regions));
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
