//! The renderers that trilane is measured against, loaded at run time.

#![expect(unsafe_code, reason = "the peers are C libraries")]

mod egl;
mod embree;
mod frames;
mod library;
mod llvmpipe;
mod parts;
mod world;

use anyhow::Result;
use trilane::{Engine, Size};

pub(crate) use embree::lens_rays::LensRays;
pub(crate) use embree::shadow_rays::ShadowRays;
pub(crate) use frames::{Job, PeerFrames};
pub(crate) use llvmpipe::color::ColorLlvmpipe;
pub(crate) use parts::Part;
pub(crate) use world::{Eye, Layout, World};

/// Which peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum PeerKind {
    Llvmpipe,
    Embree,
}

impl PeerKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Llvmpipe => "llvmpipe",
            Self::Embree => "Embree",
        }
    }

    /// Starts the peer, with nothing to draw yet. Each runs once at a time.
    pub(crate) fn open(self, setup: Setup) -> Result<Box<dyn Peer>> {
        Ok(match self {
            Self::Llvmpipe => Box::new(llvmpipe::Llvmpipe::open(setup)?),
            Self::Embree => Box::new(embree::Embree::open(setup)?),
        })
    }
}

/// What a peer is told before it sees any geometry.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub(crate) size: Size,
    pub(crate) threads: usize,
    /// A 32-bit id is written beside depth, instead of luma.
    pub(crate) ids: bool,
    pub(crate) geometry: Geometry,
    pub(crate) instructions: InstructionSet,
}

impl Setup {
    /// For depth and luma of a scene that stands still, on one thread, beside `engine`.
    pub(crate) fn new(size: Size, engine: Engine) -> Self {
        let instructions = match engine {
            _ if engine == Engine::best() || !cfg!(target_arch = "x86_64") => InstructionSet::Best,
            Engine::Avx2 => InstructionSet::Avx2,
            _ => InstructionSet::Sse2,
        };
        Self { size, threads: 1, ids: false, geometry: Geometry::Still, instructions }
    }
}

/// What becomes of the geometry between frames.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Geometry {
    /// Nothing, so preparing it may take any time.
    Still,
    /// Its vertices move.
    Moving,
    /// It is loaded anew, on the clock.
    New,
}

/// The most that a peer may use. Beside the CPU's best engine, that is all that the CPU has.
#[derive(Clone, Copy)]
pub(crate) enum InstructionSet {
    Sse2,
    Avx2,
    Best,
}

pub(crate) trait Peer {
    fn version(&self) -> String;

    /// Prepares the geometry, in place of any before it.
    fn load(&mut self, world: &World);

    fn move_vertices(&mut self, positions: &[[f32; 3]]);

    /// Finishes a frame, in the peer's own buffers.
    fn draw(&mut self, eye: &Eye);

    /// The last frame's depth, in trilane's conventions.
    fn depth(&self) -> Result<Vec<f32>>;
}
