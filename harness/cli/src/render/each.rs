//! `--each`: a job for every model, in parallel. One that fails does not stop the others.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io, slice};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use trilane_formats::Format;
use trilane_registry::Pass;

use super::plan::Plan;
use super::{job, parallel};
use crate::args::ModelArg;
use crate::report::{self, WrongCall, counted, require, wrong_call};
use crate::stage::Subject;

pub(super) fn run(plan: &Plan) -> Result<()> {
    let models = list_models(&plan.args.scene.models)?;
    let count = models.len() as u64;
    require!(count > 0, "--each needs model files, or a folder of them");
    claim_names(plan, &models)?;

    let progress = report::progress(count, "models");
    let failures = AtomicU64::new(0);
    let attempt = |pass: &mut Pass, index: u64| {
        match render(plan, &models[index as usize], pass) {
            // That would be the same for every model.
            Err(error) if error.is::<WrongCall>() => return Err(error),
            Err(error) => {
                report::error(&error);
                failures.fetch_add(1, Ordering::Relaxed);
            }
            Ok(()) => {}
        }
        progress.inc(1);
        Ok(())
    };
    parallel::for_each(&mut plan.passes(count)?, 0..count, attempt, || {})?;
    let failures = failures.into_inner();
    ensure!(failures == 0, "{failures} of {} failed", counted(count, "model"));
    Ok(())
}

/// Refuses names that collide, before any model is read.
fn claim_names(plan: &Plan, models: &[ModelArg]) -> Result<()> {
    let are_named = plan.outputs().all(|output| output.name.has_name() || output.name.has_file());
    require!(
        are_named || models.len() == 1,
        "--each needs {{name}} in each output's name, as in -o 'previews/{{name}}.png'"
    );
    let mut claims = plan.claims(models.iter().map(|model| &model.path));
    models.iter().try_for_each(|ModelArg { path, .. }| {
        plan.claim(path, &mut claims).map_err(|error| {
            let is_twin = |other: &ModelArg| {
                other.path.file_stem() == path.file_stem()
                    && other.path.extension() != path.extension()
            };
            let hint =
                if models.iter().any(is_twin) { " ({file} keeps a model's extension)" } else { "" };
            wrong_call(format_args!("{error}{hint}"))
        })
    })
}

fn render(plan: &Plan, model: &ModelArg, pass: &mut Pass) -> Result<()> {
    let subject = Subject::of_models(slice::from_ref(model), &plan.args.view.look)?;
    let rendered = job::run(plan, &subject, slice::from_mut(pass), &ProgressBar::hidden());
    rendered.with_context(|| model.path.display().to_string())
}

/// Replaces each folder with the models in it.
fn list_models(given: &[ModelArg]) -> Result<Vec<ModelArg>> {
    let mut models = Vec::new();
    for ModelArg { path, pose } in given {
        let name = path.display();
        let paths = if path.is_dir() {
            models_in(path).context(name.to_string())?
        } else {
            vec![path.clone()]
        };
        ensure!(!paths.is_empty(), "{name}: the folder holds no OBJ, STL, PLY, glTF or GLB file");
        models.extend(paths.into_iter().map(|path| ModelArg { path, pose: *pose }));
    }
    Ok(models)
}

/// By name. Hidden files are left out, such as the `._part.stl` that macOS puts beside `part.stl`.
fn models_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| Format::of(path).is_some() && !is_hidden(path) && !path.is_dir());
    paths.sort();
    Ok(paths)
}
