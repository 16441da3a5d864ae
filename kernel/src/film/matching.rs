//! Block matching, a tile of 16 x 16 pixels at a time.
//!
//! A patch's cost is summed along its rows first, and each row's sum serves every patch that has
//! that row. Displacements are tried shortest first, so only a lower cost need replace the best,
//! and a tile is done as soon as all its costs are zero. Both pictures are copied into a border of
//! zeros, which leaves the inner loops without edges.

use super::FlowSearch;
use super::bands::bands;
use crate::aligned::Aligned;
use crate::lanes::{LANES, Lanes, Line, Simd, with_lanes};
use crate::pool::Pool;
use crate::{Result, Size};

const TILE_ROWS: usize = 16;

#[derive(Default)]
pub(super) struct Matcher {
    padded: [Aligned; 2],
    shortest_first: Vec<[i16; 2]>,
}

/// The previous and the current picture, each inside its border.
#[derive(Clone, Copy)]
struct Pair<'a> {
    pictures: [&'a [f32]; 2],
    stride: usize,
    radius: usize,
    displacements: &'a [[i16; 2]],
}

impl Matcher {
    pub(super) fn run(
        &mut self,
        simd: Simd,
        pool: &mut Pool,
        size: Size,
        pictures: [&[f32]; 2],
        search: FlowSearch,
        field: &mut [[i16; 2]],
    ) -> Result<()> {
        let (width, border) = (size.width as usize, search.radius + search.patch);
        let padded = Size::new(
            size.width.next_multiple_of(LANES as u32) + 2 * border,
            size.height.next_multiple_of(TILE_ROWS as u32) + 2 * border,
        );
        let stride = padded.width as usize;
        for (memory, picture) in self.padded.iter_mut().zip(pictures) {
            pad(pool, picture, width, border as usize, memory.fit(padded)?, stride);
        }
        self.list_displacements(search.radius as i16);

        let pair = Pair {
            pictures: self.padded.each_ref().map(Aligned::get),
            stride,
            radius: search.radius as usize,
            displacements: &self.shortest_first,
        };
        pool.for_each(field.chunks_mut(TILE_ROWS * width).enumerate(), |(band, field)| {
            // A constant unrolls the loops over the usual patch.
            with_lanes!(simd, lanes => MatchBlocks: match search.patch {
                1 => pair.match_band(lanes, 3, band * TILE_ROWS, width, field),
                patch => {
                    pair.match_band(lanes, 2 * patch as usize + 1, band * TILE_ROWS, width, field)
                }
            });
        });
        Ok(())
    }

    fn list_displacements(&mut self, radius: i16) {
        let all = (-radius..=radius).flat_map(|y| (-radius..=radius).map(move |x| [x, y]));
        self.shortest_first.clear();
        self.shortest_first.extend(all);
        self.shortest_first.sort_unstable_by_key(|&[x, y]| (x * x + y * y, y, x));
    }
}

fn pad(
    pool: &mut Pool,
    picture: &[f32],
    width: usize,
    border: usize,
    padded: &mut [f32],
    stride: usize,
) {
    pool.for_each(bands(padded, stride), |(top, band)| {
        band.fill(0.0);
        for (row, line) in (top..).zip(band.chunks_mut(stride)) {
            if let Some(source) = row.checked_sub(border).and_then(|y| picture.chunks(width).nth(y))
            {
                line[border..][..width].copy_from_slice(source);
            }
        }
    });
}

impl Pair<'_> {
    /// Matches one row of tiles, with patches of `side` x `side` pixels.
    #[inline(always)]
    fn match_band<L: Lanes>(
        self,
        lanes: L,
        side: usize,
        top: usize,
        width: usize,
        field: &mut [[i16; 2]],
    ) {
        for left in (0..width).step_by(LANES) {
            let best = self.match_tile(lanes, side, top * self.stride + left);
            for (row, best) in field.chunks_mut(width).zip(&best) {
                lanes.load(best).store_into(&mut row[left..]);
            }
        }
    }

    /// The best displacements in the tile whose search begins at `origin` of the padded pictures.
    #[inline(always)]
    fn match_tile<L: Lanes>(self, lanes: L, side: usize, origin: usize) -> [Line; TILE_ROWS] {
        let [previous, current] = self.pictures;
        let corner = |[x, y]: [i16; 2]| {
            let [x, y] = [x, y].map(|part| self.radius.wrapping_add_signed(part.into()));
            origin + y * self.stride + x
        };
        let mut best = [Line::default(); TILE_ROWS];
        let mut least = [lanes.splat(f32::INFINITY); TILE_ROWS];
        let mut row_costs = [lanes.splat(0.0); TILE_ROWS + 2 * FlowSearch::MAX_PATCH as usize];
        let row_costs = &mut row_costs[..TILE_ROWS + side - 1];

        for &displacement in self.displacements {
            let (then, now) = (&previous[corner(displacement)..], &current[corner([0, 0])..]);
            for (row, cost) in row_costs.iter_mut().enumerate() {
                let then = &then[row * self.stride..][..LANES + side - 1];
                let now = &now[row * self.stride..][..LANES + side - 1];
                // Unlike 0, adding -0 can be left out.
                *cost = lanes.splat(-0.0);
                for column in 0..side {
                    let change =
                        lanes.load_first(&then[column..]) - lanes.load_first(&now[column..]);
                    *cost = *cost + change * change;
                }
            }

            let candidate = lanes.splat_int(bytemuck::cast(displacement));
            let mut worst = lanes.splat(0.0);
            for ((patch, least), best) in row_costs.windows(side).zip(&mut least).zip(&mut best) {
                let mut cost = patch[0];
                for &row in &patch[1..] {
                    cost = cost + row;
                }
                *best = candidate.when(cost.lt(*least), lanes.load_ints(best)).store();
                *least = cost.min(*least);
                worst = worst.max(*least);
            }
            if !worst.gt(0.0).any() {
                break;
            }
        }
        best
    }
}
