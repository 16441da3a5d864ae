//! From views as a file has them to views as they are drawn.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use trilane::glam::DAffine3;
use trilane::lens::CameraModel;
use trilane::{Camera, Intrinsics, Projection, Size};

use super::dataset::Found;
use super::photographs::is_surely_own;
use super::{Cameras, Options, View, distortion_of, rigid_pose};
use crate::error::{Error, Result, bail};

/// A view as its file has it.
pub(super) struct Entry {
    /// What a message calls it, such as `frame 3`.
    pub place: String,
    pub path: PathBuf,
    pub calibration: Calibration,
    /// [`Camera::view`], at any scale, or why there is none.
    pub pose: Result<DAffine3>,
    pub photographs: Vec<Found>,
}

/// Everything about a view but its pose.
#[derive(Clone, Copy)]
pub(super) struct Calibration {
    pub intrinsics: Intrinsics,
    pub model: CameraModel,
    /// Whether its rays are parallel, so that the focal lengths are pixels a unit.
    pub is_orthophoto: bool,
    /// Whether the size is the camera file's own, rather than a photograph's or the caller's.
    pub states_size: bool,
}

/// `from_mesh` takes the mesh's world to the file's. Its scale is meant, so it follows the check
/// of each pose. `files` need not hold the photographs.
pub(super) fn cameras(
    entries: Vec<Entry>,
    from_mesh: Option<DAffine3>,
    mut files: Vec<PathBuf>,
    options: &Options,
) -> Result<Cameras> {
    let Some(first) = entries.first().map(|entry| entry.place.clone()) else {
        bail!("the file has no views");
    };
    let sizes = downscaled_photographs(&entries, options);
    let mut views = Vec::with_capacity(entries.len());
    for (entry, photograph) in entries.into_iter().zip(sizes) {
        let Entry { place, path, calibration, pose, photographs } = entry;
        let intrinsics = calibration.resized(photograph, options);
        let mut camera = calibration.camera(intrinsics);
        // The kernel is the judge of a camera. Asking it now lets the error name the view.
        camera.check(intrinsics.size).map_err(|error| Error::from(error).at(place))?;

        let pose = pose.and_then(rigid_pose).and_then(|pose| {
            camera.view = from_mesh.map_or(pose, |from_mesh| pose * from_mesh);
            Ok(camera.check(intrinsics.size)?)
        });
        let fault = pose.err().map(|error| error.to_string());
        if fault.is_some() {
            camera.view = DAffine3::NAN;
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let distortion = distortion_of(&camera);
        let (size, own) = (intrinsics.size, photographs.iter().find(|it| is_surely_own(it)));
        let photograph = own.map(|found| found.path.clone());
        views.push(View { name, path, photograph, camera, size, distortion, fault });
        files.extend(photographs.into_iter().map(|found| found.path));
    }
    if let Some(fault) = &views[0].fault
        && views.iter().all(|view| view.fault.is_some())
    {
        bail!("no view can be drawn: {first}: {fault}");
    }
    files.extend(options.dataparser_transforms.clone());
    Ok(Cameras { views, files })
}

impl Calibration {
    pub(super) fn new(intrinsics: Intrinsics, model: CameraModel) -> Self {
        Self { intrinsics, model, is_orthophoto: false, states_size: true }
    }

    fn camera(&self, intrinsics: Intrinsics) -> Camera {
        let project = if self.is_orthophoto { Projection::Orthophoto } else { Projection::Pinhole };
        let camera = Camera::new(DAffine3::IDENTITY, project(intrinsics));
        // A lens whose coefficients bend nothing is no lens.
        Some(camera.with_model(self.model)).filter(Camera::distorts).unwrap_or(camera)
    }

    fn resized(&self, photograph: Option<Size>, options: &Options) -> Intrinsics {
        let (full, n) = (self.intrinsics, options.downscale.get());
        let divided = |size: Size| Size::new(size.width / n, size.height / n);
        let asked = options.size.map(|size| if self.states_size { size } else { divided(size) });
        if let Some(size) = asked.or(photograph) {
            return self.camera(full).intrinsics(size);
        }
        // As nerfstudio does: the pixels that are left over fall off the right and the bottom.
        let [fx, fy, cx, cy] =
            [full.fx, full.fy, full.cx, full.cy].map(|value| value / f64::from(n));
        Intrinsics { fx, fy, cx, cy, size: divided(full.size) }
    }
}

/// The size of each entry's downscaled photograph. Tools round it down, up or to the nearest, so
/// only the file can tell. An entry without one follows the others of its full size.
fn downscaled_photographs(entries: &[Entry], options: &Options) -> Vec<Option<Size>> {
    let n = options.downscale.get();
    if n == 1 || options.size.is_some() {
        return vec![None; entries.len()];
    }
    let full = |entry: &Entry| sides(entry.calibration.intrinsics.size);
    let own = Vec::from_iter(entries.iter().map(|entry| {
        let sizes_at = |downscale| {
            let copies = entry.photographs.iter().filter(move |copy| copy.downscale == downscale);
            copies.filter_map(|copy| image_size(&copy.path).ok())
        };
        // Some datasets hold only the small photographs, under the plain folder's name.
        let is_divided = |size: &Size| {
            let mut sides = sides(*size).into_iter().zip(full(entry));
            sides.all(|(side, full)| (full / n..=full.div_ceil(n)).contains(&side))
        };
        sizes_at(n).next().or_else(|| sizes_at(1).find(is_divided))
    }));
    let known = entries.iter().zip(&own).filter_map(|(entry, &size)| Some((full(entry), size?)));
    let by_full_size: HashMap<_, _> = known.rev().collect();
    let sizes = entries.iter().zip(&own);
    sizes.map(|(entry, own)| own.or(by_full_size.get(&full(entry)).copied())).collect()
}

fn sides(size: Size) -> [u32; 2] {
    [size.width, size.height]
}

/// The size in an image's header.
pub(super) fn image_size(image: &Path) -> imagesize::ImageResult<Size> {
    let size = imagesize::size(image)?;
    let side = |pixels: usize| pixels.try_into().unwrap_or(u32::MAX);
    Ok(Size::new(side(size.width), side(size.height)))
}
