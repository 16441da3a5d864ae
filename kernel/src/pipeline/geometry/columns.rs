//! Screen triangles that are stored one by one: those of a draw list, and clipped pieces.
//!
//! Both are kept as columns of words. The first nine are x, y and depth by corner, and the rest
//! are attributes.

use super::snap::snapped_area;
use super::transform::{invert, range};
use crate::DrawList;
use crate::lanes::{Floats, LANES, Lanes, Mask};
use crate::pipeline::raster::queue::Queue;
use crate::pipeline::shade::channels::{
    Attributes, CHANNELS, COSINE, Channels, FACE, LUMA, OBJECT, RANK, rank,
};
use crate::rule::Screen;

pub(crate) type Columns = [Vec<u32>];

const _: () = assert!(DrawList::X == 0 && DrawList::Y == 3 && DrawList::DEPTH == 6);

/// Room for every channel.
pub(crate) const MAX_COLUMNS: usize = column(CHANNELS - 1, 2) + 1;

/// Which column holds a channel's value at a corner. A draw list's columns are the first 15.
#[inline(always)]
pub(crate) const fn column(channel: usize, corner: usize) -> usize {
    match channel {
        OBJECT => DrawList::OBJECT,
        FACE => DrawList::FACE,
        LUMA => DrawList::LUMA + corner,
        RANK => DrawList::COLOR,
        _ => DrawList::LUMA + 4 + 3 * (channel - COSINE) + corner,
    }
}

/// Sixteen screen triangles: x, y and depth, each by corner.
pub(crate) type Corners<L> = [[Floats<L>; 3]; 3];

/// Adds the triangles that `keep` names to `columns`.
#[inline(always)]
pub(crate) fn append<L: Lanes>(
    columns: &mut Columns,
    corners: Corners<L>,
    attributes: &Attributes,
    channels: Channels,
    keep: u16,
) {
    let lanes = corners[0][0].lanes;
    for (column, values) in columns.iter_mut().zip(corners.as_flattened()) {
        push(column, *values, keep);
    }
    for (channel, corner) in channels.slots() {
        push(&mut columns[column(channel, corner)], lanes.load(&attributes[channel][corner]), keep);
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

/// The triangles whose boxes overlap the window.
#[inline(always)]
pub(crate) fn overlaps<L: Lanes>([x, y, _]: Corners<L>, screen: &Screen) -> Mask<L> {
    let ([left, right], [top, bottom], [least, most]) = (range(x), range(y), screen.window());
    (right.gt(least[0]) & left.lt(most[0])) & (bottom.gt(least[1]) & top.lt(most[1]))
}

/// Replaces `queue` with the `rows` of `columns`, which must fit it.
#[inline(always)]
pub(crate) fn enqueue<L: Lanes>(
    lanes: L,
    screen: &Screen,
    channels: Channels,
    columns: &Columns,
    rows: &[u32],
    queue: &mut Queue,
) {
    queue.len = rows.len();
    for (batch, chunk) in rows.chunks(LANES).enumerate() {
        let mut rows = [chunk[0]; LANES];
        rows[..chunk.len()].copy_from_slice(chunk);
        for (column, values) in queue.corners.as_flattened_mut().iter_mut().zip(columns) {
            column.store(batch, lanes.gather(values, &rows));
        }
        for (channel, corner) in channels.slots() {
            let values = match columns.get(column(channel, corner)) {
                Some(values) => lanes.gather(values, &rows),
                // A list has no column of ranks, being in order.
                None => rank(lanes.load_ints(&rows)).as_floats(),
            };
            queue.attributes[channel][corner].store(batch, values);
        }
    }
    for batch in queue.batches(lanes) {
        for depth in &mut queue.corners[2] {
            depth.store(batch, invert(screen, depth.load(lanes, batch)));
        }
        let area = snapped_area(queue.corners(lanes, 0, batch), queue.corners(lanes, 1, batch));
        queue.area.store(batch, area);
    }
}
