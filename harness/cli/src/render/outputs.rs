//! The outputs that the options ask for, and the backend or encoder of each.

use std::path::PathBuf;

use anyhow::{Context, Result};
use trilane_formats::{DepthRange, Encoder, Layer};
use trilane_registry::{Backend, Registry};
use trilane_tui::Style;

use super::template::Template;
use super::video;
use crate::args::{BackendArgs, OutputArgs, RenderArgs};
use crate::report::{require, wrong_call};
use crate::text;

/// Millimetres, for a scene in metres.
const DEFAULT_DEPTH_SCALE: f64 = 1000.0;

pub(super) struct Output {
    pub name: Template,
    pub kind: Kind,
}

pub(super) enum Kind {
    Picture(Picture),
    Data(Layer),
    /// A depth picture whose range is found by looking at the frames.
    RangedDepth,
}

pub(super) struct Picture {
    pub backend: Backend,
    /// What the backend is asked to write, or empty for its own choice.
    pub format: String,
    pub options: Vec<(String, String)>,
    /// Whether that goes through ffmpeg.
    pub is_video: bool,
}

impl Output {
    pub(super) fn picture(&self) -> Option<&Picture> {
        if let Kind::Picture(picture) = &self.kind { Some(picture) } else { None }
    }

    fn is_binary(&self) -> bool {
        self.picture().is_none_or(|picture| picture.backend.name() == "image")
    }
}

/// Every output of a call, pictures first. With none named, it is text on standard output.
pub(super) fn of(args: &RenderArgs) -> Result<Vec<Output>> {
    let data = data(&args.outputs)?;
    let mut names = Vec::from_iter(args.outputs.output.iter().map(Template::new));
    if names.is_empty() && (data.is_empty() || args.backends.backend.is_some()) {
        names.push(Template::new("-"));
    }
    let mut outputs = pictures(names, &args.backends, args.scene.demo.is_none())?;
    outputs.extend(data);
    let is_garbage = outputs.iter().any(|output| output.name.is_terminal() && output.is_binary());
    require!(
        !is_garbage,
        "binary data would go to the terminal: name a file, or pipe it to a program"
    );
    Ok(outputs)
}

fn data(args: &OutputArgs) -> Result<Vec<Output>> {
    let has_png = args.depth.iter().any(|name| Template::new(name).extension() == "png");
    require!(
        has_png || args.depth_scale.is_none(),
        "--depth-scale applies only to a PNG: other files hold the depth itself"
    );
    let scale = args.depth_scale.unwrap_or(DEFAULT_DEPTH_SCALE);
    let [near, far] = args.depth_range.unwrap_or([0.0, 1.0]).map(|depth| depth as f32);
    let layers: [(&[PathBuf], Layer); 6] = [
        (&args.depth, Layer::Depth { scale, empty: args.empty_depth.unwrap_or(0.0) }),
        (&args.depth_picture, Layer::DepthPicture(DepthRange { near, far })),
        (&args.mask, Layer::Mask),
        (&args.face_ids, Layer::FaceIds),
        (&args.object_ids, Layer::ObjectIds),
        (&args.normals, Layer::Normals),
    ];
    let output = |name: &PathBuf, layer| {
        Encoder::new(layer, name).map_err(wrong_call)?;
        let needs_range = matches!(layer, Layer::DepthPicture(_)) && args.depth_range.is_none();
        let kind = if needs_range { Kind::RangedDepth } else { Kind::Data(layer) };
        Ok(Output { name: Template::new(name), kind })
    };
    let outputs =
        layers.iter().flat_map(|&(names, layer)| names.iter().map(move |name| output(name, layer)));
    outputs.collect()
}

/// `--backend` takes the pictures whose extensions it claims, or all of them if it claims none.
fn pictures(names: Vec<Template>, args: &BackendArgs, is_model: bool) -> Result<Vec<Output>> {
    let registry = args.plugins.registry()?;
    let chosen = args.chosen(&registry)?;
    let claims =
        |backend: &Backend, name: &Template| backend.extensions().contains(&name.extension());
    let takes_all =
        chosen.as_ref().is_some_and(|chosen| !names.iter().any(|name| claims(chosen, name)));
    let mut outputs = Vec::new();
    for name in names {
        let chosen = chosen.as_ref().filter(|chosen| takes_all || claims(chosen, &name));
        let mut picture =
            picture(&name, chosen, &registry, args).with_context(|| name.to_string())?;
        // Dots behind a model hide its outline from someone who only wants a look at it.
        if name.is_terminal() && is_model && picture.backend.name() == text::BACKEND {
            picture.options.insert(0, ("background".to_owned(), "blank".to_owned()));
        }
        if name.is_standard_output()
            && picture.backend.name() == text::BACKEND
            && text::lacks_greys_for(&text::styled(Style::default(), &args.set)?)
        {
            picture.options.retain(|(key, _)| key != "mode");
        }
        outputs.push(Output { name, kind: Kind::Picture(picture) });
    }
    let backends =
        outputs.iter().filter_map(Output::picture).map(|picture| picture.backend.clone());
    args.check_settings(&Vec::from_iter(backends))?;
    Ok(outputs)
}

fn picture(
    name: &Template,
    chosen: Option<&Backend>,
    registry: &Registry,
    args: &BackendArgs,
) -> Result<Picture> {
    let extension = name.extension();
    let is_claimed = chosen.is_some_and(|chosen| chosen.extensions().contains(&extension));
    let is_video = !is_claimed && video::EXTENSIONS.contains(&extension.as_str());
    let format = if is_video { video::SOURCE_FORMAT.to_owned() } else { extension };
    let backend = match chosen {
        Some(chosen) => chosen.clone(),
        None if name.is_standard_output() => registry.find(text::BACKEND)?,
        None if format.is_empty() => {
            return Err(wrong_call("give it an extension such as .png, or a --backend"));
        }
        None => registry.for_extension(&format)?,
    };
    Ok(Picture { options: args.options_for(&backend), backend, format, is_video })
}
