//! Which boxes and points a view can see. `docs/visibility.md` has the rules.
//!
//! | To learn | Use | The answer is |
//! |---|---|---|
//! | Which objects a game need not draw | [`DepthPyramid`] | Conservative: a box that would change a pixel is visible |
//! | Which vertices a photograph shows | [`Renderer::visible_points`] | A ray caster's, whatever the picture's size |
//!
//! ```
//! use trilane::glam::DVec3;
//! use trilane::*;
//!
//! let scene = Scene::new([Object::new(primitives::cube(1.0)?)]);
//! let projection = Projection::Perspective { fov_y: 1.0 };
//! let camera = Camera::look_at_rh([3.0, 4.0, 5.0], DVec3::ZERO, DVec3::Y, projection)?;
//! let view = View::new(camera, Size::new(64, 48));
//!
//! let (corners, mut visible) = ([DVec3::ONE, DVec3::NEG_ONE], [false; 2]);
//! Renderer::new().visible_points(&scene, &view, &corners, 0.0, &mut visible)?;
//! assert_eq!(visible, [true, false]);
//! # Ok::<(), Error>(())
//! ```

pub(crate) mod boxes;
pub(crate) mod footprint;
mod matrix;
pub(crate) mod points;

use glam::DVec3;

pub use self::boxes::DepthPyramid;
pub use self::matrix::ClipSpace;
use self::points::PointQuery;
use crate::batch::BatchRenderer;
use crate::error::require_length;
use crate::layers::Conventions;
use crate::{Bounds, Buffers, Outputs, Renderer, Result, Scene, View, with_default_float_mode};

/// What a renderer keeps from query to query.
#[derive(Default)]
pub(crate) struct Queries {
    depth: Buffers,
    pyramid: DepthPyramid,
    points: PointQuery,
}

impl Renderer {
    /// Says of each point whether it is in the picture, between the near and the far plane, with no
    /// triangle between it and the eye.
    ///
    /// A point on a surface is not hidden by that surface. Nor is it if it lies up to `tolerance`
    /// behind it, in the scene's units: give 0 for a mesh's own vertices, and the noise for
    /// measured points.
    ///
    /// # Errors
    ///
    /// If `visible` has another length than `points`, `tolerance` is negative or not finite, a
    /// setting of the view is out of range, or the scene is too large.
    pub fn visible_points(
        &mut self,
        scene: &Scene,
        view: &View,
        points: &[DVec3],
        tolerance: f64,
        visible: &mut [bool],
    ) -> Result<()> {
        self.with_queries(|renderer, queries| {
            queries.points.run(renderer, scene, view, points, tolerance, visible)
        })
    }

    /// Draws the scene's depth, and asks a [`DepthPyramid`] of it about each box.
    ///
    /// # Errors
    ///
    /// If `visible` has another length than `boxes`, or as [`Renderer::render`].
    pub fn visible_boxes(
        &mut self,
        scene: &Scene,
        view: &View,
        boxes: &[Bounds],
        visible: &mut [bool],
    ) -> Result<()> {
        // Only near and far tell the two kinds of depth apart.
        let mut camera = view.film.lens_on(view.camera);
        camera.depth = camera.depth.filter(|_| camera.has_limits());
        let view = &View::new(camera.with_any_depth(), view.size);
        self.with_queries(|renderer, Queries { depth, pyramid, .. }| {
            depth.resize(view.size, Outputs::DEPTH)?;
            renderer.render(scene, &view.camera, &mut *depth)?;
            pyramid.build(renderer, view, depth.depth(), Conventions::default())?;
            pyramid.visible_boxes(boxes, visible)
        })
    }

    /// The memory is lent out, so a panic drops it with whatever it was in the middle of.
    fn with_queries<R>(&mut self, query: impl FnOnce(&mut Self, &mut Queries) -> R) -> R {
        let mut queries = self.queries.take().unwrap_or_default();
        let outcome = with_default_float_mode(|| query(self, &mut queries));
        self.queries = Some(queries);
        outcome
    }
}

impl<W: From<Renderer> + AsMut<Renderer> + Send> BatchRenderer<W> {
    /// [`Renderer::visible_points`] for each of `views`. `visible` has a row for each view.
    ///
    /// # Errors
    ///
    /// If `visible` has the wrong length, or as for the first view that fails.
    pub fn visible_points(
        &mut self,
        scene: &Scene,
        views: &[View],
        points: &[DVec3],
        tolerance: f64,
        visible: &mut [bool],
    ) -> Result<()> {
        // A point takes about as much memory as a sample of a picture with every layer.
        let rows = rows(views, points.len(), visible)?;
        self.for_each(rows, points.len() as u64, |worker, (view, row)| {
            worker.as_mut().visible_points(scene, view, points, tolerance, row)
        })
    }

    /// [`Renderer::visible_boxes`] for each of `views`. `visible` has a row for each view.
    ///
    /// # Errors
    ///
    /// If `visible` has the wrong length, or as for the first view that fails.
    pub fn visible_boxes(
        &mut self,
        scene: &Scene,
        views: &[View],
        boxes: &[Bounds],
        visible: &mut [bool],
    ) -> Result<()> {
        let samples = views.iter().map(View::samples).max().unwrap_or(1);
        self.for_each(rows(views, boxes.len(), visible)?, samples, |worker, (view, row)| {
            worker.as_mut().visible_boxes(scene, view, boxes, row)
        })
    }
}

/// Each view with its own `len` answers.
fn rows<'a>(
    views: &'a [View],
    len: usize,
    visible: &'a mut [bool],
) -> Result<impl Iterator<Item = (&'a View, &'a mut [bool])>> {
    require_length(visible.len(), views.len().saturating_mul(len), "answers")?;
    Ok(views.iter().zip(visible.chunks_mut(len.max(1))))
}

/// Runs the recipe on the page.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/visibility.md")]
struct Recipe;
