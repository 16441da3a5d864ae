//! Optical flow and alignment.

use proptest::prelude::*;
use trilane::film::{Flow, FlowSearch};
use trilane::*;

use crate::support::*;

/// The displacements, and `previous` aligned by them.
fn follow(
    (renderer, flow): (&mut Renderer, &mut Flow),
    size: Size,
    [previous, current]: [&[f32]; 2],
    search: FlowSearch,
) -> (Vec<[i16; 2]>, Vec<f32>) {
    let mut aligned = vec![-1.0; previous.len()];
    flow.estimate(renderer, size, previous, current, search).unwrap();
    flow.align(renderer, previous, &mut aligned).unwrap();
    (flow.displacements().to_vec(), aligned)
}

#[test]
fn every_shift_within_the_radius_is_recovered_exactly() {
    let (size, mut flow) = (Size::new(37, 21), Flow::default());
    let texture = |[dx, dy]: [i16; 2]| -> Vec<f32> {
        let at = |pixel: i16| (pixel % 37 + dx + 4) + 100 * (pixel / 37 + dy + 4);
        (0..37 * 21).map(|pixel| noise(at(pixel) as usize) as f32).collect()
    };
    for mut renderer in each_engine() {
        for shift in (-4..=4).flat_map(|dy| (-4..=4).map(move |dx| [dx, dy])) {
            let (previous, current) = (texture([0, 0]), texture(shift));
            let pictures = [&previous[..], &current[..]];
            let (field, aligned) =
                follow((&mut renderer, &mut flow), size, pictures, FlowSearch::default());
            for pixel in (5..16).flat_map(|y| (5..32).map(move |x| 37 * y + x)) {
                assert_eq!((field[pixel], aligned[pixel]), (shift, current[pixel]), "{renderer:?}");
            }
        }
    }
}

#[test]
fn a_moving_dot_is_followed_and_flat_areas_stand_still() {
    for (side, from, patch) in [(6, 2 * 6 + 2, 1), (9, 4 * 9 + 3, 0)] {
        let dot = |at| (0..side * side).map(|pixel| f32::from(pixel == at)).collect::<Vec<_>>();
        let (size, search) = (Size::new(side as u32, side as u32), FlowSearch { radius: 2, patch });
        for mut renderer in each_engine() {
            let tools = (&mut renderer, &mut Flow::default());
            let (field, aligned) = follow(tools, size, [&dot(from), &dot(from + 1)], search);
            assert_eq!((field[from + 1], field[5 * side]), ([-1, 0], [0, 0]));
            assert_eq!(aligned, dot(from + 1));
        }
    }
}

#[test]
fn every_engine_finds_the_reference_flow() {
    let (mut scalar, mut renderers) =
        (Renderer::with(Engine::Scalar, 1).unwrap(), simd_renderers());
    let mut flow = Flow::default();
    let sides = prop_oneof![20 => (1..=50_u32, 1..=40_u32), 1 => Just((211, 90))];
    let searches = prop_oneof![20 => (0..=3_u32, 0..=2_u32), 1 => Just((9, 0)), 1 => Just((1, 5))];
    // Few levels make ties, and many make sums whose order matters.
    let levels = prop::sample::select(&[1.05, 2.0, 4.0, 1e6]);
    let odd = prop::sample::select(&[0.0, -0.0, 1e30, f32::INFINITY, f32::NAN]);
    let cases = (sides, searches, levels, odd, 0..1_000_000_usize);
    for_all(150, cases, |((width, height), (radius, patch), levels, odd, seed)| {
        let (size, search) = (Size::new(width, height), FlowSearch { radius, patch });
        let pixels = size.pixels()?;
        let value = |at| ((noise(seed + at) * levels).floor() / levels) as f32;
        let mut values: Vec<_> = (0..2 * pixels).map(value).collect();
        values[seed % (2 * pixels)] = odd;

        let mut bits = |renderer: &mut Renderer| {
            let pictures = values.split_at(pixels).into();
            let (field, aligned) = follow((renderer, &mut flow), size, pictures, search);
            field.into_iter().zip(aligned.into_iter().map(f32::to_bits)).collect::<Vec<_>>()
        };
        let expected = bits(&mut scalar);
        for renderer in &mut renderers {
            let wrong =
                bits(renderer).into_iter().zip(&expected).enumerate().find(|(_, (a, b))| a != *b);
            prop_assert_eq!(wrong, None, "{:?}", renderer);
        }
        Ok(())
    });
}
