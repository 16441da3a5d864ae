//! nerfstudio's three worlds, each reached by a rigid transform and then a scale.
//!
//! | World | Holds | Is reached from the original by |
//! |---|---|---|
//! | Original | The reconstruction, such as COLMAP's | |
//! | Saved | The poses of `transforms.json` | `applied_transform` and `applied_scale` |
//! | Exported | Meshes from `ns-export`, and camera paths | `dataparser_transforms.json` |

use std::path::Path;

use trilane::glam::{DAffine3, DVec3};

use super::numbers::{matrix, number};
use crate::binary::read_file;
use crate::cameras::pose::check_invertible;
use crate::cameras::{Options, rigid_pose};
use crate::error::{Error, ErrorKind, Result, bail, in_file};
use crate::json::Value;

const APPLIED: [&str; 2] = ["applied_transform", "applied_scale"];
/// What nerfstudio did to COLMAP's axes before it began to record that.
const OLDER_SWAP: DAffine3 = DAffine3::from_cols(DVec3::Y, DVec3::X, DVec3::NEG_Z, DVec3::ZERO);

/// The way from the original world to another.
#[derive(Clone, Copy)]
pub(in crate::cameras) struct World {
    transform: DAffine3,
    scale: f64,
}

impl World {
    pub(in crate::cameras) const ORIGINAL: Self =
        Self { transform: DAffine3::IDENTITY, scale: 1.0 };

    fn read(top: &Value, [transform, scale]: [&str; 2], default: Self) -> Result<Self> {
        let mut world = default;
        if let Some(value) = top.get(transform) {
            world.transform = matrix(value, transform)?;
            check_invertible(world.transform).map_err(|e| e.at(format_args!("`{transform}`")))?;
        }
        if let Some(value) = top.get(scale) {
            world.scale = number(value, scale)?;
            if world.scale <= 0.0 {
                bail!("`{scale}` is {value}, but must be positive");
            }
        }
        Ok(world)
    }

    /// The world of a `transforms.json` in `folder`, as nerfstudio takes it when it trains.
    pub(super) fn saved(top: &Value, folder: &Path) -> Result<Self> {
        let is_older = folder.join("colmap/sparse/0").exists();
        let transform = if is_older { OLDER_SWAP } else { DAffine3::IDENTITY };
        Self::read(top, APPLIED, Self { transform, scale: 1.0 })
    }

    /// The same, but only as far as the file itself records it.
    pub(super) fn applied(top: &Value) -> Result<Self> {
        if APPLIED.iter().all(|key| top.get(key).is_none()) {
            let cause = "there is no `applied_transform` to undo";
            return Err(Error::new(cause).of_kind(ErrorKind::NoAppliedTransform));
        }
        Self::read(top, APPLIED, Self::ORIGINAL)
    }

    /// The world of an exported mesh, if the options name one.
    pub(in crate::cameras) fn exported(options: &Options) -> Result<Option<Self>> {
        const KEYS: [&str; 2] = ["transform", "scale"];
        let Some(path) = &options.dataparser_transforms else { return Ok(None) };
        in_file(path, || {
            let top = Value::parse(&read_file(path)?)?;
            if let Some(key) = KEYS.iter().find(|key| top.get(key).is_none()) {
                bail!("this is not a dataparser_transforms.json: it has no `{key}`");
            }
            let world = Self::read(&top, KEYS, Self::ORIGINAL)?;
            rigid_pose(world.transform).map_err(|error| error.at("`transform`"))?;
            Ok(Some(world))
        })
    }

    /// Takes a camera-to-world pose from this world back to the original one.
    pub(super) fn restore(&self, mut pose: DAffine3) -> DAffine3 {
        pose.translation /= self.scale;
        self.transform.inverse() * pose
    }

    /// Takes points from this exported world to that of the cameras which were trained on.
    ///
    /// nerfstudio moves the saved poses by M and scales them by s. It records the products of those
    /// with the applied transform and scale, so M and s are what is left without them.
    pub(in crate::cameras) fn back_to(&self, saved: Self) -> DAffine3 {
        let unscale = DAffine3::from_scale(DVec3::splat(saved.scale / self.scale));
        saved.transform * self.transform.inverse() * unscale
    }

    pub(super) fn scale(&self) -> f64 {
        self.scale
    }
}
