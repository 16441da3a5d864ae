//! The effects that combine renders, against their scalar reference.

use trilane::film::{Exposure, Film, FlowSearch};
use trilane::lens::Distortion;
use trilane::{Engine, ProjectionKind, Scene, Size};

use super::compare;
use super::engines::Panel;
use super::{Finding, THREADS};
use crate::view::Studio;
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
    for (name, film) in films(view.camera.projection.kind()) {
        test(&mut panel, name, &scene, &View { size, film, ..*view })?;
    }
    Ok(panel.findings(&format!("{} on film", workload.name)))
}

pub(super) fn test(panel: &mut Panel, name: &str, scene: &Scene, view: &View) -> Result<()> {
    let expected = Studio::reference()?.all_layers(scene, view)?;
    panel.test(name, |studio| Ok(compare::buffers(&expected, &studio.all_layers(scene, view)?)))
}

/// Each effect that suits the projection, and all at once.
pub(super) fn films(projection: ProjectionKind) -> Vec<(&'static str, Film)> {
    let exposure = Exposure::new(1.0 / 30.0).with_samples(3);
    let aligned = exposure.with_flow(FlowSearch::default());
    let lens = Distortion {
        radial: [-0.12, 0.03, 0.0, 0.0],
        tangential: [0.004, -0.002],
        ..Distortion::default()
    };
    let lens = (projection == ProjectionKind::Perspective).then_some(lens);
    let plain = Film::default();
    let mut films = vec![
        ("supersampling", plain.with_supersample(3)),
        ("exposure", plain.with_exposure(exposure)),
        ("flow", plain.with_exposure(aligned)),
        ("all effects", plain.with_supersample(2).with_exposure(aligned).with_distortion(lens)),
    ];
    films.extend(lens.map(|lens| ("distortion", plain.with_distortion(lens))));
    films
}
