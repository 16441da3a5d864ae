//! A camera aimed at a subject: the scene and the camera at any time.

use std::borrow::Cow;
use std::f64::consts::TAU;

use anyhow::Result;
use trilane::glam::{DAffine3, DVec3};
use trilane::lens::{Lens, Sensor};
use trilane::{Camera, Intrinsics, Projection, Scene};
use trilane_formats::View;
use trilane_suite::Stage;

use super::framing::Framing;
use super::subject::{Content, Subject};
use crate::args::{CameraArgs, ViewArgs};

const DEFAULT_PROJECTION: Projection = Projection::Perspective { fov_y: 40f64.to_radians() };

pub(crate) struct Shot<'a> {
    args: &'a ViewArgs,
    source: Source<'a>,
    /// What the camera goes around, in the world.
    pub pivot: DVec3,
    /// The axis that it goes around, a unit vector.
    pub up: DVec3,
}

enum Source<'a> {
    Models(&'a Scene, Camera),
    /// It brings a camera for each time.
    Demo(Stage),
}

impl<'a> Shot<'a> {
    /// `aspect`, the picture's width divided by its height, is what a model is framed for.
    pub(crate) fn new(subject: &'a Subject, args: &'a ViewArgs, aspect: f64) -> Result<Self> {
        let camera = &args.camera;
        let up = camera.up.unwrap_or(subject.up);
        let scene = match &subject.content {
            Content::Models(scene) => scene,
            Content::Demo(stage) => {
                let (source, pivot) =
                    (Source::Demo(stage.clone()), camera.target.unwrap_or_default());
                return Ok(Self { args, source, pivot, up: up.normalize() });
            }
        };
        let centre = || scene.bounds().map_or(DVec3::ZERO, |bounds| bounds.center());
        let pivot = camera.target.unwrap_or_else(centre);
        let projection = camera.projection()?.unwrap_or(DEFAULT_PROJECTION);
        let is_aimed = camera.target.is_some() || camera.up.is_some();
        let placed = if let Some(extrinsics) = camera.extrinsics {
            Camera::from_opencv(extrinsics, projection)
        } else if let Some(eye) = camera.eye {
            Camera::look_at_rh(eye, pivot, up, projection)?
        } else if args.is_calibrated() && !is_aimed {
            Camera::from_opencv(DAffine3::IDENTITY, projection)
        } else {
            let pivot = args.time.turntable.then_some(pivot);
            let (eye, target) =
                Framing { scene, up: up.normalize(), projection, aspect, pivot }.pose();
            Camera::look_at_rh(eye, camera.target.unwrap_or(target), up, projection)?
        };
        Ok(Self { args, source: Source::Models(scene, placed), pivot, up: up.normalize() })
    }

    /// Gives a demo the wider lens that geometry3d's terminal shows it through.
    pub(crate) fn framed_for_text(self) -> Self {
        match self.source {
            Source::Demo(stage) => Self { source: Source::Demo(stage.framed_for_text()), ..self },
            Source::Models(..) => self,
        }
    }

    /// The scene and camera at `time`. A camera file's `view` replaces the shot's own camera.
    pub(crate) fn at(&self, view: Option<&View>, time: f64) -> Result<(Cow<'a, Scene>, Camera)> {
        let ViewArgs { camera: args, look, time: sequence, .. } = self.args;
        let (scene, own) = match &self.source {
            Source::Models(scene, camera) => (Cow::Borrowed(*scene), *camera),
            Source::Demo(stage) => {
                let (mut scene, own) = stage.at(time)?;
                look.apply(&mut scene);
                (Cow::Owned(scene), args.adjust(own)?)
            }
        };
        let mut camera = view.map_or(own, |view| view.camera);
        (camera.near, camera.far) = (args.near, args.far);
        if sequence.turntable && time != 0.0 {
            let turn = DAffine3::from_axis_angle(self.up, TAU * time / sequence.duration());
            camera.view *= about(self.pivot, turn);
        }
        Ok((scene, camera))
    }
}

/// A rotation that leaves `pivot`, instead of the origin, in its place.
pub(crate) fn about(pivot: DVec3, rotation: DAffine3) -> DAffine3 {
    DAffine3::from_translation(pivot) * rotation * DAffine3::from_translation(-pivot)
}

impl ViewArgs {
    /// Whether the pictures are meant to line up with a real camera's.
    pub(crate) fn is_calibrated(&self) -> bool {
        self.file.cameras.is_some()
            || self.camera.intrinsics.is_some()
            || self.camera.extrinsics.is_some()
    }
}

impl CameraArgs {
    fn projection(&self) -> Result<Option<Projection>> {
        Ok(if let Some(focal_length) = self.lens {
            Some(Lens::new(focal_length, self.sensor.unwrap_or(Sensor::FULL_FRAME))?.projection())
        } else if let Some(([fx, fy, cx, cy], size)) = self.intrinsics.zip(self.size) {
            // The kernel has the first pixel's centre at 0.5.
            let shift = 0.5 - self.pixel_center.unwrap_or(0.0);
            Some(Projection::Pinhole(Intrinsics { fx, fy, cx: cx + shift, cy: cy + shift, size }))
        } else if let Some(height) = self.ortho {
            Some(Projection::Orthographic { height })
        } else {
            self.fov.map(|fov_y| Projection::Perspective { fov_y })
        })
    }

    /// A demo's own camera, which looks at the origin, with whatever was given instead.
    fn adjust(&self, own: Camera) -> Result<Camera> {
        let projection = self.projection()?.unwrap_or(own.projection);
        if let Some(extrinsics) = self.extrinsics {
            return Ok(Camera::from_opencv(extrinsics, projection));
        }
        let eye = self.eye.unwrap_or(own.view.inverse().translation);
        let (target, up) = (self.target.unwrap_or_default(), self.up.unwrap_or(DVec3::Y));
        Ok(Camera::look_at_lh(eye, target, up, projection)?)
    }
}
