//! Triangulation in n log n time, by the plane sweep of Hertel and Mehlhorn.
//!
//! The outline runs anticlockwise, as a ring of linked corners. A line sweeps it from left to right,
//! and meets the inside in strips, each above a side that runs to the right. What is left of the
//! ring behind the line is one hollow chain for each strip. A new corner cuts off every ear that it
//! completes on the chains beside it, which keeps them hollow. A corner that points left into a strip
//! is first joined to the strip's latest corner, which it can always see, and that splits the ring.
//!
//! Each cut takes a triangle off the ring, so the signed triangles add up to the outline whatever
//! its shape. They cover it exactly if none is turned over, and that is checked at the end.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use trilane::glam::DVec2;

use super::turn;

/// Puts the n - 2 triangles of an outline in `indices`, or returns `None` if it crosses itself.
pub(super) fn triangulate(outline: &[[f64; 2]], indices: &mut Vec<u32>) -> Option<()> {
    /// The share of the area that may be turned over, for rounding.
    const TOLERANCE: f64 = 1e-9;
    indices.clear();
    let point = |corner: u32| DVec2::from(outline[corner as usize]);
    let corners = without_straight_corners(outline, indices);
    let count = corners.len();
    let node = |(i, &corner): (usize, &u32)| Node {
        corner,
        point: point(corner),
        links: [(i + count - 1) % count, (i + 1) % count],
        state: State::Ahead,
    };
    let nodes = corners.iter().enumerate().map(node).collect();
    let mut sweep = Sweep { nodes, strips: BTreeMap::new(), indices };
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| left_first(point(corners[a]), point(corners[b])));
    for i in order {
        let around = [(i + count - 1) % count, i, (i + 1) % count];
        sweep.visit(i, around.map(|i| point(corners[i])))?;
    }
    let areas = indices.as_chunks::<3>().0.iter().map(|triangle| turn(triangle.map(point)));
    let (net, turned) = areas.fold((0.0, 0.0), |(net, turned), a| (net + a, turned - a.min(0.0)));
    (indices.len() == 3 * (outline.len() - 2) && turned <= TOLERANCE * net).then_some(())
}

/// Cuts off repeated corners, spikes and corners on a straight side, as triangles of no area.
fn without_straight_corners(outline: &[[f64; 2]], indices: &mut Vec<u32>) -> Vec<u32> {
    let mut cut_if_straight = |triangle: [u32; 3]| {
        let is_straight = turn(triangle.map(|corner| outline[corner as usize].into())) == 0.0;
        indices.extend(triangle.iter().filter(|_| is_straight));
        is_straight
    };
    let mut kept = Vec::new();
    for corner in 0..outline.len() as u32 {
        while matches!(kept[..], [.., a, b] if cut_if_straight([a, b, corner])) {
            kept.pop();
        }
        kept.push(corner);
    }
    // The same, where the end meets the start.
    let mut ring = &kept[..];
    loop {
        ring = match *ring {
            [first, .., a, b] if cut_if_straight([a, b, first]) => &ring[..ring.len() - 1],
            [a, b, .., last] if cut_if_straight([last, a, b]) => &ring[1..],
            _ => return ring.to_vec(),
        };
    }
}

/// The order of the sweep. Its line leans ever so slightly, so that no side is parallel to it.
fn left_first(a: DVec2, b: DVec2) -> Ordering {
    a.to_array().partial_cmp(&b.to_array()).unwrap_or(Ordering::Equal)
}

/// A side that runs to the right. Those that the line meets are ordered from the bottom up.
#[derive(Clone, Copy, PartialEq)]
struct Side([DVec2; 2]);

impl Ord for Side {
    fn cmp(&self, other: &Self) -> Ordering {
        let ([from, to], [other_from, other_to]) = (self.0, other.0);
        if left_first(from, other_from).is_lt() {
            return other.cmp(self).reverse();
        }
        let height = |point| turn([other_from, other_to, point]).partial_cmp(&0.0);
        [from, to].into_iter().filter_map(height).fold(Ordering::Equal, Ordering::then)
    }
}

impl PartialOrd for Side {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Eq for Side {}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ahead,
    Behind,
    CutOff,
}

const PREVIOUS: usize = 0;
const NEXT: usize = 1;

#[derive(Clone, Copy)]
struct Node {
    corner: u32,
    point: DVec2,
    links: [usize; 2],
    state: State,
}

struct Sweep<'a> {
    nodes: Vec<Node>,
    /// The latest node of each strip, by the side below it.
    strips: BTreeMap<Side, usize>,
    indices: &'a mut Vec<u32>,
}

impl Sweep<'_> {
    fn visit(&mut self, node: usize, [before, here, after]: [DVec2; 3]) -> Option<()> {
        self.nodes[node].state = State::Behind;
        let [arrives, leaves] =
            [(before, here), (here, after)].map(|(a, b)| left_first(a, b).is_lt());
        let is_convex = turn([before, here, after]) > 0.0;
        // The corner as the strip above it has it.
        let mut upper = node;
        if arrives {
            self.strips.remove(&Side([before, here]))?;
        }
        let has_strip_below = if arrives == leaves { !arrives } else { !is_convex };
        if has_strip_below {
            let (_, latest) = self.strips.range_mut(..Side([here, here])).next_back()?;
            let latest = std::mem::replace(latest, node);
            if leaves {
                upper = self.split(latest, node)?;
            }
        }
        self.cut_ears(upper, PREVIOUS, false);
        self.cut_ears(node, NEXT, arrives && !leaves && is_convex);
        if leaves {
            self.strips.insert(Side([here, after]), upper);
        }
        Some(())
    }

    /// Joins two nodes. They stay in the lower ring, and the copy of `node` in the upper is returned.
    fn split(&mut self, latest: usize, node: usize) -> Option<usize> {
        let copies = [self.nodes[latest], self.nodes[node]];
        if copies[0].state == State::CutOff {
            return None;
        }
        let (latest_copy, node_copy) = (self.nodes.len(), self.nodes.len() + 1);
        self.nodes.extend(copies);
        self.link(copies[0].links[PREVIOUS], latest_copy);
        self.link(latest_copy, node_copy);
        self.link(node_copy, copies[1].links[NEXT]);
        self.link(node, latest);
        Some(node_copy)
    }

    fn link(&mut self, from: usize, to: usize) {
        self.nodes[from].links[NEXT] = to;
        self.nodes[to].links[PREVIOUS] = from;
    }

    /// Cuts ears off the chain on one side of a node. The last node of a ring takes all that is left.
    fn cut_ears(&mut self, node: usize, side: usize, is_last: bool) {
        loop {
            let tip = self.nodes[node].links[side];
            let far = self.nodes[tip].links[side];
            let ear = if side == NEXT { [node, tip, far] } else { [far, tip, node] };
            let nodes = ear.map(|i| self.nodes[i]);
            let is_behind = far != node && nodes.iter().all(|node| node.state == State::Behind);
            if !is_behind || !is_last && turn(nodes.map(|node| node.point)) <= 0.0 {
                return;
            }
            self.indices.extend(nodes.map(|node| node.corner));
            self.nodes[tip].state = State::CutOff;
            self.link(ear[0], ear[2]);
        }
    }
}
