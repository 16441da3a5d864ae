//! Clips the triangles that cross the near plane, the far plane or the guard band.
//!
//! The guard band is 16,384 pixels wide, so they are few, and one at a time is fast enough: the cut
//! itself is the scalar [`clip`] that the reference uses. Only the shading of the pieces is in lanes.

use super::columns::{Columns, append, overlaps};
use crate::lanes::{Floats, LANES, Lanes, Line, each, first_lanes, set_bits, stage, three};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::shade::Shader;
use crate::pipeline::shade::channels::{Attributes, Channels, RANK};
use crate::pipeline::shade::light::{face_normal, to_camera};
use crate::rule::{Corner, clip};
use crate::scene::mesh::gather::gather_corners;

/// Clips triangles of one object, and shades their pieces 16 at a time.
pub(crate) struct Clipper<'a> {
    frame: &'a Frame<'a>,
    instance: Instance<'a>,
    /// The channels to store.
    channels: Channels,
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
    pub(crate) fn new(frame: &'a Frame<'a>, instance: Instance<'a>, channels: Channels) -> Self {
        Self { frame, instance, channels, waiting: Default::default(), len: 0 }
    }

    /// Clips the `chosen` among 16 `triangles`, given the u, v and depth of their corners. The
    /// pieces reach `columns` in order, at the latest with [`Clipper::flush`].
    pub(crate) fn clip<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &[u32],
        moved: &[[Line; 3]; 3],
        chosen: u16,
        columns: &mut Columns,
    ) {
        for lane in set_bits(chosen) {
            let corners = three!(corner => three!(axis => moved[corner][axis].float(lane)));
            let polygon = clip(self.frame.uniforms, corners);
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

    pub(crate) fn flush<L: Lanes>(&mut self, lanes: L, columns: &mut Columns) {
        if self.len > 0 {
            stage!(lanes, ShadePieces: self.shade(lanes, columns));
            self.len = 0;
        }
    }

    #[inline(always)]
    fn shade<L: Lanes>(&self, lanes: L, columns: &mut Columns) {
        let Self { frame, instance, channels, ref waiting, len } = *self;
        let triangles = waiting.map(|piece| piece.triangle);
        let sign = lanes.load(&waiting.map(|piece| piece.sign));
        let shader = Shader { frame, instance, triangles: &triangles, sign };
        let normal = to_camera(
            instance.placement,
            face_normal(gather_corners(lanes, instance.mesh.data(), &triangles)),
        );
        let mut attributes = Attributes::default();
        shader.shade(channels, normal, |channel, corner, values| {
            attributes[channel][corner] = values.store()
        });

        let numbers = lanes.load_ints(&waiting.map(|piece| piece.number));
        attributes[RANK][0] = (lanes.load_ints(&attributes[RANK][0]) | numbers).store();
        for channel in channels.smooth() {
            let [a, b, c] = three!(corner => lanes.load(&attributes[channel][corner]));
            for (corner, value) in attributes[channel].iter_mut().enumerate() {
                let [u, v, w] = three!(k => self.load(lanes, corner, |corner| corner.weights[k]));
                *value = ((u * a + v * b) + w * c).store();
            }
        }

        let corners = each!(axis in [0, 1, 2] => three!(corner => {
            self.load(lanes, corner, |corner| [corner.x, corner.y, corner.depth][axis])
        }));
        let keep = first_lanes(len) & overlaps(corners, &frame.uniforms.screen).bits();
        append(columns, corners, &attributes, channels, keep);
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, lanes: L, corner: usize, part: impl Fn(&Corner) -> f32) -> Floats<L> {
        lanes.load(&self.waiting.each_ref().map(|piece| part(&piece.corners[corner])))
    }
}
