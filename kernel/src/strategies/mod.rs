//! Property-test strategies for frames that are hard to draw, behind the `proptest` feature.
//!
//! They make slivers, sub-pixel and screen-filling triangles, corners on pixel centres and tile
//! borders, crossings of the near plane and the guard band, coincident faces, mirrored and
//! flattened instances, extreme scales, non-finite vertices, odd sizes, and large meshes that hide
//! each other. Half of the scenes have colours, textures, cut-outs and blended surfaces. Every value is one that the kernel accepts. A failure shrinks to a smaller picture
//! with fewer objects and triangles.
//!
//! ```
//! use proptest::prelude::*;
//! use trilane::strategies::{Load, frames};
//! use trilane::*;
//!
//! proptest!(|(frame in frames(Load::Light))| {
//!     let mut expected = Buffers::new(frame.size, Outputs::DEPTH)?;
//!     let mut actual = expected.clone();
//!     reference::render(&frame.scene, &frame.camera, &mut expected)?;
//!     // Your own rasterizer goes here.
//!     Renderer::new().render(&frame.scene, &frame.camera, &mut actual)?;
//!     actual.matches(&expected)?;
//! });
//! ```

mod appearance;
mod dice;
mod frustum;
mod objects;
mod triangles;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

use self::dice::{Dice, seeds};
use self::frustum::Frustum;
use self::objects::Arrangement;
use self::triangles::Triangles;
use crate::film::{Exposure, Film, FlowSearch};
use crate::lens::{CameraModel, Distortion, Fisheye};
use crate::rule::{FARTHEST, NEAREST, Screen};
use crate::{
    Camera, DrawList, DrawTriangle, Engine, MAX_SIDE, Materials, ProjectionKind, Renderer, Scene,
    Shading, Shadows, Size,
};

/// How much work a generated case is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// Some hundreds of triangles on at most 48 x 48 pixels: quick enough to run by the million.
    Light,
    /// Up to a hundred thousand triangles or so on many tiles, so that threads and every kind of
    /// culling act.
    Heavy,
}

/// All that a render takes.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What is drawn.
    pub scene: Scene,
    /// From where.
    pub camera: Camera,
    /// Onto how many pixels.
    pub size: Size,
}

/// A renderer that shares out even the smallest frame, in tiles of as little as 8 x 8 pixels. It is
/// slow, but light cases then meet every seam between tiles, jobs and threads.
///
/// # Errors
///
/// As [`Renderer::with`].
pub fn eager_renderer(engine: Engine, threads: usize) -> crate::Result<Renderer> {
    let mut renderer = Renderer::with(engine, threads)?;
    renderer.pool.is_eager = true;
    Ok(renderer)
}

/// Sizes of targets. The heavy ones include strips as long as the limit allows.
pub fn sizes(load: Load) -> BoxedStrategy<Size> {
    let long = || prop_oneof![1000..=MAX_SIDE, Just(MAX_SIDE)];
    let whole_tiles = || (1..=8_u32, 0..3_u32).prop_map(|(tiles, odd)| 64 * tiles + odd - 1);
    let sides = match load {
        Load::Light => (1..=48_u32, 1..=48_u32).boxed(),
        Load::Heavy => prop_oneof![
            2 => (1..=160_u32, 1..=160_u32),
            4 => (1..=700_u32, 1..=400_u32),
            2 => (whole_tiles(), whole_tiles()),
            1 => (long(), 1..=9_u32),
            1 => (1..=9_u32, long()),
        ]
        .boxed(),
    };
    sides.prop_map(|(width, height)| Size::new(width, height)).boxed()
}

/// Scenes with their cameras, in every projection, shading and kind of shadow.
pub fn frames(load: Load) -> impl Strategy<Value = Frame> {
    let largest_map = if load == Load::Light { 40_u32 } else { 300 };
    let arrangements = vec((select(&Arrangement::ALL), seeds(), counts(load, 12)), 0..=5);
    let shadows = select(&[Shadows::Off, Shadows::Off, Shadows::Face, Shadows::Pixel]);
    (arrangements, sizes(load), seeds(), shadings(), shadows, 4..=largest_map).prop_map(
        |(arrangements, size, seed, shading, shadows, map)| {
            let mut dice = Dice::new(seed);
            let frustum = Frustum::new(&mut dice, size);
            let has_color = seed.is_multiple_of(2);
            let objects = arrangements.into_iter().flat_map(|(arrangement, seed, count)| {
                arrangement.build(&mut Dice::new(seed), &frustum, count, has_color)
            });
            let scene = Scene {
                objects: objects.collect(),
                light: frustum::light(&mut dice),
                ambient: dice.pick(&[0.0, 0.0, 0.15, 1.0]),
                shading,
                shadows,
                shadow_map_size: Some(map),
                materials: if dice.one_in(10) { Materials::Ignore } else { Materials::Use },
            };
            Frame { scene, camera: frustum.camera, size }
        },
    )
}

/// Lists as a caller may fill them, with lumas and depths that no scene gives.
pub fn draw_lists(load: Load) -> impl Strategy<Value = DrawList> {
    let kinds = select(&[ProjectionKind::Perspective, ProjectionKind::Orthographic]);
    (counts(load, 3), sizes(load), kinds, shadings(), seeds())
        .prop_map(|(count, size, kind, shading, seed)| fill_list(count, size, kind, shading, seed))
}

/// Films of every kind, with few enough samples for the reference.
pub fn films() -> impl Strategy<Value = Film> {
    let search = (0..=3_u32, 0..=2_u32).prop_map(|(radius, patch)| FlowSearch { radius, patch });
    let exposure = (0.001..0.5, 1..=3_u32, weighted(0.5, search))
        .prop_map(|(shutter, samples, flow)| Exposure { shutter, samples, flow });
    let supersample = prop_oneof![1 => Just(1), 2 => 2..=5_u32];
    (supersample, weighted(0.5, exposure), weighted(0.5, distortions()))
        .prop_map(|(supersample, exposure, distortion)| Film { supersample, exposure, distortion })
}

/// Barrel and pincushion lenses, some so strong that they fold over inside a wide picture.
pub fn distortions() -> impl Strategy<Value = Distortion> {
    let term = |limit: f64| prop_oneof![Just(0.0), -limit..limit];
    let radial = [term(0.4), term(0.1), term(0.02), term(0.002)];
    let divisor = [0.3, 0.05, 0.01].map(|limit| prop_oneof![3 => Just(0.0), 1 => 0.0..limit]);
    (radial, divisor, [term(0.01), term(0.01)])
        .prop_map(|(radial, divisor, tangential)| Distortion { radial, divisor, tangential })
}

/// Every kind of lens, with rays that go round to the back in a wide enough picture.
pub fn camera_models() -> impl Strategy<Value = CameraModel> {
    let term = |limit: f64| prop_oneof![Just(0.0), -limit..limit];
    let terms = (
        [0.1, 0.02, 0.005, 0.001, 1e-4, 1e-5].map(term),
        [0.01; 2].map(term),
        [0.002; 4].map(term),
    );
    let fisheyes =
        (terms, any::<bool>()).prop_map(|((radial, tangential, prism), is_sequential)| Fisheye {
            radial,
            tangential,
            prism,
            is_sequential,
        });
    prop_oneof![
        3 => distortions().prop_map_into(),
        3 => fisheyes.prop_map_into(),
        1 => (0.0..2.0).prop_map(|omega| CameraModel::Fov { omega }),
        1 => (-1.0..0.3).prop_map(|k| CameraModel::Division { k }),
        1 => (0.0..=1.0, 0.5..2.0).prop_map(|(alpha, beta)| CameraModel::Eucm { alpha, beta }),
        2 => Just(CameraModel::Equirectangular),
    ]
}

/// Numbers of triangles. Heavy ones are enough for several threads once in `ordinary` + 1 times.
fn counts(load: Load, ordinary: u32) -> BoxedStrategy<usize> {
    match load {
        Load::Light => (1..=60_usize).boxed(),
        Load::Heavy => prop_oneof![ordinary => 1..=8000_usize, 1 => 30_000..=80_000_usize].boxed(),
    }
}

fn shadings() -> impl Strategy<Value = Shading> {
    select(&[Shading::Flat, Shading::Smooth])
}

fn fill_list(
    count: usize,
    size: Size,
    kind: ProjectionKind,
    shading: Shading,
    seed: dice::Seed,
) -> DrawList {
    let mut dice = Dice::new(seed);
    let Screen { band_min, band_max, .. } = Screen::new(size, kind).expect("a valid size");
    let nearest = if kind == ProjectionKind::Perspective { NEAREST } else { -FARTHEST };
    let scale = dice.pick(&[1.0, 1.0, 1.0, -1.0, 1e-30, 1e29]);
    let mut triangles = Triangles::new(&mut dice, size, count);
    let mut list = DrawList::new(size, kind, shading);
    for face in 0..count as u32 {
        let corners = triangles.next(&mut dice);
        let along = |axis: usize, least: f32, greatest: f32, scale: f64| {
            corners.map(|corner| ((corner[axis] * scale) as f32).max(least).min(greatest))
        };
        let is_odd = dice.one_in(16);
        let luma = [(); 3].map(|()| match is_odd {
            true => dice.pick(&[0.0, -0.0, 1.0, -2.5, 1e30, 1e-42]),
            false => dice.between(0.0, 1.0) as f32,
        });
        let triangle = DrawTriangle {
            x: along(0, band_min[0], band_max[0], 1.0),
            y: along(1, band_min[1], band_max[1], 1.0),
            depth: along(2, nearest, FARTHEST, scale),
            luma: if shading == Shading::Flat { [luma[0]; 3] } else { luma },
            object: dice.id(),
            face,
        };
        list.push(triangle).expect("a triangle in range");
    }
    list
}
