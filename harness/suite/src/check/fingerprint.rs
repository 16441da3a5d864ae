//! Hashes of a fixed set of pictures, by which one CPU or build is compared with another.

use trilane::{Buffers, DrawList, Engine, Outputs, Renderer, Size};
use trilane_registry::{Pass, Registry};

use super::backend::request;
use super::compare::columns;
use super::film::{Print, films};
use super::scenes;
use crate::hash::{hash, planes};
use crate::view::Studio;
use crate::{Orbit, Result, View, Workload};

/// The name and hash of each picture: every built-in scene's buffers and draw list, a turntable of
/// 360 views, each film effect, and what each built-in backend writes.
pub fn fingerprint(engine: Engine, threads: usize) -> Result<Vec<(String, u64)>> {
    let mut studio = Studio::new(engine, threads)?;
    let scene = scenes::still_life()?;
    let turntable =
        Workload::orbiting("turntable", scene.clone(), Orbit::new(360, Size::new(48, 32)))?;
    let mut hashes = Vec::new();
    for workload in scenes::built_in()?.iter().chain([&turntable]) {
        hashes.push((workload.name.clone(), frames(&mut studio.renderer, workload)?));
    }

    let view = Orbit::new(1, Size::new(75, 41)).around(&scene)?[0];
    for (name, film) in films(view.camera.projection.kind()) {
        let print = Print::new(&mut studio, &scene, &view.with_film(film))?;
        hashes.push((
            format!("film: {name}"),
            hash(&[buffers(&print.buffers), hash(&print.coverage)]),
        ));
    }

    let mut pass = Pass::new(studio.renderer);
    for backend in Registry::new().backends() {
        for (name, count) in [("still", 1), ("sequence", 3)] {
            let workload =
                Workload::orbiting(name, scene.clone(), Orbit::new(count, Size::new(96, 64)))?;
            let mut output = backend.open(&request(&workload, &[])?, Vec::new())?;
            for view in &workload.views {
                pass.render_still(&scene, &view.camera, &[output.needs()])?;
                output.draw(&mut pass)?;
            }
            hashes.push((format!("{}: {name}", backend.name()), hash(&output.finish()?)));
        }
    }
    Ok(hashes)
}

fn frames(renderer: &mut Renderer, workload: &Workload) -> Result<u64> {
    let (mut list, mut hashes) = (DrawList::default(), Vec::new());
    for (index, View { camera, size, .. }) in workload.views.iter().enumerate() {
        let scene = workload.scene_in(index)?;
        let mut frame = Buffers::new(*size, Outputs::ALL)?;
        renderer.render(&scene, camera, &mut frame)?;
        renderer.draw_list(&scene, camera, *size, &mut list)?;
        hashes.extend(columns(&list).map(hash).chain([buffers(&frame)]));
    }
    Ok(hash(&hashes))
}

fn buffers(buffers: &Buffers) -> u64 {
    hash(&planes(buffers).map(|(_, words)| hash(words)))
}
