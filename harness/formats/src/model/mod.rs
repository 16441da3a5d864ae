//! Model files: each reader makes [`Surface`]s in `f64`, which are narrowed here about one origin.

mod gltf;
mod lookup;
mod named;
mod obj;
mod origin;
mod ply;
mod polygon;
mod repair;
mod stl;
mod surface;
mod wrapping;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trilane::glam::{DAffine3, DVec3, Vec3};
use trilane::{Bounds, Cull, Mesh, Object, with_default_float_mode};

pub use self::gltf::{MAX_INSTANCES, MAX_NODE_DEPTH};
pub use self::polygon::MAX_CONCAVE_CORNERS;
use self::surface::{Part, Surface};
use crate::binary::read_file;
use crate::error::{Error, ErrorKind, Result, bail, in_file};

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
    /// The format that a file's extension stands for, in any letter case. A last `.gz` is passed over.
    pub fn of(path: &Path) -> Option<Self> {
        match without_gz(path).extension()?.to_ascii_lowercase().to_str()? {
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "ply" => Some(Self::Ply),
            "gltf" | "glb" => Some(Self::Gltf),
            _ => None,
        }
    }
}

fn without_gz(path: &Path) -> &Path {
    let is_gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    path.file_stem().filter(|_| is_gzip).map_or(path, Path::new)
}

/// How to read a model.
///
/// ```
/// use trilane_formats::{ErrorKind, Format, Model, ModelOptions};
///
/// let cut_short = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2";
/// let strict = Model::parse(cut_short, Format::Obj);
/// assert!(strict.is_err_and(|error| error.kind() == ErrorKind::Salvageable));
///
/// let options = ModelOptions { salvage: true, format: Some(Format::Obj) };
/// let model = Model::parse_with(cut_short, &options)?;
/// assert!(model.salvaged().is_some_and(|note| note.ends_with("1 triangle was read")));
/// # Ok::<(), trilane_formats::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// Reads what there is of a file that is cut short or miscounted, which is otherwise an error.
    pub salvage: bool,
    /// The format, whatever the file's extension.
    pub format: Option<Format>,
}

/// The faces of an OBJ, STL or PLY file, as far as they could be read.
///
/// Readers always salvage, so that an error can say truly whether that would help.
struct Reading {
    surface: Surface,
    /// Why these may not be all the faces.
    damage: Option<Error>,
}

impl Reading {
    /// Damage that was found before the reading is the cause of any that was found in it.
    fn after(self, earlier: Option<Error>) -> Self {
        Self { damage: earlier.or(self.damage), ..self }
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
    damage: Option<Error>,
}

impl Contents {
    /// One object, two-sided because the winding of such files cannot be trusted.
    fn single(Reading { surface, damage }: Reading, path: Option<&Path>) -> Self {
        let name = path.map(without_gz).and_then(Path::file_stem).unwrap_or_default();
        Self {
            surfaces: vec![(surface, Cull::None)],
            instances: vec![Instance { surface: 0, object: 0, transform: DAffine3::IDENTITY }],
            names: vec![name.to_string_lossy().into_owned()],
            side_files: Vec::new(),
            damage,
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
    salvaged: Option<String>,
}

impl Model {
    /// Reads a file, in the format that its extension names. It may be compressed with gzip.
    ///
    /// # Errors
    /// If the file is missing, malformed, past a limit, or has no faces.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ModelOptions::default())
    }

    /// Reads a file, with options.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_with(path: impl AsRef<Path>, options: &ModelOptions) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            let Some(format) = options.format.or_else(|| Format::of(path)) else {
                if fs::metadata(path)?.is_dir() {
                    bail!("this is a folder, not a model file");
                }
                bail!("unknown kind of model file: expected .obj, .stl, .ply, .gltf or .glb");
            };
            let (bytes, path) = (read_file(path)?, Some(path));
            with_default_float_mode(|| {
                let contents = read(&bytes, format, path)?;
                drop(bytes);
                Self::new(contents, format, path, options)
            })
        })
    }

    /// Reads a file's bytes. A glTF file must hold all its buffers.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse(bytes: &[u8], format: Format) -> Result<Self> {
        Self::parse_with(bytes, &ModelOptions { format: Some(format), ..Default::default() })
    }

    /// Reads a file's bytes, with options that give the format.
    ///
    /// # Errors
    /// As for [`open`](Self::open), or if no format is given.
    pub fn parse_with(bytes: &[u8], options: &ModelOptions) -> Result<Self> {
        let Some(format) = options.format else {
            bail!("a model in memory needs its format given")
        };
        with_default_float_mode(|| Self::new(read(bytes, format, None)?, format, None, options))
    }

    /// The [`files`](Self::files) of a model, found without reading its faces.
    ///
    /// It never fails: the list starts with `path`, and has whatever else can be found.
    pub fn named_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let named = Format::of(path).map(|format| named::by_file(path, format));
        [path.to_owned()].into_iter().chain(named.unwrap_or_default()).collect()
    }

    fn new(
        contents: Contents,
        format: Format,
        path: Option<&Path>,
        options: &ModelOptions,
    ) -> Result<Self> {
        let Contents { surfaces, instances, names, side_files, damage } = contents;
        let files = path.map(Path::to_owned).into_iter().chain(side_files).collect();
        let parts = match surface::narrow(surfaces) {
            Ok(parts) => parts,
            Err(error) => return Err(damage.unwrap_or(error)),
        };
        let mut model = Self { format, parts, instances, names, files, salvaged: None };
        model.salvaged = match (damage, model.triangle_count()) {
            (None, 0) => bail!("the file has no faces (points and lines cannot be drawn)"),
            (None, _) => None,
            (Some(damage), 0) => return Err(damage),
            (Some(damage), _) if !options.salvage => {
                return Err(damage.of_kind(ErrorKind::Salvageable));
            }
            (Some(damage), 1) => Some(format!("{damage}; 1 triangle was read")),
            (Some(damage), count) => Some(format!("{damage}; {count} triangles were read")),
        };
        Ok(model)
    }

    /// If the file had to be salvaged, a line that says what is wrong with it and how much was read.
    pub fn salvaged(&self) -> Option<&str> {
        self.salvaged.as_deref()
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

    /// The model's file, then every existing file that it names, whether or not that was read:
    /// material libraries and their maps, textures, images and buffers.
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

    /// The smallest box around the triangles that have an area and finite corners, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        with_default_float_mode(|| self.find_bounds())
    }

    fn find_bounds(&self) -> Option<Bounds> {
        self.instances.iter().fold(None, |so_far: Option<Bounds>, instance| {
            let part = &self.parts[instance.surface];
            let Some(own) = part.bounds else { return so_far };
            let loose = Bounds::around(own.corners(&instance.transform))?;
            let tight = if keeps_axes(&instance.transform) {
                loose
            } else if so_far.is_some_and(|so_far| so_far.union(loose) == so_far) {
                return so_far;
            } else {
                turned_bounds(part, &instance.transform).unwrap_or(loose)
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
        Ok(with_default_float_mode(|| self.instances.iter().map(place).collect()))
    }
}

fn read(file: &[u8], format: Format, path: Option<&Path>) -> Result<Contents> {
    let (bytes, cut_short) = wrapping::unwrap(file)?;
    let single = |reading| {
        let side_files = path.map(|path| named::by_text(&bytes, format, path)).unwrap_or_default();
        Contents { side_files, ..Contents::single(reading, path) }
    };
    let contents = match format {
        Format::Obj if cut_short.is_some() => obj::read(repair::whole_lines(&bytes)).map(single),
        Format::Obj => obj::read(&bytes).map(single),
        Format::Stl => stl::read(&bytes).map(single),
        Format::Ply => ply::read(&bytes).map(single),
        Format::Gltf => gltf::read(&bytes, path),
    };
    match contents {
        Ok(contents) => Ok(Contents { damage: cut_short.or(contents.damage), ..contents }),
        Err(error) => Err(cut_short.unwrap_or(error)),
    }
}

/// Whether each axis lands on an axis, so that a box stays tight.
fn keeps_axes(transform: &DAffine3) -> bool {
    let rows = transform.matrix3.transpose().to_cols_array_2d();
    rows.iter().all(|row| row.iter().filter(|&&entry| entry != 0.0).count() <= 1)
}

fn turned_bounds(part: &Part, transform: &DAffine3) -> Option<Bounds> {
    let corners = |triangle: &[u32; 3]| {
        triangle.map(|i| Vec3::from(part.data.positions[i as usize]).as_dvec3())
    };
    let points = (part.data.triangles.iter().map(corners))
        .filter(|&corners| origin::is_drawable(corners))
        .flatten()
        .map(|corner| transform.transform_point3(corner + part.origin));
    Bounds::around(points)
}
