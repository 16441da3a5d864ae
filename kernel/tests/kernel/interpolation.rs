//! From vertices to pixels and back.

use trilane::interpolation::{Fragments, Onto};
use trilane::*;

use crate::support::*;

const PIXELS: usize = 3001;

/// Several objects, one of them without triangles, and pixels that show any triangle or none.
fn frame() -> (Scene, Vec<u32>, Vec<[f32; 3]>) {
    let mut scene = still_life(0);
    scene.objects.insert(2, Object::new(Mesh::new(&[[0.0; 3]; 2], &[]).unwrap()));
    let count = scene.triangle_count() as f64;
    let id = |pixel| if pixel % 7 == 0 { NO_ID } else { (noise(pixel) * count) as u32 };
    let weights = |pixel| [1, 2, 3].map(|corner| noise(pixel + corner * PIXELS) as f32);
    (scene, (0..PIXELS).map(id).collect(), (0..PIXELS).map(weights).collect())
}

fn values(len: usize) -> Vec<f32> {
    (0..len).map(|at| (noise(at + 77) * 100.0 - 50.0) as f32).collect()
}

fn greatest(weights: [f32; 3]) -> usize {
    (0..3).rev().max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap()
}

#[test]
fn pixels_take_their_corners_values() {
    let (scene, ids, weights) = frame();
    let triangles = Vec::from_iter(scene.triangles());
    let fragments = Fragments::new(&scene, &ids, &weights).unwrap();
    for (channels, mut renderer) in
        (1..=6).cycle().zip(simd_renderers().into_iter().chain(simd_renderers()))
    {
        let (per_vertex, empty) =
            (values(channels * scene.vertex_count() as usize), values(channels));
        let (mut linear, mut nearest) =
            (vec![0.0; PIXELS * channels], vec![0.0; PIXELS * channels]);
        fragments.interpolate(&mut renderer, &per_vertex, &empty, &mut linear).unwrap();
        fragments.nearest(&mut renderer, &per_vertex, &empty, &mut nearest).unwrap();
        for (at, found) in linear.into_iter().zip(nearest).enumerate() {
            let (pixel, channel) = (at / channels, at % channels);
            let expected = triangles.get(ids[pixel] as usize).map(|corners| {
                let (w, v) =
                    (weights[pixel], corners.map(|it| per_vertex[it * channels + channel]));
                ((w[0] * v[0] + w[1] * v[1]) + w[2] * v[2], v[greatest(w)])
            });
            assert_eq!(found, expected.unwrap_or((empty[channel], empty[channel])));
        }
    }
}

#[test]
fn sums_take_the_pixels_in_order_on_any_number_of_threads() {
    let (scene, ids, barycentrics) = frame();
    let triangles = Vec::from_iter(scene.triangles());
    let weights = Vec::from_iter(values(PIXELS).into_iter().map(|it| it.max(0.0)));
    let fragments = Fragments::new(&scene, &ids, &barycentrics).unwrap();
    let fragments = fragments.with_weights(&weights).unwrap();
    for (onto, channels) in [(Onto::Vertices, 3), (Onto::NearestVertex, 1), (Onto::Triangles, 9)] {
        let (count, mut per_pixel) = (fragments.count(onto), values(PIXELS * channels));
        // It adds to what is there.
        let start = (vec![1.0; count * channels], vec![2.0; count]);
        let mut expected = start.clone();
        for (pixel, own) in per_pixel.chunks_mut(channels).enumerate() {
            let (id, w) = (ids[pixel] as usize, barycentrics[pixel]);
            let Some(corners) = triangles.get(id).filter(|_| weights[pixel] > 0.0) else {
                own.fill(f32::NAN);
                continue;
            };
            let shares = match onto {
                Onto::Vertices => corners.iter().copied().zip(w).collect(),
                Onto::NearestVertex => vec![(corners[greatest(w)], 1.0)],
                Onto::Triangles => vec![(id, 1.0)],
            };
            for (entry, share) in shares {
                let share = f64::from(weights[pixel]) * f64::from(share);
                expected.1[entry] += share;
                for (sum, &value) in expected.0[entry * channels..].iter_mut().zip(&*own) {
                    *sum += share * f64::from(value);
                }
            }
        }
        for mut renderer in simd_renderers() {
            let (mut sums, mut totals) = start.clone();
            fragments
                .accumulate(&mut renderer, &per_pixel, channels, onto, &mut sums, &mut totals)
                .unwrap();
            assert!((sums, totals) == expected, "{onto:?} on {renderer:?}");
        }
    }
}

#[test]
fn ids_and_lengths_that_do_not_fit_are_errors() {
    let (scene, renderer) = (Scene::new([wall(1.0)]), &mut Renderer::new());
    for id in [2, NO_ID - 1] {
        let error = Fragments::new(&scene, &[0, id], &[]).unwrap_err();
        assert!(error.to_string().starts_with("every triangle id must be"), "{error}");
    }
    let fragments = Fragments::new(&scene, &[1], &[[1.0, 0.0, 0.0]]).unwrap();
    assert!(fragments.nearest(renderer, &[0; 3], &[0], &mut [0]).is_err());
    assert!(fragments.nearest(renderer, &[0; 4], &[0], &mut [0; 2]).is_err());
    assert!(fragments.nearest::<u8>(renderer, &[], &[], &mut []).is_err());

    let ids_alone = Fragments::new(&scene, &[1], &[]).unwrap();
    let mut sum = |onto, sums: &mut [f64]| {
        ids_alone.accumulate(renderer, &[5_u8], 1, onto, sums, &mut vec![0.0; sums.len()])
    };
    assert!(sum(Onto::Vertices, &mut [0.0; 4]).is_err());
    let mut sums = [0.0; 2];
    sum(Onto::Triangles, &mut sums).unwrap();
    assert_eq!(sums, [0.0, 5.0]);
}
