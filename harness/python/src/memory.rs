//! Memory for the arrays of frames, which is used again once the caller has let go of it.
//!
//! The first write to each page of a new array is a page fault, and those cost more than drawing
//! the frame. So an array is a view of a block that stays listed here. Every view of that view,
//! and every tensor or `memoryview` of one, keeps a reference to the block. A block that only the
//! list refers to is therefore free.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDescr};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

/// The most that is listed, whether in use or not. It bounds what is held for nothing.
const MOST_BYTES: usize = 512 << 20;
const MOST_BLOCKS: usize = 64;
/// A cache line, so that threads which write neighbouring tiles share none.
const ALIGNMENT: usize = 64;

type Block<'py> = Bound<'py, PyArray1<u8>>;

/// The most recently used is last.
static BLOCKS: Mutex<VecDeque<Py<PyArray1<u8>>>> = Mutex::new(VecDeque::new());

/// A C-contiguous array that holds anything.
pub(crate) fn array<'py>(
    shape: &[usize],
    dtype: &Bound<'py, PyArrayDescr>,
) -> PyResult<Bound<'py, PyAny>> {
    static NDARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = dtype.py();
    let bytes = shape.iter().try_fold(dtype.itemsize(), |bytes, &side| bytes.checked_mul(side));
    let bytes = bytes.and_then(|bytes| bytes.checked_add(ALIGNMENT));
    let block = block(py, bytes.ok_or_else(|| PyMemoryError::new_err("the batch is too large"))?)?;
    let offset = block.data().align_offset(ALIGNMENT);
    NDARRAY.import(py, "numpy", "ndarray")?.call1((shape, dtype, block, offset))
}

fn block(py: Python<'_>, bytes: usize) -> PyResult<Block<'_>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let blocks = || BLOCKS.lock().unwrap_or_else(PoisonError::into_inner);
    let free = {
        let mut blocks = blocks();
        let index = blocks.iter().rposition(|block| suits(block.bind(py), bytes));
        index.and_then(|index| blocks.remove(index))
    };
    let block: Block<'_> = match free {
        Some(block) => block.into_bound(py),
        None => EMPTY.import(py, "numpy", "empty")?.call1((bytes, "uint8"))?.cast_into()?,
    };
    if block.len() > MOST_BYTES {
        return Ok(block);
    }

    // Freeing an array can run Python code, so these are dropped after the lock.
    let mut oldest = Vec::new();
    let mut blocks = blocks();
    blocks.push_back(block.clone().unbind());
    let mut total: usize = blocks.iter().map(|block| block.bind(py).len()).sum();
    while total > MOST_BYTES || blocks.len() > MOST_BLOCKS {
        total -= blocks[0].bind(py).len();
        oldest.push(blocks.pop_front());
    }
    Ok(block)
}

fn suits(block: &Block<'_>, bytes: usize) -> bool {
    #[expect(unsafe_code, reason = "PyO3 has no safe way to count references")]
    // SAFETY: the object is alive, and a `Bound` proves that the GIL is held.
    let references = unsafe { pyo3::ffi::Py_REFCNT(block.as_ptr()) };
    let fits = (bytes..=bytes.saturating_add(bytes / 4)).contains(&block.len());
    references == 1 && fits && block.try_readwrite().is_ok()
}
