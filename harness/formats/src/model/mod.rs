//! Model files: each reader makes [`Surface`]s in `f64`, which are narrowed here about one origin.

mod gltf;
mod obj;
mod ply;
mod polygon;
mod stl;
mod surface;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trilane::glam::{DAffine3, DVec3, Vec3};
use trilane::{Bounds, Cull, Mesh, Object};

pub use self::gltf::{MAX_INSTANCES, MAX_NODE_DEPTH};
pub use self::polygon::MAX_CONCAVE_CORNERS;
use self::surface::{Part, Surface};
use crate::binary::read_file;
use crate::error::{Error, Result, bail, in_file};

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Wavefront OBJ.
    Obj,
    /// STL, ASCII or binary.
    Stl,
    /// PLY, ASCII or binary in either byte order.
    Ply,
    /// glTF 2, as JSON or as GLB.
    Gltf,
}

impl Format {
    /// The format that a file's extension stands for, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "gltf" | "glb" => Some(Self::Gltf),
            _ => None,
        }
    }
}

/// One use of a surface, by the object that has this index among the names.
struct Instance {
    surface: usize,
    object: u32,
    transform: DAffine3,
}

/// What a reader finds in a file.
struct Contents {
    surfaces: Vec<(Surface, Cull)>,
    instances: Vec<Instance>,
    names: Vec<String>,
    side_files: Vec<PathBuf>,
}

impl Contents {
    /// One object, two-sided because the winding of such files cannot be trusted.
    fn single(surface: Surface, path: Option<&Path>) -> Self {
        let name = path.and_then(Path::file_stem).unwrap_or_default();
        Self {
            surfaces: vec![(surface, Cull::None)],
            instances: vec![Instance { surface: 0, object: 0, transform: DAffine3::IDENTITY }],
            names: vec![name.to_string_lossy().into_owned()],
            side_files: Vec::new(),
        }
    }
}

/// The faces of a model file, read but not yet prepared for rendering.
///
/// Counts and bounds are those of the whole scene, with every instance in its place.
pub struct Model {
    format: Format,
    parts: Vec<Part>,
    instances: Vec<Instance>,
    names: Vec<String>,
    files: Vec<PathBuf>,
}

impl Model {
    /// Reads a file, in the format that its extension names.
    ///
    /// # Errors
    /// If the file is missing, malformed, past a limit, or has no faces.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            let Some(format) = Format::of(path) else {
                if fs::metadata(path)?.is_dir() {
                    bail!("this is a folder, not a model file");
                }
                bail!("unknown kind of model file: expected .obj, .stl, .ply, .gltf or .glb");
            };
            Self::new(read(&read_file(path)?, format, Some(path))?, format, Some(path))
        })
    }

    /// Reads a file's bytes. A glTF file must hold all its buffers.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse(bytes: &[u8], format: Format) -> Result<Self> {
        Self::new(read(bytes, format, None)?, format, None)
    }

    fn new(contents: Contents, format: Format, path: Option<&Path>) -> Result<Self> {
        let Contents { surfaces, instances, names, side_files } = contents;
        let files = path.map(Path::to_owned).into_iter().chain(side_files).collect();
        let model = Self { format, parts: surface::narrow(surfaces)?, instances, names, files };
        if model.triangle_count() == 0 {
            bail!("the file has no faces (points and lines cannot be drawn)");
        }
        Ok(model)
    }

    /// The format that was read.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The direction that is up by the format's custom: z for STL, and y for the others.
    pub fn up(&self) -> DVec3 {
        if self.format == Format::Stl { DVec3::Z } else { DVec3::Y }
    }

    /// The name of each object, by its id within the file. Names may be empty or repeat.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Every file that was read: the model, then its buffers.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The number of triangles, degenerate ones included. A polygon of n corners makes n - 2.
    pub fn triangle_count(&self) -> u64 {
        self.total(|part| part.data.triangles.len())
    }

    /// The number of the file's own faces.
    pub fn face_count(&self) -> u64 {
        self.total(|part| part.face_count)
    }

    /// The number of vertices, after welding in the case of STL.
    pub fn vertex_count(&self) -> u64 {
        self.total(|part| part.data.positions.len())
    }

    /// The number of triangles that are not drawn, for having an infinite or NaN corner.
    pub fn non_finite_triangles(&self) -> u64 {
        self.total(|part| part.non_finite_triangles)
    }

    fn total(&self, count: impl Fn(&Part) -> usize) -> u64 {
        self.instances.iter().map(|instance| count(&self.parts[instance.surface]) as u64).sum()
    }

    /// The smallest box around the finite triangles, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.instances.iter().fold(None, |so_far: Option<Bounds>, instance| {
            let part = &self.parts[instance.surface];
            let Some(own) = part.bounds else { return so_far };
            let loose = Bounds::around(own.corners(&instance.transform))?;
            let tight = if keeps_axes(&instance.transform) {
                loose
            } else if so_far.is_some_and(|so_far| so_far.union(loose) == so_far) {
                return so_far;
            } else {
                turned_bounds(part, &instance.transform)?
            };
            Some(so_far.map_or(tight, |so_far| so_far.union(tight)))
        })
    }

    /// Prepares each mesh once, and returns the objects that use them.
    ///
    /// Ids count up from `first_id`, one for each of [`names`](Self::names). Several objects share
    /// an id where a glTF node has instances, or both one-sided and two-sided faces. `pose` places
    /// the whole model.
    ///
    /// # Errors
    /// If the kernel refuses a mesh.
    pub fn into_objects(self, first_id: u32, pose: DAffine3) -> Result<Vec<Object>> {
        let prepare = |part: Part| -> Result<Object> {
            let mesh = Arc::new(Mesh::from_data(part.data)?);
            let origin = DAffine3::from_translation(part.origin);
            Ok(Object::new(mesh).with_transform(origin).with_cull(part.cull))
        };
        let name_file = |error: Error| match self.files.first() {
            Some(path) => error.in_file(path),
            None => error,
        };
        let prepared: Vec<_> =
            self.parts.into_iter().map(prepare).collect::<Result<_>>().map_err(name_file)?;
        let place = |instance: &Instance| {
            let object = &prepared[instance.surface];
            let transform = pose * instance.transform * object.transform;
            object.clone().with_transform(transform).with_id(first_id + instance.object)
        };
        Ok(self.instances.iter().map(place).collect())
    }
}

fn read(bytes: &[u8], format: Format, path: Option<&Path>) -> Result<Contents> {
    if bytes.starts_with(b"version https://git-lfs") {
        bail!("this is a Git LFS pointer, not the model: fetch it with `git lfs pull`");
    }
    let surface = match format {
        Format::Obj => obj::read(bytes)?,
        Format::Stl => stl::read(bytes)?,
        Format::Ply => ply::read(bytes)?,
        Format::Gltf => return gltf::read(bytes, path),
    };
    Ok(Contents::single(surface, path))
}

/// Whether each axis lands on an axis, so that a box stays tight.
fn keeps_axes(transform: &DAffine3) -> bool {
    let rows = transform.matrix3.transpose().to_cols_array_2d();
    rows.iter().all(|row| row.iter().filter(|&&entry| entry != 0.0).count() <= 1)
}

fn turned_bounds(part: &Part, transform: &DAffine3) -> Option<Bounds> {
    let corners =
        |triangle: &[u32; 3]| triangle.map(|i| Vec3::from(part.data.positions[i as usize]));
    let points = (part.data.triangles.iter().map(corners))
        .filter(|corners| corners.iter().all(|corner| corner.is_finite()))
        .flatten()
        .map(|corner| transform.transform_point3(corner.as_dvec3() + part.origin));
    Bounds::around(points)
}
