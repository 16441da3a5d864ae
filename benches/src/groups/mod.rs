//! The tables that the comparison can print.

mod alone;
mod beside_peers;
mod color;
mod frames;
mod lenses;
mod visibility;

use anyhow::Result;

use crate::Options;
use crate::peers::PeerKind;
use crate::table::Table;
use crate::workloads::{ALPHA, COLOR, CORNERS, HELD_OUT, NINE, Source, test_data};
use frames::Frame;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Group {
    /// The nine workloads, beside the peers
    Nine,
    /// Moving, disordered, thin, layered, huge and very small work, beside the peers
    Corners,
    /// Meshes, views and sizes on which no constant was chosen, beside the peers
    HeldOut,
    /// Depth and the smooth picture of five models in colour, beside llvmpipe
    Color,
    /// The same with cut-outs and with blending
    Alpha,
    /// The first frame, preparation included, beside the peers'
    FirstFrame,
    /// Preparing a mesh, beside Embree's fastest build, and the memory that it then takes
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
    /// Three lenses, beside a pinhole and beside Embree on the same rays
    Lenses,
    /// Triangle ids and barycentrics, beside Embree
    Barycentrics,
    /// Box queries, beside the frame that they follow
    Boxes,
    /// Point queries, beside Embree's occlusion rays
    Points,
    /// Coverage against llvmpipe, and depth against exact rays
    Accuracy,
}

impl Group {
    /// Measures the table, or says why it is left out.
    pub(crate) fn run(self, options: &Options, heap: fn() -> usize) -> Result<Option<Table>> {
        let frames = |heading, own: &[Source], frame| frames::frames(options, heading, own, frame);
        let table = match self {
            Self::Nine | Self::Corners | Self::HeldOut if !options.workload.is_empty() => {
                frames("Chosen workloads", &[], Frame::Steady)
            }
            Self::Nine => frames("The nine workloads", NINE, Frame::Steady),
            Self::Corners => frames("Awkward work", CORNERS, Frame::Steady),
            Self::HeldOut if options.all && test_data().is_none() => {
                println!("\nThe held-out workloads are left out: they need TRILANE_TEST_DATA.");
                return Ok(None);
            }
            Self::HeldOut => frames("Held-out workloads", HELD_OUT, Frame::Steady),
            Self::Color => color::color(options, "Colour", COLOR),
            Self::Alpha => color::color(options, "Cut-outs and blending", ALPHA),
            Self::FirstFrame => frames("The first frame, with preparation", NINE, Frame::First),
            Self::Prepare => beside_peers::preparation(options),
            Self::List => frames("Through the draw list", NINE, Frame::List),
            Self::Engines => alone::engines(options),
            Self::Threads => alone::threads(options),
            Self::Outputs => alone::outputs(options),
            Self::Scaling => alone::scaling(options, heap),
            Self::Shading => alone::shading(options),
            Self::Flow => alone::flow(options),
            Self::Lenses => lenses::lenses(options),
            Self::Barycentrics => lenses::barycentrics(options),
            Self::Boxes => visibility::boxes(options),
            Self::Points => visibility::points(options),
            Self::Accuracy if !options.peers().contains(&PeerKind::Llvmpipe) => {
                println!("\nAccuracy is left out: it needs llvmpipe.");
                return Ok(None);
            }
            Self::Accuracy => beside_peers::accuracy(options),
        };
        table.map(Some)
    }
}
