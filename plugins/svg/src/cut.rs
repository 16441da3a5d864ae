//! Cuts out of triangles what is in front of them, within limits.
//!
//! Triangles that cross one another everywhere make a picture whose size is quadratic in their
//! number. No viewer would open it, so the work stops as soon as it is known to be that large.

use trilane_api::Result;

use crate::geometry::{Linear, Polygon};
use crate::triangle::Triangle;

/// A frame may have this many pieces, and one more for each triangle. They take about 60 MB.
const MOST_PIECES: usize = 1_000_000;
/// A cut may leave no piece at all, so cuts have a limit of their own, at this many to a piece.
const CUTS_PER_PIECE: usize = 4;
/// A forecast counts no more than this for one triangle, so that a few odd ones cannot sway it.
const MOST_FORECAST: usize = 2048;

pub(crate) struct Cutter {
    most_pieces: usize,
    /// The pieces and the cuts so far.
    made: [usize; 2],
    /// The same, for a forecast.
    typical: [usize; 2],
    /// The half-planes within which each other triangle hides the one in hand.
    covers: Vec<[Linear; 4]>,
}

impl Cutter {
    pub(crate) fn new(triangles: usize) -> Self {
        Self {
            most_pieces: MOST_PIECES + triangles,
            made: [0; 2],
            typical: [0; 2],
            covers: Vec::new(),
        }
    }

    /// Notes whatever `other` hides of `triangle`, for the next call of `pieces`.
    pub(crate) fn mark(&mut self, triangle: &Triangle, other: &Triangle) {
        if triangle.overlaps(other) {
            let cover = other.cover(triangle);
            if triangle.polygon().shares_area_with(&cover) {
                self.covers.push(cover);
            }
        }
    }

    /// The triangle less all that was marked, or `None` if nothing was.
    ///
    /// A piece is split by one of the covers, and each part inherits the others that may reach it.
    /// As in quicksort, `k` covers in a row then take `k log k` steps, and the middle one is the
    /// choice that suits them if they come sorted.
    pub(crate) fn pieces(&mut self, triangle: &Triangle) -> Result<Option<Vec<Polygon>>> {
        if self.covers.is_empty() {
            return Ok(None);
        }
        self.made[1] += self.covers.len();
        let mut finished = Vec::new();
        let mut waiting = vec![(triangle.polygon(), Vec::from_iter(&self.covers))];
        while let Some((piece, mut covers)) = waiting.pop() {
            let mut by_turns = std::iter::from_fn(|| {
                (!covers.is_empty()).then(|| covers.swap_remove(covers.len() / 2))
            });
            if let Some(cover) = by_turns.find(|cover| piece.shares_area_with(*cover)) {
                piece.split(cover, |part| {
                    let near = covers.iter().filter(|cover| part.enters_each(**cover));
                    let near = near.copied().collect();
                    waiting.push((part, near));
                });
            } else {
                finished.push(piece);
                self.made[0] += 1;
            }
            self.check_limits(self.made)?;
        }
        self.typical[0] += finished.len().min(MOST_FORECAST);
        self.typical[1] += self.covers.len().min(MOST_FORECAST);
        self.covers.clear();
        Ok(Some(finished))
    }

    /// Refuses early if the triangles so far, which are one in `stride`, forecast a picture that
    /// passes a limit by a quarter.
    pub(crate) fn forecast(&self, stride: usize) -> Result<()> {
        self.check_limits(self.typical.map(|count| count * stride / 5 * 4))
    }

    fn check_limits(&self, [pieces, cuts]: [usize; 2]) -> Result<()> {
        let (most, what) = match self.most_pieces {
            most if pieces > most => (most, "pieces"),
            most if cuts > most * CUTS_PER_PIECE => (most * CUTS_PER_PIECE, "cuts"),
            _ => return Ok(()),
        };
        Err(format!(
            "the triangles cross so often that the picture passes the limit of {most} {what}: \
             write a png, or set the option order=mean-depth, which cuts nothing"
        )
        .into())
    }
}
