//! Rigs of cameras, and their frames: the moments at which each rig took its images.
//!
//! Where a model has them, COLMAP takes poses from these and ignores those of `images`.

use std::collections::HashMap;

use trilane::glam::DAffine3;

use super::{ImageRecord, Pose, by_id};
use crate::error::{Result, bail};

/// An entry of the `rigs` file.
pub(super) struct RigRecord {
    pub id: u64,
    /// Its cameras by id, without its other sensors.
    pub cameras: HashMap<u64, Sensor>,
}

#[derive(Clone, Copy)]
pub(super) enum Sensor {
    /// The one whose pose is the rig's.
    Reference,
    /// Rig to camera.
    At(Pose),
    Uncalibrated,
}

/// An entry of the `frames` file.
pub(super) struct FrameRecord {
    pub rig: u64,
    /// World to rig.
    pub pose: Pose,
    pub images: Vec<u64>,
}

pub(super) struct Rigs {
    rigs: HashMap<u64, RigRecord>,
    /// The rig and its pose, by image.
    frames: HashMap<u64, (u64, Pose)>,
}

/// Where a rig was, and where in it the camera is.
pub(super) struct Mount(Pose, Sensor);

impl Rigs {
    pub(super) fn new(rigs: Vec<RigRecord>, frames: Vec<FrameRecord>) -> Result<Self> {
        let images = frames
            .iter()
            .flat_map(|frame| frame.images.iter().map(|&image| (image, (frame.rig, frame.pose))));
        let rigs = by_id(rigs.into_iter().map(|rig| (rig.id, rig)), "rig")?;
        Ok(Self { rigs, frames: by_id(images, "image")? })
    }

    pub(super) fn mount(&self, image: &ImageRecord) -> Result<Mount> {
        const REMEDY: &str = "if `frames` and `rigs` are out of date, remove them";
        let Some(&(rig, pose)) = self.frames.get(&image.id) else {
            bail!("no frame holds it: {REMEDY}");
        };
        match self.rigs.get(&rig).and_then(|rig| rig.cameras.get(&image.camera)) {
            Some(&sensor) => Ok(Mount(pose, sensor)),
            None => bail!("there is no rig {rig} with its camera {}: {REMEDY}", image.camera),
        }
    }
}

impl Mount {
    /// World to camera.
    pub(super) fn matrix(self) -> Result<DAffine3> {
        let Self(rig, sensor) = self;
        match sensor {
            Sensor::Reference => rig.matrix(),
            Sensor::At(pose) => Ok(pose.matrix()? * rig.matrix()?),
            Sensor::Uncalibrated => bail!("the camera has no pose in its rig"),
        }
    }
}
