//! The film's steps, a pixel at a time.

use super::{max, min};
use crate::rule::{Extent, FlowSearch, Pinhole, Samples, Solver};
use crate::{DrawTriangle, EMPTY_DEPTH, NO_ID, Size, Target};

/// Sets each pixel to the mean of its samples, which are summed down each column first.
pub(crate) fn resolve(samples: Samples<'_>, width: usize, into: &mut [f32]) {
    let Samples { values, factor } = samples;
    for (index, pixel) in into.iter_mut().enumerate() {
        let (left, top) = (index % width * factor, index / width * factor);
        let sample = |column, row| values[(top + row) * width * factor + left + column];
        let column = |column| (0..factor).fold(0.0, |sum, row| sum + sample(column, row));
        *pixel = (0..factor).fold(0.0, |sum, at| sum + column(at)) / (factor * factor) as f32;
    }
}

/// Takes `sample` into a running `mean`, which then has `count` of them.
pub(crate) fn average(sample: &[f32], count: u32, mean: &mut [f32]) {
    for (mean, sample) in mean.iter_mut().zip(sample) {
        *mean += (sample - *mean) * (1.0 / count as f32);
    }
}

/// Tries every displacement for every pixel. A patch's cost is summed along each row first.
pub(crate) fn estimate(
    size: Size,
    [previous, current]: [&[f32]; 2],
    search: FlowSearch,
    field: &mut [[i16; 2]],
) {
    let (radius, patch) = (search.radius as i32, search.patch as i32);
    for ([x, y], displacement) in pixels(size).zip(field) {
        let mut best = (f32::INFINITY, 0);
        *displacement = [0, 0];
        for dy in -radius..=radius {
            for dx in -radius..=radius {
                let square = |x: i32, y: i32| {
                    let change = value(previous, size, x + dx, y + dy) - value(current, size, x, y);
                    change * change
                };
                let row = |y| (x - patch..=x + patch).map(|x| square(x, y)).sum::<f32>();
                let cost_and_length = ((y - patch..=y + patch).map(row).sum(), dx * dx + dy * dy);
                if cost_and_length < best {
                    (best, *displacement) = (cost_and_length, [dx as i16, dy as i16]);
                }
            }
        }
    }
}

pub(crate) fn align(size: Size, field: &[[i16; 2]], previous: &[f32], aligned: &mut [f32]) {
    for (([x, y], &[dx, dy]), pixel) in pixels(size).zip(field).zip(aligned) {
        *pixel = value(previous, size, x + i32::from(dx), y + i32::from(dy));
    }
}

fn pixels(size: Size) -> impl Iterator<Item = [i32; 2]> {
    (0..size.height as i32).flat_map(move |y| (0..size.width as i32).map(move |x| [x, y]))
}

/// A pixel of a picture that is 0 all around.
fn value(picture: &[f32], size: Size, x: i32, y: i32) -> f32 {
    let (width, height) = (size.width as i32, size.height as i32);
    let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
    if is_inside { picture[(y * width + x) as usize] } else { 0.0 }
}

/// Fills in the x and the y of each pixel's ray, with NaN where there is none.
pub(crate) fn solve(solver: &Solver, width: usize, [xs, ys]: [&mut [f32]; 2]) -> Extent {
    let mut extent = Extent::EMPTY;
    for (index, (x, y)) in xs.iter_mut().zip(ys).enumerate() {
        let center = [index % width, index / width].map(|at| at as f32 + 0.5);
        let goal = [0, 1].map(|axis| (center[axis] - solver.center[axis]) / solver.focal[axis]);
        [*x, *y] = [f32::NAN; 2];
        if let Some((ray, stretch)) = find_ray(solver, goal) {
            [*x, *y] = ray;
            extent = extent.union(Extent { min: ray, max: ray, stretch });
        }
    }
    extent
}

/// The ray that lands on `goal`, and the magnification there.
fn find_ray(solver: &Solver, goal: [f32; 2]) -> Option<([f32; 2], f32)> {
    let square = |[x, y]: [f32; 2]| x * x + y * y;
    let (mut ray, mut step) = ([0.0; 2], goal.map(|part| -part));
    let (mut miss, mut stretch) = (square(goal), 1.0);
    for _ in 0..Solver::MAX_TRIALS {
        if miss <= square(goal) * Solver::TOLERANCE {
            break;
        }
        let next = [ray[0] - step[0], ray[1] - step[1]];
        let trial = solver.trial(next, goal);
        if square(next) < solver.fold && trial.miss < miss {
            (ray, step, miss) = (next, trial.step, trial.miss);
            stretch = max(trial.stretch[0], trial.stretch[1]);
        } else {
            step = step.map(|part| part * 0.5);
        }
    }
    (miss <= solver.greatest_miss).then_some((ray, stretch))
}

/// Where a ray ends.
#[derive(Clone, Copy)]
struct Hit {
    sample: usize,
    triangle: Option<DrawTriangle>,
    nearness: f32,
    /// Whether the ray passes through the triangle. It always meets the backdrop.
    meets: bool,
}

/// Shows in each pixel what its ray meets in the pinhole picture.
pub(crate) fn resample(pinhole: &Pinhole<'_>, [xs, ys]: [&[f32]; 2], mut target: Target<'_>) {
    for (pixel, (&x, &y)) in xs.iter().zip(ys).enumerate() {
        let hit = (!x.is_nan()).then(|| trace(pinhole, [x, y]));
        let triangle = hit.and_then(|hit| hit.triangle);
        if let Some(depth) = &mut target.depth {
            depth[pixel] = hit.map_or(EMPTY_DEPTH, |hit| 1.0 / hit.nearness);
        }
        if let Some(luma) = &mut target.luma {
            luma[pixel] = hit.map_or(0.0, |hit| pinhole.luma[hit.sample]);
        }
        if let Some(ids) = &mut target.face_ids {
            ids[pixel] = triangle.map_or(NO_ID, |triangle| triangle.face);
        }
        if let Some(ids) = &mut target.object_ids {
            ids[pixel] = triangle.map_or(NO_ID, |triangle| triangle.object);
        }
        if let Some(normals) = &mut target.normals {
            normals[pixel] = hit.map_or([0.0; 3], |hit| pinhole.normals[hit.sample]);
        }
        if let Some(mask) = &mut target.mask {
            mask[pixel] = triangle.is_some().into();
        }
        if let Some(coverage) = &mut target.coverage {
            coverage[pixel] = triangle.is_some().into();
        }
    }
}

/// The nearest triangle that the ray meets of those that the four samples around it see, or else
/// that of the closest sample.
fn trace(pinhole: &Pinhole<'_>, ray: [f32; 2]) -> Hit {
    let point = [0, 1].map(|axis| ray[axis] * pinhole.focal[axis] + pinhole.center[axis]);
    let [[column, next_column], [row, next_row]] = point.map(|at| {
        let closest = (at - 0.5).round_ties_even();
        [closest, if at - 0.5 < closest { closest - 1.0 } else { closest + 1.0 }]
    });
    let sample = |x: f32, y: f32| y as usize * pinhole.size.width as usize + x as usize;

    let mut best = hit(pinhole, point, sample(column, row), Pinhole::TINY_AREA);
    for (x, y) in [(next_column, row), (column, next_row), (next_column, next_row)] {
        let other = hit(pinhole, point, sample(x, y), 0.0);
        if other.meets && (!best.meets || other.nearness > best.nearness) {
            best = other;
        }
    }
    best
}

fn hit(pinhole: &Pinhole<'_>, point: [f32; 2], sample: usize, tiny_area: f32) -> Hit {
    let triangle = pinhole.list.get(pinhole.triangles[sample] as usize);
    let Some(DrawTriangle { x, y, depth, .. }) = triangle else {
        return Hit { sample, triangle, nearness: 1.0 / EMPTY_DEPTH, meets: true };
    };
    let (x, y, q) = (x.map(|x| x - point[0]), y.map(|y| y - point[1]), depth.map(|z| 1.0 / z));
    let weights = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| x[from] * y[to] - y[from] * x[to]);
    let area = (weights[0] + weights[1]) + weights[2];
    let least = |[a, b, c]: [f32; 3]| min(min(a, b), c);
    let greatest = |[a, b, c]: [f32; 3]| max(max(a, b), c);
    Hit {
        sample,
        triangle,
        nearness: min(max(super::dot(weights, q) / area, least(q)), greatest(q)),
        meets: least(weights) >= 0.0 || greatest(weights) <= 0.0 || area.abs() < tiny_area,
    }
}
