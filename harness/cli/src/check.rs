//! `trilane check`.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::slice;

use anyhow::{Context, Result, bail};
use trilane::lens::CameraModel;
use trilane::{Shadows, View};
use trilane_formats::OutputFile;
use trilane_jobs::{Setting, counted};
use trilane_suite::Workload;
use trilane_suite::check::{self, Finding, Verdict};

use crate::args::{CheckArgs, SpeedArgs, TrialArgs};
use crate::report::{Reporter, line, require};

/// Gives a process that would run this command again.
pub(crate) type Restart<'a> = &'a dyn Fn() -> io::Result<Command>;

/// `words` are those that `args` were parsed from, which each child gets too.
pub(crate) fn run(
    CheckArgs { differences, serve: served, trial: args }: &CheckArgs,
    words: &[OsString],
    restart: Restart,
) -> Result<()> {
    if let Some(backend) = served {
        return serve(args, backend);
    }
    let named = args.backends.backend.as_deref();
    let SpeedArgs { engine, threads } = args.speed;
    require!(
        named.is_none() || (engine.is_none() && threads.is_none()),
        "--engine and --threads choose what engines are checked, and --backend checks a backend instead"
    );
    let given = args.workload()?;
    let backends = backends_to_check(args)?;
    let mut tally = Tally { differences, checks: 0, failures: 0, unchecked: 0 };
    if named.is_none() {
        check_engines(args, given, &mut tally)?;
    }
    for name in backends {
        let mut child = restart()?;
        child.args(["check", "--serve"]).arg(&name).args(words);
        tally.add(check::backend(&name.to_string_lossy(), child, check::PATIENCE)?)?;
    }
    tally.conclude()
}

/// The names or paths of the backends. A library that was named is loaded only in the child, since
/// even that may crash.
fn backends_to_check(args: &TrialArgs) -> Result<Vec<Box<OsStr>>> {
    let options = args.backends.options();
    let registry = options.registry(&Reporter::default())?;
    let backends = match &args.backends.backend {
        Some(path) if path.is_file() => return Ok(vec![path.as_os_str().into()]),
        Some(_) => Vec::from_iter(options.chosen(&registry)?),
        None if args.speed.engine.is_some() => Vec::new(),
        None => registry.backends().to_vec(),
    };
    options.check_settings(&backends)?;
    Ok(backends.iter().map(|backend| OsStr::new(backend.name()).into()).collect())
}

fn check_engines(args: &TrialArgs, given: Option<Workload>, tally: &mut Tally) -> Result<()> {
    let (speed, engines) = (args.speed, args.speed.engines());
    let threads = speed.threads.as_ref().map_or(&check::THREADS[..], slice::from_ref);
    if let Some(workload) = given {
        return tally.add(check::engines(&workload, &engines, threads)?);
    }
    for workload in check::built_in()? {
        let workload = args.with_outputs(workload);
        tally.add(check::engines(&workload, &engines, threads)?)?;
        tally.add(check::film(&workload, &engines)?)?;
        tally.add(check::queries(&workload, &engines)?)?;
    }
    Ok(())
}

/// The child process, which has the parent's own arguments.
fn serve(args: &TrialArgs, name: &Path) -> Result<()> {
    let options = args.backends.options();
    let backend = options.discover().find(name)?;
    let mut given = args.workload()?;
    if args.backends.backend.is_some() {
        options.check_settings(slice::from_ref(&backend))?;
    } else if let Some(workload) = &mut given {
        suit_every_backend(workload);
    }
    Ok(check::serve_backend(&backend, &Setting::all_for(&backend, &options.settings), given)?)
}

/// Keeps one view, since the reference is drawn again for each backend, and leaves out the effects
/// that a backend of triangles rightly refuses.
fn suit_every_backend(workload: &mut Workload) {
    let View { camera, size, .. } = workload.views[0];
    workload.views = vec![View::new(camera.with_model(CameraModel::Pinhole), size)];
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
