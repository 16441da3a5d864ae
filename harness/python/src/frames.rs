//! The arrays that a call draws into. The kernel's table of layers gives each its type and shape.

use numpy::prelude::*;
use numpy::{PyArrayDescr, PyArrayDyn, PyReadwriteArrayDyn, PyUntypedArray, dtype};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyMapping, PyString};
use trilane::layers::{Element, Layer};
use trilane::{Outputs, Size};

use crate::arrays::tuple;
use crate::error::{OrRaise, require, value_error};
use crate::memory;

/// An array for each output. While it lives, no other call can read or write them.
pub(crate) struct Stack<'py> {
    arrays: Bound<'py, PyDict>,
    bytes: Vec<(Layer, PyReadwriteArrayDyn<'py, u8>)>,
}

impl<'py> Stack<'py> {
    /// Takes the arrays that `out` has, and finds memory for the other `outputs`.
    pub(crate) fn new(
        py: Python<'py>,
        outputs: Option<&Bound<'py, PyAny>>,
        out: Option<&Bound<'py, PyAny>>,
        views: Option<usize>,
        size: Size,
    ) -> PyResult<Self> {
        let outputs = outputs.map(parse_outputs).transpose()?;
        let given = out.map(|out| given_arrays(out, outputs)).transpose()?.unwrap_or_default();
        let of_given = given.iter().map(|&(layer, _)| layer).collect();
        let outputs = outputs.unwrap_or(if given.is_empty() { Outputs::DEPTH } else { of_given });
        require!(outputs.contains(of_given), "out has {}, but outputs has not", of_given - outputs);

        let mut stack = Self { arrays: PyDict::new(py), bytes: Vec::new() };
        for layer in outputs.layers() {
            let channels = Some(layer.channels()).filter(|&channels| channels > 1);
            let sides = [size.height as usize, size.width as usize];
            let shape = Vec::from_iter(views.into_iter().chain(sides).chain(channels));
            let dtype = dtype_of(py, layer);
            let array = match given.iter().find(|(it, _)| *it == layer) {
                Some((_, array)) => check(layer, array, &shape, &dtype).map(|()| array.clone())?,
                None => memory::array(&shape, &dtype)?,
            };
            stack.bytes.push((layer, borrow_bytes(layer, &array)?));
            stack.arrays.set_item(layer.name(), array)?;
        }
        Ok(stack)
    }

    pub(crate) fn slices(&mut self) -> Vec<(Layer, &mut [u8])> {
        let arrays = self.bytes.iter_mut();
        arrays.map(|(layer, it)| (*layer, it.as_slice_mut().expect("it is contiguous"))).collect()
    }

    /// The `trilane.Frames` that holds the arrays, which were drawn from `scene`.
    pub(crate) fn into_frames(self, scene: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        static FRAMES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        FRAMES.import(self.arrays.py(), "trilane._frames", "Frames")?.call1((self.arrays, scene))
    }
}

fn dtype_of(py: Python<'_>, layer: Layer) -> Bound<'_, PyArrayDescr> {
    match layer.element() {
        Element::Float => dtype::<f32>(py),
        Element::Id => dtype::<i32>(py),
        Element::Bool => dtype::<bool>(py),
        Element::Byte => dtype::<u8>(py),
    }
}

fn parse_outputs(outputs: &Bound<'_, PyAny>) -> PyResult<Outputs> {
    if let Ok(names) = outputs.cast::<PyString>() {
        return names.to_str()?.parse().or_blame("outputs");
    }
    let names = outputs.try_iter().map_err(|_| value_error!("outputs must be a list of names"))?;
    let outputs = names.map(|name| parse_layer("outputs", &name?)).collect::<PyResult<_>>()?;
    require!(outputs != Outputs::NONE, "outputs is empty: choose from {}", Outputs::ALL);
    Ok(outputs)
}

fn parse_layer(argument: &str, name: &Bound<'_, PyAny>) -> PyResult<Layer> {
    name.str()?.to_str()?.parse().or_blame(argument)
}

fn given_arrays<'py>(
    out: &Bound<'py, PyAny>,
    outputs: Option<Outputs>,
) -> PyResult<Vec<(Layer, Bound<'py, PyAny>)>> {
    if out.is_instance_of::<PyUntypedArray>() {
        let layers = outputs.unwrap_or(Outputs::DEPTH).layers();
        require!(layers.clone().count() == 1, "out must be a dict, for more than one output");
        return Ok(layers.map(|layer| (layer, out.clone())).collect());
    }
    let out = out.cast::<PyMapping>().map_err(|_| {
        value_error!("out must be a NumPy array, a dict of them, or the Frames of an earlier call")
    })?;
    let entry = |name: Bound<'py, PyAny>| Ok((parse_layer("out", &name)?, out.get_item(name)?));
    out.try_iter()?.map(|name| entry(name?)).collect()
}

fn check(
    layer: Layer,
    array: &Bound<'_, PyAny>,
    shape: &[usize],
    dtype: &Bound<'_, PyArrayDescr>,
) -> PyResult<()> {
    let array = array.cast::<PyUntypedArray>();
    let array = array.map_err(|_| value_error!("out: {layer} must be a NumPy array"))?;
    require!(
        array.shape() == shape && array.dtype().is_equiv_to(dtype),
        "out: {layer} must be {dtype} of shape {}, not {} of shape {}",
        tuple(shape),
        array.dtype(),
        tuple(array.shape())
    );
    let is_plain = array.is_c_contiguous() && array.is_aligned();
    require!(is_plain, "out: {layer} must be C-contiguous and aligned");
    Ok(())
}

fn borrow_bytes<'py>(
    layer: Layer,
    array: &Bound<'py, PyAny>,
) -> PyResult<PyReadwriteArrayDyn<'py, u8>> {
    let py = array.py();
    // A subclass, such as a masked array, has its own idea of a view.
    let view = py.get_type::<PyUntypedArray>().getattr(intern!(py, "view"))?;
    let bytes = view.call1((array, dtype::<u8>(py), py.get_type::<PyUntypedArray>()))?;
    bytes.cast_into::<PyArrayDyn<u8>>()?.try_readwrite().map_err(|_| {
        value_error!("out: {layer} must be writeable, and overlap no array that a call is using")
    })
}
