//! Decides which renders a frame needs, and combines them.

use std::borrow::Borrow;
use std::fmt;

use super::blend::{average, resolve};
use super::plane::Plane;
use super::warp::Warp;
use super::{Film, Flow, FlowSearch};
use crate::error::require_length;
use crate::rule::Samples;
use crate::{Camera, Error, Outputs, Renderer, Result, Scene, Size, Target};

/// Develops frames on a [`Film`]. Keep one beside each renderer: it reuses its memory, so a steady
/// frame allocates nothing.
#[derive(Default)]
pub struct Darkroom {
    still: Still,
    /// The luma at the frame's own time, which flow aligns the other moments with.
    current: Plane,
    /// The luma and coverage of an earlier moment.
    earlier: [Plane; 2],
    flow: Flow,
    aligned: Plane,
}

/// What one moment needs.
#[derive(Default)]
struct Still {
    /// The distortion for pixels and for supersamples, each with its own rays.
    warps: [Warp; 2],
    luma: Plane,
    depth: Plane,
}

/// A scene at one moment, on its way to a film.
#[derive(Clone, Copy)]
struct Moment<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    film: &'a Film,
}

impl Darkroom {
    /// Draws the frame at `time` into every buffer of `target`, and into `coverage`.
    ///
    /// `shot` gives the scene, owned or borrowed, and the camera at a time in seconds. It is asked
    /// for `time` first. Coverage is the share of each pixel's samples that see something, from 0
    /// to 1. Luma is blended over black, so it is already multiplied by coverage.
    ///
    /// # Errors
    ///
    /// Those of `shot` and of [`Renderer::render`], and if a setting of `film` is out of range or
    /// needs a render that is past the limits.
    pub fn develop<'a, S: Borrow<Scene>, E: From<Error>>(
        &mut self,
        renderer: &mut Renderer,
        film: &Film,
        mut shot: impl FnMut(f64) -> Result<(S, Camera), E>,
        time: f64,
        target: impl Into<Target<'a>>,
        mut coverage: Option<&mut [f32]>,
    ) -> Result<(), E> {
        let mut target = target.into();
        let (size, blends) = (target.size, check(film, &target, coverage.as_deref())?);
        let exposure = film.exposure.filter(|_| blends && film.blurs());
        let search = exposure.and_then(|exposure| exposure.flow);
        let mut luma = target.luma.take();
        {
            let (scene, camera) = shot(time)?;
            let mut current = self.current.fit_if(search.is_some(), size)?;
            let own = Target { luma: current.as_deref_mut().or(luma.as_deref_mut()), ..target };
            let moment = Moment { scene: scene.borrow(), camera: &camera, film };
            self.still.take(renderer, moment, own, coverage.as_deref_mut())?;
            if let (Some(luma), Some(current)) = (&mut luma, current) {
                luma.copy_from_slice(current);
            }
        }

        let Some(exposure) = exposure else { return Ok(()) };
        for sample in 1..exposure.samples {
            let (scene, camera) = shot(time - exposure.age(sample))?;
            let moment = Moment { scene: scene.borrow(), camera: &camera, film };
            let means = [luma.as_deref_mut(), coverage.as_deref_mut()];
            self.blend_in(renderer, moment, search, sample + 1, size, means)?;
        }
        Ok(())
    }

    /// Takes an earlier moment into the running `means` of luma and coverage.
    fn blend_in(
        &mut self,
        renderer: &mut Renderer,
        moment: Moment<'_>,
        search: Option<FlowSearch>,
        count: u32,
        size: Size,
        means: [Option<&mut [f32]>; 2],
    ) -> Result<()> {
        let [luma, coverage] = &mut self.earlier;
        let luma = luma.fit_if(means[0].is_some() || search.is_some(), size)?;
        let coverage = coverage.fit_if(means[1].is_some(), size)?;
        self.still.take(renderer, moment, Target { luma, ..Target::new(size) }, coverage)?;

        if let Some(search) = search {
            self.flow.estimate(
                renderer,
                size,
                self.earlier[0].get(),
                self.current.get(),
                search,
            )?;
        }
        for (earlier, mean) in self.earlier.iter().zip(means) {
            let Some(mean) = mean else { continue };
            if search.is_some() {
                self.flow.align(renderer, earlier.get(), self.aligned.fit(size)?)?;
            }
            let sample = if search.is_some() { &self.aligned } else { earlier };
            average(renderer, sample.get(), count, mean);
        }
        Ok(())
    }
}

impl fmt::Debug for Darkroom {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Darkroom").finish_non_exhaustive()
    }
}

/// Checks a request before anything is drawn, and says whether it has a buffer that is blended.
fn check(film: &Film, target: &Target<'_>, coverage: Option<&[f32]>) -> Result<bool> {
    film.check()?;
    let blends = target.outputs()?.contains(Outputs::LUMA) || coverage.is_some();
    if let Some(coverage) = coverage {
        require_length(coverage.len(), target.size.pixels()?, "coverage values")?;
    }
    if blends {
        film.check_size(target.size)?;
    }
    Ok(blends)
}

impl Still {
    /// Draws one moment, distorted and supersampled.
    fn take(
        &mut self,
        renderer: &mut Renderer,
        moment: Moment<'_>,
        mut target: Target<'_>,
        coverage: Option<&mut [f32]>,
    ) -> Result<()> {
        let (size, factor) = (target.size, moment.film.supersample);
        let [for_pixels, for_samples] = &mut self.warps;
        let samples =
            |values, is_coverage| Samples { values, is_coverage, factor: factor as usize };

        if factor == 1 || (target.luma.is_none() && coverage.is_none()) {
            let spare = self.depth.fit_if(coverage.is_some() && target.depth.is_none(), size)?;
            let mut depth = target.depth.take().or(spare);
            moment.render(
                renderer,
                for_pixels,
                1,
                Target { depth: depth.as_deref_mut(), ..target },
            )?;
            if let (Some(coverage), Some(depth)) = (coverage, depth) {
                resolve(renderer, samples(depth, true), size, coverage);
            }
            return Ok(());
        }

        let luma = target.luma.take();
        if target.outputs()? != Outputs::NONE {
            moment.render(renderer, for_pixels, 1, target)?;
        }
        let mut fine = Target::new(Size::new(size.width * factor, size.height * factor));
        fine.luma = self.luma.fit_if(luma.is_some(), fine.size)?;
        fine.depth = self.depth.fit_if(coverage.is_some(), fine.size)?;
        moment.render(renderer, for_samples, factor, fine)?;
        if let Some(luma) = luma {
            resolve(renderer, samples(self.luma.get(), false), size, luma);
        }
        if let Some(coverage) = coverage {
            resolve(renderer, samples(self.depth.get(), true), size, coverage);
        }
        Ok(())
    }
}

impl Moment<'_> {
    /// One render through the film's lens, into a target that is supersampled by `factor`.
    fn render(
        self,
        renderer: &mut Renderer,
        warp: &mut Warp,
        factor: u32,
        target: Target<'_>,
    ) -> Result<()> {
        match self.film.distortion.filter(|_| self.film.distorts()) {
            Some(lens) => warp.render(renderer, self.scene, self.camera, lens, factor, target),
            None => renderer.render(self.scene, self.camera, target),
        }
    }
}
