//! What is drawn: model files or a demo, lit as the options say.

use std::path::{Path, PathBuf};

use anyhow::Result;
use trilane::glam::DVec3;
use trilane::{Light, Scene, Shadows};
use trilane_formats::{Model, ModelOptions};
use trilane_suite::Stage;

use crate::args::{LookArgs, ModelArg, SceneArgs};
use crate::report::{counted, note, require};

/// Enough to tell every face of a model from a black background.
const MODEL_AMBIENT: f32 = 0.2;
/// From above and a little to the left, so that a framed box's top, front and side all differ.
const MODEL_LIGHT: Light = Light::Camera(DVec3::new(-0.2, 0.6, -1.0));

pub(crate) struct Subject {
    pub(super) content: Content,
    /// The first model's file, or the demo's name.
    pub source: PathBuf,
    /// The direction that is up by the first model's format.
    pub(super) up: DVec3,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

pub(super) enum Content {
    Models(Scene),
    Demo(Stage),
}

impl Subject {
    pub(crate) fn open(scene: &SceneArgs, look: &LookArgs) -> Result<Self> {
        require!(scene.is_given(), "name a model file, or try --demo torus");
        let shadows = look.shadows.map_or(scene.demo.is_some(), |shadows| shadows != Shadows::Off);
        require!(
            shadows || look.shadow_map.is_none(),
            "--shadow-map needs --shadows face or pixel"
        );
        let Some(demo) = scene.demo else { return Self::of_models(&scene.models, look) };
        let content = Content::Demo(demo.stage()?);
        Ok(Self { content, source: demo.name().into(), up: DVec3::Y, files: Vec::new() })
    }

    /// Reads one model or more, into one scene.
    pub(crate) fn of_models(models: &[ModelArg], look: &LookArgs) -> Result<Self> {
        let mut scene = Scene::default();
        let (mut files, mut up, mut next_id) = (Vec::new(), None, 0);
        for ModelArg { path, pose, salvage } in models {
            let model = read_model(path, *salvage)?;
            note_dropped_faces(path, &model);
            files.extend_from_slice(model.files());
            up.get_or_insert(model.up());
            let ids = model.names().len() as u32;
            scene.objects.extend(model.into_objects(next_id, pose.unwrap_or_default())?);
            next_id += ids;
        }
        (scene.light, scene.ambient) = (MODEL_LIGHT, MODEL_AMBIENT);
        look.apply(&mut scene);
        let (source, up) = (models[0].path.clone(), up.unwrap_or(DVec3::Y));
        Ok(Self { content: Content::Models(scene), source, up, files })
    }

    /// No model at all.
    pub(super) fn empty() -> Self {
        let content = Content::Models(Scene::default());
        Self { content, source: PathBuf::new(), up: DVec3::Y, files: Vec::new() }
    }

    /// Turns a demo to its best side, for a picture that is not part of a sequence.
    pub(crate) fn pose_for_still(&mut self) {
        if let Content::Demo(stage) = &mut self.content {
            *stage = stage.clone().posed_for_still();
        }
    }

    /// Its title, in pages and reports.
    pub(crate) fn name(&self) -> String {
        self.source.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Reads a model, and says how much if that is not all of it.
pub(crate) fn read_model(path: &Path, salvage: bool) -> Result<Model> {
    let model = Model::open_with(path, &ModelOptions { salvage, ..ModelOptions::default() })?;
    if let Some(how_much) = model.salvaged() {
        note(format_args!("{}: {how_much}", path.display()));
    }
    Ok(model)
}

fn note_dropped_faces(path: &Path, model: &Model) {
    let dropped = model.non_finite_triangles();
    if dropped > 0 {
        let dropped = counted(dropped, "triangle");
        note(format_args!("{}: dropped {dropped} with non-finite vertices", path.display()));
    }
}

impl LookArgs {
    /// Overrides a scene's own settings with those that were given.
    pub(super) fn apply(&self, scene: &mut Scene) {
        if let Some(cull) = self.cull {
            scene.objects.iter_mut().for_each(|object| object.cull = cull);
        }
        scene.shading = self.shading.unwrap_or(scene.shading);
        scene.shadows = self.shadows.unwrap_or(scene.shadows);
        scene.light = self.light.map_or(scene.light, Light::World);
        scene.ambient = self.ambient.unwrap_or(scene.ambient);
        // A demo's small map is right for whole faces, but too coarse for single pixels.
        let own_map = scene.shadow_map_size.filter(|_| scene.shadows == Shadows::Face);
        scene.shadow_map_size = self.shadow_map.or(own_map);
    }
}
