//! Triangles of many blocks, one at a time.
//!
//! Most of such a triangle's box is wholly outside it, wholly inside it, or hidden. So it is first
//! sorted out by cells of 8 x 8 pixels, as in Abrash's "Rasterization on Larrabee" (2009):
//!
//! ```text
//! for each row of cells in the box, with a cell in each lane:
//!     drop a cell if an edge is negative even at its best corner, or if Hi-Z hides the triangle there
//!     call it covered if every edge is positive even at its worst corner, and else crossed
//! draw the covered cells with no edges at all, and the crossed ones pixel by pixel
//! ```

use std::hint::black_box;
use std::ops::Range;

use bytemuck::Zeroable;

use super::depth_test::{DepthTest, Fragments, covered_only};
use super::edge::Edge;
use super::gradients::Nearness;
use super::setup::Triangles;
use crate::lanes::{LANES, Lanes, Line, Vector, each, first_lanes, set_bits, three};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{
    BLOCK, BLOCK_X, BLOCK_Y, CELL, CELL_BLOCKS, CELL_COLUMNS, CELL_ROWS, cell_block,
};

/// From the first pixel of a cell to the last, along one axis.
const CELL_SPAN: i32 = CELL as i32 - 1;

/// One triangle's cells, each as `row * CELL_COLUMNS + column`.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Cells {
    covered: [u32; CELL_COLUMNS * CELL_ROWS + LANES],
    crossed: [u32; CELL_COLUMNS * CELL_ROWS + LANES],
}

#[derive(Clone, Copy)]
struct Triangle<'a, L: Lanes> {
    lanes: L,
    triangles: &'a Triangles,
    index: usize,
    edges: [Edge; 3],
    nearness: Nearness<L>,
}

impl Cells {
    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        triangles: &Triangles,
        tile: &mut Tile,
    ) {
        for batch in triangles.queue.batches(lanes.native()) {
            for index in
                set_bits(triangles.large[batch]).map(|lane| batch * L::Native::WIDTH + lane)
            {
                if let Some(edges) = Edge::all(triangles, index, tile.rect) {
                    let nearness = triangles.gradients.nearness(lanes, index);
                    self.draw_one(
                        test,
                        Triangle { lanes, triangles, index, edges, nearness },
                        tile,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn draw_one<L: Lanes, T: DepthTest>(
        &mut self,
        test: T,
        triangle: Triangle<L>,
        tile: &mut Tile,
    ) {
        let Triangle { lanes, edges, .. } = triangle;
        let (covered, crossed) = self.find(triangle, tile);
        count!(CoveredCells, covered);
        count!(CrossedCells, crossed);
        for &cell in &self.covered[..covered] {
            let block =
                cell_block(cell as usize % CELL_COLUMNS, cell as usize / CELL_COLUMNS % CELL_ROWS);
            let [a, b, c, d] = each!(k in [0, 1, 2, 3] => tile.touched[block + CELL_BLOCKS[k]]);
            if T::DISCARDS | a | b | c | d {
                triangle.draw_cell::<false>(test, cell, None, tile);
            } else {
                triangle.draw_cell::<true>(test, cell, None, tile);
            }
        }

        let (x, y) = (lanes.load_ints(&BLOCK_X), lanes.load_ints(&BLOCK_Y));
        let first_block = three!(edge => x * edges[edge].a + y * edges[edge].b + edges[edge].c);
        let first_cell = each!(k in [0, 1, 2, 3] => three!(edge => {
            let Edge { a, b, .. } = edges[edge];
            (first_block[edge] + (a * (k % 2) + b * (k / 2)) * BLOCK as i32).store()
        }));
        // The compiler would work these out again for each cell, rather than keep them in memory.
        let first_cell = black_box(&first_cell);
        for &cell in &self.crossed[..crossed] {
            triangle.draw_cell::<false>(test, cell, Some(first_cell), tile);
        }
    }

    /// Lists the cells where the triangle may be seen, and returns how many of each kind.
    #[inline(always)]
    fn find<L: Lanes>(&mut self, triangle: Triangle<L>, tile: &Tile) -> (usize, usize) {
        let (lanes, edges) = (triangle.lanes.native(), triangle.edges);
        let nearness = triangle.triangles.gradients.nearness(lanes, triangle.index);
        let [columns, rows] = triangle.cells();
        // A plane is monotonic along each axis, so one corner of a cell is its nearest.
        let [near_x, near_y] = each!(axis in [(0, tile.rect.left), (1, tile.rect.top)] => {
            let rises = nearness.slopes[axis.0].gt(0.0);
            lanes.splat(CELL_SPAN as f32).when(rises, 0.0) + (axis.1 as f32 + 0.5)
        });
        // How much less than its greatest value an edge's least is, within any one cell.
        let spreads = three!(edge => (edges[edge].a.abs() + edges[edge].b.abs()) * CELL_SPAN);

        let (mut covered, mut crossed) = (0, 0);
        for column in columns.clone().step_by(L::Native::WIDTH) {
            let (x, top) = (
                (lanes.indices() + column as i32) << CELL.ilog2() as i32,
                (rows.start * CELL) as i32,
            );
            let mut cells = lanes.indices() + (rows.start * CELL_COLUMNS + column) as i32;
            // Each edge's greatest value in each cell.
            let mut most = three!(edge => {
                let Edge { a, b, c } = edges[edge];
                x * a + (b * top + (a.max(0) + b.max(0)) * CELL_SPAN).wrapping_add(c)
            });
            let (offset_x, mut y) =
                (nearness.offset(0, x.to_floats() + near_x), near_y + top as f32);

            for row in rows.clone() {
                let nearest = nearness.at([offset_x, nearness.offset(1, y)]);
                let is_reached = (most[0] | most[1] | most[2]).is_not_negative();
                let seen = is_reached & nearest.ge(tile.hi_z.load(lanes, column, row));
                let seen = seen.bits() & first_lanes(columns.end - column);
                let [a, b, c] = three!(edge => most[edge] - spreads[edge]);
                let whole = seen & (a | b | c).is_not_negative().bits();

                cells.compress(whole, &mut self.covered[covered..]);
                cells.compress(seen ^ whole, &mut self.crossed[crossed..]);
                covered += whole.count_ones() as usize;
                crossed += (seen ^ whole).count_ones() as usize;

                most = three!(edge => most[edge] + edges[edge].b * CELL as i32);
                (cells, y) = (cells + CELL_COLUMNS as i32, y + CELL as f32);
            }
        }
        (covered, crossed)
    }
}

impl<L: Lanes> Triangle<'_, L> {
    /// The columns and rows of the cells under its box.
    #[inline(always)]
    fn cells(&self) -> [Range<usize>; 2] {
        let [first, last] = self.triangles.box_of(self.index);
        each!(axis in [0, 1] => first[axis] / CELL..last[axis] / CELL + 1)
    }

    /// `first_cell` has the edges' values in each block of the tile's first cell, if any crosses this one.
    #[inline(always)]
    fn draw_cell<const IS_EMPTY: bool>(
        &self,
        test: impl DepthTest,
        cell: u32,
        first_cell: Option<&[[Line; 3]; 4]>,
        tile: &mut Tile,
    ) {
        let Self { lanes, triangles, index: triangle, edges, nearness: plane } = *self;
        let (column, row) =
            (cell as usize % CELL_COLUMNS, cell as usize / CELL_COLUMNS % CELL_ROWS);
        let x = each!(k in [0, 1] => plane.offset(0, lanes.load_repeating(&tile.center_x[2 * column + k])));
        let y = each!(k in [0, 1] => plane.offset(1, lanes.load(&tile.center_y[2 * row + k])));

        let mut framebuffer = tile.framebuffer();
        let blocks = each!(k in [0, 1, 2, 3] => {
            let (block, offset) = (cell_block(column, row) + CELL_BLOCKS[k], [x[k % 2], y[k / 2]]);
            let mut nearness = plane.at(offset);
            if let Some(first_cell) = first_cell {
                let [a, b, c] = three!(edge => {
                    let Edge { a, b, .. } = edges[edge];
                    let to_cell = (a * column as i32 + b * row as i32) * CELL as i32;
                    lanes.splat_int(-to_cell).gt(lanes.load_ints(&first_cell[k][edge]))
                });
                nearness = covered_only(nearness, a | b | c);
            }
            let fragments = Fragments { triangle, block, offset, nearness };
            match IS_EMPTY {
                true => test.fill_block(triangles, fragments, &mut framebuffer),
                false => test.draw_block(triangles, fragments, &mut framebuffer),
            }
        });
        tile.hi_z.update(column, row, blocks);
    }
}
