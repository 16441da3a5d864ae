//! The film's steps, a pixel at a time.

use crate::Size;
use crate::rule::{FlowSearch, Samples};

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
