//! From model files to a scene that is lit for looking at.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use trilane::glam::{DAffine3, DVec3};
use trilane::{Light, Object, Scene};
use trilane_formats::{Model, ModelOptions};

use crate::{Error, Observer, Result, counted};

/// Enough to tell every face of a model from a black background.
const AMBIENT: f32 = 0.2;
/// From above and a little to the left, so that a framed box's top, front and side all differ.
const LIGHT: Light = Light::Camera(DVec3::new(-0.2, 0.6, -1.0));

/// A model file, where it stands, and how it is read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelFile {
    /// The file, or `-` for standard input.
    pub path: PathBuf,
    /// From the model to the world.
    pub pose: Option<DAffine3>,
    /// Its format, how much of its materials is read, and whether damage is salvaged.
    pub options: ModelOptions,
}

impl ModelFile {
    /// The file, as it is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), pose: None, options: ModelOptions::default() }
    }

    /// Reads it, with a note of whatever had to be left out.
    ///
    /// # Errors
    ///
    /// As [`Model::open`].
    pub fn read(&self, observer: &dyn Observer) -> Result<Model> {
        let model = match self.is_standard_input() {
            true => read_standard_input(&self.options).map_err(|error| error.at(self.name()))?,
            false => Model::open_with(&self.path, &self.options)?,
        };
        note_faults(&model, &format!("{}: ", self.name()), observer);
        Ok(model)
    }

    fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    fn name(&self) -> String {
        if self.is_standard_input() {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }
}

/// Tells what had to be left out of a model's file. Each note starts with `place`.
fn note_faults(model: &Model, place: &str, observer: &dyn Observer) {
    for line in model.salvaged().into_iter().chain(model.warnings().iter().map(String::as_str)) {
        observer.note(&format!("{place}{line}").into());
    }
}

fn note_dropped(model: &Model, place: &str, observer: &dyn Observer) {
    if let dropped @ 1.. = model.non_finite_triangles() {
        let dropped = counted(dropped, "triangle");
        observer.note(&format!("{place}dropped {dropped} with non-finite vertices").into());
    }
}

fn read_standard_input(options: &ModelOptions) -> Result<Model> {
    let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
    if input.is_terminal() || input.read_to_end(&mut bytes)? == 0 {
        return Err(Error::failed("no model was piped in"));
    }
    Ok(Model::parse_with(&bytes, options)?)
}

/// Models that are ready to be drawn, in the light of a preview.
///
/// ```
/// use trilane_jobs::formats::{Format, Model};
/// use trilane_jobs::{Input, Job, LoadedScene};
///
/// let model = Model::parse(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", Format::Obj)?;
/// let loaded = LoadedScene::from_model(model)?;
/// assert_eq!(loaded.scene.triangle_count(), 1);
/// assert!(Job::new(Input::Scene(loaded)).preview()?.pixels.iter().any(|&grey| grey > 0));
/// # Ok::<(), trilane_jobs::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedScene {
    /// The objects and their light.
    pub scene: Scene,
    /// The direction that is up by the first model's format.
    pub up: DVec3,
    /// The name of each of the models' objects, by its id.
    pub names: Vec<String>,
    /// The models' files and those that they name, with the first model's first.
    pub files: Vec<PathBuf>,
    /// Whether any of the models has animations, which are not played.
    pub has_animations: bool,
}

impl LoadedScene {
    /// Objects of your own, with y up.
    pub fn new(objects: impl IntoIterator<Item = Object>) -> Self {
        let mut scene = Scene::new(objects);
        (scene.light, scene.ambient) = (LIGHT, AMBIENT);
        Self { scene, up: DVec3::Y, names: Vec::new(), files: Vec::new(), has_animations: false }
    }

    /// Reads models into one scene, with a note of whatever is left out of them.
    ///
    /// # Errors
    ///
    /// As [`Model::open`].
    pub fn open(files: &[ModelFile], observer: &dyn Observer) -> Result<Self> {
        let mut loaded = Self::new([]);
        for file in files {
            let model = file.read(observer)?;
            note_dropped(&model, &format!("{}: ", file.name()), observer);
            // It may be a file, which no output may then replace.
            loaded.files.extend(file.is_standard_input().then(|| "/dev/stdin".into()));
            loaded.add(model, file.pose.unwrap_or_default())?;
        }
        Ok(loaded)
    }

    /// Reads a model from its file's bytes, with a note of whatever is left out of it.
    ///
    /// # Errors
    ///
    /// As [`Model::parse_with`].
    pub fn parse(bytes: &[u8], options: &ModelOptions, observer: &dyn Observer) -> Result<Self> {
        let model = Model::parse_with(bytes, options)?;
        note_faults(&model, "", observer);
        note_dropped(&model, "", observer);
        Self::from_model(model)
    }

    /// Prepares a model that has been read.
    ///
    /// # Errors
    ///
    /// As [`Model::into_objects`].
    pub fn from_model(model: Model) -> Result<Self> {
        let mut loaded = Self::new([]);
        loaded.add(model, DAffine3::IDENTITY)?;
        Ok(loaded)
    }

    fn add(&mut self, model: Model, pose: DAffine3) -> Result<()> {
        if self.scene.objects.is_empty() {
            self.up = model.up();
        }
        self.has_animations |= model.has_animations();
        let first_id = self.names.len() as u32;
        self.names.extend_from_slice(model.names());
        self.files.extend_from_slice(model.files());
        self.scene.objects.extend(model.into_objects(first_id, pose)?);
        Ok(())
    }
}
