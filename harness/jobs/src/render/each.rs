//! Every model by itself, in parallel. One that fails does not stop the others.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::slice;
use std::sync::{Mutex, PoisonError};

use trilane_formats::{Model, is_saved_ply};
use trilane_registry::Pass;

use super::folders::Listing;
use super::plan::{MOST_FILES, Plan};
use super::saved::Saved;
use super::workers::Workers;
use super::{frames, notes};
use crate::error::require;
use crate::message::option;
use crate::observer::stop_if_cancelled;
use crate::shots::Subject;
use crate::{Error, LoadedScene, ModelFile, Observer, Result, Unit, counted};

struct Entry {
    model: ModelFile,
    /// What names its outputs: its path below the folder that was given, or else as it was given.
    source: PathBuf,
}

pub(super) fn run(
    plan: &Plan,
    given: &[ModelFile],
    is_recursive: bool,
    workers: &mut Workers,
) -> Result<()> {
    let (mut models, mut faults) = list_models(given, is_recursive, plan.observer);
    if plan.job.outputs.resume {
        drop_saved_meshes(plan, &mut models);
    }
    require!(
        models.len() + faults.len() > 0,
        option("each"),
        " needs model files, or a folder of them"
    );
    if models.is_empty() && faults.len() == 1 {
        return Err(faults.remove(0));
    }
    let count = models.len() as u64;
    let each = if plan.outputs().any(|it| plan.is_apiece(it)) { plan.schedule.count() } else { 1 };
    require!(
        count.saturating_mul(each) <= MOST_FILES,
        format!("that is more than {MOST_FILES} files of one output: give the models in parts"),
    );
    claim_names(plan, &models)?;

    faults.iter().for_each(|fault| plan.observer.failure(fault));
    plan.observer.start(count, Unit::Models);
    let failed = Mutex::new(Vec::new());
    let attempt = |pass: &mut Pass, index: u64| {
        match render(plan, &models[index as usize], pass) {
            // That would be the same for every model.
            Err(error @ (Error::WrongCall(_) | Error::Cancelled(_))) => return Err(error),
            Err(error) => {
                plan.observer.failure(&error);
                failed.lock().unwrap_or_else(PoisonError::into_inner).push(index as usize);
            }
            Ok(()) => {}
        }
        plan.observer.advance();
        Ok(())
    };
    workers.for_each(0..count, attempt, || {})?;
    summarize(&models, failed.into_inner().unwrap_or_else(PoisonError::into_inner), faults.len())
}

/// Fails with the names of the first few `failed` models, if there are any or folders had `faults`.
fn summarize(models: &[Entry], mut failed: Vec<usize>, faults: usize) -> Result<()> {
    const MOST_NAMES: usize = 10;
    let mut parts = Vec::new();
    if !failed.is_empty() {
        failed.sort_unstable();
        let names = failed.iter().take(MOST_NAMES).map(|&at| models[at].source.to_string_lossy());
        let (names, count) =
            (Vec::from_iter(names).join(", "), counted(models.len() as u64, "model"));
        let more = if failed.len() > MOST_NAMES { ", ..." } else { "" };
        parts.push(format!("{} of {count} failed: {names}{more}", failed.len()));
    }
    if faults > 0 {
        parts.push(format!("no model could be read from {}", counted(faults as u64, "folder")));
    }
    if parts.is_empty() { Ok(()) } else { Err(Error::failed(parts.join("; "))) }
}

/// Leaves out the meshes that an earlier run saved among the models.
fn drop_saved_meshes(plan: &Plan, entries: &mut Vec<Entry>) {
    let Some(Saved { name, .. }) = plan.saved.iter().find(|saved| saved.is_mesh) else { return };
    let real = |path: &Path| path.canonicalize().ok();
    let of_another = |Entry { model, source }: &Entry| {
        real(&plan.path_of_subject(name, source))
            .filter(|it| Some(it) != real(&model.path).as_ref())
    };
    let saved = HashSet::<_>::from_iter(entries.iter().filter_map(of_another));
    let is_saved =
        |path: &Path| real(path).is_some_and(|it| saved.contains(&it)) && is_saved_ply(path);
    entries.retain(|entry| !is_saved(&entry.model.path));
}

/// Refuses names that collide, or that any of the models needs, before anything is written.
fn claim_names(plan: &Plan, entries: &[Entry]) -> Result<()> {
    let saved = plan.saved.iter().map(|saved| &saved.name);
    let mut names = plan.outputs().map(|output| &output.name).chain(saved.clone());
    let are_named = names.all(|name| name.has_name() || name.has_file());
    require!(
        are_named || entries.len() <= 1,
        option("each"),
        " needs {name} in each output's name, as in 'previews/{name}.png'"
    );
    // Only a file that exists can be lost, so a run into a new folder need not read models twice.
    let replaces_files = entries.iter().any(|Entry { source, .. }| {
        plan.files().any(|(output, frame)| plan.path(output, source, frame).exists())
            || saved.clone().any(|name| plan.path_of_subject(name, source).exists())
    });
    let models = entries.iter().map(|entry| &entry.model.path);
    let named = models.clone().filter(|_| replaces_files).flat_map(Model::named_files);
    let named = Vec::from_iter(named);
    let mut claims = plan.claims(models.chain(&named));
    entries.iter().enumerate().try_for_each(|(index, entry)| {
        plan.claim(&entry.source, &mut claims).map_err(|error| {
            let hint = namesakes(plan, &entries[..index], entry).unwrap_or_default();
            Error::wrong_call(error, hint)
        })
    })
}

/// Names the two models, if one of the `earlier` has a file of `later`.
fn namesakes(plan: &Plan, earlier: &[Entry], later: &Entry) -> Option<String> {
    let file = |output, entry: &Entry| plan.path(output, &entry.source, plan.schedule.first());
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
    stop_if_cancelled(plan.observer)?;
    let is_saved = plan.saved.iter().all(|saved| saved.is_skipped(plan, source));
    if is_saved && plan.files().all(|(output, frame)| plan.skips(output, source, frame)) {
        return Ok(());
    }
    // The other threads have models of their own.
    let files = plan.job.view.look.reading(slice::from_ref(model), plan.purpose(), Some(1));
    let loaded = LoadedScene::open(&files, plan.observer)?;
    let subject = Subject::of_models(loaded, &plan.job.view);
    let outcome = frames::run(plan, &subject, source, &mut Workers::One(pass));
    outcome.map_err(|error| error.at(model.path.display()))
}

/// Replaces each folder with the models in it, and says why some gave none.
fn list_models(
    given: &[ModelFile],
    is_recursive: bool,
    observer: &dyn Observer,
) -> (Vec<Entry>, Vec<Error>) {
    let (mut entries, mut faults) = (Vec::new(), Vec::new());
    for model in given {
        let folder = &model.path;
        if !folder.is_dir() {
            entries.push(Entry { model: model.clone(), source: model.path.clone() });
            continue;
        }
        let mut listing = Listing::of(folder, is_recursive);
        notes::passed_over(folder, &listing, is_recursive, observer);
        if listing.models.is_empty() && listing.faults.is_empty() {
            let error = Error::failed("the folder holds no OBJ, STL, PLY, glTF, GLB or 3MF file");
            faults.push(error.at(folder.display()));
        }
        faults.append(&mut listing.faults);
        entries.extend(listing.models.into_iter().map(|path| Entry {
            source: path.strip_prefix(folder).unwrap_or(&path).to_owned(),
            model: ModelFile { path, ..model.clone() },
        }));
    }
    (entries, faults)
}
