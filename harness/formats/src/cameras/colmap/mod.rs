//! COLMAP's sparse models. A pose is world to camera, with OpenCV's camera axes.

mod binary;
mod models;
mod rigs;
mod text;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use trilane::glam::{DAffine3, DQuat, DVec4};
use trilane::{Camera, Projection};

use self::models::CameraRecord;
use self::rigs::Rigs;
use super::dataset::{Dataset, IMAGES};
use super::entry::{self, Calibration, Entry};
use super::names::view_path;
use super::nerf::world::World;
use super::{Cameras, Options};
use crate::binary::read_file;
use crate::error::{Result, bail, in_file, quoted};

/// The files of a model, each of which is `.bin` or `.txt`.
const STEMS: [&str; 5] = ["cameras", "images", "points3D", "rigs", "frames"];
/// The settings that COLMAP saves beside a model.
const PROJECT: &str = "project.ini";

/// A quaternion, w first, and a translation.
#[derive(Clone, Copy)]
struct Pose([f64; 7]);

impl Pose {
    fn read(mut next: impl FnMut() -> Result<f64>) -> Result<Self> {
        Ok(Self([next()?, next()?, next()?, next()?, next()?, next()?, next()?]))
    }

    fn matrix(self) -> Result<DAffine3> {
        let Self([w, x, y, z, translation @ ..]) = self;
        let Some(rotation) = DVec4::new(x, y, z, w).try_normalize() else {
            bail!("the pose's quaternion is zero or not finite");
        };
        Ok(DAffine3::from_rotation_translation(DQuat::from_vec4(rotation), translation.into()))
    }
}

/// An entry of the `images` file.
struct ImageRecord {
    id: u64,
    pose: Pose,
    camera: u64,
    name: String,
}

/// A model, in one of its two forms.
pub(super) struct Files {
    folder: PathBuf,
    is_binary: bool,
}

impl Files {
    /// Binary is preferred to text, as in COLMAP.
    pub(super) fn in_folder(folder: &Path) -> Option<Self> {
        let found = ["cameras.bin", "cameras.txt"].map(|name| folder.join(name));
        Self::of(found.iter().find(|path| path.exists())?)
    }

    /// The model that this is one file of.
    pub(super) fn of(file: &Path) -> Option<Self> {
        let (stem, extension) = (file.file_stem()?.to_str()?, file.extension()?.to_str()?);
        let (folder, is_binary) = (file.parent()?.to_owned(), extension == "bin");
        (STEMS.contains(&stem) && (is_binary || extension == "txt"))
            .then_some(Self { folder, is_binary })
    }

    pub(super) fn read(self, options: &Options) -> Result<Cameras> {
        let cameras = self.records("cameras", binary::cameras, text::cameras)?;
        let mut images = self.records("images", binary::images, text::images)?;
        images.sort_by(|a, b| a.name.cmp(&b.name));
        let calibrations = in_file(&self.path("cameras"), || calibrate(cameras, &images))?;
        let rigs = self.rigs()?;
        let dataset = self.dataset(&images);
        let from_mesh = World::exported(options)?.map(|world| world.back_to(World::ORIGINAL));

        let entry = |(number, image): (usize, &ImageRecord)| {
            let place = format!("image {}", quoted(&image.name));
            let Some(&calibration) = calibrations.get(&image.camera) else {
                bail!("{place}: its camera {} is not among the cameras", image.camera);
            };
            let pose = match &rigs {
                Some(rigs) => rigs.mount(image).map_err(|error| error.at(&place))?.matrix(),
                None => image.pose.matrix(),
            };
            let lens = Projection::Pinhole(calibration.intrinsics);
            Ok(Entry {
                place,
                path: view_path(&image.name, number),
                calibration,
                pose: pose.map(|pose| Camera::from_opencv(pose, lens).view),
                photographs: dataset.find(&image.name, IMAGES),
            })
        };
        in_file(&self.path("images"), || {
            let entries = images.iter().enumerate().map(entry).collect::<Result<_>>()?;
            entry::cameras(entries, from_mesh, self.all_files(), options)
        })
    }

    fn path(&self, stem: &str) -> PathBuf {
        self.folder.join(stem).with_extension(if self.is_binary { "bin" } else { "txt" })
    }

    fn records<T>(&self, stem: &str, binary: Reader<T>, text: Reader<T>) -> Result<Vec<T>> {
        let (path, read) = (self.path(stem), if self.is_binary { binary } else { text });
        in_file(&path, || read(&read_file(&path)?))
    }

    /// Models from before COLMAP 3.12 have no frames, and scripts leave the file empty.
    fn rigs(&self) -> Result<Option<Rigs>> {
        if fs::metadata(self.path("frames")).map_or(true, |file| file.len() == 0) {
            return Ok(None);
        }
        let frames = self.records("frames", binary::frames, text::frames)?;
        if frames.is_empty() {
            return Ok(None);
        }
        let rigs = self.records("rigs", binary::rigs, text::rigs)?;
        in_file(&self.path("frames"), || Rigs::new(rigs, frames)).map(Some)
    }

    fn dataset(&self, images: &[ImageRecord]) -> Dataset {
        let mut dataset = Dataset::around(&self.folder);
        let project = fs::read_to_string(self.folder.join(PROJECT)).unwrap_or_default();
        if let Some(folder) = project.lines().find_map(|line| line.strip_prefix("image_path=")) {
            dataset.add_image_folder(Path::new(folder.trim()));
        }
        dataset.widen_to_find(images.iter().map(|image| image.name.as_str()));
        dataset
    }

    /// The model in both forms, whichever was read.
    fn all_files(&self) -> Vec<PathBuf> {
        let names = STEMS.iter().flat_map(|stem| ["bin", "txt"].map(|end| format!("{stem}.{end}")));
        let names = names.chain(["points3D.ply", PROJECT].map(String::from));
        names.map(|name| self.folder.join(name)).filter(|path| path.exists()).collect()
    }
}

type Reader<T> = fn(&[u8]) -> Result<Vec<T>>;

/// The cameras that images use, by id. The others may be of any model.
fn calibrate(
    cameras: Vec<CameraRecord>,
    images: &[ImageRecord],
) -> Result<HashMap<u64, Calibration>> {
    let cameras = by_id(cameras.into_iter().map(|camera| (camera.id, camera)), "camera")?;
    let used = images.iter().filter_map(|image| cameras.get(&image.camera));
    used.map(|camera| match camera.calibration() {
        Ok(calibration) => Ok((camera.id, calibration)),
        Err(error) => Err(error.at(format_args!("camera {}", camera.id))),
    })
    .collect()
}

fn by_id<T>(records: impl Iterator<Item = (u64, T)>, what: &str) -> Result<HashMap<u64, T>> {
    let mut map = HashMap::new();
    for (id, record) in records {
        if map.insert(id, record).is_some() {
            bail!("{what} {id} is listed twice");
        }
    }
    Ok(map)
}
