//! The JSON camera files of the original NeRF, Instant NGP and nerfstudio.
//!
//! A pose is camera to world, with OpenGL's camera axes: x right, y up, z backward.

mod camera_path;
pub(super) mod lens;
mod numbers;
mod transforms;
pub(super) mod world;

use std::path::Path;

use trilane::glam::DAffine3;
use trilane::{Camera, Intrinsics, Projection};

use super::pose::check_invertible;
use super::{Cameras, Options};
use crate::binary::read_file;
use crate::error::{Result, bail};
use crate::json::Value;

pub(super) fn read(path: &Path, options: &Options) -> Result<Cameras> {
    let top = Value::parse(&read_file(path)?)?;
    let is_list = |key| top.get(key).and_then(Value::as_list).is_some();
    if transforms::FRAME_LISTS.into_iter().any(is_list) {
        transforms::read(path, &top, options)
    } else if is_list("camera_path") {
        camera_path::read(path, &top, options)
    } else {
        bail!("{}", describe_other(&top))
    }
}

/// What a file is that people take for a `transforms.json`, and what it lacks.
fn describe_other(top: &Value) -> &'static str {
    match top.as_list() {
        Some([first, ..]) if first.get("transform").is_some() => {
            "this is a list of poses, as `ns-export cameras` writes, and it lacks the intrinsics \
             (focal length and size): use the dataset's transforms.json, or list these poses as \
             the `transform_matrix` of its `frames`"
        }
        Some(_) => {
            "this is a bare list, not a transforms.json: it lacks the object that holds `frames`"
        }
        None if top.get("keyframes").is_some() => {
            "this is a camera path with only `keyframes`: it lacks the list `camera_path`"
        }
        None if top.get("transform").is_some() && top.get("scale").is_some() => {
            "this is a dataparser_transforms.json, which gives a mesh's world and has no cameras"
        }
        None => "this is not a transforms.json: it has no list of `frames`",
    }
}

/// The kernel's view matrix for a pose of these files.
fn view_of(camera_to_world: DAffine3, intrinsics: Intrinsics) -> Result<DAffine3> {
    check_invertible(camera_to_world)?;
    Ok(Camera::from_opengl(camera_to_world, Projection::Pinhole(intrinsics)).view)
}
