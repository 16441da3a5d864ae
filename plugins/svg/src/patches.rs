//! Cuts the target into rectangles that hold few triangles each, so that comparing all pairs within
//! each stays cheap however unevenly the triangles are spread (Warnock's subdivision).

use crate::geometry::{Rect, UNITS_PER_PIXEL};
use crate::triangle::Triangle;

/// Smaller patches repeat more triangles, and larger ones have more pairs. Found by timing.
const MOST_MEMBERS: usize = 32;
/// Where many triangles meet, halving never thins them out.
const LEAST_SIDE: i32 = UNITS_PER_PIXEL / 8;

/// A triangle that may show in a patch.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) bounds: Rect,
    pub(crate) index: u32,
}

/// Calls `visit` for each patch. Members keep the order of `triangles`. A triangle may be left out
/// of a patch that it is wholly hidden in.
pub(crate) fn for_each(triangles: &[Triangle], target: Rect, visit: impl FnMut(Rect, &[Member])) {
    let member = |(triangle, index): (&Triangle, u32)| Member { bounds: triangle.bounds(), index };
    let members: Vec<_> = triangles.iter().zip(0..).map(member).collect();
    Subdivision { triangles, visit }.descend(target, &members);
}

struct Subdivision<'a, F> {
    triangles: &'a [Triangle],
    visit: F,
}

impl<F: FnMut(Rect, &[Member])> Subdivision<'_, F> {
    fn descend(&mut self, patch: Rect, candidates: &[Member]) {
        let (members, covering) = self.members_of(patch, candidates);
        // Triangles that cover the whole patch would be in both its halves.
        let halving_helps = members.len() > MOST_MEMBERS.max(2 * covering);
        if halving_helps && patch.longer_side() > LEAST_SIDE {
            patch.halves().into_iter().for_each(|half| self.descend(half, &members));
        } else {
            (self.visit)(patch, &members);
        }
    }

    /// The candidates that may show in the patch, and about how many of them cover all of it.
    fn members_of(&self, patch: Rect, candidates: &[Member]) -> (Vec<Member>, usize) {
        let mut members = Vec::with_capacity(candidates.len());
        let mut covers = Vec::new();
        for member in candidates.iter().filter(|member| member.bounds.overlaps(patch)) {
            if member.bounds.longer_side() > patch.longer_side() {
                let triangle = &self.triangles[member.index as usize];
                let ranges = triangle.edges().map(|edge| edge.range(patch));
                if ranges.iter().any(|&(_, most)| most <= 0.0) {
                    continue;
                }
                if ranges.iter().all(|&(least, _)| least >= 0.0) {
                    covers.push(triangle.nearness_plane().range(patch));
                }
            }
            members.push(*member);
        }
        let Some(wall) = covers.iter().map(|&(least, _)| least).reduce(f64::max) else {
            return (members, 0);
        };
        members.retain(|member| {
            self.triangles[member.index as usize].nearness_plane().range(patch).1 >= wall
        });
        (members, covers.iter().filter(|&&(_, most)| most >= wall).count())
    }
}
