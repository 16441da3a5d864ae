//! The effects that combine renders, against their scalar reference.

use trilane::film::{Exposure, Film, FlowSearch};
use trilane::lens::Distortion;
use trilane::{Engine, ProjectionKind, Scene, Size};

use super::compare;
use super::engines::Panel;
use super::{Finding, THREADS};
use crate::view::{all_layers, reference_renderer};
use crate::{Error, Result, View, Workload};

/// The scalar flow takes a thousand steps a pixel, so larger views are shrunk to this.
const LARGEST: Size = Size::new(101, 59);

/// Checks each engine's supersampling, exposure, flow and lens distortion on the first view, at a
/// small size. Gives one finding for each engine.
pub fn film(workload: &Workload, engines: &[Engine]) -> Result<Vec<Finding>> {
    let view = workload.views.first().ok_or(Error::NoViews)?;
    let size = Size::new(view.size.width.min(LARGEST.width), view.size.height.min(LARGEST.height));
    let scene = workload.scene_in(0)?;
    let mut panel = Panel::new(engines, &THREADS)?;
    for (name, view) in effects(View { size, ..*view }) {
        test(&mut panel, name, &scene, &view)?;
    }
    Ok(panel.findings(&format!("{} on film", workload.name)))
}

pub(super) fn test(panel: &mut Panel, name: &str, scene: &Scene, view: &View) -> Result<()> {
    let expected = all_layers(&mut reference_renderer()?, scene, view)?;
    panel
        .test(name, |renderer| Ok(compare::buffers(&expected, &all_layers(renderer, scene, view)?)))
}

/// The view with each effect that suits its projection, and with all at once.
pub(super) fn effects(view: View) -> Vec<(&'static str, View)> {
    let exposure = Exposure::new(1.0 / 30.0).with_samples(3);
    let aligned = exposure.with_flow(FlowSearch::default());
    let lens = Distortion {
        radial: [-0.12, 0.03, 0.0, 0.0],
        tangential: [0.004, -0.002],
        ..Distortion::default()
    };
    let is_perspective = view.camera.projection.kind() == ProjectionKind::Perspective;
    let distorted = is_perspective.then(|| View::new(view.camera.with_model(lens), view.size));
    let plain = Film::default();
    let all = plain.with_supersample(2).with_exposure(aligned);
    let mut views = vec![
        ("supersampling", view.with_film(plain.with_supersample(3))),
        ("exposure", view.with_film(plain.with_exposure(exposure))),
        ("flow", view.with_film(plain.with_exposure(aligned))),
        ("all effects", distorted.unwrap_or(view).with_film(all)),
    ];
    views.extend(distorted.map(|view| ("distortion", view)));
    views
}
