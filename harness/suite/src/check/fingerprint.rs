//! Hashes of a fixed set of pictures, by which one CPU, build or version is compared with another.

use trilane::{Alpha, Buffers, DrawList, Engine, Outputs, Renderer, Size};
use trilane_registry::{Pass, Registry};

use super::backend::request;
use super::color::color;
use super::compare::columns;
use super::film::effects;
use super::{queries, scenes};
use crate::hash::{hash, layer_hashes};
use crate::view::all_layers;
use crate::{Orbit, Result, View, Workload};

/// Hashes named `picture: part`: each buffer and the draw list of every built-in scene and of a
/// turntable of 360 views, each buffer of every film effect, the answers to queries, and what
/// each built-in backend writes.
pub fn fingerprint(engine: Engine, threads: usize) -> Result<Vec<(String, u64)>> {
    let mut renderer = Renderer::with(engine, threads)?;
    let scene = scenes::still_life()?;
    let turntable =
        Workload::orbiting("turntable", scene.clone(), Orbit::new(360, Size::new(48, 32)))?;
    let mut hashes = Vec::new();
    for workload in scenes::built_in()?.iter().chain([&turntable]) {
        hashes.extend(named(&workload.name, frames(&mut renderer, workload)?));
    }

    let view = Orbit::new(1, Size::new(75, 41)).around(&scene)?[0];
    let colored =
        color(scene.clone(), &[Alpha::Opaque, Alpha::Blend, Alpha::Mask { cutoff: 0.5 }])?;
    for (kind, scene) in [("film", &scene), ("color film", &colored)] {
        for (name, view) in effects(view) {
            let parts = buffers(&all_layers(&mut renderer, scene, &view)?).collect::<Vec<_>>();
            hashes.extend(named(&format!("{kind} with {name}"), parts));
        }
    }
    for (name, view) in queries::views(view) {
        let answers = queries::answers(&mut renderer, &colored, &view)?;
        let parts = answers.map(|(query, answers)| (query, hash(&answers)));
        hashes.extend(named(&format!("queries with {name}"), parts));
    }

    let mut pass = Pass::new(renderer);
    for backend in Registry::new().backends() {
        for (name, count) in [("still", 1), ("sequence", 3)] {
            let workload =
                Workload::orbiting(name, scene.clone(), Orbit::new(count, Size::new(96, 64)))?;
            let mut output = backend.open(&request(&workload, &[])?, Vec::new())?;
            for view in &workload.views {
                pass.render_still(&scene, &view.camera, &[output.needs()])?;
                output.draw(&mut pass)?;
            }
            hashes.push((format!("{} {name}: file", backend.name()), hash(&output.finish()?)));
        }
    }
    Ok(hashes)
}

/// The hash of each part of a workload, over all its views.
fn frames(renderer: &mut Renderer, workload: &Workload) -> Result<Vec<(&'static str, u64)>> {
    let (mut list, mut parts) = (DrawList::default(), Vec::new());
    for (index, View { camera, size, .. }) in workload.views.iter().enumerate() {
        let scene = workload.scene_in(index)?;
        let mut frame = Buffers::new(*size, Outputs::ALL)?;
        renderer.render(&scene, camera, &mut frame)?;
        renderer.draw_list(&scene, camera, *size, &mut list)?;
        let list = hash(&columns(&list).map(hash).collect::<Vec<_>>());
        let view: Vec<_> = buffers(&frame).chain([("draw list", list)]).collect();
        parts.resize(view.len(), ("", 0));
        for (part, (name, next)) in parts.iter_mut().zip(view) {
            *part = (name, hash(&[part.1, next]));
        }
    }
    Ok(parts)
}

fn buffers(buffers: &Buffers) -> impl Iterator<Item = (&'static str, u64)> {
    layer_hashes(buffers).map(|(layer, hash)| (layer.name(), hash))
}

fn named(
    picture: &str,
    parts: impl IntoIterator<Item = (&'static str, u64)>,
) -> impl Iterator<Item = (String, u64)> {
    parts.into_iter().map(move |(part, hash)| (format!("{picture}: {part}"), hash))
}
