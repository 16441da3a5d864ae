//! Visibility queries, plainly: every triangle against every point, and every cell under a box.

use super::color::Point;
use super::samples::{self, Samples, depth_scale};
use super::{max, min, transform};
use crate::occlusion::boxes::levels::{CELL, Level};
use crate::occlusion::boxes::plane::{MARGIN, Plane, STEPS};
use crate::occlusion::footprint::{MOST_ERROR, ROUNDING};
use crate::occlusion::points::rule::{Face, Sample};
use crate::rule::{LensPlane, PlacedMesh, Placement, SUBPIXELS, Surface, Uniforms};
use crate::{Bounds, EMPTY_DEPTH, Materials, Mesh, Scene, Size};

/// Marks those of a face's `samples` that the scene hides.
pub(crate) fn hide_samples(scene: &Scene, face: &Face, samples: &mut [Sample]) {
    for (index, object) in scene.objects.iter().enumerate() {
        let placement = Placement::new(&face.uniforms, object, index);
        let cutouts = Cutouts::of(scene, &object.mesh, face, &placement);
        for triangle in 0..object.mesh.triangles().len() {
            face.for_each_occluder(&placement, object.mesh.corners(triangle), |occluder| {
                for sample in samples.iter_mut().filter(|sample| occluder.hides(sample)) {
                    if cutouts.as_ref().is_none_or(|it| it.leave(triangle, [sample.x, sample.y])) {
                        sample.hide();
                    }
                }
            });
        }
    }
}

/// An object whose alpha may let a point be seen through it. The lanes ask it too, for each hit.
pub(crate) struct Cutouts<'a> {
    mesh: &'a Mesh,
    placed: PlacedMesh<'a>,
}

impl<'a> Cutouts<'a> {
    /// `None` if the object is solid.
    pub(crate) fn of(
        scene: &Scene,
        mesh: &'a Mesh,
        face: &Face,
        placement: &Placement,
    ) -> Option<Self> {
        (scene.materials == Materials::Use && mesh.needs().alpha_test).then(|| Self {
            mesh,
            placed: PlacedMesh::new(&face.uniforms.screen, 0, mesh, placement),
        })
    }

    /// Whether they leave a triangle where the ray through a `position` meets it. A ray has no width, so it sees
    /// the texture at its full size.
    #[inline(never)]
    pub(crate) fn leave(&self, triangle: usize, position: [f32; 2]) -> bool {
        let snapped = position.map(|at| (at * SUBPIXELS as f32).round_ties_even() as i64);
        let ray = samples::Sample { pixel: 0, position, snapped, steps: Some([[0.0; 2]; 2]) };
        let surface = Surface::new(&self.placed, triangle);
        !self.mesh.is_absent(triangle) && Point::seen(self.mesh, &surface, [0.0; 2], ray).exists()
    }
}

/// Gives each cell of a plane the farthest of the pixels whose samples are in it.
pub(crate) fn fill_cells(
    level: &mut Level,
    uniforms: &Uniforms,
    lens: Option<&LensPlane>,
    depths: &[f32],
    size: Size,
    empty: f32,
) {
    level.cells.fill(f32::NEG_INFINITY);
    lens.map_or(Samples::Centers(size), |lens| Samples::of_lens(lens, size)).for_each(|sample| {
        let (depth, [x, y]) = (depths[sample.pixel], sample.position());
        let is_covered = depth != empty && depth < EMPTY_DEPTH;
        let depth = if is_covered { depth / depth_scale(uniforms, [x, y]) } else { EMPTY_DEPTH };
        let cell = &mut level.cells[cell(uniforms, 1, y) * level.stride + cell(uniforms, 0, x)];
        *cell = max(*cell, depth);
    });
}

/// The column or the row of the cell that is nearest to a place on an axis.
fn cell(uniforms: &Uniforms, axis: usize, at: f32) -> usize {
    let [low, high] = uniforms.screen.window().map(|corner| corner[axis]);
    ((min(max(at, low), high - 1.0) - low) * STEPS as f32).round_ties_even() as usize / STEPS / CELL
}

/// Marks those of `boxes` that may show on a plane.
pub(crate) fn show_boxes(plane: &Plane, level: &Level, boxes: &[Bounds], visible: &mut [bool]) {
    let (uniforms, [first, last]) = (&plane.uniforms, plane.uniforms.screen.window());
    for (bounds, visible) in boxes.iter().zip(visible) {
        let Some(Footprint { low, high, least, most }) = Footprint::new(plane, bounds) else {
            *visible = true;
            continue;
        };
        let touches =
            |axis: usize| high[axis] >= first[axis] - MARGIN && low[axis] <= last[axis] + MARGIN;
        let is_in_view = touches(0) && touches(1) && most >= uniforms.near && least <= uniforms.far;
        let cells = |axis| {
            cell(uniforms, axis, low[axis] - MARGIN)..=cell(uniforms, axis, high[axis] + MARGIN)
        };
        let reaches =
            |row| cells(0).any(|column| level.cells[row * level.stride + column] >= least);
        *visible |= is_in_view && cells(1).any(reaches);
    }
}

/// Where a box can be on a plane.
struct Footprint {
    low: [f32; 2],
    high: [f32; 2],
    /// The least depth.
    least: f32,
    /// The greatest.
    most: f32,
}

impl Footprint {
    /// `None` if it may be anywhere.
    fn new(Plane { uniforms, rows }: &Plane, bounds: &Bounds) -> Option<Self> {
        let ends = [bounds.min, bounds.max].map(|corner| corner.as_vec3());
        let reach = ((ends[0] + ends[1]).abs() + (ends[0] - ends[1]).abs()) * 0.5;
        let error = transform(&rows.map(|row| row.map(f32::abs)), reach.to_array())
            .map(|size| size * ROUNDING + f32::MIN_POSITIVE);
        let corners: [_; 8] = std::array::from_fn(|corner| {
            transform(rows, [0, 1, 2].map(|axis| ends[corner >> axis & 1][axis]))
        });
        let span = |values: [f32; 8]| {
            let least = values.into_iter().fold(f32::INFINITY, |least, it| min(it, least));
            [least, values.into_iter().fold(f32::NEG_INFINITY, |most, it| max(it, most))]
        };
        let [u, v, [least, most]] = [0, 1, 2].map(|row| {
            let [least, most] = span(corners.map(|corner| corner[row]));
            [least - error[row], most + error[row]]
        });

        let project = |axis: usize, [low, high]: [f32; 2]| {
            if !uniforms.screen.is_perspective() {
                return [low, high];
            }
            let [near, far] = [least, most].map(|depth| 1.0 / max(depth, uniforms.near));
            let loose = [min(low * near, low * far), max(high * near, high * far)];
            if least <= max(error[2], uniforms.near) {
                return loose;
            }
            let [low, high] = span(corners.map(|corner| corner[axis] * (1.0 / corner[2])));
            let slack = |at: f32| (error[axis] + at.abs() * error[2]) * near;
            [max(low - slack(low), loose[0]), min(high + slack(high), loose[1])]
        };
        let [x, y] =
            [0, 1].map(|axis| project(axis, [u, v][axis]).map(|at| at + uniforms.center[axis]));
        let footprint = Self { low: [x[0], y[0]], high: [x[1], y[1]], least, most };
        (error[0] + error[1] + error[2] < MOST_ERROR).then_some(footprint)
    }
}
