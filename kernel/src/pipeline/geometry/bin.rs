//! Hands groups, clusters and stored triangles to the tiles that they touch.
//!
//! The work before the tiles is cut into jobs, each with bins of its own. A job's share is fixed,
//! whichever thread takes it, so its memory stops growing once a frame has been seen.

use std::ops::Range;

use super::columns::MAX_COLUMNS;
use super::transform::range;
use crate::DrawList;
use crate::lanes::{LANES, Lanes, Line, each, first_lanes, set_bits, three};
use crate::pipeline::frame::Instance;
use crate::pipeline::tile::grid::Grid;
use crate::pipeline::tile::rect::{Rect, pixels_under};
use crate::rule::{LensPlane, Screen};
use crate::sort::counting_sort;

/// A group or a cluster of one object.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub object: u32,
    pub group: u32,
    pub part: Part,
    /// None of its triangles is nearer than this.
    pub depth: f32,
    pub rect: Rect,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Part {
    #[default]
    Group,
    Cluster {
        lane: u8,
        /// Whether some of its triangles were clipped, and are drawn from [`Job::pieces`].
        is_cut: bool,
    },
}

impl Node {
    #[inline(always)]
    pub(crate) fn new(instance: Instance, group: usize, part: Part, depth: f32) -> Self {
        Self {
            object: instance.index as u32,
            group: group as u32,
            part,
            depth,
            rect: Rect::default(),
        }
    }
}

/// What says which tiles a rectangle of a screen touches.
#[derive(Clone, Copy)]
pub(crate) struct Tiling<'a> {
    pub grid: &'a Grid,
    pub screen: &'a Screen,
    /// With this, the boxes around the tiles' samples say it.
    pub lens: Option<&'a LensPlane>,
}

/// For each tile, the indices of the things that touch it, in the order that they were added.
#[derive(Default)]
pub(crate) struct Bins {
    /// A tile and an index.
    added: Vec<[u32; 2]>,
    sorted: Vec<u32>,
    /// Where each tile's run in `sorted` starts.
    starts: Vec<u32>,
}

impl Bins {
    #[inline(always)]
    fn add<L: Lanes>(&mut self, lanes: L, tiling: Tiling, index: usize, rect: Rect) {
        let Tiling { grid, screen, lens } = tiling;
        debug_assert!(!rect.is_empty());
        debug_assert!(rect.right <= screen.size.width && rect.bottom <= screen.size.height);
        let Some(lens) = lens else {
            let (columns, rows) = grid.tiles_under(rect);
            for row in rows {
                for column in columns.clone() {
                    self.added.push([row * grid.columns + column, index as u32]);
                }
            }
            return;
        };
        let rect = rect.on_plane(screen);
        for (first_row, rows) in (0..).step_by(LANES).zip(&lens.rows) {
            for row in set_bits(rows.meeting(lanes, rect)).map(|lane| first_row + lane) {
                let firsts = (row * grid.columns as usize..).step_by(LANES);
                for (first, tiles) in firsts.zip(&lens.columns[row]) {
                    for lane in set_bits(tiles.meeting(lanes, rect)) {
                        self.added.push([(first + lane) as u32, index as u32]);
                    }
                }
            }
        }
    }

    fn sort(&mut self, grid: &Grid) {
        self.sorted.resize(self.added.len(), 0);
        self.starts.clear();
        self.starts.resize(grid.len() + 1, 0);
        let entries = self.added.iter().map(|&[tile, index]| (tile as usize, index));
        counting_sort(entries, &mut self.starts, &mut self.sorted);
        self.added.clear();
    }

    /// Adds to `counts` how many each tile has.
    pub(crate) fn count_into(&self, counts: &mut [u32]) {
        if !self.sorted.is_empty() {
            let ends = self.starts.iter().zip(&self.starts[1..]);
            counts.iter_mut().zip(ends).for_each(|(count, (start, end))| *count += end - start);
        }
    }

    #[inline(always)]
    pub(crate) fn of(&self, tile: usize) -> &[u32] {
        if self.sorted.is_empty() {
            return &[];
        }
        &self.sorted[self.starts[tile] as usize..self.starts[tile + 1] as usize]
    }
}

/// What one job found.
#[derive(Default)]
pub(crate) struct Job {
    pub nodes: Vec<Node>,
    pub node_bins: Bins,
    /// The pieces of clipped triangles, or a part of a draw list that is being made.
    pub pieces: [Vec<u32>; MAX_COLUMNS],
    pub row_bins: Bins,
}

impl Job {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.pieces.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, node: Node, rect: Rect) {
        if !rect.is_empty() {
            self.nodes.push(Node { rect, ..node });
        }
    }

    /// Bins the nodes, and either `rows` of a list or else the job's own pieces.
    #[inline(always)]
    pub(crate) fn bin<L: Lanes>(
        &mut self,
        lanes: L,
        tiling: Tiling,
        list: Option<(&DrawList, Range<usize>)>,
    ) {
        for (index, node) in self.nodes.iter().enumerate() {
            self.node_bins.add(lanes, tiling, index, node.rect);
        }
        self.node_bins.sort(tiling.grid);

        let (columns, rows) = match list {
            Some((list, rows)) => (&list.columns[..], rows),
            None => (&self.pieces[..], 0..self.pieces[0].len()),
        };
        for first in rows.clone().step_by(LANES) {
            let [x, y] = each!(axis in [DrawList::X, DrawList::Y] => {
                range(three!(corner => lanes.load_padded(&columns[axis + corner][first..])))
            });
            let [left, top, right, bottom] =
                pixels_under(tiling.screen, [x[0], y[0]], [x[1], y[1]]);
            let has_pixels = (right.gt(left) & bottom.gt(top)).bits();
            let edges: [Line; 4] = each!(edge in [left, top, right, bottom] => edge.store());
            for lane in set_bits(has_pixels & first_lanes(rows.end - first)) {
                self.row_bins.add(lanes, tiling, first + lane, Rect::in_lane(&edges, lane));
            }
        }
        self.row_bins.sort(tiling.grid);
    }
}
