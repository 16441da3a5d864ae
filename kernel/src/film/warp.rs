//! Renders through a distorting lens.
//!
//! Distorted edges are curves, which no rasterizer draws. So the scene is drawn by a finer pinhole
//! camera that sees every ray of the picture, only to learn which triangles lie near each ray.
//! [`resample`] then meets those with the ray itself. Resampling the depths instead would put them
//! off by the surface's slope.

use std::mem;

use super::resample::resample;
use crate::aligned::Aligned;
use crate::error::require;
use crate::lens::{CameraModel, Distortion};
use crate::rule::{Extent, Pinhole, Solver};
use crate::{
    Camera, DrawList, Intrinsics, MAX_SIDE, Projection, Renderer, Result, Scene, Shadows, Size,
    Target,
};

/// The pinhole picture has this many samples along each pixel, if that fits the limit on sizes.
const FINENESS: f64 = 2.0;

/// The pinhole picture reaches this many samples past every ray, so that each has four around it.
const MARGIN: f64 = 2.0;

#[derive(Default)]
pub(super) struct Warp {
    /// The camera that `rays` are of, and what they span.
    solved: Option<((Distortion, Intrinsics), Extent)>,
    rays: [Aligned; 2],
    list: DrawList,
    /// 0, 1, 2 ..., which stand in for the list's face ids while it is drawn.
    numbers: Vec<u32>,
    unshadowed: Scene,
    triangles: Aligned,
    luma: Aligned,
    normals: Aligned,
}

impl Warp {
    /// Draws `scene` into `target`, which is already supersampled by `factor`.
    pub(super) fn render(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        camera: &Camera,
        lens: Distortion,
        factor: u32,
        mut target: Target<'_>,
    ) -> Result<()> {
        camera.with_model(lens).check(target.size)?;
        let grid = camera.intrinsics(target.size);
        let extent = self.solve(renderer, lens, grid)?;
        let fine = fit_pinhole(&grid, extent, factor)?;
        let camera = Camera {
            projection: Projection::Pinhole(fine),
            model: CameraModel::Pinhole,
            ..*camera
        };
        self.draw(renderer, scene, &camera, fine.size, &target)?;

        let pinhole = Pinhole {
            size: fine.size,
            focal: [fine.fx as f32, fine.fy as f32],
            center: [fine.cx as f32, fine.cy as f32],
            list: &self.list,
            triangles: self.triangles.get(),
            luma: self.luma.get(),
            normals: self.normals.get(),
        };
        resample(renderer, &pinhole, self.rays.each_ref().map(Aligned::get), target.reborrow());
        target.apply_conventions();
        Ok(())
    }

    /// Finds the pixels' rays, unless they are those of the last frame.
    fn solve(
        &mut self,
        renderer: &mut Renderer,
        lens: Distortion,
        grid: Intrinsics,
    ) -> Result<Extent> {
        let extent = match self.solved.take() {
            Some((camera, extent)) if camera == (lens, grid) => extent,
            _ => {
                let [xs, ys] = &mut self.rays;
                let rays = [xs.fit(grid.size)?, ys.fit(grid.size)?];
                Solver::new(&lens, &grid).solve(renderer, grid.size.width as usize, rays)
            }
        };
        self.solved = Some(((lens, grid), extent));
        Ok(extent)
    }

    /// Draws the pinhole picture's triangles, and the luma and normals that are `wanted`.
    fn draw(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        wanted: &Target<'_>,
    ) -> Result<()> {
        let mut from_scene = Target::new(size);
        from_scene.normals =
            wanted.normals.is_some().then(|| self.normals.fit(size)).transpose()?;
        let mut from_list = Target::new(size).with_face_ids(self.triangles.fit(size)?);
        from_list.luma = wanted.luma.is_some().then(|| self.luma.fit(size)).transpose()?;
        if scene.shadows == Shadows::Pixel {
            from_scene.luma = from_list.luma.take();
        }

        if from_list.luma.is_some() || scene.shadows == Shadows::Off {
            renderer.draw_list(scene, camera, size, &mut self.list)?;
        } else {
            self.unshadowed.objects.clone_from(&scene.objects);
            let listed = renderer.draw_list(&self.unshadowed, camera, size, &mut self.list);
            // While a mesh is shared, moving its vertices would copy it.
            self.unshadowed.objects.clear();
            listed?;
        }

        self.numbers.truncate(self.list.len());
        self.numbers.extend(self.numbers.len() as u32..self.list.len() as u32);
        mem::swap(&mut self.numbers, &mut self.list.columns[DrawList::FACE]);
        let drawn = renderer.rasterize(&self.list, from_list);
        mem::swap(&mut self.numbers, &mut self.list.columns[DrawList::FACE]);
        drawn?;

        if from_scene.luma.is_some() || from_scene.normals.is_some() {
            renderer.render(scene, camera, from_scene)?;
        }
        Ok(())
    }
}

/// The pinhole camera that sees all of `extent`, more finely than `grid` does anywhere.
fn fit_pinhole(grid: &Intrinsics, extent: Extent, factor: u32) -> Result<Intrinsics> {
    let has_rays = extent.min[0] <= extent.max[0];
    let corners = if has_rays { [extent.min, extent.max] } else { [[0.0; 2]; 2] };
    let [[left, top], [right, bottom]] = corners.map(|corner| corner.map(f64::from));
    let (fx, fy) = (grid.fx.abs(), grid.fy.abs());
    let (width, height) = ((right - left) * fx, (bottom - top) * fy);

    // Supersamples are already finer than pixels.
    let coarsest = f64::from(extent.stretch) / f64::from(factor);
    let room = (f64::from(MAX_SIDE) - 2.0 * MARGIN - 1.0) / width.max(height);
    let what = "a distorted picture, once it is straightened out,";
    require(room >= coarsest, what, "at most 16384 pixels across and down")?;
    let scale = (coarsest * FINENESS.max(factor.into())).min(room);

    let side = |pixels: f64| (pixels * scale + 2.0 * MARGIN).ceil() as u32;
    let (fx, fy, size) = (fx * scale, fy * scale, Size::new(side(width), side(height)));
    Ok(Intrinsics { fx, fy, cx: MARGIN - left * fx, cy: MARGIN - top * fy, size })
}
