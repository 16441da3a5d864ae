//! Decides what shows, and what is in front of what, where long thin triangles defeat the grid.
//!
//! Each triangle of a cone's base lies behind thousands of its sides, so a walk over the sheet in
//! front takes quadratic time. But the number of triangles in front of a point changes only where
//! the point crosses a *contour*: an edge with no triangle on its other side, or a line along which
//! a surface passes through the point's own. So if something hides the middle of a piece, and no
//! contour crosses the piece, all of it is hidden. That takes three searches of a [`Tree`], however
//! many triangles do the hiding. The count is Appel's quantitative invisibility.
//!
//! To drop a hidden triangle only saves space. So the searches have an allowance, and a triangle
//! that uses it up is kept, to be painted over or cut away like any other.

use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};

use smallvec::SmallVec;

use crate::geometry::{GridPoint, Linear, Point, Polygon, Rect};
use crate::tree::{HalfSpace, Needle, Tree, Vertex};
use crate::triangle::Triangle;

/// The steps that each triangle adds to the allowance. A cone uses less than half of them.
const STEPS_PER_TRIANGLE: u64 = 1024;
/// How far within a piece a search stays, in units, so that it finds none of what only touches it.
const INSET: f64 = 1e-3;
/// An occluder that hides this share of a piece is simply taken out of it, which needs no search.
const LARGE_SHARE: f64 = 1.0 / 16.0;

/// A corner on the grid, and the bits of its depth.
type Corner = (GridPoint, u32);

pub(crate) struct Contours<'a> {
    triangles: &'a [Triangle],
    target: Rect,
    /// Whether an earlier triangle has the same corners, and so wins everywhere.
    is_copy: Vec<bool>,
    surfaces: Tree,
    /// The edges with no triangle on their other side.
    borders: Vec<[Vertex; 2]>,
    border_tree: Tree,
    steps: u64,
    allowance: u64,
}

impl<'a> Contours<'a> {
    pub(crate) fn new(triangles: &'a [Triangle], target: Rect) -> Self {
        let is_copy = copies(triangles);
        let originals = || (0..).zip(triangles).filter(|&(index, _)| !is_copy[index as usize]);
        let surfaces = tree_of(originals());
        let borders = borders(originals().map(|(_, triangle)| triangle));
        let needle =
            |(item, &[head, tail]): (u32, &[Vertex; 2])| Needle { head, tail: [tail; 2], item };
        let border_tree = Tree::new((0..).zip(&borders).map(needle).collect());
        Self { triangles, target, is_copy, surfaces, borders, border_tree, steps: 0, allowance: 0 }
    }

    /// False only if nothing of the triangle shows within the target.
    pub(crate) fn may_show(&mut self, index: usize) -> bool {
        if self.is_copy[index] {
            return false;
        }
        self.allowance = self.allowance.max(self.steps) + STEPS_PER_TRIANGLE;
        let triangle = &self.triangles[index];
        let mut pieces = Vec::from_iter(triangle.polygon().within(&self.target.sides()));
        while let Some(piece) = pieces.pop() {
            let Some(occluder) = self.occluder(triangle, piece.middle()) else { return true };
            if self.steps > self.allowance {
                return true;
            }
            let cover = occluder.cover(triangle);
            let hidden_area = piece.clone().within(&cover).map_or(0.0, |hidden| hidden.area());
            if hidden_area < LARGE_SHARE * piece.area() {
                let Some(line) = self.contour_across(triangle, &piece) else { continue };
                if let [Some(one), Some(other)] = [piece.clipped(line), piece.clipped(-line)] {
                    pieces.extend([one, other]);
                    continue;
                }
            }
            piece.split(&cover, |rest| pieces.push(rest));
        }
        false
    }

    /// A triangle that hides this point of `triangle`.
    fn occluder(&mut self, triangle: &Triangle, point @ [x, y]: Point) -> Option<&'a Triangle> {
        let [left, right, top, bottom] = box_around([point].into_iter());
        let depth = Slab::of(triangle).front();
        let level = Linear { a: 0.0, b: 0.0, c: depth.screen.at([x, y]) };
        let region = [left, right, top, bottom, HalfSpace { screen: level, ..depth }];
        self.surfaces.search(&region, u32::MAX, &mut self.steps, |index| {
            let other = &self.triangles[index as usize];
            if other.hides(triangle, point) { Break(other) } else { Continue(()) }
        })
    }

    /// The line of a contour that crosses the piece, if there is one.
    fn contour_across(&mut self, triangle: &Triangle, piece: &Polygon) -> Option<Linear> {
        let slab = Slab::of(triangle);
        let mut region = in_front_of(piece, slab);
        let border = self.border_tree.search(&region, u32::MAX, &mut self.steps, |index| {
            let [from, to] = self.borders[index as usize];
            let line = Linear::edge([from[0], from[1]], [to[0], to[1]]);
            if HalfSpace::all_reach(&region, from, to) { Break(line) } else { Continue(()) }
        });
        region.push(slab.back());
        border.or_else(|| {
            self.surfaces.search(&region, u32::MAX, &mut self.steps, |index| {
                let other = &self.triangles[index as usize];
                let plane = other.plane();
                let touches = !std::ptr::eq(other, triangle)
                    && other.polygon().meets(region.iter().map(|side| side.on(plane)));
                if touches { Break(other.lead_over(triangle)) } else { Continue(()) }
            })
        })
    }
}

/// Some triangles in the order of painting, for finding those that are painted too early.
pub(crate) struct Painted(Tree);

impl Painted {
    pub(crate) fn new<'a>(in_order: impl Iterator<Item = &'a Triangle>) -> Self {
        Self(tree_of((0..).zip(in_order)))
    }

    /// Visits the place of each triangle before `place` that hides part of this one, and of some others.
    pub(crate) fn before(&self, triangle: &Triangle, place: u32, mut visit: impl FnMut(u32)) {
        let region = in_front_of(&triangle.polygon(), Slab::of(triangle));
        self.0.search::<()>(&region, place, &mut 0, |earlier| {
            visit(earlier);
            Continue(())
        });
    }
}

fn tree_of<'a>(triangles: impl Iterator<Item = (u32, &'a Triangle)>) -> Tree {
    let needles =
        |(item, triangle): (u32, &Triangle)| Needle::of_triangle(triangle.vertices(), item);
    Tree::new(triangles.flat_map(needles).collect())
}

/// A triangle's plane, thickened by what rounding can do to it.
#[derive(Clone, Copy)]
struct Slab {
    plane: Linear,
    thickness: f64,
}

impl Slab {
    fn of(triangle: &Triangle) -> Self {
        let plane @ Linear { a, b, c } = triangle.plane();
        let Rect { min, max } = triangle.bounds;
        let [x, y] = [0, 1].map(|axis| f64::from(min[axis].abs().max(max[axis].abs())));
        Self { plane, thickness: 16.0 * f64::EPSILON * (a.abs() * x + b.abs() * y + c.abs()) }
    }

    /// It, and all that is nearer.
    fn front(self) -> HalfSpace {
        HalfSpace {
            screen: Linear { c: self.thickness - self.plane.c, ..-self.plane },
            nearness: 1.0,
        }
    }

    /// It, and all that is farther.
    fn back(self) -> HalfSpace {
        HalfSpace {
            screen: Linear { c: self.thickness + self.plane.c, ..self.plane },
            nearness: -1.0,
        }
    }
}

/// The space between a piece and the eye. Its box is there for the sake of a sharp piece, whose own
/// sides part too slowly beyond its tip to exclude much.
fn in_front_of(piece: &Polygon, slab: Slab) -> SmallVec<[HalfSpace; 12]> {
    let side =
        |(from, to)| HalfSpace { screen: Linear::edge(from, to).inset(INSET), nearness: 0.0 };
    let corners = piece.edges().map(|(corner, _)| corner);
    piece.edges().map(side).chain([slab.front()]).chain(box_around(corners)).collect()
}

fn box_around(points: impl Iterator<Item = Point> + Clone) -> [HalfSpace; 4] {
    [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(a, b)| {
        let c = points.clone().map(|[x, y]| -(a * x + b * y)).fold(f64::MIN, f64::max);
        HalfSpace { screen: Linear { a, b, c }, nearness: 0.0 }
    })
}

fn corners(triangle: &Triangle) -> [Corner; 3] {
    [0, 1, 2].map(|k| (triangle.corners[k], triangle.depth[k].to_bits()))
}

fn copies(triangles: &[Triangle]) -> Vec<bool> {
    let mut seen = HashSet::with_capacity(triangles.len());
    let sorted = |mut corners: [Corner; 3]| {
        corners.sort_unstable();
        corners
    };
    triangles.iter().map(|triangle| !seen.insert(sorted(corners(triangle)))).collect()
}

/// The edges that are not run along equally often each way. All triangles are wound alike, so two
/// that run along an edge in opposite ways lie on its two sides.
fn borders<'a>(triangles: impl Iterator<Item = &'a Triangle>) -> Vec<[Vertex; 2]> {
    let mut edges = Vec::new();
    for triangle in triangles {
        let corners = corners(triangle);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let (ends, way) =
                if corners[from] < corners[to] { ([from, to], 1) } else { ([to, from], -1) };
            edges.push((ends.map(|end| corners[end]), way, triangle));
        }
    }
    edges.sort_unstable_by_key(|&(ends, ..)| ends);
    let unmatched = edges
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.iter().map(|&(_, way, _)| way).sum::<i32>() != 0);
    unmatched
        .map(|same| {
            let (ends, _, triangle) = same[0];
            ends.map(|([x, y], depth)| {
                [x.into(), y.into(), triangle.nearness_of(f32::from_bits(depth))]
            })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use trilane_api::DrawList;

    use super::*;
    use crate::grid::{Budget, Grid};
    use crate::visibility::Search;

    const SIDE: u32 = 1000;

    fn snapped(corners: &[[[f32; 3]; 3]]) -> Vec<Triangle> {
        let column = |axis: usize, k: usize| Vec::from_iter(corners.iter().map(|at| at[k][axis]));
        let columns = [0, 1, 2].map(|axis| [0, 1, 2].map(|k| column(axis, k)));
        let [x, y, depth] = columns.each_ref().map(|all| all.each_ref().map(Vec::as_slice));
        let (width, height, luma) = (SIDE, SIDE, depth);
        Triangle::all(&DrawList { width, height, x, y, depth, luma, ..DrawList::default() }, &[])
    }

    /// The sides and the base of a cone that is seen from a little above.
    fn cone(segments: u32, [x, y, z]: [f32; 3]) -> Vec<[[f32; 3]; 3]> {
        let rim = |step: u32| {
            let (sin, cos) = libm::sincosf(TAU * (step % segments) as f32 / segments as f32);
            [x + 300.0 * cos, y + 100.0 * sin, z - sin]
        };
        let hubs = [[x, y - 500.0, z - 0.5], [x, y, z]];
        (0..segments).flat_map(|step| hubs.map(|hub| [hub, rim(step), rim(step + 1)])).collect()
    }

    #[test]
    fn the_steps_for_each_triangle_of_a_cone_hardly_grow_with_their_number() {
        let [few, many] = [1000, 16_000].map(|segments| {
            let triangles = snapped(&cone(segments, [500.0, 700.0, 5.0]));
            let mut contours = Contours::new(&triangles, Rect::of_pixels(SIDE, SIDE));
            let shown = (0..triangles.len()).filter(|&index| contours.may_show(index)).count();
            assert!(shown < triangles.len() * 3 / 10, "{shown} of {segments} sides show");
            contours.steps / triangles.len() as u64
        });
        assert!(many < 2 * few && many < STEPS_PER_TRIANGLE / 2, "{few} and {many}");
    }

    #[test]
    fn contours_and_the_walk_agree_on_cones_that_run_into_each_other() {
        let target = Rect::of_pixels(SIDE, SIDE);
        for shift in [0.0, 7.0, 60.0, 250.0, 600.0] {
            let mut corners = cone(90, [500.0, 700.0, 5.0]);
            corners.extend(cone(70, [500.0 + shift, 700.0 - shift / 2.0, 5.0 + shift / 400.0]));
            corners.extend(cone(50, [480.0, 650.0, 9.0]));
            corners.remove(51);
            let triangles = snapped(&corners);
            let (grid, mut budget) =
                (Grid::new(&triangles, target), Budget::for_triangles(1 << 20));
            let mut search = Search::new(&triangles, &grid, target, &mut budget);
            let mut contours = Contours::new(&triangles, target);
            contours.allowance = u64::MAX / 2;
            for (index, triangle) in triangles.iter().enumerate() {
                assert_eq!(
                    Some(contours.may_show(index)),
                    search.shows(triangle),
                    "{shift}: {index}"
                );
            }
        }
    }
}
