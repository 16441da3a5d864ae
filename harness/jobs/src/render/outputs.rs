//! The outputs that the options ask for, and the backend or encoder of each.

use std::path::PathBuf;

use trilane::Outputs;
use trilane_formats::{DepthRange, Encoder, Layer as FileLayer};
use trilane_registry::Traits;

use super::picture::{Picture, claims};
use super::template::Template;
use crate::error::require;
use crate::message::option;
use crate::{Console, Error, Job, Layer, Observer, OutputOptions, Result};

/// Millimetres, for a scene in metres.
const DEFAULT_DEPTH_SCALE: f64 = 1000.0;
/// For a depth picture in which nothing is seen.
pub(super) const ANY_RANGE: DepthRange = DepthRange { near: 0.0, far: 1.0 };

pub(super) struct Output {
    pub name: Template,
    pub kind: Kind,
}

pub(super) enum Kind {
    Picture(Picture),
    Data(FileLayer),
    /// A depth picture whose range is found by looking at the frames.
    RangedDepth,
}

impl Output {
    pub(super) fn picture(&self) -> Option<&Picture> {
        if let Kind::Picture(picture) = &self.kind { Some(picture) } else { None }
    }

    /// Whether supersampling and exposure show in it.
    pub(super) fn is_blended(&self) -> bool {
        match &self.kind {
            Kind::Picture(_) => true,
            Kind::Data(layer) => Outputs::BLENDED.contains(layer.source().into()),
            Kind::RangedDepth => false,
        }
    }

    pub(super) fn is_for_looking(&self) -> bool {
        self.picture().is_some_and(|picture| picture.format != "npy")
    }

    /// Whether the colours of surfaces may show in it.
    pub(super) fn shows_color(&self) -> bool {
        match &self.kind {
            Kind::Picture(picture) => picture.takes_color(),
            Kind::Data(layer) => matches!(layer.source(), Layer::Albedo | Layer::Rgba),
            Kind::RangedDepth => false,
        }
    }

    fn is_binary(&self) -> bool {
        self.picture().is_none_or(|picture| picture.backend.traits().contains(Traits::BINARY))
    }
}

/// The console that an output of this name goes to, if it does.
pub(super) fn console<'a>(job: &'a Job, name: &Template) -> Option<&'a Console> {
    job.outputs.console.as_ref().filter(|_| name.is_standard_output())
}

/// Every output of a job, pictures first.
pub(super) fn of(job: &Job, observer: &dyn Observer) -> Result<Vec<Output>> {
    let data = data(&job.outputs)?;
    let mut outputs = pictures(job, observer)?;
    outputs.extend(data);
    require!(
        !outputs.iter().any(|output| console(job, &output.name).is_some() && output.is_binary()),
        "binary data would go to the terminal: name a file, or pipe it to a program"
    );
    Ok(outputs)
}

fn data(options: &OutputOptions) -> Result<Vec<Output>> {
    let mut depths = options.layers.iter().filter(|(layer, _)| *layer == Layer::Depth);
    let has_png = depths.any(|(_, name)| Template::new(name).extension() == "png");
    require!(
        has_png || options.depth_scale.is_none(),
        option("depth_scale"),
        " applies only to a PNG: other files hold the depth itself",
    );
    require!(
        options.depth_range.is_none_or(|range| range.near <= range.far),
        option("depth_range"),
        " must have the lesser first",
    );
    let scale = options.depth_scale.unwrap_or(DEFAULT_DEPTH_SCALE);
    let depth = FileLayer::Depth { scale, empty: options.empty_depth.unwrap_or(0.0) };
    let layers = options.layers.iter().map(|&(layer, ref name)| {
        (if layer == Layer::Depth { depth } else { FileLayer::Table(layer) }, name)
    });
    let shaded = FileLayer::DepthPicture(options.depth_range.unwrap_or(ANY_RANGE));
    let output = |(layer, name): (FileLayer, &PathBuf)| {
        Encoder::new(layer, name).map_err(|error| Error::wrong_call(error, ""))?;
        let needs_range = layer == shaded && options.depth_range.is_none();
        let kind = if needs_range { Kind::RangedDepth } else { Kind::Data(layer) };
        Ok(Output { name: Template::new(name), kind })
    };
    layers.chain(options.depth_pictures.iter().map(|name| (shaded, name))).map(output).collect()
}

/// A chosen backend takes the pictures whose extensions it claims, or all if it claims none.
fn pictures(job: &Job, observer: &dyn Observer) -> Result<Vec<Output>> {
    let names = Vec::from_iter(job.outputs.pictures.iter().map(Template::new));
    let registry = job.backends.registry(observer)?;
    let chosen = job.backends.chosen(&registry)?;
    let is_claimed =
        |name: &Template| chosen.as_ref().is_some_and(|it| claims(it, &name.extension()));
    let takes_all = !names.iter().any(is_claimed);
    let mut outputs = Vec::new();
    for name in names {
        let backend = chosen.clone().filter(|_| takes_all || is_claimed(&name));
        let backend =
            backend.or_else(|| name.is_standard_output().then(|| registry.for_terminal()));
        let picture = Picture::new(&name.extension(), backend, &registry, &job.backends.settings);
        let mut picture = picture.map_err(|error| error.at(&name))?.with_background(&job.backends);
        if let Some(console) = console(job, &name) {
            picture.suit(console, !job.input.is_demo(), observer);
        }
        outputs.push(Output { kind: Kind::Picture(picture), name });
    }
    let backends =
        outputs.iter().filter_map(Output::picture).map(|picture| picture.backend.clone());
    job.backends.check_settings(&Vec::from_iter(backends))?;
    Ok(outputs)
}
