//! Finds the triangles near a point or another triangle.
//!
//! A grid of square cells lists the triangles that may reach each. A crowded cell holds a finer
//! grid, so that a look-up stays cheap however unevenly the triangles are spread.

use std::ops::Range;

use crate::geometry::{GridPoint, Rect, UNITS_PER_PIXEL};
use crate::triangle::Triangle;

/// Finer cells repeat more triangles, and fuller ones take longer to read. Found by timing.
const CROWDED: usize = 256;
const MOST_CELLS: usize = 256 * 256;
/// On average. It keeps memory in step with the number of triangles, however large they are.
const MOST_CELLS_PER_TRIANGLE: f64 = 24.0;
/// Where many triangles meet, finer cells never thin them out.
const LEAST_SIDE: i32 = UNITS_PER_PIXEL / 8;

/// A triangle in a cell's list, with what it takes to pass over it unread.
#[derive(Clone, Copy, Default)]
pub(crate) struct Member {
    pub(crate) bounds: Rect,
    pub(crate) nearest: f32,
    pub(crate) farthest: f32,
    pub(crate) index: u32,
}

/// `filter`, without a branch on each member that the CPU would often guess wrong.
#[inline]
pub(crate) fn select(
    members: &[Member],
    test: impl Fn(&Member) -> bool,
) -> impl Iterator<Item = &Member> {
    let (mut batches, mut batch, mut passed) = (members.chunks(64), &members[..0], 0u64);
    std::iter::from_fn(move || {
        while passed == 0 {
            batch = batches.next()?;
            passed = batch.iter().rfold(0, |bits, member| bits << 1 | u64::from(test(member)));
        }
        let member = &batch[passed.trailing_zeros() as usize];
        passed &= passed - 1;
        Some(member)
    })
}

/// The work that a frame may do in the grid, in members read.
///
/// Long thin triangles share their cells with thousands of others, which makes that work quadratic.
/// The budget is about what the frame would cost by `contour`, so trying the grid first at most
/// doubles that, and ordinary models, which need far less, never pay for the other way.
pub(crate) struct Budget(i64);

impl Budget {
    /// What it costs to compare two polygons.
    pub(crate) const POLYGON: usize = 32;

    pub(crate) fn for_triangles(count: usize) -> Self {
        Self(20_000_000 + 4096 * count as i64)
    }

    #[inline]
    pub(crate) fn spend(&mut self, work: usize) {
        self.0 -= work as i64;
    }

    /// `None` once it has run out.
    #[inline]
    pub(crate) fn check(&self) -> Option<()> {
        (self.0 > 0).then_some(())
    }
}

pub(crate) struct Grid {
    layout: Layout,
    /// Cell `c` lists `members[starts[c]..starts[c + 1]]`.
    starts: Vec<usize>,
    members: Vec<Member>,
    finer: Vec<Option<Box<Grid>>>,
}

impl Grid {
    pub(crate) fn new(triangles: &[Triangle], target: Rect) -> Self {
        let used = triangles.iter().map(|triangle| triangle.bounds).reduce(Rect::union);
        Self::of(
            triangles,
            0..triangles.len() as u32,
            used.map_or(target, |used| used.intersection(target)),
        )
    }

    fn of(
        triangles: &[Triangle],
        chosen: impl DoubleEndedIterator<Item = u32> + Clone,
        area: Rect,
    ) -> Self {
        let layout = Layout::new(area, chosen.clone().map(|index| &triangles[index as usize]));
        // A counting sort. Filling each cell from its end leaves `starts` at the beginnings.
        let mut starts = vec![0; layout.cells() + 1];
        for index in chosen.clone() {
            layout.for_each_cell(&triangles[index as usize], |cell| starts[cell] += 1);
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        let mut members = vec![Member::default(); starts[layout.cells()]];
        for index in chosen.rev() {
            let triangle @ &Triangle { bounds, nearest, farthest, .. } = &triangles[index as usize];
            layout.for_each_cell(triangle, |cell| {
                starts[cell] -= 1;
                members[starts[cell]] = Member { bounds, nearest, farthest, index };
            });
        }
        let refine = |cell| {
            Self::refined(triangles, &members[starts[cell]..starts[cell + 1]], layout.rect(cell))
        };
        Self { finer: (0..layout.cells()).map(refine).collect(), layout, starts, members }
    }

    /// A grid for one cell, if that is crowded.
    fn refined(triangles: &[Triangle], members: &[Member], cell: Rect) -> Option<Box<Self>> {
        let side = cell.longer_side();
        // Finer cells help only with triangles that are smaller than this one.
        let small = || members.iter().filter(|member| member.bounds.longer_side() <= side).count();
        let is_crowded =
            members.len() > CROWDED && side > LEAST_SIDE && small() > members.len() / 2;
        let indices = members.iter().map(|member| member.index);
        is_crowded.then(|| Box::new(Self::of(triangles, indices, cell)))
    }

    /// Takes out of every list the triangles that are not `kept`.
    pub(crate) fn retain(&mut self, kept: &[bool]) {
        let (mut from, mut count) = (0, 0);
        for end in &mut self.starts[1..] {
            for place in from..*end {
                self.members[count] = self.members[place];
                count += usize::from(kept[self.members[count].index as usize]);
            }
            from = std::mem::replace(end, count);
        }
        self.members.truncate(count);
        self.finer.iter_mut().flatten().for_each(|finer| finer.retain(kept));
    }

    fn cell(&self, cell: usize) -> &[Member] {
        &self.members[self.starts[cell]..self.starts[cell + 1]]
    }

    /// Visits each cell that has members and no finer grid.
    pub(crate) fn for_each_cell(&self, visit: &mut impl FnMut(Rect, &[Member])) {
        for (cell, finer) in self.finer.iter().enumerate() {
            match (finer, self.cell(cell)) {
                (Some(finer), _) => finer.for_each_cell(visit),
                (None, []) => {}
                (None, members) => {
                    visit(self.layout.rect(cell).intersection(self.layout.area), members)
                }
            }
        }
    }

    /// Every triangle that holds the point, and some others.
    pub(crate) fn at(&self, point: GridPoint) -> &[Member] {
        let cell = self.layout.step(point, 1) * self.layout.columns + self.layout.step(point, 0);
        match &self.finer[cell] {
            Some(finer) => finer.at(point),
            None => self.cell(cell),
        }
    }

    /// Gives `visit` lists that between them hold every triangle that this one overlaps.
    pub(crate) fn near(&self, triangle: &Triangle, visit: &mut impl FnMut(&[Member])) {
        self.layout.for_each_cell(triangle, |cell| match &self.finer[cell] {
            Some(finer) => finer.near(triangle, visit),
            None => visit(self.cell(cell)),
        });
    }
}

#[derive(Clone, Copy)]
struct Layout {
    area: Rect,
    /// A cell's side is two to this power.
    shift: u32,
    columns: usize,
    rows: usize,
}

impl Layout {
    /// The finest layout that has no more cells than triangles, and lists none too often.
    fn new<'a>(area: Rect, triangles: impl Iterator<Item = &'a Triangle>) -> Self {
        let (mut count, mut lengths, mut areas) = (0, 0.0, 0.0);
        for triangle in triangles {
            let Rect { min, max } = triangle.bounds.intersection(area);
            let (width, height) = (f64::from(max[0] - min[0]), f64::from(max[1] - min[1]));
            count += 1;
            lengths += width + height;
            areas += triangle.area().min(width * height);
        }
        let fits = |layout: &Self| {
            let side = f64::from(layout.side());
            layout.cells() <= MOST_CELLS.min(count + 1)
                && (lengths + areas / side) / side <= MOST_CELLS_PER_TRIANGLE * count as f64
        };
        let with = |shift: u32| {
            let count = |axis: usize| ((area.max[axis] - area.min[axis] - 1) >> shift) as usize + 1;
            Self { area, shift, columns: count(0), rows: count(1) }
        };
        (LEAST_SIDE.ilog2()..).map(with).find(fits).expect("a single cell fits")
    }

    fn cells(&self) -> usize {
        self.columns * self.rows
    }

    fn side(&self) -> i32 {
        1 << self.shift
    }

    /// Where a column or row begins.
    fn edge(&self, step: usize, axis: usize) -> i32 {
        self.area.min[axis] + step as i32 * self.side()
    }

    fn rect(&self, cell: usize) -> Rect {
        let min = [self.edge(cell % self.columns, 0), self.edge(cell / self.columns, 1)];
        Rect { min, max: min.map(|at| at + self.side()) }
    }

    /// The column or row that is nearest to a point.
    #[inline]
    fn step(&self, point: GridPoint, axis: usize) -> usize {
        let within = point[axis].min(self.area.max[axis] - 1).max(self.area.min[axis]);
        ((within - self.area.min[axis]) >> self.shift) as usize
    }

    #[inline]
    fn span(&self, bounds: Rect, axis: usize) -> Range<usize> {
        self.step(bounds.min, axis)..self.step(bounds.max, axis) + 1
    }

    #[inline]
    fn for_each_cell(&self, triangle: &Triangle, mut visit: impl FnMut(usize)) {
        let is_long = triangle.bounds.longer_side() > 8 * self.side();
        for row in self.span(triangle.bounds, 1) {
            let first = row * self.columns;
            let bounds = if is_long {
                triangle.bounds_between(self.edge(row, 1), self.edge(row + 1, 1))
            } else {
                triangle.bounds
            };
            self.span(bounds, 0).for_each(|column| visit(first + column));
        }
    }
}
