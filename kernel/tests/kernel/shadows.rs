//! Shadows fall where they should, and nowhere else.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use trilane::glam::{DAffine3, DVec3, dvec3};
use trilane::*;

use crate::support::*;

const SIZE: Size = Size::new(64, 64);

/// A slab that is lit from straight above, with a cube over it.
fn slab_under_cube(shadows: Shadows) -> (Scene, Camera) {
    let slab =
        DAffine3::from_translation(DVec3::NEG_Y) * DAffine3::from_scale(dvec3(0.6, 0.05, 0.6));
    let poses = [slab, DAffine3::from_translation(DVec3::Y * 1.5)];
    let mut scene = Scene::new(poses.map(|pose| cube().with_transform(pose).with_cull(Cull::Back)));
    (scene.light, scene.shadows) = (Light::World(DVec3::Y), shadows);
    scene.shadow_map_size = Some(128);
    let projection = Projection::Perspective { fov_y: 0.5 };
    (scene, Camera::look_at_lh([0.0, 4.0, -4.0], DVec3::NEG_Y, DVec3::Y, projection).unwrap())
}

#[test]
fn flat_convex_objects_have_no_acne() {
    has_no_acne(Shading::Flat, Shadows::Face);
    has_no_acne(Shading::Flat, Shadows::Pixel);
}

#[test]
fn smooth_convex_objects_have_no_acne() {
    has_no_acne(Shading::Smooth, Shadows::Pixel);
    has_no_acne(Shading::Smooth, Shadows::Face);
}

/// Fails if a convex object, at any scale and under any light, casts a shadow on itself.
fn has_no_acne(shading: Shading, shadows: Shadows) {
    let (meshes, mut renderer) = (shapes().map(Arc::new), Renderer::new());
    let sizes = (-20.0..20.0, [0.05..1.5, 0.05..1.5, 0.05..1.5], select(&[4, 16, 128, 128, 700]));
    let cases = (0..5_usize, 0..1_000_000_usize, sizes, any::<[bool; 3]>());
    for_all(400, cases, |(shape, seed, (exponent, stretch, map), [parallel, grazing, culls])| {
        let scale = libm::exp10(exponent);
        let pose = turn(seed) * DAffine3::from_scale(DVec3::from(stretch) * scale);
        let cull = if culls { Cull::Back } else { Cull::None };
        let object = Object::new(Arc::clone(&meshes[shape])).with_cull(cull);
        let mut scene = Scene::new([object.with_transform(pose)]);
        // A grazing light skims the faces that lie along the mesh's own axis.
        let skimming = pose.transform_vector3(DVec3::Y + DVec3::X * 0.02 * noise(seed));
        scene.light = Light::World(if grazing { skimming } else { turn(seed + 1).x_axis });
        (scene.shading, scene.shadow_map_size) = (shading, Some(map));
        let projection = match parallel {
            true => Projection::Orthographic { height: 2.5 * scale },
            false => Projection::Perspective { fov_y: 0.8 },
        };

        let [unshadowed, shadowed] = [Shadows::Off, shadows].map(|shadows| {
            scene.shadows = shadows;
            let mut picture = Picture::new(SIZE, Outputs::LUMA);
            renderer
                .render(&scene, &facing_origin(3.0 * scale, projection), picture.target())
                .unwrap();
            picture
        });
        shadowed.matches(&unshadowed, shadows)
    });
}

#[test]
fn a_shadow_leaves_35_percent_of_the_light() {
    for shadows in [Shadows::Face, Shadows::Pixel] {
        let (mut scene, camera) = slab_under_cube(shadows);
        let brightest_on_slab = |scene: &Scene| {
            let list = list_of(scene, &camera, SIZE);
            list.iter().filter(|row| row.object == 0).map(|row| row.luma[0]).fold(0.0, f32::max)
        };
        assert_close(brightest_on_slab(&scene), 0.35);
        scene.objects.pop();
        assert_close(brightest_on_slab(&scene), 1.0);
    }
}

#[test]
fn a_shadow_has_the_outline_of_its_caster() {
    // The light throws the small square's shadow a whole unit to the side, onto the wall.
    let caster = square(0.25, 1.0).with_transform(DAffine3::from_translation(DVec3::X));
    let mut scene = Scene::new([wall(2.0), caster]);
    (scene.light, scene.shadows) = (Light::World(dvec3(1.0, 0.0, -1.0)), Shadows::Pixel);
    for (pixel, &luma) in draw(&scene, &pinhole(64.0, SIZE), SIZE).luma().iter().enumerate() {
        let is_shadowed = [pixel % 64, pixel / 64].iter().all(|at| (24..40).contains(at));
        assert_close(luma, 0.5_f64.sqrt() * if is_shadowed { 0.35 } else { 1.0 });
    }
}

#[test]
fn the_map_follows_changes_of_scene_and_light() {
    type Change = fn(&mut Scene);
    let steps: [(Change, bool); 8] = [
        (|_| {}, true),
        (|scene| scene.objects[1].transform.translation.x = 3.0, false),
        (|scene| scene.light = Light::World(dvec3(3.0, 2.5, 0.0)), true),
        (|scene| scene.light = Light::World(DVec3::Y), false),
        (|scene| shift_vertices(&mut scene.objects[1], -3.0), true),
        (|scene| scene.objects[1].mesh = cube().mesh, false),
        (
            |scene| {
                scene
                    .objects
                    .push(cube().with_transform(DAffine3::from_translation(DVec3::Y * 9.0)))
            },
            true,
        ),
        (|scene| drop(scene.objects.pop()), false),
    ];
    let mut picture = Buffers::new(SIZE, Outputs::LUMA | Outputs::OBJECT_IDS).unwrap();
    for mut renderer in each_engine() {
        for shadows in [Shadows::Face, Shadows::Pixel] {
            let (mut scene, mut camera) = slab_under_cube(shadows);
            // The near plane keeps the cube out of the picture, but not its shadow.
            camera.near = Some(5.5);
            for (step, (change, is_shadowed)) in steps.into_iter().enumerate() {
                change(&mut scene);
                renderer.render(&scene, &camera, &mut picture).unwrap();
                let (object, luma) = (picture.object_ids()[32 * 65], picture.luma()[32 * 65]);
                let seen = (object, luma < 0.4);
                assert_eq!(seen, (0, is_shadowed), "{renderer:?}, {shadows:?}, step {step}");
            }
        }
    }
}

fn shift_vertices(object: &mut Object, by: f32) {
    let positions: Vec<_> =
        object.mesh.positions().iter().map(|&[x, y, z]| [x + by, y, z]).collect();
    Arc::make_mut(&mut object.mesh).set_positions(&positions).unwrap();
}

#[test]
fn a_face_whose_first_corners_are_in_line_is_shadowed() {
    for bend in [0.0, 1e-6] {
        let positions =
            vec![[-3., -3., 2.], [0., -3., 2. + bend], [3., -3., 2.], [3., 3., 2.], [-3., 3., 2.]];
        let (triangles, faces) = (vec![[0, 1, 2], [0, 2, 3], [0, 3, 4]], Some(vec![0; 3]));
        let floor =
            Mesh::from_data(MeshData { positions, triangles, faces, ..MeshData::default() });
        let mut scene = Scene::new([Object::new(floor.unwrap()), square(5.0, -1.0)]);
        (scene.light, scene.shadows) = (Light::World(DVec3::NEG_Z), Shadows::Face);
        scene.ambient = 0.2;
        draw(&scene, &small_camera(), EIGHT).luma().iter().for_each(|&it| assert_close(it, 0.48));
    }
}

/// A ball in the middle of a picture, under a light from the side.
fn ball(rings: u32, shading: Shading, seed: usize) -> Scene {
    let ball = Object::new(primitives::sphere(1.0, rings, 2 * rings).unwrap());
    let mut scene = Scene::new([ball.with_transform(turn(seed))]);
    (scene.light, scene.shading) = (Light::World(dvec3(0.2, 1.0, -0.1)), shading);
    scene
}

/// The luma of each pixel without shadows, and with them.
fn unshadowed_and_shadowed(mut scene: Scene, shadows: Shadows) -> Vec<(f32, f32)> {
    let camera = facing_origin(4.0, Projection::Perspective { fov_y: 0.6 });
    let [off, on] = [Shadows::Off, shadows].map(|shadows| {
        scene.shadows = shadows;
        let mut buffers = Buffers::new(Size::new(400, 400), Outputs::LUMA).unwrap();
        Renderer::new().render(&scene, &camera, &mut buffers).unwrap();
        buffers
    });
    off.luma().iter().copied().zip(on.luma().iter().copied()).collect()
}

#[test]
fn no_light_leaks_on_to_a_smooth_ball_under_a_roof() {
    let roof = quad([[-3.0, 2.5, -3.0], [3.0, 2.5, -3.0], [3.0, 2.5, 3.0], [-3.0, 2.5, 3.0]]);
    for (seed, rings) in [6, 8, 12, 16, 24, 40].into_iter().enumerate() {
        for shadows in [Shadows::Face, Shadows::Pixel] {
            let mut scene = ball(rings, Shading::Smooth, seed);
            scene.objects.push(roof.clone());
            let leaks = unshadowed_and_shadowed(scene, shadows).into_iter();
            let worst = leaks.map(|(off, on)| (on - 0.35 * off).abs()).fold(0.0, f32::max);
            // A face can let through a sixth of its distance behind its corner's plane, divided by
            // the roof's. That falls with the square of the face's size.
            let allowed = 0.002 + 0.4 / (rings * rings) as f32;
            assert!(worst < allowed, "{worst} leaks on to {rings} rings with {shadows:?}");
        }
    }
}

#[test]
fn the_outline_of_a_ball_with_both_sides_drawn_is_not_shadowed() {
    for seed in 0..12 {
        for shading in [Shading::Flat, Shading::Smooth] {
            for shadows in [Shadows::Face, Shadows::Pixel] {
                let pixels = unshadowed_and_shadowed(ball(30, shading, seed), shadows);
                assert!(pixels.iter().all(|(off, on)| on == off), "{seed} {shading:?} {shadows:?}");
            }
        }
    }
}

#[test]
fn nor_is_that_of_a_ball_whose_faces_are_wound_both_ways() {
    for seed in 0..12 {
        let mut scene = ball(30, Shading::Flat, seed);
        let mut data = scene.objects[0].mesh.data().clone();
        data.triangles.iter_mut().step_by(2).for_each(|corners| corners.reverse());
        data.faces = None;
        scene.objects[0].mesh = Mesh::from_data(data).unwrap().into();
        for shadows in [Shadows::Face, Shadows::Pixel] {
            let pixels = unshadowed_and_shadowed(scene.clone(), shadows);
            assert!(pixels.iter().all(|(off, on)| on == off), "{seed} {shadows:?}");
        }
    }
}

#[test]
fn the_inside_of_a_solid_is_in_shadow_where_it_is_really_seen() {
    let mut scene = Scene::new([cube()]);
    (scene.light, scene.shadows) = (Light::World(DVec3::NEG_Z), Shadows::Pixel);
    let projection = Projection::Perspective { fov_y: 0.2 };
    for camera in [facing_origin(0.5, projection), facing_origin(4.0, projection).with_near(3.5)] {
        assert_close(draw(&scene, &camera, EIGHT).luma()[27], 0.35);
    }
}
