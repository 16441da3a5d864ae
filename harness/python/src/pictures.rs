//! `trilane.preview` and `trilane.export`: pictures, through the backends.

use std::path::PathBuf;

use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict};
use trilane::Materials;
use trilane_formats::{MaterialDetail, ModelOptions};
use trilane_jobs::{Export, Input, Job, Preview, Setting, Side};

use crate::arrays::vector;
use crate::cameras::{Cameras, viewpoint};
use crate::error::{choice, require, value_error};
use crate::load::read;
use crate::renderers::Speed;
use crate::scene::Scene;
use crate::{look, observer};

const SIDES: &[(&str, Side)] = &[
    ("front", Side::Front),
    ("back", Side::Back),
    ("left", Side::Left),
    ("right", Side::Right),
    ("top", Side::Top),
    ("bottom", Side::Bottom),
];

/// The command's default picture of a model: framed, lit and anti-aliased.
///
/// It has the pixels of the command's PNG as uint8, (H, W) if that is grey and otherwise with a last
/// axis. `source` is a scene or a mesh, or anything that `load` takes with `format`. `view` is a
/// side such as "front" or "top", and `background` a colour such as "white" or "transparent". The
/// other keywords are those of `Cameras.look_at` and `render`, and by default the model decides them.
#[pyfunction]
#[pyo3(signature = (
    source, format=None, *, size=None, view=None, eye=None, target=None, up=None, fov=None,
    ortho=None, background=None, settings=None, threads=None, engine=None, **look
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn preview<'py>(
    source: &Bound<'py, PyAny>,
    format: Option<&str>,
    size: Option<&Bound<'py, PyAny>>,
    view: Option<&str>,
    eye: Option<&Bound<'py, PyAny>>,
    target: Option<&Bound<'py, PyAny>>,
    up: Option<&Bound<'py, PyAny>>,
    fov: Option<f64>,
    ortho: Option<f64>,
    background: Option<String>,
    settings: Option<&Bound<'py, PyDict>>,
    threads: Option<&Bound<'py, PyAny>>,
    engine: Option<&str>,
    look: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyArrayDyn<u8>>> {
    let py = source.py();
    let look = look::parse(look)?;
    let materials = match look.materials {
        Some(Materials::Ignore) => MaterialDetail::Ignore,
        _ => MaterialDetail::Color,
    };
    let options = ModelOptions { materials, tolerates_lost_alpha: true, ..ModelOptions::default() };
    let scene = read(source, format, threads, options)?;
    let mut job = Job::new(Input::Scene(scene.get().loaded()));
    let mut viewpoint = viewpoint(size, fov, ortho)?;
    viewpoint.side = view.map(|view| choice("view", view, SIDES)).transpose()?;
    viewpoint.eye = eye.map(|eye| vector("eye", eye)).transpose()?;
    viewpoint.target = target.map(|target| vector("target", target)).transpose()?;
    viewpoint.up = up.map(|up| look::direction("up", up)).transpose()?;
    (job.view.viewpoint, job.view.look) = (viewpoint, look);
    (job.backends.background, job.backends.settings) = (background, parse_settings(settings)?);
    job.speed = Speed::new(py, engine, threads)?.into();

    let Preview { size, channels, pixels, .. } = observer::run(py, |it| job.preview_with(it))?;
    let shape = [size.height as usize, size.width as usize, channels];
    PyArray1::from_vec(py, pixels).reshape(&shape[..if channels == 1 { 2 } else { 3 }])
}

/// Draws `scene` through a backend, as a still for one view, or else as a sequence.
///
/// It writes the file `path`, whole or not at all, in the format of its extension. Without a path
/// it returns the bytes of `format`, such as "svg", "png", "gif" or "txt".
///
/// backend: A backend's name, or the path of a shared library. By default the format chooses.
/// settings: Options of the backend, such as {"image.background": "white"}.
/// plugin_dirs: Folders of more backends. Loading one runs its code.
/// fps, title: For the formats that have them.
#[pyfunction]
#[pyo3(signature = (
    scene, cameras, path=None, *, format=None, backend=None, settings=None, plugin_dirs=None,
    fps=None, title=None, threads=None, engine=None, **look
))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub(crate) fn export<'py>(
    scene: &Bound<'py, PyAny>,
    cameras: &Cameras,
    path: Option<PathBuf>,
    format: Option<&str>,
    backend: Option<PathBuf>,
    settings: Option<&Bound<'py, PyDict>>,
    plugin_dirs: Option<Vec<PathBuf>>,
    fps: Option<f64>,
    title: Option<String>,
    threads: Option<&Bound<'py, PyAny>>,
    engine: Option<&str>,
    look: Option<&Bound<'py, PyDict>>,
) -> PyResult<Option<Bound<'py, PyBytes>>> {
    require!(path.is_none() || format.is_none(), "give either path or format, not both");
    require!(path.is_some() || format.is_some() || backend.is_some(), "give a path or a format");
    require!(fps.is_none_or(|fps| fps.is_finite() && fps > 0.0), "fps must be finite and positive");
    let (py, look) = (scene.py(), look::parse(look)?);
    let (mut scene, views) = (Scene::of("scene", scene)?.get().posed(), cameras.drawable(&look)?);
    look.apply(&mut scene);

    let mut export = Export::new(&scene, &views);
    export.backends.backend = backend;
    export.backends.settings = parse_settings(settings)?;
    export.backends.plugin_dirs = plugin_dirs.unwrap_or_default();
    (export.fps, export.title) = (fps.unwrap_or(export.fps), title.unwrap_or_default());
    export.speed = Speed::new(py, engine, threads)?.into();

    let extension = format.unwrap_or_default().trim_start_matches('.');
    let bytes = observer::run(py, |observer| match path {
        Some(path) => export.to_file(path, observer).map(|()| None),
        None => export.to_bytes(extension, observer).map(Some),
    })?;
    Ok(bytes.map(|bytes| PyBytes::new(py, &bytes)))
}

fn parse_settings(settings: Option<&Bound<'_, PyDict>>) -> PyResult<Vec<Setting>> {
    let setting = |(name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
        let (name, mut text) = (name.str()?.to_string(), value.str()?.to_string());
        if value.is_instance_of::<PyBool>() {
            text.make_ascii_lowercase();
        }
        let (backend, key) = name.split_once('.').ok_or_else(|| {
            value_error!("settings must have keys such as \"image.background\", not {name:?}")
        })?;
        Ok(Setting::new(backend, key, &text))
    };
    settings.into_iter().flatten().map(setting).collect()
}
