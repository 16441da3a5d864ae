//! `trilane.Scene`.

use std::collections::HashMap;
use std::sync::Arc;

use numpy::PyArrayDyn;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use trilane::glam::{DAffine3, DVec3};
use trilane::{Cull, Object};
use trilane_jobs::{LoadedScene, counted};

use crate::arrays::{Numbers, rows_of, snapshot};
use crate::error::{choice, require};
use crate::look::CULLS;
use crate::mesh::{Mesh, Shape};

/// Meshes and other scenes, drawn together.
///
/// Each of `parts` is a `Mesh`, a `Scene`, or a mesh or scene of trimesh. `poses`, (parts, 4, 4),
/// takes each to the world. Object ids count through the parts: one for a mesh, and `len(scene)`
/// for a scene. A mesh is shared and not copied, so it can be listed any number of times.
#[pyclass(frozen, module = "trilane")]
pub(crate) struct Scene {
    pub instances: Vec<Instance>,
    /// One for each part.
    pub poses: Vec<DAffine3>,
    /// One for each object id.
    pub names: Vec<String>,
    /// The direction that is up by the first part's format.
    pub up: DVec3,
}

/// One object of the kernel's scene.
pub(crate) struct Instance {
    mesh: Py<Mesh>,
    /// Where it stands within its part, such as by the nodes of a glTF file.
    transform: DAffine3,
    cull: Cull,
    pub id: u32,
    pub part: usize,
}

type InstanceState = (Py<Mesh>, [f64; 12], String, u32, usize);
type State = (Vec<InstanceState>, Vec<[f64; 12]>, Vec<String>, [f64; 3]);

#[pymethods]
impl Scene {
    #[new]
    #[pyo3(signature = (parts, poses=None))]
    fn new(parts: &Bound<'_, PyAny>, poses: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let parts = match Self::convert(parts)? {
            Some(only) => vec![only],
            None => {
                let items = parts.try_iter().map_err(|_| no_scene("parts", parts))?;
                items.map(|part| Self::of("each of parts", &part?)).collect::<PyResult<_>>()?
            }
        };
        let poses = match poses.map(|poses| Numbers::new("poses", poses)).transpose()? {
            None => vec![DAffine3::IDENTITY; parts.len()],
            Some(poses) => match poses.matrix_axes() {
                Some(&[count]) if count == parts.len() => poses.matrices()?,
                Some([]) if parts.len() == 1 => poses.matrices()?,
                _ => return Err(poses.wrong_shape(format_args!("({}, 4, 4)", parts.len()))),
            },
        };

        let up = parts.first().map_or(DVec3::Y, |first| first.get().up);
        let (mut instances, mut names) = (Vec::new(), Vec::new());
        for (part, scene) in parts.iter().enumerate() {
            let (py, scene) = (scene.py(), scene.get());
            instances.extend(scene.instances.iter().map(|instance| Instance {
                mesh: instance.mesh.clone_ref(py),
                transform: scene.poses[instance.part] * instance.transform,
                cull: instance.cull,
                id: names.len() as u32 + instance.id,
                part,
            }));
            names.extend_from_slice(&scene.names);
        }
        Ok(Self { instances, poses, names, up })
    }

    /// The vertices of every instance in the world, as a read-only (V, 3) copy.
    #[getter]
    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        vertices_of(py, &self.posed())
    }

    /// The triangles of every instance, as a read-only (T, 3) array of indices into `vertices`.
    #[getter]
    fn triangles<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
        triangles_of(py, &self.posed())
    }

    /// The least and the greatest corner, (2, 3), of a box around all that is drawn, or None.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArrayDyn<f64>>>> {
        bounds_of(py, &self.posed())
    }

    /// The pose of each part, as a read-only (parts, 4, 4) copy.
    #[getter]
    fn poses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let rows = Vec::from_iter(self.poses.iter().copied().map(rows_of));
        snapshot(py, &rows, [rows.len(), 4, 4])
    }

    /// The name of each object, by its id. Names may be empty or repeat.
    #[getter]
    fn names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn __len__(&self) -> usize {
        self.names.len()
    }

    fn __repr__(&self) -> String {
        let (objects, scene) = (counted(self.names.len() as u64, "object"), self.unposed());
        let (vertices, triangles) = (scene.vertex_count(), scene.triangle_count());
        format!("<trilane.Scene: {objects}, {vertices} vertices, {triangles} triangles>")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (State,))> {
        let instances = self.instances.iter().map(|it| {
            let cull = CULLS.iter().filter(|(_, cull)| *cull == it.cull).map(|(name, _)| *name);
            (it.mesh.clone_ref(py), it.transform.to_cols_array(), cull.collect(), it.id, it.part)
        });
        let poses = self.poses.iter().map(DAffine3::to_cols_array).collect();
        let state = (instances.collect(), poses, self.names.clone(), self.up.into());
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (state,)))
    }

    #[classmethod]
    fn _unpickle(_: &Bound<'_, PyType>, state: State) -> PyResult<Self> {
        let (instances, poses, names, up) = state;
        let instance = |(mesh, transform, cull, id, part): InstanceState| {
            require!(part < poses.len() && (id as usize) < names.len(), "the pickle is damaged");
            let transform = DAffine3::from_cols_array(&transform);
            Ok(Instance { mesh, transform, cull: choice("cull", &cull, CULLS)?, id, part })
        };
        let instances = instances.into_iter().map(instance).collect::<PyResult<_>>()?;
        let poses = poses.iter().map(DAffine3::from_cols_array).collect();
        Ok(Self { instances, poses, names, up: up.into() })
    }
}

impl Scene {
    /// Whatever serves as a scene in the argument of this name.
    pub(crate) fn of<'py>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, Self>> {
        Self::convert(value)?.ok_or_else(|| no_scene(name, value))
    }

    pub(crate) fn convert<'py>(value: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, Self>>> {
        static FROM_TRIMESH: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = value.py();
        if let Ok(scene) = value.cast::<Self>() {
            return Ok(Some(scene.clone()));
        }
        if let Ok(mesh) = value.cast::<Mesh>() {
            let (mesh, transform) = (mesh.clone().unbind(), DAffine3::IDENTITY);
            let instance = Instance { mesh, transform, cull: Cull::None, id: 0, part: 0 };
            let scene = Self::of_one_part(vec![instance], vec![String::new()], DVec3::Y);
            return Bound::new(py, scene).map(Some);
        }
        let converted = FROM_TRIMESH.import(py, "trilane._trimesh", "convert")?.call1((value,))?;
        if converted.is_none() { Ok(None) } else { Self::convert(&converted) }
    }

    pub(crate) fn of_loaded(py: Python<'_>, loaded: LoadedScene) -> PyResult<Self> {
        let LoadedScene { scene, names, up, .. } = loaded;
        let (mut meshes, mut instances) = (HashMap::new(), Vec::new());
        for Object { mesh, transform, cull, id, .. } in scene.objects {
            let key = Arc::as_ptr(&mesh);
            let mesh = meshes.remove(&key).map_or_else(|| Py::new(py, Mesh::from(mesh)), Ok)?;
            meshes.insert(key, mesh.clone_ref(py));
            instances.push(Instance { mesh, transform, cull, id: id.unwrap_or(0), part: 0 });
        }
        Ok(Self::of_one_part(instances, names, up))
    }

    fn of_one_part(instances: Vec<Instance>, names: Vec<String>, up: DVec3) -> Self {
        Self { instances, poses: vec![DAffine3::IDENTITY], names, up }
    }

    /// The kernel's scene as the meshes are now, with each object where it is within its part.
    pub(crate) fn unposed(&self) -> trilane::Scene {
        let objects = self.instances.iter().map(|instance| {
            let Shape { mesh, origin } = instance.mesh.get().shape();
            let transform = instance.transform * DAffine3::from_translation(origin);
            let object = Object::new(mesh).with_transform(transform);
            object.with_cull(instance.cull).with_id(instance.id)
        });
        LoadedScene::new(objects).scene
    }

    /// Takes the objects of [`Self::unposed`] to the world.
    pub(crate) fn pose(&self, unposed: &mut trilane::Scene) {
        for (object, instance) in unposed.objects.iter_mut().zip(&self.instances) {
            object.transform = self.poses[instance.part] * object.transform;
        }
    }

    pub(crate) fn posed(&self) -> trilane::Scene {
        let mut scene = self.unposed();
        self.pose(&mut scene);
        scene
    }

    pub(crate) fn loaded(&self) -> LoadedScene {
        let mut loaded = LoadedScene::new(self.posed().objects);
        (loaded.names, loaded.up) = (self.names.clone(), self.up);
        loaded
    }
}

fn no_scene(name: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let kind = value.get_type().name().map(|kind| kind.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!(
        "{name} must be a Mesh, a Scene or a trimesh object, not {kind}: trilane.load reads files"
    ))
}

pub(crate) fn vertices_of<'py>(
    py: Python<'py>,
    scene: &trilane::Scene,
) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
    let rows = Vec::from_iter(scene.vertices().map(|vertex| vertex.to_array()));
    snapshot(py, &rows, [rows.len(), 3])
}

pub(crate) fn triangles_of<'py>(
    py: Python<'py>,
    scene: &trilane::Scene,
) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
    let rows = Vec::from_iter(scene.triangles().map(|corners| corners.map(|index| index as i64)));
    snapshot(py, &rows, [rows.len(), 3])
}

pub(crate) fn bounds_of<'py>(
    py: Python<'py>,
    scene: &trilane::Scene,
) -> PyResult<Option<Bound<'py, PyArrayDyn<f64>>>> {
    let corners = scene.bounds().map(|bounds| [bounds.min.to_array(), bounds.max.to_array()]);
    corners.map(|corners| snapshot(py, &corners, [2, 3])).transpose()
}
