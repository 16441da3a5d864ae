//! The tables that the comparison can print.

mod alone;
mod beside_peers;

use anyhow::Result;

use crate::Options;
use crate::table::Row;
use crate::workloads::{CORNERS, HELD_OUT, NINE, Source, test_data};
use beside_peers::Frame;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Group {
    /// The nine workloads, beside the peers
    Nine,
    /// Moving, disordered, thin, layered, huge and very small work, beside the peers
    Corners,
    /// Other meshes, views and sizes, beside the peers
    HeldOut,
    /// The first frame, preparation included, beside the peers'
    FirstFrame,
    /// Preparing a mesh, beside Embree's build, and the memory that it then takes
    Prepare,
    /// The whole draw list and its rasterization, beside llvmpipe
    List,
    /// Each SIMD engine
    Engines,
    /// What more threads gain
    Threads,
    /// Depth alone, with luma, and with ids
    Outputs,
    /// Ten times the triangles, and ten times the pixels
    Scaling,
    /// Smooth shading and per-pixel shadows
    Shading,
    /// Optical flow, beside its scalar reference
    Flow,
    /// Coverage against llvmpipe, and depth against exact rays
    Accuracy,
}

impl Group {
    /// Prints the table. Returns its rows if they end in a ratio to the faster peer.
    pub(crate) fn run(self, options: &Options, heap: fn() -> usize) -> Result<Vec<Row>> {
        let frames =
            |heading, own: &[Source], frame| beside_peers::frames(options, heading, own, frame);
        match self {
            Self::Nine | Self::Corners | Self::HeldOut if !options.workload.is_empty() => {
                return frames("Chosen workloads", &[], Frame::Steady);
            }
            Self::Nine => return frames("The nine workloads", NINE, Frame::Steady),
            Self::Corners => return frames("Slow corners", CORNERS, Frame::Steady),
            Self::HeldOut if options.all && test_data().is_none() => {
                println!("\nThe held-out workloads are left out: they need TRILANE_TEST_DATA.");
            }
            Self::HeldOut => return frames("Held-out workloads", HELD_OUT, Frame::Steady),
            Self::FirstFrame => {
                return frames(
                    "The first frame, with preparation",
                    &[Source::named("dense")?],
                    Frame::First,
                );
            }
            Self::Prepare => beside_peers::preparation(options)?,
            Self::List => drop(frames("Through the draw list", NINE, Frame::List)?),
            Self::Engines => alone::engines(options)?,
            Self::Threads => alone::threads(options)?,
            Self::Outputs => alone::outputs(options)?,
            Self::Scaling => alone::scaling(options, heap)?,
            Self::Shading => alone::shading(options)?,
            Self::Flow => alone::flow(options)?,
            Self::Accuracy => beside_peers::accuracy(options)?,
        }
        Ok(Vec::new())
    }
}
