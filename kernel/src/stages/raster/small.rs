//! Triangles of a few blocks, whose edges fit 16 bits.
//!
//! A loop over each one's own blocks would end in a mispredicted branch, which costs more than the
//! blocks do. So all 16 walk their boxes together, a triangle in each lane, and queue the blocks
//! that no edge rules out. One flat loop then draws the queue.

use super::brush::{Brush, Canvas, Stroke};
use super::{Batch, SMALL_BLOCKS};
use crate::lanes::{Ints, LANES, Lanes, Line, each, three};
use crate::setup::SUBPIXELS;
use crate::stages::paint::Paint;
use crate::stages::tile::{BLOCK, BLOCK_X, BLOCK_Y, STRIDE, TILE_HEIGHT, Tile};

/// Blocks to draw. The bytes of each are its first column, its triangle's lane, and its first row.
pub(super) struct Queue([u32; (SMALL_BLOCKS as usize + 1) * LANES]);

/// An edge of each of 16 triangles.
#[derive(Clone, Copy)]
struct Edge<L: Lanes> {
    /// `a` and `b`, as a pair.
    steps: Ints<L>,
    threshold: Ints<L>,
}

impl Queue {
    pub(super) fn new() -> Self {
        Self([0; _])
    }

    /// Draws the triangles of `batch` that `live` names.
    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        brush: impl Brush,
        batch: &Batch,
        paint: &Paint,
        live: u16,
        tile: &mut Tile,
    ) {
        let edges = three!(corner => Edge::new(lanes, batch, corner, tile));
        let len = self.fill(lanes, batch, edges, live);
        let steps: [Line; 3] = three!(edge => edges[edge].steps.store());
        let thresholds: [Line; 3] = three!(edge => edges[edge].threshold.store());

        let Tile { nearness, planes, has_tie, center_x, center_y, .. } = tile;
        let mut canvas = Canvas { nearness, planes, has_tie };
        let pattern = lanes.load_ints(&BLOCK_X).pair(lanes.load_ints(&BLOCK_Y));
        for &entry in &self.0[..len] {
            let [x, lane, y, _] = entry.to_le_bytes().map(usize::from);
            let (lane, column, row) = (lane % LANES, x / BLOCK, y % TILE_HEIGHT / BLOCK);
            let pixels = (lanes.splat_int(entry as i32) & 0xff_00ff) | pattern;
            let [a, b, c] =
                three!(edge => pixels.pair_dot(steps[edge].0[lane]).gt(thresholds[edge].0[lane]));
            let centers = [lanes.load(&center_x[column]), lanes.load(&center_y[row])];
            let offset = each!(axis in [0, 1] => batch.offset(lane, axis, centers[axis]));
            let (block, covered) = (row * STRIDE + column, Some(a & b & c));
            brush.stroke(Stroke { batch, paint, lane, block, offset, covered }, &mut canvas);
        }
    }

    /// Queues the blocks that each triangle may cover a pixel of, and returns how many there are.
    #[inline(always)]
    fn fill<L: Lanes>(
        &mut self,
        lanes: L,
        batch: &Batch,
        edges: [Edge<L>; 3],
        mut live: u16,
    ) -> usize {
        let (first, last) = (lanes.load_ints(&batch.first), lanes.load_ints(&batch.last));
        // Ones in each half of a pair along which the edge's value falls.
        let falls = three!(edge => ((edges[edge].steps << 16) >> 31).pair(edges[edge].steps >> 31));
        let (lane_bytes, last_column) = (lanes.indices() << 8, last & 0xffff);
        let mut block = first & 0xfc_00fc;
        let next_row = (block & 0xffff) + ((BLOCK as i32) << 16);

        let mut len = 0;
        while live != 0 {
            // Each edge is tried at the pixel of both block and box that is most inside it.
            let (low, high) = (block.pair_max(first), (block | 0x3_0003).pair_min(last));
            let [a, b, c] = three!(edge => {
                let best = high ^ ((low ^ high) & falls[edge]);
                best.pair_dot(edges[edge].steps).gt(edges[edge].threshold)
            });
            let keep = live & (a & b & c).bits();
            (block | lane_bytes).compress(keep, &mut self.0[len..]);
            len += keep.count_ones() as usize;

            let ends_row = ((block & 0xffff) + BLOCK as i32).gt(last_column);
            block = ((block & !0xffff) + next_row).when(ends_row, block + BLOCK as i32);
            live &= !block.gt(last).bits();
        }
        len
    }
}

impl<L: Lanes> Edge<L> {
    /// The edge from `corner` to the next.
    #[inline(always)]
    fn new(lanes: L, batch: &Batch, corner: usize, tile: &Tile) -> Self {
        let [from, to] = each!(corner in [corner, (corner + 1) % 3] => {
            [lanes.load_ints(&batch.x[corner]), lanes.load_ints(&batch.y[corner])]
        });
        let (a, b) = (from[1] - to[1], to[0] - from[0]);
        let steps = a.pair(b);
        // 0 on a top or left edge, which keeps the pixels that lie on it, and -1 on another.
        let bias = ((a << 16) + b - 1) >> 31;

        // The box's first pixel is near enough to the corner for 16 bits.
        let first = lanes.load_ints(&batch.first);
        let [x, y] = each!(axis in [(first & 0xffff, tile.rect.left), (first >> 16, tile.rect.top)] => {
            (axis.0 << 8) + (axis.1 as i32 * SUBPIXELS + SUBPIXELS / 2)
        });
        let at_first = (x - from[0]).pair(y - from[1]).pair_dot(steps) + bias;
        Self { steps, threshold: first.pair_dot(steps) + ((at_first >> 8) ^ -1) }
    }
}
