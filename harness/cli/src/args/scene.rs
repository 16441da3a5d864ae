//! SCENE: what is drawn.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgMatches, Args};
use trilane::glam::DAffine3;
use trilane_formats::Format;
use trilane_jobs::{Demo, Input, ModelFile};

use super::values;
use crate::report::require;

#[derive(Args, Debug)]
#[command(next_help_heading = "Scene")]
pub(crate) struct SceneArgs {
    /// OBJ, STL, PLY, glTF, GLB or 3MF files, drawn together as objects 0, 1, ...; - is standard input
    #[arg(value_name = "MODEL")]
    files: Vec<PathBuf>,

    /// Places the model before it: a 3x4 matrix, by rows
    #[arg(long, value_name = "M", value_parser = values::matrix, allow_hyphen_values = true)]
    pose: Vec<DAffine3>,

    /// A built-in scene, with its own camera, light and shadows
    #[arg(long, conflicts_with_all = ["files", "pose"])]
    #[arg(value_parser = values::choice(Demo::ALL.map(|demo| (demo.name(), demo))))]
    pub demo: Option<Demo>,

    /// The models' format, such as stl, where neither name nor content tells
    #[arg(long, value_name = "NAME", conflicts_with = "demo")]
    format: Option<Format>,

    /// Reads what there is of a model that is cut short or miscounted
    #[arg(long, conflicts_with = "demo")]
    salvage: bool,

    #[arg(skip)]
    pub models: Vec<ModelFile>,
}

impl SceneArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.demo.is_some() || !self.files.is_empty()
    }

    pub(crate) fn input(&self) -> Result<Input> {
        require!(self.is_given(), "name a model file, or try --demo torus");
        Ok(self.demo.map_or_else(|| Input::Models(self.models.clone()), Input::Demo))
    }

    /// The same, for a command that reads the models itself, and not through a job.
    pub(crate) fn input_on(&self, threads: Option<usize>) -> Result<Input> {
        let mut input = self.input()?;
        if let Input::Models(models) = &mut input {
            models.iter_mut().for_each(|model| model.options.threads = threads);
        }
        Ok(input)
    }

    /// Fills `models`. Only the order on the command line says which file a pose belongs to.
    pub(super) fn pair_poses(&mut self, matches: &ArgMatches) -> Result<()> {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let model = |path| {
            let mut model = ModelFile::new(path);
            (model.options.format, model.options.salvage) = (self.format, self.salvage);
            model
        };
        self.models = self.files.iter().map(model).collect();
        for (place, &pose) in places("pose").zip(&self.pose) {
            let earlier_files = places("files").filter(|&file| file < place).count();
            require!(earlier_files > 0, "--pose places the model before it: put it after a file");
            let model = &mut self.models[earlier_files - 1];
            require!(model.pose.is_none(), "{} has more than one --pose", model.path.display());
            model.pose = Some(pose);
        }
        Ok(())
    }
}
