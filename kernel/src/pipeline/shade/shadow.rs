//! Reads the shadow map per face or per pixel.

use std::ops::Range;

use bytemuck::Zeroable;

use super::channels::{COSINE, Channels, HEIGHT, LUMA};
use super::light::{face_normal, luma, scaled_to, to_camera};
use super::shadow_map::{Points, Shadowing, Texels};
use crate::lanes::{
    Floats, LANES, Lanes, Line, Mask, each, gather_points, prefetch, set_bits, three,
};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::geometry::transform::{Projected, transform, unproject};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_WIDTH};
use crate::pipeline::tile::picture::TilePlane;
use crate::rule::{FACE_MARGIN, Receiver, Uniforms};

/// Fills `shares` with how lit the faces of the scene's `triangles` are. `frame` is the light's.
#[inline(always)]
pub(crate) fn light_faces<L: Lanes>(
    lanes: L,
    frame: &Frame,
    map: Texels,
    triangles: Range<usize>,
    shares: &mut [f32],
) {
    for (object, span) in frame.placed.triangles.spans(triangles.clone()) {
        let instance = frame.instance(object);
        let shares = &mut shares[instance.first_triangle + span.start - triangles.start..];
        let quads = instance.mesh.face_quads()[span].chunks(LANES);
        for (quads, shares) in quads.zip(shares.chunks_mut(LANES)) {
            let lit: [f32; LANES] =
                light_quads(lanes, frame.uniforms, map, instance, quads).store();
            shares[..quads.len()].copy_from_slice(&lit[..quads.len()]);
        }
    }
}

#[inline(always)]
fn light_quads<L: Lanes>(
    lanes: L,
    light: &Uniforms,
    map: Texels,
    instance: Instance,
    quads: &[[u32; 4]],
) -> Floats<L> {
    let Instance { mesh, placement, .. } = instance;
    let corners = each!(corner in [0, 1, 2, 3] => {
        let vertex = |lane: usize| quads[lane.min(quads.len() - 1)][corner] as usize;
        gather_points(lanes, mesh.positions(), vertex)
    });
    let normal = face_normal([corners[0], corners[1], corners[2]]);
    let cosine = scaled_to(lanes.splat(1.0), to_camera(placement, normal))[2].abs();

    let [a, b, c, d] =
        each!(corner in [0, 1, 2, 3] => transform(&placement.position, corners[corner]));
    let center = three!(k => ((a[k] + b[k]) + (c[k] + d[k])) * 0.25);
    let mut sum = lanes.splat(0.0);
    for point in [center, a, b, c, d] {
        let Projected { x, y, depth, .. } = Projected::new(light, point);
        let points = Points { depth, cosine, margin: lanes.splat(FACE_MARGIN) };
        sum = sum + map.lit_by_nearest([x, y], points);
    }
    sum / 5.0
}

/// Turns the Lambert term in a tile's luma channel into luma.
pub(crate) struct PixelShadows<'a> {
    uniforms: &'a Uniforms,
    receiver: Receiver,
    map: Texels<'a>,
    channels: Channels,
}

/// Where the pixels of one block fall on the map.
#[derive(Clone, Copy, Zeroable)]
struct Probe {
    block: usize,
    /// 1 for the pixels that are on the plane, and 0 for the others.
    own: Line,
    /// The index of the first of four texels, and how far the pixel is from that one.
    texel: Line,
    offset: [Line; 2],
    depth: Line,
    margin: Line,
}

/// Scratch space for a row of blocks.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Probes([Probe; TILE_WIDTH / BLOCK]);

impl<'a> PixelShadows<'a> {
    /// Those of a frame, if its shadows are per pixel.
    #[inline(always)]
    pub(crate) fn of(frame: &Frame<'a>) -> Option<Self> {
        let Shadowing { map, receiver, .. } = frame.shadows.filter(|it| it.lit_faces.is_none())?;
        Some(Self { uniforms: frame.uniforms, receiver, map, channels: frame.channels })
    }

    /// Shades the `touched` patches in a row of blocks. Finding the texels and reading them are
    /// separate loops, so that many reads can wait for memory at once.
    #[inline(always)]
    pub(crate) fn shade_row<L: Lanes>(
        &self,
        lanes: L,
        plane: TilePlane,
        tile: &mut Tile,
        (row, touched): (usize, u16),
        probes: &mut Probes,
    ) {
        let mut len = 0;
        for patch in set_bits(touched) {
            for column in patch * PATCH..(patch + 1) * PATCH {
                let block = row * STRIDE + column;
                let nearness = lanes.load(&tile.nearness[block]);
                let lambert = lanes.load(&tile.channels[LUMA][block]);
                let (samples, own) = plane.samples(tile.centers()).load(lanes, [column, row]);
                // What faces away from the light is as dark in shadow as out of it.
                if (own & nearness.gt(tile.empty) & lambert.gt(0.0)).any() {
                    probes.0[len] = self.probe(block, samples, own, nearness);
                    len += 1;
                } else {
                    let unshadowed = luma(self.uniforms, lambert, lanes.splat(1.0));
                    unshadowed.store_where(own, &mut tile.channels[LUMA][block]);
                }
            }
        }
        for probe in &probes.0[..len] {
            self.prefetch(probe);
        }
        for probe in &probes.0[..len] {
            let block = probe.block;
            let cosine = if self.channels.has(COSINE) { COSINE } else { LUMA };
            let mut margin = lanes.load(&probe.margin);
            if self.channels.has(HEIGHT) {
                margin = margin + lanes.load(&tile.channels[HEIGHT][block]);
            }
            let (depth, cosine) =
                (lanes.load(&probe.depth), lanes.load(&tile.channels[cosine][block]));
            let lit = self.filter(probe, Points { depth, cosine, margin });
            let line = &mut tile.channels[LUMA][block];
            luma(self.uniforms, lanes.load(line), lit)
                .store_where(lanes.load_ints(&probe.own).gt(0), line);
        }
    }

    #[inline(always)]
    fn probe<L: Lanes>(
        &self,
        block: usize,
        samples: [Floats<L>; 2],
        own: Mask<L>,
        nearness: Floats<L>,
    ) -> Probe {
        let Self { uniforms, receiver, map, .. } = self;
        let point @ [.., depth] = unproject(uniforms, samples, nearness);
        let [x, y, z] = transform(&receiver.position, point);
        let [left, top] = each!(at in [x, y] => map.nearest(at - 1.0));
        Probe {
            block,
            own: depth.lanes.splat_int(1).when(own, 0).store(),
            texel: map.index(left, top).store(),
            offset: [((x - 0.5) - left.to_floats()).store(), ((y - 0.5) - top.to_floats()).store()],
            depth: z.store(),
            margin: (depth.abs() * receiver.margin[1] + receiver.margin[0]).store(),
        }
    }

    /// Starts to fetch the texels of the pixels on a block's diagonal.
    #[inline(always)]
    fn prefetch(&self, probe: &Probe) {
        let bytes = bytemuck::cast_slice(self.map.depth);
        for lane in (0..LANES).step_by(BLOCK + 1) {
            let upper = probe.texel.0[lane] as u32 as usize;
            for texel in [upper, upper + self.map.side as usize] {
                prefetch::<1, u8>(bytes, texel * size_of::<f32>());
            }
        }
    }

    /// How lit pixels are, from the four texels around each.
    #[inline(always)]
    fn filter<L: Lanes>(&self, probe: &Probe, points: Points<L>) -> Floats<L> {
        let lanes = points.depth.lanes;
        let lower = &self.map.depth[self.map.side as usize..];
        assert!(lower.len() >= 2);
        let (upper, last) = (&self.map.depth[..lower.len()], lower.len() - 2);
        let texels = lanes.rows_to_columns(
            #[inline(always)]
            |lane| {
                // No index is past the last, but saying so spares four checks.
                let at = (probe.texel.0[lane] as u32 as usize).min(last);
                bytemuck::cast(each!(row in [upper, lower] => {
                    bytemuck::pod_read_unaligned::<u64>(bytemuck::cast_slice(&row[at..at + 2]))
                }))
            },
        );
        let [x, y] = each!(axis in [0, 1] => lanes.load(&probe.offset[axis]));
        let (x, y) = ([x, x - 1.0], [y, y - 1.0]);
        let [a, b, c, d] = each!(k in [0, 1, 2, 3] => points.lit(texels[k], [x[k % 2], y[k / 2]]));
        let [across, down] = each!(share in [x[0], y[0]] => share.max(0.0).min(1.0));
        let (upper, lower) = (a + (b - a) * across, c + (d - c) * across);
        upper + (lower - upper) * down
    }
}
