//! `camera_path.json`, as nerfstudio's viewer writes it. Its poses are in the exported world.

use std::path::Path;

use trilane::glam::{DAffine3, DVec3};
use trilane::lens::{CameraModel, Fisheye};
use trilane::{Intrinsics, Size};

use super::numbers::{Angle, matrix, pixels};
use super::world::World;
use super::{lens, view_of};
use crate::cameras::entry::{self, Calibration, Entry};
use crate::cameras::names::view_path;
use crate::cameras::{Cameras, Options};
use crate::error::{Error, Result, bail};
use crate::json::Value;

pub(super) fn read(path: &Path, top: &Value, options: &Options) -> Result<Cameras> {
    let kind = top.get("camera_type").and_then(Value::as_str).unwrap_or("perspective");
    let model = match kind.to_ascii_lowercase().as_str() {
        "perspective" => CameraModel::Pinhole,
        "fisheye" => Fisheye::default().into(),
        "equirectangular" => CameraModel::Equirectangular,
        _ => return Err(lens::unsupported(kind)),
    };
    let exported = World::exported(options)?;
    if options.original_world && exported.is_none() {
        bail!("a camera path has no `applied_transform`: it is in the world of exported meshes");
    }
    let side = |key| pixels(required(top, key)?, key);
    let size = Size::new(side("render_width")?, side("render_height")?);
    // The mesh and the cameras are scaled together, so that only the unit of depth changes.
    let unit = exported.map_or(1.0, |world| 1.0 / world.scale());

    let read_frame = |number, frame| -> Result<Entry> {
        let intrinsics = if model == CameraModel::Equirectangular {
            Intrinsics::panorama(size)
        } else {
            let focal = Angle::Degrees.focal_length(required(frame, "fov")?, "fov", size.height)?;
            let [cx, cy] = [size.width, size.height].map(|side| f64::from(side) / 2.0);
            Intrinsics { fx: focal, fy: focal, cx, cy, size }
        };
        let mut pose = matrix(required(frame, "camera_to_world")?, "camera_to_world")?;
        pose.translation *= unit;
        Ok(Entry {
            place: format!("frame {number}"),
            path: view_path("", number),
            calibration: Calibration::new(intrinsics, model),
            pose: view_of(pose, intrinsics),
            photographs: Vec::new(),
        })
    };
    let frames = required(top, "camera_path")?.as_list().unwrap_or_default();
    let entries = frames.iter().enumerate().map(|(number, frame)| {
        read_frame(number, frame).map_err(|error| error.at(format_args!("frame {number}")))
    });
    let from_mesh = exported.map(|_| DAffine3::from_scale(DVec3::splat(unit)));
    entry::cameras(entries.collect::<Result<_>>()?, from_mesh, vec![path.to_owned()], options)
}

fn required<'a>(object: &'a Value, key: &str) -> Result<&'a Value> {
    object.get(key).ok_or_else(|| Error::new(format_args!("this camera path lacks `{key}`")))
}
