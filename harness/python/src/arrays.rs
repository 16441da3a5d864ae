//! From anything that NumPy can view to checked slices, and from numbers back to arrays.

use std::fmt::Display;

use bytemuck::{Pod, cast_slice};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyException, PyMemoryError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use trilane::Size;
use trilane::glam::{DAffine3, DMat4, DVec3, DVec4};

use crate::error::{OrRaise, require, value_error};

/// How far the last row of a matrix may be from 0, 0, 0, 1. Inverting in `float32` leaves less.
pub(crate) const LAST_ROW_TOLERANCE: f64 = 1e-5;

/// An argument as contiguous, aligned numbers. It is a copy only if the caller's were otherwise.
pub(crate) struct Numbers<'py, T: Element> {
    pub name: &'static str,
    array: PyReadonlyArrayDyn<'py, T>,
}

impl<'py, T: Element + Pod> Numbers<'py, T> {
    pub(crate) fn new(name: &'static str, value: &Bound<'py, PyAny>) -> PyResult<Self> {
        let array = match value.cast::<PyArrayDyn<T>>() {
            Ok(array) if array.is_c_contiguous() && array.is_aligned() => array.clone(),
            _ => {
                let dtype = T::get_dtype(value.py());
                let astype = intern!(value.py(), "astype");
                real_array(name, value)?.call_method1(astype, (dtype, "C"))?.cast_into()?
            }
        };
        let array = array.try_readonly().map_err(|_| value_error!("{name} is being drawn into"))?;
        Ok(Self { name, array })
    }

    pub(crate) fn shape(&self) -> &[usize] {
        self.array.shape()
    }

    pub(crate) fn values(&self) -> &[T] {
        self.array.as_slice().expect("the array is contiguous and aligned")
    }

    /// The rows of a table of three columns, which is called `expected` in a message.
    pub(crate) fn triples(&self, expected: &str) -> PyResult<&[[T; 3]]> {
        match self.shape() {
            [_, 3] => Ok(self.values().as_chunks().0),
            _ => Err(self.wrong_shape(expected)),
        }
    }

    pub(crate) fn wrong_shape(&self, expected: impl Display) -> PyErr {
        wrong_shape(self.name, expected, self.shape())
    }
}

pub(crate) fn wrong_shape(name: &str, expected: impl Display, shape: &[usize]) -> PyErr {
    value_error!("{name} must have shape {expected}, not {}", tuple(shape))
}

impl Numbers<'_, f64> {
    /// The shape before the last two axes, if those are of 4x4 or 3x4 matrices.
    pub(crate) fn matrix_axes(&self) -> Option<&[usize]> {
        match self.shape() {
            [leading @ .., 3 | 4, 4] => Some(leading),
            _ => None,
        }
    }

    /// The matrices of an array that has [`Self::matrix_axes`].
    pub(crate) fn matrices(&self) -> PyResult<Vec<DAffine3>> {
        let (name, rows) = (self.name, self.shape()[self.shape().len() - 2]);
        let matrix = |entries: &[f64]| {
            let row = |row: usize| DVec4::from_slice(&entries[4 * row..]);
            require!(entries.iter().all(|entry| entry.is_finite()), "{name} must be finite");
            require!(
                rows == 3 || row(3).abs_diff_eq(DVec4::W, LAST_ROW_TOLERANCE),
                "{name} must have a last row of 0, 0, 0, 1: is the matrix transposed?"
            );
            Ok(DAffine3::from_mat4(DMat4::from_cols(row(0), row(1), row(2), DVec4::W).transpose()))
        };
        self.values().chunks(4 * rows).map(matrix).collect()
    }

    /// One point or N, and that N.
    pub(crate) fn points(&self) -> PyResult<(Vec<DVec3>, Option<usize>)> {
        let count = match *self.shape() {
            [3] => None,
            [count, 3] => Some(count),
            _ => return Err(self.wrong_shape("(3,) or (N, 3)")),
        };
        require!(self.values().iter().all(|x| x.is_finite()), "{} must be finite", self.name);
        Ok((self.values().chunks(3).map(DVec3::from_slice).collect(), count))
    }
}

/// `numpy.asarray` of an argument, which must hold real numbers.
pub(crate) fn real_array<'py>(
    name: &str,
    value: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    static ASARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = value.py();
    let array = ASARRAY.import(py, "numpy", "asarray")?.call1((value,)).map_err(|error| {
        let is_about_value =
            error.is_instance_of::<PyException>(py) && !error.is_instance_of::<PyMemoryError>(py);
        if is_about_value { value_error!("{name} is no array: {}", error.value(py)) } else { error }
    })?;
    let array = array.cast_into::<PyUntypedArray>()?;
    let dtype = array.dtype();
    require!(b"biuf".contains(&dtype.kind()), "{name} must hold real numbers, not {dtype}");
    Ok(array)
}

pub(crate) fn vector(name: &'static str, value: &Bound<'_, PyAny>) -> PyResult<DVec3> {
    let numbers = Numbers::<f64>::new(name, value)?;
    match numbers.points() {
        Ok((points, None)) => Ok(points[0]),
        Err(error) if numbers.shape() == [3] => Err(error),
        _ => Err(numbers.wrong_shape("(3,)")),
    }
}

/// `(width, height)`, or the side of a square.
pub(crate) fn size(value: &Bound<'_, PyAny>) -> PyResult<Size> {
    // A tuple is the usual case, and making an array of it would take longer than the rest.
    let sides = value.extract::<(u32, u32)>().or_else(|_| {
        let numbers = Numbers::<f64>::new("size", value)?;
        let sides = match (numbers.shape(), numbers.values()) {
            ([], &[side]) => whole(side).zip(whole(side)),
            ([2], &[width, height]) => whole(width).zip(whole(height)),
            _ => None,
        };
        sides.ok_or_else(|| {
            value_error!("size must be (width, height) in whole pixels, or one side, not {value:?}")
        })
    });
    let (width, height) = sides?;
    let size = Size::new(width, height);
    size.pixels().map(|_| size).or_blame("size")
}

/// A count that is at least 1.
pub(crate) fn count(name: &str, value: &Bound<'_, PyAny>) -> PyResult<u32> {
    let count = value.extract().ok().filter(|&count| count > 0);
    count.ok_or_else(|| value_error!("{name} must be a whole number from 1 up, not {value:?}"))
}

pub(crate) fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

/// A shape as Python prints it.
pub(crate) fn tuple(shape: &[usize]) -> String {
    let sides = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    if shape.len() == 1 { format!("({sides},)") } else { format!("({sides})") }
}

/// The N that the arguments of a call share, unless none has a leading axis.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leading(Option<(usize, &'static str)>);

impl Leading {
    /// Takes in the N of an argument, if it has one. As in NumPy, 1 goes with any other.
    pub(crate) fn join(&mut self, name: &'static str, count: Option<usize>) -> PyResult<()> {
        match (self.0, count) {
            (None | Some((1, _)), Some(count)) => self.0 = Some((count, name)),
            (Some((known, other)), Some(count)) if count != known && count != 1 => {
                return Err(value_error!("{name} has {count} views, but {other} has {known}"));
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn get(self) -> Option<usize> {
        self.0.map(|(count, _)| count)
    }

    pub(crate) fn views(self) -> usize {
        self.get().unwrap_or(1)
    }
}

/// An array that cannot be written, since writing to it would not change what it was taken from.
pub(crate) fn snapshot<'py, T: Element + Pod>(
    py: Python<'py>,
    items: &[impl Pod],
    shape: impl IntoIterator<Item = usize>,
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let flat = PyArray1::<T>::from_slice(py, cast_slice(items));
    let array = flat.reshape(Vec::from_iter(shape))?;
    array.readwrite().make_nonwriteable();
    Ok(array)
}

pub(crate) fn rows_of(matrix: DAffine3) -> [f64; 16] {
    DMat4::from(matrix).transpose().to_cols_array()
}
