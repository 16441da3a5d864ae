//! Every engine against the scalar reference, on scenes that are spelled out number by number.
#![no_main]

use std::sync::{Arc, LazyLock, Mutex};

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use trilane::glam::{DAffine3, DMat3, DVec3};
use trilane::{
    Buffers, Camera, Cull, DrawList, Engine, Intrinsics, Light, Mesh, Object, Outputs, Projection,
    Renderer, Scene, Shading, Shadows, Size, primitives, reference,
};

/// Each SIMD engine on one thread and on three. They last, so what a frame leaves behind shows.
static RENDERERS: LazyLock<Mutex<Vec<Renderer>>> = LazyLock::new(|| {
    let engines = Engine::available().filter(|&engine| engine != Engine::Scalar);
    let renderers =
        engines.flat_map(|engine| [1, 3].map(|threads| Renderer::with(engine, threads)));
    Mutex::new(renderers.map(|renderer| renderer.unwrap()).collect())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = check_frame(&mut Unstructured::new(bytes));
});

fn check_frame(input: &mut Unstructured) -> Result<()> {
    let mut renderers = RENDERERS.lock().unwrap();
    let chosen = input.choose_index(renderers.len())?;
    let renderer = &mut renderers[chosen];
    let mut outputs = Outputs::NONE;
    for layer in Outputs::ALL.layers() {
        // An input that has run out asks for every layer.
        if !input.arbitrary::<bool>()? {
            outputs = outputs | layer.into();
        }
    }
    let ((camera, size), scene) = (view(input)?, scene(input)?);
    let pair = |outputs| [(); 2].map(|()| Buffers::new(size, outputs).unwrap());
    let case = format_args!("{} at {size}\n{camera:?}\n{scene:?}", renderer.engine());

    let [mut expected, mut found] = pair(outputs);
    let outcome = reference::render(&scene, &camera, &mut expected);
    assert_eq!(renderer.render(&scene, &camera, &mut found), outcome, "{case}");
    if outcome.is_err() {
        return Ok(());
    }
    assert!(found == expected, "the buffers differ on {case}");

    let (mut list, mut found) = (DrawList::default(), DrawList::default());
    reference::draw_list(&scene, &camera, size, &mut list).unwrap();
    renderer.draw_list(&scene, &camera, size, &mut found).unwrap();
    assert!(found == list, "the draw list differs on {case}");

    let [mut expected, mut found] = pair(outputs & Outputs::LISTED);
    reference::rasterize(&list, &mut expected).unwrap();
    renderer.rasterize(&list, &mut found).unwrap();
    assert!(found == expected, "the rasterized list differs on {case}");
    Ok(())
}

/// Mostly a number on a coarse or a fine grid, where ties are likely, and now and then any `f32`.
fn number(input: &mut Unstructured) -> Result<f64> {
    Ok(match input.arbitrary::<i8>()? {
        i8::MIN..-112 => f64::from(input.arbitrary::<f32>()?),
        -112..-64 => f64::from(input.arbitrary::<i16>()?) / 4096.0,
        coarse => f64::from(coarse) / 16.0,
    })
}

/// `usual`, unless the input says otherwise. An input that has run out gives a sensible scene.
fn near_to(usual: f64, input: &mut Unstructured) -> Result<f64> {
    Ok(usual + number(input)?)
}

fn vector(usual: DVec3, input: &mut Unstructured) -> Result<DVec3> {
    Ok(usual + DVec3::new(number(input)?, number(input)?, number(input)?))
}

fn transform(input: &mut Unstructured) -> Result<DAffine3> {
    if !input.arbitrary()? {
        return Ok(DAffine3::IDENTITY);
    }
    let [x, y, z] = DVec3::AXES;
    let matrix3 = DMat3::from_cols(vector(x, input)?, vector(y, input)?, vector(z, input)?);
    Ok(DAffine3 { matrix3, translation: vector(DVec3::ZERO, input)? })
}

fn view(input: &mut Unstructured) -> Result<(Camera, Size)> {
    let (long, short) = (input.int_in_range(1..=300)?, input.int_in_range(1..=20)?);
    let size = *input.choose(&[Size::new(long, short), Size::new(short, long)])?;
    let projection = match input.int_in_range(0..=2)? {
        0 => Projection::Perspective { fov_y: near_to(1.0, input)? },
        1 => Projection::Orthographic { height: near_to(4.0, input)? },
        _ => {
            let (fx, fy) = (near_to(16.0, input)?, near_to(16.0, input)?);
            let (cx, cy) = (near_to(8.0, input)?, near_to(8.0, input)?);
            Projection::Pinhole(Intrinsics { fx, fy, cx, cy, size })
        }
    };
    let mut camera = Camera::new(transform(input)?, projection);
    camera.near = input.arbitrary::<bool>()?.then_some(near_to(0.5, input)?);
    camera.far = input.arbitrary::<bool>()?.then_some(near_to(6.0, input)?);
    Ok((camera, size))
}

fn scene(input: &mut Unstructured) -> Result<Scene> {
    let mut scene = Scene::default();
    scene.shading = *input.choose(&[Shading::Flat, Shading::Smooth])?;
    scene.shadows = *input.choose(&[Shadows::Off, Shadows::Face, Shadows::Pixel])?;
    scene.shadow_map_size = Some(input.int_in_range(4..=40)?);
    scene.light = Light::World(vector(DVec3::NEG_Z, input)?);
    let mut last: Option<Arc<Mesh>> = None;
    while !input.is_empty() && scene.objects.len() < 6 {
        let mesh = match last {
            Some(mesh) if input.arbitrary()? => mesh,
            _ => Arc::new(mesh(input)?),
        };
        let cull = *input.choose(&[Cull::None, Cull::Back, Cull::Front])?;
        let placed = DAffine3::from_translation(DVec3::Z * 2.0) * transform(input)?;
        scene.objects.push(Object::new(mesh.clone()).with_cull(cull).with_transform(placed));
        last = Some(mesh);
    }
    Ok(scene)
}

/// A soup of triangles, or a sphere of many clusters. Either may have vertices moved afterwards.
fn mesh(input: &mut Unstructured) -> Result<Mesh> {
    let point = |input: &mut Unstructured| Ok(vector(DVec3::ZERO, input)?.as_vec3().to_array());
    let mut mesh = if input.ratio(3, 4)? {
        let last = input.int_in_range(2..=40)?;
        let positions = (0..=last).map(|_| point(input)).collect::<Result<Vec<_>>>()?;
        let count = input.int_in_range(1..=40)?;
        let corners = (0..3 * count).map(|_| input.int_in_range(0..=last));
        Mesh::new(&positions, corners.collect::<Result<Vec<_>>>()?.as_chunks().0).unwrap()
    } else {
        primitives::sphere(1.0, input.int_in_range(2..=24)?, input.int_in_range(3..=24)?).unwrap()
    };
    let mut positions = mesh.positions().to_vec();
    for _ in 0..input.int_in_range(0..=3)? {
        let moved = input.choose_index(positions.len())?;
        positions[moved] = point(input)?;
        mesh.set_positions(&positions).unwrap();
    }
    Ok(mesh)
}
