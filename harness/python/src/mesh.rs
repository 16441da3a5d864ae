//! `trilane.Mesh`.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use numpy::PyArrayDyn;
use pyo3::prelude::*;
use pyo3::types::PyType;
use trilane::glam::{DAffine3, DVec3, Vec3A};
use trilane::{Appearance, Bounds, MeshData, Normals, Object};

use crate::appearance::{self, pickle};
use crate::arrays::{Numbers, real_array, snapshot, whole};
use crate::error::{OrRaise, value_error};
use crate::renderers::default_threads;
use crate::scene::{bounds_of, triangles_of, vertices_of};

/// A mesh that is this many times its own size away from zero would lose 10 of an `f32`'s 24 bits.
const FAR: f64 = 1024.0;

/// Triangles, prepared once for any number of frames. It serves wherever a `Scene` does.
///
/// `vertices` is (V, 3), and `triangles` (T, 3) indexes it. Both are copied. `normals`, (V, 3) or
/// (T, 3, 3), are for smooth shading, and are computed if not given. Both sides of a triangle are
/// drawn, and one with a vertex that is not finite is not drawn at all.
///
/// `colors` is (V, 3 or 4) or (T, 3, 3 or 4), and multiplies `texture`, an image of (H, W) or
/// (H, W, 1 to 4). Both are sRGB, as integers to 255 or floats to 1. Their alpha blends, and where it
/// is 0 there is no surface. `uv`, (V, 2) or (T, 3, 2), has (0, 0) at the image's bottom left.
#[pyclass(frozen, module = "trilane")]
pub(crate) struct Mesh(Mutex<Shape>);

/// A frame that is being drawn keeps the shape that it began with.
#[derive(Clone)]
pub(crate) struct Shape {
    pub mesh: Arc<trilane::Mesh>,
    /// What the mesh's positions are measured from.
    pub origin: DVec3,
}

/// The vertices, triangles, given normals, face ids, origin and appearance of a pickle.
type State<'py> = (
    Bound<'py, PyAny>,
    Bound<'py, PyAny>,
    Option<Bound<'py, PyAny>>,
    Option<Bound<'py, PyAny>>,
    [f64; 3],
    pickle::State<'py>,
);

#[pymethods]
impl Mesh {
    #[new]
    #[pyo3(signature = (vertices, triangles, normals=None, colors=None, uv=None, texture=None))]
    fn new(
        vertices: &Bound<'_, PyAny>,
        triangles: &Bound<'_, PyAny>,
        normals: Option<&Bound<'_, PyAny>>,
        colors: Option<&Bound<'_, PyAny>>,
        uv: Option<&Bound<'_, PyAny>>,
        texture: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let (positions, origin) = with_local(vertices, |it, origin| (it.into_owned(), origin))?;
        let data = MeshData { positions, triangles: indices(triangles)?, ..MeshData::default() };
        let counts = (data.positions.len(), data.triangles.len());
        let appearance = appearance::of_arrays(counts, colors, uv, texture)?;
        Self::prepare(vertices.py(), data, origin, normals, appearance)
    }

    /// A read-only (V, 3) copy. Assigning as many new ones keeps the preparation, and moves the
    /// mesh in every scene that holds it.
    #[getter]
    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        vertices_of(py, &self.alone())
    }

    #[setter]
    fn set_vertices(&self, vertices: &Bound<'_, PyAny>) -> PyResult<()> {
        with_local(vertices, |positions, origin| {
            let mut shape = self.lock();
            Arc::make_mut(&mut shape.mesh).set_positions(&positions).or_blame("vertices")?;
            shape.origin = origin;
            Ok(())
        })?
    }

    /// A read-only (T, 3) copy.
    #[getter]
    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
        triangles_of(py, &self.alone())
    }

    /// The least and the greatest corner, (2, 3), of a box around all that is drawn, or None.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArrayDyn<f64>>>> {
        bounds_of(py, &self.alone())
    }

    fn __repr__(&self) -> String {
        let mesh = self.shape().mesh;
        let (vertices, triangles) = (mesh.positions().len(), mesh.triangles().len());
        format!("<trilane.Mesh: {vertices} vertices, {triangles} triangles>")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (State<'py>,))> {
        let Shape { mesh, origin } = self.shape();
        let MeshData { positions, triangles, faces, normals } = mesh.data();
        let normals = match normals {
            Normals::Computed { .. } => None,
            Normals::PerVertex(rows) => Some(snapshot::<f32>(py, rows, [rows.len(), 3])?),
            Normals::PerCorner(rows) => Some(snapshot::<f32>(py, rows, [rows.len(), 3, 3])?),
        };
        let faces = faces.as_ref().map(|faces| snapshot::<u32>(py, faces, [faces.len()]));
        let state = (
            snapshot::<f32>(py, positions, [positions.len(), 3])?.into_any(),
            snapshot::<u32>(py, triangles, [triangles.len(), 3])?.into_any(),
            normals.map(Bound::into_any),
            faces.transpose()?.map(Bound::into_any),
            origin.into(),
            pickle::save(py, mesh.appearance())?,
        );
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (state,)))
    }

    #[classmethod]
    fn _unpickle(_: &Bound<'_, PyType>, state: State<'_>) -> PyResult<Self> {
        let (vertices, triangles, normals, faces, origin, appearance) = state;
        let faces = faces.map(|faces| Numbers::new("faces", &faces)).transpose()?;
        let faces = faces.map(|faces| faces.values().to_vec());
        let positions = with_narrowed(&vertices, |positions, _| positions.into_owned())?;
        let data =
            MeshData { positions, triangles: indices(&triangles)?, faces, ..MeshData::default() };
        let appearance = Some(pickle::restore(appearance)?);
        Self::prepare(vertices.py(), data, origin.into(), normals.as_ref(), appearance)
    }
}

impl Mesh {
    fn prepare(
        py: Python<'_>,
        mut data: MeshData,
        origin: DVec3,
        normals: Option<&Bound<'_, PyAny>>,
        appearance: Option<Appearance>,
    ) -> PyResult<Self> {
        if let Some(normals) = normals {
            data.normals = normals_for(&data, normals)?;
        }
        let threads = default_threads(py)?;
        let mut mesh =
            py.detach(|| trilane::Mesh::from_data_on(data, threads)).or_blame("triangles")?;
        if let Some(appearance) = appearance {
            mesh = mesh.with_appearance(appearance).or_raise()?;
        }
        Ok(Self(Mutex::new(Shape { mesh: Arc::new(mesh), origin })))
    }

    pub(crate) fn shape(&self) -> Shape {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Shape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn alone(&self) -> trilane::Scene {
        let Shape { mesh, origin } = self.shape();
        trilane::Scene::new([Object::new(mesh).with_transform(DAffine3::from_translation(origin))])
    }
}

impl From<Arc<trilane::Mesh>> for Mesh {
    fn from(mesh: Arc<trilane::Mesh>) -> Self {
        Self(Mutex::new(Shape { mesh, origin: DVec3::ZERO }))
    }
}

/// As [`with_narrowed`], but measured from a point near the mesh, as a file's vertices are. The move
/// is exact.
fn with_local<T>(
    vertices: &Bound<'_, PyAny>,
    take: impl FnOnce(Cow<'_, [[f32; 3]]>, DVec3) -> T,
) -> PyResult<T> {
    with_narrowed(vertices, |mut positions, origin| {
        let finite = positions.iter().map(|&it| Vec3A::from(it)).filter(|it| it.is_finite());
        let ends = finite.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let bounds = ends.map(|(min, max)| Bounds { min: min.as_dvec3(), max: max.as_dvec3() });
        let shift = bounds.map_or(DVec3::ZERO, |bounds| bounds.local_origin());
        if shift != DVec3::ZERO {
            for position in positions.to_mut() {
                *position = (Vec3A::from(*position).as_dvec3() - shift).as_vec3().into();
            }
        }
        take(positions, origin + shift)
    })
}

/// Gives `take` the vertices as `f32`, and the point that they are measured from. That is zero,
/// unless they are wider than `f32` and far away, as surveyed ones are.
fn with_narrowed<T>(
    vertices: &Bound<'_, PyAny>,
    take: impl FnOnce(Cow<'_, [[f32; 3]]>, DVec3) -> T,
) -> PyResult<T> {
    let (name, expected) = ("vertices", "(V, 3)");
    let array = real_array(name, vertices)?;
    if array.is_instance_of::<PyArrayDyn<f32>>() {
        return Ok(take(Numbers::new(name, &array)?.triples(expected)?.into(), DVec3::ZERO));
    }
    let numbers = Numbers::<f64>::new(name, &array)?;
    let points = numbers.triples(expected)?.iter().map(|&point| DVec3::from(point));
    let finite = points.clone().filter(|point| point.is_finite());
    let is_far = |bounds: &Bounds| {
        bounds.center().abs().max_element() > FAR * (bounds.max - bounds.min).max_element()
    };
    let is_rounded = |point: DVec3| point.as_vec3().as_dvec3() != point;
    let far =
        Bounds::around(finite.clone()).filter(|it| is_far(it) && finite.clone().any(is_rounded));
    let origin = far.map_or(DVec3::ZERO, |bounds| bounds.min);
    Ok(take(points.map(|point| (point - origin).as_vec3().into()).collect(), origin))
}

fn indices(triangles: &Bound<'_, PyAny>) -> PyResult<Vec<[u32; 3]>> {
    // An `f64` holds every index exactly, and shows what a cast to `u32` would hide.
    let numbers = Numbers::<f64>::new("triangles", triangles)?;
    let indices = |&[a, b, c]: &[f64; 3]| Some([whole(a)?, whole(b)?, whole(c)?]);
    let rows = numbers.triples("(T, 3)")?.iter().enumerate().map(|(number, row)| {
        indices(row).ok_or_else(|| {
            value_error!("triangles must hold indices of vertices, but row {number} is {row:?}")
        })
    });
    rows.collect()
}

fn normals_for(data: &MeshData, normals: &Bound<'_, PyAny>) -> PyResult<Normals> {
    let (vertices, triangles) = (data.positions.len(), data.triangles.len());
    let normals = Numbers::<f32>::new("normals", normals)?;
    let rows: &[[f32; 3]] = normals.values().as_chunks().0;
    match *normals.shape() {
        [count, 3] if count == vertices => Ok(Normals::PerVertex(rows.to_vec())),
        [count, 3, 3] if count == triangles => Ok(Normals::PerCorner(rows.as_chunks().0.to_vec())),
        _ => Err(normals.wrong_shape(format_args!("({vertices}, 3) or ({triangles}, 3, 3)"))),
    }
}
