//! `trilane.visible_points` and `trilane.visible_boxes`.

use numpy::prelude::*;
use numpy::{PyArrayDyn, dtype};
use pyo3::prelude::*;
use trilane::batch::BatchRenderer;
use trilane::glam::DVec3;
use trilane::{Bounds, View};
use trilane_jobs::Look;

use crate::arrays::Numbers;
use crate::cameras::Cameras;
use crate::error::{OrRaise, choice, require};
use crate::look::CULLS;
use crate::memory;
use crate::renderers::Speed;
use crate::scene::Scene;

/// Each thread takes so many views between two looks at Python's signals.
const VIEWS_PER_THREAD: usize = 8;

type Answers<'py> = Bound<'py, PyArrayDyn<bool>>;

/// Says which points each camera sees, as a ray caster would: (N, P) bool, or (P,) for one camera.
///
/// A point is visible if it is in the picture, between near and far, and no triangle lies between
/// it and the eye. The answer does not depend on the number of pixels, and cameras may differ in size.
///
/// points: (P, 3) in the world. By default they are `scene.vertices`.
/// tolerance: How far behind a surface a point may lie, in the scene's units, and still be on it.
///     0 suits a mesh's own vertices. For measured points, give their noise.
/// cull: "back", "front" or "none": the faces that hide nothing. By default, as `render` has it.
/// threads, engine: Change the speed, never the answers.
#[pyfunction]
#[pyo3(signature = (
    scene, cameras, points=None, *, tolerance=0.0, cull=None, threads=None, engine=None
))]
pub(crate) fn visible_points<'py>(
    scene: &Bound<'py, PyAny>,
    cameras: &Cameras,
    points: Option<&Bound<'py, PyAny>>,
    tolerance: f64,
    cull: Option<&str>,
    threads: Option<&Bound<'py, PyAny>>,
    engine: Option<&str>,
) -> PyResult<Answers<'py>> {
    require!((0.0..f64::INFINITY).contains(&tolerance), "tolerance must be finite, and 0 or more");
    let query = Query::new(scene, cameras, cull, Speed::new(scene.py(), engine, threads)?)?;
    let points = match points.map(|points| Numbers::<f64>::new("points", points)).transpose()? {
        Some(points) => Vec::from_iter(points.triples("(P, 3)")?.iter().copied().map(DVec3::from)),
        None => query.scene.vertices().collect(),
    };
    query.run(scene.py(), points.len(), |renderer, views, rows| {
        renderer.visible_points(&query.scene, views, &points, tolerance, rows)
    })
}

/// Says which boxes each camera may see past the scene: (N, B) bool, or (B,) for one camera.
///
/// A box is False only if drawing anything inside it would change no pixel of the scene's depth.
/// One that just fails to show may be True, and one that is not finite always is.
///
/// boxes: (B, 2, 3) or (B, 6): the least and the greatest corner of each, in the world.
/// cull, threads, engine: As in `visible_points`.
#[pyfunction]
#[pyo3(signature = (scene, cameras, boxes, *, cull=None, threads=None, engine=None))]
pub(crate) fn visible_boxes<'py>(
    scene: &Bound<'py, PyAny>,
    cameras: &Cameras,
    boxes: &Bound<'py, PyAny>,
    cull: Option<&str>,
    threads: Option<&Bound<'py, PyAny>>,
    engine: Option<&str>,
) -> PyResult<Answers<'py>> {
    let query = Query::new(scene, cameras, cull, Speed::new(scene.py(), engine, threads)?)?;
    let numbers = Numbers::<f64>::new("boxes", boxes)?;
    if !matches!(numbers.shape(), [_, 2, 3] | [_, 6]) {
        return Err(numbers.wrong_shape("(B, 2, 3) or (B, 6)"));
    }
    let bounds =
        |it: &[f64]| Bounds { min: DVec3::from_slice(it), max: DVec3::from_slice(&it[3..]) };
    let boxes = Vec::from_iter(numbers.values().chunks(6).map(bounds));
    query.run(scene.py(), boxes.len(), |renderer, views, rows| {
        renderer.visible_boxes(&query.scene, views, &boxes, rows)
    })
}

/// What the two calls share.
struct Query {
    scene: trilane::Scene,
    views: Vec<View>,
    leading: Option<usize>,
    speed: Speed,
}

impl Query {
    fn new(
        scene: &Bound<'_, PyAny>,
        cameras: &Cameras,
        cull: Option<&str>,
        speed: Speed,
    ) -> PyResult<Self> {
        let (mut scene, mut look) = (Scene::of("scene", scene)?.get().posed(), Look::default());
        look.cull = cull.map(|word| choice("cull", word, CULLS)).transpose()?;
        look.apply(&mut scene);
        Ok(Self { scene, views: cameras.drawable(&look)?, leading: cameras.leading(), speed })
    }

    /// Has `ask` fill a row of `len` answers for each view, without the GIL.
    fn run<'py>(
        &self,
        py: Python<'py>,
        len: usize,
        ask: impl Fn(&mut BatchRenderer, &[View], &mut [bool]) -> trilane::Result<()> + Sync,
    ) -> PyResult<Answers<'py>> {
        let shape = Vec::from_iter(self.leading.into_iter().chain([len]));
        // Memory that is used again holds any bytes, and a `bool` must be 0 or 1.
        let answers = memory::array(&shape, &dtype::<bool>(py))?;
        answers.call_method1("fill", (false,))?;
        let answers: Answers<'py> = answers.cast_into()?;

        let (mut rows, run) = (answers.readwrite(), self.speed.threads * VIEWS_PER_THREAD);
        let runs = self.views.chunks(run).zip(rows.as_slice_mut()?.chunks_mut(run * len.max(1)));
        self.speed.lend(py, |renderer| {
            for (views, rows) in runs {
                py.detach(|| ask(renderer, views, rows)).or_raise()?;
                py.check_signals()?;
            }
            Ok(answers)
        })
    }
}
