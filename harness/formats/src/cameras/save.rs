//! Cameras back to a file: a `transforms.json` as nerfstudio has it.

use std::f64::consts::PI;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use trilane::glam::{DAffine3, DMat4, DVec3};
use trilane::lens::{CameraModel, Distortion, Fisheye};
use trilane::{Camera, Intrinsics, ProjectionKind, Size};

use super::nerf::lens::{COEFFICIENTS, LIST};
use super::{Cameras, View, distortion_of};
use crate::OutputFile;
use crate::error::{Result, bail, in_file};

impl View {
    /// A view that has no photograph, and is named by its number in six digits.
    pub fn numbered(number: usize, camera: Camera, size: Size) -> Self {
        let name = format!("{number:06}");
        let distortion = distortion_of(&camera);
        let path = PathBuf::from(&name);
        Self { name, path, photograph: None, camera, size, distortion, fault: None }
    }
}

impl Cameras {
    /// Writes a `transforms.json` that nerfstudio and [`Cameras::open`] read, whole or not at all.
    ///
    /// `image` gives each view's `file_path`. The format has no near and far planes.
    ///
    /// ```
    /// use trilane::{Camera, Projection, Size};
    /// use trilane_formats::{CameraOptions, Cameras, View};
    ///
    /// let projection = Projection::Perspective { fov_y: 1.0 };
    /// let camera = Camera::look_at_rh([0.0, 0.0, 4.0], [0.0; 3], [0.0, 1.0, 0.0], projection)?;
    /// let views = vec![View::numbered(7, camera, Size::new(64, 48))];
    ///
    /// let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("transforms.json");
    /// Cameras { views, files: Vec::new() }.save(&path, |view| format!("images/{}.png", view.name))?;
    ///
    /// let view = &Cameras::open(&path, &CameraOptions::default())?.views[0];
    /// assert_eq!((view.name.as_str(), view.camera.view), ("000007", camera.view));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If there are no views, a view has a fault, a skew or a lens that nerfstudio lacks, or the
    /// file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>, image: impl Fn(&View) -> String) -> Result<()> {
        self.write(path, image)?.commit()
    }

    /// The same, but the file gets its name only once it is committed.
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn write(
        &self,
        path: impl AsRef<Path>,
        image: impl Fn(&View) -> String,
    ) -> Result<OutputFile> {
        let path = path.as_ref();
        in_file(path, || {
            let transforms = trilane::with_default_float_mode(|| transforms(&self.views, image))?;
            let mut file = OutputFile::create(path)?;
            serde_json::to_writer_pretty(&mut file, &transforms).map_err(io::Error::from)?;
            writeln!(file)?;
            Ok(file)
        })
    }
}

fn transforms(views: &[View], image: impl Fn(&View) -> String) -> Result<Value> {
    let calibrate = |(number, view)| calibration(view).map_err(|e| e.at(format!("view {number}")));
    let mut frames: Vec<_> = views.iter().enumerate().map(calibrate).collect::<Result<_>>()?;
    let Some(mut top) = frames.first().cloned() else { bail!("there are no views to save") };
    // What all views share goes to the top, where every reader looks. The coefficients go together,
    // since nerfstudio reads none of a frame's own if the top has any.
    let is_shared = |key: &str| frames.iter().all(|frame| frame.get(key) == frames[0].get(key));
    if !is_shared("camera_model") {
        bail!("the views have several camera models, and nerfstudio reads only one");
    }
    let has_one_lens = COEFFICIENTS.into_iter().all(is_shared);
    top.retain(|key, _| is_shared(key) && (has_one_lens || !COEFFICIENTS.contains(&key.as_str())));
    for (frame, view) in frames.iter_mut().zip(views) {
        frame.retain(|key, _| !top.contains_key(key));
        frame.insert("file_path".into(), image(view).into());
        frame.insert("transform_matrix".into(), json!(pose(&view.camera)));
    }
    top.insert("frames".into(), frames.into());
    Ok(top.into())
}

fn calibration(View { camera, size, fault, .. }: &View) -> Result<Map<String, Value>> {
    if let Some(fault) = fault {
        bail!("{fault}");
    }
    if camera.skew != 0.0 {
        bail!("a camera with a skew cannot be saved");
    }
    let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(*size);
    let per_unit = if camera.model == CameraModel::Equirectangular { PI } else { 1.0 };
    let (model, coefficients) = lens(camera)?;
    let numbers = [("fl_x", fx * per_unit), ("fl_y", fy * per_unit), ("cx", cx), ("cy", cy)];
    let mut entries = Vec::from(numbers.map(|(key, number)| (key, json!(number))));
    if coefficients.len() > COEFFICIENTS.len() {
        entries.push((LIST, json!(coefficients)));
    } else {
        entries.extend(COEFFICIENTS.into_iter().zip(coefficients.into_iter().map(Value::from)));
    }
    entries.push(("camera_model", json!(model)));
    entries.extend([("w", json!(size.width)), ("h", json!(size.height))]);
    Ok(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// nerfstudio's name for a camera's lens, and its coefficients.
fn lens(camera: &Camera) -> Result<(&'static str, Vec<f64>)> {
    Ok(match camera.model {
        _ if camera.projection.kind() == ProjectionKind::Orthographic => ("ORTHOPHOTO", vec![]),
        CameraModel::Pinhole => ("OPENCV", vec![0.0; 6]),
        CameraModel::OpenCv(Distortion { radial, divisor: [0.0, 0.0, 0.0], tangential }) => {
            ("OPENCV", [&radial[..], &tangential].concat())
        }
        CameraModel::OpenCv(Distortion {
            radial: [k1, k2, k3, 0.0],
            divisor: [k4, k5, k6],
            tangential: [p1, p2],
        }) => ("FULL_OPENCV", vec![k1, k2, k3, k4, p1, p2, k5, k6]),
        CameraModel::Fisheye(Fisheye {
            radial,
            tangential: [p1, p0],
            prism,
            is_sequential: true,
        }) => ("FISHEYE624", [&radial[..], &[p0, p1], &prism].concat()),
        CameraModel::Fisheye(Fisheye {
            radial: [k1, k2, k3, k4, 0.0, 0.0],
            tangential: [p1, p2],
            prism: [0.0, 0.0, 0.0, 0.0],
            ..
        }) => ("OPENCV_FISHEYE", vec![k1, k2, k3, k4, p1, p2]),
        CameraModel::Equirectangular => ("EQUIRECTANGULAR", vec![]),
        other => bail!("nerfstudio has no camera model for the lens {other:?}"),
    })
}

/// The rows of the matrix from OpenGL's camera axes to the world.
fn pose(camera: &Camera) -> [[f64; 4]; 4] {
    let to_world = (DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0)) * camera.view).inverse();
    DMat4::from(to_world).transpose().to_cols_array_2d()
}
