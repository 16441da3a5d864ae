//! The workloads in colour, with their cameras.

use std::sync::Arc;

use anyhow::Result;
use trilane::glam::DVec3;
use trilane::{Alpha, Cull, Mesh, Outputs, Scene, Shading, Size, Texture};
use trilane_formats::{MaterialDetail, ModelOptions};
use trilane_suite::Workload;
use trilane_suite::generated::{Kind, stained, textured};

use super::nine::{Circle, sponza_stops, walk};
use super::{Source, scene_of, test_data};

pub(crate) const COLOR: &[Source] = &[
    Source::new("atrium", || real_or(Kind::Hall, textured, atrium)),
    Source::new("asset", || real_or(Kind::Scan, textured, helmet)),
    Source::new("view", || real_or(Kind::Fill, textured, || duck(512))),
    Source::new("thumbnail", || real_or(Kind::Tiny, textured, || duck(224))),
    Source::new("stained", || real_or(Kind::Scan, stained, watering_can)),
];

const MASK: Alpha = Alpha::Mask { cutoff: 0.5 };

pub(crate) const ALPHA: &[Source] = &[
    Source::new("atrium-cut", || with_holes("atrium", MASK)),
    Source::new("view-cut", || with_holes("view", MASK)),
    Source::new("atrium-blended", || with_holes("atrium", Alpha::Blend)),
    Source::new("view-blended", || with_holes("view", Alpha::Blend)),
];

/// A workload whose base textures are a chequer, of which a third is clear and a third half so.
fn with_holes(name: &str, alpha: Alpha) -> Result<Workload> {
    const SIDE: usize = 512;
    let texel = |at: usize| [200, 200, 200, [0, 140, 255][(at / SIDE / 32 + at % SIDE / 32) % 3]];
    let texels = Vec::from_iter((0..SIDE * SIDE).flat_map(texel));
    let chequer = Arc::new(Texture::new(Size::new(SIDE as u32, SIDE as u32), 4, &texels)?);

    let mut workload = Source::named(name)?.load()?;
    for object in &mut workload.scene.objects {
        let mut appearance = object.mesh.appearance().clone();
        for material in &mut appearance.materials {
            material.base_texture.iter_mut().for_each(|map| map.texture = chequer.clone());
            material.alpha = alpha;
        }
        object.mesh = Mesh::clone(&object.mesh).with_appearance(appearance)?.into();
    }
    Ok(workload)
}

/// Depth and the smooth picture of a real model, or of a stand-in whose meshes `color` is given.
fn real_or(
    stand_in: Kind,
    color: fn(Mesh) -> trilane_suite::Result<Mesh>,
    real: fn() -> Result<Workload>,
) -> Result<Workload> {
    let mut workload = if test_data().is_some() { real()? } else { stand_in.workload()? };
    if test_data().is_none() {
        for object in &mut workload.scene.objects {
            object.mesh = color(Mesh::clone(&object.mesh))?.into();
        }
    }
    workload.scene.shading = Shading::Smooth;
    Ok(Workload { outputs: Outputs::DEPTH | Outputs::RGBA, ..workload })
}

fn model(file: &str) -> Result<Scene> {
    let options = ModelOptions { materials: MaterialDetail::Color, ..ModelOptions::default() };
    scene_of(&format!("more/{file}"), Cull::Back, &options)
}

fn atrium() -> Result<Workload> {
    walk(model("colour/atrium.glb")?, DVec3::Z, &sponza_stops())
}

fn helmet() -> Result<Workload> {
    let (centre, size) = ([-0.0024816, 0.0000105, -0.187155], Size::new(1024, 1024));
    Circle { centre, distance: 2.926027, views: 8, near: 0.013, size }
        .around(model("colour/DamagedHelmet.glb")?)
}

fn duck(side: u32) -> Result<Workload> {
    let (centre, size) = ([0.134407, 0.869497, -0.037015], Size::new(side, side));
    Circle { centre, distance: 2.266662, views: 8, near: 0.0099, size }
        .around(model("colour/Duck.glb")?)
}

fn watering_can() -> Result<Workload> {
    Circle { centre: [0.0; 3], distance: 254.5553, views: 8, near: 1.1, size: Size::new(1280, 960) }
        .around(model("bop/obj_000005.ply")?)
}
