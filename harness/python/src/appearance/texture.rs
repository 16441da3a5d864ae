//! A texture from an array, and within a pickle.

use std::sync::Arc;

use numpy::PyArrayDyn;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use trilane::{Size, Texture};

use super::shades;
use crate::arrays::{Numbers, real_array, snapshot, wrong_shape};
use crate::error::OrRaise;

pub(super) fn of_array(value: &Bound<'_, PyAny>) -> PyResult<Texture> {
    let array = real_array("texture", &with_plain_channels(value)?)?;
    let (height, width, channels) = match *array.shape() {
        [height, width] => (height, width, 1),
        [height, width, channels @ 1..=4] => (height, width, channels),
        ref shape => return Err(wrong_shape("texture", "(H, W) or (H, W, 1 to 4)", shape)),
    };
    let [width, height] = [width, height].map(|side| side.try_into().unwrap_or(u32::MAX));
    let prepare = |bytes: &[u8]| {
        let size = Size::new(width, height);
        value.py().detach(|| Texture::new(size, channels, bytes)).or_blame("texture")
    };
    if array.is_instance_of::<PyArrayDyn<u8>>() {
        return prepare(Numbers::new("texture", &array)?.values());
    }
    let (numbers, full) = shades("texture", &array)?;
    prepare(&Vec::from_iter(numbers.values().iter().map(|it| (it * (255.0 / full) + 0.5) as u8)))
}

/// A PIL image as RGBA, if its array would hold something else, such as indices or inks.
fn with_plain_channels<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let mode = value.getattr("mode").and_then(|mode| mode.extract::<String>());
    let is_plain =
        |mode: &str| matches!(mode, "L" | "LA" | "RGB" | "RGBA") || mode.starts_with(['I', 'F']);
    match mode {
        Ok(mode) if !is_plain(&mode) && value.hasattr("convert")? => {
            value.call_method1("convert", ("RGBA",))
        }
        _ => Ok(value.clone()),
    }
}

/// A texture as an object. A pickle holds each object once, so meshes that share a texture still
/// do when they are unpickled.
#[pyclass(frozen, weakref, module = "trilane._trilane")]
pub(crate) struct SharedTexture(pub Arc<Texture>);

type State<'py> = (Bound<'py, PyArrayDyn<u8>>,);

#[pymethods]
impl SharedTexture {
    #[new]
    fn new(texels: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(of_array(texels)?.into()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, State<'py>)> {
        let shape = [self.0.size().height as usize, self.0.size().width as usize, 4];
        let texels = snapshot(py, &Vec::from_iter(self.0.rows()).concat(), shape)?;
        Ok((py.get_type::<Self>(), (texels,)))
    }
}

impl SharedTexture {
    /// The same object for as long as anything holds it, as a pickler does until it is done. It
    /// keeps its texture alive, so no other can have that address.
    pub(super) fn of(py: Python<'_>, texture: Arc<Texture>) -> PyResult<Bound<'_, Self>> {
        static LIVING: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let living = LIVING.get_or_try_init(py, || {
            py.import("weakref")?.call_method0("WeakValueDictionary").map(Bound::unbind)
        })?;
        let entry = (Arc::as_ptr(&texture).addr(), Self(texture));
        Ok(living.bind(py).call_method1("setdefault", entry)?.cast_into()?)
    }
}
