//! Long triangles that are only a pixel or two across, such as wires and the sides of a cylinder.
//!
//! Such a triangle crosses many cells, and covers an eighth of each. So it is cut into scan lines
//! instead: rows if its box is tall, and columns if it is wide.
//!
//! ```text
//! for each vector of lines in the box, with a line in each lane:
//!     find where each edge crosses the line, in floats, and so a span that holds all its covered pixels
//!     until every lane has left its span: list the lane's pixel if it is inside the edges, and step on
//! ```
//!
//! The span only spares work. Coverage is decided by the integer edges, as it is in the other ways.

use super::depth_test::DepthTest;
use super::edge::Edge;
use super::pixels::{Owners, Pixels, WAITING_PIXELS};
use super::setup::Triangles;
use crate::lanes::{Ints, Vector, each, first_lanes, set_bits, three};
use crate::pipeline::tile::Tile;

/// An upper bound on how far rounding moves a crossing that lies in the tile, in pixels.
const ROUNDING: f32 = 1.0 / 1024.0;

#[inline(always)]
pub(super) fn draw<L: Vector>(
    lanes: L,
    test: impl DepthTest,
    triangles: &Triangles,
    pixels: &mut Pixels,
    tile: &mut Tile,
) {
    let mut len = 0;
    for batch in triangles.queue.batches(lanes) {
        for index in set_bits(triangles.thin[batch]).map(|lane| batch * L::WIDTH + lane) {
            let Some(edges) = Edge::all(triangles, index, tile.rect) else { continue };
            let owners = Owners {
                triangles,
                channels: test.channels(),
                index: lanes.splat_int(index as i32),
                plane: triangles.gradients.nearness(lanes, index),
                center: tile.rect.first_center(),
            };
            let lines = ScanLines::new(edges, triangles.box_of(index));
            for first in (lines.first[1]..lines.end[1]).step_by(L::WIDTH) {
                let line = lanes.indices() + first;
                let at_start = three!(edge => line * lines.edges[edge].b + lines.edges[edge].c);
                let [mut pixel, end] = lines.span(at_start);
                let mut walking =
                    first_lanes((lines.end[1] - first) as usize) & end.gt(pixel).bits();
                while walking != 0 {
                    let [a, b, c] = three!(edge => pixel * lines.edges[edge].a + at_start[edge]);
                    let keep = walking & (a | b | c).is_not_negative().bits();
                    let at = if lines.are_rows { [pixel, line] } else { [line, pixel] };
                    len = pixels.push(
                        len,
                        &owners,
                        #[inline(always)]
                        |column| lanes.splat(column.float(index)),
                        at,
                        keep,
                    );
                    if len >= WAITING_PIXELS {
                        pixels.draw(std::mem::take(&mut len), test, triangles, tile);
                    }
                    pixel = pixel + 1;
                    walking &= end.gt(pixel).bits();
                }
            }
        }
    }
    pixels.draw(len, test, triangles, tile);
}

/// A triangle in a tile, with the axes swapped if its lines are columns. So the first axis, and each
/// edge's `a`, go along a line.
struct ScanLines {
    are_rows: bool,
    edges: [Edge; 3],
    /// The first pixel of its box, and one past its last.
    first: [i32; 2],
    end: [i32; 2],
    /// Each edge's `-1 / a`, or 0 if it never crosses a line.
    per_step: [f32; 3],
    /// What to add to each edge's crossing, before rounding it, for the start and for the end of a
    /// span. It is infinite for the end that the edge does not bound.
    bias: [[f32; 2]; 3],
}

impl ScanLines {
    #[inline(always)]
    fn new(edges: [Edge; 3], [first, last]: [[usize; 2]; 2]) -> Self {
        let [height, width] = [edges.map(|it| it.a.abs()), edges.map(|it| it.b.abs())]
            .map(|[a, b, c]| a.max(b).max(c));
        let are_rows = height >= width;
        let turn = |[x, y]: [i32; 2]| if are_rows { [x, y] } else { [y, x] };
        let edges = three!(edge => {
            let [a, b] = turn([edges[edge].a, edges[edge].b]);
            Edge { a, b, ..edges[edge] }
        });
        Self {
            are_rows,
            edges,
            first: turn(each!(axis in [0, 1] => first[axis] as i32)),
            end: turn(each!(axis in [0, 1] => last[axis] as i32 + 1)),
            per_step: three!(edge => if edges[edge].a == 0 { 0.0 } else { -1.0 / edges[edge].a as f32 }),
            bias: three!(edge => [
                if edges[edge].a > 0 { 0.5 - ROUNDING } else { f32::NEG_INFINITY },
                if edges[edge].a < 0 { 0.5 + ROUNDING } else { f32::INFINITY },
            ]),
        }
    }

    /// The first pixel that each line may cover, and one past the last, given the edges' values at
    /// the lines' pixel 0.
    #[inline(always)]
    fn span<L: Vector>(&self, at_start: [Ints<L>; 3]) -> [Ints<L>; 2] {
        let crossings = three!(edge => at_start[edge].to_floats() * self.per_step[edge]);
        let [[a, b, c], [d, e, f]] =
            each!(side in [0, 1] => three!(edge => crossings[edge] + self.bias[edge][side]));
        each!(at in [a.max(b).max(c), d.min(e).min(f)] => {
            at.max(self.first[0] as f32).min(self.end[0] as f32).round()
        })
    }
}
