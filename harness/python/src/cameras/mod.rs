//! `trilane.Cameras`.

pub(crate) mod lens;
mod pickle;
mod pose;

use std::path::PathBuf;

use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::{PyIndexError, PyKeyError};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyIterator, PyString, PyType};
use trilane::film::Film;
use trilane::glam::DMat4;
use trilane::occlusion::ClipSpace;
use trilane::{Camera, Projection, Size};
use trilane_formats::View;
use trilane_jobs::{Look, Sphere, counted};

pub(crate) use self::pose::viewpoint;
use self::pose::{extrinsics, poses};
use crate::arrays::{self, Leading, Numbers, rows_of, snapshot};
use crate::error::{OrRaise, choice, require, value_error};
use crate::look;
use crate::scene::Scene;

/// One calibrated camera, or N of them. It has a length, and is indexed as an array is, or by name.
///
/// K: [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] in pixels, or (N, 3, 3). For the model
///     "EQUIRECTANGULAR", None is the whole sphere.
/// size: (width, height), or the side of a square.
/// world_to_camera, camera_to_world: Either pose, as 4x4, 3x4 or N of them. By default the camera
///     is at the origin. A uniform scale is removed, and a rotation may be 2% from orthonormal.
/// axes: "opencv" has x right, y down and z forward; "opengl" has y up and z backward.
/// pixel_center: Where K has the first pixel's centre: 0 in OpenCV, 0.5 in COLMAP and Open3D.
/// model, distortion: A lens by COLMAP's name, and its coefficients. By default they are OpenCV's.
/// depth_kind: "z" is along the axis and "range" along each ray. Only a panorama defaults to range.
/// near, far: The least and the greatest depth that is drawn. By default there is no limit.
#[pyclass(frozen, sequence, module = "trilane")]
pub(crate) struct Cameras {
    pub views: Vec<View>,
    /// Whether arrays have a leading N. If not, there is exactly one view.
    is_batch: bool,
}

#[pymethods]
impl Cameras {
    #[new]
    #[pyo3(signature = (
        K, size, world_to_camera=None, *, camera_to_world=None, axes="opencv", pixel_center=0.0,
        model=None, distortion=None, depth_kind=None, near=None, far=None
    ))]
    #[expect(non_snake_case, clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        K: &Bound<'_, PyAny>,
        size: &Bound<'_, PyAny>,
        world_to_camera: Option<&Bound<'_, PyAny>>,
        camera_to_world: Option<&Bound<'_, PyAny>>,
        axes: &str,
        pixel_center: f64,
        model: Option<&str>,
        distortion: Option<&Bound<'_, PyAny>>,
        depth_kind: Option<&str>,
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        let (size, mut leading) = (arrays::size(size)?, Leading::default());
        let (lens, depth) = (lens::named(model, distortion)?, lens::depth_kind(depth_kind)?);
        let intrinsics = match lens.own_intrinsics(size).filter(|_| K.is_none()) {
            Some(own) => vec![(own, 0.0)],
            None => lens::intrinsics(K, size, pixel_center, &mut leading)?,
        };
        let poses = poses(world_to_camera, camera_to_world, axes, &mut leading)?;
        let views = (0..leading.views()).map(|view| {
            let (intrinsics, skew) = intrinsics[view % intrinsics.len()];
            let mut camera = Camera::new(poses[view % poses.len()], lens.projection(intrinsics));
            (camera.model, camera.skew, camera.depth) = (lens.model, skew, depth);
            (camera.near, camera.far) = (near, far);
            camera.check(size).map(|()| trilane::View::new(camera, size)).or_raise()
        });
        Self::numbered(views, leading.get().is_some())
    }

    /// Cameras at `eye` that look at `target`, each (3,) or (N, 3), in a right-handed world.
    ///
    /// `fov` is the vertical angle of view in degrees, by default 40. `ortho` instead gives an
    /// orthographic camera that shows this height.
    #[staticmethod]
    #[pyo3(signature = (
        eye, target=None, up=None, *, size=None, fov=None, ortho=None, near=None, far=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn look_at(
        eye: &Bound<'_, PyAny>,
        target: Option<&Bound<'_, PyAny>>,
        up: Option<&Bound<'_, PyAny>>,
        size: Option<&Bound<'_, PyAny>>,
        fov: Option<f64>,
        ortho: Option<f64>,
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        let mut leading = Leading::default();
        let mut points = |name, given: Option<&Bound<'_, PyAny>>| {
            let Some(given) = given else { return Ok(vec![None]) };
            let (points, count) = Numbers::new(name, given)?.points()?;
            leading.join(name, count).map(|()| Vec::from_iter(points.into_iter().map(Some)))
        };
        let aims = [points("eye", Some(eye))?, points("target", target)?, points("up", up)?];
        let mut viewpoint = viewpoint(size, fov, ortho)?;
        (viewpoint.near, viewpoint.far) = (near, far);
        let views = (0..leading.views()).map(|view| {
            [viewpoint.eye, viewpoint.target, viewpoint.up] =
                aims.each_ref().map(|all| all[view % all.len()]);
            viewpoint.view().or_raise()
        });
        Self::numbered(views, leading.get().is_some())
    }

    /// `count` cameras spread evenly over a sphere, each of which sees the whole of `scene`.
    ///
    /// Without a scene they see any model that is centred, with a longest side of 1. `target` and
    /// `distance` replace the sphere's centre and radius. The rest are as for `look_at`.
    #[staticmethod]
    #[pyo3(signature = (
        count, scene=None, *, size=None, fov=None, ortho=None, target=None, distance=None, up=None,
        near=None, far=None
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn sphere(
        count: &Bound<'_, PyAny>,
        scene: Option<&Bound<'_, PyAny>>,
        size: Option<&Bound<'_, PyAny>>,
        fov: Option<f64>,
        ortho: Option<f64>,
        target: Option<&Bound<'_, PyAny>>,
        distance: Option<f64>,
        up: Option<&Bound<'_, PyAny>>,
        near: Option<f64>,
        far: Option<f64>,
    ) -> PyResult<Self> {
        let count = arrays::count("count", count)? as usize;
        let scene = scene.map(|scene| Scene::of("scene", scene)).transpose()?;
        let scene = scene.as_ref().map(Bound::get);
        let mut sphere = scene.map_or_else(Sphere::default, |scene| Sphere::around(&scene.posed()));
        sphere.distance = distance;

        let mut viewpoint = viewpoint(size, fov, ortho)?;
        viewpoint.target = target.map(|target| arrays::vector("target", target)).transpose()?;
        viewpoint.up =
            up.map(|up| look::direction("up", up)).transpose()?.or(scene.map(|it| it.up));
        (viewpoint.near, viewpoint.far) = (near, far);
        Self::numbered(sphere.views(count, &viewpoint).or_raise()?.into_iter().map(Ok), true)
    }

    /// The cameras that draw what a GPU draws with `matrix`, (4, 4) or (N, 4, 4), which takes column
    /// vectors from the world to clip space.
    ///
    /// `clip_space` is "opengl", "vulkan" or "direct3d", which Metal and WebGPU have too.
    /// `reversed_z` says that the near plane goes to the greatest z.
    #[staticmethod]
    #[pyo3(signature = (matrix, size, *, clip_space="opengl", reversed_z=false))]
    fn from_view_projection(
        matrix: &Bound<'_, PyAny>,
        size: &Bound<'_, PyAny>,
        clip_space: &str,
        reversed_z: bool,
    ) -> PyResult<Self> {
        let (size, space) =
            (arrays::size(size)?, choice("clip_space", clip_space, &ClipSpace::NAMED)?);
        let space = if reversed_z { space.reversed_z() } else { space };
        let matrices = Numbers::<f64>::new("matrix", matrix)?;
        let ([4, 4] | [_, 4, 4]) = matrices.shape() else {
            return Err(matrices.wrong_shape("(4, 4) or (N, 4, 4)"));
        };
        let views = matrices.values().as_chunks().0.iter().map(|rows| {
            let camera =
                Camera::from_view_projection(DMat4::from_cols_array(rows).transpose(), space);
            camera.map(|camera| trilane::View::new(camera, size)).or_blame("matrix")
        });
        Self::numbered(views, matrices.shape().len() == 3)
    }

    /// The intrinsics, (3, 3) or (N, 3, 3). The first pixel's centre is at 0, however they came.
    #[getter(K)]
    fn matrices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        self.gather(py, [3, 3], |view| lens::matrix(&view.camera, view.size))
    }

    /// From the world to x right, y down and z forward: (4, 4) or (N, 4, 4).
    #[getter]
    fn world_to_camera<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        self.gather(py, [4, 4], |view| rows_of(extrinsics(view)))
    }

    /// The inverse of `world_to_camera`.
    #[getter]
    fn camera_to_world<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        self.gather(py, [4, 4], |view| rows_of(extrinsics(view).inverse()))
    }

    /// (width, height). It is a `ValueError` if the views differ.
    #[getter(size)]
    fn sides(&self) -> PyResult<(u32, u32)> {
        self.size().map(|size| (size.width, size.height))
    }

    /// Each view's photograph without folders or extension, or else its number in six digits.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.views.iter().map(|view| view.name.as_str()).collect()
    }

    /// Like `names`, with the folders below the dataset's images.
    #[getter]
    fn paths(&self) -> Vec<String> {
        self.views.iter().map(path_of).collect()
    }

    /// Whether each view can be drawn, which one whose file has no finite pose for it cannot.
    /// `cameras[cameras.valid]` leaves those out.
    #[getter]
    fn valid<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.views.iter().map(|view| view.fault.is_none()))
    }

    /// The same views at another size, rescaled axis by axis.
    fn resized(&self, size: &Bound<'_, PyAny>) -> PyResult<Self> {
        let size = arrays::size(size)?;
        let aspect = |size: Size| f64::from(size.width) / f64::from(size.height);
        let mut views = self.views.clone();
        for View { camera, size: old, .. } in &mut views {
            let rescaled = camera.intrinsics(size);
            match &mut camera.projection {
                Projection::Pinhole(given) | Projection::Orthophoto(given) => *given = rescaled,
                _ => camera.pixel_aspect *= aspect(*old) / aspect(size),
            }
            *old = size;
        }
        Ok(Self { views, is_batch: self.is_batch })
    }

    /// Writes a `transforms.json` that nerfstudio and `load_cameras` read. `images` gives each
    /// view's `file_path`, in which `{name}` and `{path}` stand for its own.
    #[pyo3(signature = (path, images="images/{path}.png"))]
    fn save(&self, py: Python<'_>, path: PathBuf, images: &str) -> PyResult<()> {
        let image =
            |view: &View| images.replace("{name}", &view.name).replace("{path}", &path_of(view));
        let cameras = trilane_formats::Cameras { views: self.views.clone(), files: Vec::new() };
        py.detach(|| cameras.save(path, image)).or_raise()
    }

    fn __len__(&self) -> usize {
        self.views.len()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        Vec::from_iter(self.views.iter().map(Self::single)).into_pyobject(py)?.try_iter()
    }

    fn __getitem__(&self, index: &Bound<'_, PyAny>) -> PyResult<Self> {
        let count = self.views.len();
        if let Ok(name) = index.cast::<PyString>() {
            return self.named(name.to_str()?).map(Self::single);
        }
        // NumPy's integers count too, or a loop over them would take quadratic time.
        let is_number = index.is_exact_instance_of::<PyInt>()
            || index.is_instance(&index.py().import("numpy")?.getattr("integer")?)?;
        if is_number {
            let number = index.extract::<isize>().ok();
            let place = number.and_then(|it| {
                if it < 0 { count.checked_add_signed(it) } else { Some(it as usize) }
            });
            let missing =
                || PyIndexError::new_err(format!("there is no view {index} among {count}"));
            return place
                .and_then(|place| self.views.get(place))
                .map(Self::single)
                .ok_or_else(missing);
        }
        let places =
            index.py().import("numpy")?.call_method1("arange", (count,))?.get_item(index)?;
        let places = Numbers::<i64>::new("the index", &places)?;
        require!(places.shape().len() <= 1, "the index must have at most one axis");
        let views =
            places.values().iter().map(|&place| self.views[place as usize].clone()).collect();
        Ok(Self { views, is_batch: !places.shape().is_empty() })
    }

    fn __repr__(&self) -> String {
        let views = self.leading().map_or("one camera".to_owned(), |n| counted(n as u64, "view"));
        let size = match self.size() {
            Ok(size) => format!(" of {size}"),
            Err(_) if self.views.is_empty() => String::new(),
            Err(_) => " of several sizes".to_owned(),
        };
        let distorts = self.views.iter().any(|view| view.camera.distorts());
        format!(
            "<trilane.Cameras: {views}{size}{}>",
            if distorts { ", with distortion" } else { "" }
        )
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, pickle::State)> {
        let views = self.views.iter().map(pickle::to_state).collect::<PyResult<_>>()?;
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (views, self.is_batch)))
    }

    #[classmethod]
    fn _unpickle(
        _: &Bound<'_, PyType>,
        views: Vec<pickle::ViewState>,
        is_batch: bool,
    ) -> PyResult<Self> {
        Ok(Self {
            views: views.into_iter().map(pickle::from_state).collect::<PyResult<_>>()?,
            is_batch,
        })
    }
}

impl Cameras {
    pub(crate) fn batch(views: Vec<View>) -> Self {
        Self { views, is_batch: true }
    }

    fn single(view: &View) -> Self {
        Self { views: vec![view.clone()], is_batch: false }
    }

    fn numbered(
        views: impl Iterator<Item = PyResult<trilane::View>>,
        is_batch: bool,
    ) -> PyResult<Self> {
        let views =
            views.enumerate().map(|(n, it)| it.map(|it| View::numbered(n, it.camera, it.size)));
        Ok(Self { views: views.collect::<PyResult<_>>()?, is_batch })
    }

    pub(crate) fn leading(&self) -> Option<usize> {
        self.is_batch.then_some(self.views.len())
    }

    /// The size that all views have.
    pub(crate) fn size(&self) -> PyResult<Size> {
        let size = self.views.first().ok_or_else(|| value_error!("cameras has no views"))?.size;
        match self.views.iter().find(|view| view.size != size) {
            None => Ok(size),
            Some(other) => Err(value_error!(
                "cameras has views of {size} and of {}: take one at a time, or use resized()",
                other.size
            )),
        }
    }

    /// The views as the kernel takes them.
    pub(crate) fn drawable(&self, look: &Look) -> PyResult<Vec<trilane::View>> {
        let film = Film::default().with_supersample(look.supersample.unwrap_or(1));
        let drawable = |view: &View| match &view.fault {
            None => {
                film.check_size(view.size).or_blame("supersample")?;
                Ok(trilane::View::from(view).with_film(film))
            }
            Some(fault) => Err(value_error!(
                "cameras: view {}: {fault}; cameras[cameras.valid] leaves it out",
                path_of(view)
            )),
        };
        self.views.iter().map(drawable).collect()
    }

    fn named(&self, name: &str) -> PyResult<&View> {
        let by_path = self.views.iter().filter(|view| view.path.as_path() == name);
        let mut found = Vec::from_iter(by_path);
        if found.is_empty() {
            found.extend(self.views.iter().filter(|view| view.name == name));
        }
        match found[..] {
            [view] => Ok(view),
            _ => Err(PyKeyError::new_err(format!("{} views are named {name:?}", found.len()))),
        }
    }

    fn gather<'py, const ENTRIES: usize>(
        &self,
        py: Python<'py>,
        shape: [usize; 2],
        matrix: impl Fn(&View) -> [f64; ENTRIES],
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let matrices = Vec::from_iter(self.views.iter().map(matrix));
        snapshot(py, &matrices, self.leading().into_iter().chain(shape))
    }
}

fn path_of(view: &View) -> String {
    Vec::from_iter(view.path.iter().map(|part| part.to_string_lossy())).join("/")
}
