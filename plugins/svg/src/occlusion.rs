//! What to paint, and in which order, so that the nearest triangle shows at every point.
//!
//! 1. Drop the triangles of which nothing shows.
//! 2. Sort the rest by their farthest corner.
//! 3. No order suits triangles that intersect or overlap in a cycle. So wherever a triangle would
//!    be painted over one that is in front of it, cut that part out of it.
//!
//! Step 3 makes any order right: at each point, the nearest triangle is never cut, and all later
//! ones are. Step 2 only keeps the cuts few. Cutting every triangle down to what shows of it would
//! need no order at all, but would shatter a floor under a detailed object.

use std::collections::HashMap;
use std::str::FromStr;

use trilane_api::DrawList;

use crate::geometry::{Polygon, Rect};
use crate::grid::{Grid, Member, select};
use crate::survey::{Verdict, survey};
use crate::triangle::Triangle;
use crate::visibility::Search;

#[derive(Clone, Copy)]
pub(crate) enum Order {
    Exact,
    /// geometry3d's: every triangle, whole, by the mean depth of its corners.
    MeanDepth,
}

impl FromStr for Order {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "exact" => Ok(Self::Exact),
            "mean-depth" => Ok(Self::MeanDepth),
            _ => Err("expected exact or mean-depth"),
        }
    }
}

impl Order {
    /// Calls `paint` back to front, with a triangle and a piece of it, or `None` for all of it.
    pub(crate) fn paint(self, list: &DrawList, mut paint: impl FnMut(&Triangle, Option<Polygon>)) {
        let mut triangles = Triangle::all(list);
        match self {
            Self::Exact => {
                paint_exactly(&triangles, Rect::of_pixels(list.width, list.height), paint)
            }
            Self::MeanDepth => {
                let sum = |triangle: &Triangle| triangle.depth.map(f64::from).iter().sum::<f64>();
                triangles.sort_by(|a, b| sum(b).total_cmp(&sum(a)));
                triangles.iter().for_each(|triangle| paint(triangle, None));
            }
        }
    }
}

fn paint_exactly(
    triangles: &[Triangle],
    target: Rect,
    mut paint: impl FnMut(&Triangle, Option<Polygon>),
) {
    let grid = Grid::new(triangles, target);
    let verdicts = survey(triangles, &grid);
    let mut search = Search::new(triangles, &grid, target);
    let shows = |(triangle, &verdict): (&Triangle, _)| match verdict {
        Verdict::CLEAR if target.contains(triangle.bounds) => true,
        Verdict::HIDDEN => false,
        _ => search.shows(triangle),
    };
    let visible: Vec<bool> = triangles.iter().zip(&verdicts).map(shows).collect();
    let shown = || (0..triangles.len()).filter(|&index| visible[index]);

    let last_compared_with = vec![u32::MAX; triangles.len()];
    let mut cutter = Cutter { triangles, grid: &grid, visible: &visible, last_compared_with };
    let doubtful = shown().filter(|&index| verdicts[index] != Verdict::CLEAR);
    let mut cut: HashMap<_, _> =
        doubtful.filter_map(|index| Some((index, cutter.pieces(index)?))).collect();

    let mut turns: Vec<_> =
        shown().map(|index| turn(triangles[index].farthest, index as u32)).collect();
    turns.sort_unstable();
    for index in turns.into_iter().map(|turn| !turn as u32 as usize) {
        match cut.remove(&index) {
            None => paint(&triangles[index], None),
            Some(pieces) => {
                pieces.into_iter().for_each(|piece| paint(&triangles[index], Some(piece)))
            }
        }
    }
}

struct Cutter<'a> {
    triangles: &'a [Triangle],
    grid: &'a Grid,
    visible: &'a [bool],
    /// Two triangles can share many cells, and need comparing once.
    last_compared_with: Vec<u32>,
}

impl Cutter<'_> {
    /// A triangle less what is in front of it and painted before it, or `None` if that is nothing.
    fn pieces(&mut self, index: usize) -> Option<Vec<Polygon>> {
        let (triangle, index, mut pieces) = (&self.triangles[index], index as u32, None);
        let may_matter = |other: &Member| {
            other.bounds.overlaps(triangle.bounds)
                & (other.nearest <= triangle.farthest)
                & (other.farthest >= triangle.farthest)
        };
        let own_turn = turn(triangle.farthest, index);
        self.grid.near(triangle, &mut |members| {
            for member in select(members, may_matter) {
                let other = member.index as usize;
                if self.visible[other] & (turn(member.farthest, member.index) < own_turn)
                    && std::mem::replace(&mut self.last_compared_with[other], index) != index
                    && triangle.overlaps(&self.triangles[other])
                {
                    cut_out(&self.triangles[other], triangle, &mut pieces);
                }
            }
        });
        pieces
    }
}

/// A number to paint by: lower for a farther triangle and, of equals, for the later, which loses.
/// Its low half is the inverted index. One number sorts several times faster than a pair.
#[inline]
fn turn(farthest: f32, index: u32) -> u64 {
    let bits = farthest.to_bits();
    let rising = if farthest.is_sign_negative() { !bits } else { bits | 1 << 31 };
    !(u64::from(rising) << 32 | u64::from(index))
}

/// Takes what `other` hides out of the pieces of `triangle`, which are `None` while it is whole.
fn cut_out(other: &Triangle, triangle: &Triangle, pieces: &mut Option<Vec<Polygon>>) {
    let cover = other.cover(triangle);
    if triangle.polygon().shares_area_with(&cover) {
        let pieces = pieces.get_or_insert_with(|| vec![triangle.polygon()]);
        let touched: Vec<_> =
            pieces.extract_if(.., |piece| piece.shares_area_with(&cover)).collect();
        for piece in touched {
            piece.split(&cover, |rest| pieces.push(rest));
        }
    }
}
