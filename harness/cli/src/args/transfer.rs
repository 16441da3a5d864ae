//! The arguments of `trilane interpolate` and `trilane accumulate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use trilane::interpolation::Onto;
use trilane_jobs::Transfer;

use super::{SceneArgs, SpeedArgs, values};
use crate::report::{Reporter, require};

pub(super) const EXAMPLES: &str = "\
Examples:
  trilane render scan.ply --cameras sparse/0 --triangle-ids ids.npy --barycentrics w.npy
  trilane interpolate scan.ply --triangle-ids ids.npy --barycentrics w.npy --values labels.npy --nearest -o images.npy
  trilane accumulate scan.ply --triangle-ids ids.npy --barycentrics w.npy --values scores.npy -o sums.npy --weights n.npy";

#[derive(Args, Debug)]
pub(crate) struct InterpolateArgs {
    /// An .npy of shape (V, ...), with a row for each of the models' vertices
    #[arg(long, value_name = "FILE")]
    values: PathBuf,
    /// The pixels' values: an .npy of float64
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Takes the nearest corner's values, as labels need, and mixes nothing
    #[arg(long)]
    nearest: bool,
    /// The value of empty pixels
    #[arg(long, value_name = "X", default_value_t = 0.0, allow_hyphen_values = true)]
    fill: f64,
    #[command(flatten)]
    pub fragments: FragmentArgs,
}

#[derive(Args, Debug)]
pub(crate) struct AccumulateArgs {
    /// An .npy with the shape of the ids, and any further axes
    #[arg(long, value_name = "FILE")]
    values: PathBuf,
    /// The sums: an .npy of float64, with a row for each vertex or triangle
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What the sums must be divided by for a mean: an .npy of float64
    #[arg(long, value_name = "FILE")]
    weights: PathBuf,
    /// What a pixel counts towards: its three corners, the nearest one, or its triangle
    #[arg(long, default_value = "vertices")]
    #[arg(value_parser = values::choice([("vertices", Onto::Vertices), ("nearest", Onto::NearestVertex), ("triangles", Onto::Triangles)]))]
    onto: Onto,
    #[command(flatten)]
    pub fragments: FragmentArgs,
}

#[derive(Args, Debug)]
pub(crate) struct FragmentArgs {
    /// The .npy that `render --triangle-ids` wrote of these models
    #[arg(long, value_name = "FILE")]
    triangle_ids: PathBuf,
    /// That of --barycentrics. Sums on to triangles need none
    #[arg(long, value_name = "FILE")]
    barycentrics: Option<PathBuf>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    speed: SpeedArgs,
}

impl InterpolateArgs {
    pub(crate) fn run(&self) -> Result<()> {
        let Self { values, output, nearest, fill, fragments } = self;
        Ok(fragments.transfer()?.interpolate(
            values,
            *nearest,
            *fill,
            output,
            &Reporter::default(),
        )?)
    }
}

impl AccumulateArgs {
    pub(crate) fn run(&self) -> Result<()> {
        let Self { values, output, weights, onto, fragments } = self;
        Ok(fragments.transfer()?.accumulate(
            values,
            *onto,
            [output, weights],
            &Reporter::default(),
        )?)
    }
}

impl FragmentArgs {
    fn transfer(&self) -> Result<Transfer> {
        require!(self.scene.demo.is_none(), "name a model file: --save-mesh writes that of a demo");
        let mut transfer = Transfer::new(self.scene.models.clone(), &self.triangle_ids);
        (transfer.barycentrics, transfer.speed) = (self.barycentrics.clone(), self.speed.options());
        Ok(transfer)
    }
}
