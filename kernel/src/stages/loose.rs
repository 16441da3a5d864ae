//! Screen triangles that are stored one by one: those of a draw list, and clipped pieces.
//!
//! Both are kept as columns of words. The first nine are x, y and depth by corner, and the rest
//! are paint.

use super::frame::{Frame, Instance};
use super::paint::{FACE, INCIDENCE, LUMA, OBJECT, PLANES, Paint, Planes, RANK};
use super::queue::Queue;
use super::shade::{Surface, face_normal, rank, turn};
use super::transform::{gather_corners, invert, range, snapped_area};
use crate::lanes::{Floats, LANES, Lanes, Line, Mask, each, enabled, first_lanes, set_bits, three};
use crate::setup::{Corner, Screen, clip};
use crate::{DrawList, Size};

pub(super) type Columns = [Vec<u32>];

const _: () = assert!(DrawList::X == 0 && DrawList::Y == 3 && DrawList::DEPTH == 6);

/// Room for every plane.
pub(super) const MAX_COLUMNS: usize = column(PLANES - 1, 2) + 1;

/// Which column holds a plane's value at a corner. A draw list's columns are the first 14.
#[inline(always)]
pub(super) const fn column(plane: usize, corner: usize) -> usize {
    match plane {
        OBJECT => DrawList::OBJECT,
        FACE => DrawList::FACE,
        LUMA => DrawList::LUMA + corner,
        RANK => DrawList::LUMA + 3,
        _ => DrawList::LUMA + 4 + 3 * (plane - INCIDENCE) + corner,
    }
}

/// Sixteen screen triangles: x, y and depth, each by corner.
pub(super) type Corners<L> = [[Floats<L>; 3]; 3];

/// Adds the triangles that `keep` names to `columns`.
#[inline(always)]
pub(super) fn append<L: Lanes>(
    columns: &mut Columns,
    corners: Corners<L>,
    paint: &Paint,
    planes: Planes,
    keep: u16,
) {
    let lanes = corners[0][0].lanes;
    for (column, values) in columns.iter_mut().zip(corners.as_flattened()) {
        push(column, *values, keep);
    }
    for (plane, corner) in planes.slots() {
        push(&mut columns[column(plane, corner)], lanes.load(&paint[plane][corner]), keep);
    }
}

#[inline(always)]
fn push<L: Lanes>(column: &mut Vec<u32>, values: Floats<L>, keep: u16) {
    let mut kept = [0; LANES];
    values.bits().compress(keep, &mut kept);
    // A copy of fixed size is a single store.
    column.extend_from_slice(&kept);
    column.truncate(column.len() - keep.count_zeros() as usize);
}

/// The triangles whose boxes overlap the target.
#[inline(always)]
pub(super) fn overlaps<L: Lanes>([x, y, _]: Corners<L>, size: Size) -> Mask<L> {
    let ([left, right], [top, bottom]) = (range(x), range(y));
    (right.gt(0.0) & left.lt(size.width as f32)) & (bottom.gt(0.0) & top.lt(size.height as f32))
}

/// Replaces `queue` with the `rows` of `columns`, which must fit it.
#[inline(always)]
pub(super) fn enqueue<L: Lanes>(
    lanes: L,
    screen: &Screen,
    planes: Planes,
    columns: &Columns,
    rows: &[u32],
    queue: &mut Queue,
) {
    queue.len = rows.len();
    for (batch, chunk) in rows.chunks(LANES).enumerate() {
        let mut rows = [chunk[0]; LANES];
        rows[..chunk.len()].copy_from_slice(chunk);
        for (column, values) in queue.corners.as_flattened_mut().iter_mut().zip(columns) {
            column.0[batch] = lanes.gather(values, &rows).store();
        }
        for (plane, corner) in planes.slots() {
            queue.paint[plane][corner].0[batch] = match columns.get(column(plane, corner)) {
                Some(values) => lanes.gather(values, &rows).store(),
                // A list has no column of ranks, being in order.
                None => rank(lanes.load_ints(&rows)).store(),
            };
        }
    }
    for batch in queue.batches() {
        for depth in &mut queue.corners[2] {
            depth.0[batch] = invert(screen, depth.load(lanes, batch)).store();
        }
        let area = snapped_area(queue.corners(lanes, 0, batch), queue.corners(lanes, 1, batch));
        queue.area.0[batch] = area.store();
    }
}

/// Clips triangles of one object, and shades their pieces 16 at a time.
pub(super) struct Clipper<'a> {
    frame: &'a Frame<'a>,
    instance: Instance<'a>,
    /// The planes to store.
    planes: Planes,
    waiting: [Piece; LANES],
    len: usize,
}

#[derive(Clone, Copy, Default)]
struct Piece {
    corners: [Corner; 3],
    triangle: u32,
    /// Which of its triangle's pieces it is.
    number: i32,
    sign: f32,
}

impl<'a> Clipper<'a> {
    pub(super) fn new(frame: &'a Frame<'a>, instance: Instance<'a>, planes: Planes) -> Self {
        Self { frame, instance, planes, waiting: Default::default(), len: 0 }
    }

    /// Clips the `chosen` among 16 `triangles`, given the u, v and depth of their corners. The
    /// pieces reach `columns` in order, at the latest with [`Clipper::flush`].
    pub(super) fn clip<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &[u32; LANES],
        moved: &[[Line; 3]; 3],
        chosen: u16,
        columns: &mut Columns,
    ) {
        for lane in set_bits(chosen) {
            let corners = three!(corner => three!(axis => moved[corner][axis].float(lane)));
            let polygon = clip(self.frame.view, corners);
            let sign = polygon.sign();
            if sign == self.instance.placement.culled_sign {
                continue;
            }
            for (number, corners) in (0..).zip(polygon.pieces()) {
                self.waiting[self.len] = Piece { corners, triangle: triangles[lane], number, sign };
                self.len += 1;
                if self.len == LANES {
                    self.flush(lanes, columns);
                }
            }
        }
    }

    pub(super) fn flush<L: Lanes>(&mut self, lanes: L, columns: &mut Columns) {
        if self.len > 0 {
            enabled!(lanes, self.shade(lanes, columns));
            self.len = 0;
        }
    }

    #[inline(always)]
    fn shade<L: Lanes>(&self, lanes: L, columns: &mut Columns) {
        let Self { frame, instance, planes, ref waiting, len } = *self;
        let triangles = waiting.map(|piece| piece.triangle);
        let sign = lanes.load(&waiting.map(|piece| piece.sign));
        let surface = Surface { frame, instance, triangles: &triangles, sign };
        let normal =
            turn(instance.placement, face_normal(gather_corners(lanes, instance.mesh, &triangles)));
        let mut paint = Paint::default();
        surface
            .paint(planes, normal, |plane, corner, values| paint[plane][corner] = values.store());

        let numbers = lanes.load_ints(&waiting.map(|piece| piece.number));
        paint[RANK][0] = (lanes.load_ints(&paint[RANK][0]) | numbers).store();
        for plane in planes.smooth() {
            let [a, b, c] = three!(corner => lanes.load(&paint[plane][corner]));
            for (corner, value) in paint[plane].iter_mut().enumerate() {
                let [u, v, w] = three!(k => self.load(lanes, corner, |corner| corner.weights[k]));
                *value = ((u * a + v * b) + w * c).store();
            }
        }

        let corners = each!(axis in [0, 1, 2] => three!(corner => {
            self.load(lanes, corner, |corner| [corner.x, corner.y, corner.depth][axis])
        }));
        let keep = first_lanes(len) & overlaps(corners, frame.view.screen.size).bits();
        append(columns, corners, &paint, planes, keep);
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, lanes: L, corner: usize, part: impl Fn(&Corner) -> f32) -> Floats<L> {
        lanes.load(&self.waiting.each_ref().map(|piece| part(&piece.corners[corner])))
    }
}
