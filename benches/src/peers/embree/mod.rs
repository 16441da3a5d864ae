//! Embree 4, set up in its favour.
//!
//! Its usual builds cull no back faces. The threads that cast rays stay alive between frames, as
//! trilane's do.

mod bvh;
mod caster;
mod float_mode;
pub(super) mod lens_rays;
pub(super) mod shadow_rays;

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use anyhow::Result;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::{Eye, Peer, Setup, World};
use bvh::Bvh;
use caster::{BAND, Caster, MOST_PACKET_ROWS, PACKET_COLUMNS};
use float_mode::flushing_to_zero;

pub(super) struct Embree {
    bvh: Bvh,
    setup: Setup,
    /// The threads beside the caller's, if there are any.
    workers: Option<ThreadPool>,
    /// Pixels in a row of the buffers, which are padded to whole packets.
    stride: usize,
    depth: Vec<f32>,
    /// The bits of the luma, or the triangle's number.
    values: Vec<u32>,
}

impl Embree {
    pub(super) fn open(setup: Setup) -> Result<Self> {
        let stride = (setup.size.width as usize).next_multiple_of(PACKET_COLUMNS);
        let pixels = stride * (setup.size.height as usize).next_multiple_of(MOST_PACKET_ROWS);
        let pool = || ThreadPoolBuilder::new().num_threads(setup.threads - 1).build();
        Ok(Self {
            bvh: Bvh::new(setup)?,
            setup,
            workers: (setup.threads > 1).then(pool).transpose()?,
            stride,
            depth: vec![0.0; pixels],
            values: vec![0; pixels],
        })
    }
}

impl Peer for Embree {
    fn version(&self) -> String {
        format!("Embree {}, packets of {} rays", self.bvh.version(), self.bvh.packet_width())
    }

    fn load(&mut self, world: &World) {
        self.bvh.load(world);
    }

    fn move_vertices(&mut self, positions: &[[f32; 3]]) {
        self.bvh.refit(positions);
    }

    fn draw(&mut self, eye: &Eye) {
        let caster = Caster::new(&self.bvh, eye, self.stride, self.setup.ids);
        let band = BAND * self.stride;
        let bands =
            Mutex::new(self.depth.chunks_mut(band).zip(self.values.chunks_mut(band)).enumerate());
        let next_band = || bands.lock().ok()?.next();
        let busy = AtomicUsize::new(self.setup.threads);
        let work = || {
            flushing_to_zero(|| {
                while let Some((index, (depth, values))) = next_band() {
                    caster.cast_band(BAND * index, depth, values);
                }
            });
            busy.fetch_sub(1, Relaxed);
        };
        let Some(workers) = &self.workers else { return work() };
        workers.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| work());
            work();
            // The scope would sleep while it waits, and waking is much of a small frame.
            while busy.load(Relaxed) > 0 {
                thread::yield_now();
            }
        });
    }

    fn depth(&self) -> Result<Vec<f32>> {
        self.bvh.check_errors()?;
        let rows = self.depth.chunks(self.stride).take(self.setup.size.height as usize);
        Ok(rows.flat_map(|row| &row[..self.setup.size.width as usize]).copied().collect())
    }
}
