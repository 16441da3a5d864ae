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
//!
//! Steps 1 and 3 look for the triangles near another. A grid finds them fastest, unless they are
//! long and thin. If it overruns its budget, that step is done again with the trees of `contour`.
//!
//! Translucent triangles hide nothing, so they take no part in that. They come last, less what the
//! solid ones hide of them, and among themselves by mean depth.

use std::collections::HashMap;
use std::mem::replace;
use std::str::FromStr;

use trilane_api::{DrawList, Result};

use crate::contour::{Contours, Painted};
use crate::cut::Cutter;
use crate::geometry::{Polygon, Rect};
use crate::grid::{Budget, Grid, Member, select};
use crate::survey::{Verdict, survey};
use crate::triangle::Triangle;
use crate::visibility::Search;

const FORECAST_STRIDE: usize = 31;

#[derive(Clone, Copy)]
pub(crate) enum Order {
    Exact,
    /// geometry3d's: every triangle, whole, by the mean depth of its corners.
    MeanDepth,
}

impl FromStr for Order {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match text {
            "exact" => Ok(Self::Exact),
            "mean-depth" => Ok(Self::MeanDepth),
            _ => Err("expected exact or mean-depth"),
        }
    }
}

/// A frame's triangles, and what to paint of them.
#[derive(Default)]
pub(crate) struct Painting {
    triangles: Vec<Triangle>,
    /// The triangles to paint, back to front.
    order: Vec<u32>,
    /// What is left of those that were cut.
    pieces: Pieces,
}

type Pieces = HashMap<u32, Vec<Polygon>>;

impl Painting {
    pub(crate) fn new(list: &DrawList, colors: &[[u8; 4]], order: Order) -> Result<Self> {
        let mut triangles = Triangle::all(list, colors);
        match order {
            Order::Exact => {
                let is_glass = |triangle: &mut Triangle| triangle.is_translucent(colors);
                let glass = Vec::from_iter(triangles.extract_if(.., is_glass));
                let budget = Budget::for_triangles(triangles.len());
                Self::exact(triangles, Rect::of_pixels(list.width, list.height), budget)?
                    .glazed(glass)
            }
            Order::MeanDepth => {
                sort_by_mean_depth(&mut triangles);
                let order = (0..triangles.len() as u32).collect();
                Ok(Self { triangles, order, pieces: Pieces::new() })
            }
        }
    }

    /// Adds translucent triangles to a painting of solid ones.
    fn glazed(mut self, mut glass: Vec<Triangle>) -> Result<Self> {
        if glass.is_empty() {
            return Ok(self);
        }
        // Of equals, the earliest in the list is in front.
        glass.reverse();
        sort_by_mean_depth(&mut glass);
        let (solids, count) = (Painted::new(self.triangles()), self.order.len());
        let mut cutter = Cutter::new(self.triangles.len() + glass.len());
        let mut last_compared_with = vec![u32::MAX; count];
        for triangle in glass {
            let index = self.triangles.len() as u32;
            solids.before(&triangle, count as u32, |place| {
                if replace(&mut last_compared_with[place as usize], index) != index {
                    cutter.mark(&triangle, &self.triangles[self.order[place as usize] as usize]);
                }
            });
            self.pieces.extend(cutter.pieces(&triangle)?.map(|left| (index, left)));
            self.triangles.push(triangle);
            self.order.push(index);
        }
        Ok(self)
    }

    fn exact(triangles: Vec<Triangle>, target: Rect, mut budget: Budget) -> Result<Self> {
        let mut grid = Grid::new(&triangles, target);
        let verdicts = survey(&triangles, &grid);
        let scene = Surveyed { triangles: &triangles, verdicts: &verdicts, target };

        let mut search = Search::new(&triangles, &grid, target, &mut budget);
        let visible = scene.visible(|index| search.shows(&triangles[index])).unwrap_or_else(|| {
            let mut contours = Contours::new(&triangles, target);
            scene.visible(|index| Some(contours.may_show(index))).expect("each has an answer")
        });

        let shown = (0..).zip(&triangles).filter(|&(index, _)| visible[index as usize]);
        let mut turns = Vec::from_iter(shown.map(|(index, shown)| turn(shown.farthest, index)));
        turns.sort_unstable();
        let order = Vec::from_iter(turns.into_iter().map(|turn| !turn as u32));

        grid.retain(&visible);
        let pieces = match scene.cut_by_grid(&grid, &visible, &mut budget)? {
            Some(pieces) => pieces,
            None => scene.cut_by_tree(&order)?,
        };
        Ok(Self { triangles, order, pieces })
    }

    /// Back to front, each triangle and its pieces, or `None` if it is whole.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Triangle, Option<&[Polygon]>)> {
        self.order.iter().map(|index| {
            (&self.triangles[*index as usize], self.pieces.get(index).map(Vec::as_slice))
        })
    }

    /// The triangles that are painted.
    pub(crate) fn triangles(&self) -> impl ExactSizeIterator<Item = &Triangle> {
        self.order.iter().map(|&index| &self.triangles[index as usize])
    }
}

/// The triangles, with what the survey has settled about each.
struct Surveyed<'a> {
    triangles: &'a [Triangle],
    verdicts: &'a [Verdict],
    target: Rect,
}

impl Surveyed<'_> {
    /// Which triangles to paint, or `None` if `shows` gives up on one that the survey left open.
    fn visible(&self, mut shows: impl FnMut(usize) -> Option<bool>) -> Option<Vec<bool>> {
        let settle = |(index, &verdict): (usize, &Verdict)| match verdict {
            Verdict::CLEAR if self.target.contains(self.triangles[index].bounds) => Some(true),
            Verdict::HIDDEN => Some(false),
            _ => shows(index),
        };
        self.verdicts.iter().enumerate().map(settle).collect()
    }

    /// Cuts out of each triangle what is in front of it and painted before it. The grid lists
    /// only those that are visible. It gives `None` if the budget runs out.
    fn cut_by_grid(
        &self,
        grid: &Grid,
        visible: &[bool],
        budget: &mut Budget,
    ) -> Result<Option<Pieces>> {
        let (mut cutter, mut pieces) = (Cutter::new(self.triangles.len()), Pieces::new());
        // Two triangles can share many cells, and need comparing once.
        let mut last_compared_with = vec![u32::MAX; self.triangles.len()];
        for (index, triangle) in (0..).zip(self.triangles) {
            if !visible[index as usize] || self.verdicts[index as usize] == Verdict::CLEAR {
                continue;
            }
            if budget.check().is_none() {
                return Ok(None);
            }
            let may_matter = |other: &Member| {
                other.bounds.overlaps(triangle.bounds)
                    & (other.nearest <= triangle.farthest)
                    & (other.farthest >= triangle.farthest)
            };
            let own_turn = turn(triangle.farthest, index);
            grid.near(triangle, &mut |members| {
                budget.spend(members.len());
                for member in select(members, may_matter) {
                    let other = member.index as usize;
                    if turn(member.farthest, member.index) < own_turn
                        && replace(&mut last_compared_with[other], index) != index
                    {
                        budget.spend(Budget::POLYGON);
                        cutter.mark(triangle, &self.triangles[other]);
                    }
                }
            });
            pieces.extend(cutter.pieces(triangle)?.map(|left| (index, left)));
        }
        Ok(Some(pieces))
    }

    /// The same, with no budget. A sample goes first, so that a hopeless frame is refused early.
    fn cut_by_tree(&self, order: &[u32]) -> Result<Pieces> {
        let (mut cutter, mut pieces) = (Cutter::new(self.triangles.len()), Pieces::new());
        let at = |place: u32| &self.triangles[order[place as usize] as usize];
        let painted = Painted::new((0..order.len() as u32).map(at));
        let mut last_compared_with = vec![u32::MAX; order.len()];
        for first in 0..FORECAST_STRIDE {
            for (place, &index) in (0..).zip(order).skip(first).step_by(FORECAST_STRIDE) {
                if self.verdicts[index as usize] == Verdict::CLEAR {
                    continue;
                }
                painted.before(at(place), place, |earlier| {
                    if replace(&mut last_compared_with[earlier as usize], place) != place {
                        cutter.mark(at(place), at(earlier));
                    }
                });
                pieces.extend(cutter.pieces(at(place))?.map(|left| (index, left)));
            }
            if first == 0 {
                cutter.forecast(FORECAST_STRIDE)?;
            }
        }
        Ok(pieces)
    }
}

fn sort_by_mean_depth(triangles: &mut [Triangle]) {
    let sum = |triangle: &Triangle| triangle.depth.map(f64::from).iter().sum::<f64>();
    triangles.sort_by(|a, b| sum(b).total_cmp(&sum(a)));
}

/// A number to paint by: lower for a farther triangle and, of equals, for the later, which loses.
/// Its low half is the inverted index. One number sorts several times faster than a pair.
#[inline]
fn turn(farthest: f32, index: u32) -> u64 {
    let bits = farthest.to_bits();
    let rising = if farthest.is_sign_negative() { !bits } else { bits | 1 << 31 };
    !(u64::from(rising) << 32 | u64::from(index))
}
