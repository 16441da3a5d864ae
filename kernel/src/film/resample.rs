//! Follows each pixel's ray into the pinhole picture.
//!
//! The four samples around a ray each offer their triangle, or the empty backdrop. The nearest of
//! those that the ray really meets wins. If it meets none, the closest sample's triangle is used.

use super::bands::BAND_PIXELS;
use crate::lanes::{Floats, Ints, LANES, Lanes, Mask, three, with_lanes};
use crate::rule::Pinhole;
use crate::{EMPTY_DEPTH, NO_ID, Renderer, Target, reference};

/// Where 16 rays end.
#[derive(Clone, Copy)]
struct Hit<L: Lanes> {
    sample: Ints<L>,
    triangle: Ints<L>,
    nearness: Floats<L>,
    /// Whether the ray passes through the triangle.
    meets: Mask<L>,
}

pub(super) fn resample(
    renderer: &mut Renderer,
    pinhole: &Pinhole<'_>,
    [xs, ys]: [&[f32]; 2],
    mut target: Target<'_>,
) {
    let Some(simd) = renderer.simd else {
        return reference::film::resample(pinhole, [xs, ys], target);
    };
    let parts = xs.chunks(BAND_PIXELS).zip(ys.chunks(BAND_PIXELS));
    let parts = parts.map(|(xs, ys)| (xs, ys, target.split_off(xs.len())));
    renderer.pool.for_each(parts, |(xs, ys, mut part)| {
        with_lanes!(simd, lanes => Resample: {
            for at in (0..xs.len()).step_by(LANES) {
                let hit = pinhole.trace([lanes.load_padded(&xs[at..]), lanes.load_padded(&ys[at..])]);
                pinhole.show(hit, &mut part, at);
            }
        });
    });
}

impl Pinhole<'_> {
    #[inline(always)]
    fn trace<L: Lanes>(&self, ray: [Floats<L>; 2]) -> Hit<L> {
        let (lanes, width) = (ray[0].lanes, self.size.width as i32);
        let point =
            [ray[0] * self.focal[0] + self.center[0], ray[1] * self.focal[1] + self.center[1]];
        let (column, row) = ((point[0] - 0.5).round(), (point[1] - 0.5).round());
        let across = lanes.splat_int(-1).when((point[0] - 0.5).lt(column.to_floats()), 1);
        let down = lanes.splat_int(-width).when((point[1] - 0.5).lt(row.to_floats()), width);
        // A pixel without a ray looks so far outside the picture that its neighbours do too.
        let closest = (row * width + column).when(ray[0].eq(ray[0]), i32::MIN);

        let first = closest.gather_or(self.triangles, NO_ID).bits();
        let mut best = self.hit(point, closest, first, Self::TINY_AREA);
        for step in [across, down, across + down] {
            let triangle = (closest + step).gather_or(self.triangles, NO_ID).bits();
            if !(!triangle.eq(first)).any() {
                continue;
            }
            let other = self.hit(point, closest + step, triangle, 0.0);
            let wins = other.meets & (!best.meets | other.nearness.gt(best.nearness));
            best = Hit {
                sample: other.sample.when(wins, best.sample),
                triangle: other.triangle.when(wins, best.triangle),
                nearness: other.nearness.when(wins, best.nearness),
                meets: other.meets | best.meets,
            };
        }
        best
    }

    /// Tries each ray against a triangle, which it is sure to meet if that is under `tiny_area`.
    #[inline(always)]
    fn hit<L: Lanes>(
        &self,
        point: [Floats<L>; 2],
        sample: Ints<L>,
        triangle: Ints<L>,
        tiny_area: f32,
    ) -> Hit<L> {
        let (lanes, is_empty) = (sample.lanes, triangle.eq(NO_ID as i32));
        let backdrop = lanes.splat(1.0 / EMPTY_DEPTH);
        if !(!is_empty).any() {
            return Hit { sample, triangle, nearness: backdrop, meets: is_empty };
        }
        let [x, y, q] = self.corners(triangle);
        let (x, y) = (three!(k => x[k] - point[0]), three!(k => y[k] - point[1]));
        let [a, b, c] =
            three!(k => x[(k + 1) % 3] * y[(k + 2) % 3] - y[(k + 1) % 3] * x[(k + 2) % 3]);
        let area = (a + b) + c;
        let inside = a.min(b).min(c).ge(0.0) | a.max(b).max(c).le(0.0);
        let nearness = ((a * q[0] + b * q[1]) + c * q[2]) / area;
        let nearness = nearness.max(q[0].min(q[1]).min(q[2])).min(q[0].max(q[1]).max(q[2]));
        Hit {
            sample,
            triangle,
            nearness: backdrop.when(is_empty, nearness),
            meets: is_empty | inside | area.abs().lt(tiny_area),
        }
    }

    /// The x, y and nearness of the triangles' corners.
    #[inline(always)]
    fn corners<L: Lanes>(&self, triangle: Ints<L>) -> [[Floats<L>; 3]; 3] {
        let (lanes, columns) = (triangle.lanes, [self.list.x(), self.list.y(), self.list.depth()]);
        let rows: [u32; LANES] = triangle.when(triangle.gt(0), 0).store();
        let [x, y, depth] = if triangle.eq(rows[0] as i32).bits() == u16::MAX {
            three!(what => three!(k => lanes.splat(columns[what][k][rows[0] as usize])))
        } else {
            three!(what => three!(k => lanes.gather(columns[what][k], &rows)))
        };
        [x, y, three!(k => lanes.splat(1.0) / depth[k])]
    }

    /// Writes the pixels of `target` from `at` on.
    #[inline(always)]
    fn show<L: Lanes>(&self, hit: Hit<L>, target: &mut Target<'_>, at: usize) {
        if let Some(depth) = &mut target.depth {
            (hit.nearness.lanes.splat(1.0) / hit.nearness).store_into(&mut depth[at..]);
        }
        if let Some(luma) = &mut target.luma {
            hit.sample.gather_or(self.luma, 0.0).store_into(&mut luma[at..]);
        }
        if let Some(ids) = &mut target.face_ids {
            hit.triangle.gather_or(self.list.face_ids(), NO_ID).store_into(&mut ids[at..]);
        }
        if let Some(ids) = &mut target.object_ids {
            hit.triangle.gather_or(self.list.object_ids(), NO_ID).store_into(&mut ids[at..]);
        }
        let covered = hit.nearness.lanes.splat_int(0).when(hit.triangle.eq(NO_ID as i32), 1);
        if let Some(coverage) = &mut target.coverage {
            covered.to_floats().store_into(&mut coverage[at..]);
        }
        if let Some(mask) = &mut target.mask {
            mask[at..].iter_mut().zip(covered.narrow()).for_each(|(slot, value)| *slot = value);
        }
        if let Some(normals) = &mut target.normals {
            for (normal, sample) in normals[at..].iter_mut().zip(hit.sample.store::<[u32; LANES]>())
            {
                *normal = self.normals.get(sample as usize).copied().unwrap_or_default();
            }
        }
    }
}
