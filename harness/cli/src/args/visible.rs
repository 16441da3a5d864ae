//! The arguments of `trilane visible`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, Args};
use trilane_jobs::{Query, VisibilityJob};

use super::{SceneArgs, SpeedArgs, ViewArgs, values};
use crate::report::require;

pub(super) const EXAMPLES: &str = "\
Examples:
  trilane visible scan.ply --cameras sparse/0 -o seen.npy
  trilane visible scan.ply --cameras transforms.json --points cloud.npy --tolerance 0.01 -o seen.npy
  trilane visible level.glb --eye 0,2,9 --target 0,2,0 --boxes props.npy -o seen.npy";

#[derive(Args, Debug)]
pub(crate) struct VisibleArgs {
    /// The answers: an .npy of bool, with a row for each view and a column for each point or box
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// An .npy of shape (P, 3), in the world [default: the model's own vertices]
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// An .npy of shape (B, 2, 3) or (B, 6): the least and the greatest corner of each box
    #[arg(long, value_name = "FILE", conflicts_with_all = ["points", "tolerance"])]
    boxes: Option<PathBuf>,
    /// How far behind a surface a point may lie, and still be on it [default: 0]
    #[arg(long, value_name = "LENGTH", value_parser = values::number, allow_hyphen_values = true)]
    tolerance: Option<f64>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    speed: SpeedArgs,
}

impl VisibleArgs {
    pub(crate) fn job(&self) -> Result<VisibilityJob> {
        let mut job = VisibilityJob::new(self.scene.input()?, &self.output);
        let (points, boxes) = (self.points.clone(), self.boxes.clone());
        job.query = points.map(Query::Points).or(boxes.map(Query::Boxes)).unwrap_or_default();
        job.tolerance = self.tolerance.unwrap_or(0.0);
        require!((0.0..).contains(&job.tolerance), "--tolerance must be 0 or more");
        (job.view, job.speed) = (self.view.options()?, self.speed.options());
        Ok(job)
    }
}

/// Light and blur hide nothing. Their options are taken, so that a call of `render` can be used
/// again, but they are left out of the help.
pub(super) fn hide_if_idle(arg: Arg) -> Arg {
    let name = arg.get_id().as_str();
    let is_light = arg.get_help_heading() == Some("Look") && name != "cull";
    if is_light || ["shutter", "exposure_samples", "flow"].contains(&name) {
        arg.hide(true)
    } else {
        arg
    }
}
