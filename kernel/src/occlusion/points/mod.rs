//! Point queries: the points are the samples, and the triangles are drawn on to them.
//!
//! A depth buffer cannot answer for a mesh's own vertices. Many of them are within a pixel of a
//! silhouette, where they are hidden by slivers that no pixel shows, and a scan can have many
//! triangles in each pixel. So no picture is drawn. The points are projected on to a plane and
//! sorted into a grid, and each triangle is tested against those under it, a vector at a time. This is
//! the irregular Z-buffer of Johnson, Lee, Burns and Mark (2005), as they use it for shadows.
//!
//! Whether one triangle hides one point depends on those two alone. So the order of the triangles,
//! the grid, and how the points are shared among threads change no answer.

mod grid;
mod queue;
pub(crate) mod rule;
mod worker;

use glam::DVec3;

use self::grid::halve;
use self::rule::{Cube, FACES, Face, Sample};
use self::worker::Worker;
use crate::error::{require, require_length};
use crate::lanes::{Simd, with_lanes};
use crate::rule::Placement;
use crate::{Renderer, Result, Scene, View, reference};

/// The most points in one grid, which then stays in a core's own cache.
const MOST_SAMPLES: usize = 1 << 16;

/// A thread is worth waking for so many points.
const SAMPLES_PER_THREAD: usize = 4096;

/// The memory of point queries.
#[derive(Default)]
pub(super) struct PointQuery {
    samples: [Vec<Sample>; FACES],
    placements: Vec<Placement>,
    workers: Vec<Worker>,
}

impl PointQuery {
    pub(super) fn run(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        view: &View,
        points: &[DVec3],
        tolerance: f64,
        visible: &mut [bool],
    ) -> Result<()> {
        require_length(visible.len(), points.len(), "answers")?;
        require(i32::try_from(points.len()).is_ok(), "the number of points", "under 2^31")?;
        let cube = Cube::new(scene, view, tolerance)?;
        self.samples.iter_mut().for_each(Vec::clear);
        let simd = renderer.simd.unwrap_or(Simd::PORTABLE);
        with_lanes!(simd, lanes => ProjectPoints: cube.project(points, &mut self.samples));

        visible.fill(false);
        for face in 0..FACES {
            if !self.samples[face].is_empty() {
                self.hide(renderer, scene, &cube.face(scene, face)?, face);
            }
            for sample in &self.samples[face] {
                visible[sample.index as usize] = !sample.is_hidden();
            }
        }
        Ok(())
    }

    /// Marks those samples of one face that the scene hides.
    fn hide(&mut self, renderer: &mut Renderer, scene: &Scene, face: &Face, index: usize) {
        let (samples, pool) = (&mut self.samples[index][..], &mut renderer.pool);
        let Some(simd) = renderer.simd else {
            return reference::occlusion::hide_samples(scene, face, samples);
        };
        let place = |(index, object)| Placement::new(&face.uniforms, object, index);
        self.placements.clear();
        self.placements.extend(scene.objects.iter().enumerate().map(place));

        let threads = (samples.len() / pool.grain(SAMPLES_PER_THREAD)).clamp(1, pool.threads());
        // Halves are uneven, so a share has some room to spare.
        let share = (samples.len() / threads * 5 / 4 + 1).min(MOST_SAMPLES);
        self.workers.resize_with(self.workers.len().max(threads), Worker::default);
        let (workers, placements) = (&mut self.workers[..threads], &self.placements);
        pool.for_each_with(workers, parts(samples, share), |worker, part| {
            with_lanes!(simd, lanes => FindOccluders: worker.hide(lanes, scene, face, placements, part));
        });
    }
}

/// Cuts `samples` into neighbourhoods of at most `most`.
fn parts(samples: &mut [Sample], most: usize) -> impl Iterator<Item = &mut [Sample]> {
    let (mut whole, mut later) = (Some(samples), Vec::new());
    std::iter::from_fn(move || {
        let mut part = whole.take().or_else(|| later.pop())?;
        while part.len() > most {
            let middle = halve(part).unwrap_or(most);
            let rest;
            (part, rest) = part.split_at_mut(middle);
            later.push(rest);
        }
        Some(part)
    })
}
