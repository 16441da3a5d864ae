//! Model files: each reader makes [`Surface`]s in `f64`, which are narrowed here about one origin.

mod channel;
mod folder;
mod format;
mod gltf;
mod guard;
mod lookup;
mod material;
mod named;
mod obj;
mod origin;
mod parallel;
mod ply;
mod polygon;
mod repair;
mod stl;
mod surface;
mod three_mf;
mod wrapping;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use trilane::glam::{DAffine3, DVec3, Vec3};
use trilane::{Bounds, Cull, Mesh, Object, with_default_float_mode};

pub use self::format::Format;
use self::format::without_gz;
pub use self::gltf::{MAX_INSTANCES, MAX_NODE_DEPTH};
use self::material::Palette;
pub use self::material::{FAINT_ALPHA, MAX_TEXTURE_MEMORY, MaterialDetail};
pub(crate) use self::named::read_start;
use self::parallel::{in_parallel, or_all_cores};
pub use self::polygon::MAX_CONCAVE_CORNERS;
use self::surface::{Part, Surface};
pub use self::three_mf::MAX_COMPONENT_DEPTH;
use crate::binary::read_file;
use crate::error::{Error, ErrorKind, Result, bail, in_file};

/// How to read a model.
///
/// ```
/// use trilane_formats::{ErrorKind, Format, Model, ModelOptions};
///
/// let cut_short = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2";
/// let strict = Model::parse(cut_short, Format::Obj);
/// assert!(strict.is_err_and(|error| error.kind() == ErrorKind::Salvageable));
///
/// let options = ModelOptions { salvage: true, ..ModelOptions::default() };
/// let model = Model::parse_with(cut_short, &options)?;
/// assert!(model.salvaged().is_some_and(|note| note.ends_with("1 triangle was read")));
/// # Ok::<(), trilane_formats::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// Reads what there is of a file that is cut short or miscounted, which is otherwise an error.
    pub salvage: bool,
    /// The format, whatever the file's extension or content.
    pub format: Option<Format>,
    /// How much of the materials is read. By default, no more than depth depends on.
    pub materials: MaterialDetail,
    /// Whether a model opens without a texture that cuts surfaces out, which are then solid. It is
    /// for a picture that is only looked at.
    pub tolerates_lost_alpha: bool,
    /// The most threads that decode textures and prepare meshes. By default, one for each core.
    pub threads: Option<usize>,
}

/// The faces of an OBJ, STL or PLY file, as far as they could be read.
///
/// Readers always salvage, so that an error can say truly whether that would help.
struct Reading {
    surface: Surface,
    /// For OBJ: the library's numbers for the materials that the faces use, in the palette's order.
    materials: Vec<usize>,
    /// For OBJ: the names that the faces use, and that no library has.
    undefined_materials: BTreeSet<Vec<u8>>,
    /// Why these may not be all the faces.
    damage: Option<Error>,
}

impl Reading {
    fn new(surface: Surface, damage: Option<Error>) -> Self {
        Self { surface, materials: Vec::new(), undefined_materials: BTreeSet::new(), damage }
    }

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
#[derive(Default)]
struct Contents {
    surfaces: Vec<(Surface, Cull)>,
    instances: Vec<Instance>,
    names: Vec<String>,
    palette: Palette,
    unit: Option<&'static str>,
    has_animations: bool,
    side_files: Vec<PathBuf>,
    damage: Option<Error>,
}

impl Contents {
    /// One object, two-sided because the winding of such files cannot be trusted.
    fn single(Reading { surface, damage, .. }: Reading, path: Option<&Path>) -> Self {
        let name = path.map(without_gz).and_then(Path::file_stem).unwrap_or_default();
        Self {
            surfaces: vec![(surface, Cull::None)],
            instances: vec![Instance { surface: 0, object: 0, transform: DAffine3::IDENTITY }],
            names: vec![name.to_string_lossy().into_owned()],
            damage,
            ..Self::default()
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
    warnings: Vec<String>,
    unit: Option<&'static str>,
    has_animations: bool,
    threads: Option<usize>,
}

impl Model {
    /// Reads a file, in the format that its extension names or else its content shows. It may be
    /// compressed with gzip. For its colours, see [`ModelOptions::materials`].
    ///
    /// # Errors
    /// If the file is missing, malformed, past a limit, or has no faces, or if a texture that
    /// cuts surfaces out cannot be read.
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
            let format = options.format.or_else(|| Format::of(path));
            let format = format.map_or_else(|| Format::of_file(path), |format| Ok(Some(format)))?;
            let (bytes, path) = (read_file(path)?, Some(path));
            with_default_float_mode(|| {
                let (format, contents) = read(&bytes, format, path, options)?;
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

    /// Reads a file's bytes, with options. Unless they give the format, the content must show it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn parse_with(bytes: &[u8], options: &ModelOptions) -> Result<Self> {
        with_default_float_mode(|| {
            let (format, contents) = read(bytes, options.format, None, options)?;
            Self::new(contents, format, None, options)
        })
    }

    /// The [`files`](Self::files) of a model, found without reading its faces.
    ///
    /// It never fails: the list starts with `path`, and has whatever else can be found.
    pub fn named_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let format = Format::of(path).or_else(|| Format::of_file(path).ok()?);
        let named = format.map(|format| named::by_file(path, format));
        [path.to_owned()].into_iter().chain(named.unwrap_or_default()).collect()
    }

    fn new(
        contents: Contents,
        format: Format,
        path: Option<&Path>,
        options: &ModelOptions,
    ) -> Result<Self> {
        let Contents { surfaces, instances, names, palette, side_files, damage, .. } = contents;
        let Contents { unit, has_animations, .. } = contents;
        let warnings = palette.warnings.iter().map(Error::to_string).collect();
        let files = path.map(Path::to_owned).into_iter().chain(side_files).collect();
        let parts = match surface::narrow(surfaces, &palette.materials) {
            Ok(parts) => parts,
            Err(error) => return Err(damage.unwrap_or(error)),
        };
        let mut model = Self {
            format,
            parts,
            instances,
            names,
            files,
            salvaged: None,
            warnings,
            unit,
            has_animations,
            threads: options.threads,
        };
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

    /// A line for each texture, material library or the like that had to be left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The unit of length that a 3MF file states, in its own word, such as `millimeter` or `inch`.
    pub fn unit(&self) -> Option<&'static str> {
        self.unit
    }

    /// Whether a glTF file has animations, which are not played.
    pub fn has_animations(&self) -> bool {
        self.has_animations
    }

    /// The format that was read.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The direction that is up by the format's custom: z for STL and 3MF, and y for the others.
    pub fn up(&self) -> DVec3 {
        if matches!(self.format, Format::Stl | Format::ThreeMf) { DVec3::Z } else { DVec3::Y }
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
    /// an id where a glTF node has instances, or both one-sided and two-sided faces, and where a
    /// 3MF item has components. `pose` places the whole model.
    ///
    /// # Errors
    /// If the kernel refuses a mesh.
    pub fn into_objects(self, first_id: u32, pose: DAffine3) -> Result<Vec<Object>> {
        let name_file = |error: Error| match self.files.first() {
            Some(path) => error.in_file(path),
            None => error,
        };
        let prepared = prepare(self.parts, self.threads).map_err(name_file)?;
        let place = |instance: &Instance| {
            let object = &prepared[instance.surface];
            let transform = pose * instance.transform * object.transform;
            object.clone().with_transform(transform).with_id(first_id + instance.object)
        };
        Ok(with_default_float_mode(|| self.instances.iter().map(place).collect()))
    }
}

/// Prepares the parts side by side, but for any that would then keep one thread busy after the
/// others are done. Those take all threads, one after another.
fn prepare(parts: Vec<Part>, threads: Option<usize>) -> Result<Vec<Object>> {
    /// Fewer triangles are prepared before another thread would have started.
    const FEW: usize = 4096;
    /// A mesh of fewer is not shared among threads.
    const MANY: usize = 1 << 15;
    let total: usize = parts.iter().map(|part| part.data.triangles.len()).sum();
    let threads = if total < FEW { 1 } else { or_all_cores(threads).max(1) };
    let prepare = |part: Part, threads| -> Result<Object> {
        let mesh = Mesh::from_data_on(part.data, threads)?.with_appearance(part.appearance)?;
        let origin = DAffine3::from_translation(part.origin);
        Ok(Object::new(mesh).with_transform(origin).with_cull(part.cull))
    };
    let mut objects = Vec::from_iter(parts.iter().map(|_| None));
    let (large, small): (Vec<_>, _) = (parts.into_iter().zip(&mut objects))
        .partition(|(part, _)| part.data.triangles.len() >= MANY.max(total / threads / 2));
    large.into_iter().for_each(|(part, object)| *object = Some(prepare(part, threads)));
    in_parallel(small.into_iter(), Some(threads), |(part, object)| {
        *object = Some(prepare(part, 1))
    });
    objects.into_iter().flatten().collect()
}

fn read(
    file: &[u8],
    format: Option<Format>,
    path: Option<&Path>,
    options: &ModelOptions,
) -> Result<(Format, Contents)> {
    let (bytes, cut_short) = wrapping::unzip(file)?;
    let format = match format {
        Some(format) => wrapping::refuse_impostor(&bytes, Some(format)).map(|()| format)?,
        None => Format::of_content(&bytes, bytes.len() as u64)?,
    };
    let contents = match format {
        Format::Obj if cut_short.is_some() => obj::read(repair::whole_lines(&bytes), path, options),
        Format::Obj => obj::read(&bytes, path, options),
        Format::Stl => stl::read(&bytes).map(|reading| Contents::single(reading, path)),
        Format::Ply => ply::read(&bytes, path, options),
        Format::Gltf => gltf::read(&bytes, file.len(), path, options),
        Format::ThreeMf => three_mf::read(&bytes, file.len(), options),
    };
    match contents {
        Ok(contents) => {
            Ok((format, Contents { damage: cut_short.or(contents.damage), ..contents }))
        }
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
