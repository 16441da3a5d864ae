//! The weights of a triangle's corners that give a point on it.
//!
//! They are taken in space, from the whole triangle, so they are right in perspective and clipping
//! does not show. The point is the one that the pixel's own depth gives. Snapping lets that lie just
//! outside the triangle, and then the triangle's closest point stands in for it, so that no weight
//! is negative. But on a face seen edge-on, a small step on the screen is a long one in space. Where
//! the closest point is too far off to stand in, a weight is left a little below zero.
//!
//! The point is split into a part along the first edge and a part across it (Gram-Schmidt). On a
//! needle that keeps the weights' errors in step, so that they still lead back to the point.

use super::light::edge_scale;
use super::ring::Seen;
use crate::lanes::{Floats, Lanes, Mask, Vector, each, three};
use crate::pipeline::geometry::transform::{Vectors, inner};
use crate::rule::BARYCENTRIC_SLACK;

/// One lane of a [`Basis`], as rows of four words. Only a point outside its triangle needs the last.
pub(super) type BasisRows = [[f32; 4]; 5];

/// A triangle in each lane, set up for any number of points.
#[derive(Clone, Copy)]
pub(super) struct Basis<L: Vector> {
    /// The first corner.
    origin: Vectors<L>,
    /// The power of two that the rest is scaled by, so that no square overflows.
    scale: Floats<L>,
    /// The edges to the second and third corners.
    to_b: Vectors<L>,
    to_c: Vectors<L>,
    per_square: Floats<L>,
    /// `to_c`, as a multiple of `to_b` and a part across that.
    c_along: Floats<L>,
    c_across: Vectors<L>,
    per_square_across: Floats<L>,
}

impl<L: Vector> Basis<L> {
    #[inline(always)]
    pub(super) fn new([origin, b, c]: [Vectors<L>; 3]) -> Self {
        let edges = each!(end in [b, c] => three!(axis => end[axis] - origin[axis]));
        let (scale, one) = (edge_scale(edges), origin[0].lanes.splat(1.0));
        let [to_b, to_c] = each!(edge in [0, 1] => three!(axis => edges[edge][axis] * scale));
        let per_square = one / inner(to_b, to_b);
        let c_along = inner(to_c, to_b) * per_square;
        let c_across = step_back(to_c, to_b, c_along);
        let per_square_across = one / inner(c_across, c_across);
        Self { origin, scale, to_b, to_c, per_square, c_along, c_across, per_square_across }
    }

    /// Writes each lane to its `rows`.
    #[inline(always)]
    pub(super) fn store(&self, rows: &mut [BasisRows]) {
        let Self { origin, scale, to_b, to_c, per_square, c_along, c_across, per_square_across } =
            *self;
        let columns = [
            (origin, scale),
            (to_b, per_square),
            (c_across, per_square_across),
            ([c_along; 3], c_along),
            (to_c, scale),
        ];
        each!(row in [0, 1, 2, 3, 4] => {
            let ([x, y, z], w) = columns[row];
            scale.lanes.columns_to_rows(
                [x, y, z, w],
                #[inline(always)]
                |lane, words| rows[lane][row] = bytemuck::cast(words),
            )
        });
    }

    /// The weights for `points`. Only the lanes that are `wanted` need be right.
    #[inline(always)]
    pub(super) fn weights(&self, points: Vectors<L>, wanted: Mask<L>) -> Vectors<L> {
        let to_point = three!(axis => (points[axis] - self.origin[axis]) * self.scale);
        let along = inner(to_point, self.to_b) * self.per_square;
        let across = step_back(to_point, self.to_b, along);
        let of_c = inner(across, self.c_across) * self.per_square_across;
        let of_b = along - of_c * self.c_along;
        let of_a = (along.lanes.splat(1.0) - of_b) - of_c;

        let is_inside = of_a.ge(0.0) & of_b.ge(0.0) & of_c.ge(0.0);
        // Adding zero turns -0 into 0.
        let weights = each!(weight in [of_a, of_b, of_c] => weight + 0.0);
        if !(wanted & !is_inside).any() {
            return weights;
        }
        let (square_distance, on_outline) = self.closest_on_outline(to_point);
        let slack = points[2] * self.scale * BARYCENTRIC_SLACK;
        let is_bounded = of_a.ge(-1.0) & of_b.ge(-1.0) & of_c.ge(-1.0);
        let is_kept = is_inside | (is_bounded & square_distance.gt(slack * slack));
        three!(corner => weights[corner].when(is_kept, on_outline[corner]))
    }

    /// The square of the distance to the outline's closest point, and that point's weights.
    #[inline(always)]
    fn closest_on_outline(&self, to_point: Vectors<L>) -> (Floats<L>, Vectors<L>) {
        let (zero, one) = (self.scale.lanes.splat(0.0), self.scale.lanes.splat(1.0));
        let [b_to_c, from_b] =
            each!(end in [self.to_c, to_point] => step_back(end, self.to_b, one));
        // For each edge: the square of the distance to it, and how far along it that is.
        let [ab, ac, bc] = each!(case in [(self.to_b, to_point), (self.to_c, to_point), (b_to_c, from_b)] => {
            let (edge, to_point) = case;
            let share = (inner(to_point, edge) / inner(edge, edge)).max(0.0).min(1.0);
            let miss = step_back(to_point, edge, share);
            (inner(miss, miss), share)
        });
        let (mut least, mut weights) = (ab.0, [one - ab.1, ab.1, zero]);
        for (distance, other) in
            [(ac.0, [one - ac.1, zero, ac.1]), (bc.0, [zero, one - bc.1, bc.1])]
        {
            let is_closer = distance.lt(least);
            weights = three!(corner => other[corner].when(is_closer, weights[corner]));
            least = distance.when(is_closer, least);
        }
        (least, weights)
    }
}

impl<L: Lanes> Basis<L> {
    #[inline(always)]
    pub(super) fn load(lanes: L, seen: Seen<BasisRows>) -> Self {
        let [
            (origin, scale),
            (to_b, per_square),
            (c_across, per_square_across),
            ([c_along, ..], _),
            (to_c, _),
        ] = each!(row in [0, 1, 2, 3, 4] => {
            let [x, y, z, w] = seen.load(lanes, |rows| rows[row]);
            ([x, y, z], w)
        });
        Self { origin, scale, to_b, to_c, per_square, c_along, c_across, per_square_across }
    }
}

/// `from - by * times`.
#[inline(always)]
fn step_back<L: Vector>(from: Vectors<L>, by: Vectors<L>, times: Floats<L>) -> Vectors<L> {
    three!(axis => from[axis] - by[axis] * times)
}
