//! What a backend hands back, against the scalar reference.

use std::io;

use trilane::{Buffers, Outputs, Renderer, Size};
use trilane_registry::{Backend, Drawing, Pass, Presentation, Request, Sequence, Tolerance};
use trilane_support::Premultiplied;

use super::Verdict;
use super::compare::{self, values};
use super::listed::Listed;
use crate::view::{develop, reference_renderer, shot};
use crate::{Error, Result, View, Workload};

/// Tells a watcher when the backend's own code runs.
pub(super) trait Watch {
    fn backend_call<T>(&mut self, call: impl FnOnce() -> trilane_registry::Result<T>) -> Result<T>;
}

/// A request for all of a workload's views, as one output at the size of the first.
pub(crate) fn request(workload: &Workload, options: &[(String, String)]) -> Result<Request> {
    let size = workload.views.first().ok_or(Error::NoViews)?.size;
    let frames = workload.views.len() as u64;
    let sequence = (frames > 1).then_some(Sequence { frames, fps: 30.0 });
    let presentation = Presentation::of(&workload.scene);
    Ok(Request { sequence, options: options.to_vec(), presentation, ..Request::new(size) })
}

/// If the backend refuses the workload's size, halves that until it takes it, and says so in the
/// workload's name. A backend that takes no size has some other objection, which stands.
pub(super) fn fit_to_limits(
    backend: &Backend,
    options: &[(String, String)],
    workload: &mut Workload,
    watch: &mut impl Watch,
) -> Result<()> {
    let asked = request(workload, options)?;
    let mut refusal = |size| {
        watch.backend_call(|| match backend.open(&Request { size, ..asked.clone() }, io::sink()) {
            Err(trilane_registry::Error::Refused { reason, .. }) => Ok(Some(reason)),
            opened => opened.map(|_| None),
        })
    };
    let Some(reason) = refusal(asked.size)? else { return Ok(()) };
    let mut size = asked.size;
    while size != Size::new(1, 1) {
        size = Size::new(size.width.div_ceil(2), size.height.div_ceil(2));
        if refusal(size)?.is_none() {
            workload.views.iter_mut().for_each(|view| view.size = size);
            workload.name += &format!(" at {size}, as it cannot take {} ({reason})", asked.size);
            break;
        }
    }
    Ok(())
}

/// Runs every view through the backend. The verdict is that of the worst frame.
pub(super) fn verdict(
    backend: &Backend,
    options: &[(String, String)],
    workload: &Workload,
    watch: &mut impl Watch,
) -> Result<Verdict> {
    let request = request(workload, options)?;
    let mut output = watch.backend_call(|| backend.open(&request, io::sink()))?;
    let needs = output.needs();
    let mut pass = Pass::new(Renderer::new());
    let mut expected = Buffers::new(needs.size(), Outputs::LISTED | Outputs::RGBA)?;
    let mut reference = reference_renderer()?;
    let mut worst = Verdict::Matches;
    for (index, view) in workload.views.iter().enumerate() {
        let scene = workload.scene_in(index)?;
        pass.render(shot(&scene, view), 0.0, &view.film, &[needs])?;
        watch.backend_call(|| output.draw(&mut pass))?;
        let Some(drawing) = watch.backend_call(|| output.hand_back(&mut pass))? else {
            worst = Verdict::NothingHandedBack;
            continue;
        };
        let fitted = View { camera: needs.fit(&view.camera), ..*view };
        develop(&mut reference, &scene, &fitted, &mut expected)?;
        let listed = || Listed::new(&scene, &fitted.camera, needs);
        let colors = match drawing.rgba.is_some() && needs.colors_triangles() {
            true => listed()?.colors()?,
            false => expected.rgba().to_vec(),
        };
        let triangles = needs.draws_triangles().then(|| listed()?.buffers()).transpose()?;
        match judge(&drawing, triangles.as_ref().unwrap_or(&expected), &colors) {
            Verdict::Differs(mismatch) => {
                return Ok(Verdict::Differs(mismatch.during(format_args!("frame {index}"))));
            }
            failure @ Verdict::Failed(_) => return Ok(failure),
            within if worst == Verdict::Matches => worst = within,
            _ => {}
        }
    }
    watch.backend_call(|| output.finish())?;
    Ok(worst)
}

fn judge(drawing: &Drawing, expected: &Buffers, colors: &[[u8; 4]]) -> Verdict {
    let Tolerance { luma, depth, outliers } = drawing.tolerance;
    let exact = [luma, depth, outliers] == [0.0; 3];
    let declared =
        describe(drawing.tolerance, if drawing.rgba.is_some() { "colour" } else { "luma" });
    if !((0.0..1.0).contains(&luma) && (0.0..1.0).contains(&outliers)) {
        return Verdict::Failed(format!("its tolerance would let any picture pass: {declared}"));
    }
    let fault = |pixel: usize| {
        if let Some(rgba) = &drawing.rgba {
            let [ours, theirs] =
                [colors[pixel], rgba[pixel]].map(|it| Premultiplied::new(it).0.map(f32::from));
            if let Some(k) = (0..3).find(|&k| (ours[k] - theirs[k]).abs() > luma * 255.0) {
                return Some((["red", "green", "blue"][k], ours[k], theirs[k]));
            }
        }
        let ours = expected.luma()[pixel];
        let theirs = drawing.luma.get(pixel).copied().unwrap_or(ours);
        // A device shows no more than full brightness, which rounding can pass.
        let luma_holds = (ours.min(1.0) - theirs.min(1.0)).abs() <= luma && !theirs.is_nan();
        if ours.to_bits() != theirs.to_bits() && (exact || !luma_holds) {
            return Some(("luma", ours, theirs));
        }
        let (ours, theirs) = (expected.depth()[pixel], drawing.depth.as_ref()?[pixel]);
        let depth_holds = (ours - theirs).abs() <= depth * ours.abs().min(theirs.abs());
        (ours.to_bits() != theirs.to_bits() && (exact || !depth_holds))
            .then_some(("depth", ours, theirs))
    };
    let allowed = (f64::from(outliers) * expected.luma().len() as f64).ceil() as usize;
    let both_values = |(name, ours, theirs)| values(name, ours, theirs);
    match compare::pixels_within(expected, allowed, fault, both_values) {
        Err(mismatch) => Verdict::Differs(mismatch),
        Ok(()) if exact => Verdict::Matches,
        Ok(()) => Verdict::Within(declared),
    }
}

/// The parts of a tolerance that are not zero.
fn describe(Tolerance { luma, depth, outliers }: Tolerance, quantity: &str) -> String {
    let parts = [
        (luma, format!("{luma:.1e} in {quantity}")),
        (depth, format!("{depth:.1e} in relative depth")),
        (outliers, format!("{:.2}% of pixels astray", 100.0 * outliers)),
    ];
    let stated = parts.into_iter().filter(|&(value, _)| value != 0.0);
    stated.map(|(_, text)| text).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swapped_channels_are_found() {
        let expected = Buffers::new(Size::new(1, 1), Outputs::LISTED).unwrap();
        let verdict = |color| {
            let tolerance = Tolerance { luma: 0.01, ..Tolerance::default() };
            let (size, rgba) = (expected.size(), Some(vec![color]));
            let drawing = Drawing { size, luma: Vec::new(), rgba, depth: None, tolerance };
            judge(&drawing, &expected, &[[200, 0, 0, 128]]).to_string()
        };
        assert_eq!(verdict([101, 0, 0, 255]), "matches within 1.0e-2 in colour");
        assert!(verdict([0, 0, 200, 128]).contains("red is 0.0, and the reference has 100.0"));
    }
}
