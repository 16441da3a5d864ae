//! `trilane check`.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, slice};

use anyhow::{Context, Result, bail};
use trilane::Shadows;
use trilane::film::Film;
use trilane_formats::OutputFile;
use trilane_suite::Workload;
use trilane_suite::check::{self, Finding, Verdict};

use crate::args::{CheckArgs, SpeedArgs, TrialArgs};
use crate::report::{counted, line, require};
use crate::stage::{check_trial, workload};

pub(crate) fn run(CheckArgs { differences, serve: served, trial: args }: &CheckArgs) -> Result<()> {
    if let Some(backend) = served {
        return serve(args, backend);
    }
    let named = args.backends.backend.as_deref();
    let SpeedArgs { engine, threads } = args.speed;
    require!(
        named.is_none() || (engine.is_none() && threads.is_none()),
        "--engine and --threads choose what engines are checked, and --backend checks a backend instead"
    );
    check_trial(&args.view)?;
    let given = workload(args)?;
    let backends = backends_to_check(args)?;
    let mut tally = Tally { differences, checks: 0, failures: 0, unchecked: 0 };
    if named.is_none() {
        check_engines(args.speed, given, &mut tally)?;
    }
    for name in backends {
        let mut child = Command::new(env::current_exe()?);
        child.args(["check", "--serve"]).arg(&name).args(env::args_os().skip(2));
        tally.add(check::backend(&name.to_string_lossy(), child, check::PATIENCE)?)?;
    }
    tally.conclude()
}

/// The names or paths of the backends. A library that was named is loaded only in the child, since
/// even that may crash.
fn backends_to_check(args: &TrialArgs) -> Result<Vec<Box<OsStr>>> {
    let registry = args.backends.plugins.registry()?;
    let backends = match &args.backends.backend {
        Some(path) if path.is_file() => return Ok(vec![path.as_os_str().into()]),
        Some(name) => vec![registry.find(name)?],
        None if args.speed.engine.is_some() => Vec::new(),
        None => registry.backends().to_vec(),
    };
    args.backends.check_settings(&backends)?;
    Ok(backends.iter().map(|backend| OsStr::new(backend.name()).into()).collect())
}

fn check_engines(speed: SpeedArgs, given: Option<Workload>, tally: &mut Tally) -> Result<()> {
    let engines = speed.engines();
    let threads = speed.threads.as_ref().map_or(&check::THREADS[..], slice::from_ref);
    if let Some(workload) = given {
        return tally.add(check::engines(&workload, &engines, threads)?);
    }
    for workload in check::built_in()? {
        tally.add(check::engines(&workload, &engines, threads)?)?;
        tally.add(check::film(&workload, &engines)?)?;
    }
    Ok(())
}

/// The child process, which has the parent's own arguments.
fn serve(args: &TrialArgs, name: &Path) -> Result<()> {
    let backend = args.backends.plugins.discover().find(name)?;
    let mut given = workload(args)?;
    if args.backends.backend.is_some() {
        args.backends.check_settings(slice::from_ref(&backend))?;
    } else if let Some(workload) = &mut given {
        suit_every_backend(workload);
    }
    Ok(check::serve_backend(&backend, &args.backends.options_for(&backend), given)?)
}

/// Keeps one view, since the reference is drawn again for each backend, and leaves out the effects
/// that a backend of triangles rightly refuses.
fn suit_every_backend(workload: &mut Workload) {
    workload.views = vec![workload.views[0].with_film(Film::default())];
    if workload.scene.shadows == Shadows::Pixel {
        workload.scene.shadows = Shadows::Face;
    }
}

/// Prints findings as they come, and counts them.
struct Tally<'a> {
    differences: &'a Path,
    checks: u64,
    failures: u64,
    unchecked: u64,
}

impl Tally<'_> {
    fn add(&mut self, findings: Vec<Finding>) -> Result<()> {
        for finding in findings {
            line(&finding)?;
            self.checks += 1;
            self.failures += u64::from(finding.is_failure());
            self.unchecked += u64::from(finding.verdict == Verdict::NothingHandedBack);
            if let Some(png) = finding.difference_png() {
                self.save_difference(&finding, png)?;
            }
        }
        Ok(())
    }

    fn save_difference(&self, finding: &Finding, png: &[u8]) -> Result<()> {
        let subject = Path::new(&finding.subject).file_stem().unwrap_or_default();
        let name = format!("{}-{}", subject.display(), finding.scene);
        let path =
            self.differences.join(name.replace(|c: char| !c.is_alphanumeric(), "-") + ".png");
        let mut file = OutputFile::create(&path)?;
        file.write_all(png).with_context(|| path.display().to_string())?;
        file.commit()?;
        line(format_args!("  the difference is pictured in {}", path.display()))
    }

    fn conclude(self) -> Result<()> {
        let checks = counted(self.checks, "check");
        match (self.failures, self.unchecked) {
            (0, 0) => line(format_args!("passed {checks}")),
            (0, unchecked) => {
                line(format_args!("ran {checks}, but {unchecked} had nothing to compare"))
            }
            (failures, _) => bail!("{failures} of {checks} failed"),
        }
    }
}
