//! Finds the triangles or edges that reach into a convex region, however long and thin they are.
//!
//! Space here is `(x, y, nearness)`, in which triangles are flat. A box around a long diagonal
//! triangle is nearly all empty, and the boxes of a fan all hold its apex, so neither a grid nor a
//! tree of plain boxes can tell such triangles apart.
//!
//! So a triangle is taken as a *needle*: the sweep from one corner, its head, to the short edge
//! opposite, its tail. A node has one box around its needles' heads and another around their tails.
//! At the share `t` of the way along, each needle lies in the same blend of those two boxes. The
//! most that a linear function reaches over that blend is linear in `t`, so each half-space of a
//! region allows one interval of `t`. If the intervals have nothing in common, the node is passed
//! over. This is the slab test of a ray against a box, with the boxes as the ray.

use std::ops::{ControlFlow, Range};

use smallvec::SmallVec;

use crate::geometry::{Linear, Point};

const NEEDLES_PER_LEAF: usize = 4;

/// `x`, `y` and nearness.
pub(crate) type Vertex = [f64; 3];

#[derive(Clone, Copy)]
pub(crate) struct Needle {
    pub(crate) head: Vertex,
    pub(crate) tail: [Vertex; 2],
    /// What it stands for. A search can keep to the items below some number.
    pub(crate) item: u32,
}

impl Needle {
    /// Needles that make up a triangle. A blunt one has no short edge, so it is cut across in two.
    pub(crate) fn of_triangle(corners: [Vertex; 3], item: u32) -> SmallVec<[Self; 2]> {
        let step = |from: Vertex, to: Vertex| [to[0] - from[0], to[1] - from[1]];
        let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1];
        let opposite = |k: usize| step(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        let mut order = [0, 1, 2];
        order.sort_by_key(|&k| dot(opposite(k), opposite(k)) as u64);
        let [sharpest, other, bluntest] = order.map(|k| corners[k]);
        let longest = step(sharpest, other);
        let share = dot(step(sharpest, bluntest), longest) / dot(longest, longest);
        if share > 0.99 {
            return SmallVec::from_slice(&[Self { head: sharpest, tail: [other, bluntest], item }]);
        }
        let foot = [0, 1, 2].map(|axis| sharpest[axis] + share * (other[axis] - sharpest[axis]));
        [sharpest, other].map(|head| Self { head, tail: [foot, bluntest], item }).into()
    }

    /// The six numbers that needles are sorted into nodes by.
    fn coordinate(&self, which: usize) -> f64 {
        let axis = which % 3;
        if which < 3 { self.head[axis] } else { self.tail[0][axis].midpoint(self.tail[1][axis]) }
    }
}

/// Where `screen(x, y) + nearness * q` is not negative.
#[derive(Clone, Copy)]
pub(crate) struct HalfSpace {
    pub(crate) screen: Linear,
    pub(crate) nearness: f64,
}

impl HalfSpace {
    /// The half-plane in which a plane of nearness is within it.
    pub(crate) fn on(self, plane: Linear) -> Linear {
        let [a, b, c] = [plane.a, plane.b, plane.c].map(|term| -self.nearness * term);
        self.screen - Linear { a, b, c }
    }

    /// Whether some point of a segment is within all of them.
    pub(crate) fn all_reach(region: &[Self], from: Vertex, to: Vertex) -> bool {
        let [heads, tails] = [from, to].map(|end| Bounds { min: end, max: end });
        sweep_may_reach(&heads, &tails, region)
    }
}

#[derive(Clone, Copy)]
struct Bounds {
    min: Vertex,
    max: Vertex,
}

impl Bounds {
    fn around(vertices: impl Iterator<Item = Vertex>) -> Self {
        let empty = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };
        vertices.fold(empty, |Self { min, max }, [x, y, q]| Self {
            min: [min[0].min(x), min[1].min(y), min[2].min(q)],
            max: [max[0].max(x), max[1].max(y), max[2].max(q)],
        })
    }

    /// The most that the half-space's function reaches in the box.
    #[inline]
    fn reach(&self, HalfSpace { screen, nearness }: &HalfSpace) -> f64 {
        let most = |factor: f64, axis: usize| {
            let (a, b) = (factor * self.min[axis], factor * self.max[axis]);
            if a > b { a } else { b }
        };
        most(screen.a, 0) + most(screen.b, 1) + screen.c + most(*nearness, 2)
    }
}

struct Node {
    heads: Bounds,
    tails: Bounds,
    least_item: u32,
    needles: Range<usize>,
    /// The node after its last descendant. Its first child, if it has one, comes right after it.
    skip: usize,
}

#[inline]
fn sweep_may_reach(heads: &Bounds, tails: &Bounds, region: &[HalfSpace]) -> bool {
    let (mut from, mut to) = (0.0, 1.0);
    for side in region {
        let (head, tail) = (heads.reach(side), tails.reach(side));
        let crossing = head / (head - tail);
        from = if (head < 0.0) & (crossing > from) { crossing } else { from };
        to = if (tail < 0.0) & (crossing < to) { crossing } else { to };
        if (head < 0.0) & (tail < 0.0) | (from > to) {
            return false;
        }
    }
    true
}

pub(crate) struct Tree {
    /// Depth first, with the nearer child first where they were parted by nearness.
    nodes: Vec<Node>,
    needles: Vec<Needle>,
}

impl Tree {
    pub(crate) fn new(needles: Vec<Needle>) -> Self {
        let ends = needles.iter().flat_map(|needle| [needle.head, needle.tail[0]]);
        let Bounds { min, max } = Bounds::around(ends);
        // Nearness has a unit of its own, so its whole range is made to count as the picture's.
        let per_nearness = (max[0] - min[0]).max(max[1] - min[1]) / (max[2] - min[2]);
        let mut tree = Self { nodes: Vec::new(), needles };
        let scales = [1.0, 1.0, if per_nearness.is_finite() { per_nearness } else { 0.0 }];
        tree.grow(0..tree.needles.len(), scales);
        tree
    }

    /// Adds a node and its descendants, parting needles in the middle of their widest coordinate.
    fn grow(&mut self, range: Range<usize>, scales: [f64; 3]) {
        let (place, needles) = (self.nodes.len(), &mut self.needles[range.clone()]);
        self.nodes.push(Node {
            heads: Bounds::around(needles.iter().map(|needle| needle.head)),
            tails: Bounds::around(needles.iter().flat_map(|needle| needle.tail)),
            least_item: needles.iter().map(|needle| needle.item).min().unwrap_or(u32::MAX),
            needles: range.clone(),
            skip: 0,
        });
        if needles.len() > NEEDLES_PER_LEAF {
            let middles = needles.iter().map(|needle| [3, 4, 5].map(|k| needle.coordinate(k)));
            let ends = [self.nodes[place].heads, Bounds::around(middles)];
            let span =
                |which: usize| (ends[which / 3].min[which % 3], ends[which / 3].max[which % 3]);
            let width = |which: usize| (span(which).1 - span(which).0) * scales[which % 3];
            let widest = (0..6).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
            let middle = span(widest).0.midpoint(span(widest).1);
            let is_low = |needle: &Needle| needle.coordinate(widest) <= middle;
            needles.sort_by_key(is_low);
            let parting = range.start + needles.partition_point(|needle| !is_low(needle));
            if range.start < parting && parting < range.end {
                self.grow(range.start..parting, scales);
                self.grow(parting..range.end, scales);
            }
        }
        self.nodes[place].skip = self.nodes.len();
    }

    /// Visits each item below `limit` that reaches into the region, and some others, until `visit`
    /// breaks off. An item with two needles may come twice. Each node and item adds one to `steps`.
    pub(crate) fn search<T>(
        &self,
        region: &[HalfSpace],
        limit: u32,
        steps: &mut u64,
        mut visit: impl FnMut(u32) -> ControlFlow<T>,
    ) -> Option<T> {
        let mut place = 0;
        while let Some(node) = self.nodes.get(place) {
            *steps += 1;
            if node.least_item >= limit || !sweep_may_reach(&node.heads, &node.tails, region) {
                place = node.skip;
                continue;
            }
            place += 1;
            if node.skip == place {
                *steps += node.needles.len() as u64;
                let items = self.needles[node.needles.clone()].iter().map(|needle| needle.item);
                let found = items.filter(|&item| item < limit).try_for_each(&mut visit);
                if found.is_break() {
                    return found.break_value();
                }
            }
        }
        None
    }
}
