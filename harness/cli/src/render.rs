//! `trilane render`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use trilane::Size;
use trilane_jobs::{Console, Input, Job, Setting};

use crate::args::RenderArgs;
use crate::report::Reporter;
use crate::text;

/// The rows that are left below a picture, for the shell's prompt.
const PROMPT_ROWS: u32 = 2;

pub(crate) fn run(args: &RenderArgs) -> Result<()> {
    let mut job = Job::new(match args.each {
        true => Input::Each { models: args.scene.models.clone(), recursive: args.recursive },
        false => args.scene.input()?,
    });
    job.view = args.view.options()?;
    job.outputs = args.outputs.options();
    job.backends = args.backends.options();
    job.speed = args.speed.options();

    let outputs = &mut job.outputs;
    let saves = outputs.saved_cameras.is_some() || outputs.saved_mesh.is_some();
    let has_data = saves || !(outputs.layers.is_empty() && outputs.depth_pictures.is_empty());
    if outputs.pictures.is_empty() && (!has_data || job.backends.backend.is_some()) {
        outputs.pictures.push("-".into());
    }
    let is_on_terminal = job.writes_standard_output() && io::stdout().is_terminal();
    job.outputs.console = is_on_terminal.then(|| console(&job));
    Ok(job.run_with(&Reporter::new(!is_on_terminal))?)
}

fn console(job: &Job) -> Console {
    let (own, mut settings) = (text::own_backend(), job.backends.settings.clone());
    // The job will say what is wrong with a setting.
    if text::styled(Default::default(), &settings).is_ok_and(|it| text::lacks_greys_for(&it)) {
        settings.retain(|setting| setting.backend != own.name() || setting.key != "mode");
    }
    // Dots behind a model hide its outline from someone who only wants a look at it.
    if !job.input.is_demo() {
        settings.insert(0, Setting::new(own.name(), "background", "blank"));
    }
    let mut console = Console::default();
    console.room = text::terminal_size()
        .map(|size| Size::new(size.width, size.height.saturating_sub(PROMPT_ROWS).max(1)));
    console.settings = Some(settings);
    console
}
