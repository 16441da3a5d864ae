//! Runs the stages in order, on the threads, and owns their memory.

use super::bin::Job;
use super::cull::cull;
use super::frame::{Frame, Placed, share};
use super::list::list_triangles;
use super::paint::{INCIDENCE, LUMA, Planes};
use super::shadow::{PixelShadows, ShadowMap, Texels, light_faces};
use super::tiling::{Grid, Schedule};
use super::worker::{Picture, Source, Worker};
use crate::lanes::{Simd, with_lanes};
use crate::pool::Pool;
use crate::setup::{Screen, Sun, View};
use crate::{Camera, DrawList, Outputs, Result, Scene, Shading, Shadows, Size, Target};

/// A thread is worth waking for this many triangles, or eight times as many pixels: some tens
/// of microseconds of work.
const WORK_PER_THREAD: usize = 16_000;

/// Before the tiles, each thread gets about this many jobs, since they cost unevenly.
const JOBS_PER_THREAD: usize = 4;

#[derive(Default)]
pub(crate) struct Pipeline {
    placed: Placed,
    tiles: Tiles,
    shadow_map: ShadowMap,
}

/// The memory of the stages from `bin` on.
#[derive(Default)]
struct Tiles {
    jobs: Vec<Job>,
    schedule: Schedule,
    workers: Vec<Worker>,
}

impl Pipeline {
    pub(crate) fn render(
        &mut self,
        simd: Simd,
        pool: &mut Pool,
        scene: &Scene,
        camera: &Camera,
        target: Target,
    ) -> Result<()> {
        let outputs = target.outputs()?;
        let view = View::new(scene, camera, target.size)?;
        let shadows = if outputs.contains(Outputs::LUMA) { scene.shadows } else { Shadows::Off };
        let sun = self.cast_shadows(simd, pool, scene, &view, shadows)?;
        self.placed.place(pool, scene, &view, false);

        let mut frame = Frame::new(&view, scene, &self.placed, Planes::new(outputs, scene.shading));
        let mut pixel_shadows = None;
        match (sun, shadows) {
            (Some(sun), Shadows::Pixel) => {
                let incidence = if scene.shading == Shading::Smooth { INCIDENCE } else { LUMA };
                (frame.planes, frame.defers_light) = (frame.planes.with(incidence), true);
                let map = Texels { depth: &self.shadow_map.depth, side: sun.side() };
                pixel_shadows = Some(PixelShadows {
                    view: &view,
                    receiver: sun.receiver(&view),
                    map,
                    incidence,
                });
            }
            (Some(_), _) => frame.face_shadows = Some(&self.shadow_map),
            (None, _) => {}
        }
        self.tiles.draw_scene(simd, pool, &frame, pixel_shadows, target);
        Ok(())
    }

    pub(crate) fn draw_list(
        &mut self,
        simd: Simd,
        pool: &mut Pool,
        (scene, camera): (&Scene, &Camera),
        size: Size,
        list: &mut DrawList,
    ) -> Result<()> {
        let view = View::new(scene, camera, size)?;
        let shadows = if scene.shadows == Shadows::Off { Shadows::Off } else { Shadows::Face };
        let sun = self.cast_shadows(simd, pool, scene, &view, shadows)?;
        self.placed.place(pool, scene, &view, false);

        let planes =
            Planes::new(Outputs::LUMA | Outputs::FACE_IDS | Outputs::OBJECT_IDS, scene.shading);
        let mut frame = Frame::new(&view, scene, &self.placed, planes);
        frame.face_shadows = sun.map(|_| &self.shadow_map);
        list.reset(size, view.screen.kind, scene.shading);

        // The first job writes to the list itself, and the others' parts are added to it.
        let triangles = self.placed.triangles.total();
        let count = job_count(thread_count(pool, triangles, 0));
        let jobs = first_jobs(&mut self.tiles.jobs, count - 1);
        let others = jobs.iter_mut().map(|job| &mut job.pieces[..]);
        let parts = std::iter::once(&mut list.columns[..]).chain(others);
        pool.for_each(parts.enumerate(), |(job, columns)| {
            with_lanes!(simd, lanes => list_triangles(lanes, &frame, share(triangles, job, count), columns));
        });
        if count > 1 {
            pool.for_each(list.columns.iter_mut().enumerate(), |(index, column)| {
                jobs.iter().for_each(|job| column.extend_from_slice(&job.pieces[index]));
            });
        }
        Ok(())
    }

    pub(crate) fn rasterize(
        &mut self,
        simd: Simd,
        pool: &mut Pool,
        list: &DrawList,
        target: Target,
    ) -> Result<()> {
        let planes = Planes::new(list.check_target(&target)?, list.shading());
        let screen = Screen::new(list.size(), list.kind())?;
        let threads = thread_count(pool, list.len(), screen.pixels());
        let (grid, count) =
            (Grid::new(screen.size, threads), job_count(thread_count(pool, list.len(), 0)));
        let Tiles { jobs, schedule, workers } = &mut self.tiles;
        let jobs = first_jobs(jobs, count);
        pool.for_each(jobs.iter_mut().enumerate(), |(index, job)| {
            with_lanes!(simd, lanes => job.bin(lanes, &grid, Some((list, share(list.len(), index, count)))));
        });
        let picture = Picture { screen, planes, source: Source::List(list), jobs, shadows: None };
        draw_tiles(simd, pool, (schedule, workers), (grid, threads), &picture, target);
        Ok(())
    }

    /// Brings the map up to date for `shadows`, unless they are off.
    fn cast_shadows(
        &mut self,
        simd: Simd,
        pool: &mut Pool,
        scene: &Scene,
        view: &View,
        shadows: Shadows,
    ) -> Result<Option<Sun>> {
        if scene.shadows == Shadows::Off {
            return Ok(None);
        }
        // A bad setting is refused even when no buffer would show it.
        let sun = Sun::new(scene, view)?;
        if shadows == Shadows::Off {
            return Ok(None);
        }
        let map = &mut self.shadow_map;
        let needs_drawing = map.turn_to(scene, &sun);
        let needs_faces = shadows == Shadows::Face && map.lit_faces.is_empty();
        if !needs_drawing && !needs_faces {
            return Ok(Some(sun));
        }

        self.placed.place(pool, scene, &sun.view, true);
        let frame = Frame::new(&sun.view, scene, &self.placed, Planes::NONE);
        if needs_drawing {
            let target = Target::new(sun.view.screen.size).with_depth(&mut map.depth);
            self.tiles.draw_scene(simd, pool, &frame, None, target);
        }
        if needs_faces {
            let texels = Texels { depth: &map.depth, side: sun.side() };
            map.lit_faces.resize(self.placed.triangles.total(), 0.0);
            pool.for_each(map.lit_faces.chunks_mut(WORK_PER_THREAD).enumerate(), |(job, shares)| {
                let triangles = job * WORK_PER_THREAD..job * WORK_PER_THREAD + shares.len();
                with_lanes!(simd, lanes => light_faces(lanes, &frame, texels, triangles, shares));
            });
        }
        Ok(Some(sun))
    }
}

impl Tiles {
    fn draw_scene(
        &mut self,
        simd: Simd,
        pool: &mut Pool,
        frame: &Frame,
        shadows: Option<PixelShadows>,
        target: Target,
    ) {
        let screen = frame.view.screen;
        let threads = thread_count(pool, frame.placed.triangles.total(), screen.pixels());
        let (grid, boxes) = (Grid::new(screen.size, threads), frame.placed.boxes.total());
        let count = job_count(threads).min(boxes).max(1);
        let jobs = first_jobs(&mut self.jobs, count);
        pool.for_each(jobs.iter_mut().enumerate(), |(index, job)| {
            with_lanes!(simd, lanes => {
                cull(lanes, frame, share(boxes, index, count), job);
                job.bin(lanes, &grid, None);
            });
        });
        let picture =
            Picture { screen, planes: frame.planes, source: Source::Scene(frame), jobs, shadows };
        draw_tiles(
            simd,
            pool,
            (&mut self.schedule, &mut self.workers),
            (grid, threads),
            &picture,
            target,
        );
    }
}

fn draw_tiles(
    simd: Simd,
    pool: &mut Pool,
    (schedule, workers): (&mut Schedule, &mut Vec<Worker>),
    (grid, threads): (Grid, usize),
    picture: &Picture,
    target: Target,
) {
    let mut most_nodes = 0;
    let windows = schedule.windows(grid, target, &mut |tile| {
        let nodes = picture.jobs.iter().map(|job| job.node_bins.of(tile).len()).sum();
        let loose: usize = picture.jobs.iter().map(|job| job.loose_bins.of(tile).len()).sum();
        most_nodes = most_nodes.max(nodes);
        // One thread does best to keep to neighbouring tiles, which share clusters.
        if threads > 1 { 32 * nodes + loose } else { 0 }
    });
    let threads = threads.min(grid.len());
    workers.resize_with(workers.len().max(threads), Worker::new);
    let workers = &mut workers[..threads];
    workers.iter_mut().for_each(|worker| worker.prepare(picture, most_nodes));
    pool.for_each_with(workers, windows, |worker, windows| {
        with_lanes!(simd, lanes => worker.draw_tile(lanes, picture, windows));
    });
}

fn thread_count(pool: &Pool, triangles: usize, pixels: usize) -> usize {
    ((triangles + pixels / 8) / WORK_PER_THREAD).clamp(1, pool.threads())
}

fn job_count(threads: usize) -> usize {
    if threads == 1 { 1 } else { threads * JOBS_PER_THREAD }
}

/// The first `count` jobs, emptied.
fn first_jobs(jobs: &mut Vec<Job>, count: usize) -> &mut [Job] {
    jobs.resize_with(jobs.len().max(count), Job::default);
    jobs[..count].iter_mut().for_each(Job::clear);
    &mut jobs[..count]
}
