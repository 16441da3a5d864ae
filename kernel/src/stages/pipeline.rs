//! The three things that a renderer does, as sequences of stages.

use super::crew::{Crew, Scratch, WORK_PER_THREAD};
use super::frame::{Frame, Placed, share};
use super::list::list_triangles;
use super::paint::{INCIDENCE, LUMA, Planes};
use super::shadow::{PixelShadows, ShadowMap, Texels, light_faces};
use crate::lanes::with_lanes;
use crate::setup::{Screen, Sun, View};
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
        mut crew: Crew,
        scene: &Scene,
        camera: &Camera,
        target: Target,
    ) -> Result<()> {
        let outputs = target.outputs()?;
        let view = View::new(scene, camera, target.size)?;
        let sun = Sun::new(scene, &view)?.filter(|_| outputs.contains(Outputs::LUMA));
        if let Some(sun) = &sun {
            self.cast_shadows(&mut crew, scene, sun, scene.shadows);
        }
        self.placed.place(crew.pool, scene, &view, false);

        let mut frame = Frame::new(&view, scene, &self.placed, Planes::new(outputs, scene.shading));
        frame.face_shadows =
            sun.filter(|_| scene.shadows == Shadows::Face).map(|_| &self.shadow_map);
        let pixel_shadows = sun.filter(|_| scene.shadows == Shadows::Pixel).map(|sun| {
            let incidence = if scene.shading == Shading::Smooth { INCIDENCE } else { LUMA };
            (frame.planes, frame.defers_light) = (frame.planes.with(incidence), true);
            let map = Texels { depth: &self.shadow_map.depth, side: sun.side() };
            PixelShadows { view: &view, receiver: sun.receiver(&view), map, incidence }
        });
        crew.draw_scene(&mut self.scratch, &frame, pixel_shadows, target);
        Ok(())
    }

    pub(crate) fn draw_list(
        &mut self,
        mut crew: Crew,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        list: &mut DrawList,
    ) -> Result<()> {
        let view = View::new(scene, camera, size)?;
        let sun = Sun::new(scene, &view)?;
        if let Some(sun) = &sun {
            self.cast_shadows(&mut crew, scene, sun, Shadows::Face);
        }
        self.placed.place(crew.pool, scene, &view, false);

        let outputs = Outputs::LUMA | Outputs::FACE_IDS | Outputs::OBJECT_IDS;
        let mut frame = Frame::new(&view, scene, &self.placed, Planes::new(outputs, scene.shading));
        frame.face_shadows = sun.map(|_| &self.shadow_map);
        list.reset(size, view.screen.kind, scene.shading);

        // The first job writes to the list itself, and the others' parts are added to it.
        let (simd, total) = (crew.simd, self.placed.triangles.total());
        let count = crew.jobs(total);
        let jobs = self.scratch.jobs.take(count - 1);
        let others = jobs.iter_mut().map(|job| &mut job.pieces[..]);
        let parts = std::iter::once(&mut list.columns[..]).chain(others);
        crew.pool.for_each(parts.enumerate(), |(job, columns)| {
            let triangles = share(total, job, count);
            with_lanes!(simd, lanes => list_triangles(lanes, &frame, triangles, columns));
        });
        if count > 1 {
            crew.pool.for_each(list.columns.iter_mut().enumerate(), |(index, column)| {
                jobs.iter().for_each(|job| column.extend_from_slice(&job.pieces[index]));
            });
        }
        Ok(())
    }

    pub(crate) fn rasterize(
        &mut self,
        mut crew: Crew,
        list: &DrawList,
        target: Target,
    ) -> Result<()> {
        let planes = Planes::new(list.check_target(&target)?, list.shading());
        let screen = Screen::new(list.size(), list.kind())?;
        crew.draw_list(&mut self.scratch, screen, planes, list, target);
        Ok(())
    }

    /// Brings the map up to date for `shadows`.
    fn cast_shadows(&mut self, crew: &mut Crew, scene: &Scene, sun: &Sun, shadows: Shadows) {
        let map = &mut self.shadow_map;
        let needs_drawing = map.turn_to(scene, sun);
        let needs_faces = shadows == Shadows::Face && map.lit_faces.is_empty();
        if !needs_drawing && !needs_faces {
            return;
        }

        self.placed.place(crew.pool, scene, &sun.view, true);
        let frame = Frame::new(&sun.view, scene, &self.placed, Planes::NONE);
        if needs_drawing {
            let target = Target::new(sun.view.screen.size).with_depth(&mut map.depth);
            crew.draw_scene(&mut self.scratch, &frame, None, target);
        }
        if needs_faces {
            let (simd, texels) = (crew.simd, Texels { depth: &map.depth, side: sun.side() });
            map.lit_faces.resize(self.placed.triangles.total(), 0.0);
            let jobs = map.lit_faces.chunks_mut(WORK_PER_THREAD).enumerate();
            crew.pool.for_each(jobs, |(job, shares)| {
                let triangles = job * WORK_PER_THREAD..job * WORK_PER_THREAD + shares.len();
                with_lanes!(simd, lanes => light_faces(lanes, &frame, texels, triangles, shares));
            });
        }
    }
}
