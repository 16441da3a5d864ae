//! Makes a draw list. It must be in scene order, so this reads the mesh's own triangles rather
//! than its clusters: transforming a vertex again costs less than sorting afterwards.

use std::ops::Range;

use super::clip::Clipper;
use super::columns::{Columns, append, overlaps};
use super::snap::{is_facing, sign, snapped_area};
use super::transform::{Projected, transform};
use crate::DrawList;
use crate::lanes::{LANES, Lanes, first_lanes, three};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::shade::Shader;
use crate::pipeline::shade::channels::{Attributes, triangle_of_rank};
use crate::pipeline::shade::light::{face_normal, to_camera};
use crate::pool::Pool;
use crate::reference::color::listed;
use crate::scene::mesh::gather::gather_corners;

/// Adds to `columns` what is drawn of the scene's `triangles`.
#[inline(always)]
pub(crate) fn list_triangles<L: Lanes>(
    lanes: L,
    frame: &Frame,
    triangles: Range<usize>,
    columns: &mut Columns,
) {
    let mut attributes = Attributes::default();
    for (object, span) in frame.placed.triangles.spans(triangles) {
        let instance = frame.instance(object);
        for first in span.clone().step_by(LANES) {
            let batch = first..span.end.min(first + LANES);
            list_batch(lanes, frame, instance, batch, &mut attributes, columns);
        }
    }
}

/// Turns the ranks in a list's column of colours, if it has any, into those triangles' colours. Only
/// vector formats ask for them, and take far longer to write one, so this is the reference's code.
pub(crate) fn color_list(pool: &mut Pool, frame: &Frame, list: &mut DrawList) {
    const ROWS_PER_JOB: usize = 1024;
    let mut words = std::mem::take(&mut list.columns[DrawList::COLOR]);
    let lumas = list.luma();
    pool.for_each(words.chunks_mut(ROWS_PER_JOB).enumerate(), |(job, words)| {
        for (row, word) in (job * ROWS_PER_JOB..).zip(words) {
            let id = triangle_of_rank(*word as i32) as usize;
            let instance = frame.instance(frame.placed.triangles.owner(id));
            let source = frame.needs.color.then_some((instance.mesh, id - instance.first_triangle));
            *word = u32::from_ne_bytes(listed(source, lumas.map(|it| it[row])));
        }
    });
    list.columns[DrawList::COLOR] = words;
}

#[inline(always)]
fn list_batch<L: Lanes>(
    lanes: L,
    frame: &Frame,
    instance: Instance,
    batch: Range<usize>,
    attributes: &mut Attributes,
    columns: &mut Columns,
) {
    let (uniforms, placement) = (frame.uniforms, instance.placement);
    let (indices, last) = (lanes.indices() + batch.start as i32, batch.end as i32 - 1);
    let triangles: [u32; LANES] = lanes.splat_int(last).when(indices.gt(last), indices).store();
    let positions = gather_corners(lanes, instance.mesh.data(), &triangles);
    let moved = three!(corner => transform(&placement.position, positions[corner]));
    let [a, b, c] = three!(corner => Projected::new(uniforms, moved[corner]));

    let corners = [[a.x, b.x, c.x], [a.y, b.y, c.y], [a.depth, b.depth, c.depth]];
    let area = snapped_area(corners[0], corners[1]);
    let is_inside = a.is_inside(uniforms) & b.is_inside(uniforms) & c.is_inside(uniforms);
    let is_facing = is_facing(area, lanes.splat(placement.culled_sign));
    let mut present = first_lanes(batch.len());
    if frame.needs.alpha_test {
        for (lane, triangle) in batch.enumerate() {
            present &= !(u16::from(instance.mesh.is_absent(triangle)) << lane);
        }
    }
    let whole = present & is_inside.bits();
    let keep = whole & (is_facing & overlaps(corners, &uniforms.screen)).bits();

    let mut cut = present & !whole;
    if cut != 0 {
        cut &= (a.outcode(uniforms) & b.outcode(uniforms) & c.outcode(uniforms)).eq(0).bits();
    }
    if cut != 0 {
        // The whole triangles go the same way, which leaves them as they are and in order.
        let moved = three!(corner => three!(axis => moved[corner][axis].store()));
        let mut clipper = Clipper::new(frame, instance, frame.channels);
        clipper.clip(lanes, &triangles, &moved, keep | cut, columns);
        clipper.flush(lanes, columns);
    } else if keep != 0 {
        let shader = Shader { frame, instance, triangles: &triangles, sign: sign(area) };
        let normal = to_camera(placement, face_normal(positions));
        shader.shade(frame.channels, normal, |channel, corner, values| {
            attributes[channel][corner] = values.store()
        });
        append(columns, corners, attributes, frame.channels, keep);
    }
}
