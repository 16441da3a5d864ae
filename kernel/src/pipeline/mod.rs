//! The SIMD pipeline: a frame from start to end.
//!
//! ```text
//! geometry   cull the boxes of clusters, clip, and bin what is left by tile
//! tile       for each tile, on any thread: order its clusters, and skip those that Hi-Z hides
//! geometry       assemble the rest: transform, and cull triangles
//! shade          light them
//! raster         set them up, and do the depth test
//! shade          resolve the tile into the caller's buffers
//! ```
//!
//! Before the tiles, only boxes are looked at, and the few triangles that need clipping. A cluster is
//! transformed by the tile that draws it, and only if it is not hidden by then. So most hidden geometry
//! is never read, no list of triangles goes through memory, and threads share nothing that they write.
//!
//! A draw list is made by the same transform and shading, in scene order. When one is rasterized, its
//! triangles join at the bins. `dispatch` shares all this among threads, and `frame` is what they read.

pub(crate) mod dispatch;
mod frame;
mod geometry;
mod raster;
mod shade;
mod tile;

use self::dispatch::{Executor, Scratch, WORK_PER_THREAD};
use self::frame::{Frame, Placed, share};
use self::geometry::list::list_triangles;
use self::shade::channels::{COSINE, Channels, HEIGHT};
use self::shade::shadow::{PixelShadows, light_faces};
use self::shade::shadow_map::{ShadowMap, Shadowing, Texels};
use crate::lanes::with_lanes;
use crate::rule::{LightView, Screen, Uniforms};
use crate::{Camera, DrawList, Outputs, Result, Scene, Shading, Shadows, Size, Target};

#[derive(Default)]
pub(crate) struct Pipeline {
    placed: Placed,
    scratch: Scratch,
    shadow_map: ShadowMap,
}

impl Pipeline {
    pub(crate) fn render(
        &mut self,
        mut executor: Executor,
        scene: &Scene,
        camera: &Camera,
        target: Target,
    ) -> Result<()> {
        let outputs = target.outputs()?;
        let uniforms = Uniforms::new(scene, camera, target.size)?;
        let light = LightView::new(scene, &uniforms)?.filter(|_| outputs.contains(Outputs::LUMA));
        self.prepare(&mut executor, scene, &uniforms, light.as_ref(), scene.shadows);

        let mut frame =
            Frame::new(&uniforms, scene, &self.placed, Channels::new(outputs, scene.shading));
        frame.shadows = light.map(|light| self.shadow_map.read(&light, &uniforms, scene.shadows));
        let per_pixel = frame.shadows.filter(|_| scene.shadows == Shadows::Pixel);
        let per_pixel = per_pixel.map(|Shadowing { map, receiver, solids, .. }| {
            if scene.shading == Shading::Smooth {
                frame.channels = frame.channels.with(COSINE).with_smooth(HEIGHT);
            } else if solids.iter().any(|solid| solid.inside_sign != 0.0) {
                frame.channels = frame.channels.with(COSINE);
            }
            PixelShadows { uniforms: &uniforms, receiver, map, channels: frame.channels }
        });
        executor.draw_scene(&mut self.scratch, &frame, per_pixel, target);
        Ok(())
    }

    pub(crate) fn draw_list(
        &mut self,
        mut executor: Executor,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        list: &mut DrawList,
    ) -> Result<()> {
        let uniforms = Uniforms::new(scene, camera, size)?;
        let light = LightView::new(scene, &uniforms)?;
        self.prepare(&mut executor, scene, &uniforms, light.as_ref(), Shadows::Face);

        let outputs = Outputs::LUMA | Outputs::FACE_IDS | Outputs::OBJECT_IDS;
        let mut frame =
            Frame::new(&uniforms, scene, &self.placed, Channels::new(outputs, scene.shading));
        frame.shadows = light.map(|light| self.shadow_map.read(&light, &uniforms, Shadows::Face));
        list.reset(size, uniforms.screen.kind, scene.shading);

        // The first job writes to the list itself, and the others' parts are added to it.
        let (simd, total) = (executor.simd, self.placed.triangles.total());
        let count = executor.jobs(total);
        let jobs = self.scratch.jobs.take(count - 1);
        let others = jobs.iter_mut().map(|job| &mut job.pieces[..]);
        let parts = std::iter::once(&mut list.columns[..]).chain(others);
        executor.pool.for_each(parts.enumerate(), |(job, columns)| {
            let triangles = share(total, job, count);
            with_lanes!(simd, lanes => MakeList: list_triangles(lanes, &frame, triangles, columns));
        });
        if count > 1 {
            executor.pool.for_each(list.columns.iter_mut().enumerate(), |(index, column)| {
                jobs.iter().for_each(|job| column.extend_from_slice(&job.pieces[index]));
            });
        }
        Ok(())
    }

    pub(crate) fn rasterize(
        &mut self,
        mut executor: Executor,
        list: &DrawList,
        target: Target,
    ) -> Result<()> {
        let channels = Channels::new(list.check_target(&target)?, list.shading());
        let screen = Screen::new(list.size(), list.kind())?;
        executor.rasterize_list(&mut self.scratch, screen, channels, list, target);
        Ok(())
    }

    /// Casts the `shadows` of `light`, if there is one, and places the objects for the frame.
    fn prepare(
        &mut self,
        executor: &mut Executor,
        scene: &Scene,
        uniforms: &Uniforms,
        light: Option<&LightView>,
        shadows: Shadows,
    ) {
        if let Some(light) = light {
            self.cast_shadows(executor, scene, light, shadows);
        }
        self.placed.place(executor.pool, scene, uniforms, false);
        if let Some(light) = light {
            let placed = scene.objects.iter().zip(&self.placed.placements);
            self.shadow_map.solids.clear();
            self.shadow_map.solids.extend(placed.map(|(it, at)| light.solid(uniforms, it, at)));
        }
    }

    /// Brings the map up to date for `shadows`.
    fn cast_shadows(
        &mut self,
        executor: &mut Executor,
        scene: &Scene,
        light: &LightView,
        shadows: Shadows,
    ) {
        let map = &mut self.shadow_map;
        let needs_drawing = map.turn_to(scene, light);
        let needs_faces = shadows == Shadows::Face && map.lit_faces.is_empty();
        if !needs_drawing && !needs_faces {
            return;
        }

        self.placed.place(executor.pool, scene, &light.uniforms, true);
        let frame = Frame::new(&light.uniforms, scene, &self.placed, Channels::NONE);
        if needs_drawing {
            let target = Target::new(light.uniforms.screen.size).with_depth(&mut map.depth);
            executor.draw_scene(&mut self.scratch, &frame, None, target);
        }
        if needs_faces {
            let (simd, texels) = (executor.simd, Texels { depth: &map.depth, side: light.side() });
            map.lit_faces.resize(self.placed.triangles.total(), 0.0);
            let grain = executor.pool.grain(WORK_PER_THREAD);
            let jobs = map.lit_faces.chunks_mut(grain).enumerate();
            executor.pool.for_each(jobs, |(job, shares)| {
                let triangles = job * grain..job * grain + shares.len();
                with_lanes!(simd, lanes => ShadowFaces: light_faces(lanes, &frame, texels, triangles, shares));
            });
        }
    }
}
