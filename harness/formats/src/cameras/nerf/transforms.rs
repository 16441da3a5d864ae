//! `transforms.json`. Any lens setting may stand at the top for all frames, or in a frame for that
//! frame alone.

use std::path::{Path, PathBuf};
use std::slice;

use trilane::glam::DAffine3;
use trilane::{Intrinsics, Size};

use super::numbers::{Angle, matrix, number, pixels};
use super::world::World;
use super::{lens, view_of};
use crate::cameras::dataset::{DEPTHS, Dataset, Found, IMAGES, MASKS};
use crate::cameras::entry::{self, Calibration, Entry, image_size};
use crate::cameras::names::{SEPARATORS, image_folder, view_path, without_extension};
use crate::cameras::{Cameras, Options};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::json::Value;

/// ScanNet++ keeps the views that are not for training in a second list.
pub(super) const FRAME_LISTS: [&str; 2] = ["frames", "test_frames"];

pub(super) fn read(path: &Path, top: &Value, options: &Options) -> Result<Cameras> {
    let folder = path.parent().unwrap_or(path);
    let exported = World::exported(options)?;
    let from_mesh = exported.map(|world| World::saved(top, folder).map(|to| world.back_to(to)));
    let is_undone = options.original_world && exported.is_none();
    let undone = is_undone.then(|| World::applied(top)).transpose()?;

    let frames = frames(top)?;
    let mut dataset = Dataset::around(folder);
    // Only a bare name can have left its folder out.
    let bare = frames.iter().map(|own| image_name(own)).filter(|name| is_bare(name));
    if bare.clone().next().is_some() {
        dataset.widen_to_find(bare);
    }
    let read_frame = |(number, &own)| {
        let photographs = dataset.find(image_name(own), IMAGES);
        let frame = Frame { own, top, folder, photographs };
        frame.entry(number, undone, options).map_err(|e| e.at(format_args!("frame {number}")))
    };
    let mut entries: Vec<_> = frames.iter().enumerate().map(read_frame).collect::<Result<_>>()?;

    let named = entries.iter().zip(&frames).filter(|(_, own)| !image_name(own).is_empty());
    if let Some(images) = image_folder(named.map(|(entry, _)| &*entry.path)).map(Path::to_owned) {
        for Entry { path, .. } in &mut entries {
            *path = path.strip_prefix(&images).unwrap_or(path).to_owned();
        }
    }
    let mut files = vec![path.to_owned()];
    files.extend(frames.iter().chain([&top]).flat_map(|object| other_files(object, &dataset)));
    entry::cameras(entries, from_mesh.transpose()?, files, options)
}

fn frames(top: &Value) -> Result<Vec<&Value>> {
    let mut frames = Vec::new();
    for key in FRAME_LISTS {
        match top.get(key) {
            Some(Value::List(list)) => frames.extend(list),
            Some(other) => bail!("`{key}`: expected a list, found {other}"),
            None => {}
        }
    }
    Ok(frames)
}

fn image_name(frame: &Value) -> &str {
    frame.get("file_path").and_then(Value::as_str).unwrap_or_default()
}

fn is_bare(name: &str) -> bool {
    !name.is_empty() && !name.contains(SEPARATORS)
}

/// The files besides its photograph that a frame names, or that the top does. Each tool adds keys
/// of its own, but they end in `_path` or `_filenames`.
fn other_files(object: &Value, dataset: &Dataset) -> Vec<PathBuf> {
    let Value::Object(keys) = object else { return Vec::new() };
    let mut files = Vec::new();
    for (key, value) in keys {
        let kind = match key.as_str() {
            "file_path" => continue,
            "mask_path" => MASKS,
            "depth_file_path" | "depth_path" => DEPTHS,
            "envmap" => &[],
            key if key.ends_with("_path") => &[],
            key if key.ends_with("_filenames") => IMAGES,
            _ => continue,
        };
        let names = value.as_list().unwrap_or(slice::from_ref(value));
        let found = names.iter().filter_map(Value::as_str).flat_map(|n| dataset.find(n, kind));
        files.extend(found.map(|found| found.path));
    }
    files
}

struct Frame<'a> {
    own: &'a Value,
    top: &'a Value,
    /// The camera file's folder.
    folder: &'a Path,
    photographs: Vec<Found>,
}

impl Frame<'_> {
    fn entry(self, number: usize, undone: Option<World>, options: &Options) -> Result<Entry> {
        let saved = self.pose()?;
        let pose = undone.map_or(saved, |world| world.restore(saved));
        let stated = self.stated_size()?;
        let intrinsics = self.intrinsics(stated.map_or_else(|| self.other_size(options), Ok)?)?;
        let calibration = lens::calibration(intrinsics, |key| self.get(key))?;
        Ok(Entry {
            place: format!("frame {number}"),
            path: view_path(image_name(self.own), number),
            calibration: Calibration { states_size: stated.is_some(), ..calibration },
            pose: view_of(pose, intrinsics),
            photographs: self.photographs,
        })
    }

    fn get(&self, key: &str) -> Option<&Value> {
        self.own.get(key).or(self.top.get(key))
    }

    fn number(&self, key: &str) -> Result<Option<f64>> {
        self.get(key).map(|value| number(value, key)).transpose()
    }

    fn pose(&self) -> Result<DAffine3> {
        // Instant NGP's cameras may move during an exposure, from a start to an end.
        let keys = ["transform_matrix", "transform_matrix_start"];
        match keys.into_iter().find_map(|key| Some((self.own.get(key)?, key))) {
            Some((value, key)) => matrix(value, key),
            None => bail!("there is no `transform_matrix`"),
        }
    }

    fn intrinsics(&self, size: Size) -> Result<Intrinsics> {
        let fx = self.focal_length(["fl_x", "x_fov", "camera_angle_x"], size.width)?;
        let fy = self.focal_length(["fl_y", "y_fov", "camera_angle_y"], size.height)?;
        let (Some(fx), Some(fy)) = (fx.or(fy), fy.or(fx)) else {
            bail!("there is no focal length: expected `fl_x`, `x_fov` or `camera_angle_x`");
        };
        let cx = self.number("cx")?.unwrap_or(f64::from(size.width) / 2.0);
        let cy = self.number("cy")?.unwrap_or(f64::from(size.height) / 2.0);
        Ok(Intrinsics { fx, fy, cx, cy, size })
    }

    /// `keys` give it in pixels, or as an angle of view in degrees or in radians.
    fn focal_length(&self, keys: [&str; 3], side: u32) -> Result<Option<f64>> {
        let units = [None, Some(Angle::Degrees), Some(Angle::Radians)];
        for object in [self.own, self.top] {
            for (key, unit) in keys.into_iter().zip(units) {
                match (object.get(key), unit) {
                    (Some(value), Some(unit)) => {
                        return unit.focal_length(value, key, side).map(Some);
                    }
                    (Some(value), None) => return number(value, key).map(Some),
                    (None, _) => {}
                }
            }
        }
        Ok(None)
    }

    fn stated_size(&self) -> Result<Option<Size>> {
        let side = |key| self.get(key).map(|value| pixels(value, key)).transpose();
        match (side("w")?, side("h")?) {
            (Some(width), Some(height)) => Ok(Some(Size::new(width, height))),
            (None, None) => Ok(None),
            _ => bail!("`w` and `h` must be given together"),
        }
    }

    /// The photograph's size, since the intrinsics are in its pixels, or else the caller's.
    fn other_size(&self, options: &Options) -> Result<Size> {
        let cause = match (self.photographs.iter().find(|f| f.downscale == 1), image_name(self.own))
        {
            (Some(Found { path, .. }), _) => match image_size(path) {
                Ok(size) => return Ok(size),
                Err(error) => format!("and {} cannot be read ({error})", path.display()),
            },
            (None, "") => "nor an image".to_owned(),
            (None, name) => {
                let left_out = if without_extension(name).is_none() { ".png" } else { "" };
                format!("and {}{left_out} is missing", self.folder.join(name).display())
            }
        };
        options.size.ok_or_else(|| {
            Error::new(format_args!("there is no `w` and `h`, {cause}")).of_kind(ErrorKind::NoSize)
        })
    }
}
