//! Where the pixels' samples lie on one plane.

use super::dot;
use crate::lanes::Line;
use crate::rule::{LENS_TILE, LensPlane, SUBPIXELS, Uniforms};
use crate::{DepthKind, Size};

const STEPS: i64 = SUBPIXELS as i64;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// Its pixel's index in the target.
    pub pixel: usize,
    pub position: [f32; 2],
    /// The same in 256ths, for coverage.
    pub snapped: [i64; 2],
    /// For a lens's: how far it is to the sample of the next pixel, across and down.
    pub steps: Option<[[f32; 2]; 2]>,
}

impl Sample {
    pub(super) fn position(self) -> [f32; 2] {
        self.position
    }
}

pub(super) enum Samples {
    /// The centre of every pixel.
    Centers(Size),
    /// A lens's, sorted by [`order`].
    Scattered(Vec<Sample>),
}

/// By the plane's whole rows, and from left to right in each.
fn order([x, y]: [i64; 2]) -> (i64, i64) {
    (y.div_euclid(STEPS), x)
}

/// From one of a block's samples to the next along `axis`. Where the block has none, it is the step
/// from the one before, or else 1 along the axis.
fn step(block: &[Line; 2], lane: usize, axis: usize) -> [f32; 2] {
    let (stride, place) = if axis == 0 { (1, lane % 4) } else { (4, lane / 4) };
    let has_sample = |lane: usize| !block[0].float(lane).is_nan();
    let step_from = |lane: usize| block.map(|it| it.float(lane + stride) - it.float(lane));
    if place < 3 && has_sample(lane + stride) {
        step_from(lane)
    } else if place > 0 && has_sample(lane - stride) {
        step_from(lane - stride)
    } else {
        [[1.0, 0.0], [0.0, 1.0]][axis]
    }
}

impl Samples {
    pub(super) fn of_lens(plane: &LensPlane, size: Size) -> Self {
        let [width, across, down] =
            [size.width, LENS_TILE.width, LENS_TILE.height].map(|it| it as usize);
        let sample = |pixel: usize| {
            let (x, y) = (pixel % width, pixel / width);
            let tile = plane.tiles[y / down * width.div_ceil(across) + x / across].as_ref()?;
            let (block, lane) = (tile.of_block(x % across / 4, y % down / 4)?, y % 4 * 4 + x % 4);
            let position = block.map(|it| it.float(lane));
            let steps = Some([0, 1].map(|axis| step(block, lane, axis)));
            let snapped = position.map(|at| (at * STEPS as f32).round_ties_even() as i64);
            (!position[0].is_nan()).then_some(Sample { pixel, position, snapped, steps })
        };
        let mut samples = Vec::from_iter((0..width * size.height as usize).filter_map(sample));
        samples.sort_by_key(|sample| order(sample.snapped));
        Self::Scattered(samples)
    }

    pub(super) fn for_each(&self, visit: impl FnMut(Sample)) {
        self.for_each_near([i32::MIN.into(); 2], [i32::MAX.into(); 2], visit);
    }

    /// Calls `visit` with every sample from `least` to `most`, and perhaps with some others.
    pub(super) fn for_each_near(
        &self,
        least: [i64; 2],
        most: [i64; 2],
        mut visit: impl FnMut(Sample),
    ) {
        let [[left, top], [right, bottom]] =
            [least, most].map(|at| at.map(|at| at.div_euclid(STEPS)));
        match self {
            Self::Centers(size) => {
                let (width, height) = (i64::from(size.width), i64::from(size.height));
                for row in top.max(0)..(bottom + 1).min(height) {
                    for column in left.max(0)..(right + 1).min(width) {
                        let snapped = [column, row].map(|at| at * STEPS + STEPS / 2);
                        visit(Sample {
                            pixel: (row * width + column) as usize,
                            position: [column, row].map(|at| at as f32 + 0.5),
                            snapped,
                            steps: None,
                        });
                    }
                }
            }
            Self::Scattered(samples) => {
                let before = |key| samples.partition_point(|sample| order(sample.snapped) < key);
                let mut next = before((top, least[0]));
                while let Some(&sample) =
                    samples.get(next).filter(|it| order(it.snapped).0 <= bottom)
                {
                    let (row, x) = order(sample.snapped);
                    next = if x < least[0] {
                        before((row, least[0]))
                    } else if x > most[0] {
                        before((row + 1, least[0]))
                    } else {
                        visit(sample);
                        next + 1
                    };
                }
            }
        }
    }
}

/// The (u, v, depth) that a sample shows at `nearness`.
pub(super) fn unproject(uniforms: &Uniforms, [x, y]: [f32; 2], nearness: f32) -> [f32; 3] {
    let depth = uniforms.screen.invert(nearness);
    let scale = if uniforms.screen.is_perspective() { depth } else { 1.0 };
    [(x - uniforms.center[0]) * scale, (y - uniforms.center[1]) * scale, depth]
}

/// The depth of the point on a sample's ray that is 1 along the plane's axis.
pub(super) fn depth_scale(uniforms: &Uniforms, [x, y]: [f32; 2]) -> f32 {
    let offset = [x - uniforms.center[0], y - uniforms.center[1], 1.0];
    let ray = uniforms.to_ray.map(|row| dot(offset, row));
    if uniforms.depth_kind == DepthKind::Range { dot(ray, ray).sqrt() } else { ray[2] }
}
