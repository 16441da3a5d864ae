//! The backends that draw triangles themselves, on the kernel's frames that are hard to draw.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trilane::Shadows;
use trilane::strategies::{Frame, Load, frames};
use trilane_registry::{Backend, Tolerance};

use crate::common::{BACKGROUND, Job, Shot, built_in, pinholes, reference};

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// A list has no per-pixel shadows.
fn prepare(backend: &Backend, Frame { mut scene, camera, size }: Frame) -> (Job, Shot) {
    if scene.shadows == Shadows::Pixel {
        scene.shadows = Shadows::Face;
    }
    // Nor can a list show cut-outs.
    if scene.has_cutouts() {
        scene.materials = trilane::Materials::Ignore;
    }
    (Job::of(backend.clone()).size(size.width, size.height), (scene, camera))
}

#[test]
fn the_c_example_equals_the_reference_bit_for_bit() {
    let raster = Backend::load(trilane_fixtures::build("raster").path()).unwrap();
    let bits = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
    proptest!(config(), |(frame in frames(Load::Light))| {
        let (job, shot) = prepare(&raster, frame);
        let drawing = job.run(|_| shot.clone())?.1.unwrap();
        let expected = reference(&shot, drawing.size);
        prop_assert_eq!(drawing.tolerance, Tolerance::default());
        prop_assert!(bits(&drawing.luma) == bits(expected.luma()));
        prop_assert!(bits(&drawing.depth.unwrap()) == bits(expected.depth()));
    });
}

/// Which of two coplanar faces shows is a matter of rounding, so all are made equally bright.
#[test]
fn svg_leaves_no_pinhole_inside_the_silhouette() {
    proptest!(config(), |(frame in frames(Load::Light))| {
        let (job, mut shot) = prepare(&built_in("svg"), frame);
        job.run(|_| shot.clone())?;
        shot.0.ambient = 1.0;
        let drawing = job.run(|_| shot.clone())?.1.unwrap();
        let color = |&luma: &f32| if luma == 0.0 { BACKGROUND } else { [255; 3] };
        let colors = Vec::from_iter(drawing.luma.iter().map(color));
        prop_assert_eq!(pinholes(&colors, &reference(&shot, drawing.size)), 0);
    });
}
