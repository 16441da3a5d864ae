//! Decides whether anything of a triangle shows. It works on the polygons, not at pixel centres, so
//! that a triangle smaller than a pixel is still there when the picture is enlarged.
//!
//! A piece of the triangle, at first all of it, shows if nothing hides its middle. If something
//! does, that is usually one of a sheet of triangles which hides the whole piece. So the search walks
//! from it to its neighbour across every edge that crosses the piece. If it always finds one, and in
//! front, the piece is hidden. If not, the sheet ends or dips there: the piece is split along that
//! line, and each part is tried in turn.
//!
//! Subtracting one triangle after another gives the same answers, at several times the cost.

use crate::geometry::{Linear, Point, Polygon, Rect};
use crate::grid::{Budget, Grid, Member, select};
use crate::triangle::Triangle;

const NOT_LOOKED_UP: u32 = u32::MAX;
const NO_NEIGHBOUR: u32 = u32::MAX - 1;

pub(crate) struct Search<'a> {
    triangles: &'a [Triangle],
    target: Rect,
    grid: &'a Grid,
    budget: &'a mut Budget,
    /// The triangle across each edge.
    neighbours: Vec<[u32; 3]>,
    /// What hid the last point. The list keeps close triangles together, so it often hides the next.
    last_occluder: u32,
    /// The number of the last walk that reached each triangle.
    last_walk: Vec<u64>,
    walk: u64,
    /// Reached by this walk, and not yet left.
    ahead: Vec<u32>,
    /// Of the triangle in question, and not yet tried.
    pieces: Vec<Polygon>,
    /// Of the piece in question.
    sides: Vec<Linear>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(
        triangles: &'a [Triangle],
        grid: &'a Grid,
        target: Rect,
        budget: &'a mut Budget,
    ) -> Self {
        let neighbours = vec![[NOT_LOOKED_UP; 3]; triangles.len()];
        let last_walk = vec![0; triangles.len()];
        let (last_occluder, walk, ahead, pieces, sides) = Default::default();
        Self {
            triangles,
            target,
            grid,
            budget,
            neighbours,
            last_occluder,
            last_walk,
            walk,
            ahead,
            pieces,
            sides,
        }
    }

    /// Whether anything of one of the triangles shows within the target, or `None` if the budget
    /// runs out.
    pub(crate) fn shows(&mut self, triangle: &Triangle) -> Option<bool> {
        self.pieces.clear();
        if self.target.contains(triangle.bounds) {
            self.pieces.push(triangle.polygon());
        } else {
            self.pieces.extend(triangle.polygon().within(&self.target.sides()));
        }
        while let Some(piece) = self.pieces.pop() {
            self.budget.check()?;
            let Some(occluder) = self.occluder(triangle, piece.middle()) else { return Some(true) };
            let Err(line) = self.walk_from(occluder, triangle, &piece) else { continue };
            match [piece.clipped(line), piece.clipped(-line)] {
                [Some(one), Some(other)] => self.pieces.extend([one, other]),
                // The line only grazes the piece. Taking its middle away is sure to make progress.
                _ => {
                    let cover = self.triangles[occluder as usize].cover(triangle);
                    piece.split(&cover, |rest| self.pieces.push(rest));
                }
            }
        }
        Some(false)
    }

    /// A triangle that hides this point of `triangle`.
    fn occluder(&mut self, triangle: &Triangle, point: Point) -> Option<u32> {
        let on_grid = [point[0] as i32, point[1] as i32];
        let may_hide =
            |other: &Member| other.bounds.holds(on_grid) & (other.nearest <= triangle.farthest);
        let hides = |&index: &u32| self.triangles[index as usize].hides(triangle, point);
        self.budget.spend(Budget::POLYGON);
        if !hides(&self.last_occluder) {
            let members = self.grid.at(on_grid);
            self.budget.spend(members.len());
            self.last_occluder =
                select(members, may_hide).map(|member| member.index).find(hides)?;
        }
        Some(self.last_occluder)
    }

    /// Succeeds if the sheet around `start` hides all of the piece. Otherwise it gives a line along
    /// which the sheet ends, or passes behind.
    fn walk_from(
        &mut self,
        start: u32,
        triangle: &Triangle,
        piece: &Polygon,
    ) -> Result<(), Linear> {
        self.sides.clear();
        self.sides.extend(piece.edges().map(|(from, to)| Linear::edge(from, to).narrowed()));
        self.walk += 1;
        self.ahead.clear();
        self.reach(start);
        while let Some(index) = self.ahead.pop() {
            let other = &self.triangles[index as usize];
            self.budget.spend(Budget::POLYGON);
            if other.farthest >= triangle.nearest {
                let [first, second, third, lead] = other.cover(triangle);
                if piece.shares_area_with(&[-lead, first, second, third]) {
                    return Err(lead);
                }
            }
            let edges = other.edges();
            let mut crossing = piece.straddled(edges) & !self.edges_outside(other);
            while crossing != 0 {
                let edge = crossing.trailing_zeros() as usize;
                crossing &= crossing - 1;
                let neighbour = self.neighbour(index, edge).ok_or(edges[edge])?;
                self.reach(neighbour);
            }
        }
        Ok(())
    }

    /// A bit for each edge of `other` that has both ends outside one side of the piece.
    #[inline]
    fn edges_outside(&self, other: &Triangle) -> u8 {
        let [a, b, c] = other.points();
        self.sides.iter().fold(0, |edges, side| {
            let outside = |corner: Point| u8::from(side.at(corner) <= 0.0);
            let corners = outside(a) | outside(b) << 1 | outside(c) << 2;
            edges | corners & (corners >> 1 | corners << 2)
        })
    }

    #[inline]
    fn reach(&mut self, index: u32) {
        if std::mem::replace(&mut self.last_walk[index as usize], self.walk) != self.walk {
            self.ahead.push(index);
        }
    }

    /// A triangle that has the same edge the other way round, and so lies on its other side.
    #[inline]
    fn neighbour(&mut self, index: u32, edge: usize) -> Option<u32> {
        let known = &mut self.neighbours[index as usize][edge];
        if *known == NOT_LOOKED_UP {
            let corners = self.triangles[index as usize].corners;
            let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
            let shares_it = |&other: &u32| {
                let [a, b, c] = self.triangles[other as usize].corners;
                ((a == to) & (b == from)) | ((b == to) & (c == from)) | ((c == to) & (a == from))
            };
            let middle = [from[0].midpoint(to[0]), from[1].midpoint(to[1])];
            let span = Rect::around([from, to, to]);
            let members = self.grid.at(middle);
            self.budget.spend(members.len());
            let near = select(members, |member| member.bounds.contains(span));
            *known = near.map(|member| member.index).find(shares_it).unwrap_or(NO_NEIGHBOUR);
        }
        Some(*known).filter(|&known| known != NO_NEIGHBOUR)
    }
}
