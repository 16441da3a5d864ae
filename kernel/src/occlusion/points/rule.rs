//! When a triangle hides a point: the scalar rule, which the reference and the lanes share.
//!
//! The lens only decides which points are in the picture. What hides them is the same for any lens,
//! so it is worked out on the faces of a cube around the eye, or on one plane if orthographic.

use glam::{DAffine3, DMat3, DVec2, DVec3};

use crate::error::require;
use crate::lanes::each;
use crate::reference::transform;
use crate::rule::{Placement, Uniforms, clip};
use crate::{Camera, DepthKind, Intrinsics, Projection, ProjectionKind, Result, Scene, Size, View};

pub(super) const FACES: usize = 6;

/// No point is farther than this from the centre of its face: half way to the guard band's edge.
const HALF_SIDE: f64 = 4096.0;

/// How far rounding can move a triangle from a point on it, as a share of its corners' size.
const ROUNDING: f32 = 1.0 / (1 << 20) as f32;

/// So many points are projected at a time.
const CHUNK: usize = 64;

/// A point on a face.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    pub x: f32,
    pub y: f32,
    /// Infinite once it is known to be hidden, so that nothing is found in front of it again.
    pub nearness: f32,
    /// The nearness at which its ray meets the camera's near plane.
    pub limit: f32,
    /// Its place among the caller's points.
    pub index: u32,
}

impl Sample {
    #[inline(always)]
    fn new([x, y, nearness, limit]: [f32; 4], index: usize) -> Self {
        Self { x, y, nearness, limit, index: index as u32 }
    }

    pub(crate) fn hide(&mut self) {
        self.nearness = f32::INFINITY;
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.nearness == f32::INFINITY
    }
}

/// Takes points to the faces.
pub(super) struct Cube {
    camera: Camera,
    size: Size,
    /// Scales camera space to a face's own units.
    focal: f64,
    near: f64,
    far: f64,
    tolerance: f32,
}

impl Cube {
    pub(super) fn new(scene: &Scene, view: &View, tolerance: f64) -> Result<Self> {
        let (camera, size) = (view.film.lens_on(view.camera), view.size);
        require(
            (0.0..f64::INFINITY).contains(&tolerance),
            "the tolerance",
            "finite, and 0 or more",
        )?;
        camera.check(size)?;
        let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(size);
        let half_side = match camera.projection.kind() {
            ProjectionKind::Perspective => 1.0,
            ProjectionKind::Orthographic => {
                let sides = DVec2::new(size.width.into(), size.height.into());
                let from_axis = (DVec2::new(cx, cy) - 0.5 * sides).abs() + 0.5 * sides;
                (from_axis / DVec2::new(fx, fy).abs()).max_element() * (1.0 + camera.skew.abs())
            }
        };
        let (near, far) = (camera.near.unwrap_or(0.0), camera.far.unwrap_or(f64::INFINITY));
        let (focal, tolerance) = (HALF_SIDE / half_side, tolerance as f32);
        let cube = Self { camera, size, focal, near, far, tolerance };
        // A scene that cannot be drawn is refused even if no point is in the picture.
        cube.face(scene, 0).map(|_| cube)
    }

    /// Adds each point that is in the picture, and in the range of depths, to its face.
    #[inline(always)]
    pub(super) fn project(&self, points: &[DVec3], faces: &mut [Vec<Sample>; FACES]) {
        let (camera, size) = (&self.camera, self.size);
        let is_perspective = camera.projection.kind() == ProjectionKind::Perspective;
        if is_perspective && !camera.distorts() && camera.depth_kind() == DepthKind::Z {
            // The usual camera, without a call for each point. It would double the cost of this loop.
            let (Intrinsics { fx, fy, cx, cy, .. }, skew) = (camera.intrinsics(size), camera.skew);
            self.project_with(
                points,
                faces,
                true,
                #[inline(always)]
                |_, seen| {
                    let at = DVec2::new(seen.x - skew * seen.y, seen.y) * (1.0 / seen.z);
                    (at * DVec2::new(fx, -fy) + DVec2::new(cx, cy), seen.z)
                },
            );
        } else {
            let projector = camera.projector(size);
            self.project_with(points, faces, is_perspective, |point, _| {
                projector.project(point).unwrap_or((DVec2::NAN, f64::NAN))
            });
        }
    }

    /// `to_pixel` takes a point, in the world and in camera space, to its pixel and its depth.
    #[inline(always)]
    fn project_with(
        &self,
        points: &[DVec3],
        faces: &mut [Vec<Sample>; FACES],
        is_perspective: bool,
        to_pixel: impl Fn(DVec3, DVec3) -> (DVec2, f64),
    ) {
        let Self { camera: Camera { view, .. }, size, focal, near, far, .. } = *self;
        let (sides, per_near) = (DVec2::new(size.width.into(), size.height.into()), 1.0 / near);
        // Behind a fisheye z is negative, and only a near plane that was asked for leaves that out.
        let near = if near == 0.0 && self.camera.distorts() { f64::NEG_INFINITY } else { near };
        let sample = |turned: DVec3, depth: f64| {
            // Every kind of depth grows in step along a ray.
            let nearness = if is_perspective { 1.0 / turned.z } else { -depth };
            let scale = if is_perspective { focal * nearness } else { focal };
            let limit =
                if is_perspective { nearness * depth.abs() * per_near } else { f64::INFINITY };
            each!(it in [turned.x * scale, -turned.y * scale, nearness, limit] => it as f32)
        };
        let is_finite = |[x, y, nearness, _]: [f32; 4]| (x + y + nearness).is_finite();
        // Most points go to the first face. So all are taken there, in loops with no branch, of which
        // the compiler turns the first two into vectors.
        let (mut values, mut depths) = ([[0.0; CHUNK]; 4], [0.0; CHUNK]);
        let [mut is_kept, mut is_ahead, mut is_taken] = [[0_u32; CHUNK]; 3];
        let mut taken = [Sample::default(); CHUNK];
        for (first, points) in (0..).step_by(CHUNK).zip(points.chunks(CHUNK)) {
            let points = &points[..points.len().min(CHUNK)];
            for (at, &point) in points.iter().enumerate() {
                let seen = view.transform_point3(point);
                let (pixel, depth) = to_pixel(point, seen);
                let [across, down] =
                    each!(k in [0, 1] => (0.0 <= pixel[k]) & (pixel[k] <= sides[k]));
                is_kept[at] = (across & down & (near <= depth) & (depth <= far)).into();
                is_ahead[at] = (!is_perspective | is_on_first_face(seen)).into();
                let found = sample(seen, depth);
                each!(it in [0, 1, 2, 3] => values[it][at] = found[it]);
                depths[at] = depth;
            }
            let found = |at: usize| each!(it in [0, 1, 2, 3] => values[it][at]);
            let (mut any_taken, mut any_aside) = (0, 0);
            for at in 0..points.len() {
                is_taken[at] = is_kept[at] & is_ahead[at] & u32::from(is_finite(found(at)));
                any_taken |= is_taken[at];
                any_aside |= is_kept[at] & !is_ahead[at];
            }
            if any_taken != 0 {
                let mut len = 0;
                for (at, &is_taken) in is_taken[..points.len()].iter().enumerate() {
                    taken[len % CHUNK] = Sample::new(found(at), first + at);
                    len += is_taken as usize;
                }
                faces[0].extend_from_slice(&taken[..len]);
            }
            if any_aside != 0 {
                for at in (0..points.len()).filter(|&at| is_kept[at] & !is_ahead[at] != 0) {
                    let (face, turned) = on_other_face(view.transform_point3(points[at]));
                    let found = sample(turned, depths[at]);
                    faces[face].extend(is_finite(found).then(|| Sample::new(found, first + at)));
                }
            }
        }
    }

    pub(super) fn face(&self, scene: &Scene, face: usize) -> Result<Face> {
        let [x, y, z] = DVec3::AXES.map(|axis| turn(face, axis));
        let view = DAffine3::from_mat3(DMat3::from_cols(x, y, z)) * self.camera.view;
        let (size, focal) = (Size::new(2, 2), self.focal);
        let camera = match self.camera.projection.kind() {
            ProjectionKind::Perspective => {
                let intrinsics = Intrinsics { fx: focal, fy: focal, cx: 0.0, cy: 0.0, size };
                Camera::new(view, Projection::Pinhole(intrinsics))
            }
            ProjectionKind::Orthographic => {
                let projection = Projection::Orthographic { height: 2.0 / focal };
                Camera::new(view, projection).with_near(self.near)
            }
        };
        let mut uniforms = Uniforms::new(scene, &camera, size)?;
        uniforms.center = [0.0; 2];
        let (focal, per_focal) = (focal as f32, (1.0 / focal) as f32);
        Ok(Face { uniforms, focal, per_focal, tolerance: self.tolerance })
    }
}

/// Whether a point is most nearly in front of the first face. The faces are +z, -z, +x, -x, +y and -y.
#[inline(always)]
fn is_on_first_face(point: DVec3) -> bool {
    (point.z >= point.x.abs()) & (point.z >= point.y.abs())
}

/// The face that any other point is most nearly in front of, and the point in that one's axes.
#[inline(always)]
fn on_other_face(point: DVec3) -> (usize, DVec3) {
    let DVec3 { x, y, z } = point.abs();
    let face = match () {
        () if z >= x && z >= y => 1,
        () if x >= y => 2 + usize::from(point.x < 0.0),
        () => 4 + usize::from(point.y < 0.0),
    };
    (face, turn(face, point))
}

/// Rotates camera space so that z points at a face.
#[inline]
fn turn(face: usize, DVec3 { x, y, z }: DVec3) -> DVec3 {
    DVec3::from(match face {
        0 => [x, y, z],
        1 => [-x, y, -z],
        2 => [-z, y, x],
        3 => [z, y, -x],
        4 => [x, -z, y],
        _ => [x, z, -y],
    })
}

/// One plane that points and triangles are projected on to.
pub(crate) struct Face {
    pub uniforms: Uniforms,
    pub focal: f32,
    pub per_focal: f32,
    tolerance: f32,
}

impl Face {
    /// The size of a vertex's (u, v, depth), in the scene's units.
    fn reach(&self, [u, v, depth]: [f32; 3]) -> f32 {
        (u.abs() + v.abs()) * self.per_focal + depth.abs()
    }

    /// A point must be `reach * scale + base` behind a triangle of this object, whose farthest
    /// corner has that reach. The object's own offset counts, since rounding came before it.
    pub(super) fn margin(&self, placement: &Placement) -> [f32; 2] {
        [ROUNDING, self.reach(placement.position.map(|row| row[3])) * ROUNDING + self.tolerance]
    }

    /// Calls `take` with each piece of a triangle of an object.
    pub(crate) fn for_each_occluder(
        &self,
        placement: &Placement,
        corners: [[f32; 3]; 3],
        take: impl FnMut(Occluder),
    ) {
        let (uniforms, [scale, base]) = (&self.uniforms, self.margin(placement));
        let corners = corners.map(|corner| transform(&placement.position, corner));
        let [a, b, c] = corners.map(|corner| self.reach(corner));
        let margin = a.max(b).max(c) * scale + base;
        let set_up = |piece| self.occluder(piece, margin, placement.culled_sign);
        let whole = corners.map(|corner| (uniforms.project(corner), corner[2]));
        if whole.iter().all(|&(at, depth)| uniforms.contains(at, depth)) {
            set_up(whole).into_iter().for_each(take);
        } else {
            let polygon = clip(uniforms, corners);
            let pieces = polygon.pieces().map(|piece| piece.map(|it| ([it.x, it.y], it.depth)));
            pieces.filter_map(set_up).for_each(take);
        }
    }

    /// Moves a triangle's corners back along their rays, until its plane has moved by `margin`.
    ///
    /// In perspective, the plane on which nearness is `a·x + b·y + c` has the equation `n · p = 1`
    /// in camera space, with `n = (a·focal, b·focal, c)`. Dividing `n` by `1 + margin·|n|` moves it
    /// by `margin`. The length is taken as the sum of the sizes, which cannot overflow as soon.
    fn occluder(
        &self,
        corners: [([f32; 2], f32); 3],
        margin: f32,
        culled_sign: f32,
    ) -> Option<Occluder> {
        let [x, y] = [0, 1].map(|axis| corners.map(|(at, _)| at[axis]));
        let q = corners.map(|(_, depth)| self.uniforms.screen.invert(depth));
        let [dx, dy, dq] = [x, y, q].map(|it| [it[1] - it[0], it[2] - it[0]]);
        let area = dx[0] * dy[1] - dx[1] * dy[0];
        let across = (dq[0] * dy[1] - dq[1] * dy[0]) * (1.0 / area);
        let down = (dq[1] * dx[0] - dq[0] * dx[1]) * (1.0 / area);
        let sideways = (across.abs() + down.abs()) * self.focal;
        let nearness = if self.uniforms.screen.is_perspective() {
            let length = sideways + (q[0] - across * x[0] - down * y[0]).abs();
            q.map(|q| q * (1.0 / (margin * length + 1.0)))
        } else {
            q.map(|q| q - margin * (sideways + 1.0))
        };
        let [x, y, nearness] =
            [x, y, nearness].map(|[a, b, c]| if area > 0.0 { [a, b, c] } else { [a, c, b] });
        (area.abs() > area * culled_sign).then_some(Occluder { x, y, nearness })
    }
}

/// A triangle on a face, with a positive area, and moved back by its margin.
pub(crate) struct Occluder {
    pub x: [f32; 3],
    pub y: [f32; 3],
    pub nearness: [f32; 3],
}

impl Occluder {
    /// Whether it is between a sample and the near plane.
    ///
    /// Two triangles that share an edge get exactly opposite weights from it, and both take a
    /// weight of zero, so nothing slips between them.
    #[inline(always)]
    pub(crate) fn hides(&self, sample: &Sample) -> bool {
        let [x0, x1, x2] = [self.x[0] - sample.x, self.x[1] - sample.x, self.x[2] - sample.x];
        let [y0, y1, y2] = [self.y[0] - sample.y, self.y[1] - sample.y, self.y[2] - sample.y];
        let [w0, w1, w2] = [x1 * y2 - x2 * y1, x2 * y0 - x0 * y2, x0 * y1 - x1 * y0];
        let [q0, q1, q2] = self.nearness;
        let nearer_than = |q: f32| (w0 * (q0 - q) + w1 * (q1 - q)) + w2 * (q2 - q) > 0.0;
        // Rounding can give a point that is in line with a needle three weights of zero or more.
        let spans = |a: f32, b: f32, c: f32| {
            ((a <= 0.0) | (b <= 0.0) | (c <= 0.0)) & ((a >= 0.0) | (b >= 0.0) | (c >= 0.0))
        };
        ((w0 >= 0.0) & (w1 >= 0.0) & (w2 >= 0.0))
            & (spans(x0, x1, x2) & spans(y0, y1, y2))
            & (nearer_than(sample.nearness) & !nearer_than(sample.limit))
    }
}
