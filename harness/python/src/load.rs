//! `trilane.load` and `trilane.load_cameras`.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView};
use trilane_formats::{Format, MaterialDetail, ModelOptions};
use trilane_jobs::shots::Schedule;
use trilane_jobs::{CameraFile, LoadedScene, ModelFile, ViewOptions, World};

use crate::cameras::{Cameras, lens};
use crate::error::{OrRaise, choice, require, value_error};
use crate::renderers::Speed;
use crate::scene::Scene;
use crate::{arrays, observer};

const DETAILS: &[(&str, MaterialDetail)] = &[
    ("use", MaterialDetail::Color),
    ("cutouts", MaterialDetail::Cutouts),
    ("ignore", MaterialDetail::Ignore),
];

/// Reads a model as a `Scene`, from a path, from a file's bytes, or from a trimesh object.
///
/// `format`, such as "ply", is needed for bytes, and overrides a path's extension. `salvage` reads
/// what there is of a file that is cut short or miscounted, and warns of how much that is.
/// `materials` is "use", "ignore" for white and solid surfaces, or "cutouts" for only what depth
/// depends on, which spares decoding most textures. `threads` decode those, and prepare the meshes.
#[pyfunction]
#[pyo3(signature = (source, format=None, *, salvage=false, materials="use", threads=None))]
pub(crate) fn load<'py>(
    source: &Bound<'py, PyAny>,
    format: Option<&str>,
    salvage: bool,
    materials: &str,
    threads: Option<&Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, Scene>> {
    let materials = choice("materials", materials, DETAILS)?;
    read(source, format, threads, ModelOptions { salvage, materials, ..ModelOptions::default() })
}

/// What `load` does. `format` and `threads` replace those of `options`.
pub(crate) fn read<'py>(
    source: &Bound<'py, PyAny>,
    format: Option<&str>,
    threads: Option<&Bound<'py, PyAny>>,
    options: ModelOptions,
) -> PyResult<Bound<'py, Scene>> {
    let py = source.py();
    let options = ModelOptions {
        format: format.map(parse_format).transpose()?,
        threads: Some(Speed::new(py, None, threads)?.threads),
        ..options
    };
    let loaded = if let Ok(view) = PyMemoryView::from(source) {
        require!(format.is_some(), "bytes need a format, such as format=\"glb\"");
        let bytes = match source.cast::<PyBytes>() {
            Ok(bytes) => bytes.clone(),
            Err(_) => view.call_method0("tobytes")?.cast_into()?,
        };
        let bytes = bytes.as_bytes();
        observer::run(py, |observer| LoadedScene::parse(bytes, &options, observer))?
    } else if let Ok(path) = source.extract::<PathBuf>() {
        let mut file = ModelFile::new(path);
        file.options = options;
        observer::run(py, |observer| LoadedScene::open(&[file], observer))?
    } else {
        let refusal = || PyTypeError::new_err("source must be a path, bytes or a trimesh object");
        let has_colors = options.materials == MaterialDetail::Color;
        let converted =
            py.import("trilane._trimesh")?.call_method1("convert", (source, has_colors))?;
        return Scene::convert(&converted)?.ok_or_else(refusal);
    };
    Bound::new(py, Scene::of_loaded(py, loaded)?)
}

fn parse_format(name: &str) -> PyResult<Format> {
    let file = format!("model.{}", name.trim_start_matches('.'));
    let unknown =
        || value_error!("format must be a model's extension, such as \"ply\", not {name:?}");
    Format::of(Path::new(&file)).ok_or_else(unknown)
}

/// Reads a transforms.json, a camera_path.json, a COLMAP model's folder, or a dataset's folder.
///
/// size: Rescales each view to this size, or stands for the size that the file lacks.
/// downscale: Gives each view the size of its photograph in a folder such as `images_4`.
/// world: The mesh's world: "saved" (the default), "original" (before nerfstudio's
///     `applied_transform`), or the path of a dataparser_transforms.json, for a mesh from ns-export.
/// distortion: False ignores the file's lens distortion.
/// depth_kind: "z" is along the axis and "range" along each ray. Only a panorama defaults to range.
/// near, far: The least and the greatest depth that is drawn.
#[pyfunction]
#[pyo3(signature = (
    path, *, size=None, downscale=None, world=None, distortion=true, depth_kind=None, near=None, far=None
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn load_cameras(
    py: Python<'_>,
    path: PathBuf,
    size: Option<&Bound<'_, PyAny>>,
    downscale: Option<&Bound<'_, PyAny>>,
    world: Option<PathBuf>,
    distortion: bool,
    depth_kind: Option<&str>,
    near: Option<f64>,
    far: Option<f64>,
) -> PyResult<Cameras> {
    let downscale = downscale.map(|factor| arrays::count("downscale", factor)).transpose()?;
    let (mut file, depth) = (CameraFile::new(path), lens::depth_kind(depth_kind)?);
    file.downscale = downscale.and_then(NonZero::new).unwrap_or(file.downscale);
    file.ignores_distortion = !distortion;
    file.world = match world {
        Some(word) if word == Path::new("original") => World::Original,
        Some(path) if path != Path::new("saved") => World::Exported(path),
        _ => World::Saved,
    };
    let mut options = ViewOptions::default();
    (options.cameras, options.viewpoint.size) = (Some(file), size.map(arrays::size).transpose()?);

    let schedule = observer::run(py, |observer| Schedule::new(&options, observer))?;
    let mut views = Vec::from_iter(schedule.iter().filter_map(|frame| frame.view.cloned()));
    for view in views.iter_mut().filter(|view| view.fault.is_none()) {
        (view.camera.depth, view.camera.near, view.camera.far) = (depth, near, far);
        view.camera.check(view.size).or_raise()?;
    }
    Ok(Cameras::batch(views))
}
