//! The work of `Frames.interpolate` and `Frames.accumulate`, on the flat arrays that
//! `_fragments.py` makes of their arguments.

use std::iter::once;

use bytemuck::{cast_slice, cast_slice_mut};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, dtype};
use pyo3::prelude::*;
use trilane::Renderer;
use trilane::interpolation::{self, Onto};

use crate::error::{OrRaise, choice, require};
use crate::memory;
use crate::renderers::Speed;
use crate::scene::Scene;

const DESTINATIONS: &[(&str, Onto)] =
    &[("linear", Onto::Vertices), ("nearest", Onto::NearestVertex), ("triangles", Onto::Triangles)];

/// A frame's scene, its triangle ids and its barycentrics.
#[derive(FromPyObject)]
pub(crate) struct Fragments<'py>(
    Bound<'py, PyAny>,
    PyReadonlyArray1<'py, i32>,
    PyReadonlyArray1<'py, f32>,
);

/// A row of channels for each vertex or pixel. Bytes are for what is only copied or counted.
#[derive(FromPyObject)]
pub(crate) enum Table<'py> {
    Bytes(PyReadonlyArray2<'py, u8>),
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

impl<'py> Fragments<'py> {
    fn scene(&self) -> PyResult<trilane::Scene> {
        Ok(Scene::of("scene", &self.0)?.get().unposed())
    }

    /// Calls `work` without the GIL, with a renderer that has all the threads.
    fn run<T: Send>(
        &self,
        scene: &trilane::Scene,
        threads: Option<&Bound<'py, PyAny>>,
        output: T,
        work: impl Fn(interpolation::Fragments, &mut Renderer, T) -> trilane::Result<()> + Sync,
    ) -> PyResult<()> {
        let (py, ids, weights) = (self.0.py(), cast_slice(self.1.as_slice()?), self.2.as_slice()?);
        let task = |renderer: &mut Renderer, output| {
            work(
                interpolation::Fragments::new(scene, ids, weights.as_chunks().0)?,
                renderer,
                output,
            )
        };
        Speed::new(py, None, threads)?
            .lend(py, |batch| py.detach(|| batch.for_each(once(output), 1, task)).or_raise())
    }

    /// A table with a row for each pixel, which `work` makes from that of the vertices.
    fn spread<T: Element + Sync>(
        &self,
        per_vertex: &PyReadonlyArray2<'py, T>,
        fill: &Bound<'py, PyAny>,
        threads: Option<&Bound<'py, PyAny>>,
        work: impl Fn(
            interpolation::Fragments,
            &mut Renderer,
            [&[T]; 2],
            &mut [T],
        ) -> trilane::Result<()>
        + Sync,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (scene, fill) = (self.scene()?, fill.cast::<PyArray1<T>>()?.try_readonly()?);
        let (rows, count) = (per_vertex.shape()[0] as u64, scene.vertex_count());
        require!(rows == count, "per_vertex has {rows} rows, but the scene has {count} vertices");
        let pixels = memory::array(&[self.1.len(), fill.len()], &dtype::<T>(self.0.py()))?;
        let mut output = pixels.cast::<PyArray2<T>>()?.readwrite();
        let inputs = [per_vertex.as_slice()?, fill.as_slice()?];
        self.run(&scene, threads, output.as_slice_mut()?, |fragments, renderer, output| {
            work(fragments, renderer, inputs, output)
        })?;
        Ok(pixels)
    }
}

/// Floats are mixed, and bytes are taken from the nearest corner.
#[pyfunction]
pub(crate) fn interpolate<'py>(
    fragments: Fragments<'py>,
    per_vertex: Table<'py>,
    fill: &Bound<'py, PyAny>,
    threads: Option<&Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    match &per_vertex {
        Table::Single(table) => {
            fragments.spread(table, fill, threads, |it, on, [from, fill], to| {
                it.interpolate(on, from, fill, to)
            })
        }
        Table::Double(table) => {
            fragments.spread(table, fill, threads, |it, on, [from, fill], to| {
                it.interpolate(on, from, fill, to)
            })
        }
        // Short rows are copied without a call, and a row is shorter in words than in bytes.
        Table::Bytes(table) => {
            fragments.spread(table, fill, threads, |it, on, [from, fill], to| {
                match fill.len() % 4 {
                    0 => it.nearest::<[u8; 4]>(
                        on,
                        cast_slice(from),
                        cast_slice(fill),
                        cast_slice_mut(to),
                    ),
                    _ => it.nearest(on, from, fill, to),
                }
            })
        }
    }
}

type Sums<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f64>>);

/// The sums, flat, and the sums of the weights.
#[pyfunction]
pub(crate) fn accumulate<'py>(
    fragments: Fragments<'py>,
    per_pixel: Table<'py>,
    weights: Option<PyReadonlyArray1<'py, f32>>,
    onto: &str,
    threads: Option<&Bound<'py, PyAny>>,
) -> PyResult<Sums<'py>> {
    let onto = choice("onto", onto, DESTINATIONS)?;
    let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
    match &per_pixel {
        Table::Bytes(table) => sum(&fragments, table, weights, onto, threads),
        Table::Single(table) => sum(&fragments, table, weights, onto, threads),
        Table::Double(table) => sum(&fragments, table, weights, onto, threads),
    }
}

fn sum<'py, T: Element + Copy + Into<f64>>(
    fragments: &Fragments<'py>,
    per_pixel: &PyReadonlyArray2<'py, T>,
    weights: Option<&[f32]>,
    onto: Onto,
    threads: Option<&Bound<'py, PyAny>>,
) -> PyResult<Sums<'py>> {
    let (scene, values, channels) =
        (fragments.scene()?, per_pixel.as_slice()?, per_pixel.shape()[1]);
    let count = if onto == Onto::Triangles { scene.triangle_count() } else { scene.vertex_count() };
    // NumPy's own call raises a MemoryError, where the crate's would panic.
    let zeros = |len: u64| -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(per_pixel.py().import("numpy")?.call_method1("zeros", (len,))?.cast_into()?)
    };
    let arrays = (zeros(count.saturating_mul(channels as u64))?, zeros(count)?);
    let (mut sums, mut totals) = (arrays.0.readwrite(), arrays.1.readwrite());
    let output = (sums.as_slice_mut()?, totals.as_slice_mut()?);
    fragments.run(&scene, threads, output, |fragments, renderer, (sums, totals)| {
        let fragments = match weights {
            Some(weights) => fragments.with_weights(weights)?,
            None => fragments,
        };
        fragments.accumulate(renderer, values, channels, onto, sums, totals)
    })?;
    Ok(arrays)
}
