//! A camera aimed at a subject: the scene and the camera at any time.

use std::borrow::Cow;
use std::f64::consts::TAU;

use trilane::glam::{DAffine3, DVec2, DVec3};
use trilane::{
    Camera, Framing, Intrinsics, Projection, Scene, Shadows, View, with_default_float_mode,
};
use trilane_suite::Stage;

use super::faint::plainly_visible;
use super::subject::{Content, Subject};
use super::{ScheduledFrame, clear_slopes};
use crate::error::require;
use crate::message::option;
use crate::{Result, Sphere, ViewOptions, Viewpoint};

const DEFAULT_PROJECTION: Projection = Projection::Perspective { fov_y: 40f64.to_radians() };

/// A subject, and the camera that looks at it.
#[derive(Debug)]
pub struct Shot<'a> {
    options: &'a ViewOptions,
    aimed: Aimed<'a>,
    /// A view for each frame, if they are on a sphere.
    around: Vec<View>,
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
        with_default_float_mode(|| Self::aim(subject, options, aspect))
    }

    fn aim(subject: &'a Subject, options: &'a ViewOptions, aspect: f64) -> Result<Self> {
        let viewpoint = &options.viewpoint;
        let up = viewpoint.up.unwrap_or(subject.up);
        let scene = match &subject.content {
            Content::Models(scene) => scene,
            Content::Demo(stage) => {
                for (name, is_given) in framing_options(options) {
                    require!(!is_given, option(name), " needs a model: a demo has its own camera");
                }
                let (aimed, pivot) =
                    (Aimed::Demo(stage.clone()), viewpoint.target.unwrap_or_default());
                return Ok(Self { options, aimed, around: Vec::new(), pivot, up: up.normalize() });
            }
        };
        let framed = plainly_visible(scene);
        let centre = || framed.bounds().map_or(DVec3::ZERO, |bounds| bounds.center());
        let pivot = viewpoint.target.unwrap_or_else(centre);
        let projection = viewpoint.projection.unwrap_or(DEFAULT_PROJECTION);
        let is_aimed =
            viewpoint.target.is_some() || viewpoint.up.is_some() || viewpoint.side.is_some();
        let around = views_around(&framed, options, up)?;
        let placed = if let Some(first) = around.first() {
            first.camera
        } else if let Some(extrinsics) = viewpoint.extrinsics {
            Camera::from_opencv(extrinsics, projection)
        } else if let Some(eye) = viewpoint.eye {
            Camera::look_at_rh(eye, pivot, up, projection)?
        } else if options.is_calibrated() && !is_aimed {
            Camera::from_opencv(DAffine3::IDENTITY, projection)
        } else {
            let mut framing = Framing::new(&framed, projection, aspect);
            (framing.up, framing.pivot) = (up.normalize(), options.time.turntable.then_some(pivot));
            viewpoint.framed(framing, up)?
        };
        Ok(Self { options, aimed: Aimed::Models(scene, placed), around, pivot, up: up.normalize() })
    }

    /// Gives a demo the wider lens that geometry3d's terminal shows it through.
    pub(crate) fn framed_for_text(self) -> Self {
        match self.aimed {
            Aimed::Demo(stage) => Self { aimed: Aimed::Demo(stage.framed_for_text()), ..self },
            Aimed::Models(..) => self,
        }
    }

    /// The scene and camera at `time`. A `frame` that has a view replaces the shot's own camera.
    ///
    /// # Errors
    ///
    /// As [`Shot::new`], for a demo's camera.
    pub fn at(&self, frame: Option<ScheduledFrame>, time: f64) -> Result<(Cow<'a, Scene>, Camera)> {
        with_default_float_mode(|| self.pose(frame, time))
    }

    fn pose(&self, frame: Option<ScheduledFrame>, time: f64) -> Result<(Cow<'a, Scene>, Camera)> {
        let ViewOptions { viewpoint, look, time: sequence, .. } = self.options;
        let (scene, own) = match &self.aimed {
            Aimed::Models(scene, camera) => (Cow::Borrowed(*scene), *camera),
            Aimed::Demo(stage) => {
                let (mut scene, own) = stage.at(time)?;
                look.apply(&mut scene);
                // A demo's small map is right for whole faces, but too coarse for single pixels.
                if scene.shadows != Shadows::Face {
                    scene.shadow_map_size = look.shadow_map;
                }
                (Cow::Owned(scene), viewpoint.adjust(own)?)
            }
        };
        let on_sphere = frame.and_then(|frame| self.around.get(frame.number as usize));
        let own = on_sphere.map_or(own, |view| view.camera);
        let own = own.with_model(viewpoint.model).with_skew(viewpoint.skew);
        let mut camera = frame.and_then(|frame| frame.view).map_or(own, |view| view.camera);
        (camera.near, camera.far) = (viewpoint.near, viewpoint.far);
        camera.depth = viewpoint.depth_kind;
        if sequence.turntable && time != 0.0 {
            let turn = DAffine3::from_axis_angle(self.up, TAU * time / sequence.duration());
            camera.view *= about(self.pivot, turn);
        }
        Ok((scene, camera))
    }
}

/// The options that place the camera by the model, and whether each is given.
pub(super) fn framing_options(options: &ViewOptions) -> [(&'static str, bool); 3] {
    let Viewpoint { side, fits_orthographic, .. } = options.viewpoint;
    [("views", options.views.is_some()), ("view", side.is_some()), ("ortho", fits_orthographic)]
}

/// The views on a sphere, if any are asked for. Normalized models with the same `up` get the same.
fn views_around(scene: &Scene, options: &ViewOptions, up: DVec3) -> Result<Vec<View>> {
    let Some(count) = options.views else { return Ok(Vec::new()) };
    let sphere = if options.normalize { Sphere::default() } else { Sphere::around(scene) };
    sphere.views(count.get() as usize, &Viewpoint { up: Some(up), ..options.viewpoint.clone() })
}

/// A rotation that leaves `pivot`, instead of the origin, in its place.
pub fn about(pivot: DVec3, rotation: DAffine3) -> DAffine3 {
    DAffine3::from_translation(pivot) * rotation * DAffine3::from_translation(-pivot)
}

impl Viewpoint {
    /// The camera that frames a model whose top is towards `up`.
    fn framed(&self, mut framing: Framing, mut up: DVec3) -> Result<Camera> {
        if let Some(side) = self.side {
            let [towards_camera, top] = side.axes(framing.up);
            (framing.side, framing.up, up) = (Some(towards_camera), top, top);
        }
        if self.fits_orthographic {
            framing.projection = Projection::Orthographic { height: framing.orthographic_height() };
        }
        let projection = framing.projection;
        if let Some(slopes) = self.slopes_of_lens(projection)? {
            framing.projection = Projection::Perspective { fov_y: 2.0 * libm::atan(slopes.y) };
            framing.aspect = slopes.x / slopes.y;
        }
        let (eye, target) = framing.eye_and_target();
        let mut camera = Camera::look_at_rh(eye, self.target.unwrap_or(target), up, projection)?;
        if let Projection::Orthophoto(Intrinsics { fx, fy, cx, cy, size }) = projection {
            // The target goes to the picture's middle, wherever the principal point is.
            let [x, y] = [size.width, size.height].map(|side| 0.5 * f64::from(side));
            camera.view.translation += DVec3::new((x - cx) / fx, (cy - y) / fy, 0.0);
        }
        Ok(camera)
    }

    /// What a calibrated camera sees around its axis, unless it is as good as a centred pinhole.
    fn slopes_of_lens(&self, projection: Projection) -> Result<Option<DVec2>> {
        /// The framing leaves this share of the picture free on each side.
        const MARGIN: f64 = 0.05;
        let Projection::Pinhole(Intrinsics { cx, cy, size, .. }) = projection else {
            return Ok(None);
        };
        let camera = Camera::new(DAffine3::IDENTITY, projection);
        let camera = camera.with_model(self.model).with_skew(self.skew);
        let offset = DVec2::new(cx / f64::from(size.width), cy / f64::from(size.height)) - 0.5;
        let is_plain =
            !camera.distorts() && self.skew == 0.0 && offset.abs().max_element() < MARGIN;
        (!is_plain).then(|| clear_slopes(camera, size)).transpose()
    }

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
