//! A whole request: what is drawn, from where, and into which files.

use std::path::PathBuf;

use trilane::{Size, with_default_float_mode};

use crate::render::Template;
use crate::{
    BackendOptions, CameraFile, Demo, Layer, LoadedScene, ModelFile, Observer, OutputOptions,
    Result, Speed, ViewOptions, render,
};

/// What a job draws.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// Model files, drawn together as objects 0, 1, ...
    Models(Vec<ModelFile>),
    /// Model files, each drawn alone. One that fails does not stop the others.
    Each {
        /// A folder stands for the models in it.
        models: Vec<ModelFile>,
        /// Whether the folders within a folder are entered.
        recursive: bool,
    },
    /// A scene that is in memory already.
    Scene(LoadedScene),
    /// A built-in animation, with its own camera, light and shadows.
    Demo(Demo),
}

impl Input {
    /// Whether it moves by itself, and brings its own look.
    pub fn is_demo(&self) -> bool {
        matches!(self, Self::Demo(_))
    }
}

/// Something to render, and the files to put it in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// What is drawn.
    pub input: Input,
    /// The cameras, the light and the time.
    pub view: ViewOptions,
    /// The files.
    pub outputs: OutputOptions,
    /// What draws the pictures among them.
    pub backends: BackendOptions,
    /// The engine and the threads.
    pub speed: Speed,
}

impl Job {
    /// A job with every default, and no outputs yet.
    pub fn new(input: Input) -> Self {
        let (view, outputs, backends, speed) = Default::default();
        Self { input, view, outputs, backends, speed }
    }

    /// A job for one model file.
    pub fn model(path: impl Into<PathBuf>) -> Self {
        Self::new(Input::Models(vec![ModelFile::new(path)]))
    }

    /// Sets the size of its frames.
    #[must_use]
    pub fn with_size(mut self, size: Size) -> Self {
        self.view.viewpoint.size = Some(size);
        self
    }

    /// Takes its views from a camera file.
    #[must_use]
    pub fn with_cameras(mut self, path: impl Into<PathBuf>) -> Self {
        self.view.cameras = Some(CameraFile::new(path));
        self
    }

    /// Adds one of [`OutputOptions::pictures`].
    #[must_use]
    pub fn with_picture(mut self, name: impl Into<PathBuf>) -> Self {
        self.outputs.pictures.push(name.into());
        self
    }

    /// Adds one of [`OutputOptions::layers`].
    #[must_use]
    pub fn with_layer(mut self, layer: Layer, name: impl Into<PathBuf>) -> Self {
        self.outputs.layers.push((layer, name.into()));
        self
    }

    /// Whether any of its outputs is standard output.
    pub fn writes_standard_output(&self) -> bool {
        let OutputOptions { pictures, layers, depth_pictures, .. } = &self.outputs;
        let mut names = pictures.iter().chain(depth_pictures).chain(layers.iter().map(|it| &it.1));
        names.any(|name| Template::new(name).is_standard_output())
    }

    /// Writes every output. A file appears whole or not at all, and never replaces an input.
    ///
    /// # Errors
    ///
    /// If the options are wrong, which is mostly found before a model is read, or if a file cannot
    /// be read or written.
    pub fn run(&self) -> Result<()> {
        self.run_with(&())
    }

    /// Runs it, and tells `observer` how it goes.
    ///
    /// # Errors
    ///
    /// As [`Job::run`], or if it is cancelled.
    pub fn run_with(&self, observer: &dyn Observer) -> Result<()> {
        with_default_float_mode(|| render::run(self, observer))
    }
}
