//! Cut-outs and blended surfaces.

use trilane::glam::DVec3;
use trilane::*;

use crate::support::*;

const MASK: Alpha = Alpha::Mask { cutoff: 0.5 };

fn plain(color: [f32; 4], alpha: Alpha) -> Material {
    let mut material = Material::new(color);
    material.alpha = alpha;
    material
}

#[test]
fn cut_outs_are_absent_as_a_ray_that_tests_alpha_finds() {
    let size = Size::new(96, 64);
    for ((camera, rays), seed) in plain_and_barrel(size).into_iter().zip(3..) {
        let scene = dapple(still_life(seed), Alpha::Mask { cutoff: 0.4 });
        let (buffers, caster) =
            (draw(&scene, &camera, size), RayCaster::new(&scene, &camera, size));
        let (mut through_holes, mut wrong) = (0, 0);
        for (pixel, &ray) in rays.iter().enumerate() {
            let mut hits = Vec::from_iter(caster.hits(DVec3::ZERO, ray));
            hits.sort_by(|a, b| a.depth.total_cmp(&b.depth));
            let first = hits.iter().position(|hit| albedo_at(&scene, hit)[3] >= 0.4);
            through_holes += usize::from(!hits.is_empty() && first != Some(0));
            let (depth, object) =
                first.map_or((EMPTY_DEPTH.into(), NO_ID), |at| (hits[at].depth, hits[at].object));
            let agrees = (f64::from(buffers.depth()[pixel]) / depth - 1.0).abs() < 1e-3
                && buffers.object_ids()[pixel] == object
                && buffers.mask()[pixel] == u8::from(first.is_some())
                && buffers.albedo()[pixel][3] == 255 * u8::from(first.is_some());
            wrong += usize::from(!agrees);
        }
        // Places are rounded to 1/256 of a texel, which decides a few pixels on a hole's rim.
        assert!(
            through_holes > 1000 && wrong <= 15,
            "{wrong} wrong, {through_holes} through holes"
        );
    }
}

#[test]
fn a_surface_exists_from_its_cutoff_on() {
    let alphas = [0, 1, 2, 127, 128, 129, 254, 255];
    let mask_of = |alpha| {
        let map = texture_of(Size::new(8, 1), |x, _| [9, 9, 9, alphas[x as usize]]);
        draw_small([screen(2.0, textured(map, alpha))]).mask()[..8].to_vec()
    };
    assert_eq!(mask_of(Alpha::Opaque), [1; 8]);
    assert_eq!(mask_of(Alpha::Mask { cutoff: 0.0 }), [1; 8]);
    assert_eq!(mask_of(MASK), [0, 0, 0, 0, 1, 1, 1, 1]);
    assert_eq!(mask_of(Alpha::Mask { cutoff: 1.0 }), [0, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(mask_of(Alpha::Blend), [0, 1, 1, 1, 1, 1, 1, 1]);
    for (alpha, pixels) in [(0.0019, 0), (0.002, 64)] {
        let faint = screen(2.0, plain([1.0, 1.0, 1.0, alpha], Alpha::Blend));
        assert_eq!(covered(&draw_small([faint])), pixels);
    }
}

#[test]
fn light_comes_through_a_hole() {
    // The card is behind the camera, with its left half cut away, and shadows the wall.
    let half = texture_of(Size::new(64, 1), |x, _| [0, 0, 0, if x < 32 { 0 } else { 255 }]);
    for alpha in [MASK, Alpha::Blend] {
        let card = covered_in(square(4.0, -1.0), textured(half.clone(), alpha), [0.0, 1.0]);
        let mut scene = Scene::new([wall(2.0), card]);
        (scene.light, scene.shadows) = (Light::World(DVec3::NEG_Z), Shadows::Pixel);
        let row = |scene: &Scene| draw(scene, &small_camera(), EIGHT).luma()[..8].to_vec();
        assert_eq!(row(&scene), [[1.0; 4], [0.35; 4]].as_flattened());
        scene.materials = Materials::Ignore;
        assert_eq!(row(&scene), [0.35; 8]);
    }
}

#[test]
fn blended_surfaces_are_laid_in_order_of_depth_in_each_pixel() {
    let (scene, size) = (dapple(still_life(5), Alpha::Blend), Size::new(96, 64));
    for (camera, rays) in plain_and_barrel(size) {
        let (buffers, caster) =
            (draw(&scene, &camera, size), RayCaster::new(&scene, &camera, size));
        let (mut deep, mut wrong) = (0, 0);
        for (pixel, &ray) in rays.iter().enumerate() {
            let mut hits = Vec::from_iter(caster.hits(DVec3::ZERO, ray));
            hits.sort_by(|a, b| b.depth.total_cmp(&a.depth));
            let over = |under: [f64; 4], [red, green, blue, alpha]: [f64; 4]| {
                let color = [encode(red), encode(green), encode(blue), 255.0];
                [0, 1, 2, 3].map(|k| color[k] * alpha + under[k] * (1.0 - alpha))
            };
            let exact = hits.iter().map(|hit| albedo_at(&scene, hit)).fold([0.0; 4], over);
            let [red, green, blue, alpha] = buffers.albedo()[pixel].map(f64::from);
            let found = [red, green, blue, 255.0].map(|part| part * alpha / 255.0);
            wrong += usize::from((0..4).any(|k| (found[k] - exact[k]).abs() > 3.0));
            deep += usize::from(hits.len() > 2);
        }
        assert!(deep > 200 && wrong <= 15, "{wrong} wrong, {deep} deep");
    }
}

#[test]
fn a_blended_surface_is_solid_but_in_the_picture() {
    let glass = screen(2.0, plain([1.0, 0.0, 0.0, 0.2], Alpha::Blend));
    assert_eq!(draw_small([glass.clone()]).albedo(), [[255, 0, 0, 51]; 64]);
    let buffers = draw_small([screen(3.0, Material::new([0.0, 0.0, 1.0, 1.0])), glass]);
    assert_eq!(buffers.albedo(), [[51, 0, 204, 255]; 64]);
    assert_eq!((buffers.depth(), buffers.object_ids()), (&[2.0; 64][..], &[1; 64][..]));
}

#[test]
fn layers_past_the_limit_are_left_out_but_not_the_solid_behind_them() {
    let albedo = |panes: usize| {
        let pane = |at| screen(2.0 + at as f32 / 8.0, plain([0.0, 0.0, 0.0, 0.04], Alpha::Blend));
        draw_small((0..panes).map(pane).chain([wall(20.0)])).albedo()[0]
    };
    let through = |panes: usize| (255.0 * libm::pow(245.0 / 255.0, panes as f64)).round() as u8;
    for panes in [MAX_BLENDED_LAYERS - 1, MAX_BLENDED_LAYERS, MAX_BLENDED_LAYERS + 1, 40] {
        let grey = through(panes.min(MAX_BLENDED_LAYERS));
        assert_eq!(albedo(panes), [grey, grey, grey, 255], "{panes} panes");
    }
}

#[test]
fn clear_layers_count_for_nothing_however_many() {
    // In the top row, each pixel has another number of clear panes before the first that shows. What
    // the rest of a pane is like must not matter.
    let first_shown = [0, 1, 5, 6, 7, 17, 30, 40];
    let grey = |first: usize| {
        let panes = (40 - first).min(MAX_BLENDED_LAYERS);
        (255.0 * libm::pow(245.0 / 255.0, panes as f64)).round() as u8
    };
    for elsewhere in [0, 255] {
        let pane = |at: usize| {
            let alpha = |x: u32| if at < first_shown[x as usize] { 0 } else { 10 };
            let texel = |x, y| [0, 0, 0, if y == 1 { alpha(x) } else { elsewhere }];
            let mut map = texture_of(Size::new(8, 24), texel);
            (map.sampler.minify, map.sampler.mipmap) = (Filter::Nearest, None);
            screen(2.0 + at as f32 / 8.0, textured(map, Alpha::Blend))
        };
        let buffers = draw_small((0..40).map(pane).chain([wall(20.0)]));
        assert_eq!(buffers.albedo()[..8], first_shown.map(grey).map(|it| [it, it, it, 255]));
        assert_eq!(buffers.object_ids()[..8], first_shown.map(|first| first as u32));
    }
}

#[test]
fn deep_stacks_with_ties_and_shadows_are_the_same_on_every_engine() {
    let (mut scene, size) = (still_life(5), Size::new(96, 64));
    scene.objects =
        Vec::from_iter(scene.objects.iter().cycle().take(12 * scene.objects.len()).cloned());
    let mut scene = dapple(scene, Alpha::Blend);
    for object in &mut scene.objects {
        let mut appearance = object.mesh.appearance().clone();
        appearance.materials[0].base_factor[3] = 0.01;
        *object = with_appearance(object.clone(), appearance);
    }
    (scene.shading, scene.shadows) = (Shading::Smooth, Shadows::Pixel);
    for (camera, _) in plain_and_barrel(size) {
        let buffers = draw(&scene, &camera, size);
        // No layer has an alpha of more than 3, so these pixels have more than eight.
        assert!(buffers.albedo().iter().filter(|color| color[3] > 24).count() > 20);
    }
}
