//! Visibility queries, against their scalar reference.

use trilane::glam::DVec3;
use trilane::{Bounds, Engine, Renderer, Scene};

use super::compare::values;
use super::engines::Panel;
use super::film::{lenses, shrunk};
use super::{Finding, Mismatch, THREADS};
use crate::view::reference_renderer;
use crate::{Result, View, Workload};

/// The reference tries every triangle on every point, so it is given at most so many pairs.
const MOST_PAIRS: usize = 1 << 21;

/// Checks which points and boxes each engine finds visible in the first view, at a small size, as it
/// is and through each kind of lens. Gives one finding for each engine.
pub fn queries(workload: &Workload, engines: &[Engine]) -> Result<Vec<Finding>> {
    let (scene, mut panel) = (workload.scene_in(0)?, Panel::new(engines, &THREADS)?);
    for (name, view) in views(shrunk(workload)?) {
        test(&mut panel, name, &scene, &view)?;
    }
    Ok(panel.findings(&format!("{}, queried", workload.name)))
}

/// The view as it is, and through each lens.
pub(super) fn views(view: View) -> impl Iterator<Item = (&'static str, View)> {
    std::iter::once(("no lens", view)).chain(lenses(view))
}

fn test(panel: &mut Panel, name: &str, scene: &Scene, view: &View) -> Result<()> {
    let expected = answers(&mut reference_renderer()?, scene, view)?;
    panel.test(name, |renderer| {
        for ((query, expected), (_, found)) in expected.iter().zip(answers(renderer, scene, view)?)
        {
            if let Some(at) = expected.iter().zip(&found).position(|(a, b)| a != b) {
                let text = values(&format!("answer {at} of {query}"), expected[at], found[at]);
                return Ok(Err(Mismatch { text, png: None }));
            }
        }
        Ok(Ok(()))
    })
}

/// Which of a sample of the scene's vertices a view sees, and which boxes around them.
pub(super) fn answers(
    renderer: &mut Renderer,
    scene: &Scene,
    view: &View,
) -> Result<[(&'static str, Vec<bool>); 2]> {
    let most = (MOST_PAIRS / (scene.triangle_count() as usize).max(1)).max(1);
    let step = scene.vertices().count().div_ceil(most).max(1);
    let points = Vec::from_iter(scene.vertices().step_by(step));
    // Each reaches a little way towards the next point, so they are of many shapes and sizes.
    let around = |(&at, &next): (&DVec3, &DVec3)| {
        let reach = (next - at).abs() / 16.0;
        Bounds { min: at - reach, max: at + reach }
    };
    let boxes = Vec::from_iter(points.iter().zip(points.iter().cycle().skip(1)).map(around));

    let (mut seen, mut shown) = (vec![false; points.len()], vec![false; boxes.len()]);
    renderer.visible_points(scene, view, &points, 0.0, &mut seen)?;
    renderer.visible_boxes(scene, view, &boxes, &mut shown)?;
    Ok([("visible points", seen), ("visible boxes", shown)])
}
