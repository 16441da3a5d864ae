//! The faint lines of a preview, wherever depth takes a step.
//!
//! Light alone gives parallel faces one shade, so it hides lettering that is engraved in a flat face,
//! and the outline of a model whose shade is the background's. Depth shows both.
//!
//! A plane's *nearness*, which is 1/z in perspective and -z otherwise, changes evenly across the
//! picture. Take five samples in a row, `a` to `e`. On a plane `d - b` equals `(b - a) + (e - d)`, and
//! what it has beyond that is the height of a step between `b` and `d`. A crease or a curve leaves
//! such a rest too, but one no greater than the difference between `b - a` and `e - d`. So a step
//! counts only by as much as it exceeds a multiple of that difference. The two samples beside a step
//! both find it, which at two samples a pixel draws a smooth line of one pixel's width.

use trilane::{Buffers, Camera, EMPTY_DEPTH, Outputs, ProjectionKind, Renderer, Scene, Size};

/// The most samples along each side of a pixel.
const MOST_SCALE: u32 = 2;
/// The heights of a step, in samples' widths, at which its line starts to show and is at its fullest.
const FAINTEST: f32 = 0.04;
const FULLEST: f32 = 0.2;
/// That multiple, for a high step and for one under a sample's width. The second keeps the bumps of
/// a scan, and the zigzag of twisted quads, from drawing specks.
const BEND: f32 = 6.0;
const BEND_OF_SHALLOW: f32 = 40.0;
/// Corners are snapped to 1/256 of a sample, so depth errs in proportion to its slope.
const SLOPE_ERROR: f32 = 0.02;
/// The relative error of a few depths together.
const DEPTH_ERROR: f32 = 4e-6;
const STENCIL: usize = 5;

/// Finds lines, and keeps its memory for the next frame.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    depth: Option<Buffers>,
    shares: Vec<f32>,
}

impl Lines {
    /// For each pixel, the share of its covered part that lines take.
    pub(crate) fn find(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        camera: &Camera,
        size: Size,
        supersample: u32,
    ) -> trilane::Result<&[f32]> {
        let scale = supersample.min(MOST_SCALE);
        let fine = Size::new(size.width * scale, size.height * scale);
        let buffers = match self.depth.take().filter(|buffers| buffers.size() == fine) {
            Some(buffers) => self.depth.insert(buffers),
            None => self.depth.insert(Buffers::new(fine, Outputs::DEPTH)?),
        };
        renderer.render(scene, camera, &mut *buffers)?;

        let (width, scale) = (fine.width as usize, scale as usize);
        let mut window = Window::new(camera, fine);
        let mut rows = buffers.depth().chunks_exact(width);
        // The first row stands for those above it, and the last for those below.
        let mut below = &buffers.depth()[..width];
        (0..STENCIL / 2).for_each(|_| window.push(below));
        let mut advance = |window: &mut Window| {
            below = rows.next().unwrap_or(below);
            window.push(below);
        };
        (0..STENCIL / 2).for_each(|_| advance(&mut window));

        self.shares.clear();
        let (mut lines, mut covered) = (vec![0.0; width], vec![0.0; width]);
        for pixel_row in buffers.depth().chunks_exact(width * scale) {
            lines.fill(0.0);
            covered.fill(0.0);
            for depths in pixel_row.chunks_exact(width) {
                advance(&mut window);
                window.add_middle_row(depths, &mut lines, &mut covered);
            }
            // With one sample a pixel, the first is also the last.
            let sum = |samples: &[f32]| samples[0] + samples[scale - 1];
            let pixels = lines.chunks_exact(scale).zip(covered.chunks_exact(scale));
            self.shares.extend(pixels.map(|(lines, covered)| sum(lines) / sum(covered).max(1.0)));
        }
        Ok(&self.shares)
    }
}

/// The nearness of five rows, each with its ends repeated twice.
struct Window {
    rows: [Vec<f32>; STENCIL],
    is_orthographic: bool,
    /// The samples in a unit, at a depth of 1.
    focal_length: f32,
}

impl Window {
    fn new(camera: &Camera, size: Size) -> Self {
        Self {
            rows: std::array::from_fn(|_| vec![0.0; size.width as usize + STENCIL - 1]),
            is_orthographic: camera.projection.kind() == ProjectionKind::Orthographic,
            focal_length: camera.intrinsics(size).fy.abs() as f32,
        }
    }

    fn push(&mut self, depths: &[f32]) {
        self.rows.rotate_left(1);
        let (before, rest) = self.rows[STENCIL - 1].split_at_mut(STENCIL / 2);
        let (row, after) = rest.split_at_mut(depths.len());
        for (nearness, &depth) in row.iter_mut().zip(depths) {
            // A zero for the empty keeps the arithmetic clear of slow subnormal numbers.
            let inverse = if depth == EMPTY_DEPTH { 0.0 } else { 1.0 / depth };
            *nearness = if self.is_orthographic { -depth } else { inverse };
        }
        before.fill(row[0]);
        after.fill(row[row.len() - 1]);
    }

    /// Adds the strength of each sample's line to `lines`, and 1 to `covered`, where it is covered.
    fn add_middle_row(&self, depths: &[f32], lines: &mut [f32], covered: &mut [f32]) {
        let width = depths.len();
        let (lines, covered) = (&mut lines[..width], &mut covered[..width]);
        let [left, near_left, own, near_right, right] =
            [0, 1, 2, 3, 4].map(|shift| &self.rows[STENCIL / 2][shift..][..width]);
        let [top, above, below, bottom] =
            [0, 1, 3, 4].map(|row| &self.rows[row][STENCIL / 2..][..width]);
        for x in 0..width {
            let depth = if self.is_orthographic { 1.0 } else { depths[x] };
            let to_samples = depth * self.focal_length;
            let across = step([left[x], near_left[x], near_right[x], right[x]], to_samples);
            let down = step([top[x], above[x], below[x], bottom[x]], to_samples);
            let height = greater(across, down) - DEPTH_ERROR * own[x].abs() * to_samples;
            let strength = greater((height - FAINTEST) * (FULLEST - FAINTEST).recip(), 0.0);
            let is_covered = if depths[x] == EMPTY_DEPTH { 0.0 } else { 1.0 };
            lines[x] += if strength < is_covered { strength } else { is_covered };
            covered[x] += is_covered;
        }
    }
}

/// The least step that these samples around a middle one prove, in samples' widths.
#[inline(always)]
fn step([a, b, d, e]: [f32; 4], to_samples: f32) -> f32 {
    let (before, after) = (b - a, e - d);
    let slopes = before + after;
    let rest = (((d - b) - slopes).abs() - SLOPE_ERROR * slopes.abs()) * to_samples;
    let bend = (after - before).abs() * to_samples;
    rest + greater(-BEND_OF_SHALLOW * bend, -BEND * bend - 1.0)
}

/// Unlike `f32::max`, it is one instruction, which lets the loop run in lanes. NaN gives `b`.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
