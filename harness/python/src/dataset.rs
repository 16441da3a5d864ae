//! What `trilane.make_dataset` does for one model. `_scheduling.py` shares the models out.

use std::ffi::OsString;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use trilane::Outputs;
use trilane::layers::Layer;
use trilane_formats::{Format, Layer as FileLayer};
use trilane_jobs::ModelFile;

use crate::arrays::count;
use crate::cameras::viewpoint;
use crate::error::{OrRaise, require, value_error};
use crate::renderers::Speed;
use crate::{look, observer};

/// The checked options of a dataset.
#[pyclass(frozen, module = "trilane._trilane")]
pub(crate) struct Dataset {
    inner: trilane_jobs::Dataset,
    salvage: bool,
    is_cancelled: AtomicBool,
}

#[pymethods]
impl Dataset {
    #[new]
    #[pyo3(signature = (
        folder, *, outputs, views, size, fov, up, normalize, mesh, depth_scale, salvage, threads,
        engine, **look
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        folder: PathBuf,
        outputs: Vec<String>,
        views: &Bound<'_, PyAny>,
        size: &Bound<'_, PyAny>,
        fov: Option<f64>,
        up: Option<&Bound<'_, PyAny>>,
        normalize: bool,
        mesh: bool,
        depth_scale: Option<f64>,
        salvage: bool,
        threads: &Bound<'_, PyAny>,
        engine: Option<&str>,
        look: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        require!(!outputs.is_empty(), "outputs is empty");
        let mut inner = trilane_jobs::Dataset::new(folder);
        inner.layers = outputs.iter().map(|output| layer(output)).collect::<PyResult<_>>()?;
        inner.view.viewpoint = viewpoint(Some(size), fov, None)?;
        inner.view.viewpoint.up = up.map(|up| look::direction("up", up)).transpose()?;
        (inner.view.views, inner.view.normalize) =
            (NonZero::new(count("views", views)?), normalize);
        inner.view.look = look::parse(look)?;
        (inner.saves_mesh, inner.depth_scale) = (mesh, depth_scale);
        inner.speed = Speed::new(views.py(), engine, Some(threads))?.into();
        inner.check().or_raise()?;
        Ok(Self { inner, salvage, is_cancelled: false.into() })
    }

    /// The output whose files `transforms.json` names.
    #[getter]
    fn images(&self) -> Option<&'static str> {
        let mut pngs = self.inner.layers.iter().filter(|(_, extension)| extension == "png");
        pngs.find(|it| Outputs::BLENDED.contains(it.0.into())).map(|it| it.0.name())
    }

    /// Whether any file was missing, and the notes.
    fn make(&self, py: Python<'_>, model: PathBuf, name: PathBuf) -> PyResult<(bool, Vec<String>)> {
        let mut model = ModelFile::new(model);
        model.options.salvage = self.salvage;
        let (outcome, notes) = observer::watch(py, &self.is_cancelled, |observer| {
            catch_unwind(AssertUnwindSafe(|| self.inner.make(&model, &name, observer)))
        })?;
        // Even a fault of ours must not cost the other models.
        let path = model.path.display();
        let outcome = outcome.map_err(|_| value_error!("{path}: trilane panicked"))?;
        Ok((outcome.or_raise()?, notes))
    }

    /// Stops the calls of `make` in other threads, which no signal reaches.
    fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    #[staticmethod]
    fn name_of(model: PathBuf) -> OsString {
        trilane_jobs::Dataset::name_of(&model).into()
    }

    #[staticmethod]
    fn is_model(file: PathBuf) -> bool {
        Format::of(&file).is_some()
    }
}

/// Such as "depth.npy". Without an extension it is a PNG, if that can hold it.
fn layer(output: &str) -> PyResult<(Layer, String)> {
    let (name, extension) = output.split_once('.').unzip();
    let layer: Layer = name.unwrap_or(output).parse().or_blame("outputs")?;
    let fits_png =
        layer == Layer::Depth || FileLayer::Table(layer).extensions().any(|it| it == "png");
    Ok((layer, extension.unwrap_or(if fits_png { "png" } else { "npy" }).to_owned()))
}
