//! From vertices to pixels and back.

use trilane::interpolation::{Fragments, Onto};
use trilane::strategies::{Frame, Load, eager_renderer};
use trilane::*;

use crate::support::*;

const PIXELS: usize = 3001;

/// A scene, and its pixels' triangle ids and barycentrics.
type Places = (Scene, Vec<u32>, Vec<[f32; 3]>);

/// Several objects, one of them without triangles, and pixels that show any triangle or none.
fn frame() -> Places {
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

/// What each corner gets of a pixel.
fn shares(barycentrics: [f32; 3]) -> [f64; 3] {
    let kept = barycentrics.map(|it| f64::from(it.max(0.0)));
    let is_cut = barycentrics.iter().any(|&it| it < 0.0);
    kept.map(|it| if is_cut { it / kept.iter().sum::<f64>() } else { it })
}

/// Compares both kinds of interpolation with a plain loop.
fn check_pixels((scene, ids, weights): &Places, channels: usize, renderer: &mut Renderer) {
    let triangles = Vec::from_iter(scene.triangles());
    let fragments = Fragments::new(scene, ids, weights).unwrap();
    let (per_vertex, empty) = (values(channels * scene.vertex_count() as usize), values(channels));
    let (mut linear, mut nearest) =
        (vec![0.0; ids.len() * channels], vec![0.0; ids.len() * channels]);
    fragments.interpolate(renderer, &per_vertex, &empty, &mut linear).unwrap();
    fragments.nearest(renderer, &per_vertex, &empty, &mut nearest).unwrap();
    for (at, found) in linear.into_iter().zip(nearest).enumerate() {
        let (pixel, channel) = (at / channels, at % channels);
        let expected = triangles.get(ids[pixel] as usize).map(|corners| {
            let (w, v) = (weights[pixel], corners.map(|it| per_vertex[it * channels + channel]));
            ((w[0] * v[0] + w[1] * v[1]) + w[2] * v[2], v[greatest(w)])
        });
        assert_eq!(found, expected.unwrap_or((empty[channel], empty[channel])), "{renderer:?}");
    }
}

/// Compares weighted sums with a plain loop.
fn check_sums(
    (scene, ids, barycentrics): &Places,
    onto: Onto,
    channels: usize,
    renderers: &mut [Renderer],
) {
    let triangles = Vec::from_iter(scene.triangles());
    let weights = Vec::from_iter(values(ids.len()).into_iter().map(|it| it.max(0.0)));
    let fragments = Fragments::new(scene, ids, barycentrics).unwrap();
    let fragments = fragments.with_weights(&weights).unwrap();
    let (count, mut per_pixel) = (fragments.count(onto), values(ids.len() * channels));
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
            Onto::Vertices => corners.iter().copied().zip(shares(w)).collect(),
            Onto::NearestVertex => vec![(corners[greatest(w)], 1.0)],
            Onto::Triangles => vec![(id, 1.0)],
        };
        for (entry, share) in shares {
            let share = f64::from(weights[pixel]) * share;
            expected.1[entry] += share;
            for (sum, &value) in expected.0[entry * channels..].iter_mut().zip(&*own) {
                *sum += share * f64::from(value);
            }
        }
    }
    for renderer in renderers {
        let (mut sums, mut totals) = start.clone();
        fragments.accumulate(renderer, &per_pixel, channels, onto, &mut sums, &mut totals).unwrap();
        assert!((sums, totals) == expected, "{onto:?} on {renderer:?}");
    }
}

#[test]
fn pixels_take_their_corners_values() {
    let (places, renderers) = (frame(), simd_renderers().into_iter().chain(simd_renderers()));
    for (channels, mut renderer) in (1..=6).cycle().zip(renderers) {
        check_pixels(&places, channels, &mut renderer);
    }
}

#[test]
fn sums_take_the_pixels_in_order_on_any_number_of_threads() {
    for (onto, channels) in [(Onto::Vertices, 3), (Onto::NearestVertex, 1), (Onto::Triangles, 9)] {
        check_sums(&frame(), onto, channels, &mut simd_renderers());
    }
}

#[test]
fn any_frame_is_interpolated_and_summed_as_by_a_plain_loop() {
    let mut renderers = [1, 2, 3, 7].map(|it| eager_renderer(Engine::best(), it).unwrap());
    let strategy = (frames_with_lenses(Load::Light), 1..=9_usize, 2..50_usize);
    for_all(150, strategy, |(Frame { scene, camera, size }, channels, step)| {
        let mut drawn = Buffers::new(size, Outputs::TRIANGLE_IDS | Outputs::BARYCENTRICS)?;
        renderers[0].render(&scene, &camera, &mut drawn)?;
        let mut barycentrics = drawn.barycentrics().to_vec();
        // Few pixels have a negative one by themselves.
        for (pixel, weights) in barycentrics.iter_mut().enumerate().step_by(step) {
            weights[pixel % 3] -= 0.5;
            weights[(pixel + 1) % 3] += 0.5;
        }
        let places = (scene, drawn.triangle_ids().to_vec(), barycentrics);
        for renderer in &mut renderers {
            check_pixels(&places, channels, renderer);
        }
        for onto in [Onto::Vertices, Onto::NearestVertex, Onto::Triangles] {
            check_sums(&places, onto, channels, &mut renderers);
        }
        Ok(())
    });
}

#[test]
fn a_negative_barycentric_leaves_a_mean_among_its_values() {
    let (scene, renderer) = (Scene::new([wall(1.0)]), &mut Renderer::new());
    let barycentrics = [[-0.25, 0.625, 0.625], [0.5, 0.25, 0.25], [-1.0, 0.0, 0.0]];
    let fragments = Fragments::new(&scene, &[0; 3], &barycentrics).unwrap();
    let (mut sums, mut weights) = ([0.0; 4], [0.0; 4]);
    fragments
        .accumulate(renderer, &[1_u8, 0, 1], 1, Onto::Vertices, &mut sums, &mut weights)
        .unwrap();
    assert_eq!((sums, weights), ([0.0, 0.5, 0.5, 0.0], [0.5, 0.75, 0.75, 0.0]));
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
