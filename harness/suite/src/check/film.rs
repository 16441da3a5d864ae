//! The effects that combine renders, against their scalar reference.

use trilane::film::{Exposure, Film, FlowSearch};
use trilane::glam::DAffine3;
use trilane::lens::{Distortion, Fisheye};
use trilane::{DepthKind, Engine, Intrinsics, Projection, ProjectionKind, Scene, Size};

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
    let scene = workload.scene_in(0)?;
    let mut panel = Panel::new(engines, &THREADS)?;
    for (name, view) in effects(shrunk(workload)?) {
        test(&mut panel, name, &scene, &view)?;
    }
    Ok(panel.findings(&format!("{} on film", workload.name)))
}

/// The first view, at a small size.
pub(super) fn shrunk(workload: &Workload) -> Result<View> {
    let view = workload.views.first().ok_or(Error::NoViews)?;
    let size = Size::new(view.size.width.min(LARGEST.width), view.size.height.min(LARGEST.height));
    Ok(View { size, ..*view })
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
    let bent = lenses(view);
    let plain = Film::default();
    let all = plain.with_supersample(2).with_exposure(aligned);
    let mut views = vec![
        ("supersampling", view.with_film(plain.with_supersample(3))),
        ("exposure", view.with_film(plain.with_exposure(exposure))),
        ("flow", view.with_film(plain.with_exposure(aligned))),
        ("all effects", bent.first().map_or(view, |it| it.1).with_film(all)),
    ];
    views.extend(bent);
    views
}

/// A perspective view through a lens that needs one plane, and through one that needs several.
pub(super) fn lenses(View { camera, size, .. }: View) -> Vec<(&'static str, View)> {
    if camera.projection.kind() != ProjectionKind::Perspective {
        return Vec::new();
    }
    let lens = Distortion {
        radial: [-0.12, 0.03, 0.0, 0.0],
        tangential: [0.004, -0.002],
        ..Distortion::default()
    };
    // It turns aside, so that the seam between two planes runs through what it looked at.
    let mut wide = camera.with_model(Fisheye::default()).with_depth_kind(DepthKind::Range);
    let focal = f64::from(size.width) / 3.5;
    wide.projection =
        Projection::Pinhole(Intrinsics { fx: focal, fy: focal, ..camera.intrinsics(size) });
    wide.view = DAffine3::from_rotation_y(1.25) * camera.view;
    vec![
        ("distortion", View::new(camera.with_model(lens), size)),
        ("a fisheye", View::new(wide, size)),
    ]
}
