//! From arguments to the options of `trilane-jobs`.

use anyhow::Result;
use trilane::film::{Exposure, FlowSearch};
use trilane::lens::{Lens, Sensor};
use trilane::occlusion::ClipSpace;
use trilane::{Intrinsics, Projection, Size};
use trilane_formats::DepthRange;
use trilane_jobs::{
    BackendOptions, CameraFile, Look, NamedLens, OutputOptions, Speed, TimeOptions, ViewOptions,
    Viewpoint, World,
};
use trilane_suite::Workload;

use super::TrialArgs;
use super::outputs::{BackendArgs, OutputArgs, PluginArgs};
use super::values::Height;
use super::view::{CameraArgs, CameraFileArgs, DistortionUse, SpeedArgs, TimeArgs, ViewArgs};
use crate::report::{Reporter, require, wrong_call};

/// A calibration is rescaled to each output.
const ANY_SIZE: Size = Size::new(1024, 512);

/// The default of a type, but for the listed fields, which are those of the same names in `$args`.
macro_rules! copied {
    ($Options:ty, $args:expr, [$($field:ident),*]) => {{
        let mut options = <$Options>::default();
        $(options.$field.clone_from(&$args.$field);)*
        options
    }};
}

impl ViewArgs {
    pub(crate) fn options(&self) -> Result<ViewOptions> {
        let mut options = ViewOptions::default();
        options.viewpoint = self.camera.viewpoint()?;
        (options.views, options.normalize) = (self.camera.views, self.camera.normalize);
        options.cameras = self.file.options()?;
        options.look = copied!(
            Look,
            self.look,
            [cull, materials, shading, shadows, shadow_map, light, ambient, supersample]
        );
        options.time = copied!(TimeOptions, self.time, [duration, fps, turntable, frames]);
        options.time.shutter = self.time.exposure();
        Ok(options)
    }
}

impl CameraArgs {
    fn viewpoint(&self) -> Result<Viewpoint> {
        let mut viewpoint = copied!(
            Viewpoint,
            self,
            [size, eye, side, target, up, extrinsics, depth_kind, near, far]
        );
        let coefficients = self.coefficients.as_deref().unwrap_or_default();
        let lens = NamedLens::new(self.camera_model.as_deref(), coefficients)?;
        viewpoint.projection = if let Some(focal_length) = self.lens {
            let lens = Lens::new(focal_length, self.sensor.unwrap_or(Sensor::FULL_FRAME));
            Some(lens.map_err(wrong_call)?.projection())
        } else if let Some(([fx, fy, cx, cy, skew], size)) = self.intrinsics.zip(self.size) {
            // The kernel has the first pixel's centre at 0.5.
            let shift = 0.5 - self.pixel_center.unwrap_or(0.0);
            (viewpoint.model, viewpoint.skew) = (lens.model, skew / fx);
            Some(lens.projection(Intrinsics { fx, fy, cx: cx + shift, cy: cy + shift, size }))
        } else if self.camera_model.is_some() {
            let intrinsics = lens.own_intrinsics(self.size.unwrap_or(ANY_SIZE));
            require!(intrinsics.is_some(), "--camera-model needs --intrinsics");
            viewpoint.model = lens.model;
            intrinsics.map(Projection::Pinhole)
        } else if let Some(Height::Given(height)) = self.ortho {
            Some(Projection::Orthographic { height })
        } else {
            self.fov.map(|fov_y| Projection::Perspective { fov_y })
        };
        viewpoint.fits_orthographic = self.ortho == Some(Height::Fit);
        if let Some(matrix) = self.view_projection {
            let space = self.clip_space.unwrap_or(ClipSpace::OPENGL);
            viewpoint.set_view_projection(
                matrix,
                if self.reversed_z { space.reversed_z() } else { space },
            )?;
        }
        Ok(viewpoint)
    }
}

impl CameraFileArgs {
    fn options(&self) -> Result<Option<CameraFile>> {
        let Some(mut file) = self.cameras.as_ref().map(CameraFile::new) else {
            require!(
                *self == Self::default(),
                "--downscale, --world and --distortion apply only to --cameras"
            );
            return Ok(None);
        };
        file.downscale = self.downscale.unwrap_or(file.downscale);
        file.ignores_distortion = self.distortion == Some(DistortionUse::Ignore);
        file.world = match &self.world {
            None => World::Saved,
            Some(word) if word == "saved" => World::Saved,
            Some(word) if word == "original" => World::Original,
            Some(path) => {
                let is_word = path.extension().is_none() && !path.exists();
                require!(
                    !is_word,
                    "--world takes saved, original or a file, not {:?}",
                    path.display()
                );
                World::Exported(path.clone())
            }
        };
        Ok(Some(file))
    }
}

impl TimeArgs {
    fn exposure(&self) -> Option<Exposure> {
        let mut exposure = Exposure::new(self.shutter?);
        exposure.samples = self.exposure_samples.unwrap_or(exposure.samples);
        exposure.flow = self.flow.then(FlowSearch::default);
        Some(exposure)
    }
}

impl SpeedArgs {
    pub(crate) fn options(self) -> Speed {
        copied!(Speed, self, [engine, threads])
    }
}

impl OutputArgs {
    pub(crate) fn options(&self) -> OutputOptions {
        let mut options = copied!(OutputOptions, self, [depth_scale, empty_depth, resume]);
        options.pictures = self.output.clone();
        options.layers = self.layers.0.clone();
        options.saved_cameras = self.save_cameras.clone();
        options.saved_mesh = self.save_mesh.clone();
        options.depth_pictures = self.depth_picture.clone();
        options.depth_range =
            self.depth_range.map(|[near, far]| DepthRange { near: near as f32, far: far as f32 });
        options
    }
}

impl PluginArgs {
    pub(crate) fn options(&self) -> BackendOptions {
        let mut options = BackendOptions::default();
        options.plugin_dirs = self.plugin_dir.clone();
        options
    }
}

impl BackendArgs {
    pub(crate) fn options(&self) -> BackendOptions {
        let mut options = self.plugins.options();
        (options.backend, options.settings) = (self.backend.clone(), self.set.clone());
        options.background = self.background.clone();
        options
    }
}

impl TrialArgs {
    /// `None` if no scene was given, which stands for the built-in ones.
    pub(crate) fn workload(&self) -> Result<Option<Workload>> {
        if !self.scene.is_given() {
            require!(
                self.view == ViewArgs::default(),
                "the built-in scenes bring their own views: name a model file or a --demo"
            );
            return Ok(None);
        }
        let (input, view) = (self.scene.input_on(self.speed.threads)?, self.view.options()?);
        Ok(Some(self.with_outputs(trilane_jobs::workload(&input, &view, &Reporter::default())?)))
    }

    pub(crate) fn with_outputs(&self, workload: Workload) -> Workload {
        Workload { outputs: self.outputs.unwrap_or(workload.outputs), ..workload }
    }
}
