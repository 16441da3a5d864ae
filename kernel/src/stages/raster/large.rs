//! Triangles of many blocks, one at a time.
//!
//! A vector tries 16 cells of a row against the three edges and the horizon. The cells that are
//! left are then drawn whole, or tested pixel by pixel if an edge crosses them.

use super::Batch;
use super::brush::{Brush, Canvas, Stroke};
use crate::lanes::{Ints, LANES, Lanes, each, first_lanes, set_bits, three};
use crate::setup::SUBPIXELS;
use crate::stages::paint::Paint;
use crate::stages::tile::{
    BLOCK, BLOCK_X, BLOCK_Y, CELL, CELL_BLOCKS, TILE_HEIGHT, TILE_WIDTH, Tile, cell_block, farthest,
};

const COLUMNS: usize = TILE_WIDTH / CELL;
const ROWS: usize = TILE_HEIGHT / CELL;

// Corners are at most 2²² apart, so `a·i + b·j` spans less than an `i32` within a tile.
const _: () = assert!((TILE_WIDTH + TILE_HEIGHT) as u64 * (crate::MAX_SIDE as u64 * 256) < 1 << 31);

/// One triangle's cells, each as `row * COLUMNS + column`.
pub(super) struct Cells {
    covered: [u32; COLUMNS * ROWS + LANES],
    crossed: [u32; COLUMNS * ROWS + LANES],
}

#[derive(Clone, Copy)]
struct Edge {
    a: i32,
    b: i32,
    threshold: i32,
}

/// A triangle's box, in pixels of the tile. Both ends are included.
#[derive(Clone, Copy)]
struct Reach {
    first: [i32; 2],
    last: [i32; 2],
}

impl Cells {
    pub(super) fn new() -> Self {
        Self { covered: [0; _], crossed: [0; _] }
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
        for lane in set_bits(live) {
            let lane = lane % LANES;
            let [first, last] = each!(pair in [batch.first.0[lane], batch.last.0[lane]] => [pair & 0xffff, pair >> 16]);
            let reach = Reach { first, last };
            let [Some(a), Some(b), Some(c)] =
                three!(corner => Edge::new(batch, lane, corner, tile, reach))
            else {
                continue;
            };
            let edges = [a, b, c];
            let (covered, crossed) = self.find(lanes, batch, lane, edges, reach, tile);

            let triangle = Triangle { brush, batch, paint, lane };
            for &cell in &self.covered[..covered] {
                triangle.draw_cell(lanes, cell, None, tile);
            }
            if crossed > 0 {
                let (x, y) = (lanes.load_ints(&BLOCK_X), lanes.load_ints(&BLOCK_Y));
                let patterns = three!(edge => x * edges[edge].a + y * edges[edge].b);
                for &cell in &self.crossed[..crossed] {
                    triangle.draw_cell(lanes, cell, Some((edges, patterns)), tile);
                }
            }
        }
    }

    /// Lists the cells where the triangle may be seen, and returns how many of each kind.
    #[inline(always)]
    fn find<L: Lanes>(
        &mut self,
        lanes: L,
        batch: &Batch,
        lane: usize,
        edges: [Edge; 3],
        Reach { first, last }: Reach,
        tile: &Tile,
    ) -> (usize, usize) {
        const SPAN: i32 = CELL as i32 - 1;
        // A plane is monotonic along each axis, so one corner of a cell is its nearest.
        let slopes = [batch.nearness.across.float(lane), batch.nearness.down.float(lane)];
        let [near_x, near_y] = each!(axis in [(0, tile.rect.left), (1, tile.rect.top)] => {
            axis.1 as f32 + if slopes[axis.0] > 0.0 { SPAN as f32 + 0.5 } else { 0.5 }
        });

        let (mut covered, mut crossed) = (0, 0);
        let [columns, rows] =
            each!(axis in [0, 1] => first[axis] as usize / CELL..last[axis] as usize / CELL + 1);
        for column in columns.clone().step_by(LANES) {
            let in_reach = first_lanes(columns.end - column);
            let mut cells = lanes.indices() + (rows.start * COLUMNS + column) as i32;
            let x = (lanes.indices() + column as i32) << CELL.ilog2() as i32;
            let top = (rows.start * CELL) as i32;
            let mut values = three!(edge => x * edges[edge].a + top * edges[edge].b);
            let offset_x = batch.offset(lane, 0, x.to_floats() + near_x);
            let mut y = lanes.splat(top as f32 + near_y);

            for row in rows.clone() {
                let [a, b, c] =
                    three!(edge => values[edge].gt(edges[edge].threshold - edges[edge].most(SPAN)));
                let nearest = batch.nearness(lane, [offset_x, batch.offset(lane, 1, y)]);
                let is_open =
                    nearest.ge(lanes.load_first(&tile.horizon[row % ROWS][column % COLUMNS..]));
                let seen = in_reach & (a & b & c & is_open).bits();
                let [a, b, c] = three!(edge => values[edge].gt(edges[edge].threshold - edges[edge].least(SPAN)));
                let whole = seen & (a & b & c).bits();

                cells.compress(whole, &mut self.covered[covered..]);
                cells.compress(seen ^ whole, &mut self.crossed[crossed..]);
                covered += whole.count_ones() as usize;
                crossed += (seen ^ whole).count_ones() as usize;

                values = three!(edge => values[edge] + edges[edge].b * CELL as i32);
                (cells, y) = (cells + COLUMNS as i32, y + CELL as f32);
            }
        }
        (covered, crossed)
    }
}

impl Edge {
    /// The edge from `corner` to the next, unless it has all of `reach` outside it.
    #[inline(always)]
    fn new(batch: &Batch, lane: usize, corner: usize, tile: &Tile, reach: Reach) -> Option<Self> {
        let [from, to] = each!(corner in [corner, (corner + 1) % 3] => [batch.x[corner].0[lane], batch.y[corner].0[lane]]);
        let (a, b) = (from[1] - to[1], to[0] - from[0]);
        let is_top_left = (a > 0) | (a == 0) & (b > 0);
        let [x, y] = each!(axis in [(0, tile.rect.left), (1, tile.rect.top)] => {
            i64::from(axis.1 as i32 * SUBPIXELS + SUBPIXELS / 2 - from[axis.0])
        });
        let at_corner = i64::from(a) * x + i64::from(b) * y + i64::from(is_top_left) - 1;
        let threshold = !(at_corner >> SUBPIXELS.ilog2());

        let Reach { first, last } = reach;
        let most = (a * first[0]).max(a * last[0]) + (b * first[1]).max(b * last[1]);
        // A threshold under every value in the tile may as well be just under.
        let least = a.min(0) * TILE_WIDTH as i32 + b.min(0) * TILE_HEIGHT as i32;
        (threshold < most.into()).then(|| Self {
            a,
            b,
            threshold: threshold.max(i64::from(least) - 1) as i32,
        })
    }

    /// The most that the value rises from a square's first pixel to another within `span`.
    #[inline(always)]
    fn most(self, span: i32) -> i32 {
        (self.a.max(0) + self.b.max(0)) * span
    }

    /// The most that it falls, as a negative number.
    #[inline(always)]
    fn least(self, span: i32) -> i32 {
        (self.a.min(0) + self.b.min(0)) * span
    }
}

struct Triangle<'a, B> {
    brush: B,
    batch: &'a Batch,
    paint: &'a Paint,
    lane: usize,
}

impl<B: Brush> Triangle<'_, B> {
    /// `edges` has each edge, and its values across the tile's first block.
    #[inline(always)]
    fn draw_cell<L: Lanes>(
        &self,
        lanes: L,
        cell: u32,
        edges: Option<([Edge; 3], [Ints<L>; 3])>,
        tile: &mut Tile,
    ) {
        let Self { brush, batch, paint, lane } = *self;
        let (column, row) = (cell as usize % COLUMNS, cell as usize / COLUMNS % ROWS);
        let x =
            each!(k in [0, 1] => batch.offset(lane, 0, lanes.load(&tile.center_x[2 * column + k])));
        let y =
            each!(k in [0, 1] => batch.offset(lane, 1, lanes.load(&tile.center_y[2 * row + k])));

        let Tile { nearness, planes, has_tie, horizon, .. } = tile;
        let mut canvas = Canvas { nearness, planes, has_tie };
        let blocks = each!(k in [0, 1, 2, 3] => {
            let mut covered = None;
            if let Some((edges, patterns)) = edges {
                let [a, b, c] = three!(edge => {
                    let Edge { a, b, threshold } = edges[edge];
                    let in_cell = patterns[edge] + (a * (k % 2) as i32 + b * (k / 2) as i32) * BLOCK as i32;
                    in_cell.gt(threshold - (a * column as i32 + b * row as i32) * CELL as i32)
                });
                covered = Some(a & b & c);
            }
            let (block, offset) = (cell_block(column, row) + CELL_BLOCKS[k], [x[k % 2], y[k / 2]]);
            brush.stroke(Stroke { batch, paint, lane, block, offset, covered }, &mut canvas)
        });
        horizon[row][column] = farthest(blocks).least();
    }
}
