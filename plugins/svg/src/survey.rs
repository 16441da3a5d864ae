//! Settles most triangles a cell at a time, before any is looked at by itself.
//!
//! Take a cell's nearest triangles, up to the first gap in depth. If each of their edges that may
//! cross the cell is also there the other way round, then the same number of them cover each of its
//! points. If that number is one, they tile the cell: none hides another, and they hide all the rest.

use crate::geometry::{GridPoint, Rect, scramble, to_point};
use crate::grid::{Grid, Member, select};
use crate::triangle::Triangle;

/// Each round reads the whole cell, and a deep stack of sheets could take one for each member.
const MOST_ROUNDS: usize = 64;

/// What the cells that list a triangle agree on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Verdict(u8);

impl Verdict {
    /// Nothing hides any of it.
    pub(crate) const CLEAR: Self = Self(1);
    pub(crate) const HIDDEN: Self = Self(2);
    const OPEN: Self = Self(Self::CLEAR.0 | Self::HIDDEN.0);
}

pub(crate) fn survey(triangles: &[Triangle], grid: &Grid) -> Vec<Verdict> {
    let mut verdicts = vec![Verdict(0); triangles.len()];
    grid.for_each_cell(&mut |cell, members| {
        let gap = first_gap(members);
        let in_front = select(members, |member| member.nearest <= gap);
        let are_tiles = tile(in_front.map(|member| &triangles[member.index as usize]), cell);
        for member in members {
            let side = if member.nearest <= gap { Verdict::CLEAR } else { Verdict::HIDDEN };
            verdicts[member.index as usize].0 |= if are_tiles { side.0 } else { Verdict::OPEN.0 };
        }
    });
    verdicts
}

/// The least depth that some members end at and none reaches across, or else infinity.
fn first_gap(members: &[Member]) -> f32 {
    let mut gap = members.iter().fold(f32::MAX, |least, member| least.min(member.nearest));
    for _ in 0..MOST_ROUNDS {
        let reach = |member: &Member| if member.nearest <= gap { member.farthest } else { gap };
        match members
            .iter()
            .map(reach)
            .fold(gap, |most, reach| if reach > most { reach } else { most })
        {
            further if further > gap => gap = further,
            _ => return gap,
        }
    }
    f32::INFINITY
}

/// Whether they cover the cell exactly once.
fn tile<'a>(triangles: impl Iterator<Item = &'a Triangle>, cell: Rect) -> bool {
    // Off the grid, so that hardly any edge goes through it. One that does only makes the count two.
    let [x, y] = to_point(cell.min);
    let point = [x + 0.381_966, y + 0.723_607];
    let (mut unmatched, mut count) = (0u64, 0);
    for triangle in triangles {
        let [a, b, c] = triangle.corners;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let may_cross = Rect::around([from, to, to]).overlaps(cell);
            unmatched = unmatched.wrapping_add(signature(from, to) * u64::from(may_cross));
        }
        count += u32::from(triangle.contains(point));
    }
    unmatched == 0 && count == 1
}

/// A hash of an edge that changes sign with its direction, so that matched edges sum to zero.
#[inline]
fn signature(from: GridPoint, to: GridPoint) -> u64 {
    let pair = |a: u64, b: u64| a.wrapping_mul(b.rotate_left(32));
    let (from, to) = (scramble(from), scramble(to));
    pair(from, to).wrapping_sub(pair(to, from))
}
