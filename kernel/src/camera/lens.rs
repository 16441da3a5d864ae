//! Cameras as photographers and calibration tools describe them.
//!
//! ```
//! use trilane::Camera;
//! use trilane::lens::{Lens, Sensor};
//!
//! // Twice as far away, with the subject as large as before.
//! let lens = Lens::new(24.0, Sensor::FULL_FRAME)?.dolly_zoom(4.0, 8.0)?;
//! assert_eq!(lens.focal_length(), 48.0);
//! let camera = Camera::look_at_rh([0.0, 0.0, 8.0], [0.0; 3], [0.0, 1.0, 0.0], lens.projection())?;
//! # Ok::<(), trilane::Error>(())
//! ```

use std::str::FromStr;

pub use super::distortion::{Distortion, Fisheye};
pub use super::model::CameraModel;
pub use super::projector::Projector;
use crate::error::require_positive;
use crate::{Error, Projection, Result, with_default_float_mode};

/// The size of a camera's sensor.
///
/// As text it is `full-frame`, `aps-c`, `medium-format`, or its sides, such as `17.3x13`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// In millimetres.
    pub width: f64,
    /// In millimetres.
    pub height: f64,
}

impl Sensor {
    /// 36 x 24 mm.
    pub const FULL_FRAME: Self = Self { width: 36.0, height: 24.0 };
    /// 23.5 x 15.6 mm.
    pub const APS_C: Self = Self { width: 23.5, height: 15.6 };
    /// 44 x 33 mm.
    pub const MEDIUM_FORMAT: Self = Self { width: 44.0, height: 33.0 };

    /// The distance between opposite corners, in millimetres.
    pub fn diagonal(&self) -> f64 {
        with_default_float_mode(|| libm::hypot(self.width, self.height))
    }

    fn checked(self) -> Result<Self> {
        require_positive(self.width, "the sensor's width")?;
        require_positive(self.height, "the sensor's height")?;
        Ok(self)
    }
}

impl FromStr for Sensor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.to_ascii_lowercase();
        let sides = |(width, height): (&str, &str)| {
            Some(Self { width: width.parse().ok()?, height: height.parse().ok()? })
        };
        let sensor = match text.replace(['-', '_'], "").as_str() {
            "fullframe" => Some(Self::FULL_FRAME),
            "apsc" => Some(Self::APS_C),
            "mediumformat" => Some(Self::MEDIUM_FORMAT),
            _ => text.split_once('x').and_then(sides),
        };
        let requirement = "full-frame, aps-c, medium-format, or WxH in millimetres";
        sensor.ok_or(Error::Invalid { what: "a sensor", requirement })?.checked()
    }
}

/// A focal length in front of a sensor. Its angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    focal_length: f64,
    sensor: Sensor,
}

impl Lens {
    /// 50 mm on a full-frame sensor.
    pub const NORMAL: Self = Self { focal_length: 50.0, sensor: Sensor::FULL_FRAME };

    /// A lens whose `focal_length` is in millimetres.
    ///
    /// # Errors
    ///
    /// If that, or a side of the sensor, is not finite and positive.
    pub fn new(focal_length: f64, sensor: Sensor) -> Result<Self> {
        require_positive(focal_length, "the focal length")?;
        Ok(Self { focal_length, sensor: sensor.checked()? })
    }

    /// In millimetres.
    pub fn focal_length(&self) -> f64 {
        self.focal_length
    }

    /// The sensor behind the lens.
    pub fn sensor(&self) -> Sensor {
        self.sensor
    }

    /// The angle of view across the sensor's width.
    pub fn horizontal_angle(&self) -> f64 {
        self.angle_across(self.sensor.width)
    }

    /// The angle of view across the sensor's height.
    pub fn vertical_angle(&self) -> f64 {
        self.angle_across(self.sensor.height)
    }

    /// The angle of view between the sensor's opposite corners.
    pub fn diagonal_angle(&self) -> f64 {
        self.angle_across(self.sensor.diagonal())
    }

    /// The perspective in which the sensor's height fills the picture's.
    pub fn projection(&self) -> Projection {
        Projection::Perspective { fov_y: self.vertical_angle() }
    }

    /// The lens that keeps a subject's size when its distance goes `from` one value `to` another.
    ///
    /// # Errors
    ///
    /// If a distance is not finite and positive.
    pub fn dolly_zoom(&self, from: f64, to: f64) -> Result<Self> {
        require_positive(from, "the subject's distance")?;
        require_positive(to, "the subject's distance")?;
        Self::new(with_default_float_mode(|| self.focal_length * to / from), self.sensor)
    }

    fn angle_across(&self, millimetres: f64) -> f64 {
        with_default_float_mode(|| 2.0 * libm::atan(millimetres / (2.0 * self.focal_length)))
    }
}

/// The real length of one unit of a scene. It converts lengths, and changes no picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldUnit {
    metres: f64,
}

impl WorldUnit {
    /// A unit that is `metres` long.
    ///
    /// # Errors
    ///
    /// If that is not finite and positive.
    pub fn new(metres: f64) -> Result<Self> {
        require_positive(metres, "the world's unit")?;
        Ok(Self { metres })
    }

    /// A focal length or a sensor's side, in the scene's units.
    pub fn length(&self, millimetres: f64) -> f64 {
        with_default_float_mode(|| millimetres / (1000.0 * self.metres))
    }
}
