//! From screen triangles to pixels: coverage, depth and the choice of a winner.

use super::geometry::Triangle;
use super::samples::{Samples, depth_scale};
use super::stacks::Stack;
use super::{max, min, scaled_to};
use crate::rule::{MAX_SLOPE, SUBPIXELS, Screen, Uniforms};
use crate::{EMPTY_DEPTH, NO_ID, Shading, Target};

const STEPS: i64 = SUBPIXELS as i64;

/// What the nearest triangle so far left in a pixel.
#[derive(Clone, Copy)]
pub(super) struct Pixel {
    pub nearness: f32,
    pub luma: f32,
    /// The cosine of the plane that it takes shadows by, and that plane's height over it.
    pub cosine: f32,
    pub height: f32,
    pub triangle: u32,
    face: u32,
    object: u32,
    normal: [f32; 3],
}

pub(super) struct Framebuffer {
    screen: Screen,
    shading: Shading,
    pub pixels: Vec<Pixel>,
    /// Also what lies behind each pixel, if that can show.
    pub stacks: Option<Vec<Stack>>,
}

impl Framebuffer {
    pub(super) fn new(screen: Screen, shading: Shading) -> Self {
        let empty = Pixel {
            nearness: screen.invert(EMPTY_DEPTH),
            luma: 0.0,
            cosine: 0.0,
            height: 0.0,
            triangle: NO_ID,
            face: NO_ID,
            object: NO_ID,
            normal: [0.0; 3],
        };
        let pixels = vec![empty; screen.size.width as usize * screen.size.height as usize];
        Self { screen, shading, pixels, stacks: None }
    }

    /// An empty one like it.
    pub(super) fn blank(&self) -> Self {
        Self::new(self.screen, self.shading)
    }

    /// Draws a triangle that lies on the plane of `samples`. `uniforms` may limit their depths.
    pub(super) fn draw(
        &mut self,
        triangle: &Triangle,
        samples: &Samples,
        uniforms: Option<&Uniforms>,
    ) {
        let Triangle { drawn, id, normals, plane, blends, .. } = *triangle;
        let snap = |at: f32| (at * STEPS as f32).round_ties_even() as i64;
        let snapped = [0, 1, 2].map(|corner| [snap(drawn.x[corner]), snap(drawn.y[corner])]);
        let area = edge(snapped[0], snapped[1], snapped[2]);
        if area == 0 {
            return;
        }
        let [a, b, c] = snapped;
        let clockwise = if area > 0 { [a, b, c] } else { [a, c, b] };
        let gradients = Gradients::new(&self.screen, triangle, snapped, area);

        let least = [0, 1].map(|axis| a[axis].min(b[axis]).min(c[axis]));
        let most = [0, 1].map(|axis| a[axis].max(b[axis]).max(c[axis]));
        samples.for_each_near(least, most, |sample| {
            if !covers(clockwise, sample.snapped) {
                return;
            }
            let (at, pixel) = (sample.position(), &mut self.pixels[sample.pixel]);
            let nearness = gradients.nearness(at);
            let stack = self.stacks.as_mut().map(|stacks| &mut stacks[sample.pixel]);
            let to_beat = stack
                .as_ref()
                .map_or(pixel.nearness, |it| it.floor(self.screen.invert(EMPTY_DEPTH)));
            if nearness > to_beat
                && uniforms.is_none_or(|it| is_within_limits(it, at, nearness))
                && triangle.exists_at(sample)
            {
                let value = |corners: [f32; 3]| match self.shading {
                    Shading::Flat => corners[0],
                    Shading::Smooth => gradients.interpolate(corners, at, nearness),
                };
                let fragment = Pixel {
                    nearness,
                    luma: value(drawn.luma),
                    cosine: plane.cosine,
                    height: value(plane.heights),
                    triangle: id,
                    face: drawn.face,
                    object: drawn.object,
                    normal: [0, 1, 2].map(|axis| value(normals.map(|normal| normal[axis]))),
                };
                if nearness > pixel.nearness {
                    *pixel = fragment;
                }
                if let Some(stack) = stack {
                    stack.add(fragment, blends);
                }
            }
        });
    }

    /// Fills every buffer, in the default conventions. Points and barycentrics are left empty.
    pub(super) fn write(&self, target: &mut Target<'_>) {
        let is_covered = |pixel: &Pixel| pixel.nearness > self.screen.invert(EMPTY_DEPTH);
        self.fill(&mut target.depth, |pixel| self.screen.invert(pixel.nearness));
        self.fill(&mut target.luma, |pixel| pixel.luma);
        self.fill(&mut target.face_ids, |pixel| pixel.face);
        self.fill(&mut target.object_ids, |pixel| pixel.object);
        // Adding zero turns -0 into 0.
        self.fill(&mut target.normals, |pixel| scaled_to(1.0, pixel.normal).map(|part| part + 0.0));
        self.fill(&mut target.mask, |pixel| is_covered(pixel).into());
        self.fill(&mut target.coverage, |pixel| is_covered(pixel).into());
        self.fill(&mut target.triangle_ids, |pixel| pixel.triangle);
        self.fill(&mut target.barycentrics, |_| [0.0; 3]);
        self.fill(&mut target.points, |_| [0.0; 3]);
    }

    fn fill<T>(&self, buffer: &mut Option<&mut [T]>, value: impl Fn(&Pixel) -> T) {
        for (slot, pixel) in buffer.as_deref_mut().into_iter().flatten().zip(&self.pixels) {
            *slot = value(pixel);
        }
    }
}

fn is_within_limits(uniforms: &Uniforms, sample: [f32; 2], nearness: f32) -> bool {
    uniforms.sample_limits.is_none_or(|[near, far]| {
        (nearness * near..=nearness * far).contains(&depth_scale(uniforms, sample))
    })
}

/// Twice the signed area of a triangle: positive if clockwise on the screen.
fn edge(from: [i64; 2], to: [i64; 2], point: [i64; 2]) -> i64 {
    (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
}

/// Whether a sample is inside a clockwise triangle, or on its top or left edge.
fn covers([a, b, c]: [[i64; 2]; 3], sample: [i64; 2]) -> bool {
    [(a, b), (b, c), (c, a)].into_iter().all(|(from, to)| {
        let is_top_left = to[1] < from[1] || (to[1] == from[1] && to[0] > from[0]);
        let side = edge(from, to, sample);
        side > 0 || (side == 0 && is_top_left)
    })
}

/// Interpolates across one triangle, from its farthest corner.
struct Gradients {
    is_perspective: bool,
    /// The triangle's corners, rotated so that the farthest is first.
    order: [usize; 3],
    nearness: [f32; 3],
    x: [f32; 3],
    y: [f32; 3],
    area: f32,
}

impl Gradients {
    fn new(screen: &Screen, triangle: &Triangle, snapped: [[i64; 2]; 3], area: i64) -> Self {
        let q = triangle.drawn.depth.map(|depth| screen.invert(depth));
        let farthest = (1..3).fold(0, |best, next| if q[next] < q[best] { next } else { best });
        let order = [0, 1, 2].map(|corner| (farthest + corner) % 3);

        let [mut x, mut y] = [triangle.drawn.x, triangle.drawn.y].map(|at| order.map(|k| at[k]));
        let snapped_area = area as f32 / (STEPS * STEPS) as f32;
        let mut area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        if (area - snapped_area).abs() > screen.sliver_tolerance * snapped_area.abs() {
            [x, y] = [0, 1].map(|axis| order.map(|k| snapped[k][axis] as f32 / STEPS as f32));
            area = snapped_area;
        }
        let nearness = order.map(|corner| q[corner]);
        Self { is_perspective: screen.is_perspective(), order, nearness, x, y, area }
    }

    /// At `point`, the plane that is `base` at corner 0 and higher by `rise` at the other two.
    fn evaluate(&self, base: f32, rise: [f32; 2], point: [f32; 2]) -> f32 {
        let (x, y, per_area) = (self.x, self.y, 1.0 / self.area);
        let across = (rise[0] * (y[2] - y[0]) - rise[1] * (y[1] - y[0])) * per_area;
        let down = (rise[1] * (x[1] - x[0]) - rise[0] * (x[2] - x[0])) * per_area;
        let is_sound = across.abs() + down.abs() < MAX_SLOPE;
        let (across, down) = if is_sound { (across, down) } else { (0.0, 0.0) };
        (base + down * (point[1] - y[0])) + across * (point[0] - x[0])
    }

    fn nearness(&self, point: [f32; 2]) -> f32 {
        let [q0, q1, q2] = self.nearness;
        min(max(self.evaluate(q0, [q1 - q0, q2 - q0], point), q0), max(q1, q2))
    }

    /// A value given at the corners, at a point whose nearness is known.
    fn interpolate(&self, corners: [f32; 3], point: [f32; 2], nearness: f32) -> f32 {
        let [v0, v1, v2] = self.order.map(|corner| corners[corner]);
        let [_, q1, q2] = self.nearness;
        let change = if self.is_perspective {
            self.evaluate(0.0, [(v1 - v0) * q1, (v2 - v0) * q2], point) / nearness
        } else {
            self.evaluate(0.0, [v1 - v0, v2 - v0], point)
        };
        // Adding zero turns -0 into 0.
        min(max(v0 + change, min(min(v0, v1), v2)), max(max(v0, v1), v2)) + 0.0
    }
}
