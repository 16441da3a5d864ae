//! Box queries: a depth pyramid for each plane that a depth buffer was drawn on.
//!
//! A box is hidden if it is behind the farthest depth of every cell that its rectangle touches.
//! Through a lens a box has no rectangle in the picture, so each pixel's depth goes back to the
//! plane that it was drawn on, where it has.

pub(crate) mod levels;
pub(crate) mod plane;
mod reduce;

use std::fmt;

use self::levels::Levels;
use self::plane::Plane;
use self::reduce::Image;
use crate::error::{require, require_length};
use crate::lanes::{Simd, with_lanes};
use crate::layers::Conventions;
use crate::rule::{LensTable, Uniforms};
use crate::{Bounds, Outputs, Renderer, Result, Scene, View, reference, with_default_float_mode};

/// Says which boxes a depth buffer hides, for occlusion culling. Keep one for many frames: it
/// reuses its memory.
///
/// A box is hidden only if drawing anything inside it would change no pixel of that buffer. The
/// reverse does not hold: a box that just fails to show may be called visible.
///
/// ```
/// use trilane::glam::{DAffine3, DVec3};
/// use trilane::layers::Conventions;
/// use trilane::occlusion::DepthPyramid;
/// use trilane::*;
///
/// let camera = Camera::new(DAffine3::IDENTITY, Projection::Perspective { fov_y: 1.0 });
/// let (view, wall) = (View::new(camera, Size::new(32, 32)), [5.0; 32 * 32]);
/// let mut pyramid = DepthPyramid::default();
/// pyramid.build(&mut Renderer::new(), &view, &wall, Conventions::default())?;
///
/// let boxes = [4.0, 9.0].map(|z| Bounds { min: z * DVec3::Z - 0.5, max: z * DVec3::Z + 0.5 });
/// let mut visible = [false; 2];
/// pyramid.visible_boxes(&boxes, &mut visible)?;
/// assert_eq!(visible, [true, false]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct DepthPyramid {
    is_built: bool,
    /// `None` for the scalar engine, which keeps only the finest level.
    simd: Option<Simd>,
    planes: Vec<Plane>,
    /// For each plane, and for any that an earlier view had.
    levels: Vec<Levels>,
}

impl DepthPyramid {
    /// Takes in a `depth` buffer of `view`, with the engine and the threads of `renderer`.
    /// A depth that is NaN counts as empty.
    ///
    /// # Errors
    ///
    /// If the view could not be rendered, or `depth` is not of its size. Queries then fail until
    /// it is built again.
    pub fn build(
        &mut self,
        renderer: &mut Renderer,
        view: &View,
        depth: &[f32],
        conventions: Conventions,
    ) -> Result<()> {
        (self.is_built, self.simd) = (false, renderer.simd);
        require_length(depth.len(), view.size.pixels()?, "depth values")?;
        with_default_float_mode(|| self.fill(renderer, view, depth, conventions.empty_depth))?;
        self.is_built = true;
        Ok(())
    }

    /// Says of each box in the world whether it may show. One that is out of the picture, or of the
    /// range of depths, does not. One that is not finite always may.
    ///
    /// It runs on the caller's thread, and any number of threads may ask at once.
    ///
    /// # Errors
    ///
    /// If `visible` has another length than `boxes`, or the pyramid has not been built.
    pub fn visible_boxes(&self, boxes: &[Bounds], visible: &mut [bool]) -> Result<()> {
        require(self.is_built, "a depth pyramid", "built before it is asked")?;
        require_length(visible.len(), boxes.len(), "answers")?;
        visible.fill(false);
        with_default_float_mode(|| {
            for (plane, levels) in self.planes.iter().zip(&self.levels) {
                match self.simd {
                    Some(simd) => {
                        with_lanes!(simd, lanes => TestBoxes: plane.show(lanes, levels, boxes, visible));
                    }
                    None => {
                        reference::occlusion::show_boxes(plane, levels.finest(), boxes, visible)
                    }
                }
            }
        });
        Ok(())
    }

    fn fill(
        &mut self,
        renderer: &mut Renderer,
        view: &View,
        depth: &[f32],
        empty: f32,
    ) -> Result<()> {
        let (camera, size) = (&view.film.lens_on(view.camera), &view.size);
        let Renderer { pool, pipeline, .. } = renderer;
        let uniforms = Uniforms::new(&Scene::default(), camera, *size)?;
        let simd = self.simd.unwrap_or(Simd::PORTABLE);
        let table = LensTable::is_needed(camera)
            .then(|| pipeline.lens_tables.get(simd, pool, camera, *size));
        let table = table.transpose()?;

        self.planes.clear();
        if let Some(table) = &table {
            table.check(camera, Outputs::DEPTH)?;
            self.planes
                .extend(table.planes.iter().map(|it| Plane::new(uniforms.on_plane(camera, it))));
        } else {
            self.planes.push(Plane::new(uniforms));
        }
        self.levels.resize_with(self.levels.len().max(self.planes.len()), Levels::default);

        for (index, (plane, levels)) in self.planes.iter().zip(&mut self.levels).enumerate() {
            let lens = table.as_ref().map(|table| &table.planes[index]);
            let finest = levels.fit(plane.uniforms.screen.size)?;
            if self.simd.is_none() {
                reference::occlusion::fill_cells(
                    finest,
                    &plane.uniforms,
                    lens,
                    depth,
                    *size,
                    empty,
                );
                continue;
            }
            let pixels = Image::new(depth, *size, empty);
            if lens.is_none() && plane.uniforms.has_plain_depth() {
                pixels.reduce(simd, pool, finest);
            } else {
                with_lanes!(simd, lanes => ScatterDepth: pixels.scatter(lanes, plane, lens, finest));
            }
            levels.reduce(simd, pool);
        }
        Ok(())
    }
}

impl fmt::Debug for DepthPyramid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("DepthPyramid").finish_non_exhaustive()
    }
}
