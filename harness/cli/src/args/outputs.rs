//! OUTPUTS: the files, and the backends that draw pictures.

use std::path::PathBuf;

use clap::Args;
use trilane_jobs::Setting;

use super::layers::LayerArgs;
use super::values;

#[derive(Args, Debug)]
#[command(
    next_help_heading = "Outputs (in a name, {} is the frame's number, {name} the view or model, and {path} that with its folders)"
)]
pub(crate) struct OutputArgs {
    /// The picture: png, jpg, gif, y4m, mp4, mov, npy, svg, html, txt, tuiimg or tui3d; - is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,

    #[command(flatten)]
    pub layers: LayerArgs,

    /// What a PNG's depths are multiplied by [default: 1000]
    #[arg(long, value_name = "K", requires = "depth")]
    #[arg(value_parser = values::positive, allow_hyphen_values = true)]
    pub depth_scale: Option<f64>,

    /// What --depth holds where nothing is seen, such as inf or nan [default: 0]
    #[arg(long, value_name = "V", requires = "depth", allow_hyphen_values = true)]
    pub empty_depth: Option<f32>,

    /// Depth for looking at, as png: near is white, with one range for all frames
    #[arg(long, value_name = "FILE")]
    pub depth_picture: Vec<PathBuf>,

    /// That range [default: what the frames show]
    #[arg(long, value_name = "NEAR,FAR", requires = "depth_picture")]
    #[arg(value_parser = values::depth_range, allow_hyphen_values = true)]
    pub depth_range: Option<[f64; 2]>,

    /// The run's views, as a transforms.json
    #[arg(long, value_name = "FILE")]
    pub save_cameras: Option<PathBuf>,

    /// The triangles as they are placed, as a ply that --triangle-ids index
    #[arg(long, value_name = "FILE")]
    pub save_mesh: Option<PathBuf>,

    /// Skips the files apiece that exist already, to complete a run that was stopped
    #[arg(long)]
    pub resume: bool,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Backends")]
pub(crate) struct BackendArgs {
    /// A backend by name, or a shared library
    #[arg(long, value_name = "NAME|PATH")]
    pub backend: Option<PathBuf>,

    /// Behind the picture: #rrggbb, R,G,B, black, white, or transparent in a PNG
    #[arg(short, long, value_name = "COLOUR", aliases = ["background-color", "background-colour"])]
    pub background: Option<String>,

    /// An option of a backend; `trilane backends` lists them
    #[arg(long, value_name = "BACKEND.KEY=VALUE", value_parser = values::setting)]
    pub set: Vec<Setting>,

    #[command(flatten)]
    pub plugins: PluginArgs,
}

#[derive(Args, Debug)]
pub(crate) struct PluginArgs {
    /// Loads the backends in this folder, beside those of TRILANE_PLUGIN_PATH
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Vec<PathBuf>,
}
