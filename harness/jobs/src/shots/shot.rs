//! A camera aimed at a subject: the scene and the camera at any time.

use std::borrow::Cow;
use std::f64::consts::TAU;

use trilane::glam::{DAffine3, DVec3};
use trilane::{Camera, Framing, Projection, Scene};
use trilane_formats::View;
use trilane_suite::Stage;

use super::preview_look::plainly_visible;
use super::subject::{Content, Subject};
use crate::{Result, ViewOptions, Viewpoint};

const DEFAULT_PROJECTION: Projection = Projection::Perspective { fov_y: 40f64.to_radians() };

/// A subject, and the camera that looks at it.
#[derive(Debug)]
pub struct Shot<'a> {
    options: &'a ViewOptions,
    aimed: Aimed<'a>,
    /// What the camera goes around, in the world.
    pub pivot: DVec3,
    /// The axis that it goes around, a unit vector.
    pub up: DVec3,
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "a job has one")]
enum Aimed<'a> {
    Models(&'a Scene, Camera),
    /// It brings a camera for each time.
    Demo(Stage),
}

impl<'a> Shot<'a> {
    /// `aspect`, the picture's width divided by its height, is what a model is framed for.
    ///
    /// # Errors
    ///
    /// If the eye is at the target, or a vector is not finite.
    pub fn new(subject: &'a Subject, options: &'a ViewOptions, aspect: f64) -> Result<Self> {
        let camera = &options.viewpoint;
        let up = camera.up.unwrap_or(subject.up);
        let scene = match &subject.content {
            Content::Models(scene) => scene,
            Content::Demo(stage) => {
                let (aimed, pivot) =
                    (Aimed::Demo(stage.clone()), camera.target.unwrap_or_default());
                return Ok(Self { options, aimed, pivot, up: up.normalize() });
            }
        };
        let framed = plainly_visible(scene);
        let centre = || framed.bounds().map_or(DVec3::ZERO, |bounds| bounds.center());
        let pivot = camera.target.unwrap_or_else(centre);
        let projection = camera.projection.unwrap_or(DEFAULT_PROJECTION);
        let is_aimed = camera.target.is_some() || camera.up.is_some();
        let placed = if let Some(extrinsics) = camera.extrinsics {
            Camera::from_opencv(extrinsics, projection)
        } else if let Some(eye) = camera.eye {
            Camera::look_at_rh(eye, pivot, up, projection)?
        } else if options.is_calibrated() && !is_aimed {
            Camera::from_opencv(DAffine3::IDENTITY, projection)
        } else {
            let mut framing = Framing::new(&framed, projection, aspect);
            (framing.up, framing.pivot) = (up.normalize(), options.time.turntable.then_some(pivot));
            let (eye, target) = framing.eye_and_target();
            Camera::look_at_rh(eye, camera.target.unwrap_or(target), up, projection)?
        };
        Ok(Self { options, aimed: Aimed::Models(scene, placed), pivot, up: up.normalize() })
    }

    /// Gives a demo the wider lens that geometry3d's terminal shows it through.
    pub(crate) fn framed_for_text(self) -> Self {
        match self.aimed {
            Aimed::Demo(stage) => Self { aimed: Aimed::Demo(stage.framed_for_text()), ..self },
            Aimed::Models(..) => self,
        }
    }

    /// The scene and camera at `time`. A camera file's `view` replaces the shot's own camera.
    ///
    /// # Errors
    ///
    /// As [`Shot::new`], for a demo's camera.
    pub fn at(&self, view: Option<&View>, time: f64) -> Result<(Cow<'a, Scene>, Camera)> {
        let ViewOptions { viewpoint, look, time: sequence, .. } = self.options;
        let (scene, own) = match &self.aimed {
            Aimed::Models(scene, camera) => (Cow::Borrowed(*scene), *camera),
            Aimed::Demo(stage) => {
                let (mut scene, own) = stage.at(time)?;
                look.apply(&mut scene);
                (Cow::Owned(scene), viewpoint.adjust(own)?)
            }
        };
        let own = own.with_model(viewpoint.model).with_skew(viewpoint.skew);
        let mut camera = view.map_or(own, |view| view.camera);
        (camera.near, camera.far) = (viewpoint.near, viewpoint.far);
        camera.depth = viewpoint.depth_kind;
        if sequence.turntable && time != 0.0 {
            let turn = DAffine3::from_axis_angle(self.up, TAU * time / sequence.duration());
            camera.view *= about(self.pivot, turn);
        }
        Ok((scene, camera))
    }
}

/// A rotation that leaves `pivot`, instead of the origin, in its place.
pub fn about(pivot: DVec3, rotation: DAffine3) -> DAffine3 {
    DAffine3::from_translation(pivot) * rotation * DAffine3::from_translation(-pivot)
}

impl Viewpoint {
    /// A demo's own camera, which looks at the origin, with whatever was given instead.
    fn adjust(&self, own: Camera) -> Result<Camera> {
        let projection = self.projection.unwrap_or(own.projection);
        if let Some(extrinsics) = self.extrinsics {
            return Ok(Camera::from_opencv(extrinsics, projection));
        }
        let eye = self.eye.unwrap_or(own.view.inverse().translation);
        let (target, up) = (self.target.unwrap_or_default(), self.up.unwrap_or(DVec3::Y));
        Ok(Camera::look_at_lh(eye, target, up, projection)?)
    }
}
