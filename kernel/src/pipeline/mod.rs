//! The SIMD pipeline: a frame from start to end.
//!
//! ```text
//! geometry   cull the boxes of clusters, clip, and bin what is left by tile
//! tile       for each tile, on any thread: order its clusters, and skip those that Hi-Z hides
//! geometry       assemble the rest: transform, and cull triangles
//! shade          light them
//! raster         set them up, and do the depth test
//! shade          colour the pixels that are seen, and resolve the tile into the caller's buffers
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
pub(crate) mod geometry;
mod raster;
mod shade;
mod tile;

use arrayvec::ArrayVec;

use self::dispatch::{Executor, Scratch, WORK_PER_THREAD};
use self::frame::{Frame, Placed, share};
use self::geometry::list::{color_list, list_triangles};
use self::shade::channels::{COSINE, Channels, HEIGHT, RANK};
use self::shade::shadow::light_faces;
use self::shade::shadow_map::{ShadowMap, Texels};
use crate::lanes::with_lanes;
use crate::pool::Pool;
use crate::rule::{LensTable, LensTables, LightView, MAX_PLANES, Screen, Uniforms};
use crate::{Camera, DrawList, Outputs, Result, Scene, Shading, Shadows, Size, Target};

#[derive(Default)]
pub(crate) struct Pipeline {
    pub lens_tables: LensTables,
    /// For each plane.
    placed: [Placed; MAX_PLANES],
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
        let light = LightView::new(scene, &uniforms)?.filter(|_| outputs.intersects(Outputs::LIT));
        let table = LensTable::is_needed(camera)
            .then(|| self.lens_tables.get(executor.simd, executor.pool, camera, target.size))
            .transpose()?;

        let mut planes = ArrayVec::<_, MAX_PLANES>::new();
        if let Some(table) = &table {
            table.check(camera, outputs)?;
            planes.extend(table.planes.iter().map(|it| (uniforms.on_plane(camera, it), Some(it))));
        } else {
            planes.push((uniforms, None));
        }
        self.prepare(
            &mut executor,
            scene,
            planes.iter().map(|it| &it.0),
            light.as_ref(),
            scene.shadows,
        );

        let (needs, mut channels) =
            (scene.needs().of(outputs), Channels::new(outputs, scene.shading));
        prepare_normals(executor.pool, scene, channels);
        if needs.color {
            channels = channels.with(RANK);
        }
        if light.is_some() && scene.shadows == Shadows::Pixel {
            let mut solids = self.placed[..planes.len()].iter().flat_map(|placed| &placed.solids);
            if scene.shading == Shading::Smooth {
                channels = channels.with(COSINE).with_smooth(HEIGHT);
            } else if solids.any(|solid| solid.inside_sign != 0.0) {
                channels = channels.with(COSINE);
            }
        }
        let frames = planes.iter().zip(&self.placed).map(|((uniforms, lens), placed)| Frame {
            shadows: light.as_ref().map(|it| self.shadow_map.read(it, uniforms, scene.shadows)),
            lens: *lens,
            ..Frame::new(uniforms, scene, placed, channels, needs)
        });
        let frames: ArrayVec<_, MAX_PLANES> = frames.collect();
        executor.draw_scene(&mut self.scratch, uniforms.screen, channels, &frames, target);
        Ok(())
    }

    pub(crate) fn draw_list(
        &mut self,
        mut executor: Executor,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        in_color: bool,
        list: &mut DrawList,
    ) -> Result<()> {
        let uniforms = Uniforms::for_list(scene, camera, size)?;
        let light = LightView::new(scene, &uniforms)?;
        self.prepare(&mut executor, scene, [&uniforms], light.as_ref(), Shadows::Face);

        let outputs = Outputs::LUMA | Outputs::FACE_IDS | Outputs::OBJECT_IDS;
        let channels = Channels::new(outputs, scene.shading);
        prepare_normals(executor.pool, scene, channels);
        let channels = if in_color { channels.with(RANK) } else { channels };
        let mut frame = Frame::new(&uniforms, scene, &self.placed[0], channels, scene.needs());
        frame.shadows = light.map(|light| self.shadow_map.read(&light, &uniforms, Shadows::Face));
        list.reset(size, uniforms.screen.kind, scene.shading);

        // The first job writes to the list itself, and the others' parts are added to it.
        let (simd, total) = (executor.simd, self.placed[0].triangles.total());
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
        color_list(executor.pool, &frame, list);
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

    /// Casts the `shadows` of `light`, if there is one, and places the objects on each plane.
    fn prepare<'a>(
        &mut self,
        executor: &mut Executor,
        scene: &Scene,
        planes: impl IntoIterator<Item = &'a Uniforms>,
        light: Option<&LightView>,
        shadows: Shadows,
    ) {
        if let Some(light) = light {
            self.cast_shadows(executor, scene, light, shadows);
        }
        for (uniforms, placed) in planes.into_iter().zip(&mut self.placed) {
            placed.place(executor.pool, scene, uniforms, false);
            light.inspect(|light| placed.find_solids(scene, uniforms, light));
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

        self.placed[0].place(executor.pool, scene, &light.uniforms, true);
        let needs = scene.needs().of(Outputs::DEPTH);
        let frame = Frame::new(&light.uniforms, scene, &self.placed[0], Channels::NONE, needs);
        if needs_drawing {
            let target = Target::new(light.uniforms.screen.size).with_depth(&mut map.depth);
            let (screen, frames) = (light.uniforms.screen, std::slice::from_ref(&frame));
            executor.draw_scene(&mut self.scratch, screen, Channels::NONE, frames, target);
        }
        if needs_faces {
            let (simd, texels) = (executor.simd, Texels { depth: &map.depth, side: light.side() });
            map.lit_faces.resize(self.placed[0].triangles.total(), 0.0);
            let grain = executor.pool.grain(WORK_PER_THREAD);
            let jobs = map.lit_faces.chunks_mut(grain).enumerate();
            executor.pool.for_each(jobs, |(job, shares)| {
                let triangles = job * grain..job * grain + shares.len();
                with_lanes!(simd, lanes => ShadowFaces: light_faces(lanes, &frame, texels, triangles, shares));
            });
        }
    }
}

/// Left to the first tile that needs them, smooth normals would be made while the other threads wait.
fn prepare_normals(pool: &mut Pool, scene: &Scene, channels: Channels) {
    if channels.is_smooth() && pool.threads() > 1 {
        scene.objects.iter().for_each(|object| object.mesh.prepare_normals(pool));
    }
}
