//! The stages of a frame, as far as the public API parts them, on the best engine and one thread.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion};
use trilane::film::{Exposure, Film, FlowSearch};
use trilane::glam::{DAffine3, DVec3};
use trilane::lens::Distortion;
use trilane::{Buffers, DrawList, Engine, Light, Mesh, Outputs, Renderer, Shading, Shadows, Size};
use trilane_suite::generated::Kind;
use trilane_suite::{View, Workload};

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for kind in [Kind::Scan, Kind::Hall] {
        let workload = kind.workload().unwrap();
        let mut group = criterion.benchmark_group(kind.name());
        for stages in [mesh, list, light, film] {
            stages(&mut group, &workload);
        }
    }
    criterion.final_summary();
}

fn renderer() -> Renderer {
    Renderer::with(Engine::best(), 1).unwrap()
}

fn mesh(group: &mut Group, workload: &Workload) {
    let original = &workload.scene.objects[0].mesh;
    let (positions, triangles) = (original.positions(), original.triangles());
    group.bench_function("prepare", |bencher| {
        bencher.iter(|| Mesh::new(positions, triangles).unwrap())
    });
    let mut mesh = Mesh::clone(original);
    group.bench_function("set_positions", |bencher| {
        bencher.iter(|| mesh.set_positions(positions).unwrap())
    });
}

fn list(group: &mut Group, Workload { scene, views, outputs, .. }: &Workload) {
    let View { camera, size, .. } = views[0];
    let (mut renderer, mut list) = (renderer(), DrawList::default());
    let mut buffers = Buffers::new(size, *outputs).unwrap();
    let mut fill = |list: &mut DrawList| renderer.draw_list(scene, &camera, size, list).unwrap();
    fill(&mut list);
    group.bench_function("draw_list", |bencher| bencher.iter(|| fill(&mut list)));
    group.bench_function("rasterize", |bencher| {
        bencher.iter(|| renderer.rasterize(&list, &mut buffers).unwrap())
    });
}

/// Frames that each add one stage to a flat one. A light that moves has its map drawn again.
fn light(group: &mut Group, workload: &Workload) {
    let View { camera, size, .. } = workload.views[0];
    let styles = [
        ("flat", Shading::Flat, Shadows::Off, 0.0, Outputs::NONE),
        ("smooth", Shading::Smooth, Shadows::Off, 0.0, Outputs::NONE),
        ("normals", Shading::Flat, Shadows::Off, 0.0, Outputs::NORMALS),
        ("face_shadows", Shading::Flat, Shadows::Face, 0.0, Outputs::NONE),
        ("pixel_shadows", Shading::Flat, Shadows::Pixel, 0.0, Outputs::NONE),
        ("shadow_map", Shading::Flat, Shadows::Pixel, 0.01, Outputs::NONE),
    ];
    for (name, shading, shadows, mut sway, more) in styles {
        let (mut renderer, mut scene) = (renderer(), workload.scene.clone());
        let mut buffers = Buffers::new(size, workload.outputs | more).unwrap();
        (scene.shading, scene.shadows) = (shading, shadows);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                sway = -sway;
                scene.light = Light::World(DVec3::new(0.5 + sway, 0.8, 0.3));
                renderer.render(&scene, &camera, &mut buffers).unwrap();
            });
        });
    }
}

fn film(group: &mut Group, workload: &Workload) {
    let (plain, exposure) = (Film::default(), Exposure::new(1.0 / 30.0));
    let barrel = Distortion { radial: [-0.1, 0.0, 0.0, 0.0], ..Distortion::default() };
    let straight = workload.views[0].camera;
    let films = [
        ("film/plain", plain, straight),
        ("film/supersample", plain.with_supersample(3), straight),
        ("film/exposure", plain.with_exposure(exposure), straight),
        ("film/flow", plain.with_exposure(exposure.with_flow(FlowSearch::default())), straight),
        ("film/distortion", plain, straight.with_model(barrel)),
    ];
    let mut renderer = renderer();
    let mut buffers = Buffers::new(Size::new(640, 480), workload.outputs).unwrap();
    for (name, film, camera) in films {
        let pan = |time: f64| {
            let mut camera = camera;
            camera.view = DAffine3::from_rotation_y(0.1 * time) * camera.view;
            Ok::<_, trilane::Error>((&workload.scene, camera))
        };
        group.bench_function(name, |bencher| {
            bencher.iter(|| renderer.develop(&film, pan, 0.0, &mut buffers).unwrap());
        });
    }
}
