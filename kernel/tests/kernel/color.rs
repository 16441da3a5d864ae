//! The albedo and the picture of opaque surfaces.

use std::sync::Arc;

use trilane::film::{Exposure, Film};
use trilane::glam::{DAffine3, DVec3};
use trilane::*;

use crate::support::*;

const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];

fn grey(value: u8) -> [u8; 4] {
    [value, value, value, 255]
}

/// The red of the first row, where a wall shows `map` once.
fn first_row(map: TextureMap) -> Vec<u8> {
    let buffers = draw_small([screen(2.0, textured(map, Alpha::Opaque))]);
    buffers.albedo()[..8].iter().map(|pixel| pixel[0]).collect()
}

#[test]
fn every_byte_of_a_texture_or_a_colour_comes_out_as_it_went_in() {
    let size = Size::new(16, 16);
    let texel = |x, y| [16 * y + x, 255 - 16 * y - x, 16 * x + y, 255].map(|it| it as u8);
    let wall = screen(2.0, textured(texture_of(size, texel), Alpha::Opaque));
    let buffers = draw(&Scene::new([wall]), &pinhole(16.0, size), size);
    assert_eq!(buffers.albedo(), Vec::from_iter((0..256).map(|at| texel(at % 16, at / 16))));

    for byte in 0..=255 {
        let mut appearance = Appearance::default();
        appearance.colors = Some(Attribute::PerCorner(vec![[[srgb::decode_byte(byte); 4]; 3]; 2]));
        assert_eq!(draw_small([with_appearance(ramp(), appearance)]).albedo()[9], grey(byte));
    }
}

#[test]
fn albedo_is_what_an_exact_ray_finds_through_clipping_and_a_lens() {
    let (scene, size) = (dapple(still_life(1), Alpha::Opaque), Size::new(96, 64));
    for (camera, rays) in plain_and_barrel(size) {
        let (buffers, caster) =
            (draw(&scene, &camera, size), RayCaster::new(&scene, &camera, size));
        let mut errors = Vec::new();
        for (pixel, &ray) in rays.iter().enumerate() {
            let hit = caster.cast_along(DVec3::ZERO, ray);
            let seen = [buffers.object_ids()[pixel], buffers.face_ids()[pixel]];
            let Some(hit) = hit.filter(|hit| [hit.object, hit.face] == seen) else { continue };
            let (exact, found) = (albedo_at(&scene, &hit), buffers.albedo()[pixel]);
            errors.extend((0..3).map(|k| (encode(exact[k]) - f64::from(found[k])).abs()));
            assert_eq!(found[3], 255);
        }
        errors.sort_by(f64::total_cmp);
        // Rounding to bytes alone gives a median of a quarter.
        let [median, most] = [errors[errors.len() / 2], errors[errors.len() * 99 / 100]];
        assert!(errors.len() > 6000 && median < 0.35 && most < 1.5, "{median} and {most}");
    }
}

#[test]
fn filters_mix_in_linear_light() {
    let mut ramp = texture_of(Size::new(2, 1), |x, _| grey(255 * x as u8));
    ramp.sampler.wrap = [Wrap::Clamp; 2];
    let mixed = [0.0, 0.0, 0.125, 0.375, 0.625, 0.875, 1.0, 1.0].map(|it| encode(it).round() as u8);
    assert_eq!(first_row(ramp.clone()), mixed);
    ramp.sampler.magnify = Filter::Nearest;
    assert_eq!(first_row(ramp), [0, 0, 0, 0, 255, 255, 255, 255]);

    // One texel in three is white, whatever the sides' factors.
    for size in [Size::new(192, 64), Size::new(243, 135), Size::new(999, 1)] {
        let row = first_row(texture_of(size, |x, _| grey(if x % 3 == 0 { 255 } else { 0 })));
        assert!(row.iter().all(|&red| (f64::from(red) - encode(1.0 / 3.0)).abs() < 6.0), "{row:?}");
    }
}

#[test]
fn the_level_of_detail_follows_the_size_of_a_pixel() {
    // Level 1 has stripes of one texel, and level 2 is grey.
    let stripes = texture_of(Size::new(16, 16), |x, _| grey(if x % 4 < 2 { 255 } else { 0 }));
    let squeezed = |down: f32, mipmap| {
        let mut map = stripes.clone();
        (map.transform[1][1], map.sampler.mipmap) = (down, mipmap);
        first_row(map)[..2].to_vec()
    };
    let (linear, nearest) = (Some(Filter::Linear), Some(Filter::Nearest));
    assert_eq!(squeezed(1.0, linear), [255, 0]);
    assert_eq!(squeezed(2.0, linear), [188, 188]);
    assert_eq!(squeezed(2.0, None), [255, 0]);
    let half_way = squeezed(std::f32::consts::SQRT_2 * 1.0001, linear);
    assert_eq!(half_way, [0.751, 0.251].map(|it| encode(it).round() as u8));
    assert_eq!([squeezed(1.3, nearest), squeezed(1.5, nearest)], [[255, 0], [188, 188]]);
}

#[test]
fn a_lens_that_shrinks_the_picture_takes_coarser_levels() {
    // Each pixel is a texel wide in the middle, and two or more at the corners.
    let size = Size::new(64, 64);
    let stripes = texture_of(Size::new(256, 256), |x, y| grey(255 * ((x + y) % 2) as u8));
    let wall = covered_in(square(4.0, 1.0), textured(stripes, Alpha::Opaque), [0.0, 1.0]);
    let barrel = lens::Distortion { divisor: [0.12, 0.0, 0.0], ..Default::default() };
    let buffers = draw(&Scene::new([wall]), &pinhole(32.0, size).with_model(barrel), size);
    let contrast =
        |first: usize| buffers.albedo()[first][0].abs_diff(buffers.albedo()[first + 1][0]);
    assert!(contrast(32 * 64 + 32) > 200 && contrast(0) == 0, "{}", contrast(0));
}

#[test]
fn coordinates_are_chosen_transformed_and_wrapped() {
    let steps = |wrap| {
        let mut map = texture_of(Size::new(2, 1), |x, _| grey(10 + x as u8));
        (map.transform[0], map.sampler.wrap[0]) = ([4.0, 0.0, -2.0], wrap);
        first_row(map)
    };
    assert_eq!(steps(Wrap::Repeat), [10, 11, 10, 11, 10, 11, 10, 11]);
    assert_eq!(steps(Wrap::Clamp), [10, 10, 10, 10, 10, 11, 11, 11]);
    assert_eq!(steps(Wrap::Mirror), [10, 11, 11, 10, 10, 11, 11, 10]);

    let mut map = texture_of(Size::new(2, 1), |x, _| grey(10 + x as u8));
    map.coordinate_set = 1;
    let mut appearance = Appearance::new(textured(map, Alpha::Opaque));
    appearance.coordinates = [0.25, 0.75].map(|u| Some(Attribute::PerVertex(vec![[u, 0.5]; 4])));
    assert_eq!(draw_small([with_appearance(wall(2.0), appearance)]).albedo(), [grey(11); 64]);
}

#[test]
fn the_picture_is_albedo_times_luma_plus_emission() {
    let mut material = Material::new([1.0, 0.5, 0.0, 0.0]);
    material.emissive_factor = [0.0, 0.0, 1.0];
    material.emissive_texture = Some(texture_of(Size::new(1, 1), |_, _| [9, 9, 77, 0]));
    let mut appearance = Appearance::new(material.clone());
    material.unlit = true;
    appearance.materials.push(material);
    appearance.triangle_materials = Some(vec![0, 1]);

    let buffers = draw_small([with_appearance(wall(2.0), appearance)]);
    assert_eq!(buffers.albedo(), [[255, 188, 0, 255]; 64]);
    let lit = |albedo: f32| (albedo * buffers.luma()[7]).round() as u8;
    assert_eq!(buffers.rgba()[7], [lit(255.0), lit(188.0), 77, 255]);
    assert_eq!(buffers.rgba()[56], [255, 188, 0, 255]);
}

#[test]
fn a_white_model_and_one_whose_materials_are_ignored_show_their_luma() {
    let size = Size::new(64, 48);
    let mut colored = dapple(still_life(2), Alpha::Blend);
    (colored.shading, colored.shadows, colored.ambient) = (Shading::Smooth, Shadows::Pixel, 0.3);
    let mut white = colored.clone();
    for object in &mut white.objects {
        *object = with_appearance(object.clone(), Appearance::default());
    }
    colored.materials = Materials::Ignore;
    let [ignored, white] = [colored, white].map(|scene| draw(&scene, &pinhole(50.0, size), size));
    ignored.matches(&white).unwrap();
    for ((&rgba, luma), &mask) in white.rgba().iter().zip(white.luma()).zip(white.mask()) {
        assert_eq!(rgba, if mask == 1 { grey((255.0 * luma).round() as u8) } else { [0; 4] });
    }
}

#[test]
fn the_film_averages_colours_by_their_alpha() {
    // Its right edge halves the pixels of column 4, and it is elsewhere a moment earlier.
    let card = quad([[-2.0, -2.0, 2.0], [0.125, -2.0, 2.0], [0.125, 2.0, 2.0], [-2.0, 2.0, 2.0]]);
    let card = with_appearance(card, Appearance::new(Material::new(RED)));
    let shot = |time: f64| {
        let moved = card.clone().with_transform(DAffine3::from_translation(DVec3::X * time));
        (Scene::new([moved]), small_camera())
    };
    let alphas = |film: Film| {
        let row = develop(&film, shot, EIGHT).0.albedo()[..6].to_vec();
        assert!(row.iter().all(|it| *it == [0; 4] || it[..3] == [255, 0, 0]), "{row:?}");
        Vec::from_iter(row.iter().map(|pixel| pixel[3]))
    };
    let fine = Film::default().with_supersample(2);
    assert_eq!(alphas(fine), [255, 255, 255, 255, 128, 0]);
    assert_eq!(
        alphas(fine.with_exposure(Exposure::new(0.5).with_samples(3))),
        [255, 255, 213, 128, 43, 0]
    );
}

#[test]
fn a_list_gives_each_triangle_its_colour_if_it_is_asked() {
    let mut red = Material::new(RED);
    red.unlit = true;
    let mut absent = Material::new([0.0; 4]);
    absent.alpha = Alpha::Blend;
    let hole = textured(texture_of(Size::new(1, 1), |_, _| [0; 4]), Alpha::Mask { cutoff: 0.5 });
    let scene = Scene::new([screen(2.0, red), screen(3.0, absent), screen(4.0, hole), wall(5.0)]);
    for mut renderer in each_engine() {
        let mut list = DrawList::default();
        renderer.draw_list_in_color(&scene, &small_camera(), EIGHT, &mut list).unwrap();
        assert_eq!(list.object_ids(), [0, 0, 2, 2, 3, 3]);
        let white = grey((255.0 * list.luma()[0][5]).round() as u8);
        assert_eq!(list.colors(), [[[255, 0, 0, 255]; 2], [[0; 4]; 2], [white; 2]].as_flattened());
        renderer.draw_list(&scene, &small_camera(), EIGHT, &mut list).unwrap();
        assert!(list.colors().is_empty());
    }
}

#[test]
fn a_texture_is_shared_and_takes_under_six_bytes_a_texel() {
    for size in [Size::new(32, 32), Size::new(33, 500), Size::new(1024, 1024)] {
        let texels = size.pixels().unwrap();
        let texture = Arc::new(Texture::new(size, 1, &vec![7; texels]).unwrap());
        assert_eq!(texture.memory_bytes(), Texture::memory_for(size).unwrap());
        assert!(texture.memory_bytes() < 6 * texels);
        let map = TextureMap::new(Arc::clone(&texture));
        assert_eq!(first_row(map.clone()), [7; 8]);
        assert!(Arc::ptr_eq(&map.texture, &texture));
    }
}

#[test]
fn what_does_not_suit_a_texture_or_a_mesh_is_refused() {
    for size in [Size::new(0, 1), Size::new(1, MAX_TEXTURE_SIDE + 1)] {
        assert_eq!(Texture::new(size, 4, &[]).unwrap_err(), Error::TextureSize(size));
    }
    assert!(matches!(Texture::new(EIGHT, 3, &[0; 64]), Err(Error::Length { expected: 192, .. })));
    assert!(matches!(Texture::new(EIGHT, 5, &[0; 320]), Err(Error::Invalid { .. })));

    type Fault = fn(&mut Appearance);
    let faults: [(Fault, &str); 5] = [
        (|it| it.colors = Some(Attribute::PerVertex(vec![RED; 3])), "expected 4 colours"),
        (|it| it.coordinates[1] = Some(Attribute::PerCorner(vec![])), "expected 6 texture coord"),
        (|it| it.triangle_materials = Some(vec![0, 1]), "a triangle's material must be"),
        (|it| it.materials[0].base_factor[0] = f32::NAN, "a material's factors must be"),
        (|it| it.materials[0].base_texture.as_mut().unwrap().coordinate_set = 2, "0 or 1"),
    ];
    for (spoil, message) in faults {
        let mut appearance = Appearance::new(textured(noisy(0), Alpha::Opaque));
        spoil(&mut appearance);
        let error = Mesh::clone(&wall(1.0).mesh).with_appearance(appearance).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
