//! The grammar of the command line. Doc comments here are the text of `--help`.

mod examples;
mod layers;
mod options;
mod outputs;
mod scene;
mod transfer;
mod values;
mod view;
mod visible;

use std::ffi::OsString;
use std::iter;
use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use trilane::Outputs;

pub(crate) use self::outputs::{BackendArgs, OutputArgs, PluginArgs};
use trilane_formats::Format;

use self::scene::SceneArgs;
pub(crate) use self::view::{SpeedArgs, ViewArgs};
use crate::report::wrong_call;

/// Depth maps, masks and previews of triangle meshes: exact, and fast with no GPU
#[derive(Debug, Parser)]
#[command(name = "trilane", version, max_term_width = 120, after_help = examples::ALL)]
pub(crate) struct Call {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Renders a frame or a sequence to files, or as text if no output is named
    #[command(after_help = examples::RENDER)]
    Render(Box<RenderArgs>),

    /// Says which vertices, points or boxes each camera sees
    #[command(after_help = visible::EXAMPLES, mut_args = visible::hide_if_idle)]
    Visible(Box<visible::VisibleArgs>),

    /// Takes values from a model's vertices to the pixels of its pictures
    #[command(after_help = transfer::EXAMPLES)]
    Interpolate(Box<transfer::InterpolateArgs>),

    /// Sums the pixels of a model's pictures on to its vertices or triangles
    #[command(after_help = transfer::EXAMPLES)]
    Accumulate(Box<transfer::AccumulateArgs>),

    /// Shows a scene live in the terminal
    #[command(after_help = examples::VIEW)]
    #[command(mut_arg("fps", |arg| arg.help("The most frames a second [default: 60]")))]
    #[command(mut_arg("duration", |arg| arg.help("The seconds after which the motion starts again")))]
    View(Box<LiveArgs>),

    /// Plays a .tui3d, or shows a .tuiimg
    #[command(after_help = examples::PLAY)]
    Play(PlayArgs),

    /// Cross-checks the engines and backends against the scalar reference
    #[command(after_help = examples::CHECK)]
    Check(Box<CheckArgs>),

    /// Times the engines, or a backend
    #[command(after_help = examples::BENCH)]
    Bench(Box<BenchArgs>),

    /// Lists the backends, their options, and why any library was refused
    #[command(after_help = examples::BACKENDS)]
    Backends(PluginArgs),

    /// Prints a model's counts, bounds and objects
    #[command(after_help = examples::INFO)]
    Info(InfoArgs),

    /// Prints a script that completes trilane's commands and options in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Debug)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// Renders every model, or every model in a folder, by itself
    #[arg(long, conflicts_with = "demo", help_heading = "Scene")]
    pub each: bool,
    /// Makes --each go into the folders within a folder
    #[arg(short, long, requires = "each", help_heading = "Scene")]
    pub recursive: bool,
    #[command(flatten)]
    pub outputs: OutputArgs,
    #[command(flatten)]
    pub view: ViewArgs,
    #[command(flatten)]
    pub backends: BackendArgs,
    #[command(flatten)]
    pub speed: SpeedArgs,
}

#[derive(Args, Debug)]
pub(crate) struct LiveArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub view: ViewArgs,
    #[command(flatten)]
    pub backends: BackendArgs,
    #[command(flatten)]
    pub speed: SpeedArgs,
}

#[derive(Args, Debug)]
pub(crate) struct PlayArgs {
    /// The file, or - for standard input
    pub file: PathBuf,
    /// Prints the first frame and stops
    #[arg(long)]
    pub once: bool,
    /// Starts again at the end
    #[arg(long = "loop", conflicts_with = "once")]
    pub repeat: bool,
}

#[derive(Args, Debug)]
pub(crate) struct CheckArgs {
    /// Where a picture of each difference goes
    #[arg(long, value_name = "DIR", default_value = "trilane-differences")]
    pub differences: PathBuf,
    /// Makes this the child process that runs the backend of this name or path.
    #[arg(long, hide = true)]
    pub serve: Option<PathBuf>,
    #[command(flatten)]
    pub trial: TrialArgs,
}

#[derive(Args, Debug)]
pub(crate) struct BenchArgs {
    /// Prints a line of JSON for each scene, engine and thread count
    #[arg(long)]
    pub json: bool,
    /// Compares with what an earlier --json run printed
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub trial: TrialArgs,
}

// What `check` and `bench` run, and on what.
#[derive(Args, Debug)]
pub(crate) struct TrialArgs {
    /// The layers that the engines draw, such as depth,normals [default: depth,luma]
    #[arg(long, value_name = "LIST", conflicts_with = "backend")]
    pub outputs: Option<Outputs>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub backends: BackendArgs,
    #[command(flatten)]
    pub view: ViewArgs,
    #[command(flatten)]
    pub speed: SpeedArgs,
}

#[derive(Args, Debug)]
pub(crate) struct InfoArgs {
    /// An OBJ, STL, PLY, glTF, GLB or 3MF file, or - for standard input
    pub model: PathBuf,
    /// The model's format, such as stl, where neither its name nor its content tells
    #[arg(long, value_name = "NAME")]
    pub format: Option<Format>,
    /// Reads what there is of a model that is cut short or miscounted
    #[arg(long)]
    pub salvage: bool,
    /// Prints one JSON object
    #[arg(long)]
    pub json: bool,
}

impl Call {
    /// Parses the words after the program's name. Help and the version come as a `clap::Error`.
    pub(crate) fn parse_words(words: &[OsString]) -> Result<Self> {
        let words = iter::once("trilane".into()).chain(words.iter().cloned());
        let matches = Self::command().try_get_matches_from(words).map_err(in_one_line)?;
        let mut call = Self::from_arg_matches(&matches)?;
        if let Some((scene, (_, matches))) = call.command.scene().zip(matches.subcommand()) {
            scene.pair_poses(matches)?;
        }
        Ok(call)
    }
}

impl Command {
    fn scene(&mut self) -> Option<&mut SceneArgs> {
        match self {
            Self::Render(args) => Some(&mut args.scene),
            Self::Visible(args) => Some(&mut args.scene),
            Self::Interpolate(args) => Some(&mut args.fragments.scene),
            Self::Accumulate(args) => Some(&mut args.fragments.scene),
            Self::View(args) => Some(&mut args.scene),
            Self::Check(args) => Some(&mut args.trial.scene),
            Self::Bench(args) => Some(&mut args.trial.scene),
            Self::Play(_) | Self::Backends(_) | Self::Info(_) | Self::Completions { .. } => None,
        }
    }
}

/// Keeps clap's message and its tips, and drops the usage that follows them.
fn in_one_line(error: clap::Error) -> anyhow::Error {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        return error.into();
    }
    let text = error.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let kept =
        paragraphs.take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    let sentences = kept.map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    wrong_call(Vec::from_iter(sentences).join("; "))
}
