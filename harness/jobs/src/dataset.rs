//! The training views of many models, each in a folder of its own.

use std::num::NonZeroU32;
use std::path::{Component, Path, PathBuf};

use trilane::Size;
use trilane::film::Film;
use trilane_formats::{Encoder, Layer as FileLayer};

use crate::error::require;
use crate::message::option;
use crate::render::{Template, is_written, without_extension};
use crate::shots::check_view;
use crate::{Error, Input, Job, Layer, ModelFile, Observer, Result, Speed, ViewOptions};

const CAMERAS: &str = "transforms.json";
const MESH: &str = "mesh.ply";

/// What a dataset holds for each model. Models need nothing of each other, so any number of
/// threads or machines may [`make`](Self::make) them, in any order.
///
/// A model named `chairs/a` gets `chairs/a/transforms.json`, `chairs/a/mesh.ply`, and for each
/// layer and view a file such as `chairs/a/rgba/000000.png`.
///
/// ```no_run
/// use trilane_jobs::{Dataset, ModelFile};
///
/// let (dataset, model) = (Dataset::new("views"), ModelFile::new("chairs/a.glb"));
/// dataset.make(&model, &Dataset::name_of(&model.path), &())?;
/// # Ok::<(), trilane_jobs::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// The folder of the models' folders.
    pub folder: PathBuf,
    /// By default, 150 views at 512x512 of the normalized model.
    pub view: ViewOptions,
    /// Each layer, and the extension of its files. By default RGBA, depth and normals, as PNG.
    pub layers: Vec<(Layer, String)>,
    /// See [`OutputOptions::depth_scale`](crate::OutputOptions::depth_scale).
    pub depth_scale: Option<f64>,
    /// Whether the mesh is saved, as it is by default.
    pub saves_mesh: bool,
    /// The engine, and the threads of each model.
    pub speed: Speed,
}

impl Dataset {
    /// With every default.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let mut view = ViewOptions::default();
        (view.views, view.normalize) = (NonZeroU32::new(150), true);
        view.viewpoint.size = Some(Size::new(512, 512));
        let layers = [Layer::Rgba, Layer::Depth, Layer::Normals].map(|it| (it, "png".into()));
        let (folder, layers, speed) = (folder.into(), layers.into(), Speed::default());
        Self { folder, view, layers, depth_scale: None, saves_mesh: true, speed }
    }

    /// The usual name of a model: its path without the extension, the root or any `..`.
    pub fn name_of(model: &Path) -> PathBuf {
        without_extension(model)
    }

    /// Finds what would be wrong for every model, without reading or writing a file.
    ///
    /// # Errors
    ///
    /// If an option is out of range, or a format cannot hold its layer.
    pub fn check(&self) -> Result<()> {
        require!(self.view.views.is_some(), "a dataset needs ", option("views"));
        require!(is_literal(&self.folder), option("folder"), NOT_LITERAL);
        check_view(&self.view)?;
        let film = Film::default().with_supersample(self.view.look.supersample.unwrap_or(1));
        film.check_size(self.view.viewpoint.pixels())?;
        let depth = FileLayer::Depth { scale: self.depth_scale.unwrap_or(1.0), empty: 0.0 };
        for (number, given @ (layer, extension)) in self.layers.iter().enumerate() {
            let is_new = !self.layers[..number].contains(given);
            require!(is_new, format!("{layer}.{extension} is asked for twice"));
            let in_file = if *layer == Layer::Depth { depth } else { FileLayer::Table(*layer) };
            let name = Path::new(layer.name()).with_extension(extension);
            Encoder::new(in_file, &name).map_err(|error| Error::wrong_call(error, ""))?;
        }
        require!(
            self.depth_scale.is_none() || self.layers.contains(&(Layer::Depth, "png".into())),
            option("depth_scale"),
            " needs depth as a PNG",
        );
        self.speed.renderer().map(drop)
    }

    /// Writes those files of a model that are missing, each whole or not at all, and says whether
    /// there were any. If there were none, the model is not read.
    ///
    /// # Errors
    ///
    /// If `name` leads out of the dataset's folder, or as [`Job::run_with`].
    pub fn make(&self, model: &ModelFile, name: &Path, observer: &dyn Observer) -> Result<bool> {
        let is_inside = name.file_name().is_some() && name.components().all(|it| is_plain(&it));
        require!(is_inside, format!("the name {name:?} must be a folder within the dataset's"));
        let folder = self.folder.join(name);
        require!(is_literal(&folder), folder.display().to_string(), NOT_LITERAL);

        let mut model = model.clone();
        model.options.threads = model.options.threads.or(self.speed.threads);
        let mut job = Job::new(Input::Models(vec![model]));
        (job.view, job.speed) = (self.view.clone(), self.speed);

        let missing = |file: &str| Some(folder.join(file)).filter(|path| !is_written(path));
        let file = |(layer, extension): &(Layer, String), view: &str| {
            folder.join(layer.name()).join(view).with_extension(extension)
        };
        let outputs = &mut job.outputs;
        outputs.layers = self.layers.iter().map(|it| (it.0, file(it, "{}"))).collect();
        (outputs.depth_scale, outputs.resume) = (self.depth_scale, !self.layers.is_empty());
        outputs.saved_cameras = missing(CAMERAS);
        outputs.saved_mesh = missing(MESH).filter(|_| self.saves_mesh);

        let has_view = |n| self.layers.iter().all(|it| is_written(&file(it, &format!("{n:06}"))));
        let is_complete = outputs.saved_cameras.is_none()
            && outputs.saved_mesh.is_none()
            && (0..self.view.views.map_or(1, NonZeroU32::get)).all(has_view);
        if !is_complete {
            job.run_with(observer)?;
        }
        Ok(!is_complete)
    }
}

const NOT_LITERAL: &str = " must be Unicode, and hold none of {}, {name}, {path} and {file}";

/// Whether an output's name can hold it as it is.
fn is_literal(path: &Path) -> bool {
    path.to_str().is_some() && !Template::new(path).has_placeholder()
}

fn is_plain(part: &Component) -> bool {
    matches!(part, Component::Normal(_))
}
