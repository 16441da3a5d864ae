//! Which points or boxes each view sees, from files to a file.

use std::borrow::Cow;
use std::path::PathBuf;

use trilane::batch::BatchRenderer;
use trilane::glam::DVec3;
use trilane::{Bounds, Renderer, Scene, View, with_default_float_mode};
use trilane_formats::{Array, Claims, OutputFile};
use trilane_support::npy;

use crate::arrays::{require_npy, wrong_shape};
use crate::observer::stop_if_cancelled;
use crate::shots::{Schedule, Shot, Subject, aspect_of, check_view};
use crate::{Error, Input, Observer, Purpose, Result, Speed, Unit, ViewOptions, counted};

/// Each thread answers for so many views before their rows are written.
const VIEWS_PER_THREAD: usize = 8;

/// What a [`VisibilityJob`] asks about. Files are `.npy`, in the world's coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Query {
    /// The scene's own, in the order of [`Scene::vertices`].
    #[default]
    Vertices,
    /// An array of shape (P, 3).
    Points(PathBuf),
    /// An array of shape (B, 2, 3) or (B, 6): the least and the greatest corner of each.
    Boxes(PathBuf),
}

/// Writes an `.npy` of `bool`, with a row for each view and a column for each point or box.
///
/// The answers are those of [`Renderer::visible_points`] and [`Renderer::visible_boxes`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VisibilityJob {
    /// What hides things.
    pub input: Input,
    /// The cameras, and which faces are culled.
    pub view: ViewOptions,
    /// What is asked about.
    pub query: Query,
    /// How far behind a surface a point may lie and still be on it. By default it is 0.
    pub tolerance: f64,
    /// The file, or `-` for standard output.
    pub output: PathBuf,
    /// The engine and the threads.
    pub speed: Speed,
}

/// A [`Query`] that has been read.
enum Items {
    Points(Vec<DVec3>),
    Boxes(Vec<Bounds>),
}

impl VisibilityJob {
    /// A job that asks about the input's own vertices.
    pub fn new(input: Input, output: impl Into<PathBuf>) -> Self {
        let (view, query, speed) = Default::default();
        Self { input, view, query, tolerance: 0.0, output: output.into(), speed }
    }

    /// Writes the file, whole or not at all, and tells `observer` how it goes.
    ///
    /// # Errors
    ///
    /// As [`Job::run_with`](crate::Job::run_with). If a view of a camera file has a fault, the file
    /// is written first, and that view sees nothing.
    pub fn run_with(&self, observer: &dyn Observer) -> Result<()> {
        with_default_float_mode(|| self.write(observer))
    }

    fn write(&self, observer: &dyn Observer) -> Result<()> {
        require_npy(&self.output)?;
        check_view(&self.view)?;
        let (renderer, schedule) = (self.speed.renderer()?, Schedule::new(&self.view, observer)?);
        let given = self.query.read()?;
        let mut subject = Subject::open_for(
            Purpose::DEPTH,
            self.speed.threads,
            &self.input,
            &self.view,
            observer,
        )?;
        if schedule.is_still() {
            subject.pose_for_still();
        }
        let inputs = Claims::new(subject.files.iter().chain(self.query.path()));
        let mut claims = schedule.cameras().into_iter().fold(inputs, Claims::with_cameras);
        claims.claim(&self.output).map_err(|error| Error::wrong_call(error, ""))?;

        let size = self.view.viewpoint.pixels();
        let shot = Shot::new(&subject, &self.view, aspect_of(size))?;
        let own = |scene: &Scene| Items::Points(scene.vertices().collect());
        let items = given.map_or_else(|| shot.at(None, 0.0).map(|it| own(&it.0)), Ok)?;
        let answer = |renderer: &mut Renderer, (number, row): (u64, &mut [bool])| {
            stop_if_cancelled(observer)?;
            let frame = schedule.get(number);
            if frame.is_drawable() {
                let (scene, camera) = shot.at(Some(frame), frame.time)?;
                let has_moved = self.query == Query::Vertices && matches!(scene, Cow::Owned(_));
                let view = View::new(camera, frame.view.map_or(size, |view| view.size));
                match has_moved.then(|| own(&scene)).as_ref().unwrap_or(&items) {
                    Items::Points(it) => {
                        renderer.visible_points(&scene, &view, it, self.tolerance, row)
                    }
                    Items::Boxes(it) => renderer.visible_boxes(&scene, &view, it, row),
                }?;
            }
            observer.advance();
            Ok::<_, Error>(())
        };

        let (len, run) = (items.len(), renderer.threads() * VIEWS_PER_THREAD);
        let samples =
            View::new(shot.at(None, 0.0)?.1, schedule.first().view.map_or(size, |it| it.size))
                .samples();
        let (mut batch, mut file) =
            (BatchRenderer::from(renderer), OutputFile::create(&self.output)?);
        let in_file = |error| Error::from(error).at(self.output.display());
        npy::write_header::<bool>(&mut file, &[schedule.count(), len as u64]).map_err(in_file)?;
        observer
            .start(schedule.count(), if schedule.are_views() { Unit::Views } else { Unit::Frames });
        for first in schedule.chosen.clone().step_by(run) {
            let mut rows = vec![false; len * run.min((schedule.chosen.end - first) as usize)];
            let views = rows.chunks_mut(len.max(1)).enumerate();
            let views = views.map(|(index, row)| (first + index as u64, row));
            batch.for_each(views, samples.max(len as u64), answer)?;
            npy::write_values(&mut file, &rows).map_err(in_file)?;
        }
        file.commit()?;
        report_faults(&schedule, observer)
    }
}

impl Query {
    fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Vertices => None,
            Self::Points(path) | Self::Boxes(path) => Some(path),
        }
    }

    fn read(&self) -> Result<Option<Items>> {
        let Some(path) = self.path() else { return Ok(None) };
        let Array { shape, values, .. } = Array::open(path)?;
        let points = Vec::from_iter(values.chunks_exact(3).map(DVec3::from_slice));
        let boxes = points.chunks_exact(2).map(|ends| Bounds { min: ends[0], max: ends[1] });
        match (self, &shape[..]) {
            (Self::Boxes(_), [_, 2, 3] | [_, 6]) => Ok(Some(Items::Boxes(boxes.collect()))),
            (Self::Boxes(_), _) => Err(wrong_shape(path, &shape, "boxes", "(B, 2, 3) or (B, 6)")),
            (_, [_, 3]) => Ok(Some(Items::Points(points))),
            _ => Err(wrong_shape(path, &shape, "points", "(P, 3)")),
        }
    }
}

impl Items {
    fn len(&self) -> usize {
        match self {
            Self::Points(points) => points.len(),
            Self::Boxes(boxes) => boxes.len(),
        }
    }
}

fn report_faults(schedule: &Schedule, observer: &dyn Observer) -> Result<()> {
    let faults = schedule.faults().inspect(|fault| observer.failure(&Error::failed(fault))).count();
    let views = counted(schedule.count(), "view");
    match faults {
        0 => Ok(()),
        _ => Err(Error::failed(format_args!("{faults} of {views} have a fault, and see nothing"))),
    }
}
