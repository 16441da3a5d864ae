//! What is drawn: models or a demo, lit as the options say.

use std::path::PathBuf;

use trilane::glam::{DAffine3, DVec3};
use trilane::{Bounds, Cull, Scene, Shadows, with_default_float_mode};
use trilane_registry::Presentation;
use trilane_suite::Stage;

use super::faint::plainly_visible;
use super::preview_look::{self, Glimpse};
use crate::error::require;
use crate::message::option;
use crate::render::model_stem;
use crate::{Error, Input, LoadedScene, Look, Observer, Purpose, Result, ViewOptions};

/// A job's input, read and lit.
#[derive(Debug)]
pub struct Subject {
    pub(super) content: Content,
    /// The first model's file, or the demo's name.
    pub(crate) source: PathBuf,
    /// The direction that is up by the first model's format.
    pub(super) up: DVec3,
    /// Every file that was read.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) has_animations: bool,
}

#[derive(Debug)]
pub(super) enum Content {
    Models(Scene),
    Demo(Stage),
}

impl Subject {
    /// Reads the models to be looked at, or builds the demo.
    ///
    /// # Errors
    ///
    /// If a model cannot be read, or the input is not one scene.
    pub fn open(input: &Input, options: &ViewOptions, observer: &dyn Observer) -> Result<Self> {
        Self::open_for(Purpose::LOOKING, None, input, options, observer)
    }

    pub(crate) fn open_for(
        purpose: Purpose,
        threads: Option<usize>,
        input: &Input,
        options: &ViewOptions,
        observer: &dyn Observer,
    ) -> Result<Self> {
        require!(!(options.normalize && input.is_demo()), option("normalize"), " needs a model");
        let look = &options.look;
        let has_own_shadows = match input {
            Input::Scene(loaded) => loaded.scene.shadows != Shadows::Off,
            _ => input.is_demo(),
        };
        let shadows = look.shadows.map_or(has_own_shadows, |shadows| shadows != Shadows::Off);
        require!(
            shadows || look.shadow_map.is_none(),
            option("shadow_map"),
            " needs ",
            option("shadows"),
            " face or pixel",
        );
        match input {
            Input::Models(files) => {
                require!(!files.is_empty(), "name a model file");
                let files = look.reading(files, purpose, threads);
                Ok(Self::of_models(LoadedScene::open(&files, observer)?, options))
            }
            Input::Scene(loaded) => Ok(Self::of_models(loaded.clone(), options)),
            Input::Demo(demo) => {
                let content = Content::Demo(demo.stage()?);
                Ok(Self {
                    content,
                    source: demo.name().into(),
                    up: DVec3::Y,
                    files: Vec::new(),
                    has_animations: false,
                })
            }
            Input::Each { .. } => {
                Err(Error::WrongCall("this takes one scene, and not each of many models".into()))
            }
        }
    }

    pub(crate) fn of_models(loaded: LoadedScene, options: &ViewOptions) -> Self {
        let LoadedScene { mut scene, up, files, has_animations, .. } = loaded;
        // Training views show both sides of a face, as Blender's do, and as the saved mesh will.
        let cull = options.look.cull.or(options.views.map(|_| Cull::None));
        Look { cull, ..options.look.clone() }.apply(&mut scene);
        if options.normalize {
            with_default_float_mode(|| normalize(&mut scene));
        }
        let source = files.first().cloned().unwrap_or_else(|| "scene".into());
        Self { content: Content::Models(scene), source, up, files, has_animations }
    }

    /// Turns a demo to its best side, for a picture that is not part of a sequence.
    pub fn pose_for_still(&mut self) {
        if let Content::Demo(stage) = &mut self.content {
            *stage = stage.clone().posed_for_still();
        }
    }

    /// Those of models. A demo has none, since it moves.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        if let Content::Models(scene) = &self.content { scene.bounds() } else { None }
    }

    pub(crate) fn has_one_sided_faces(&self) -> bool {
        let Content::Models(scene) = &self.content else { return true };
        scene.objects.iter().any(|object| object.cull != Cull::None)
    }

    /// How it is shown to a backend. Only a preview is touched up. A shading in `look` leaves
    /// it no touch but the sheen of dark surfaces. Any outline is for a black background.
    pub fn presentation(&self, look: &Look, is_preview: bool) -> Presentation {
        let Content::Models(scene) = &self.content else { return Presentation::default() };
        let mut presentation = Presentation::of(scene);
        if is_preview {
            presentation.smooth = look.shading.is_none() && preview_look::is_worth_smoothing(scene);
            let glimpse = presentation.color.then(|| Glimpse::of(scene)).flatten();
            presentation.sheen = glimpse.map_or(0.0, Glimpse::sheen);
            presentation.black_sheen = glimpse.map_or(0.0, Glimpse::black_sheen);
            if look.shading.is_none() {
                presentation.lines = preview_look::needs_lines(scene, glimpse);
                presentation.outline = (!presentation.lines).then_some([0; 3]);
            }
        }
        presentation
    }

    /// Its title, in pages and reports.
    pub fn name(&self) -> String {
        model_stem(&self.source).to_string_lossy().into_owned()
    }
}

/// Centres the box around a scene's plainly visible triangles, and scales its longest side to 1.
fn normalize(scene: &mut Scene) {
    let Some(Bounds { min, max }) = tight_bounds(&plainly_visible(scene)) else {
        return;
    };
    let scale = Some((max - min).max_element().recip()).filter(|it| it.is_normal()).unwrap_or(1.0);
    let moved =
        DAffine3::from_scale(DVec3::splat(scale)) * DAffine3::from_translation(-min.midpoint(max));
    for object in &mut scene.objects {
        object.transform = moved * object.transform;
    }
}

/// [`Scene::bounds`] is the box around the objects' boxes, which is too wide if they are turned.
fn tight_bounds(scene: &Scene) -> Option<Bounds> {
    let triangles = scene.objects.iter().flat_map(|object| {
        let (positions, triangles) = (object.mesh.positions(), object.mesh.triangles());
        let place = |vertex: u32| {
            object.transform.transform_point3(positions[vertex as usize].map(f64::from).into())
        };
        triangles.iter().map(move |corners| corners.map(place))
    });
    let drawn = triangles.filter(|&[a, b, c]| {
        let normal = (b - a).cross(c - a);
        normal.is_finite() && normal != DVec3::ZERO
    });
    drawn
        .map(|[a, b, c]| Bounds { min: a.min(b).min(c), max: a.max(b).max(c) })
        .reduce(|a, b| Bounds { min: a.min.min(b.min), max: a.max.max(b.max) })
}
