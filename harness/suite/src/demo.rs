//! The five demos of Luna-Flow/geometry3d, as functions of time.
//!
//! geometry3d counts frames. Its rates are turned into seconds here at its 30 frames a second.

use std::f64::consts::FRAC_PI_2;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use trilane::glam::{DAffine3, DVec3};
use trilane::lens::{Lens, Sensor};
use trilane::transforms::euler;
use trilane::{Camera, Cull, Light, Mesh, Object, Scene, Shadows, primitives};

use crate::{Error, Result};

const SHADOW_MAP_SIZE: u32 = 128;
/// Radians a second about x, y and z.
const SPIN: DVec3 = DVec3::new(1.5, 1.05, 0.6);
const DOLLY_SPIN: DVec3 = DVec3::new(1.23, 1.71, 0.69);
const DOLLY_SCALE: f64 = 1.35;
/// The seconds after which the torus, which starts edge-on, shows its hole and faces the light.
const TORUS_STILL_TIME: f64 = 3.3;

/// A built-in animation. All are left-handed, with their own light and per-face shadows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demo {
    /// A tumbling cube.
    Cube,
    /// A tumbling sphere.
    Sphere,
    /// A tumbling torus.
    Torus,
    /// A gentle dolly zoom on a cube among other solids.
    Hitchcock,
    /// A dolly zoom from 23 to 500 mm on a tumbling cube before a wall of discs.
    Dolly,
}

impl Demo {
    /// Every demo.
    pub const ALL: [Self; 5] =
        [Self::Cube, Self::Sphere, Self::Torus, Self::Hitchcock, Self::Dolly];

    /// The name that it is shown and parsed by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cube => "cube",
            Self::Sphere => "sphere",
            Self::Torus => "torus",
            Self::Hitchcock => "hitchcock",
            Self::Dolly => "dolly",
        }
    }

    /// Builds the meshes, which all frames share.
    pub fn stage(self) -> Result<Stage> {
        let usual_light = [0.6, 0.7, -1.0];
        let (objects, light) = match self {
            Self::Cube => (vec![Object::new(primitives::cube(1.0)?)], usual_light),
            Self::Sphere => (vec![Object::new(primitives::sphere(2.4, 18, 36)?)], usual_light),
            Self::Torus => (vec![Object::new(primitives::torus(2.1, 0.72, 28, 16)?)], usual_light),
            Self::Hitchcock => (hitchcock_objects()?, [0.5, 0.8, -1.0]),
            Self::Dolly => (dolly_objects()?, [-0.35, 0.7, -1.0]),
        };
        let mut scene = Scene::new(objects.into_iter().map(|object| object.with_cull(Cull::Back)));
        scene.light = Light::World(light.into());
        scene.shadows = Shadows::Face;
        scene.shadow_map_size = Some(SHADOW_MAP_SIZE);
        Ok(Stage { demo: self, scene, zoom: 1.0, is_posed: false })
    }

    /// The transform of the first object, if it moves.
    fn motion(self, time: f64) -> Option<DAffine3> {
        let pose = |rates: DVec3, scale| pose((rates * time).into(), [scale; 3], [0.0; 3]);
        match self {
            Self::Cube | Self::Sphere | Self::Torus => Some(pose(SPIN, 1.0)),
            Self::Dolly => Some(pose(DOLLY_SPIN, DOLLY_SCALE)),
            Self::Hitchcock => None,
        }
    }

    /// The camera's distance from the origin, and its lens.
    fn rig(self, time: f64) -> trilane::Result<(f64, Lens)> {
        // The lens is as given at the home distance, and zooms to keep the subject's size.
        let (focal_length, home, distance) = match self {
            Self::Cube | Self::Sphere => (18.0, 4.5, 4.5),
            Self::Torus => (18.0, 6.8, 6.8),
            Self::Hitchcock => (18.0, 4.5, 5.7 + 2.3 * libm::sin(1.05 * time)),
            Self::Dolly => {
                let (nearest, farthest) = (3.2, 3.2 * 500.0 / 23.0);
                let along = (1.0 + libm::sin(0.84 * time)) / 2.0;
                (23.0, nearest, nearest + (farthest - nearest) * along)
            }
        };
        Ok((distance, Lens::new(focal_length, Sensor::FULL_FRAME)?.dolly_zoom(home, distance)?))
    }
}

impl fmt::Display for Demo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Demo {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named = Self::ALL.into_iter().find(|demo| demo.name() == name);
        named.ok_or_else(|| Error::UnknownDemo(name.to_owned()))
    }
}

/// A demo that is ready to be shot.
#[derive(Clone, Debug)]
pub struct Stage {
    demo: Demo,
    scene: Scene,
    /// A factor on the focal length.
    zoom: f64,
    /// Whether this is the torus as a still shows it.
    is_posed: bool,
}

impl Stage {
    /// Frames the demo as geometry3d does in a terminal. It squeezes its picture into half the
    /// rows, which a lens of half the length does for cells that are twice as high as wide.
    #[must_use]
    pub fn framed_for_text(self) -> Self {
        if self.is_posed { self } else { Self { zoom: 0.5, ..self } }
    }

    /// Makes time 0 worth a picture of its own. Only the torus needs that: it starts 3.3 seconds
    /// into its tumble, and keeps its own lens in text.
    #[must_use]
    pub fn posed_for_still(self) -> Self {
        Self { is_posed: self.demo == Demo::Torus, ..self }
    }

    /// The scene and camera at a time in seconds.
    pub fn at(&self, time: f64) -> Result<(Scene, Camera)> {
        let time = if self.is_posed { time + TORUS_STILL_TIME } else { time };
        let mut scene = self.scene.clone();
        if let Some(transform) = self.demo.motion(time) {
            scene.objects[0].transform = transform;
        }
        let (distance, lens) = self.demo.rig(time)?;
        let lens = Lens::new(self.zoom * lens.focal_length(), lens.sensor())?;
        let camera =
            Camera::look_at_lh(DVec3::NEG_Z * distance, DVec3::ZERO, DVec3::Y, lens.projection())?;
        Ok((scene, camera))
    }
}

/// Rotates, then scales along the world's axes, then moves.
fn pose([x, y, z]: [f64; 3], scale: [f64; 3], at: [f64; 3]) -> DAffine3 {
    DAffine3::from_translation(at.into()) * DAffine3::from_scale(scale.into()) * euler(x, y, z)
}

fn hitchcock_objects() -> Result<Vec<Object>> {
    let cube = Arc::new(primitives::cube(1.0)?);
    let cylinder = Arc::new(primitives::cylinder(1.0, 2.4, 28)?);
    let cone = Arc::new(primitives::cone(1.15, 2.6, 32)?);
    let pyramid = Arc::new(primitives::pyramid(1.35, 2.7)?);
    let solid = |mesh: &Arc<Mesh>, angles, scale, at| {
        Object::new(Arc::clone(mesh)).with_transform(pose(angles, scale, at))
    };
    Ok(vec![
        solid(&cube, [0.62, -0.79, 0.79], [1.55; 3], [0.0; 3]),
        solid(&cylinder, [0.25, 0.0, 0.55], [1.4, 1.5, 1.4], [-4.2, 0.9, 2.8]),
        solid(&cone, [-0.2, 0.35, -0.25], [1.45, 1.65, 1.45], [2.8, 0.6, 3.1]),
        solid(&pyramid, [0.1, -0.5, 0.25], [1.65, 1.7, 1.65], [0.0, 1.8, 4.2]),
        solid(&cylinder, [1.25, 0.4, -0.15], [1.2, 1.25, 1.2], [-1.8, -1.35, 3.7]),
        solid(&cone, [0.75, -0.55, 0.35], [1.2, 1.35, 1.2], [4.6, -1.05, 4.3]),
    ])
}

fn dolly_objects() -> Result<Vec<Object>> {
    let disc = Arc::new(primitives::cylinder(0.58, 0.1, 20)?);
    let mut objects = vec![Object::new(primitives::cube(1.0)?)];
    for row in (-2..=2).rev() {
        for column in -3..=3 {
            let at = [2.32 * f64::from(column), 2.32 * f64::from(row), 5.0];
            objects.push(Object::new(Arc::clone(&disc)).with_transform(pose(
                [FRAC_PI_2, 0.0, 0.0],
                [1.0; 3],
                at,
            )));
        }
    }
    Ok(objects)
}
