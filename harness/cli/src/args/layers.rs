//! An option `--LAYER FILE` for each layer of the kernel's table that is data.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use trilane::Outputs;
use trilane::layers::{Element, Layer};
use trilane_formats::Layer as FileLayer;

#[derive(Debug)]
pub(crate) struct LayerArgs(pub Vec<(Layer, PathBuf)>);

/// Luma and coverage are what backends make pictures of.
fn data_layers() -> impl Iterator<Item = Layer> {
    (Outputs::ALL - Outputs::LUMA - Outputs::COVERAGE).layers()
}

fn option(layer: Layer) -> Arg {
    let in_file = match layer {
        Layer::Depth => FileLayer::Depth { scale: 1.0, empty: 0.0 },
        _ => FileLayer::Table(layer),
    };
    let formats = Vec::from_iter(in_file.extensions()).join(", ");
    let empty = if layer.element() == Element::Id { " (int32, -1 where empty)" } else { "" };
    Arg::new(layer.name())
        .long(layer.name().replace('_', "-"))
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .action(ArgAction::Append)
        .help(format!("{}: {formats}{empty}", layer.summary()))
}

impl Args for LayerArgs {
    fn augment_args(command: Command) -> Command {
        command.args(data_layers().map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for LayerArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let files = |layer: Layer| {
            let names = matches.get_many::<PathBuf>(layer.name()).into_iter().flatten();
            names.map(move |name| (layer, name.clone()))
        };
        Ok(Self(data_layers().flat_map(files).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
