//! The pixel grid, its guard band, and the measure of nearness.

use crate::{MAX_SIDE, ProjectionKind, Result, Size};

/// Corners are snapped to this many steps a pixel.
pub(crate) const SUBPIXELS: i32 = 256;

/// In floats of this size the last bit is worth 1/256, so adding it to a coordinate snaps that.
/// The sum of it and anything in the guard band keeps its exponent.
pub(crate) const SNAP: f32 = 49152.0;

/// The least depth in perspective: 2⁻¹⁰⁰, so that 1/z leaves room for arithmetic.
pub(crate) const NEAREST: f32 = 1.0 / (1_u128 << 100) as f32;

/// The greatest depth: 2⁹⁹, the last power of two under [`EMPTY_DEPTH`](crate::EMPTY_DEPTH).
pub(crate) const FARTHEST: f32 = (1_u128 << 99) as f32;

/// A plane this steep counts as level, so that no evaluation of it can give NaN.
pub(crate) const MAX_SLOPE: f32 = (1_u128 << 112) as f32;

/// All that the rasterizer knows of a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screen {
    /// The window that holds every sample. It is the target, unless the samples are a lens's.
    pub size: Size,
    /// The window's top left corner.
    pub origin: [f32; 2],
    /// How far a sample may be from the centre of a pixel of the window, with some to spare.
    pub slack: f32,
    pub kind: ProjectionKind,
    /// The guard band's least x and y.
    pub band_min: [f32; 2],
    /// The guard band's greatest x and y.
    pub band_max: [f32; 2],
    /// Depth comes from a triangle's unsnapped corners if snapping changes its area by no more
    /// than this share.
    pub sliver_tolerance: f32,
}

impl Screen {
    pub(crate) fn new(size: Size, kind: ProjectionKind) -> Result<Self> {
        size.pixels()?;
        let (sides, band) = ([size.width as f32, size.height as f32], MAX_SIDE as f32);
        let band_min = sides.map(|side| 0.5 * (side - band));
        let band_max = sides.map(|side| 0.5 * (side + band));
        Ok(Self {
            size,
            origin: [0.0; 2],
            slack: 0.0,
            kind,
            band_min,
            band_max,
            sliver_tolerance: 0.5,
        })
    }

    /// The window's least and greatest x and y.
    #[inline(always)]
    pub(crate) fn window(&self) -> [[f32; 2]; 2] {
        let [left, top] = self.origin;
        [self.origin, [left + self.size.width as f32, top + self.size.height as f32]]
    }

    pub(crate) fn pixels(&self) -> usize {
        self.size.width as usize * self.size.height as usize
    }

    #[inline(always)]
    pub(crate) fn is_perspective(&self) -> bool {
        self.kind == ProjectionKind::Perspective
    }

    pub(crate) fn in_guard_band(&self, x: f32, y: f32) -> bool {
        (self.band_min[0]..=self.band_max[0]).contains(&x)
            && (self.band_min[1]..=self.band_max[1]).contains(&y)
    }

    /// Turns depth into nearness q, which is linear on the screen and greatest for the winner.
    /// It also turns nearness back into depth.
    #[inline(always)]
    pub(crate) fn invert(&self, value: f32) -> f32 {
        if self.is_perspective() { 1.0 / value } else { 0.0 - value }
    }
}

// An empty pixel needs no special case on its way through nearness and back.
const _: () = assert!(1.0 / (1.0 / crate::EMPTY_DEPTH) == crate::EMPTY_DEPTH);
