//! `--each`: a job for every model, in parallel. One that fails does not stop the others.

use std::path::PathBuf;
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use trilane_formats::Model;
use trilane_registry::Pass;

use super::folders::Listing;
use super::plan::Plan;
use super::{job, notes, parallel};
use crate::args::ModelArg;
use crate::report::{self, WrongCall, counted, require, wrong_call};
use crate::stage::Subject;

struct Entry {
    model: ModelArg,
    /// What names its outputs: its path below the folder that was given, or else as it was given.
    source: PathBuf,
}

pub(super) fn run(plan: &Plan) -> Result<()> {
    let models = list_models(&plan.args.scene.models, plan.args.recursive)?;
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

/// Refuses names that collide, or that any of the models needs, before anything is written.
fn claim_names(plan: &Plan, entries: &[Entry]) -> Result<()> {
    let are_named = plan.outputs().all(|output| output.name.has_name() || output.name.has_file());
    require!(
        are_named || entries.len() == 1,
        "--each needs {{name}} in each output's name, as in -o 'previews/{{name}}.png'"
    );
    // Only a file that exists can be lost, so a run into a new folder need not read models twice.
    let replaces_files = entries.iter().any(|Entry { source, .. }| {
        plan.files().any(|(output, frame)| plan.path(output, source, frame).exists())
    });
    let models = entries.iter().map(|entry| &entry.model.path);
    let named = models.clone().filter(|_| replaces_files).flat_map(Model::named_files);
    let named = Vec::from_iter(named);
    let mut claims = plan.claims(models.chain(&named));
    entries.iter().enumerate().try_for_each(|(index, entry)| {
        plan.claim(&entry.source, &mut claims).map_err(|error| {
            let hint = namesakes(plan, &entries[..index], entry).unwrap_or_default();
            wrong_call(format_args!("{error}{hint}"))
        })
    })
}

/// Names the two models, if one of the `earlier` has a file of `later`.
fn namesakes(plan: &Plan, earlier: &[Entry], later: &Entry) -> Option<String> {
    let file = |output, entry: &Entry| plan.path(output, &entry.source, plan.frames.first());
    let collides = |other: &&Entry| plan.outputs().any(|out| file(out, other) == file(out, later));
    let other = earlier.iter().find(collides)?;
    let fix = if other.source.parent() != later.source.parent() {
        ": {path} keeps their folders"
    } else if other.source.extension() != later.source.extension() {
        ": {file} keeps a model's extension"
    } else {
        ""
    };
    Some(format!(", by {} and {}{fix}", other.model.path.display(), later.model.path.display()))
}

fn render(plan: &Plan, Entry { model, source }: &Entry, pass: &mut Pass) -> Result<()> {
    if plan.files().all(|(output, frame)| plan.skips(output, source, frame)) {
        return Ok(());
    }
    let subject = Subject::of_models(slice::from_ref(model), &plan.args.view.look)?;
    let outcome = job::run(plan, &subject, source, slice::from_mut(pass), &ProgressBar::hidden());
    let outcome = outcome.with_context(|| model.path.display().to_string())?;
    notes::of_job(plan, &subject, source, &outcome);
    Ok(())
}

/// Replaces each folder with the models in it.
fn list_models(given: &[ModelArg], is_recursive: bool) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for model in given {
        let folder = &model.path;
        if !folder.is_dir() {
            entries.push(Entry { model: model.clone(), source: model.path.clone() });
            continue;
        }
        let listing = Listing::of(folder, is_recursive)?;
        notes::passed_over(folder, &listing, is_recursive);
        ensure!(
            !listing.models.is_empty(),
            "{}: the folder holds no OBJ, STL, PLY, glTF or GLB file",
            folder.display()
        );
        entries.extend(listing.models.into_iter().map(|path| Entry {
            source: path.strip_prefix(folder).unwrap_or(&path).to_owned(),
            model: ModelArg { path, ..model.clone() },
        }));
    }
    Ok(entries)
}
