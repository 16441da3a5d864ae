//! What is worked out from a pixel's sample, its nearness and its triangle.

use super::geometry::edge_scale;
use super::raster::Framebuffer;
use super::samples::{Samples, depth_scale, unproject};
use super::{dot, max, min, transform};
use crate::rule::{BARYCENTRIC_SLACK, Placement, Uniforms};
use crate::{NO_ID, Scene, Target};

/// Writes the depth, the point and the barycentrics of each covered pixel among `samples`.
pub(super) fn write(
    scene: &Scene,
    uniforms: &Uniforms,
    samples: &Samples,
    drawn: &Framebuffer,
    target: &mut Target<'_>,
) {
    let (to_world, units) = (uniforms.rows_to_world(), uniforms.units());
    let in_units = |point: [f32; 3]| [0, 1, 2].map(|axis| point[axis] * units[axis]);
    let (mut first_triangles, mut placements) = (vec![0], Vec::new());
    for (index, object) in scene.objects.iter().enumerate() {
        first_triangles.push(first_triangles[index] + object.mesh.triangles().len());
        placements.push(Placement::new(uniforms, object, index));
    }

    samples.for_each(|sample| {
        let pixel = &drawn.pixels[sample.pixel];
        if pixel.triangle == NO_ID {
            return;
        }
        let point = unproject(uniforms, sample.position(), pixel.nearness);
        if let Some(depth) = target.depth.as_mut().filter(|_| !uniforms.has_plain_depth()) {
            depth[sample.pixel] = point[2] * depth_scale(uniforms, sample.position());
        }
        if let Some(points) = &mut target.points {
            points[sample.pixel] =
                transform(&to_world, point).map(|part| min(max(part, f32::MIN), f32::MAX));
        }
        if let Some(weights) = &mut target.barycentrics {
            let triangle = pixel.triangle as usize;
            let object = first_triangles.partition_point(|&first| first <= triangle) - 1;
            let corners = scene.objects[object].mesh.corners(triangle - first_triangles[object]);
            let corners = corners.map(|at| in_units(transform(&placements[object].position, at)));
            weights[sample.pixel] = barycentrics(corners, in_units(point));
        }
    });
}

/// The weights of `point`, or of the triangle's closest point if that can stand in for it.
fn barycentrics([a, b, c]: [[f32; 3]; 3], point: [f32; 3]) -> [f32; 3] {
    let [to_b, to_c, to_point] = [b, c, point].map(|end| step_back(end, a, 1.0));
    let scale = edge_scale([to_b, to_c]);
    let [to_b, to_c, to_point] = [to_b, to_c, to_point].map(|it| it.map(|part| part * scale));

    // How far along `to_b` a vector reaches, and what is left of it across that.
    let per_square = 1.0 / dot(to_b, to_b);
    let split = |vector| {
        let along = dot(vector, to_b) * per_square;
        (along, step_back(vector, to_b, along))
    };
    let ((c_along, c_across), (along, across)) = (split(to_c), split(to_point));
    let of_c = dot(across, c_across) * (1.0 / dot(c_across, c_across));
    let of_b = along - of_c * c_along;
    let weights = [(1.0 - of_b) - of_c, of_b, of_c];
    if weights.iter().all(|&weight| weight >= 0.0) {
        return weights.map(|weight| weight + 0.0);
    }

    // The closest point is on an edge.
    let on_edge = |edge, to_point| {
        let share = min(max(dot(to_point, edge) / dot(edge, edge), 0.0), 1.0);
        let miss = step_back(to_point, edge, share);
        (dot(miss, miss), share)
    };
    let (ab, ac) = (on_edge(to_b, to_point), on_edge(to_c, to_point));
    let bc = on_edge(step_back(to_c, to_b, 1.0), step_back(to_point, to_b, 1.0));
    let mut best = (ab.0, [1.0 - ab.1, ab.1, 0.0]);
    for other in [(ac.0, [1.0 - ac.1, 0.0, ac.1]), (bc.0, [0.0, 1.0 - bc.1, bc.1])] {
        if other.0 < best.0 {
            best = other;
        }
    }
    let slack = point[2] * scale * BARYCENTRIC_SLACK;
    let is_kept = weights.iter().all(|&weight| weight >= -1.0) && best.0 > slack * slack;
    if is_kept { weights.map(|weight| weight + 0.0) } else { best.1 }
}

/// `from - by * times`.
fn step_back(from: [f32; 3], by: [f32; 3], times: f32) -> [f32; 3] {
    [0, 1, 2].map(|axis| from[axis] - by[axis] * times)
}
