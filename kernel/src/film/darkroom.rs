//! Decides which renders a frame needs, and combines them.

use std::borrow::Borrow;
use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};

use super::blend::{average, resolve};
use super::{Exposure, Film, Flow, color};
use crate::aligned::Aligned;
use crate::error::require_length;
use crate::layers::Layer;
use crate::rule::Samples;
use crate::{
    Buffers, Camera, Error, Outputs, Renderer, Result, Scene, Size, Target, with_default_float_mode,
};

/// The memory in which frames are developed. Each [`Renderer`] has one for [`Renderer::develop`].
/// One of your own can be shared by renderers that take turns.
#[derive(Default)]
pub struct Darkroom {
    /// The blended layers of one moment, sample by sample.
    supersamples: Buffers,
    /// The luma at the frame's own time, which flow aligns the other moments with.
    current: Aligned,
    /// The blended layers of an earlier moment.
    earlier: Buffers,
    flow: Flow,
    aligned: Aligned,
    /// The albedo and the picture, summed over the moments so far.
    color_sums: [Aligned; 2],
}

/// A scene at one moment, on its way to a film.
#[derive(Clone, Copy)]
struct Moment<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    film: &'a Film,
}

impl Darkroom {
    /// Does what [`Renderer::develop`] does, and also fills `coverage` as [`Target::coverage`].
    ///
    /// # Errors
    ///
    /// As [`Renderer::develop`].
    pub fn develop<'a, S: Borrow<Scene>, E: From<Error>>(
        &mut self,
        renderer: &mut Renderer,
        film: &Film,
        shot: impl FnMut(f64) -> Result<(S, Camera), E>,
        time: f64,
        target: impl Into<Target<'a>>,
        mut coverage: Option<&mut [f32]>,
    ) -> Result<(), E> {
        let mut target = target.into();
        let mut target = target.reborrow();
        if let Some(coverage) = &coverage {
            require_length(coverage.len(), target.size.pixels()?, "coverage values")?;
        }
        target.coverage = target.coverage.or_else(|| coverage.take());
        with_default_float_mode(|| self.expose(renderer, film, shot, time, target.reborrow()))?;
        if let Some((copy, drawn)) = coverage.zip(target.coverage) {
            copy.copy_from_slice(drawn);
        }
        Ok(())
    }

    fn expose<S: Borrow<Scene>, E: From<Error>>(
        &mut self,
        renderer: &mut Renderer,
        film: &Film,
        mut shot: impl FnMut(f64) -> Result<(S, Camera), E>,
        time: f64,
        mut target: Target<'_>,
    ) -> Result<(), E> {
        let blends = target.outputs()? & Outputs::BLENDED != Outputs::NONE;
        if blends { film.check_size(target.size) } else { film.check() }?;
        let exposure = film.exposure.filter(|_| blends && film.blurs());
        {
            let (scene, camera) = shot(time)?;
            let moment = Moment { scene: scene.borrow(), camera: &camera, film };
            if exposure.is_some_and(|exposure| exposure.flow.is_some()) {
                let luma = Some(self.current.fit(target.size)?);
                moment.draw(
                    renderer,
                    &mut self.supersamples,
                    Target { luma, ..target.reborrow() },
                )?;
                target.luma.iter_mut().for_each(|luma| luma.copy_from_slice(self.current.get()));
            } else {
                moment.draw(renderer, &mut self.supersamples, target.reborrow())?;
            }
        }

        let Some(exposure) = exposure else { return Ok(()) };
        for sample in 1..exposure.samples {
            let (scene, camera) = shot(time - exposure.age(sample))?;
            let moment = Moment { scene: scene.borrow(), camera: &camera, film };
            self.blend_in(renderer, moment, exposure, sample + 1, target.reborrow())?;
        }
        Ok(())
    }

    /// Takes an earlier moment into the running `means`, which then have `count` moments.
    fn blend_in(
        &mut self,
        renderer: &mut Renderer,
        moment: Moment<'_>,
        Exposure { flow: search, .. }: Exposure,
        count: u32,
        mut means: Target<'_>,
    ) -> Result<()> {
        let (size, blended) = (means.size, means.outputs()? & Outputs::BLENDED);
        self.earlier.resize(size, search.map_or(blended, |_| blended | Outputs::LUMA))?;
        moment.draw(renderer, &mut self.supersamples, self.earlier.target())?;
        if let Some(search) = search {
            self.flow.estimate(renderer, size, self.earlier.luma(), self.current.get(), search)?;
        }
        for layer in blended.layers() {
            let Some(mean) = means.remove(layer) else { continue };
            let mut sample = cast_slice(self.earlier.bytes(layer));
            if search.is_some() {
                self.flow.align(renderer, sample, self.aligned.fit(size)?)?;
                sample = self.aligned.get();
            }
            if Outputs::COLORS.contains(layer.into()) {
                let sums = self.color_sums[usize::from(layer == Layer::Rgba)].fit(size)?;
                color::average(renderer, cast_slice(sample), count, sums, cast_slice_mut(mean));
            } else {
                average(renderer, sample, count, cast_slice_mut(mean));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Darkroom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Darkroom").finish_non_exhaustive()
    }
}

impl Moment<'_> {
    /// Draws it, with its blended layers supersampled.
    fn draw(
        self,
        renderer: &mut Renderer,
        supersamples: &mut Buffers,
        mut target: Target<'_>,
    ) -> Result<()> {
        let camera = self.film.lens_on(*self.camera);
        let (size, factor, outputs) = (target.size, self.film.supersample, target.outputs()?);
        let blended = outputs & Outputs::BLENDED;
        if factor == 1 || blended == Outputs::NONE {
            return renderer.render(self.scene, &camera, target);
        }

        supersamples.resize(Size::new(size.width * factor, size.height * factor), blended)?;
        renderer.render(self.scene, &camera, &mut *supersamples)?;
        for layer in blended.layers() {
            let Some(pixels) = target.remove(layer) else { continue };
            let (values, factor) = (supersamples.bytes(layer), factor as usize);
            if Outputs::COLORS.contains(layer.into()) {
                color::resolve(renderer, cast_slice(values), factor, size, cast_slice_mut(pixels));
            } else {
                let samples = Samples { values: cast_slice(values), factor };
                resolve(renderer, samples, size, cast_slice_mut(pixels));
            }
        }
        if outputs == blended { Ok(()) } else { renderer.render(self.scene, &camera, target) }
    }
}
